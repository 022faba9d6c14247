//! The three kinds of `plan`: what each reads, and over which scope.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::args::{GlobalFlags, PlanArgs};
use super::input::{self, Input, Origin, Reading};
use super::manifests;
use crate::model::Fleet;
use crate::plan;
use crate::plan::proposal::{self, Earlier, Manifests, Pace, Proposal};
use crate::report::{self, Report};
use crate::schema::version::KubeVersion;
use crate::schema::{convert, kinds};
use crate::source::dump::Dump;
use crate::source::files::{self, Folders, STDIN};
use crate::source::live::{Denied, Wants};
use crate::store::Scope;
use crate::tree::opaque;

pub async fn run(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let from_standard_input = [&arguments.filename, &arguments.base, &flags.from];
    if from_standard_input
        .iter()
        .filter(|paths| paths.iter().any(|path| path == Path::new(STDIN)))
        .count()
        > 1
    {
        bail!("only one of -f, --base and --from can read standard input");
    }
    if !arguments.base.is_empty() {
        return compare_manifests(arguments, flags).await;
    }
    if !arguments.filename.is_empty() {
        return apply_files(arguments, flags).await;
    }
    let input = Input::open(flags)?;
    let mut scope = input.scope(&arguments.subject);
    // The controllers serve every namespace, and so their upgrade reaches every one.
    if arguments.upgrade_capi.is_some() && flags.named_namespace().is_none() {
        scope.namespaces = None;
    }
    let reading = input.read(&arguments.subject, scope, &wants()).await?;
    let options = &reading.options;
    forecast(&reading, flags, |fleet| match (&arguments.to_version, arguments.upgrade_capi) {
        (Some(target), _) => {
            let pace = if arguments.workers_each_minor { Pace::EachMinor } else { Pace::AsNeeded };
            Ok(proposal::to_version(
                fleet,
                options,
                KubeVersion { text: &target.version, minor: target.minor },
                pace,
            ))
        }
        (_, Some(target)) => proposal::upgrade_capi(options.installation, target),
        (None, None) => bail!("give -f, --to-version or --upgrade-capi"),
    })
}

fn forecast(
    reading: &Reading,
    flags: &GlobalFlags,
    propose: impl FnOnce(&Fleet) -> Result<Proposal>,
) -> Result<Report> {
    let Reading { store, options, scope, focus, .. } = reading;
    let fleet = Fleet::new(store, scope);
    let forecast = plan::forecast(&fleet, scope, options, &propose(&fleet)?)?;
    Ok(report::of_forecast(forecast.narrowed(focus.clone()), input::secrets(flags)))
}

/// What any plan reads.
pub fn wants() -> Wants {
    Wants { parts: true, kinds: [(kinds::CLUSTER_CLASS, None)].into(), ..Wants::default() }
}

async fn compare_manifests(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let (base, next) = manifests::read_revisions(&arguments.base, &arguments.filename, flags)?;
    let store = plan::base::settled(&base, &next, flags.capi_version);
    let input = Input {
        flags,
        origin: Origin::Files(Dump { store, taken_at: None }.into()),
        earlier: None,
    };
    let scope = Scope { namespaces: None, ..input.scope(&arguments.subject) };
    let reading = input.read(&arguments.subject, scope, &wants()).await?;
    forecast(&reading, flags, |fleet| {
        Ok(proposal::files(fleet, &reading.scope, &reading.options, &next, Earlier::Base(&base)))
    })
}

async fn apply_files(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let folders =
        if arguments.recursive || arguments.prune { Folders::Recursive } else { Folders::TopOnly };
    let texts = files::read(&arguments.filename, folders)?;
    let input = Input::open(flags)?;
    let mut manifests = manifests::read(&texts, &input, flags)?;
    manifests.field_manager = arguments.field_manager.clone();

    let (subject, wants) = (&arguments.subject, wants_for(&manifests));
    let mut scope = input.scope(subject);
    if flags.named_namespace().is_none() {
        let named: BTreeSet<String> =
            manifests.objects.iter().map(|it| it.object.namespace.clone()).collect();
        let is_open =
            flags.is_everywhere() || named.iter().any(|name| opaque::is_placeholder(name));
        scope.namespaces = (!is_open).then_some(named);
    }
    // A class's Clusters, and what is pruned, may be in namespaces that no manifest names.
    let may_reach_further = flags.named_namespace().is_none() && subject.target.is_none();
    let has_class = manifests.objects.iter().any(|it| it.object.kind == kinds::CLUSTER_CLASS);
    let mut reading = if may_reach_further && (has_class || arguments.prune) {
        match input.read(subject, Scope { namespaces: None, ..scope.clone() }, &wants).await {
            // The plan then says that the class may have other Clusters.
            Err(error) if !arguments.prune && error.is::<Denied>() => {
                input.read(subject, scope, &wants).await?
            }
            everywhere => Reading { scope, ..everywhere? },
        }
    } else {
        input.read(subject, scope, &wants).await?
    };
    let mut reached = proposal::classes::namespaces_reached(&reading.store, &manifests);
    let mut earlier = Earlier::Nothing;
    if arguments.prune {
        let (owner, pruned) = proposal::pruned(&reading.store, &manifests)?;
        reached.extend(pruned.iter().map(|object| object.namespace.clone()));
        earlier = Earlier::Pruned(owner, pruned);
    }
    if let Some(namespaces) = reading.scope.namespaces.as_mut().filter(|_| may_reach_further) {
        namespaces.extend(reached);
    }
    forecast(&reading, flags, |fleet| {
        Ok(proposal::files(fleet, &reading.scope, &reading.options, &manifests, earlier))
    })
}

/// Each manifest's kind and its schema, beside what any plan reads.
fn wants_for(manifests: &Manifests) -> Wants {
    let mut wants = wants();
    wants.manifests = manifests.objects.iter().map(|manifest| manifest.object.clone()).collect();
    for object in &wants.manifests {
        // Where the kind cannot be converted here, the server does it.
        let version = (!convert::is_convertible(&object.kind))
            .then(|| kinds::version_of(&object.api_version).to_owned());
        wants.kinds.insert(object.kind.clone(), version);
        wants.schemas.insert(object.kind.clone());
    }
    wants
}
