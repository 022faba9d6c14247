//! The server's answer to a write.

use super::manifest;
use super::refusal::{Refusal, RefusalDoubt};
use super::write::{ObjectWrite, WriteOperation};
use crate::analysis::{Code, Finding, Key, Subject};

pub struct Admitted<'a> {
    pub write: &'a ObjectWrite,
    pub admission: Admission,
}

pub enum Admission {
    Accepted,
    /// A plan follows the write as if it were accepted.
    MayBeRefused(RefusalDoubt),
    /// The step of an upgrade is accepted once the reason for this refusal has passed.
    Later(Refusal),
    Refused(Refusal),
    /// The update is refused, so the applier deletes the object and makes it anew.
    Recreated,
    /// The write belongs to an upgrade of which another step is refused.
    Abandoned,
    /// The write is accepted, and the topology controller then undoes it.
    Reverted,
}

impl Admission {
    /// Whether the server holds the write once the controllers have seen it.
    pub fn is_stored(&self) -> bool {
        match self {
            Self::Accepted | Self::MayBeRefused(_) | Self::Later(_) | Self::Recreated => true,
            Self::Refused(_) | Self::Abandoned | Self::Reverted => false,
        }
    }

    pub fn is_refused(&self) -> bool {
        matches!(self, Self::Refused(_))
    }

    pub fn may_be_refused(&self) -> bool {
        matches!(self, Self::MayBeRefused(_))
    }
}

impl Admitted<'_> {
    /// None where the write simply happens.
    pub fn finding(&self, subject: Subject) -> Option<Finding> {
        let (object, write) = (self.write.object.reference(), self.describe_write());
        let (code, key, message) = match &self.admission {
            Admission::Accepted | Admission::Recreated | Admission::Abandoned => return None,
            Admission::Refused(why) => {
                (Code::Refused, why.key(), format!("{write} would be refused: {why}."))
            }
            Admission::MayBeRefused(doubt) => {
                (Code::NotPredicted, doubt.key(), format!("{write} may be refused: {doubt}."))
            }
            Admission::Later(why) => {
                let message = format!("{object} would not accept a new version yet: {why}.");
                (Code::Prerequisite, why.key(), message)
            }
            Admission::Reverted => {
                let message = format!(
                    "{object} belongs to the Cluster's topology, so the edit would be reverted. \
                     Change the Cluster or its ClusterClass."
                );
                (Code::TopologyReverts, Key::default(), message)
            }
        };
        let may_be = self.admission.may_be_refused().then_some(Code::Refused);
        Some(Finding {
            possible_code: may_be,
            ..Finding::new(code, subject, message).about(&object).keyed(key)
        })
    }

    fn describe_write(&self) -> String {
        let object = &self.write.object;
        match self.write.operation {
            WriteOperation::Create => format!("The new {}", manifest::title(object)),
            WriteOperation::Update => format!("The change to {}", object.reference()),
            WriteOperation::Delete => format!("The deletion of {}", object.reference()),
        }
    }
}
