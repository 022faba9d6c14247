//! Why a Machine that is not outdated is being deleted.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::schema::keys;
use crate::schema::references::Reference;
use crate::words;

#[derive(Clone, Debug)]
pub enum Departure {
    ScaleDown {
        replicas: usize,
        by: Option<Scaler>,
        /// The Machine has the `delete-machine` annotation.
        is_marked: bool,
    },
    /// The Machine has the `delete-machine` annotation, so a rollout deletes it first.
    Marked,
    Remediation,
    OwnerDeleted(Reference),
    /// No controller had a reason to delete the Machine, so someone else did.
    Deleted,
}

/// Who lowered the replicas.
#[derive(Clone, Debug)]
pub enum Scaler {
    /// The field manager that owns the replicas.
    Manager(String),
    /// No manager is recorded, and the group has the autoscaler's annotations.
    Autoscaler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DepartureCode {
    ScaleDown,
    Marked,
    Remediation,
    OwnerDeleted,
    Deleted,
}

impl Departure {
    pub fn code(&self) -> DepartureCode {
        match self {
            Self::ScaleDown { .. } => DepartureCode::ScaleDown,
            Self::Marked => DepartureCode::Marked,
            Self::Remediation => DepartureCode::Remediation,
            Self::OwnerDeleted(_) => DepartureCode::OwnerDeleted,
            Self::Deleted => DepartureCode::Deleted,
        }
    }
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::ScaleDown { replicas, by, is_marked } => {
                write!(f, "its owner was scaled down to {}", words::count(*replicas, "replica"))?;
                match by {
                    Some(Scaler::Manager(name)) => write!(f, " by {name}")?,
                    Some(Scaler::Autoscaler) => f.write_str(", probably by the autoscaler")?,
                    None => {}
                }
                if *is_marked {
                    write!(f, ", and it is marked with {}", keys::DELETE_MACHINE)?;
                }
                Ok(())
            }
            Self::Marked => {
                write!(
                    f,
                    "it is marked with {}, which the autoscaler also uses to pick a Machine",
                    keys::DELETE_MACHINE
                )
            }
            Self::Remediation => f.write_str("a health check found it unhealthy"),
            Self::OwnerDeleted(owner) => write!(f, "{owner} is being deleted"),
            Self::Deleted => {
                f.write_str("someone deleted it; no controller has a reason to delete it")
            }
        }
    }
}
