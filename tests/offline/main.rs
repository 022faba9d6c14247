//! Tests of the binary on files, and on a scripted server. They need no Kubernetes programs.

mod blockers;
mod boundaries;
mod completion;
mod control_plane;
mod decisions;
mod docs;
mod fail_on;
mod faults;
mod files;
mod gaps;
mod health;
mod imports;
mod incidents;
mod next_steps;
mod notices;
mod order;
mod output;
mod plan_files;
mod plan_topology;
mod plan_upgrades;
mod preflight;
mod properties;
mod recordings;
mod releases;
mod scripted;
mod secrets;
mod snapshot;
mod stalls;
#[path = "../support/mod.rs"]
mod support;
mod topology;
mod verdicts;
mod versions;
mod workers;
