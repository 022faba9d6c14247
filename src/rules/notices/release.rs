//! Reports a running release that this tool does not know, or could only infer.

use std::collections::BTreeSet;

use crate::analysis::{Code, Finding, Severity, Subject};
use crate::model::installation;
use crate::rules::commands;
use crate::rules::context::Options;
use crate::schema::installation::{Controller, InstalledProvider};
use crate::schema::kinds;
use crate::schema::release::{NEWEST, OLDEST};
use crate::store::{ReadOutcome, Right, Store};
use crate::words;

pub fn findings(store: &Store, options: &Options) -> Vec<Finding> {
    let controllers = [options.installation.control_plane, options.installation.core];
    let mut findings = Vec::from_iter(unknown_release(&controllers));
    for provider in options.installation.providers.iter() {
        findings.extend(newer_provider(provider));
    }
    findings.extend(inferred(store, &controllers, options));
    findings
}

fn unknown_release(controllers: &[Controller]) -> Option<Finding> {
    let unknown = controllers
        .iter()
        .find(|controller| installation::is_outside_known(controller.releases))?;
    let releases = unknown.releases;
    let (side, rules) = if releases.min < OLDEST {
        ("older", OLDEST.to_string())
    } else if releases.max > NEWEST {
        ("newer", NEWEST.to_string())
    } else {
        ("newer", "its series".to_owned())
    };
    let message = format!(
        "Cluster API {releases} is {side} than this tool knows, so it is judged by the rules of \
         {rules}."
    );
    Some(Finding::new(Code::UnknownRelease, Subject::Fleet, message).keyed(releases))
}

fn newer_provider(installed: InstalledProvider) -> Option<Finding> {
    if !installed.is_newer_than_known() {
        return None;
    }
    let InstalledProvider { name, releases, .. } = installed;
    let message = format!(
        "The {name} provider {releases} is newer than this tool knows, so it is judged by the \
         rules of {}.",
        name.facts().known_releases.max
    );
    Some(Finding::new(Code::UnknownRelease, Subject::Fleet, message).keyed((name, releases)))
}

fn inferred(store: &Store, controllers: &[Controller], options: &Options) -> Option<Finding> {
    let sources = [kinds::DEPLOYMENT, kinds::PROVIDER];
    let mut refused = BTreeSet::new();
    for read in store.coverage.iter() {
        if sources.contains(&read.kind) && read.outcome == ReadOutcome::Forbidden {
            refused.insert(Right::to_list(&read.kind, None));
        }
    }
    if refused.is_empty()
        || controllers.iter().all(|controller| controller.source.names_the_release())
    {
        return None;
    }
    let message = format!(
        "The Cluster API release is inferred, because this user may not list {} in all \
         namespaces. Pass --capi-version to set it.",
        words::list(refused.iter().map(|right| right.kind.resource()))
    );
    let questions: Vec<String> =
        refused.iter().map(|right| commands::can_i(&options.user_flags, right)).collect();
    Some(
        Finding::new(Code::Unreadable, Subject::Fleet, message)
            .keyed(refused)
            .severity(Severity::Info)
            .next(questions.join("; ")),
    )
}
