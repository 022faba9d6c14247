//! Whether etcd keeps its quorum through a change of its members. The controller asks etcd for
//! them; here each Machine with a Node stands for one. Upstream: `targetEtcdClusterHealthy` in
//! `remediation.go`.

use crate::analysis::RemediationHold;
use crate::model::Machine;

#[derive(Clone, Copy)]
pub struct Quorum {
    members: usize,
    healthy: usize,
}

impl Quorum {
    pub fn of<'a>(
        machines: impl IntoIterator<Item = &'a Machine>,
        is_healthy: impl Fn(&Machine) -> bool,
    ) -> Self {
        let mut quorum = Self { members: 0, healthy: 0 };
        for machine in machines {
            if machine.has_node() {
                quorum.members += 1;
                quorum.healthy += usize::from(is_healthy(machine));
            }
        }
        quorum
    }

    /// The controller assumes that a new member fails, unless it is the second, which could
    /// otherwise never be added.
    pub fn with_new_member(self) -> Self {
        Self { members: self.members + 1, healthy: self.healthy + usize::from(self.members == 1) }
    }

    /// Returns the reason not to remediate, for a quorum that would be lost.
    pub fn as_hold(self) -> RemediationHold {
        RemediationHold::Quorum {
            healthy: self.healthy,
            members: self.members,
            needed: self.needed(),
        }
    }

    fn needed(self) -> usize {
        self.members / 2 + 1
    }

    pub fn is_kept(self) -> bool {
        self.healthy >= self.needed()
    }
}
