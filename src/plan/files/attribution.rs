//! Hands each edit to the groups that it reaches, with its effect.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Edited;
use crate::model::{Cluster, ClusterId, Group};
use crate::plan::effects::{self, Outcome};
use crate::plan::manifest::Manifest;
use crate::plan::{self, topology};
use crate::report::{self, Cause, Change, Code, Edit, Effect, Finding, ObjectName, Plan, Verdict};
use crate::rules::{self, Options};
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::schema::secrets::Sensitivity;
use crate::store::Store;
use crate::tree::diff::Difference;
use crate::tree::opaque;
use crate::tree::path::Path;
use crate::words;

pub struct Changes<'a> {
    /// With the manifests applied.
    pub store: &'a Store,
    pub edited: &'a BTreeMap<&'a str, Vec<Edited>>,
    pub unnamed: &'a [&'a Manifest],
    pub new: &'a [&'a Manifest],
    pub options: &'a Options,
}

/// How an edited object bears on a group.
#[derive(Clone, Copy, PartialEq, Eq)]
enum EditTarget {
    Owner,
    Template,
    TopologyEntry,
    Rendered,
}

impl Changes<'_> {
    pub fn may_reach(&self, id: &ClusterId) -> bool {
        let is_class_edited = || {
            self.edited
                .values()
                .flatten()
                .any(|it| it.applied.live.kind == kinds::CLUSTER_CLASS || it.applied.live.kind.is_template())
        };
        self.edited.contains_key(id.namespace.as_str())
            || !self.unnamed.is_empty()
            || !self.new.is_empty()
            || is_class_edited()
    }

    /// None if nothing reaches the Cluster.
    pub fn explain(&self, cluster: &Cluster, before: &report::Cluster, plan: &mut Plan) -> Option<report::Cluster> {
        let class = topology::class_of(self.store, cluster);
        let class_namespace =
            cluster.topology().and_then(|it| it.class_ref.namespace.as_deref()).filter(|it| *it != cluster.namespace);
        let nearby = [cluster.namespace.as_str()]
            .into_iter()
            .chain(class_namespace)
            .filter_map(|it| self.edited.get(it))
            .flatten();
        let own: Vec<&Edited> = nearby.filter(|edited| is_of(edited, cluster, class.as_ref())).collect();
        let is_near = |manifest: &&Manifest| opaque::could_become(&manifest.object.namespace, &cluster.namespace);
        if own.is_empty() && !self.new.iter().chain(self.unnamed).any(is_near) {
            return None;
        }
        let mut told = rules::cluster(cluster, self.options);
        for (group, told) in cluster.groups.iter().zip(&mut told.groups) {
            own.iter().for_each(|edited| cast_doubts(edited, cluster, class.as_ref(), group, told));
            self.doubt_unnamed(cluster, group, told);
        }
        let mut told = plan::compare(before, told);
        own.iter().for_each(|edited| self.attribute(edited, cluster, class.as_ref(), &mut told, plan));
        for (group, after) in cluster.groups.iter().zip(&mut told.groups) {
            let earlier = before.groups.iter().find(|it| (&it.kind, &it.name) == (&after.kind, &after.name));
            if earlier.is_none() {
                let replicas =
                    Difference::new(Path::dotted("spec.replicas"), None, after.desired_replicas.map(Value::from));
                let change = Change::new(replicas, Sensitivity::Core, self.options.secrets);
                after.edits.push(Edit { object: (&group.reference).into(), change, effect: Effect::Scale });
            }
            let (old, new) =
                (earlier.and_then(|it| it.desired_replicas).unwrap_or(0), after.desired_replicas.unwrap_or(0));
            (plan.added, plan.removed) = (plan.added + new.saturating_sub(old), plan.removed + old.saturating_sub(new));
            let is_passed_on =
                |edit: &Edit| edit.effect == Effect::InPlace && effects::reaches_machines(&edit.change.steps);
            plan.updated_in_place +=
                if after.edits.iter().any(is_passed_on) { after.count(Verdict::UpToDate) } else { 0 };
            told.findings.extend(avoidable(group, after));
        }
        Some(told)
    }

    fn doubt_unnamed(&self, cluster: &Cluster, group: &Group, told: &mut report::Group) {
        let this_cluster = Reference::new(&kinds::CLUSTER, &cluster.name);
        let is_managed = cluster.topology().is_some_and(|topology| topology.position(group).is_some());
        for manifest in self.unnamed.iter().filter(|it| opaque::could_become(&it.object.namespace, &cluster.namespace))
        {
            let may_be = |it: &Reference| {
                it.kind == manifest.object.kind && opaque::could_become(&manifest.object.name, &it.name)
            };
            if may_be(&group.reference) || is_managed && may_be(&this_cluster) {
                doubt(told, None, &format!("the manifest {} may be for it", manifest.title()));
            }
        }
    }

    fn attribute(
        &self,
        edited: &Edited,
        cluster: &Cluster,
        class: Option<&Value>,
        told: &mut report::Cluster,
        plan: &mut Plan,
    ) {
        let Edited { applied, refusal, .. } = edited;
        let (reference, kind) = (applied.live.reference(), &applied.live.kind);
        let differences = || {
            applied.differences.iter().map(|it| (it, None)).chain(applied.open.iter().map(|(it, why)| (it, Some(*why))))
        };
        let changes: Vec<Change> =
            differences().map(|(it, _)| Change::new(it.clone(), Sensitivity::of(kind), self.options.secrets)).collect();
        let mut is_refused = false;
        for ((difference, open), change) in differences().zip(&changes) {
            let entry = topology::whole_entry(difference).filter(|_| *kind == kinds::CLUSTER);
            let fixed: Option<Outcome> = match open {
                _ if refusal.is_some() => Some((Effect::Refused, None)),
                Some(why) => Some((Effect::NotPredicted, Some(why.to_owned()))),
                None if applied.is_reverted => {
                    Some((Effect::NotPredicted, Some("the topology controller will revert it".to_owned())))
                }
                None => entry.map(|_| (Effect::Scale, None)),
            };
            if let Some(count) = entry.filter(|_| refusal.is_none()) {
                *(if count > 0 { &mut plan.added } else { &mut plan.removed }) +=
                    count.unsigned_abs().min(u32::MAX.into()) as usize;
            }
            let mut edit = |(effect, note): Outcome| {
                is_refused |= effect == Effect::Refused;
                let is_unexpanded = change.to().and_then(Value::as_str).is_some_and(|text| text.contains("${"));
                let note = note.or(is_unexpanded.then(|| "${…} is taken as it stands".to_owned()));
                Edit { object: ObjectName::from(&reference), change: change.clone().noted(note), effect }
            };
            let mut is_placed = false;
            for (group, after) in cluster.groups.iter().zip(&mut told.groups) {
                let outcome = match bearing(edited, &difference.path, cluster, class, group) {
                    None => continue,
                    Some(EditTarget::Rendered) => (Effect::NotPredicted, None),
                    Some(EditTarget::Template) => effects::on_template(change, kind),
                    Some(EditTarget::Owner | EditTarget::TopologyEntry) => {
                        effects::on_group(change, &changes, group.controller, after, self.options.now)
                    }
                };
                after.edits.push(edit(fixed.clone().unwrap_or(outcome)));
                is_placed = true;
            }
            told.edits.extend((!is_placed).then(|| edit(fixed.unwrap_or_else(|| effects::on_other(change, kind)))));
        }
        if is_refused {
            let why = refusal
                .as_deref()
                .unwrap_or("most providers accept no edit to the spec of a machine template. Give it a new name");
            told.findings.push(
                Finding::new(Code::Refused, format!("The change to {reference} would be refused: {why}."))
                    .about(&reference),
            );
            plan.refused += 1;
        } else if applied.is_reverted {
            let message = format!(
                "{reference} belongs to the Cluster's topology, so the edit will be reverted. Change the Cluster or its ClusterClass."
            );
            told.findings.push(Finding::new(Code::TopologyReverts, message).about(&reference));
        }
    }
}

