//! What follows for a Cluster's groups from the admitted edits, before any verdict is asked for:
//! what its topology controller writes, and what cannot be worked out.

use std::collections::HashMap;

use serde_json::Value;

use super::proposal::Proposal;
use super::reach::{EditTarget, Reached};
use super::rendering::{self, Rendering};
use crate::analysis::{ClusterAnalysis, Finding, ReasonCode, Uncertainty, Unpredicted};
use crate::apiserver::{FieldEdit, manifest};
use crate::class::Obstacle;
use crate::class::origin::Origins;
use crate::class::rotation::{Rotated, Written};
use crate::model::{Cluster, Group};
use crate::rules::topology::desired::{self, TopologyField, Write};
use crate::rules::topology::origin;
use crate::rules::{FieldRole, Options, Unknown};
use crate::schema::defaults;
use crate::schema::references::Reference;
use crate::store::{Object, Store};
use crate::tree::{json, opaque};

/// The objects that the topology controller writes for one Cluster, and the comparisons that are
/// left open.
#[derive(Default)]
pub struct Desired {
    pub objects: Vec<Object>,
    pub unknowns: Vec<Unknown>,
    pub account: Account,
}

/// What only the rendering of a Cluster's class can tell, and the rules cannot.
#[derive(Default)]
pub struct Account {
    origins: HashMap<Reference, Origins>,
    findings: Vec<Finding>,
}

pub struct Controller<'a> {
    pub before: &'a Store,
    pub options: &'a Options,
    pub proposal: &'a Proposal,
}

impl Controller<'_> {
    /// `cluster` has the admitted edits. Those that its class renders are left with the groups that
    /// they end up in.
    pub fn reconcile(&self, cluster: &Cluster, reached: &mut [Reached]) -> Desired {
        let mut rendering =
            rendering::render(cluster, reached, self.before, self.options, self.proposal);
        rendering.attribute(cluster, reached);
        let mut by_group: HashMap<&Reference, Vec<(&FieldEdit, EditTarget)>> = HashMap::new();
        for Reached { field, groups, .. } in
            reached.iter().filter(|it| it.admitted.admission.is_stored())
        {
            groups.iter().for_each(|(group, target)| {
                by_group.entry(group).or_default().push((field, *target))
            });
        }
        let mut desired = Desired::default();
        for group in &cluster.groups {
            let mut steps = Steps { cluster, group, desired: &mut desired, writes: Vec::new() };
            steps.take_rendered(&mut rendering);
            for (field, target) in by_group.remove(&group.reference).unwrap_or_default() {
                steps.pass_on(field, target, rendering.failure.as_ref());
            }
            for manifest in
                self.proposal.unnamed.iter().filter(|manifest| may_be_for(manifest, cluster, group))
            {
                steps.leave_open(None, Unpredicted::Manifest(manifest::title(manifest)));
            }
            self.proposal.unpredicted.iter().for_each(|why| steps.leave_open(None, why.clone()));
            steps.write_owner();
        }
        desired.account.findings = rendering.findings;
        desired
    }
}

impl Account {
    pub fn add_to(self, analysis: &mut ClusterAnalysis) {
        for group in &mut analysis.groups {
            self.origins
                .get(&group.reference)
                .into_iter()
                .for_each(|origins| origin::trace(group, origins, &[]));
        }
        analysis.findings.extend(self.findings);
    }
}

/// What is done for one group.
struct Steps<'a> {
    cluster: &'a Cluster<'a>,
    group: &'a Group,
    desired: &'a mut Desired,
    /// Fields of the group's own object, as it spells them, with their new values.
    writes: Vec<(String, Option<Value>)>,
}

