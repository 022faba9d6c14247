//! Whether a report passes a gate, and why.

use std::collections::HashSet;

use super::allowance::{self, Allowance};
use super::condition::FailOn;
use super::fact::Fact;
use super::{doubts, facts};
use crate::render::View;
use crate::report::{Cause, Gate, GateMatch, GateResult, PlanKind, Report};

const EMPTY_SCOPE: &str = "No Cluster is in scope, so there is nothing to judge.";

pub struct GateRules<'a> {
    pub fail_on: &'a [FailOn],
    pub allow: &'a [Allowance],
    /// A name or a selector chose the Clusters.
    pub is_scope_narrowed: bool,
}

impl GateRules<'_> {
    /// None without `--fail-on`.
    pub fn decide(&self, report: &Report, view: View) -> Option<Gate> {
        if self.fail_on.is_empty() {
            return None;
        }
        let facts = facts::of_report(report);
        let mut matched = self.matches(&facts);
        let is_tripped = matched.iter().any(|it| !it.allowed);

        let mut gaps = self.unread(report, view);
        let mut result = GateResult::Passed;
        if !gaps.is_empty() {
            result = GateResult::Undecided;
        } else if is_tripped {
            result = GateResult::Failed;
        }
        for doubt in self.doubts(report, facts) {
            let mut doubt = self.matching(doubt.conditions[0], &doubt);
            doubt.in_doubt = true;
            // A doubt about an object often is a finding too.
            let is_matched =
                |it: &GateMatch| it.message == doubt.message && it.allowed == doubt.allowed;
            if !doubt.allowed && result != GateResult::Failed {
                result = GateResult::Undecided;
                gaps.push(doubt.message.clone());
            }
            if !matched.iter().any(is_matched) {
                matched.push(doubt);
            }
        }
        Some(Gate {
            passed: result == GateResult::Passed,
            result,
            fail_on: self.fail_on.iter().map(ToString::to_string).collect(),
            allow: self.allow.iter().map(|allowance| allowance.text.clone()).collect(),
            matched,
            gaps,
        })
    }

    /// An edit that reaches several groups is a fact for each, and is one match.
    fn matches(&self, facts: &[Fact]) -> Vec<GateMatch> {
        let (mut matches, mut seen) = (Vec::new(), HashSet::new());
        for fact in facts {
            let Some(condition) = fact.conditions.iter().find(|it| self.has(**it)) else {
                continue;
            };
            let matched = self.matching(*condition, fact);
            if seen.insert((&fact.cluster, &fact.message, matched.allow.clone(), matched.allowed)) {
                matches.push(matched);
            }
        }
        matches
    }

    fn conditions(&self) -> impl Iterator<Item = FailOn> {
        self.fail_on.iter().flat_map(FailOn::expanded).copied()
    }

    fn has(&self, condition: FailOn) -> bool {
        self.conditions().any(|it| it == condition)
    }

    fn matching(&self, condition: FailOn, fact: &Fact) -> GateMatch {
        let mut allowed = self.allow.iter().any(|allowance| allowance.covers(fact));
        // `--allow refused` also takes a write that only may be refused.
        if let Some(code) = fact.may_be {
            let certain = Fact { conditions: vec![FailOn::Code(code)], ..fact.clone() };
            allowed |= self.allow.iter().any(|allowance| allowance.covers(&certain));
        }
        GateMatch {
            condition: condition.to_string(),
            cluster: fact.cluster.as_ref().map(|(namespace, name)| format!("{namespace}/{name}")),
            message: fact.message.clone(),
            file: fact.file.clone(),
            allowed,
            allow: allowance::suggestion(condition, fact),
            in_doubt: false,
        }
    }

    /// What could not be read, which no `--allow` excuses.
    fn unread(&self, report: &Report, view: View) -> Vec<String> {
        let mut gaps = Vec::from_iter(blind_spots(report, view).into_iter().map(str::to_owned));
        let is_of_manifests =
            report.plan.as_ref().is_some_and(|it| it.totals.kind != PlanKind::Upgrade);
        if report.clusters.is_empty() && (self.is_scope_narrowed || !is_of_manifests) {
            gaps.insert(0, EMPTY_SCOPE.to_owned());
        }
        for condition in self.conditions() {
            let FailOn::Code(code) = condition else { continue };
            for cluster in
                report.clusters.iter().filter(|it| report.plan.is_none() || it.is_changed)
            {
                for need in code.needs().iter().filter(|need| cluster.unseen.contains(need)) {
                    let cluster = cluster.title();
                    gaps.push(format!(
                        "In Cluster {cluster}, {condition} needs {need}, which were not read."
                    ));
                }
            }
        }
        gaps
    }

    fn doubts(&self, report: &Report, facts: Vec<Fact>) -> Vec<Fact> {
        let mut doubts = Vec::new();
        for condition in self.conditions() {
            doubts.extend(doubts::about(condition, report));
        }
        if let Some(plan) = report.plan.as_ref().filter(|_| report.clusters.is_empty()) {
            doubts.extend(doubts::without_clusters(plan));
            doubts.extend(facts.into_iter().filter(|it| it.conditions[0] == FailOn::Unknown));
        }
        doubts
    }
}

/// All that the report needed and could not see.
pub fn blind_spots(report: &Report, view: View) -> Vec<&str> {
    let findings = report.all_findings().filter(|finding| finding.is_blind_spot());
    let mut unseen = Vec::from_iter(findings.map(|finding| finding.message.as_str()));
    // A finding about a whole kind says all that its Machines would.
    if !unseen.is_empty() {
        return unseen;
    }
    for machine in report.machines() {
        if matches!(machine.cause, Some(Cause::Unreadable | Cause::NotExported)) {
            unseen.extend(machine.note.as_deref());
        } else if view == View::Remediation && machine.health.is_unseen {
            unseen.extend(machine.health.message.as_deref());
        }
    }
    unseen.dedup();
    unseen
}
