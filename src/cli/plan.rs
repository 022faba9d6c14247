//! The three kinds of `plan`: what each reads, and over which scope.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::args::{GlobalFlags, PlanArgs};
use super::input::{self, Input, Origin, Reading};
use super::manifests;
use crate::apiserver::Manifest;
use crate::class;
use crate::model::Fleet;
use crate::plan;
use crate::plan::proposal::{self, Earlier, Manifests, Pace, Proposal, Pruning};
use crate::report::{self, Report};
use crate::rules::Options;
use crate::schema::version::KubeVersion;
use crate::schema::{convert, kinds};
use crate::source::dump::Dump;
use crate::source::files::{self, Folders, STDIN};
use crate::source::live::{Denied, Wants};
use crate::store::Scope;
use crate::tree::opaque;

pub async fn run(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let inputs = [&arguments.filename, &arguments.base, &flags.from];
    let piped = inputs.iter().filter(|paths| paths.iter().any(|path| path == Path::new(STDIN)));
    if piped.count() > 1 {
        bail!("only one of -f, --base and --from can read standard input");
    }
    if !arguments.base.is_empty() || arguments.base_ref.is_some() {
        let (base, next) = manifests::read_revisions(arguments, flags)?;
        return compare(&base, &next, arguments, flags).await;
    }
    if !arguments.filename.is_empty() || !arguments.kustomize.is_empty() {
        return apply_files(arguments, flags).await;
    }
    let input = Input::open(flags)?;
    let mut scope = input.scope(&arguments.subject);
    // The controllers serve every namespace, and so their upgrade reaches every one.
    if arguments.upgrade_capi.is_some() && flags.named_namespace().is_none() {
        scope.namespaces = None;
    }
    let reading = input.read(&arguments.subject, scope, &wants()).await?;
    forecast(reading, flags, &[], |fleet, _, options| {
        if let Some(target) = arguments.upgrade_capi {
            return proposal::upgrade_capi(options.installation, target);
        }
        let Some(target) = &arguments.to_version else {
            bail!("give -f, --to-version or --upgrade-capi");
        };
        let version = KubeVersion { text: &target.version, minor: target.minor };
        let pace = if arguments.workers_each_minor { Pace::EachMinor } else { Pace::AsNeeded };
        Ok(proposal::to_version(fleet, options, version, pace))
    })
}

fn forecast(
    mut reading: Reading,
    flags: &GlobalFlags,
    manifests: &[Manifest],
    propose: impl FnOnce(&Fleet, &Scope, &Options) -> Result<Proposal>,
) -> Result<Report> {
    let known_analysis = reading.analysis.take();
    let Reading { store, options, scope, focus, .. } = &reading;
    let fleet = Fleet::new(store, scope);
    let proposal = propose(&fleet, scope, options)?;
    let forecast = plan::forecast(&fleet, scope, options, &proposal, known_analysis);
    let proposed = manifests.iter().map(|manifest| &manifest.object);
    let known = class::secrets::known(store.all().map(AsRef::as_ref).chain(proposed));
    Ok(report::of_forecast(forecast.narrowed(focus.clone()), input::secrets(flags, &known)))
}

/// What any plan reads.
pub fn wants() -> Wants {
    Wants { parts: true, kinds: [(kinds::CLUSTER_CLASS, None)].into(), ..Wants::default() }
}

/// A plan from two revisions of the manifests, with no connection.
pub async fn compare(
    base: &Manifests,
    next: &Manifests,
    arguments: &PlanArgs,
    flags: &GlobalFlags,
) -> Result<Report> {
    let store = plan::base::settled(base, next, flags.capi_version);
    let input = Input {
        flags,
        origin: Origin::Files(Dump { store, taken_at: None }.into()),
        earlier: None,
    };
    let scope = Scope { namespaces: None, ..input.scope(&arguments.subject) };
    let reading = input.read(&arguments.subject, scope, &wants()).await?;
    forecast(reading, flags, &next.objects, |fleet, scope, options| {
        Ok(proposal::files(fleet, scope, options, next, Earlier::Base(base)))
    })
}

