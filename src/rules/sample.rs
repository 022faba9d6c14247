//! Builds stand-ins for the Machines that a plan could not read: one of each sort that the group's
//! controller makes, as it made them from the earlier spec. The controller's comparison judges such
//! a sample like any Machine. No other rule sees it.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::controllers::interface::{DesiredMachine, GroupController, Pass};
use crate::analysis::{Judgement, Sample};
use crate::model::{AssumedMachines, ControllerKind, Group};
use crate::schema::keys;
use crate::schema::kinds::{self, Api, GroupKind};
use crate::schema::references::Reference;
use crate::store::Object;
use crate::tree::json;

/// The name of the sample's MachineSet and of its infrastructure machine.
const SHARED_NAME: &str = "sample";

/// Copies the group as it is now, with the samples as its Machines.
pub fn group(
    pass: Pass,
    controller: &dyn GroupController,
    assumed: &AssumedMachines,
) -> Option<Group> {
    let maker = SampleMaker { pass, assumed };
    let mut objects = Vec::from_iter(maker.infrastructure_machine());
    if pass.group.controller == ControllerKind::Deployment {
        objects.extend(maker.machine_set());
    }
    for (index, desired) in controller.desired_machines(assumed).into_iter().enumerate() {
        objects.extend(maker.machine(&format!("{SHARED_NAME}-{index}"), desired));
    }
    pass.cx.cluster.group_with(pass.group, objects)
}

/// Each sample but the last stands for one Machine, and the last for the rest. The only Machine of
/// a control plane may be of either sort, so every sample counts at least once.
pub fn with_counts(judgements: Vec<Judgement>, machines: usize) -> Vec<Sample> {
    let mut samples = Vec::new();
    for judgement in judgements {
        samples.push(Sample { judgement, count: 1 });
    }
    let others = samples.len().saturating_sub(1);
    if let Some(last) = samples.last_mut() {
        last.count = machines.saturating_sub(others).max(1);
    }
    samples
}

/// The group has each reason that any sample has. The details come from the commonest such sample.
pub fn verdict_on_group(samples: &[Sample]) -> Judgement {
    let mut combined = Judgement::default();
    for Sample { judgement, .. } in samples.iter().rev() {
        for reason in &judgement.reasons {
            if combined.reason(reason.code()).is_none() {
                combined.reasons.push(reason.clone());
            }
        }
        if combined.doubts.is_empty() {
            combined.doubts = judgement.doubts.clone();
        }
        combined.in_place_support = combined.in_place_support.max(judgement.in_place_support);
    }
    combined.reasons.sort_by_key(|reason| reason.code());
    combined
}

struct SampleMaker<'a> {
    pass: Pass<'a>,
    assumed: &'a AssumedMachines,
}

impl SampleMaker<'_> {
    /// Makes the Machine, and its bootstrap config if the controller compares that.
    fn machine(&self, name: &str, desired: DesiredMachine) -> Vec<Object> {
        let Pass { cx, group, .. } = self.pass;
        let owner = match group.controller {
            ControllerKind::Deployment => Reference::new(&kinds::MACHINE_SET, SHARED_NAME),
            _ => group.reference.clone(),
        };
        let mut machine = json!({
            "metadata": self.metadata(name, &owner),
            "spec": {
                "clusterName": cx.cluster.name,
                "version": self.assumed.made_from.spec.version(),
                "infrastructureRef": reference(&self.infrastructure_kind(), SHARED_NAME),
            },
            "status": {"nodeRef": {"name": name}},
        });
        if group.is_control_plane() {
            machine["metadata"]["labels"][keys::CONTROL_PLANE] = "".into();
        }
        if let Some((key, copy)) = desired.annotation {
            machine["metadata"]["annotations"][key] = copy.into();
        }

        let mut objects = Vec::new();
        if let Some((kind, api, spec)) = desired.config {
            machine["spec"]["bootstrap"]["configRef"] = reference(&kind, name);
            let metadata = json!({"name": name, "namespace": cx.cluster.namespace});
            objects.extend(Object::made(&kind, api, json!({"metadata": metadata, "spec": spec})));
        }
        objects.extend(Object::made(&kinds::MACHINE, Api::V1beta2, machine));
        objects
    }

    /// Upstream: `computeDesiredMS` in `machinedeployment_rollout_planner.go`.
    fn machine_set(&self) -> Option<Object> {
        let deployment = &self.assumed.made_from;
        let set = json!({
            "metadata": self.metadata(SHARED_NAME, &deployment.reference()),
            "spec": {
                "clusterName": self.pass.cx.cluster.name,
                "replicas": self.assumed.count,
                "template": json::get(&deployment.written_spec(), "template"),
            },
        });
        Object::made(&kinds::MACHINE_SET, deployment.object.api().unwrap_or_default(), set)
    }

    /// This needs no spec, since a controller compares only the name of the template that it was
    /// cloned from.
    fn infrastructure_machine(&self) -> Option<Object> {
        let mut metadata = self.metadata(SHARED_NAME, &self.pass.group.reference);
        if let Some(Reference { kind, name }) = self.infrastructure_template() {
            metadata["annotations"][keys::CLONED_FROM_NAME] = name.as_str().into();
            metadata["annotations"][keys::CLONED_FROM_GROUP_KIND] = kind.to_string().into();
        }
        Object::made(&self.infrastructure_kind(), Api::V1beta2, json!({"metadata": metadata}))
    }

    fn infrastructure_template(&self) -> Option<&Reference> {
        self.assumed.made_from.spec.template.spec.infrastructure_ref.as_ref()
    }

    fn infrastructure_kind(&self) -> GroupKind {
        match self.infrastructure_template() {
            Some(Reference { kind, .. }) => {
                GroupKind::new(&kind.group, kind.kind.trim_end_matches("Template"))
            }
            None => GroupKind::new("infrastructure.cluster.x-k8s.io", "Machine"),
        }
    }

    /// The samples are dated just after the last `rolloutAfter` that has passed, since that rollout
    /// is taken to be over.
    fn metadata(&self, name: &str, owner: &Reference) -> Value {
        let cx = self.pass.cx;
        let forced = self.assumed.made_from.spec.rollout.after.filter(|after| *after <= cx.now());
        let created = forced.unwrap_or(Timestamp::UNIX_EPOCH);
        json!({
            "name": name,
            "namespace": cx.cluster.namespace,
            "creationTimestamp": created.saturating_add(SignedDuration::from_secs(1)).ok(),
            "labels": {keys::CLUSTER_NAME: cx.cluster.name},
            "ownerReferences": [owner.as_controller_reference()],
        })
    }
}

fn reference(kind: &GroupKind, name: &str) -> Value {
    json!({"apiGroup": kind.group, "kind": kind.kind, "name": name})
}
