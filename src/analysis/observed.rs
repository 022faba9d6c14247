//! What a Machine and its objects report at this moment, however recently that began. A finding
//! waits for `--stall-after`, but a page about the Machine does not.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::schema::references::Reference;

#[derive(Default)]
pub struct Observed {
    pub infrastructure: Option<Reference>,
    pub provider_id: Option<String>,
    pub addresses: Vec<String>,
    /// The condition that says why a Machine with a Node is not ready.
    pub not_ready: Option<Complaint>,
    /// The other failing conditions of the Machine and of its objects, without the summary
    /// conditions that repeat them.
    pub failing: Vec<Complaint>,
    pub activity: Option<Activity>,
}

/// A failing condition, or a `failureMessage`.
pub struct Complaint {
    pub object: Reference,
    pub text: String,
    pub since: Option<Timestamp>,
}

/// The stage that a Machine has reached in its startup, its update or its deletion.
pub struct Activity {
    pub stage: MachineStage,
    pub since: Option<Timestamp>,
    /// What the Machine waits for, as its objects report it.
    pub cause: Option<String>,
    /// When a timeout ends the stage.
    pub deadline: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MachineStage {
    Provisioning,
    Joining,
    UpdatingInPlace,
    PreDrainHook,
    Drain,
    VolumeDetach,
    PreTerminateHook,
    Removal,
}

/// The operating system and the container runtime that some of a group's Nodes run.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeSystem {
    pub os_image: String,
    pub kernel: String,
    pub container_runtime: String,
    pub count: usize,
}

/// Each text completes the sentence "the Machine is …".
impl fmt::Display for MachineStage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Provisioning => "being provisioned",
            Self::Joining => "waiting for its Node",
            Self::UpdatingInPlace => "updating in place",
            Self::PreDrainHook => "waiting for its pre-drain hooks",
            Self::Drain => "draining",
            Self::VolumeDetach => "detaching its volumes",
            Self::PreTerminateHook => "waiting for its pre-terminate hooks",
            Self::Removal => "being removed",
        })
    }
}
