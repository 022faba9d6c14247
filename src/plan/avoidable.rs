//! Replacements that nobody needs: those that alter nothing on the Machines, and those that only a
//! release causes.

use crate::analysis::{
    ClusterAnalysis, ClusterForecast, Code, Finding, GroupAnalysis, MachineAnalysis, Subject,
    Verdict,
};
use crate::model::Cluster;
use crate::rules::{self, Options};
use crate::schema::release::{NEWEST, Release, Releases};
use crate::words;

fn replaced<'a>(forecast: &ClusterForecast, group: &'a GroupAnalysis) -> Vec<&'a MachineAnalysis> {
    let counted = forecast.outcomes.get(&group.reference).map_or(0, |outcome| outcome.replaced);
    group
        .machines
        .iter()
        .filter(|machine| forecast.becomes(machine, Verdict::Outdated))
        .take(counted)
        .collect()
}

fn finding(group: &GroupAnalysis, says: String) -> Finding {
    Finding::new(Code::Avoidable, Subject::Group(group.reference.clone()), says)
        .about(&group.reference)
}

/// A replacement after which the Machines would be just as they are.
pub fn by_other_edit(forecast: &ClusterForecast, group: &GroupAnalysis) -> Option<Finding> {
    let replaced = replaced(forecast, group);
    let reasons = || replaced.iter().flat_map(|machine| &machine.judgement.reasons);
    if reasons().any(|reason| {
        reason.changes.is_empty() || reason.changes.iter().any(|change| change.only.is_none())
    }) {
        return None;
    }
    let first = reasons().next()?.changes.first()?;
    let says = format!(
        "{} of {} would be replaced by ones that behave the same, because of {}: {}.",
        words::count(replaced.len(), "Machine"),
        group.reference,
        first.path(),
        first.way_around()?,
    );
    Some(finding(group, says).keyed(first.path()))
}

/// For each group that an upgrade of Cluster API to `target` rolls, the nearest release that does
/// not.
pub fn by_other_release(
    forecast: &ClusterForecast,
    cluster: &Cluster,
    options: &Options,
    target: Releases,
) -> Vec<Finding> {
    let trial = |release| {
        let installation = options.installation.as_requested(Releases::exactly(release));
        (release, rules::analyse_cluster(cluster, &Options { installation, ..options.clone() }))
    };
    let trials: Vec<(Release, ClusterAnalysis)> =
        alternatives(options, target).map(trial).collect();
    let way_out = |(at, group): (usize, &GroupAnalysis)| {
        let replaced = replaced(forecast, group);
        let changes = replaced.first()?.judgement.reasons.iter().flat_map(|reason| &reason.changes);
        let paths = Vec::from_iter(changes.map(|change| change.path()));
        let spares = |trial: &ClusterAnalysis| {
            let mut both = group.machines.iter().zip(&trial.groups[at].machines);
            both.all(|(machine, tried)| {
                !forecast.becomes(machine, Verdict::Outdated)
                    || tried.verdict() == Verdict::UpToDate
            })
        };
        let sparing = trials.iter().find(|(_, trial)| spares(trial)).map(|(release, _)| *release);
        let advice = match sparing {
            Some(release) if release > target.min => {
                format!("Upgrading to {release} instead avoids it")
            }
            Some(release) => format!(
                "No later release that is known here avoids it; {release} is the last that does"
            ),
            None => "No other release that is known here avoids it".to_owned(),
        };
        let cause =
            if paths.is_empty() { "its changed rules".to_owned() } else { words::list(&paths) };
        let machines = words::count(replaced.len(), "Machine");
        let says = format!(
            "Cluster API {target} would replace {machines} of {} because of {cause}. {advice}.",
            group.reference
        );
        Some(finding(group, says).keyed((paths, sparing)))
    };
    forecast.groups.iter().enumerate().filter_map(way_out).collect()
}

/// The first release of each later set of rules, and then the last of each earlier one, from the
/// target downwards.
fn alternatives(options: &Options, target: Releases) -> impl Iterator<Item = Release> {
    let running = options.installation.control_plane.releases.max;
    let later =
        Releases { min: target.min, max: NEWEST.max(target.min) }.rule_sets().into_iter().skip(1);
    let passed = Releases { min: running.min(target.min), max: target.min }
        .rule_sets()
        .into_iter()
        .skip(1)
        .rev();
    later.chain(passed.filter_map(|first| Release::all_known().filter(|it| *it < first).max()))
}
