//! Tests against a real kube-apiserver, kubectl and krew. `tests/run` installs them.

mod apply;
mod connection;
mod gaps;
mod install;
mod leads;
mod reading;
mod redirects;
mod rights;
#[path = "../support/mod.rs"]
mod support;
mod wait;
mod yaml;
