//! How the flags and the terminal ask for a report to be written.

use std::path::Path;

use anyhow::Result;

use super::args::{GlobalFlags, Subject};
use super::console;
use super::input::{Input, Origin};
use super::target::Sort;
use crate::render::{Format, Layout, View};
use crate::source::files::STDIN;

pub fn of(view: View, subject: &Subject, flags: &GlobalFlags) -> Result<Layout> {
    let format = flags.format();
    let report_name = match format {
        Format::Prometheus => report_name(subject, flags)?,
        _ => String::new(),
    };
    Ok(Layout {
        view,
        format,
        is_cluster_named: subject.target.is_some(),
        width: console::width(),
        report_name,
    })
}

/// Where the objects came from and which were asked about: `https://10.0.0.1:6443 -n fleet`.
fn report_name(subject: &Subject, flags: &GlobalFlags) -> Result<String> {
    let mut words = Vec::new();
    let mut namespace = flags.named_namespace().map(str::to_owned);
    if flags.from.is_empty() {
        let input = Input::open(flags)?;
        if let Origin::Server(target) = &input.origin {
            words.extend(target.cluster.server.as_deref().map(without_login));
        }
        namespace = input.namespace().map(str::to_owned);
    }
    for path in flags.from.iter().filter(|path| *path != Path::new(STDIN)) {
        words.push(path.display().to_string());
    }
    if let Some(namespace) = namespace.filter(|_| !flags.is_everywhere()) {
        words.push(format!("-n {namespace}"));
    }
    if let Some(selector) = &flags.selector {
        words.push(format!("-l {selector}"));
    }
    if let Some(target) = &subject.target {
        words.push(match target.namespace.as_deref().or(target.sort.map(Sort::prefix)) {
            Some(start) => format!("{start}/{}", target.name),
            None => target.name.clone(),
        });
    }
    Ok(words.join(" "))
}

/// An address may hold a password before an `@`.
fn without_login(address: &str) -> String {
    address.rsplit('@').next().unwrap_or(address).to_owned()
}