async fn apply_files(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let is_recursive = arguments.recursive || arguments.prune;
    let folders = if is_recursive { Folders::Recursive } else { Folders::TopOnly };
    let mut texts = files::read(&arguments.filename, folders)?;
    texts.extend(manifests::render(&arguments.kustomize)?);
    let input = Input::open(flags)?;
    let mut manifests = manifests::read(texts, &input)?;
    manifests.field_manager = arguments.field_manager.clone();
    if !is_recursive {
        manifests.subfolders_left_out = files::subfolders_left_out(&arguments.filename)?;
    }

    let mut wants = wants_for(&manifests, arguments);
    let mut reading = read_for(&manifests, &input, arguments, &wants).await?;
    let mut reached = BTreeSet::new();
    let mut earlier = Earlier::Nothing;
    if arguments.prune {
        let mut pruning = Pruning::find(&reading.store, &manifests)?;
        // A stored object may use a kind of which no manifest speaks any more.
        let unread = pruning.unread_kinds();
        if !unread.is_empty() && matches!(input.origin, Origin::Server(_)) {
            for kind in unread {
                wants.kinds.entry(kind).or_default();
            }
            reading = read_for(&manifests, &input, arguments, &wants).await?;
            pruning = Pruning::find(&reading.store, &manifests)?;
        }
        reached.extend(pruning.objects.iter().map(|object| object.namespace.clone()));
        earlier = Earlier::Pruned(pruning);
    }
    reached.extend(proposal::classes::namespaces_reached(&reading.store, &manifests));
    if let Some(namespaces) = &mut reading.scope.namespaces
        && may_reach_further(arguments, flags)
    {
        namespaces.extend(reached);
    }
    forecast(reading, flags, &manifests.objects, |fleet, scope, options| {
        Ok(proposal::files(fleet, scope, options, &manifests, earlier))
    })
}

/// Whether the user has left it to the manifests to say where the change goes.
fn may_reach_further(arguments: &PlanArgs, flags: &GlobalFlags) -> bool {
    flags.named_namespace().is_none() && arguments.subject.target.is_none()
}

/// The scope is the namespaces of the manifests. But the Clusters of a class, the objects of a
/// HelmRelease or an Application, and those that are pruned may be in any.
async fn read_for(
    manifests: &Manifests,
    input: &Input<'_>,
    arguments: &PlanArgs,
    wants: &Wants,
) -> Result<Reading> {
    let (subject, flags) = (&arguments.subject, input.flags);
    let mut scope = input.scope(subject);
    if flags.named_namespace().is_none() {
        let named: BTreeSet<String> =
            manifests.objects.iter().map(|it| it.object.namespace.clone()).collect();
        let is_everywhere = flags.is_everywhere()
            || named.is_empty()
            || named.iter().any(|name| opaque::is_placeholder(name));
        scope.namespaces = if is_everywhere { None } else { Some(named) };
    }
    let reaches_further = arguments.prune
        || manifests.objects.iter().any(|it| it.object.kind == kinds::CLUSTER_CLASS)
        || manifests.others.iter().any(|it| proposal::renders_manifests(&it.object.kind));
    if scope.namespaces.is_none() || !reaches_further || !may_reach_further(arguments, flags) {
        return input.read(subject, scope, wants).await;
    }
    match input.read(subject, Scope { namespaces: None, ..scope.clone() }, wants).await {
        // The plan then says that a class may have other Clusters.
        Err(error) if !arguments.prune && error.is::<Denied>() => {
            input.read(subject, scope, wants).await
        }
        everywhere => Ok(Reading { scope, analysis: None, ..everywhere? }),
    }
}

/// Each manifest's kind and its schema, beside what any plan reads.
fn wants_for(manifests: &Manifests, arguments: &PlanArgs) -> Wants {
    let mut wants = wants();
    wants.manifests = manifests.objects.iter().map(|manifest| manifest.object.clone()).collect();
    for object in &wants.manifests {
        // Where the kind cannot be converted here, the server does it.
        let version = (!convert::is_convertible(&object.kind))
            .then(|| kinds::version_of(&object.api_version).to_owned());
        wants.kinds.insert(object.kind.clone(), version);
        wants.schemas.insert(object.kind.clone());
        if arguments.prune && object.kind == kinds::CLUSTER {
            for (_, used) in proposal::objects_used_by(object) {
                wants.kinds.entry(used.kind).or_default();
            }
        }
    }
    wants
}
