//! Whether etcd keeps its quorum through a change of its members. The controller asks etcd for
//! them; here each Machine with a Node stands for one. Upstream: `targetEtcdClusterHealthy` in
//! `remediation.go`.

use crate::analysis::Hold;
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
        let members: Vec<&Machine> =
            machines.into_iter().filter(|machine| machine.has_node()).collect();
        let healthy = members.iter().filter(|member| is_healthy(member)).count();
        Self { members: members.len(), healthy }
    }

    /// A new member is taken to fail, unless it is the second, which could otherwise never be
    /// added.
    pub fn with_new_member(self) -> Self {
        Self { members: self.members + 1, healthy: self.healthy + usize::from(self.members == 1) }
    }

    /// The reason to give for not remediating, where the quorum would be lost.
    pub fn hold(self) -> Hold {
        Hold::Quorum { healthy: self.healthy, members: self.members, needed: self.needed() }
    }

    fn needed(self) -> usize {
        self.members / 2 + 1
    }

    pub fn holds(self) -> bool {
        self.healthy >= self.needed()
    }
}
