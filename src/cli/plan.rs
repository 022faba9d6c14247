//! The three kinds of `plan`: what each reads, and over which scope.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};

use super::args::{GlobalFlags, PlanArgs};
use super::input::{Input, Reading};
use super::manifests;
use crate::plan;
use crate::report::Report;
use crate::schema::{convert, kinds};
use crate::source::files::{self, Folders, STDIN};
use crate::source::live::Wants;
use crate::tree::opaque;

pub async fn run(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    if !arguments.filename.is_empty() {
        return apply_files(arguments, flags).await;
    }
    let input = Input::open(flags)?;
    let mut scope = input.scope(&arguments.subject);
    // The controllers serve every namespace, and so their upgrade reaches every one.
    scope.namespaces.take_if(|_| arguments.upgrade_capi.is_some() && flags.named_namespace().is_none());
    let Reading { store, options } = input.read(&scope, &wants()).await?;
    let running = options.installation.core.releases.min.min(options.installation.control_plane.releases.min);
    match (&arguments.to_version, arguments.upgrade_capi) {
        (Some(target), _) => Ok(plan::to_version(&store, &scope, &options, &target.version, target.minor)),
        (_, Some(target)) if target.max >= running => Ok(plan::upgrade_capi(&store, &scope, &options, target)),
        _ => bail!(
            "Cluster API is at {running} already, and a downgrade is not predicted; --capi-version names the running release"
        ),
    }
}

/// What any plan reads.
pub fn wants() -> Wants {
    Wants { parts: true, kinds: [(kinds::CLUSTER_CLASS, None)].into(), ..Wants::default() }
}

async fn apply_files(arguments: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    if [&arguments.filename, &flags.from].iter().all(|paths| paths.iter().any(|path| path == Path::new(STDIN))) {
        bail!("-f and --from cannot both read standard input");
    }
    let texts =
        files::read(&arguments.filename, if arguments.recursive { Folders::Recursive } else { Folders::TopOnly })?;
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
    let Reading { store, options } = input.read(&scope, &wants).await?;
    Ok(plan::files(&store, &scope, &options, &manifests))
}
