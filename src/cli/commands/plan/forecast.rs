//! What all kinds of plan share: the objects that they read, and the way from a proposal to a
//! report.

use anyhow::Result;

use crate::analysis::{Forecast, RequiredInput};
use crate::apiserver::Manifest;
use crate::cli::args::GlobalFlags;
use crate::cli::publish;
use crate::cli::read::{self, LoadedFleet};
use crate::plan::proposal::Proposal;
use crate::report::{self, Report};
use crate::schema::kinds::{self, ReadWhen};
use crate::source::live::Wants;

/// Forecasts `proposal` and makes the report. `manifests` are the files that the proposal was made
/// from. They are searched for secrets to mask, since they may hold some that no stored object has.
pub async fn report(
    mut loaded: LoadedFleet,
    proposal: &Proposal,
    manifests: &[Manifest],
    flags: &GlobalFlags,
) -> Result<Report> {
    read::add_workload_cluster(&mut loaded, flags).await?;
    let forecast = forecast_with_capacity(&mut loaded, proposal).await;
    // If the user named a group or a Machine, the report covers only that.
    let forecast = forecast.narrowed(loaded.focus.take());
    let proposed = manifests.iter().map(|manifest| &manifest.object);
    let objects = loaded.store.all().map(AsRef::as_ref).chain(proposed);
    Ok(publish::with_secrets(flags, objects, |secrets| report::of_forecast(forecast, secrets)))
}

/// What every plan reads besides Clusters, their groups and their Machines.
pub fn wants() -> Wants {
    Wants {
        provider_objects: true,
        // `None` asks for no particular API version.
        kinds: [(kinds::CLUSTER_CLASS, None)].into(),
        ..Wants::default()
    }
}

/// Hosts and address pools are read only for the Clusters in which the plan would create Machines.
async fn forecast_with_capacity(loaded: &mut LoadedFleet, proposal: &Proposal) -> Forecast {
    let mut namespaces = Vec::new();

    // The steps of a Kubernetes upgrade show beforehand which Clusters those are.
    if let Some(upgrade_paths) = &proposal.upgrade_paths {
        for (cluster, path) in upgrade_paths {
            if !path.steps.is_empty() {
                namespaces.push(cluster.namespace.clone());
            }
        }
        loaded.read_follow_ups(ReadWhen::WorkIsDue, namespaces).await;
        return forecast(loaded, proposal);
    }

    // For any other plan it takes a first forecast, which is final unless the read finds an object.
    let first = forecast(loaded, proposal);
    for cluster in &first.clusters {
        if cluster.analysis.unread_inputs.contains(&RequiredInput::Capacity) {
            namespaces.push(cluster.analysis.id.namespace.clone());
        }
    }
    let found_new_objects = loaded.read_follow_ups(ReadWhen::WorkIsDue, namespaces).await;
    if found_new_objects {
        return forecast(loaded, proposal);
    }
    first
}

/// Reading from a server has already analysed the fleet as it is before the change. The first call
/// takes that analysis, and a later call makes a new one.
fn forecast(loaded: &mut LoadedFleet, proposal: &Proposal) -> Forecast {
    let before = loaded.analysis.take();
    crate::plan::forecast(&loaded.fleet(), &loaded.scope, &loaded.options, proposal, before)
}
