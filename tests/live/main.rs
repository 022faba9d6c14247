//! Tests against a real kube-apiserver, kubectl, Helm and krew. `tests/run` installs them.

mod action;
mod apply;
mod classes;
mod connection;
mod focus;
mod follow_ups;
mod forge;
mod gaps;
mod helm;
mod install;
mod kubectl_diff;
mod metrics;
mod prune;
mod readiness;
mod reading;
mod recipes;
mod redirects;
mod rights;
mod shells;
#[path = "../support/mod.rs"]
mod support;
mod wait;
mod wait_distributions;
mod wait_subject;
mod watch;
mod yaml;
