//! Passes the stored edits of a Cluster and its class on to the groups, and notes what cannot be
//! worked out. Upstream: `reconcileState` in `reconcile_state.go`.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::rendering::{self, Rendering};
use super::{causes, new_groups};
use crate::analysis::{Finding, GroupAnalysis, ReasonCode, Uncertainty, Unpredicted};
use crate::apiserver::{FieldEdit, manifest};
use crate::class::Obstacle;
use crate::class::origin::FieldOrigins;
use crate::class::rotation::{GroupWrites, RotatedTemplate};
use crate::model::{Cluster, Fleet, Group};
use crate::plan::attribution::affected::{AttributedField, EditTarget};
use crate::plan::proposal::Proposal;
use crate::rules::topology::desired::{self, TopologyField};
use crate::rules::topology::origin;
use crate::rules::{FieldRole, Options, UnpredictedField};
use crate::schema::defaults;
use crate::schema::references::Reference;
use crate::store::Object;
use crate::tree::{json, opaque};

pub struct TopologyController<'a> {
    pub before: &'a Fleet<'a>,
    pub options: &'a Options,
    pub proposal: &'a Proposal,
    /// The change creates or deletes an object. Any class may refer to it, so every Cluster is
    /// rendered.
    pub creates_or_deletes: bool,
}

/// What the controller does in one Cluster.
#[derive(Default)]
pub struct Reconciled {
    /// The objects that the controller creates or changes.
    pub objects: Vec<Object>,
    /// The groups that the controller creates.
    pub new_groups: HashSet<Reference>,
    /// The parts of the groups' specs that could not be worked out.
    pub unpredicted_fields: Vec<UnpredictedField>,
    pub findings: Vec<Finding>,
    origins: HashMap<Reference, FieldOrigins>,
}

impl TopologyController<'_> {
    /// `cluster` has the admitted writes. Each of `fields` that the class renders is narrowed to
    /// the groups that it ends up in.
    pub fn reconcile(&self, cluster: &Cluster, fields: &mut [AttributedField]) -> Reconciled {
        let mut reconciled = Reconciled::default();
        let mut rendering = Rendering::default();
        if !fields.is_empty() || self.creates_or_deletes || self.proposal.releases.is_some() {
            let running = self.options.installation;
            let upgraded = self.proposal.installation(running);
            rendering = rendering::render(cluster, fields, self.before.store, running, upgraded);
            for object in new_groups::for_new_entries(self.before, cluster) {
                if object.reference() != cluster.reference() {
                    reconciled.new_groups.insert(object.reference());
                }
                reconciled.objects.push(object);
            }
        }
        causes::attribute(&rendering, cluster, fields);

        let mut edits_by_group: HashMap<&Reference, Vec<(&FieldEdit, EditTarget)>> = HashMap::new();
        for field in fields.iter().filter(|field| field.is_stored()) {
            for (group, target) in &field.groups {
                edits_by_group.entry(group).or_default().push((field.edit, *target));
            }
        }
        for group in &cluster.groups {
            let mut update =
                GroupUpdate { cluster, group, reconciled: &mut reconciled, fields: Vec::new() };
            update.take_rendered(&mut rendering);
            for (edit, target) in edits_by_group.remove(&group.reference).unwrap_or_default() {
                update.pass_on(edit, target, rendering.failure.as_ref());
            }
            for manifest in &self.proposal.unnamed {
                if may_be_for(manifest, cluster, group) {
                    update.leave_unknown(None, Unpredicted::Manifest(manifest::title(manifest)));
                }
            }
            if let Some(why) = &self.proposal.unpredicted {
                update.leave_unknown(None, why.clone());
            }
            update.finish();
        }
        reconciled.findings = rendering.findings;
        reconciled
    }
}

impl Reconciled {
    /// Adds to each changed field of a reason the patch and the variable that it comes from.
    pub fn trace_origins(&self, groups: &mut [GroupAnalysis]) {
        for group in groups {
            if let Some(origins) = self.origins.get(&group.reference) {
                origin::trace(group, origins, &[]);
            }
        }
    }
}

/// What the controller does with one group.
struct GroupUpdate<'a> {
    cluster: &'a Cluster<'a>,
    group: &'a Group,
    reconciled: &'a mut Reconciled,
    /// Fields of the group's own object, as its API version spells them, with their new values.
    fields: Vec<(String, Option<Value>)>,
}

