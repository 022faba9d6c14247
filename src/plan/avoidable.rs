//! Replacements that nobody needs: those that alter nothing on the Machines, and those that only a
//! release causes.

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
    /// Each with its place among the group's [`judgements`].
    judgements: Vec<(usize, &'a Judgement)>,
}

/// A finding for each group whose new Machines would be just as the old ones are.
pub fn by_other_edit(forecast: &ClusterForecast) -> Vec<Finding> {
    let groups = forecast.analysis.groups.iter();
    groups.filter_map(|group| alters_nothing(group, &newly_outdated(forecast, group)?)).collect()
}

fn alters_nothing(group: &GroupAnalysis, outdated: &NewlyOutdated) -> Option<Finding> {
    let mut first = None;
    for reason in outdated.judgements.iter().flat_map(|(_, judgement)| &judgement.reasons) {
        if reason.changes.is_empty() || reason.changes.iter().any(|change| change.only.is_none()) {
            return None;
        }
        first = first.or(reason.changes.first());
    }
    let first = first?;
    let says = format!(
        "{} of {} would be replaced by ones that behave the same, because of {}: {}.",
        words::count(outdated.count, "Machine"),
        group.reference,
        first.path(),
        first.way_around()?,
    );
    Some(finding(group, says).keyed(first.path()))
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
        let is_sparing = |trial: &ClusterAnalysis| {
            let tried = judgements(&trial.groups[position]);
            outdated.judgements.iter().all(|(at, _)| tried[*at].verdict() == Verdict::UpToDate)
        };
        let sparing = trials.iter().find(|(_, trial)| is_sparing(trial));
        findings.push(release_finding(group, &outdated, target, sparing.map(|(it, _)| *it)));
    }
    findings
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
            "No later release that is known here avoids it; {release} is the last that does"
        ),
        None => "No other release that is known here avoids it".to_owned(),
    };
    let (_, first) = outdated.judgements[0];
    let changes = first.reasons.iter().flat_map(|reason| &reason.changes);
    let paths = Vec::from_iter(changes.map(|change| change.path()));
    let cause = if paths.is_empty() { "its changed rules".to_owned() } else { words::list(&paths) };
    let says = format!(
        "Cluster API {target} would replace {} of {} because of {cause}. {advice}.",
        words::count(outdated.count, "Machine"),
        group.reference
    );
    finding(group, says).keyed((paths, sparing))
}

/// The first release of each later set of rules, and then the last of each earlier one, from the
/// target downwards.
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

/// None where the change makes no Machine of the group outdated.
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
    (count > 0 && !outdated.is_empty()).then_some(NewlyOutdated { count, judgements: outdated })
}

/// Those of the group's Machines, or of its samples.
fn judgements(group: &GroupAnalysis) -> Vec<&Judgement> {
    let of_machines = group.machines.iter().map(|machine| &machine.judgement);
    of_machines.chain(group.samples().iter().map(|sample| &sample.judgement)).collect()
}

fn finding(group: &GroupAnalysis, says: String) -> Finding {
    let subject = Subject::Group(group.reference.clone());
    Finding::new(Code::Avoidable, subject, says).about(&group.reference)
}
