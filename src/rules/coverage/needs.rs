//! Finds which optional objects were not read for a Cluster. Only some codes need them.

use crate::analysis::RequiredInput;
use crate::class::Class;
use crate::model::{Cluster, Group, GroupSpec, Machine};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::{GapCause, Lookup};

pub fn unread_inputs(cluster: &Cluster) -> Vec<RequiredInput> {
    let mut unread_inputs = Vec::new();
    let mut templates =
        cluster.groups.iter().filter_map(Group::spec).flat_map(GroupSpec::templates);
    if templates.any(|template| cluster.gap_at(template).is_some()) {
        unread_inputs.push(RequiredInput::Templates);
    }
    if cluster.machines().any(lacks_config_or_infrastructure) {
        unread_inputs.push(RequiredInput::MachineObjects);
    }
    if let Some(resource) = cluster.resource()
        && let Some(infrastructure) = &resource.spec.infrastructure_ref
        && cluster.gap_at(infrastructure).is_some()
    {
        unread_inputs.push(RequiredInput::InfrastructureCluster);
    }
    if lacks_health_checks(cluster) {
        unread_inputs.push(RequiredInput::HealthChecks);
    }
    if lacks_class(cluster) {
        unread_inputs.push(RequiredInput::Class);
    }
    if cluster.store().of_kind(&kinds::DEPLOYMENT).next().is_none() {
        unread_inputs.push(RequiredInput::ControllerDeployments);
    }
    unread_inputs
}

fn lacks_config_or_infrastructure(machine: &Machine) -> bool {
    machine.config.gap().is_some() || machine.infrastructure.gap().is_some()
}

/// Files that hold some health checks of a namespace are taken to hold them all.
fn lacks_health_checks(cluster: &Cluster) -> bool {
    match cluster.gap(&kinds::MACHINE_HEALTH_CHECK).map(|gap| gap.cause) {
        None => false,
        Some(GapCause::NotExported) => !cluster.namespace_has(&kinds::MACHINE_HEALTH_CHECK),
        Some(_) => true,
    }
}

fn lacks_class(cluster: &Cluster) -> bool {
    let Some((namespace, name)) = cluster.class_name() else { return false };
    let class = Reference::new(&kinds::CLUSTER_CLASS, name);
    match cluster.store().lookup(namespace, &class).and_then(Class::of) {
        Lookup::Found(class) => {
            let mut templates = class.resource.spec.templates();
            templates.any(|template| {
                cluster.store().lookup(namespace, &template.reference).gap().is_some()
            })
        }
        Lookup::Missing => false,
        Lookup::Unknown(_) => true,
    }
}