impl GroupUpdate<'_> {
    fn take_rendered(&mut self, rendering: &mut Rendering) {
        let reference = &self.group.reference;
        if let Some(domain) = rendering.failure_domains.remove(reference) {
            self.set("spec.template.spec.failureDomain", domain.map(Value::from));
        }
        let GroupWrites { spec, rotated, origins, .. } = match rendering.groups.remove(reference) {
            Some(Ok(written)) => written,
            Some(Err(obstacle)) => return self.leave_unknown(None, Unpredicted::Class(obstacle)),
            None => return,
        };
        if spec.is_some() {
            self.fields.push(("spec".to_owned(), spec));
        }
        for RotatedTemplate { reference_path: place, template, .. } in rotated {
            self.fields.push((format!("spec.{place}.name"), Some(template.name.as_str().into())));
            self.fields.push((format!("spec.{place}.kind"), Some((*template.kind.kind).into())));
            self.reconciled.objects.push(template);
        }
        self.reconciled.origins.insert(reference.clone(), origins);
    }

    /// Passes one edit on to the group. `failure` is why the controller cannot render the Cluster
    /// after the change, if it cannot.
    fn pass_on(&mut self, edit: &FieldEdit, target: EditTarget, failure: Option<&Obstacle>) {
        let path = &edit.difference.path;
        if let Some((comparison, why)) = uncertain_value(edit, target) {
            return self.leave_unknown(comparison, why);
        }
        match (target, failure) {
            (EditTarget::Owner(FieldRole::Unknown) | EditTarget::ProviderObject, _)
                if self.group.machines.is_empty() =>
            {
                self.leave_unknown(None, Unpredicted::ProviderField(path.clone()));
            }
            // The version is held up for as long as the controller fails, and a missing template
            // may yet be applied.
            (EditTarget::Topology(TopologyField::Version), Some(failure))
            | (EditTarget::Class, Some(failure @ Obstacle::Missing(_))) => {
                self.leave_unknown(Some(ReasonCode::Version), Unpredicted::Class(failure.clone()));
            }
            (EditTarget::Topology(field), None) => {
                let Some(topology) = self.cluster.topology() else { return };
                let Some(entry) = topology.entry(self.group) else { return };
                match desired::write((field, path), self.group, entry, || self.cluster.class()) {
                    Ok(Some((field, value))) => self.set(field, value),
                    Ok(None) => {}
                    Err(why) => self.leave_unknown(None, why),
                }
            }
            _ => {}
        }
    }

    /// `field` is spelt as in v1beta2.
    fn set(&mut self, field: &str, value: Option<Value>) {
        if let Some(owner) = self.group.owner() {
            self.fields.push((owner.field_name(field), value));
        }
    }

    fn leave_unknown(&mut self, comparison: Option<ReasonCode>, why: Unpredicted) {
        let group = self.group.reference.clone();
        self.reconciled.unpredicted_fields.push(UnpredictedField { group, comparison, why });
    }

    fn finish(self) {
        if self.fields.is_empty() {
            return;
        }
        let Some(owner) = self.group.owner() else { return };
        let Ok(mut object) = owner.object.value() else { return };
        for (field, value) in self.fields {
            json::assign(&mut object, &field, value);
        }
        defaults::fill(&owner.object.kind, &mut object, None);
        self.reconciled.objects.push(owner.object.with(&object));
    }
}

/// Handles a compared field whose new value is not known. Returns the comparison that can no longer
/// be trusted, or None in its place if that may be any, and the reason.
fn uncertain_value(
    edit: &FieldEdit,
    target: EditTarget,
) -> Option<(Option<ReasonCode>, Unpredicted)> {
    let uncertainty = edit.uncertainty?;
    let why = Unpredicted::Field(edit.difference.path.clone(), uncertainty);
    if target.awaits_rendering() {
        // Rendering handles masked and encrypted values itself.
        return if uncertainty == Uncertainty::Opaque { None } else { Some((None, why)) };
    }
    let FieldRole::Compared(code) = target.role()? else { return None };
    if code != ReasonCode::KubeadmConfig {
        return Some((Some(code), why));
    }
    // The comparison of kubeadm configs handles such values too, and its other fields still count.
    let keeps_stored_value =
        matches!(uncertainty, Uncertainty::ChangedByHand | Uncertainty::Placeholder);
    if edit.difference.to.is_none() || keeps_stored_value {
        return Some((None, why));
    }
    None
}

/// Whether a manifest whose name is not yet expanded may be that of the group, or of the Cluster
/// whose topology manages it.
fn may_be_for(manifest: &Object, cluster: &Cluster, group: &Group) -> bool {
    if !opaque::could_become(&manifest.namespace, &cluster.namespace) {
        return false;
    }
    may_name(manifest, &group.reference)
        || (group.is_in_topology() && may_name(manifest, &cluster.reference()))
}

fn may_name(manifest: &Object, object: &Reference) -> bool {
    object.kind == manifest.kind && opaque::could_become(&manifest.name, &object.name)
}
