//! The steady Cluster as a repository has it.

use super::run::{Outcome, Report, Run};
use super::world::{CHECK, CLUSTER, KCP, MD, World, steady};
use super::write;

pub const BOOTSTRAP: &str = "KubeadmConfigTemplate/prod-md-1";
pub const INFRASTRUCTURE: &str = "DevMachineTemplate/prod-md-1";
pub const IN_GIT: [&str; 7] =
    [CLUSTER, "DevCluster/*", KCP, MD, CHECK, BOOTSTRAP, "DevMachineTemplate/*"];
pub const EVERY_GATE: &str = "--fail-on outdated,skew,blocker,stale,unknown,refused,removed";

pub fn repository() -> World {
    steady().manifests(&IN_GIT).annotate("DevCluster/*", "owner", "platform")
}

/// What the controllers made of the repository.
pub fn made_by_controllers() -> World {
    IN_GIT.iter().fold(steady(), |world, kept| world.remove(kept))
}

impl World {
    /// With these manifests for the base.
    pub fn run_change_to(&self, next: &Self, words: &str) -> Outcome {
        let folder = tempfile::tempdir().unwrap();
        write(&folder, "old/nested/all.yaml", self.yaml());
        write(&folder, "new/nested/all.yaml", next.yaml());
        let mut run = Run::new(&format!("plan --base old -f new --at {} {words}", self.at));
        run.command.current_dir(&folder);
        run.finish()
    }

    #[track_caller]
    pub fn change_to(&self, next: &Self) -> Report {
        self.run_change_to(next, "-o json").report()
    }
}
