//! What the preflight checks of a control plane and of a MachineSet let through, and what is to be done where they fail.

use crate::order::MARK;
use crate::support::world::*;

fn blockers(world: &World) -> String {
    world.report().codes("blocker").join(" ")
}

fn crashing(world: World, machine: &str) -> World {
    world.condition(machine, "SchedulerPodHealthy=False/Failed", "CrashLoopBackOff", 30)
}

#[test]
fn a_scale_down_exempts_the_machine_that_it_removes() {
    let shrinking = || steady().set(KCP, "spec.replicas", 1);
    assert_eq!(blockers(&crashing(shrinking(), CP[1])), "preflight");
    assert_eq!(blockers(&crashing(shrinking(), CP[0])), "");
    assert_eq!(blockers(&crashing(shrinking(), CP[1]).annotate(CP[1], MARK, "")), "");
}
