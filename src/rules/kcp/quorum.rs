//! Whether etcd keeps its quorum through a change of its members. The controller asks etcd for them; here each Machine
//! with a Node stands for one. Upstream: `targetEtcdClusterHealthy` in `remediation.go`.

use crate::model::Machine;
use crate::schema::conditions;
use crate::schema::release::Release;

#[derive(Clone, Copy)]
pub struct Quorum {
    pub members: usize,
    pub healthy: usize,
}

impl Quorum {
    pub fn of<'a>(machines: impl IntoIterator<Item = &'a Machine>, release: Release) -> Self {
        let members: Vec<&Machine> = machines.into_iter().filter(|machine| machine.has_node()).collect();
        let healthy = members.iter().filter(|it| it.status.holds(conditions::ETCD_MEMBER_HEALTHY, release)).count();
        Self { members: members.len(), healthy }
    }

    /// A new member is taken to fail, unless it is the second, which could otherwise never be added.
    pub fn with_new_member(self) -> Self {
        Self { members: self.members + 1, healthy: self.healthy + usize::from(self.members == 1) }
    }

    pub fn needed(self) -> usize {
        self.members / 2 + 1
    }

    pub fn holds(self) -> bool {
        self.healthy >= self.needed()
    }
}
