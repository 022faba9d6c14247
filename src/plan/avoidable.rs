//! Finds replacements that could be avoided: those that alter nothing on the Machines, and those
//! that only a release of Cluster API causes.

use crate::analysis::{
    ClusterAnalysis, ClusterForecast, Code, Fate, Finding, GroupAnalysis, Judgement, Subject,
    Verdict,
};
use crate::model::Cluster;
use crate::rules::{self, Options};
use crate::schema::release::{NEWEST, Release, Releases};
use crate::words;

/// The Machines of a group that the change makes outdated.
struct NewlyOutdated<'a> {
    count: usize,
    /// Their judgements, each with its index among the group's [`judgements`].
    judgements: Vec<(usize, &'a Judgement)>,
}

/// Returns a finding for each group whose new Machines would behave just as the old ones do.
pub fn by_other_edit(forecast: &ClusterForecast) -> Vec<Finding> {
    let mut findings = Vec::new();
    for group in &forecast.analysis.groups {
        if let Some(outdated) = newly_outdated(forecast, group) {
            findings.extend(cosmetic_finding(group, &outdated));
        }
    }
    findings
}

/// Returns None unless every change behind the replacements alters nothing on a Machine.
fn cosmetic_finding(group: &GroupAnalysis, outdated: &NewlyOutdated) -> Option<Finding> {
    let mut first = None;
    for (_, judgement) in &outdated.judgements {
        for reason in &judgement.reasons {
            let is_cosmetic = reason.changes.iter().all(|change| change.cosmetic.is_some());
            if reason.changes.is_empty() || !is_cosmetic {
                return None;
            }
            first = first.or(reason.changes.first());
        }
    }
    let first = first?;
    let message = format!(
        "{} of {} would be replaced with no change in behaviour, because of {}: {}.",
        words::count(outdated.count, "Machine"),
        group.reference,
        first.path(),
        first.how_to_avoid()?,
    );
    Some(finding(group, message).keyed(first.path()))
}

/// For each group that an upgrade of Cluster API to `target` rolls, names the nearest release that
/// does not.
pub fn by_other_release(
    forecast: &ClusterForecast,
    cluster: &Cluster,
    options: &Options,
    target: Releases,
) -> Vec<Finding> {
    let mut trials: Vec<(Release, ClusterAnalysis)> = Vec::new();
    for release in alternatives(options, target) {
        let installation = options.installation.as_requested(Releases::exactly(release));
        let options = Options { installation, ..options.clone() };
        trials.push((release, rules::analyse_cluster(cluster, &options)));
    }

    let mut findings = Vec::new();
    for (position, group) in forecast.analysis.groups.iter().enumerate() {
        let Some(outdated) = newly_outdated(forecast, group) else { continue };
        let sparing = sparing_release(&trials, position, &outdated);
        findings.push(release_finding(group, &outdated, target, sparing));
    }
    findings
}

/// Returns the first of the tried releases that keeps all the `outdated` Machines. `position` is
/// that of their group in each analysis.
fn sparing_release(
    trials: &[(Release, ClusterAnalysis)],
    position: usize,
    outdated: &NewlyOutdated,
) -> Option<Release> {
    for (release, analysis) in trials {
        let tried = judgements(&analysis.groups[position]);
        if outdated.judgements.iter().all(|(at, _)| tried[*at].verdict() == Verdict::UpToDate) {
            return Some(*release);
        }
    }
    None
}

fn release_finding(
    group: &GroupAnalysis,
    outdated: &NewlyOutdated,
    target: Releases,
    sparing: Option<Release>,
) -> Finding {
    let advice = match sparing {
        Some(release) if release > target.min => {
            format!("Upgrading to {release} instead avoids it")
        }
        Some(release) => format!(
            "No later release that this tool knows avoids it; {release} is the last that does"
        ),
        None => "No other release that this tool knows avoids it".to_owned(),
    };
    let (_, first) = outdated.judgements[0];
    let changes = first.reasons.iter().flat_map(|reason| &reason.changes);
    let paths = Vec::from_iter(changes.map(|change| change.path()));
    let cause = if paths.is_empty() { "its changed rules".to_owned() } else { words::list(&paths) };
    let message = format!(
        "Cluster API {target} would replace {} of {} because of {cause}. {advice}.",
        words::count(outdated.count, "Machine"),
        group.reference
    );
    finding(group, message).keyed((paths, sparing))
}

/// Lists the releases to try in place of `target`, nearest first: the first release of each later
/// set of rules, and then the last release of each earlier set.
fn alternatives(options: &Options, target: Releases) -> Vec<Release> {
    let running = options.installation.control_plane.releases.max;
    let later = Releases { min: target.min, max: NEWEST.max(target.min) };
    let passed = Releases { min: running.min(target.min), max: target.min };
    let mut releases = Vec::from_iter(later.rule_sets().into_iter().skip(1));
    for first in passed.rule_sets().into_iter().skip(1).rev() {
        releases.extend(Release::all_known().filter(|release| *release < first).max());
    }
    releases
}

/// Returns None where the change makes no Machine of the group outdated.
fn newly_outdated<'a>(
    forecast: &ClusterForecast,
    group: &'a GroupAnalysis,
) -> Option<NewlyOutdated<'a>> {
    let outcome = forecast.outcomes.get(&group.reference)?;
    let count = outcome.replaced.saturating_sub(outcome.unblocked + outcome.remediated);
    let mut outdated = Vec::new();
    for (at, judgement) in judgements(group).into_iter().enumerate() {
        let is_replaced = match group.machines.get(at) {
            Some(machine) => forecast.fate(machine) == Fate::Replaced,
            None => judgement.is_outdated(),
        };
        if is_replaced {
            outdated.push((at, judgement));
        }
    }
    if count == 0 || outdated.is_empty() {
        return None;
    }
    Some(NewlyOutdated { count, judgements: outdated })
}

/// Lists the judgements of the group's Machines, or of the samples that stand in for them.
fn judgements(group: &GroupAnalysis) -> Vec<&Judgement> {
    let of_machines = group.machines.iter().map(|machine| &machine.judgement);
    of_machines.chain(group.samples().iter().map(|sample| &sample.judgement)).collect()
}

fn finding(group: &GroupAnalysis, message: String) -> Finding {
    let subject = Subject::Group(group.reference.clone());
    Finding::new(Code::Avoidable, subject, message).about(&group.reference)
}
