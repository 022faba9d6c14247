//! The report of a plan: that of the analysis after the change, with what the change does beside
//! it.

use rayon::prelude::*;

use super::masking::{Secrets, Wording};
use super::{findings, focus, group, health_check};
use crate::analysis::{self, ClusterForecast, Compared, Forecast, GroupAnalysis};
use crate::report::{Cluster, Edit, Finding, Group, Plan, Report, SCHEMA_VERSION, UpgradeStep};

pub fn of_forecast(forecast: Forecast, secrets: Secrets) -> Report {
    let wording = Wording { secrets, cluster: "" };
    Report {
        schema_version: SCHEMA_VERSION,
        at: forecast.at,
        cluster_api: forecast.installation,
        plan: Some(Plan { totals: forecast.totals, edits: edits(Some(&forecast.edits), wording) }),
        history: None,
        focus: forecast.focus.map(focus),
        findings: compared(&forecast.findings, wording),
        clusters: forecast.clusters.into_par_iter().map(|it| cluster(&it, secrets)).collect(),
    }
}

fn cluster(forecast: &ClusterForecast, secrets: Secrets) -> Cluster {
    let wording = Wording { secrets, cluster: &forecast.id.name };
    Cluster {
        namespace: forecast.id.namespace.clone(),
        name: forecast.id.name.clone(),
        desired_version: forecast.desired_version.clone(),
        groups: forecast.groups.iter().map(|it| planned_group(forecast, it, wording)).collect(),
        findings: compared(&forecast.findings, wording),
        health_checks: forecast.health_checks.iter().map(health_check).collect(),
        edits: edits(forecast.edits.get(&None), wording),
        steps: forecast.steps.iter().map(step).collect(),
        is_changed: forecast.is_changed(),
        is_skew_known: forecast.is_skew_known,
        ..Cluster::default()
    }
}

fn planned_group(forecast: &ClusterForecast, analysis: &GroupAnalysis, wording: Wording) -> Group {
    let edits = edits(forecast.edits.get(&Some(analysis.reference.clone())), wording);
    let mut planned = Group {
        edits,
        plan: forecast.outcomes.get(&analysis.reference).cloned(),
        ..group(analysis, wording)
    };
    for machine in &mut planned.machines {
        machine.verdict_before = forecast.verdicts_before.get(&machine.name).copied();
        machine.not_predicted = forecast.unpredicted.contains(&machine.name);
    }
    planned
}

fn compared(all: &[Compared], wording: Wording) -> Vec<Finding> {
    let marked = |it: &Compared| Finding {
        preexisting: it.is_preexisting,
        ..findings::finding(&it.finding, wording)
    };
    findings::worst_first(all.iter().map(marked))
}

fn edits(edits: Option<&Vec<analysis::Edit>>, wording: Wording) -> Vec<Edit> {
    let edit = |it: &analysis::Edit| Edit {
        object: (&it.object).into(),
        change: wording.change(&it.change),
        effect: it.effect,
        file: it.file.clone(),
    };
    edits.into_iter().flatten().map(edit).collect()
}

fn step(step: &analysis::UpgradeStep) -> UpgradeStep {
    UpgradeStep {
        group: step.group.as_ref().map(Into::into),
        version: step.version.clone(),
        machines: step.machines,
        note: (!step.notes.is_empty()).then(|| step.notes.join("; ")),
    }
}
