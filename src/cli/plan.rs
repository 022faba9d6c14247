//! The three kinds of `plan`: what each reads, and over which scope.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::args::{GlobalFlags, PlanArgs};
use super::input::{self, Input, Origin, Reading};
use super::{leads, manifests, workload};
use crate::analysis::{Forecast, Need};
use crate::apiserver::Manifest;
use crate::plan;
use crate::plan::proposal::{self, Earlier, Manifests, Pace, Proposal, Pruning};
use crate::report::{self, Report};
use crate::schema::convert;
use crate::schema::kinds::{self, ReadWhen};
use crate::schema::version::KubeVersion;
use crate::source::dump::Dump;
use crate::source::files::{self, Folders};
use crate::source::live::{Denied, Wants};
use crate::store::Scope;
use crate::tree::opaque;

pub async fn run(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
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
    let proposal = match (&arguments.to_version, arguments.upgrade_capi) {
        (Some(target), _) => {
            let pace = if arguments.workers_each_minor { Pace::EachMinor } else { Pace::AsNeeded };
            let target = KubeVersion { text: &target.version, minor: target.minor };
            proposal::to_version(&reading.fleet(), &reading.options, target, pace)
        }
        (_, Some(target)) => proposal::upgrade_capi(reading.options.installation, target)?,
        (None, None) => bail!("give -f, --to-version or --upgrade-capi"),
    };
    report_of(reading, flags, &[], &proposal).await
}

async fn report_of(
    mut reading: Reading,
    flags: &GlobalFlags,
    manifests: &[Manifest],
    proposal: &Proposal,
) -> Result<Report> {
    workload::add_to(&mut reading, flags).await?;
    let forecast = forecast_with_room(&mut reading, proposal).await;
    let proposed = manifests.iter().map(|manifest| &manifest.object);
    let objects = reading.store.all().map(AsRef::as_ref).chain(proposed);
    let forecast = forecast.narrowed(reading.focus.clone());
    Ok(input::with_secrets(flags, objects, |secrets| report::of_forecast(forecast, secrets)))
}

/// Hosts and pools are read only for the Clusters that the plan brings work to. A route shows that
/// work beforehand, and for any other plan it takes a first forecast.
async fn forecast_with_room(reading: &mut Reading, proposal: &Proposal) -> Forecast {
    let forecast = |reading: &Reading, known| {
        plan::forecast(&reading.fleet(), &reading.scope, &reading.options, proposal, known)
    };
    let known = reading.analysis.take();
    if let Some(routes) = &proposal.routes {
        let moving = routes.iter().filter(|(_, route)| !route.steps.is_empty());
        leads::read_for(reading, ReadWhen::WorkIsDue, moving.map(|(id, _)| id.clone()).collect())
            .await;
        return forecast(reading, known);
    }
    let first = forecast(reading, known);
    let mut unchecked = Vec::new();
    for cluster in first.clusters.iter().filter(|it| it.analysis.unseen.contains(&Need::Room)) {
        unchecked.push(cluster.analysis.id.clone());
    }
    if leads::read_for(reading, ReadWhen::WorkIsDue, unchecked).await {
        return forecast(reading, None);
    }
    first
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
    let (fleet, earlier) = (reading.fleet(), Earlier::Base(base));
    let proposal = proposal::files(&fleet, &reading.scope, &reading.options, next, earlier);
    report_of(reading, flags, &next.objects, &proposal).await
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
    if may_reach_further(arguments, flags)
        && let Some(mut namespaces) = namespaces_of(&manifests, flags)
    {
        namespaces.extend(reached);
        reading.set_namespaces(Some(namespaces));
    }
    let mut proposal =
        proposal::files(&reading.fleet(), &reading.scope, &reading.options, &manifests, earlier);
    proposal.others = manifests.others.iter().map(|other| other.object.clone()).collect();
    report_of(reading, flags, &manifests.objects, &proposal).await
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
        scope.namespaces = namespaces_of(manifests, flags);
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
        everywhere => everywhere,
    }
}

/// None stands for all namespaces.
fn namespaces_of(manifests: &Manifests, flags: &GlobalFlags) -> Option<BTreeSet<String>> {
    let mut namespaces = BTreeSet::new();
    for manifest in &manifests.objects {
        namespaces.insert(manifest.object.namespace.clone());
    }
    let has_placeholder = namespaces.iter().any(|name| opaque::is_placeholder(name));
    if flags.is_everywhere() || namespaces.is_empty() || has_placeholder {
        return None;
    }
    Some(namespaces)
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
