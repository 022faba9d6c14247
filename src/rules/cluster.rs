//! Runs the rules on one Cluster.

use std::collections::HashMap;

use jiff::Timestamp;

use super::context::{Context, Depth, Options, UnpredictedField};
use super::controllers::health_check::HealthCheckResults;
use super::controllers::topology::{holds, origin, version};
use super::coverage::gaps::Gaps;
use super::coverage::{self, ClusterCoverage, members};
use super::notices::{deleting, ownership, stale, unreachable};
use super::shared::{edit_source, running};
use super::verdicts::VerdictInputs;
use super::{failing, group, skew, unfinished};
use crate::analysis::{ClusterAnalysis, Evidence, Finding, GroupAnalysis};
use crate::model::Cluster;
use crate::schema::references::Reference;

/// Also returns the gaps that concern whole kinds, which the caller reports once for all Clusters.
pub fn analyse(
    cluster: &Cluster,
    options: &Options,
    unpredicted_fields: &[UnpredictedField],
) -> (ClusterAnalysis, Gaps) {
    let mut gaps = Gaps::default();
    let cx = Context { cluster, options, gaps: &gaps };
    let coverage = coverage::of_cluster(cx);
    let mut analysis = match options.depth {
        Depth::Versions => analyse_versions(cx, &coverage),
        Depth::Everything | Depth::Forecast | Depth::EndOfUpgradePath => {
            analyse_everything(cx, &coverage, unpredicted_fields)
        }
    };
    analysis.may_gain_from_reread = coverage.may_grow_on_next_read(&gaps);
    for finding in coverage.findings {
        analysis.findings.push(finding.evidence(Evidence::Reads));
    }
    analysis.findings.extend(members::take_malformed(&mut gaps));
    for finding in &mut analysis.findings {
        edit_source::redirect_to_git(finding, options);
    }
    if options.depth.is_forecast() {
        analysis.findings.retain(|finding| finding.evidence != Evidence::Observed);
    }
    (analysis, gaps)
}

fn analyse_versions(cx: Context, coverage: &ClusterCoverage) -> ClusterAnalysis {
    let mut outlines = Vec::new();
    for (group, version_wait) in cx.cluster.groups.iter().zip(version::waits(cx)) {
        outlines.push(group::outline(cx, group, version_wait.as_ref()));
    }
    with_skew_and_freshness(cx, coverage, outlines)
}

fn analyse_everything(
    cx: Context,
    coverage: &ClusterCoverage,
    unpredicted_fields: &[UnpredictedField],
) -> ClusterAnalysis {
    members::note_unserved_kinds(cx);
    let checks = HealthCheckResults::run(cx);
    let mut unpredicted_by_group: HashMap<&Reference, Vec<&UnpredictedField>> = HashMap::new();
    for field in unpredicted_fields {
        unpredicted_by_group.entry(&field.group).or_default().push(field);
    }

    let mut groups = Vec::with_capacity(cx.cluster.groups.len());
    let mut group_findings = Vec::new();
    for (group, version_wait) in cx.cluster.groups.iter().zip(version::waits(cx)) {
        let unpredicted_fields =
            unpredicted_by_group.get(&group.reference).map_or(&[][..], Vec::as_slice);
        let inputs = VerdictInputs { version_wait: version_wait.as_ref(), unpredicted_fields };
        let (analysis, findings) = group::analyse(cx, group, &checks, inputs);
        groups.push(analysis);
        group_findings.extend(findings);
    }
    origin::explain(cx, &mut groups);

    let mut analysis = with_skew_and_freshness(cx, coverage, groups);
    analysis.findings.extend(checks.blockers);
    analysis.findings.extend(group_findings);
    analysis.findings.extend(holds::lasting_failure(cx, &analysis.findings));
    analysis.findings.extend(ownership::findings(cx));
    analysis.findings.extend(deleting::findings(cx));
    analysis.findings.extend(unreachable::finding(cx));
    let failing = failing::findings(cx, &analysis.groups, &analysis.findings);
    analysis.findings.extend(failing.into_iter().map(Finding::observed));
    analysis.unfinished = unfinished::in_cluster(cx, &analysis.groups, coverage);
    ClusterAnalysis { health_checks: checks.analyses, ..analysis }
}

/// Builds the part of the analysis that every depth has.
fn with_skew_and_freshness(
    cx: Context,
    coverage: &ClusterCoverage,
    groups: Vec<GroupAnalysis>,
) -> ClusterAnalysis {
    let mut findings = Vec::new();
    if cx.options.depth != Depth::EndOfUpgradePath {
        findings.extend(skew::findings(cx));
    }
    findings.extend(stale::findings(cx).into_iter().map(Finding::observed));

    let running = running::version_range(&cx.cluster.groups);
    ClusterAnalysis {
        id: cx.cluster.id(),
        desired_version: cx.cluster.desired_version().map(str::to_owned),
        end_of_life: running.and_then(|range| range.oldest.minor.end_of_life()),
        certificates_expire: first_certificate_expiry(cx.cluster),
        groups,
        findings,
        is_skew_known: coverage.has_every_machine && skew::is_known(cx),
        unread_inputs: coverage::needs::unread_inputs(cx.cluster),
        may_gain_from_reread: false,
        health_checks: Vec::new(),
        unfinished: Vec::new(),
        state_summary: None,
    }
}

fn first_certificate_expiry(cluster: &Cluster) -> Option<Timestamp> {
    let staying = cluster.machines().filter(|machine| !machine.is_deleting());
    staying.filter_map(|machine| machine.status.certificates_expire).min()
}
