//! What goes with the objects that a change deletes. They stay in the store, so that their groups
//! are still told and a replaced template can still be compared with its successor.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::effects;
use super::reach::Reached;
use crate::analysis::{Change, Code, Edit, Effect, Finding, Subject};
use crate::apiserver::{Admission, Admitted, Operation};
use crate::model::{Cluster, ControllerKind, Group};
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::schema::{keys, kinds};
use crate::tree::diff::Difference;
use crate::tree::path::Path;

pub struct Deletions<'a> {
    by_object: HashMap<(&'a str, Reference), Deleted<'a>>,
}

#[derive(Clone, Copy)]
struct Deleted<'a> {
    file: Option<&'a String>,
    note: Option<&'static str>,
}

/// What one Cluster loses.
#[derive(Default)]
pub struct Loss {
    pub is_whole: bool,
    pub groups: HashSet<Reference>,
    /// Under None, those that reach no group.
    pub edits: Vec<(Option<Reference>, Edit)>,
    pub findings: Vec<Finding>,
}

impl<'a> Deletions<'a> {
    pub fn of(answers: &'a [Admitted]) -> Self {
        let mut by_object = HashMap::new();
        for Admitted { write, admission } in answers {
            let object = &write.object;
            let note = match (write.operation, admission) {
                (Operation::Delete, _) => None,
                // A template that is made anew under its name is as good as edited.
                (_, Admission::Recreated) if !object.kind.is_template() => Some(
                    "The update is refused, so the applier deletes the object and makes it anew",
                ),
                _ => continue,
            };
            let deleted = Deleted { file: write.file.as_ref(), note };
            by_object.insert((object.namespace.as_str(), object.reference()), deleted);
        }
        Self { by_object }
    }

    /// `cluster` is as the edits leave it.
    pub fn loss(&self, cluster: &Cluster, reached: &[Reached]) -> Loss {
        let mut loss = Loss::default();
        if let Some(edit) = self.edit(&cluster.namespace, &cluster.reference()) {
            loss.groups.extend(cluster.groups.iter().map(|group| group.reference.clone()));
            let goes_too =
                Deleted { file: edit.file.as_ref(), note: Some("It goes with its Cluster") };
            loss.edits.extend(
                loss.groups.iter().map(|group| (Some(group.clone()), goes_too.edit(group))),
            );
            loss.edits.push((None, edit));
            return Loss { is_whole: true, ..loss };
        }
        let entry = reached
            .iter()
            .find(|it| it.admitted.admission.is_stored() && effects::removes_entry(it));
        for group in &cluster.groups {
            match self.of_group(cluster, group, entry) {
                Some(edit) => {
                    loss.groups.insert(group.reference.clone());
                    loss.edits.push((Some(group.reference.clone()), edit));
                }
                None => self.templates_in_use(cluster, group, &mut loss),
            }
        }
        self.others_in_use(cluster, &mut loss);
        loss
    }

    fn edit(&self, namespace: &str, object: &Reference) -> Option<Edit> {
        self.by_object.get(&(namespace, object.clone())).map(|deleted| deleted.edit(object))
    }

    /// The deletion that takes the group's Machines with it. `entry` is an edit that removes
    /// workers from the topology.
    fn of_group(&self, cluster: &Cluster, group: &Group, entry: Option<&Reached>) -> Option<Edit> {
        let nodes = group.spec().filter(|_| group.controller == ControllerKind::Pool);
        let nodes = nodes.and_then(|spec| spec.template.spec.infrastructure_ref.as_ref());
        if let Some(edit) = [&group.reference]
            .into_iter()
            .chain(nodes)
            .find_map(|it| self.edit(&cluster.namespace, it))
        {
            return Some(edit);
        }
        // Upstream: `reconcileMachineDeployments` and `reconcileMachinePools` in
        // `reconcile_state.go`.
        let owner =
            group.owner().filter(|owner| owner.meta.label(keys::TOPOLOGY_OWNED).is_some())?;
        let left = Deleted {
            file: entry?.admitted.write.file.as_ref(),
            note: Some("Its entry leaves the topology"),
        };
        (!group.is_in_topology() && !owner.is_deleting()).then(|| left.edit(&group.reference))
    }

    fn templates_in_use(&self, cluster: &Cluster, group: &Group, loss: &mut Loss) {
        for template in group.spec().into_iter().flat_map(|spec| spec.templates()) {
            let Some(edit) = self.edit(&cluster.namespace, template) else { continue };
            let says = format!(
                "{template} would be deleted while {} uses it, which could then neither add nor replace a Machine. Keep \
                 it, or name another.",
                group.reference
            );
            loss.findings
                .push(Finding::of_group(Code::TemplateMissing, group, says).about(template));
            loss.edits.push((Some(group.reference.clone()), edit));
        }
    }

    /// Its infrastructure, its ClusterClass and the templates of that.
    fn others_in_use(&self, cluster: &Cluster, loss: &mut Loss) {
        let mut in_use = |namespace: &str, object: &Reference, code, consequence: &str| {
            let edit = self.edit(namespace, object)?;
            let says =
                format!("{object} would be deleted while the Cluster uses it. {consequence}.");
            loss.findings.push(Finding::new(code, Subject::Cluster, says).about(object));
            loss.edits.push((
                None,
                if code == Code::Refused { Edit { effect: Effect::Refused, ..edit } } else { edit },
            ));
            Some((namespace.to_owned(), object.clone()))
        };
        if let Some(infrastructure) =
            cluster.resource().and_then(|it| it.spec.infrastructure_ref.as_ref())
        {
            let consequence =
                "Its provider then takes down the network and the endpoint that it made";
            in_use(&cluster.namespace, infrastructure, Code::InfrastructureNotReady, consequence);
        }
        let Some((namespace, name)) = cluster.class_name() else { return };
        // Upstream: `ValidateDelete` in `core/webhooks/admission/clusterclass.go`.
        in_use(
            namespace,
            &Reference::new(&kinds::CLUSTER_CLASS, name),
            Code::Refused,
            "That is refused",
        );
        if !self.by_object.is_empty() {
            for template in
                cluster.class().found().into_iter().flat_map(|class| class.spec.templates())
            {
                in_use(
                    namespace,
                    &template.reference,
                    Code::TemplateMissing,
                    "The topology can then no longer be reconciled",
                );
            }
        }
    }
}

impl Deleted<'_> {
    fn edit(self, object: &Reference) -> Edit {
        let name = Difference::new(
            Path::dotted("metadata.name"),
            Some(Value::from(object.name.as_str())),
            None,
        );
        let change = Change { note: self.note, ..Change::new(name, Sensitivity::Core) };
        Edit { object: object.clone(), change, effect: Effect::Delete, file: self.file.cloned() }
    }
}
