//! Makes the report of a plan: that of the analysis after the change, with its effects added.

use rayon::prelude::*;

use super::masking::{Masker, Secrets};
use super::{cluster, findings};
use crate::analysis::{self, ClusterForecast, Fate, Forecast, PlanKind};
use crate::report::cluster::Cluster;
use crate::report::document::{Report, SCHEMA_VERSION};
use crate::report::plan::{Edit, Plan, UpgradeStep};

pub fn of_forecast(mut forecast: Forecast, secrets: Secrets) -> Report {
    let kind = forecast.totals.kind;
    forecast.totals.replacements =
        forecast.clusters.iter().map(ClusterForecast::replacements).sum();
    drop_commands(&mut forecast.findings, kind);
    let masker = Masker { secrets, cluster: "" };
    let clusters = forecast.clusters.into_par_iter();
    Report {
        schema_version: SCHEMA_VERSION,
        gate: None,
        at: forecast.at,
        cluster_api: forecast.installation,
        plan: Some(Plan {
            totals: forecast.totals,
            edits: convert_edits(Some(&forecast.edits), masker),
        }),
        history: None,
        focus: forecast.focus.map(cluster::focus),
        findings: findings::worst_first(&forecast.findings, masker),
        clusters: clusters.map(|forecast| cluster_with_effects(forecast, secrets, kind)).collect(),
    }
}

fn cluster_with_effects(forecast: ClusterForecast, secrets: Secrets, kind: PlanKind) -> Cluster {
    let (is_changed, is_deleted) = (forecast.is_changed(), forecast.is_deleted);
    let ClusterForecast { mut analysis, verdicts_before, fates, outcomes, edits, steps, .. } =
        forecast;
    let name = analysis.id.name.clone();
    let masker = Masker { secrets, cluster: &name };
    let references = Vec::from_iter(analysis.groups.iter().map(|group| group.reference.clone()));
    drop_commands(&mut analysis.findings, kind);

    let mut cluster = cluster::cluster(analysis, secrets);
    for (group, reference) in cluster.groups.iter_mut().zip(references) {
        group.plan = outcomes.get(&reference).cloned();
        group.edits = convert_edits(edits.get(&Some(reference)), masker);
        for machine in &mut group.machines {
            let fate = fates.get(&machine.name).copied().unwrap_or(Fate::Unchanged);
            machine.verdict_before = verdicts_before.get(&machine.name).copied();
            machine.replaced = fate.is_replacement();
            machine.not_predicted = fate == Fate::Unknown;
        }
    }
    Cluster {
        edits: convert_edits(edits.get(&None), masker),
        steps: steps.iter().map(step).collect(),
        is_changed,
        is_deleted,
        ..cluster
    }
}

/// A plan that compares only manifests has no server on which a suggested command could run.
fn drop_commands(findings: &mut [analysis::Finding], kind: PlanKind) {
    if kind == PlanKind::Base {
        for finding in findings {
            finding.next = None;
        }
    }
}

fn convert_edits(edits: Option<&Vec<analysis::Edit>>, masker: Masker) -> Vec<Edit> {
    let Some(edits) = edits else { return Vec::new() };
    let mut converted = Vec::with_capacity(edits.len());
    for edit in edits {
        converted.push(Edit {
            object: (&edit.object).into(),
            change: masker.change(&edit.change),
            effect: edit.effect,
            file: edit.file.clone(),
        });
    }
    converted
}

fn step(step: &analysis::UpgradeStep) -> UpgradeStep {
    UpgradeStep {
        group: step.group.as_ref().map(Into::into),
        version: step.version.clone(),
        machines: step.machines,
        note: if step.notes.is_empty() { None } else { Some(step.notes.join("; ")) },
    }
}
