//! A sample of the Machines that were not read: one of each sort that the group's controller makes,
//! as it made them from the earlier spec. The controller's comparison judges a sample like any
//! Machine. No other rule sees it.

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

/// The group as it is now, with the sample for its Machines.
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
    for (at, desired) in controller.desired_machines(assumed).into_iter().enumerate() {
        objects.extend(maker.machine(&format!("{SHARED_NAME}-{at}"), desired));
    }
    pass.cx.cluster.group_with(pass.group, objects)
}

/// Each sort but the last stands for one Machine, and the last for the rest. A control plane of one
/// may have either sort, so none stands for nothing.
pub fn counted(judgements: Vec<Judgement>, machines: usize) -> Vec<Sample> {
    let mut samples =
        Vec::from_iter(judgements.into_iter().map(|judgement| Sample { judgement, count: 1 }));
    let others = samples.len().saturating_sub(1);
    if let Some(last) = samples.last_mut() {
        last.count = machines.saturating_sub(others).max(1);
    }
    samples
}

/// The group is outdated for each reason that a sample is, as the commonest sample shows it.
pub fn verdict_on_group(samples: &[Sample]) -> Judgement {
    let mut whole = Judgement::default();
    for Sample { judgement, .. } in samples.iter().rev() {
        for reason in &judgement.reasons {
            if whole.reason(reason.code()).is_none() {
                whole.reasons.push(reason.clone());
            }
        }
        if whole.doubts.is_empty() {
            whole.doubts = judgement.doubts.clone();
        }
        whole.takes_in_place = whole.takes_in_place.max(judgement.takes_in_place);
    }
    whole.reasons.sort_by_key(|reason| reason.code());
    whole
}

struct SampleMaker<'a> {
    pass: Pass<'a>,
    assumed: &'a AssumedMachines,
}

impl SampleMaker<'_> {
    /// The Machine, and its bootstrap config if the controller compares that.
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

    /// A controller compares only the name of the template that this was cloned from.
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

    /// The objects are as old as they can be once every forced rollout that was due is over.
    fn metadata(&self, name: &str, owner: &Reference) -> Value {
        let cx = self.pass.cx;
        let forced = self.assumed.made_from.spec.rollout.after.filter(|after| *after <= cx.now());
        let created = forced.unwrap_or(Timestamp::UNIX_EPOCH);
        json!({
            "name": name,
            "namespace": cx.cluster.namespace,
            "creationTimestamp": created.saturating_add(SignedDuration::from_secs(1)).ok(),
            "labels": {keys::CLUSTER_NAME: cx.cluster.name},
            "ownerReferences": [owner.as_controller()],
        })
    }
}

fn reference(kind: &GroupKind, name: &str) -> Value {
    json!({"apiGroup": kind.group, "kind": kind.kind, "name": name})
}
