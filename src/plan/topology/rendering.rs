//! Renders a Cluster's class before and after a change, and finds what differs.

use std::collections::{HashMap, HashSet};

use crate::analysis::{Code, Finding, Subject};
use crate::class::rotation::{self, GroupWrites, RotationPrediction};
use crate::class::{Blueprint, Obstacle};
use crate::model::{Cluster, ControllerKind, Group};
use crate::plan::attribution::affected::AttributedField;
use crate::schema::installation::Installation;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::Store;
use crate::words;

/// The fields of a Cluster or a class that a patch can read. Each is paired with the part of the
/// builtin variable's name that stands for it.
const BUILTINS: [(&str, &str); 3] =
    [("clusterNetwork", "network"), ("metadata", "metadata"), ("replicas", "replicas")];

#[derive(Default)]
pub struct Rendering {
    /// What the controller writes for each group. A group that stays as it is has no entry.
    pub groups: HashMap<Reference, Result<GroupWrites, Obstacle>>,
    /// The failure domain that a MachineDeployment gets from another or an edited worker class.
    pub failure_domains: HashMap<Reference, Option<String>>,
    /// Why the controller fails after the change, and so writes nothing.
    pub failure: Option<Obstacle>,
    pub findings: Vec<Finding>,
}

/// `cluster` is from the store after the change.
pub fn render(
    cluster: &Cluster,
    fields: &[AttributedField],
    store_before: &Store,
    installation_before: Installation,
    installation_after: Installation,
) -> Rendering {
    let Some(new) = blueprint(cluster, cluster.store(), installation_after) else {
        return Rendering::default();
    };
    match (blueprint(cluster, store_before, installation_before), new) {
        (Some(Ok(old)), Ok(new)) => match rotation::predict(cluster, &old, &new) {
            Ok(outcome) => Rendering {
                failure_domains: failure_domains(cluster, &old, &new),
                ..Rendering::of(cluster, outcome)
            },
            Err(failure) => Rendering::failing(cluster, failure),
        },
        // A class that is seen on one side of the change only may differ in anything.
        (Some(Err(unseen)), Ok(_)) | (Some(Ok(_)), Err(unseen)) => {
            Rendering::unknown_for(cluster, &unseen, |_| true)
        }
        (Some(Err(unseen)), Err(_)) => Rendering::without_class(cluster, fields, &unseen),
        (None, Ok(new)) => Rendering::of_new_cluster(cluster, &new),
        (None, Err(_)) => Rendering::default(),
    }
}

/// Returns None where the store lacks the Cluster, or the Cluster has no topology.
fn blueprint<'a>(
    cluster: &Cluster,
    store: &'a Store,
    installation: Installation,
) -> Option<Result<Blueprint<'a>, Obstacle>> {
    let object = store.get(&kinds::CLUSTER, &cluster.namespace, &cluster.name)?;
    Blueprint::of(store, object, installation.core.releases.max)
}

fn failure_domains(
    cluster: &Cluster,
    old: &Blueprint,
    new: &Blueprint,
) -> HashMap<Reference, Option<String>> {
    let mut changed = HashMap::new();
    let Some(topology) = cluster.topology() else { return changed };
    for group in cluster.workers() {
        if group.controller != ControllerKind::Deployment {
            continue;
        }
        let Some(domain) = new.failure_domain(group, topology) else { continue };
        if old.failure_domain(group, topology).as_ref() != Some(&domain) {
            changed.insert(group.reference.clone(), domain);
        }
    }
    changed
}

impl Rendering {
    fn of(
        cluster: &Cluster,
        RotationPrediction { groups, unchecked_variables: unchecked }: RotationPrediction,
    ) -> Self {
        let mut rendering = Self::default();
        for (group, written) in groups {
            if let Ok(GroupWrites { endless_patch: Some(patch), .. }) = &written {
                let message = endless_rotation_message(patch, &group.reference);
                let finding = Finding::of_group(Code::EndlessRotation, group, message);
                rendering.findings.push(finding.keyed(patch));
            }
            rendering.groups.insert(group.reference.clone(), written);
        }
        if !unchecked.is_empty() {
            let message = format!(
                "This tool cannot evaluate the ClusterClass's new validation rules for {}, and the \
                 Cluster's values may break them.",
                words::list(&unchecked)
            );
            let finding = Finding::new(Code::NotPredicted, Subject::Cluster, message)
                .about(&cluster.reference());
            rendering.findings.push(finding.keyed(unchecked));
        }
        rendering
    }

    /// Renders a new Cluster, which has no objects to compare with.
    fn of_new_cluster(cluster: &Cluster, blueprint: &Blueprint) -> Self {
        match rotation::predict_new_cluster(blueprint) {
            Err(failure) => Self::failing(cluster, failure),
            Ok(None) => Self::default(),
            Ok(Some(patch)) => {
                let message = endless_rotation_message(&patch, &cluster.reference());
                let finding = Finding::new(Code::EndlessRotation, Subject::Cluster, message);
                let findings = vec![finding.about(&cluster.reference()).keyed(patch)];
                Self { findings, ..Self::default() }
            }
        }
    }

    fn failing(cluster: &Cluster, failure: Obstacle) -> Self {
        let message = format!(
            "The change would be stored, and then the Cluster could not be rendered: {failure}. \
             The topology controller would apply nothing to it until that is fixed."
        );
        let finding = Finding::new(Code::Unrenderable, Subject::Cluster, message);
        let findings = vec![finding.about(&cluster.reference()).keyed(&failure)];
        Self { failure: Some(failure), findings, ..Self::default() }
    }

    /// Without the class, a group is unknown if the change touches anything that a patch could
    /// read for it.
    fn without_class(cluster: &Cluster, fields: &[AttributedField], unseen: &Obstacle) -> Self {
        let mut touched = HashSet::new();
        for field in fields.iter().filter(|field| field.is_stored()) {
            let is_builtin = builtin(field).is_some();
            if is_builtin && field.groups.is_empty() {
                return Self::unknown_for(cluster, unseen, |_| true);
            }
            for (group, target) in &field.groups {
                if is_builtin || target.awaits_rendering() {
                    touched.insert(group);
                }
            }
        }
        Self::unknown_for(cluster, unseen, |group| touched.contains(&group.reference))
    }

    fn unknown_for(cluster: &Cluster, why: &Obstacle, is_chosen: impl Fn(&Group) -> bool) -> Self {
        let mut rendering = Self::default();
        for group in &cluster.groups {
            if group.is_in_topology() && is_chosen(group) {
                rendering.groups.insert(group.reference.clone(), Err(why.clone()));
            }
        }
        rendering
    }
}

fn endless_rotation_message(patch: &str, owner: &Reference) -> String {
    format!(
        "The patch {patch} writes a template's name back into it. Each new copy has another name, \
         so the Machines of {owner} would be replaced for ever."
    )
}

/// If the edited field goes into a builtin variable, returns the part of the variable's name that
/// stands for the field.
pub fn builtin(field: &AttributedField) -> Option<&'static str> {
    let (kind, path) = (&field.write().object.kind, field.path());
    let is_of_class_spec = *kind == kinds::CLUSTER_CLASS && path.is_under("spec");
    if (*kind != kinds::CLUSTER && !is_of_class_spec) || path.has_field("variables") {
        return None;
    }
    let (_, name_part) = BUILTINS.iter().find(|(name, _)| path.has_field(name))?;
    Some(name_part)
}
