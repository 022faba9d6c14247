//! Works out what is deleted along with the objects that a change deletes, and what still needs
//! those objects.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::attribution::affected::AttributedField;
use crate::analysis::{Change, Code, Edit, Effect, Finding, Subject};
use crate::apiserver::{Admission, Admitted, WriteOperation};
use crate::model::{Cluster, ControllerKind, Fleet, Group};
use crate::schema::keys;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::store::Object;
use crate::tree::diff::Difference;
use crate::tree::path::Path;

/// The objects that the server deletes, by namespace and name.
pub struct DeletedObjects<'a>(HashMap<(&'a str, Reference), DeletedBy<'a>>);

#[derive(Clone, Copy)]
struct DeletedBy<'a> {
    file: Option<&'a String>,
    /// Why the object is deleted, unless it was simply removed from the manifests.
    note: Option<&'static str>,
}

/// What one Cluster loses.
#[derive(Default)]
pub struct Deletions {
    /// The Cluster itself is deleted.
    pub is_cluster_deleted: bool,
    /// The groups whose Machines are all deleted.
    pub groups: HashSet<Reference>,
    /// The objects that the garbage collector deletes with those groups.
    pub garbage: Vec<Arc<Object>>,
    /// The deletions as edits, each with the group that it concerns, if any.
    pub edits: Vec<(Option<Reference>, Edit)>,
    pub findings: Vec<Finding>,
}

impl<'a> DeletedObjects<'a> {
    pub fn of(answers: &'a [Admitted]) -> Self {
        let mut deleted = HashMap::new();
        for Admitted { write, admission } in answers {
            let object = &write.object;
            // A template that is recreated under its name is as good as edited.
            let is_recreated =
                matches!(admission, Admission::Recreated) && !object.kind.is_template();
            let note = if write.operation == WriteOperation::Delete && admission.is_stored() {
                None
            } else if is_recreated {
                Some("The object would be deleted and recreated")
            } else {
                continue;
            };
            let by = DeletedBy { file: write.file.as_ref(), note };
            deleted.insert((object.namespace.as_str(), object.reference()), by);
        }
        Self(deleted)
    }

    /// `after` is the Cluster as the admitted writes leave it. The Cluster before the change
    /// decides what is deleted, since a reference may have moved to a successor.
    pub fn in_cluster(
        &self,
        fleet: &Fleet,
        after: &Cluster,
        fields: &[AttributedField],
    ) -> Deletions {
        let removed_entry = fields.iter().find(|field| field.removes_topology_entry());
        if self.0.is_empty() && removed_entry.is_none() {
            return Deletions::default();
        }
        let before = fleet.cluster(&after.id());
        if let Some(edit) = self.edit(&before.namespace, &before.reference()) {
            return whole_cluster(&before, edit);
        }

        let mut deletions = Deletions::default();
        for group in &before.groups {
            if let Some(edit) = self.of_group(&before, group) {
                deletions.delete_group(group, edit);
            }
        }
        if let Some(field) = removed_entry {
            deletions.delete_groups_without_entry(after, field);
        }
        self.report_templates_in_use(after, &mut deletions);
        self.report_infrastructure_in_use(&before, &mut deletions);
        self.report_class_templates_in_use(after, &mut deletions);
        deletions
    }

    /// Returns the object's deletion as an edit, or None if the object stays.
    fn edit(&self, namespace: &str, object: &Reference) -> Option<Edit> {
        Some(self.0.get(&(namespace, object.clone()))?.edit(object))
    }

    /// Returns the deletion that takes the group's Machines with it. The nodes of a pool belong to
    /// its infrastructure object.
    fn of_group(&self, cluster: &Cluster, group: &Group) -> Option<Edit> {
        if let Some(edit) = self.edit(&cluster.namespace, &group.reference) {
            return Some(edit);
        }
        if group.controller != ControllerKind::Pool {
            return None;
        }
        let infrastructure = group.spec()?.template.spec.infrastructure_ref.as_ref()?;
        self.edit(&cluster.namespace, infrastructure)
    }

