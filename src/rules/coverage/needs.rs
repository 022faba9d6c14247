//! Which of the objects that only some codes need were not seen in a Cluster.

use crate::analysis::Need;
use crate::class::Class;
use crate::model::{Cluster, Group, GroupSpec, Machine};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::{GapCause, Lookup};

pub fn unseen(cluster: &Cluster) -> Vec<Need> {
    let mut templates =
        cluster.groups.iter().filter_map(Group::spec).flat_map(GroupSpec::templates);
    let lacks_objects =
        |it: &Machine| it.config.gap().is_some() || it.infrastructure.gap().is_some();
    let mut infrastructure =
        cluster.resource().into_iter().flat_map(|it| &it.spec.infrastructure_ref);
    let needs = [
        (Need::Templates, templates.any(|template| cluster.gap_at(template).is_some())),
        (Need::MachineObjects, cluster.machines().any(lacks_objects)),
        (Need::InfrastructureCluster, infrastructure.any(|it| cluster.gap_at(it).is_some())),
        (Need::HealthChecks, lacks_health_checks(cluster)),
        (Need::Class, lacks_class(cluster)),
        (Need::ControllerDeployments, cluster.store().of_kind(&kinds::DEPLOYMENT).next().is_none()),
    ];
    needs.into_iter().filter(|(_, is_unseen)| *is_unseen).map(|(need, _)| need).collect()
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
            templates.any(|it| cluster.store().lookup(namespace, &it.reference).gap().is_some())
        }
        Lookup::Missing => false,
        Lookup::Unknown(_) => true,
    }
}
