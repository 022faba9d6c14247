//! What a change makes of the objects that a Cluster's class renders, and which of the edits are behind that.

use std::collections::{HashMap, HashSet};

use super::proposal::Proposal;
use super::reach::{EditTarget, Reached};
use crate::analysis::{Code, Finding, ReasonCode, Severity, Subject, Via};
use crate::class::rotation::{self, Outcome, Written};
use crate::class::{Blueprint, Obstacle, Role};
use crate::model::{Cluster, ControllerKind, Group};
use crate::rules::topology::desired::TopologyField;
use crate::rules::{self, FieldRole, Options};
use crate::schema::installation::Installation;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::Store;
use crate::tree::diff;
use crate::tree::path::{Path, Step};
use crate::words;

/// Fields of a Cluster or a class that a patch can read, each with its word in the name of the builtin.
const BUILTINS: [(&str, &str); 3] = [("clusterNetwork", "network"), ("metadata", "metadata"), ("replicas", "replicas")];

#[derive(Default)]
pub struct Rendering {
    /// Without the groups that stay as they are.
    pub groups: HashMap<Reference, Result<Written, Obstacle>>,
    /// Those that a MachineDeployment gets from another or an edited worker class.
    pub failure_domains: HashMap<Reference, Option<String>>,
    /// The controller fails after the change, and writes nothing.
    pub failure: Option<Obstacle>,
    pub findings: Vec<Finding>,
}

/// `cluster` is in the store after the change.
pub fn render(
    cluster: &Cluster,
    reached: &[Reached],
    before: &Store,
    options: &Options,
    proposal: &Proposal,
) -> Rendering {
    let is_touched = !reached.is_empty() || !proposal.created.is_empty() || proposal.releases.is_some();
    let blueprint = |store, installation: Installation| {
        let object = Store::get(store, &kinds::CLUSTER, &cluster.namespace, &cluster.name).filter(|_| is_touched)?;
        Blueprint::of(store, object, installation.core.releases.max)
    };
    let old = blueprint(before, options.installation);
    match old.zip(blueprint(cluster.store(), proposal.installation(options.installation))) {
        Some((Ok(old), Ok(new))) => match rotation::outcome(cluster, &old, &new) {
            Ok(outcome) => {
                Rendering { failure_domains: failure_domains(cluster, &old, &new), ..Rendering::of(cluster, outcome) }
            }
            Err(failure) => Rendering::failing(cluster, failure),
        },
        Some((Err(unseen), new)) => Rendering::without_class(cluster, reached, unseen, new.is_ok()),
        Some((_, Err(unseen))) => Rendering::without_class(cluster, reached, unseen, true),
        None => Rendering::default(),
    }
}

fn failure_domains(cluster: &Cluster, old: &Blueprint, new: &Blueprint) -> HashMap<Reference, Option<String>> {
    let changed = |group: &Group| {
        let [was, is] = [old, new].map(|blueprint| blueprint.failure_domain(group, cluster.topology()?));
        Some((group.reference.clone(), is.filter(|is| was.as_ref() != Some(is))?))
    };
    cluster.workers().filter(|group| group.controller == ControllerKind::Deployment).filter_map(changed).collect()
}

impl Rendering {
    fn of(cluster: &Cluster, Outcome { groups, unchecked }: Outcome) -> Self {
        let endless = groups.iter().filter_map(|(group, written)| {
            let patch = written.as_ref().ok()?.endless.as_ref()?;
            let says = format!(
                "The patch {patch} writes a template's name back into it. Each new copy has another name, so the Machines of {} would be replaced for ever.",
                group.reference
            );
            Some(Finding::of_group(Code::EndlessRotation, group, says).keyed(patch))
        });
        let mut findings = Vec::from_iter(endless);
        if !unchecked.is_empty() {
            let says =
                format!("The CEL rules of {} were not checked, and may refuse the change.", words::list(&unchecked));
            let finding = Finding::new(Code::NotPredicted, Subject::Cluster, says).about(&cluster.reference());
            findings.push(finding.keyed(unchecked).severity(Severity::Info));
        }
        let groups = groups.into_iter().map(|(group, written)| (group.reference.clone(), written)).collect();
        Self { groups, findings, ..Self::default() }
    }

    fn failing(cluster: &Cluster, failure: Obstacle) -> Self {
        let says = format!(
            "The change would be stored, and then the Cluster could no longer be rendered: {failure}. The topology controller would apply nothing to it until that is put right."
        );
        let finding =
            Finding::new(Code::Unrenderable, Subject::Cluster, says).about(&cluster.reference()).keyed(&failure);
        Self { failure: Some(failure), findings: vec![finding], ..Self::default() }
    }

    /// Whatever a patch could read leaves its groups open. So does a class that is seen on one side only.
    fn without_class(cluster: &Cluster, reached: &[Reached], unseen: Obstacle, is_replaced: bool) -> Self {
        let (mut is_for_all, mut named) = (is_replaced, HashSet::new());
        for edit in reached.iter().filter(|edit| edit.admitted.admission.lasts()) {
            is_for_all |= edit.groups.is_empty() && builtin(edit).is_some();
            let readers = edit.groups.iter().filter(|(_, target)| target.awaits_rendering() || builtin(edit).is_some());
            named.extend(readers.map(|(group, _)| group));
        }
        let open =
            cluster.groups.iter().filter(|it| it.is_in_topology() && (is_for_all || named.contains(&it.reference)));
        Self { groups: open.map(|group| (group.reference.clone(), Err(unseen.clone()))).collect(), ..Self::default() }
    }

