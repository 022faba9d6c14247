//! What follows for a Cluster's groups from the admitted edits, before any verdict is asked for: what its topology
//! controller writes, and what cannot be worked out.

use std::collections::HashMap;

use serde_json::Value;

use super::proposal::{self, FieldEdit, Proposal};
use super::reach::{EditTarget, Reached};
use crate::analysis::{ReasonCode, Uncertainty, Unpredicted};
use crate::model::{Cluster, Group, Owner};
use crate::rules::topology::desired::{self, TopologyField, Write};
use crate::rules::{FieldRole, Unknown};
use crate::schema::references::Reference;
use crate::store::Object;
use crate::tree::{json, opaque};

#[derive(Default)]
pub struct Desired {
    pub objects: Vec<Object>,
    pub unknowns: Vec<Unknown>,
}

pub fn reconcile(cluster: &Cluster, reached: &[Reached], proposal: &Proposal) -> Desired {
    let mut by_group: HashMap<&Reference, Vec<(&FieldEdit, EditTarget)>> = HashMap::new();
    for Reached { field, groups, .. } in reached.iter().filter(|it| it.admitted.admission.lasts()) {
        groups.iter().for_each(|(group, target)| by_group.entry(group).or_default().push((field, *target)));
    }
    let (class, mut desired) = (cluster.class(), Desired::default());
    for group in &cluster.groups {
        let (mut writes, entry) = (Vec::new(), cluster.topology().and_then(|topology| topology.entry(group)));
        let mut unknown =
            |comparison, why| desired.unknowns.push(Unknown { group: group.reference.clone(), comparison, why });
        for (field, target) in by_group.remove(&group.reference).unwrap_or_default() {
            if let Some((comparison, why)) = uncertain_value(field, target) {
                unknown(comparison, why);
                continue;
            }
            let topology_field = match target {
                EditTarget::Topology(field) => field,
                EditTarget::Class => TopologyField::Rendered,
                EditTarget::Owner(FieldRole::Unknown) | EditTarget::ProviderObject if group.machines.is_empty() => {
                    unknown(None, Unpredicted::ProvidersField(field.difference.path.clone()));
                    continue;
                }
                EditTarget::Owner(_) | EditTarget::Template | EditTarget::ProviderObject => continue,
            };
            match entry.map(|entry| desired::write((topology_field, &field.difference.path), group, entry, &class)) {
                Some(Ok(write)) => writes.extend(write),
                Some(Err(why)) => unknown(None, why),
                None => {}
            }
        }
        for manifest in proposal.unnamed.iter().filter(|manifest| may_be_for(manifest, cluster, group)) {
            unknown(None, Unpredicted::Manifest(proposal::title(manifest)));
        }
        proposal.unpredicted.iter().for_each(|why| unknown(None, why.clone()));
        desired.objects.extend(group.owner().and_then(|owner| written(owner, writes)));
    }
    desired
}

/// A compared field whose new value is not known, with the comparison that can no longer be trusted.
fn uncertain_value(field: &FieldEdit, target: EditTarget) -> Option<(Option<ReasonCode>, Unpredicted)> {
    let why = Unpredicted::Field(field.difference.path.clone(), field.uncertainty?);
    let FieldRole::Compared(code) = target.role()? else { return None };
    if code != ReasonCode::KubeadmConfig {
        return Some((Some(code), why));
    }
    // This comparison knows opaque values itself, and its other fields still count.
    (field.difference.to.is_none() || field.uncertainty == Some(Uncertainty::ChangedByHand)).then_some((None, why))
}

fn may_be_for(manifest: &Object, cluster: &Cluster, group: &Group) -> bool {
    let may_be =
        |object: &Reference| object.kind == manifest.kind && opaque::could_become(&manifest.name, &object.name);
    opaque::could_become(&manifest.namespace, &cluster.namespace)
        && (may_be(&group.reference) || (group.is_in_topology() && may_be(&cluster.reference())))
}

fn written(owner: &Owner, writes: Vec<Write>) -> Option<Object> {
    if writes.is_empty() {
        return None;
    }
    let mut value: Value = owner.object.value().ok()?;
    writes.into_iter().for_each(|(field, new)| json::assign(&mut value, &owner.field_name(field), new));
    Some(owner.object.with(&value))
}
