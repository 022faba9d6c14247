//! Tests of the binary on files, and on a scripted server. They need no Kubernetes programs.

mod blockers;
mod completion;
mod control_plane;
mod docs;
mod faults;
mod files;
mod gates;
mod health;
mod incidents;
mod order;
mod output;
mod plan_files;
mod plan_upgrades;
mod properties;
mod recordings;
mod releases;
mod scripted;
mod secrets;
mod snapshot;
#[path = "../support/mod.rs"]
mod support;
mod topology;
mod verdicts;
mod versions;
mod workers;