fn is_of(edited: &Edited, cluster: &Cluster, class: Option<&Value>) -> bool {
    let live = &edited.applied.live;
    let is_local = live.namespace == cluster.namespace;
    let is_named = |group: &Group| group.reference == live.reference() || uses(group, &live.reference());
    let is_infrastructure = cluster.resource().is_some_and(|it| it.spec.infrastructure_ref == Some(live.reference()));
    is_local
        && (edited.cluster.as_ref() == Some(&cluster.name) || is_infrastructure || cluster.groups.iter().any(is_named))
        || topology::reach(&edited.applied, &Path::dotted("spec"), cluster, class).is_some()
}

fn uses(group: &Group, template: &Reference) -> bool {
    group.spec().is_some_and(|spec| spec.templates().any(|it| it == template))
}

fn bearing(
    edited: &Edited,
    path: &Path,
    cluster: &Cluster,
    class: Option<&Value>,
    group: &Group,
) -> Option<EditTarget> {
    let reference = edited.applied.live.reference();
    let is_local = edited.applied.live.namespace == cluster.namespace;
    if is_local && group.reference == reference {
        return Some(EditTarget::Owner);
    }
    if is_local && uses(group, &reference) {
        // A pool refers to its provider's objects themselves, and not to templates.
        return Some(if reference.kind.is_template() || !path.is_under("spec") {
            EditTarget::Template
        } else {
            EditTarget::Rendered
        });
    }
    let topology = cluster.topology()?;
    if reference.kind == kinds::CLUSTER {
        let bearing = if topology::is_rendered(path) { EditTarget::Rendered } else { EditTarget::TopologyEntry };
        return topology::concerns(path, topology, group).then_some(bearing);
    }
    let reaches = topology::reach(&edited.applied, path, cluster, class)?;
    reaches.iter().any(|reach| reach.includes(topology, group)).then_some(EditTarget::Rendered)
}

