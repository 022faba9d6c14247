//! Works out from the flags and the terminal how a report is to be written.

use std::path::Path;

use anyhow::Result;

use super::args::GlobalFlags;
use super::console;
use super::read::{Input, ObjectSource};
use super::target::TargetName;
use crate::render::{Format, OutputOptions, View};
use crate::source::files::STDIN;

pub fn of(view: View, target: Option<&TargetName>, flags: &GlobalFlags) -> Result<OutputOptions> {
    let format = flags.format();
    let report_name = match format {
        Format::Prometheus => report_name(target, flags)?,
        _ => String::new(),
    };
    Ok(OutputOptions {
        view,
        format,
        is_cluster_named: target.is_some(),
        width: console::width(),
        report_name,
    })
}

/// The name sets the metrics of one report apart from those of another. It says where the objects
/// came from and which were selected, as in `https://10.0.0.1:6443 -n fleet`.
fn report_name(target: Option<&TargetName>, flags: &GlobalFlags) -> Result<String> {
    let mut words = Vec::new();
    let mut namespace = flags.named_namespace().map(str::to_owned);
    if flags.from.is_empty() {
        let input = Input::open(flags)?;
        if let ObjectSource::Server(server) = &input.source
            && let Some(address) = &server.cluster.server
        {
            words.push(without_login(address).to_owned());
        }
        namespace = input.namespace().map(str::to_owned);
    }
    for path in &flags.from {
        if path != Path::new(STDIN) {
            words.push(path.display().to_string());
        }
    }
    if let Some(namespace) = namespace
        && !flags.wants_all_namespaces()
    {
        words.push(format!("-n {namespace}"));
    }
    if let Some(selector) = &flags.selector {
        words.push(format!("-l {selector}"));
    }
    if let Some(target) = target {
        words.push(target.to_string());
    }
    Ok(words.join(" "))
}

/// An address may hold a password before an `@`.
fn without_login(address: &str) -> &str {
    address.rsplit('@').next().unwrap_or(address)
}
