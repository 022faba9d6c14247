//! The three kinds of `plan`: what each reads, and over which scope.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::args::{GlobalFlags, PlanArgs};
use super::input::{self, Input, Reading};
use super::{manifests, names};
use crate::model::Fleet;
use crate::plan;
use crate::plan::proposal::{self, Earlier, Pace, Proposal};
use crate::report::{self, Report};
use crate::rules::Options;
use crate::schema::version::KubeVersion;
use crate::schema::{convert, kinds};
use crate::source::files::{self, Folders, STDIN};
use crate::source::live::{Denied, Wants};
use crate::store::{Scope, Store};
use crate::tree::opaque;

pub async fn run(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let from_standard_input = [&arguments.filename, &arguments.base, &flags.from];
    if from_standard_input.iter().filter(|paths| paths.iter().any(|path| path == Path::new(STDIN))).count() > 1 {
        bail!("only one of -f, --base and --from can read standard input");
    }
    if !arguments.base.is_empty() {
        return compare_manifests(arguments, flags);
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
    let Reading { store, options } = input.read(&scope, &wants()).await?;
    forecast(&store, &scope, &options, flags, |fleet| match (&arguments.to_version, arguments.upgrade_capi) {
        (Some(target), _) => {
            let pace = if arguments.workers_each_minor { Pace::EachMinor } else { Pace::AsNeeded };
            Ok(proposal::to_version(fleet, &options, KubeVersion { text: &target.version, minor: target.minor }, pace))
        }
        (_, Some(target)) => proposal::upgrade_capi(options.installation, target),
        (None, None) => bail!("give -f, --to-version or --upgrade-capi"),
    })
}

fn forecast(
    store: &Store,
    scope: &Scope,
    options: &Options,
    flags: &GlobalFlags,
    propose: impl FnOnce(&Fleet) -> Result<Proposal>,
) -> Result<Report> {
    let fleet = Fleet::new(store, scope);
    let forecast = plan::forecast(&fleet, scope, options, &propose(&fleet)?)?;
    Ok(report::of_forecast(forecast, input::secrets(flags)))
}

/// What any plan reads.
pub fn wants() -> Wants {
    Wants { parts: true, kinds: [(kinds::CLUSTER_CLASS, None)].into(), ..Wants::default() }
}

fn compare_manifests(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let (base, next) = manifests::read_revisions(&arguments.base, &arguments.filename, flags)?;
    let store = plan::base::settled(&base, &next, flags.capi_version);
    let scope =
        Scope { namespaces: None, cluster: arguments.subject.cluster.clone(), selector: flags.selector.clone() };
    if names::is_unknown(&store, &scope) {
        return Err(names::unknown_cluster(&scope, Fleet::new(&store, &Scope::default()).names()));
    }
    let options = input::options(flags, &store, None);
    forecast(&store, &scope, &options, flags, |fleet| {
        Ok(proposal::files(fleet, &scope, &options, &next, Earlier::Base(&base)))
    })
}

async fn apply_files(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let folders = if arguments.recursive || arguments.prune { Folders::Recursive } else { Folders::TopOnly };
    let texts = files::read(&arguments.filename, folders)?;
    let input = Input::open(flags)?;
    let mut manifests = manifests::read(&texts, &input, flags)?;
    manifests.field_manager = arguments.field_manager.clone();

    let objects = || manifests.objects.iter().map(|manifest| &manifest.object);
    let mut scope = input.scope(&arguments.subject);
    if flags.named_namespace().is_none() {
        let named: BTreeSet<String> = objects().map(|object| object.namespace.clone()).collect();
        let is_open = flags.is_everywhere() || named.iter().any(|name| opaque::is_placeholder(name));
        scope.namespaces = (!is_open).then_some(named);
    }
    let mut wants = wants();
    for object in objects() {
        // Where the kind cannot be converted here, the server does it.
        let version =
            (!convert::is_convertible(&object.kind)).then(|| kinds::version_of(&object.api_version).to_owned());
        wants.kinds.insert(object.kind.clone(), version);
        wants.schemas.insert(object.kind.clone());
    }
    wants.manifests = objects().cloned().collect();
    // What is pruned may be in a namespace that no manifest names any longer.
    let is_everywhere = arguments.prune && flags.named_namespace().is_none();
    let is_open = flags.named_namespace().is_none() && scope.cluster.is_none();
    let has_class = is_open && objects().any(|object| object.kind == kinds::CLUSTER_CLASS);
    let read = Scope { namespaces: scope.namespaces.clone().filter(|_| !is_everywhere && !has_class), ..scope.clone() };
    let Reading { store, options } = match input.read(&read, &wants).await {
        // The plan then says that the class may have other Clusters.
        Err(error) if has_class && !is_everywhere && error.is::<Denied>() => {
            Input::open(flags)?.read(&scope, &wants).await?
        }
        reading => reading?,
    };
    if let Some(namespaces) = scope.namespaces.as_mut().filter(|_| is_open) {
        namespaces.extend(proposal::classes::namespaces_reached(&store, &manifests));
    }
    let mut earlier = Earlier::Nothing;
    if arguments.prune {
        let (owner, pruned) = proposal::pruned(&store, &manifests)?;
        if let Some(namespaces) = scope.namespaces.as_mut().filter(|_| is_everywhere) {
            namespaces.extend(pruned.iter().map(|object| object.namespace.clone()));
        }
        earlier = Earlier::Pruned(owner, pruned);
    }
    forecast(&store, &scope, &options, flags, |fleet| Ok(proposal::files(fleet, &scope, &options, &manifests, earlier)))
}
