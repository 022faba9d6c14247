//! `plan`: decides what each kind of plan reads, and turns its flags into a proposal.

mod files;
mod forecast;

use anyhow::{Result, bail};

pub use forecast::wants;

use crate::cli::args::{GlobalFlags, PlanArgs};
use crate::cli::manifests;
use crate::cli::publish::{self, Exit};
use crate::cli::read::{Input, LoadedFleet, ObjectSource};
use crate::cli::target::TargetName;
use crate::plan::base;
use crate::plan::proposal::{self, Manifests, RemovalSource, WorkerPace};
use crate::render::View;
use crate::report::Report;
use crate::schema::version::KubeVersion;
use crate::source::dump::Dump;
use crate::store::Scope;

pub async fn run(args: &PlanArgs, flags: &GlobalFlags) -> Result<Exit> {
    let target = args.name.target();
    let mut report = if !args.base.is_empty() || args.base_ref.is_some() {
        let (old, new) = manifests::read_revisions(args, flags)?;
        between_revisions(&old, &new, target, flags).await?
    } else if !args.filename.is_empty() || !args.kustomize.is_empty() {
        files::plan(args, flags).await?
    } else {
        upgrade(args, flags).await?
    };
    publish::report(&mut report, View::Plan, target, flags)
}

/// Plans the change from one revision of the manifests to another, with no connection.
pub async fn between_revisions(
    old: &Manifests,
    new: &Manifests,
    target: Option<&TargetName>,
    flags: &GlobalFlags,
) -> Result<Report> {
    let store = base::applied_store(old, new, flags.capi_version);
    let source = ObjectSource::Files(Box::new(Dump { store, taken_at: None }));
    let input = Input { flags, source, earlier: None };
    let scope = Scope { namespaces: None, ..input.scope(target) };
    let loaded = LoadedFleet::read(&input, target, scope, &wants()).await?;
    let proposal = proposal::files(
        &loaded.fleet(),
        &loaded.scope,
        &loaded.options,
        new,
        RemovalSource::Base(old),
    );
    forecast::report(loaded, &proposal, &new.objects, flags).await
}

/// Plans `--to-version` or `--upgrade-capi`.
async fn upgrade(args: &PlanArgs, flags: &GlobalFlags) -> Result<Report> {
    let input = Input::open(flags)?;
    let mut scope = input.scope(args.name.target());
    // The controllers serve every namespace, so their upgrade reaches every one.
    if args.upgrade_capi.is_some() && flags.named_namespace().is_none() {
        scope.namespaces = None;
    }
    let loaded = LoadedFleet::read(&input, args.name.target(), scope, &wants()).await?;

    let proposal = if let Some(to_version) = &args.to_version {
        let version = KubeVersion { text: &to_version.version, minor: to_version.minor };
        let pace =
            if args.workers_each_minor { WorkerPace::EachMinor } else { WorkerPace::AsNeeded };
        proposal::to_version(&loaded.fleet(), &loaded.options, version, pace)
    } else if let Some(release) = args.upgrade_capi {
        proposal::upgrade_capi(loaded.options.installation, release)?
    } else {
        bail!("give -f, --to-version or --upgrade-capi");
    };
    forecast::report(loaded, &proposal, &[], flags).await
}
