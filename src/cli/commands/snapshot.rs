//! `snapshot`: prints the objects of the Clusters in scope, with their secrets masked.

use anyhow::Result;

use super::plan;
use crate::cli::args::GlobalFlags;
use crate::cli::console;
use crate::cli::publish::Exit;
use crate::cli::read::{Input, LoadedFleet};
use crate::cli::target::TargetName;
use crate::source::snapshot::{self, SnapshotMasker};
use crate::{class, model, render};

pub async fn run(target: Option<&TargetName>, flags: &GlobalFlags) -> Result<Exit> {
    let input = Input::open(flags)?;
    // A snapshot holds all that a plan reads, so that plans can be made from it.
    let loaded = LoadedFleet::read(&input, target, input.scope(target), &plan::wants()).await?;
    let installation = loaded.options.installation;

    let class_secrets = class::secrets::rendered(&loaded.fleet(), installation.core.releases.max);
    let objects = model::extract(&loaded.store, &loaded.scope);
    let masked = SnapshotMasker::new()?.store(&objects, &class_secrets);
    let json = snapshot::save(&masked, installation, loaded.options.now)?;
    console::print(&render::escape_json(json))?;
    Ok(Exit::Success)
}