impl Steps<'_> {
    fn take_rendered(&mut self, rendering: &mut Rendering) {
        let reference = &self.group.reference;
        if let Some(domain) = rendering.failure_domains.remove(reference) {
            self.write(("spec.template.spec.failureDomain", domain.map(Value::from)));
        }
        let Written { spec, rotated, origins, .. } = match rendering.groups.remove(reference) {
            Some(Ok(written)) => written,
            Some(Err(obstacle)) => return self.leave_open(None, Unpredicted::Class(obstacle)),
            None => return,
        };
        self.writes.extend(spec.map(|spec| ("spec".to_owned(), Some(spec))));
        for Rotated { place, template, .. } in rotated {
            let fields = [("name", template.name.as_str()), ("kind", &template.kind.kind)];
            self.writes.extend(
                fields.map(|(field, value)| (format!("spec.{place}.{field}"), Some(value.into()))),
            );
            self.desired.objects.push(template);
        }
        self.desired.account.origins.insert(reference.clone(), origins);
    }

    fn pass_on(&mut self, field: &FieldEdit, target: EditTarget, failure: Option<&Obstacle>) {
        let path = &field.difference.path;
        if let Some((comparison, why)) = uncertain_value(field, target) {
            return self.leave_open(comparison, why);
        }
        match (target, failure) {
            (EditTarget::Owner(FieldRole::Unknown) | EditTarget::ProviderObject, _)
                if self.group.machines.is_empty() =>
            {
                self.leave_open(None, Unpredicted::ProvidersField(path.clone()));
            }
            // The version is held up for as long as the controller fails, and a missing template
            // may yet be applied.
            (EditTarget::Topology(TopologyField::Version), Some(failure))
            | (EditTarget::Class, Some(failure @ Obstacle::Missing(_))) => {
                self.leave_open(Some(ReasonCode::Version), Unpredicted::Class(failure.clone()));
            }
            (EditTarget::Topology(field), None) => {
                let Some(entry) = self.cluster.topology().and_then(|it| it.entry(self.group))
                else {
                    return;
                };
                match desired::write((field, path), self.group, entry, || self.cluster.class()) {
                    Ok(write) => write.into_iter().for_each(|write| self.write(write)),
                    Err(why) => self.leave_open(None, why),
                }
            }
            _ => {}
        }
    }

    fn write(&mut self, (field, value): Write) {
        self.writes.extend(self.group.owner().map(|owner| (owner.field_name(field), value)));
    }

    fn leave_open(&mut self, comparison: Option<ReasonCode>, why: Unpredicted) {
        self.desired.unknowns.push(Unknown {
            group: self.group.reference.clone(),
            comparison,
            why,
        });
    }

    fn write_owner(self) {
        let Some(owner) = self.group.owner().filter(|_| !self.writes.is_empty()) else { return };
        let Ok(mut value) = owner.object.value() else { return };
        self.writes.into_iter().for_each(|(field, new)| json::assign(&mut value, &field, new));
        defaults::fill(&owner.object.kind, &mut value, None);
        self.desired.objects.push(owner.object.with(&value));
    }
}

/// A compared field whose new value is not known, with the comparison that can no longer be
/// trusted.
fn uncertain_value(
    field: &FieldEdit,
    target: EditTarget,
) -> Option<(Option<ReasonCode>, Unpredicted)> {
    let why = Unpredicted::Field(field.difference.path.clone(), field.uncertainty?);
    if target.awaits_rendering() {
        // Rendering knows opaque values itself.
        return (field.uncertainty != Some(Uncertainty::Opaque)).then_some((None, why));
    }
    let FieldRole::Compared(code) = target.role()? else { return None };
    if code != ReasonCode::KubeadmConfig {
        return Some((Some(code), why));
    }
    // This comparison knows opaque values itself, and its other fields still count.
    (field.difference.to.is_none() || field.uncertainty == Some(Uncertainty::ChangedByHand))
        .then_some((None, why))
}

fn may_be_for(manifest: &Object, cluster: &Cluster, group: &Group) -> bool {
    let may_be = |object: &Reference| {
        object.kind == manifest.kind && opaque::could_become(&manifest.name, &object.name)
    };
    opaque::could_become(&manifest.namespace, &cluster.namespace)
        && (may_be(&group.reference) || (group.is_in_topology() && may_be(&cluster.reference())))
}