/// Makes unknown the verdicts that an edit leaves open, where the engine could not see that itself.
fn cast_doubts(edited: &Edited, cluster: &Cluster, class: Option<&Value>, group: &Group, told: &mut report::Group) {
    let applied = &edited.applied;
    if edited.refusal.is_some() || applied.is_reverted {
        return;
    }
    for (difference, open) in
        applied.differences.iter().map(|it| (it, None)).chain(applied.open.iter().map(|(it, why)| (it, Some(why))))
    {
        let path = &difference.path;
        match (bearing(edited, path, cluster, class, group), open, effects::reason_for(path)) {
            (Some(EditTarget::Rendered), ..) if cluster.topology().is_some() => {
                doubt(told, None, topology::NOT_RENDERED)
            }
            (Some(EditTarget::Owner | EditTarget::TopologyEntry), Some(why), Some(code)) => {
                let withdrawn = Some(code).filter(|code| *code != report::ReasonCode::KubeadmConfig);
                // A section that the Machines do not have is never compared, and the engine knows which.
                if withdrawn.is_some() || difference.to.is_none() {
                    doubt(told, withdrawn, &format!("{path} cannot be compared, since {why}"));
                }
            }
            _ => {}
        }
    }
}

/// `withdrawn` is a reason that the edit may just as well remove.
fn doubt(group: &mut report::Group, withdrawn: Option<report::ReasonCode>, why: &str) {
    for machine in &mut group.machines {
        machine.reasons.retain(|reason| Some(reason.code) != withdrawn);
        if machine.reasons.is_empty() {
            (machine.verdict, machine.cause, machine.note) =
                (Verdict::Unknown, Some(Cause::NotPredicted), Some(why.to_owned()));
            (machine.order, machine.latest_order, machine.replaced_by) = (None, None, None);
        }
    }
}

/// A replacement after which the Machines would be just as they are.
fn avoidable(group: &Group, after: &report::Group) -> Option<Finding> {
    let replaced: Vec<_> = after.machines.iter().filter(|machine| machine.becomes(Verdict::Outdated)).collect();
    let reasons = || replaced.iter().flat_map(|machine| &machine.reasons);
    let is_idle =
        reasons().all(|reason| !reason.changes.is_empty() && reason.changes.iter().all(|change| change.only.is_some()));
    let first = reasons().next().filter(|_| is_idle)?.changes.first()?;
    let message = format!(
        "{} of {} would be replaced by ones that behave the same, because of {}: {}.",
        words::count(replaced.len(), "Machine"),
        group.reference,
        first.path,
        effects::how_to_avoid(first.only?, first.op),
    );
    Some(Finding::new(Code::Avoidable, message).about(&group.reference))
}
