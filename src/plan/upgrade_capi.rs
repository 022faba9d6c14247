//! `plan --upgrade-capi`: the same objects under another release's rules. The model converts them as the upgrade does.

use crate::model::{Cluster, ClusterId, Fleet};
use crate::report::{self, Code, Finding, Plan, Report, Verdict};
use crate::rules::{self, Options};
use crate::schema::release::{NEWEST, Release, Releases};
use crate::store::{Scope, Store};
use crate::words;

pub fn upgrade_capi(store: &Store, scope: &Scope, options: &Options, target: Releases) -> Report {
    let before = rules::report(store, scope, options);
    let mut report = rules::report(store, scope, &under(options, target));
    report.cluster_api = before.cluster_api;
    super::mark_preexisting(&before.findings, &mut report.findings);
    let fleet = Fleet::new(store, scope);
    for (before, after) in before.clusters.iter().zip(&mut report.clusters) {
        *after = super::compare(before, std::mem::take(after));
        if after.machines().any(|machine| machine.becomes(Verdict::Outdated)) {
            let cluster = fleet.cluster(&ClusterId { namespace: after.namespace.clone(), name: after.name.clone() });
            after.findings.extend(ways_out(&cluster, after, options, target));
        }
    }
    let assumption = format!(
        "The core and kubeadm providers go to {target} with no manifest changed. Upgrades of other providers are not covered."
    );
    super::conclude(report, Plan { assumptions: vec![assumption], ..Plan::default() }, |_, _| false)
}

fn under(options: &Options, releases: Releases) -> Options {
    Options { installation: options.installation.as_requested(releases), ..options.clone() }
}

/// For each group that the upgrade rolls, the nearest release that does not.
fn ways_out(cluster: &Cluster, after: &report::Cluster, options: &Options, target: Releases) -> Vec<Finding> {
    let running = options.installation.control_plane.releases.max;
    let later = Releases { min: target.min, max: NEWEST.max(target.min) }.rule_sets().into_iter().skip(1);
    // The last release before each change of rules, from the target downwards.
    let changes = Releases { min: running.min(target.min), max: target.min }.rule_sets().into_iter().skip(1).rev();
    let earlier = changes.filter_map(|first| Release::all_known().filter(|it| *it < first).max());
    let trials: Vec<(Release, report::Cluster)> =
        later.chain(earlier).map(|it| (it, rules::cluster(cluster, &under(options, Releases::exactly(it))))).collect();

    let way_out = |(at, group): (usize, &report::Group)| {
        let replaced: Vec<usize> =
            (0..group.machines.len()).filter(|index| group.machines[*index].becomes(Verdict::Outdated)).collect();
        let changes = group.machines[*replaced.first()?].reasons.iter().flat_map(|reason| &reason.changes);
        let spares = |trial: &report::Cluster| {
            replaced.iter().all(|index| trial.groups[at].machines[*index].verdict == Verdict::UpToDate)
        };
        let advice = match trials.iter().find(|(_, trial)| spares(trial)) {
            Some((release, _)) if *release > target.min => format!("Upgrading to {release} instead avoids it"),
            Some((release, _)) => format!("No later release avoids it; {release} is the last that does"),
            None => "No other release that is known here avoids it".to_owned(),
        };
        let message = format!(
            "Cluster API {target} would replace {} of {} because of {}. {advice}.",
            words::count(replaced.len(), "Machine"),
            group.title(),
            Some(words::list(changes.map(|change| &change.path)))
                .filter(|paths| !paths.is_empty())
                .unwrap_or("its changed rules".to_owned()),
        );
        let object = Some(group.object());
        Some(Finding { object, ..Finding::new(Code::Avoidable, message) })
    };
    after.groups.iter().enumerate().filter_map(way_out).collect()
}