    /// Leaves each edit with the groups in whose objects it ends up, and says in which of their fields.
    pub fn attribute(&self, cluster: &Cluster, reached: &mut [Reached]) {
        let groups = cluster.groups.iter().map(|group| (&group.reference, group)).collect();
        reached.iter_mut().for_each(|edit| self.attribute_one(cluster, &groups, edit));
    }

    fn attribute_one(&self, cluster: &Cluster, groups: &HashMap<&Reference, &Group>, edit: &mut Reached) {
        if !edit.admitted.admission.lasts() {
            return edit.groups.retain(|(_, target)| !target.awaits_rendering());
        }
        if self.failure.is_some() || edit.field.uncertainty.is_some() {
            return;
        }
        let is_for_all = edit.groups.is_empty() && builtin(edit).is_some();
        let managed = cluster.groups.iter().filter(|group| is_for_all && group.is_in_topology());
        edit.groups.extend(managed.map(|group| (group.reference.clone(), EditTarget::Class)));
        let attributed = |(reference, target): (Reference, EditTarget)| {
            let rendered = || self.target(groups.get(&reference)?, edit);
            let target = match target {
                _ if target.awaits_rendering() => rendered()?,
                EditTarget::Topology(TopologyField::Propagated) => rendered().unwrap_or(target),
                _ => target,
            };
            Some((reference, target))
        };
        edit.groups = edit.groups.clone().into_iter().filter_map(attributed).collect();
    }

    fn target(&self, group: &Group, edit: &Reached) -> Option<EditTarget> {
        let path = &edit.field.difference.path;
        if self.failure_domains.contains_key(&group.reference) && (path.has_field("failureDomain") || is_rebase(edit)) {
            return Some(EditTarget::Rendered(FieldRole::Compared(ReasonCode::FailureDomain)));
        }
        let written = match self.groups.get(&group.reference)? {
            Ok(written) => written,
            Err(_) => return (path.last_field() != Some("description")).then_some(EditTarget::Class),
        };
        let is_behind = |role| is_cause(edit, &written.origins.changes(role));
        let role = match written.rotated.iter().map(|it| it.role).find(|role| is_behind(*role)) {
            Some(Role::Bootstrap) => FieldRole::Compared(ReasonCode::BootstrapTemplate),
            Some(_) => FieldRole::Compared(ReasonCode::InfrastructureTemplate),
            None if is_behind(Role::Object) => role_of_patched(group, written)?,
            None if edit.admitted.edit.live.kind.is_template() => FieldRole::Setting,
            None => return None,
        };
        Some(EditTarget::Rendered(role))
    }
}

/// The weightiest among the fields in which a control plane is patched.
fn role_of_patched(group: &Group, written: &Written) -> Option<FieldRole> {
    let (owner, spec) = (group.owner()?.object.value().ok()?, written.spec.as_ref()?);
    let patched = diff::diff_at(Path::dotted("spec"), owner.get("spec"), Some(spec));
    let roles = patched.iter().map(|it| rules::role_in_owner(&group.reference.kind, &owner, &it.path));
    roles.min_by_key(|role| (!matches!(role, FieldRole::Compared(_)), *role != FieldRole::Unknown))
}

fn is_cause(edit: &Reached, via: &Via) -> bool {
    let path = &edit.field.difference.path;
    let named = |list| path.after(list).map(|steps| steps.first().and_then(Step::name));
    if let Some(name) = named("overrides").or(named("variables")).filter(|_| edit.admitted.edit.live.kind.is_core()) {
        return path.last_field() != Some("description") && name.is_none_or(|name| via.variables.contains(name));
    }
    if path.is_under("spec.patches") {
        let name = named("patches").flatten();
        return path.last_field() != Some("description") && name.is_none_or(|name| via.patches.contains(name));
    }
    if let Some(word) = builtin(edit) {
        let builtins = via.variables.iter().filter(|name| name.starts_with("builtin"));
        return builtins.into_iter().any(|name| name.contains(word) || name.split('.').count() < 3);
    }
    is_rebase(edit) || !via.templates.is_empty()
}

/// Whether it gives the Cluster another class, or workers another worker class.
fn is_rebase(edit: &Reached) -> bool {
    let path = &edit.field.difference.path;
    edit.admitted.edit.live.kind == kinds::CLUSTER
        && ["class", "classRef", "classNamespace"].iter().any(|it| path.has_field(it))
}

fn builtin(edit: &Reached) -> Option<&'static str> {
    let (kind, path) = (&edit.admitted.edit.live.kind, &edit.field.difference.path);
    let is_read = *kind == kinds::CLUSTER || *kind == kinds::CLUSTER_CLASS && path.is_under("spec");
    BUILTINS
        .iter()
        .find(|(field, _)| is_read && path.has_field(field) && !path.has_field("variables"))
        .map(|(_, word)| *word)
}
