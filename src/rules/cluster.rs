//! Runs the rules on one Cluster.

use std::collections::HashMap;

use super::context::{Context, Depth, Options, Unknown};
use super::controllers::health_check::Checks;
use super::controllers::topology::{holds, origin, version};
use super::coverage::gaps::Gaps;
use super::coverage::{self, Seen, members};
use super::group::{self, Inputs};
use super::notices::{deleting, ownership, stale, unreachable};
use super::shared::{in_git, running};
use super::{failing, settled, skew};
use crate::analysis::{ClusterAnalysis, Evidence, Finding, GroupAnalysis};
use crate::model::{Cluster, Group};
use crate::schema::references::Reference;

/// Also gives the gaps that concern whole kinds, which are told once for all Clusters.
pub fn analyse(
    cluster: &Cluster,
    options: &Options,
    unknowns: &[Unknown],
) -> (ClusterAnalysis, Gaps) {
    let mut gaps = Gaps::default();
    let cx = Context { cluster, options, gaps: &gaps };
    let seen = coverage::seen(cx);
    let mut analysis = match options.depth {
        Depth::Versions => versions(cx, &seen),
        Depth::Everything | Depth::Forecast | Depth::EndOfRoute => everything(cx, &seen, unknowns),
    };
    analysis.may_be_seen_later = seen.may_be_more_later(&gaps);
    analysis.findings.extend(seen.findings.into_iter().map(|it| it.evidence(Evidence::Reads)));
    analysis.findings.extend(members::malformed(&mut gaps));
    for finding in &mut analysis.findings {
        in_git::redirect_step(finding, options);
    }
    if options.depth.is_forecast() {
        analysis.findings.retain(|finding| finding.evidence != Evidence::Observed);
    }
    (analysis, gaps)
}

fn versions(cx: Context, seen: &Seen) -> ClusterAnalysis {
    let waits = version::waits(cx);
    let outlines = cx
        .cluster
        .groups
        .iter()
        .zip(&waits)
        .map(|(it, waiting)| group::outline(cx, it, waiting.as_ref()));
    with_skew_and_freshness(cx, seen, outlines.collect())
}

fn everything(cx: Context, seen: &Seen, unknowns: &[Unknown]) -> ClusterAnalysis {
    members::note_unserved_parts(cx);
    let checks = Checks::run(cx);
    let mut unknowns_by_group: HashMap<&Reference, Vec<&Unknown>> = HashMap::new();
    unknowns
        .iter()
        .for_each(|unknown| unknowns_by_group.entry(&unknown.group).or_default().push(unknown));

    let analyse_group = |(group, waiting): (&Group, _)| {
        let unknowns = unknowns_by_group.get(&group.reference).map_or(&[][..], Vec::as_slice);
        group::analyse(cx, group, Inputs { checks: &checks, waiting, unknowns })
    };
    let (mut groups, findings): (Vec<_>, Vec<_>) =
        cx.cluster.groups.iter().zip(version::waits(cx)).map(analyse_group).unzip();
    origin::explain(cx, &mut groups);

    let mut analysis = with_skew_and_freshness(cx, seen, groups);
    analysis.findings.extend(checks.blockers);
    analysis.findings.extend(findings.into_iter().flatten());
    analysis.findings.extend(holds::lasting_failure(cx, &analysis.findings));
    analysis.findings.extend(ownership::findings(cx));
    analysis.findings.extend(deleting::findings(cx));
    analysis.findings.extend(unreachable::finding(cx));
    let failing = failing::findings(cx, &analysis.groups, &analysis.findings);
    analysis.findings.extend(failing.into_iter().map(Finding::observed));
    analysis.unfinished = settled::unfinished(cx, &analysis.groups, seen.has_every_group);
    ClusterAnalysis { health_checks: checks.counts, ..analysis }
}

fn with_skew_and_freshness(
    cx: Context,
    seen: &Seen,
    groups: Vec<GroupAnalysis>,
) -> ClusterAnalysis {
    let mut findings = Vec::new();
    if cx.options.depth != Depth::EndOfRoute {
        findings.extend(skew::findings(cx));
    }
    findings.extend(stale::findings(cx).into_iter().map(Finding::observed));

    ClusterAnalysis {
        id: cx.cluster.id(),
        desired_version: cx.cluster.desired_version().map(str::to_owned),
        end_of_life: running::span(&cx.cluster.groups)
            .and_then(|span| span.oldest.minor.end_of_life()),
        certificates_expire: cx
            .cluster
            .machines()
            .filter(|it| !it.is_deleting())
            .filter_map(|it| it.status.certificates_expire)
            .min(),
        groups,
        findings,
        is_skew_known: seen.is_whole && skew::is_known(cx),
        unseen: coverage::needs::unseen(cx.cluster),
        may_be_seen_later: false,
        health_checks: Vec::new(),
        unfinished: Vec::new(),
        standing: None,
    }
}
