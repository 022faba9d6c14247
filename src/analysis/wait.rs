//! What a group waits for before its upgrade can start.

use std::fmt;

use crate::schema::references::Reference;
use crate::schema::version::Minor;
use crate::words::Listed;

/// Each text completes the sentence "it waits for …".
#[derive(Clone, Debug)]
pub enum Wait {
    Unpausing,
    TopologyRecovery,
    HookAnnotation(String),
    /// A lifecycle hook holds the upgrade. The text is from the Cluster's condition.
    Hook(String),
    Deferral {
        annotation: &'static str,
        entry: String,
    },
    /// Nothing holds the version back, and the topology controller has yet to pass it on.
    TopologyController,
    /// The control plane waits for its own rollout to this version.
    EarlierUpgrade(String),
    ChainStep(String),
    NextChainStep(Minor),
    Workers(Listed<Reference>),
    /// Workers wait for the control plane.
    ControlPlane,
    ControlPlaneAtStep(String),
    Concurrency {
        ahead: Listed<Reference>,
        limit: usize,
    },
    /// A MachineSet's preflight check waits for the control plane, with or without a topology.
    StableControlPlane,
    /// A distribution upgrades the Machines of this role before those of the group.
    Tier(&'static str),
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unpausing => f.write_str("the Cluster to be unpaused"),
            Self::TopologyRecovery => f.write_str("the topology to reconcile again"),
            Self::HookAnnotation(key) => write!(f, "the lifecycle hook annotation {key}"),
            Self::Hook(message) => write!(f, "a lifecycle hook ({message})"),
            Self::Deferral { annotation, entry } => {
                write!(
                    f,
                    "the annotation {annotation} to be removed from the topology's entry {entry}"
                )
            }
            Self::TopologyController => f.write_str("the topology controller to pass it on"),
            Self::EarlierUpgrade(version) => {
                write!(f, "the earlier upgrade to {version} to finish")
            }
            Self::ChainStep(version) => write!(f, "step {version} of a chained upgrade to finish"),
            Self::NextChainStep(minor) => {
                write!(f, "the next step of a chained upgrade, to {minor}")
            }
            Self::Workers(groups) => write!(f, "{groups} to be upgraded first"),
            Self::ControlPlane => f.write_str("the control plane to be upgraded first"),
            Self::ControlPlaneAtStep(step) => {
                write!(f, "the control plane, which is at step {step} of a chained upgrade")
            }
            Self::Concurrency { ahead, limit } => {
                write!(f, "{ahead}, since the upgrade concurrency is {limit}")
            }
            Self::Tier(machines) => write!(f, "{machines} to be upgraded first"),
            Self::StableControlPlane => f.write_str("the control plane to be stable"),
        }
    }
}
