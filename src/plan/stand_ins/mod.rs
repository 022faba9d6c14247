//! Machines that stand in for those which cannot be seen, each as its group's spec would have made
//! it. The rules judge them as any other, and then the group takes their verdict.

mod control_plane;
mod machine;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use serde_json::json;

use super::{controller_reference, made};
use crate::analysis::{
    ClusterForecast, Code, Compared, GroupAnalysis, Judgement, PlanKind, Subject,
};
use crate::model::{Cluster, ClusterId, ControllerKind, Fleet, Group};
use crate::rules::Options;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::{Object, Store};
use crate::tree::json;
use machine::Maker;

/// Twenty times Kubernetes' largest cluster.
const MOST: usize = 100_000;

#[derive(Default)]
pub struct StandIns {
    groups: HashMap<ClusterId, HashSet<Reference>>,
    objects: Vec<Arc<Object>>,
    /// The MachineSets of those groups, which would compete with the one that stands in.
    displaced: Vec<Arc<Object>>,
}

impl StandIns {
    pub fn for_unseen_machines(fleet: &Fleet, options: &Options, kind: PlanKind) -> Result<Self> {
        let may_be_unseen = |id: &&ClusterId| {
            kind == PlanKind::Base
                || fleet.store.gap_in_cluster(&kinds::MACHINE, &id.namespace, &id.name).is_some()
        };
        let (mut stand_ins, mut count) = (Self::default(), 0);
        for cluster in fleet.ids().filter(may_be_unseen).map(|id| fleet.cluster(id)) {
            for (group, machines) in
                cluster.groups.iter().filter_map(|it| Some((it, unseen_machines(it)?)))
            {
                count += machines;
                if count > MOST {
                    bail!(
                        "the replicas, up to those of {}, are more than the limit of {MOST}",
                        group.reference
                    );
                }
                stand_ins.add(&cluster, group, machines, options);
            }
        }
        Ok(stand_ins)
    }

    fn add(&mut self, cluster: &Cluster, group: &Group, count: usize, options: &Options) {
        let Some(owner) = group.owner() else { return };
        let maker = Maker { cluster, owner, now: options.now };
        let objects = match group.controller {
            ControllerKind::Deployment => of_deployment(&maker, count),
            _ => control_plane::machines(
                &maker,
                count,
                options.installation.control_plane.releases.max,
            ),
        };
        self.objects.extend(objects.into_iter().map(Arc::new));
        self.displaced.extend(group.sets.iter().map(|set| set.object.clone()));
        self.groups.entry(cluster.id()).or_default().insert(group.reference.clone());
    }

    pub fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub fn add_to(&self, store: &mut Store) {
        self.displaced.iter().for_each(|set| store.remove(set));
        self.objects.iter().for_each(|object| store.insert(object.clone()));
    }

    pub fn are_in(&self, cluster: &ClusterId, group: &Reference) -> bool {
        self.groups.get(cluster).is_some_and(|groups| groups.contains(group))
    }

    /// Takes them out of the forecast, with all that is said of one of them alone.
    pub fn withdraw(&self, forecast: &mut ClusterForecast) {
        let Some(groups) = self.groups.get(&forecast.id) else { return };
        forecast
            .groups
            .iter_mut()
            .filter(|group| groups.contains(&group.reference))
            .for_each(hand_verdict_up);
        let is_theirs =
            |it: &Compared| it.finding.subject.group().is_some_and(|group| groups.contains(group));
        const OF_MACHINES: [Code; 3] = [Code::AssumedMatch, Code::TemplateDrift, Code::Stalled];
        forecast.findings.retain(|it| {
            !is_theirs(it)
                || !(matches!(it.finding.subject, Subject::Machine { .. })
                    || OF_MACHINES.contains(&it.finding.code))
        });
        // It may name one of them.
        forecast
            .findings
            .iter_mut()
            .filter(|it| is_theirs(it))
            .for_each(|it| it.finding.next = None);
        forecast.health_checks.clear();
    }
}

/// How many Machines the group has that were not seen, if it shows none.
fn unseen_machines(group: &Group) -> Option<usize> {
    let owner = group.owner().filter(|owner| group.machines.is_empty() && !owner.spec.hosted)?;
    if group.controller != ControllerKind::Deployment && !group.is_control_plane() {
        return None;
    }
    let is_reported = owner.status.all_conditions().next().is_some();
    // An autoscaler may have made one where its range starts at none.
    let asked = group
        .desired_replicas()
        .unwrap_or(1)
        .max(super::autoscaler_range(group).map_or(0, |it| it.max.min(1)));
    let count = owner
        .status
        .replicas
        .map_or(if is_reported { 0 } else { asked }, |counted| counted as usize);
    (count > 0).then_some(count)
}

/// Upstream: `computeDesiredMS` in `machinedeployment_rollout_planner.go`.
fn of_deployment(maker: &Maker, count: usize) -> Vec<Object> {
    let (deployment, name) = (maker.owner, maker.name(0));
    let Ok(value) = deployment.object.value() else { return Vec::new() };
    let mut metadata = maker.metadata(&name, &deployment.reference());
    metadata["labels"] = value["metadata"]["labels"].clone();
    let spec = json!({"clusterName": maker.cluster.name, "replicas": count, "template": json::get(&value, "spec.template")});
    let set = made(
        &kinds::MACHINE_SET,
        deployment.object.api().unwrap_or_default(),
        json!({"metadata": metadata, "spec": spec}),
    );
    let owners = json!([controller_reference(&Reference::new(&kinds::MACHINE_SET, &name))]);
    let machine = |at| {
        let mut machine = maker.machine(&maker.name(at));
        json::set(&mut machine, "metadata.ownerReferences", owners.clone());
        made(&kinds::MACHINE, Default::default(), machine)
    };
    (0..count).filter_map(machine).chain(set).chain(maker.infrastructure()).collect()
}

/// The group is outdated for each reason that one of them is, told as for the last of them.
fn hand_verdict_up(group: &mut GroupAnalysis) {
    let mut whole = Judgement::default();
    for machine in group.machines.drain(..).rev() {
        let new = machine
            .judgement
            .reasons
            .into_iter()
            .filter(|it| whole.reason(it.code()).is_none())
            .collect();
        let doubts = if whole.doubts.is_empty() { machine.judgement.doubts } else { Vec::new() };
        let takes_version_in_place = machine.judgement.takes_version_in_place;
        whole = whole.and(Judgement {
            reasons: new,
            doubts,
            takes_version_in_place,
            ..Judgement::default()
        });
    }
    (group.judgement, group.progress) = (Some(whole), None);
    group.running.clear();
}