    fn report_templates_in_use(&self, cluster: &Cluster, deletions: &mut Deletions) {
        for group in &cluster.groups {
            let Some(spec) = group.spec() else { continue };
            if deletions.groups.contains(&group.reference) {
                continue;
            }
            for template in spec.templates() {
                let Some(edit) = self.edit(&cluster.namespace, template) else { continue };
                let message = format!(
                    "{template} would be deleted while {} uses it, which could then neither add \
                     nor replace a Machine. Keep it, or name another.",
                    group.reference
                );
                let finding = Finding::of_group(Code::TemplateMissing, group, message);
                deletions.findings.push(finding.about(template));
                deletions.edits.push((Some(group.reference.clone()), edit));
            }
        }
    }

    /// A new infrastructure cluster does not make up for a deleted one, since the running Machines
    /// need what the old object created.
    fn report_infrastructure_in_use(&self, before: &Cluster, deletions: &mut Deletions) {
        let Some(cluster) = before.resource() else { return };
        let Some(infrastructure) = &cluster.spec.infrastructure_ref else { return };
        let Some(edit) = self.edit(&before.namespace, infrastructure) else { return };
        let message = format!(
            "{infrastructure} would be deleted while the Cluster uses it. Its provider would then \
             take down the network and the endpoint that it created."
        );
        let finding = Finding::new(Code::InfrastructureNotReady, Subject::Cluster, message);
        deletions.findings.push(finding.about(infrastructure));
        deletions.edits.push((None, edit));
    }

    fn report_class_templates_in_use(&self, cluster: &Cluster, deletions: &mut Deletions) {
        let Some((namespace, _)) = cluster.class_name() else { return };
        let class = cluster.class();
        let Some(class) = class.found() else { return };
        for template in class.spec.templates().map(|template| &template.reference) {
            let Some(edit) = self.edit(namespace, template) else { continue };
            let message = format!(
                "{template} would be deleted while the Cluster uses it. The topology could then no \
                 longer be reconciled."
            );
            let finding = Finding::new(Code::TemplateMissing, Subject::Cluster, message);
            deletions.findings.push(finding.about(template));
            deletions.edits.push((None, edit));
        }
    }
}

fn whole_cluster(cluster: &Cluster, edit: Edit) -> Deletions {
    let mut deletions = Deletions { is_cluster_deleted: true, ..Deletions::default() };
    let by =
        DeletedBy { file: edit.file.as_ref(), note: Some("It would be deleted with its Cluster") };
    for group in &cluster.groups {
        deletions.delete_group(group, by.edit(&group.reference));
    }
    deletions.edits.push((None, edit));
    deletions
}

impl Deletions {
    fn delete_group(&mut self, group: &Group, edit: Edit) {
        if !self.groups.insert(group.reference.clone()) {
            return;
        }
        self.garbage.extend(group.sets.iter().map(|set| set.object.clone()));
        self.garbage.extend(group.machines.iter().map(|machine| machine.object.clone()));
        self.edits.push((Some(group.reference.clone()), edit));
    }

    /// Upstream: `reconcileMachineDeployments` and `reconcileMachinePools` in `reconcile_state.go`.
    fn delete_groups_without_entry(&mut self, cluster: &Cluster, removed_entry: &AttributedField) {
        let file = removed_entry.admitted.write.file.as_ref();
        let by = DeletedBy { file, note: Some("Its entry would be removed from the topology") };
        for group in cluster.workers().filter(|group| !group.is_in_topology()) {
            let Some(owner) = group.owner() else { continue };
            if owner.meta.label(keys::TOPOLOGY_OWNED).is_some() && !owner.is_deleting() {
                self.garbage.push(owner.object.clone());
                self.delete_group(group, by.edit(&group.reference));
            }
        }
    }
}

impl DeletedBy<'_> {
    fn edit(self, object: &Reference) -> Edit {
        let name = Some(Value::from(object.name.as_str()));
        let difference = Difference::new(Path::dotted("metadata.name"), name, None);
        let change = Change { note: self.note, ..Change::new(difference, Sensitivity::Core) };
        Edit { object: object.clone(), change, effect: Effect::Delete, file: self.file.cloned() }
    }
}
