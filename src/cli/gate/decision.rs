//! Decides whether a report passes a gate, and records why.

use std::collections::HashSet;

use super::allowance::{self, Allowance};
use super::condition::FailOn;
use super::fact::GateFact;
use super::{doubts, facts};
use crate::render::View;
use crate::report::{Gate, GateMatch, GateResult, PlanKind, Report, UnknownCause};

pub struct GateRules<'a> {
    pub fail_on: &'a [FailOn],
    pub allow: &'a [Allowance],
    /// A name or a selector chose the Clusters.
    pub is_scope_narrowed: bool,
}

impl GateRules<'_> {
    /// Without `--fail-on` there is no gate.
    pub fn decide(&self, report: &Report, view: View) -> Option<Gate> {
        if self.fail_on.is_empty() {
            return None;
        }
        let facts = facts::of_report(report);
        let mut matched = self.matches(&facts);
        let mut gaps = self.gaps(report, view);
        let mut result = if !gaps.is_empty() {
            GateResult::Undecided
        } else if matched.iter().all(|matched| matched.allowed) {
            GateResult::Passed
        } else {
            GateResult::Failed
        };

        for doubt in self.doubts(report, facts) {
            let mut doubt = self.to_match(doubt.main_condition(), &doubt);
            doubt.in_doubt = true;
            // A doubt cannot save a gate that has failed for certain.
            if !doubt.allowed && result != GateResult::Failed {
                result = GateResult::Undecided;
                gaps.push(doubt.message.clone());
            }
            // A doubt about an object is often a finding too, and is listed only once.
            let is_listed = matched
                .iter()
                .any(|listed| listed.message == doubt.message && listed.allowed == doubt.allowed);
            if !is_listed {
                matched.push(doubt);
            }
        }

        Some(Gate {
            passed: result == GateResult::Passed,
            result,
            fail_on: self.fail_on.iter().map(ToString::to_string).collect(),
            allow: self.allow.iter().map(|allowance| allowance.as_typed.clone()).collect(),
            matched,
            gaps,
        })
    }

    /// The conditions of `--fail-on`, with `unsafe` replaced by those that it stands for.
    fn conditions(&self) -> impl Iterator<Item = FailOn> {
        self.fail_on.iter().flat_map(FailOn::expanded).copied()
    }

    fn matches(&self, facts: &[GateFact]) -> Vec<GateMatch> {
        let conditions = Vec::from_iter(self.conditions());
        let mut matches = Vec::new();
        let mut seen = HashSet::new();
        for fact in facts {
            let Some(condition) = fact.conditions.iter().find(|own| conditions.contains(own))
            else {
                continue;
            };
            let matched = self.to_match(*condition, fact);
            // An edit that reaches several groups is a fact for each of them, but only one match.
            if seen.insert((&fact.cluster, &fact.message, matched.allow.clone(), matched.allowed)) {
                matches.push(matched);
            }
        }
        matches
    }

    fn to_match(&self, condition: FailOn, fact: &GateFact) -> GateMatch {
        GateMatch {
            condition: condition.to_string(),
            cluster: fact.cluster.as_ref().map(|id| format!("{}/{}", id.namespace, id.name)),
            message: fact.message.clone(),
            file: fact.file.clone(),
            allowed: self.allow.iter().any(|allowance| allowance.covers(fact)),
            allow: allowance::narrowest(condition, fact),
            in_doubt: false,
        }
    }

    /// Says what the gate needed and could not read. No `--allow` excuses that.
    fn gaps(&self, report: &Report, view: View) -> Vec<String> {
        let mut gaps = Vec::new();
        if report.clusters.is_empty() && self.needs_a_cluster(report) {
            gaps.push("No Cluster was found, so there is nothing to check.".to_owned());
        }
        gaps.extend(blind_spots(report, view).into_iter().map(str::to_owned));

        for condition in self.conditions() {
            let FailOn::Code(code) = condition else { continue };
            for cluster in facts::clusters_that_count(report) {
                for need in code.required_inputs() {
                    if cluster.unread_inputs.contains(need) {
                        let cluster = cluster.title();
                        gaps.push(format!(
                            "In Cluster {cluster}, the check for {condition} needs {need}, which \
                             were not read."
                        ));
                    }
                }
            }
        }
        gaps
    }

    /// Only a change to manifests may concern no Cluster, and only if the user has selected none.
    fn needs_a_cluster(&self, report: &Report) -> bool {
        match &report.plan {
            Some(plan) => plan.totals.kind == PlanKind::Upgrade || self.is_scope_narrowed,
            None => true,
        }
    }

    fn doubts(&self, report: &Report, facts: Vec<GateFact>) -> Vec<GateFact> {
        let mut doubts = Vec::new();
        for condition in self.conditions() {
            doubts.extend(doubts::of_condition(condition, report));
        }
        // A plan with no Cluster cannot show that any condition is false, whichever were given.
        if let Some(plan) = &report.plan
            && report.clusters.is_empty()
        {
            doubts.extend(doubts::of_plan_without_clusters(plan));
            for fact in facts {
                if fact.main_condition() == FailOn::Unknown {
                    doubts.push(fact);
                }
            }
        }
        doubts
    }
}

/// Returns a sentence for each object or kind that the report needed and could not read.
pub fn blind_spots(report: &Report, view: View) -> Vec<&str> {
    let mut messages = Vec::new();
    for finding in report.all_findings() {
        if finding.is_about_unread_objects() {
            messages.push(finding.message.as_str());
        }
    }
    // A finding about a whole kind says all that the notes of its Machines would.
    if !messages.is_empty() {
        return messages;
    }
    for machine in report.machines() {
        if matches!(machine.cause, Some(UnknownCause::Unreadable | UnknownCause::NotExported)) {
            messages.extend(machine.note.as_deref());
        } else if view == View::Remediation && machine.health.are_checks_unseen {
            messages.extend(machine.health.message.as_deref());
        }
    }
    messages.dedup();
    messages
}
