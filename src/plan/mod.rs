//! What a change would do. Every kind of plan is a proposal, and all go one way: the API server
//! admits the edits, the topology controller passes them on, the rules analyse the result, and that
//! is compared with the analysis before.

mod avoidable;
pub mod base;
mod compare;
mod deletion;
mod effects;
mod made;
mod outcome;
pub mod proposal;
mod reach;
mod reconcile;
mod rendering;
mod stale_image;
mod stand_ins;

use anyhow::Result;

pub use proposal::Manifests;

use crate::analysis::{Analysis, Code, Finding, Forecast, PlanKind};
use crate::apiserver::{Operation, Server, Timing};
use crate::model::{Fleet, Group};
use crate::rules::{self, Depth, Options, Unknowns};
use crate::schema::autoscaler;
use crate::store::Scope;
use compare::Pass;
use deletion::Deletions;
use made::{controller_reference, made};
use proposal::Proposal;
use stand_ins::StandIns;

pub fn forecast(
    fleet: &Fleet,
    scope: &Scope,
    options: &Options,
    proposal: &Proposal,
) -> Result<Forecast> {
    let stand_ins = StandIns::for_unseen_machines(fleet, options, proposal.kind)?;
    let before = analyse_before(fleet, scope, options, &stand_ins, proposal.kind);

    let server = Server { fleet, options, timing: proposal.timing() };
    let (mut store, edits) = server.admit(&proposal.writes);
    for write in proposal.writes.iter().filter(|write| write.operation == Operation::Delete) {
        store.insert(write.object.clone());
    }
    stand_ins.add_to(&mut store);
    let (index, deletions) = (reach::Index::of(&edits), Deletions::of(&edits));
    let controller = reconcile::Controller { before: fleet.store, options, proposal };
    let reconciled = fleet.in_store(&store, scope).map(|cluster| {
        let mut reached = index.reach(cluster);
        (controller.reconcile(cluster, &mut reached), Pass::of(cluster, reached, &deletions))
    });
    let (mut unknowns, mut accounts, mut passes) = (Unknowns::new(), Vec::new(), Vec::new());
    for (id, (desired, pass)) in fleet.ids().zip(reconciled) {
        desired.objects.into_iter().for_each(|object| store.insert(object));
        unknowns.insert(id.clone(), desired.unknowns);
        accounts.push(desired.account);
        passes.push(pass);
    }

    let changed_options = Options {
        installation: proposal.installation(options.installation),
        depth: match proposal.timing() {
            Timing::AtOnce => Depth::Forecast,
            Timing::StepByStep => Depth::EndOfRoute,
        },
        ..options.clone()
    };
    let mut after = rules::analyse(&fleet.in_store(&store, scope), &changed_options, &unknowns);
    accounts
        .into_iter()
        .zip(&mut after.clusters)
        .for_each(|(account, cluster)| account.add_to(cluster));

    let plan =
        compare::Plan { fleet, scope, options, proposal, edits: &edits, stand_ins: &stand_ins };
    let forecast = plan.compare(before, after, passes);
    Ok(if proposal.kind == PlanKind::Base { base::without_a_server(forecast) } else { forecast })
}

/// Where Machines that should have been read were not, their stand-ins hide no gap.
fn analyse_before(
    fleet: &Fleet,
    scope: &Scope,
    options: &Options,
    stand_ins: &StandIns,
    kind: PlanKind,
) -> Analysis {
    let as_seen = || rules::analyse(fleet, options, &Unknowns::new());
    if stand_ins.is_empty() {
        return as_seen();
    }
    let mut store = fleet.store.clone();
    stand_ins.add_to(&mut store);
    let mut analysis = rules::analyse(&fleet.in_store(&store, scope), options, &Unknowns::new());
    if kind == PlanKind::Base {
        return analysis;
    }
    let keep_gaps = |findings: &mut Vec<Finding>, seen: Vec<Finding>| {
        findings.retain(|it| it.code != Code::Unreadable);
        findings.extend(seen.into_iter().filter(|it| it.code == Code::Unreadable));
    };
    let seen = as_seen();
    keep_gaps(&mut analysis.findings, seen.findings);
    for (cluster, seen) in analysis.clusters.iter_mut().zip(seen.clusters) {
        keep_gaps(&mut cluster.findings, seen.findings);
        cluster.is_skew_known = seen.is_skew_known;
    }
    analysis
}

fn autoscaler_range(group: &Group) -> Option<autoscaler::Range> {
    let owner = group.owner()?;
    autoscaler::range(|key| owner.meta.annotation(key))
}
