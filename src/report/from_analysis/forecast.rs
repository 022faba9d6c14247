//! The report of a plan: that of the analysis after the change, with what the change does beside
//! it.

use rayon::prelude::*;

use super::masking::{Secrets, Wording};
use super::{findings, focus};
use crate::analysis::{self, ClusterForecast, Fate, Forecast, PlanKind};
use crate::report::{Cluster, Edit, Plan, Report, SCHEMA_VERSION, UpgradeStep};

pub fn of_forecast(mut forecast: Forecast, secrets: Secrets) -> Report {
    let kind = forecast.totals.kind;
    forecast.totals.replacements =
        forecast.clusters.iter().map(ClusterForecast::replacements).sum();
    drop_commands(&mut forecast.findings, kind);
    let wording = Wording { secrets, cluster: "" };
    Report {
        schema_version: SCHEMA_VERSION,
        gate: None,
        at: forecast.at,
        cluster_api: forecast.installation,
        plan: Some(Plan {
            totals: forecast.totals,
            edits: worded_edits(Some(&forecast.edits), wording),
        }),
        history: None,
        focus: forecast.focus.map(focus),
        findings: findings::worst_first(
            forecast.findings.iter().map(|it| findings::finding(it, wording)),
        ),
        clusters: forecast.clusters.into_par_iter().map(|it| cluster(it, secrets, kind)).collect(),
    }
}

fn cluster(forecast: ClusterForecast, secrets: Secrets, kind: PlanKind) -> Cluster {
    let (is_changed, is_deleted) = (forecast.is_changed(), forecast.is_deleted);
    let ClusterForecast { mut analysis, verdicts_before, fates, outcomes, edits, steps, .. } =
        forecast;
    let name = analysis.id.name.clone();
    let wording = Wording { secrets, cluster: &name };
    let references = Vec::from_iter(analysis.groups.iter().map(|group| group.reference.clone()));
    drop_commands(&mut analysis.findings, kind);

    let mut cluster = super::cluster(analysis, secrets);
    for (group, reference) in cluster.groups.iter_mut().zip(references) {
        group.plan = outcomes.get(&reference).cloned();
        group.edits = worded_edits(edits.get(&Some(reference)), wording);
        for machine in &mut group.machines {
            let fate = fates.get(&machine.name).copied().unwrap_or(Fate::Unchanged);
            machine.verdict_before = verdicts_before.get(&machine.name).copied();
            machine.replaced = fate.is_replacement();
            machine.not_predicted = fate == Fate::Unknown;
        }
    }
    Cluster {
        edits: worded_edits(edits.get(&None), wording),
        steps: steps.iter().map(step).collect(),
        is_changed,
        is_deleted,
        ..cluster
    }
}

/// A plan of manifests alone knows no server for a command to run on.
fn drop_commands(findings: &mut [analysis::Finding], kind: PlanKind) {
    if kind == PlanKind::Base {
        for finding in findings {
            finding.next = None;
        }
    }
}

fn worded_edits(edits: Option<&Vec<analysis::Edit>>, wording: Wording) -> Vec<Edit> {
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
