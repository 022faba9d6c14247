//! What a change would do. Every kind of plan is a proposal, and all go one way: the API server admits the edits, the
//! topology controller passes them on, the rules analyse the result, and that is compared with the analysis before.

mod admission;
mod avoidable;
mod compare;
mod effects;
pub mod proposal;
mod reach;
mod reconcile;
mod totals;

pub use proposal::{Manifest, Manifests};

use crate::analysis::Forecast;
use crate::model::Fleet;
use crate::rules::{self, Depth, Options, Unknowns};
use crate::store::Scope;
use proposal::Proposal;

pub fn forecast(fleet: &Fleet, scope: &Scope, options: &Options, proposal: &Proposal) -> Forecast {
    let before = rules::analyse(fleet, options, &Unknowns::new());

    let (mut store, edits) = admission::admit(fleet, options, proposal);
    let index = reach::Index::of(&edits);
    let passes = fleet.in_store(&store, scope).map(|cluster| {
        let reached = index.reach(cluster);
        (reconcile::reconcile(cluster, &reached, proposal), reached)
    });
    let (mut unknowns, mut reached) = (Unknowns::new(), Vec::new());
    for (id, (desired, own)) in fleet.ids().zip(passes) {
        desired.objects.into_iter().for_each(|object| store.insert(object));
        unknowns.insert(id.clone(), desired.unknowns);
        reached.push(own);
    }

    let changed_options = Options {
        installation: proposal.installation(options.installation),
        depth: Depth::Forecast,
        ..options.clone()
    };
    let after = rules::analyse(&fleet.in_store(&store, scope), &changed_options, &unknowns);

    compare::Plan { fleet, scope, options, proposal, edits: &edits }.compare(before, after, reached)
}
