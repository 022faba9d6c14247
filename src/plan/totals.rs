//! The counts of a plan's first lines.

use std::collections::{HashMap, HashSet};

use super::effects;
use super::reach::Reached;
use crate::analysis::{ClusterAnalysis, ClusterForecast, Totals, Verdict};
use crate::rules::FieldRole;

/// Adds what concerns the Machines of one Cluster.
pub fn add(totals: &mut Totals, before: &ClusterAnalysis, forecast: &ClusterForecast, reached: &[Reached]) {
    let outdated = forecast.machines().filter(|machine| machine.is_outdated()).count();
    let replaced = forecast.machines().filter(|machine| forecast.becomes(machine, Verdict::Outdated)).count();
    totals.replaced += replaced;
    totals.already_outdated += outdated - replaced;
    totals.unknown += forecast.unpredicted.len();
    totals.clusters_changed += usize::from(forecast.is_changed());

    let lasting = || reached.iter().filter(|it| it.admitted.admission.lasts() && it.field.uncertainty.is_none());
    let targets = lasting().flat_map(|it| &it.groups);
    let propagated: HashSet<_> =
        targets.filter(|(_, it)| it.role() == Some(FieldRole::Propagated)).map(|(group, _)| group).collect();
    let updated = forecast.groups.iter().filter(|group| propagated.contains(&group.reference));
    totals.updated_in_place += updated.map(|group| group.count(Verdict::UpToDate)).sum::<usize>();

    let replicas = |count: Option<usize>| count.unwrap_or(0) as i64;
    let earlier: HashMap<_, _> =
        before.groups.iter().map(|it| (&it.reference, replicas(it.desired_replicas))).collect();
    let of_groups =
        forecast.groups.iter().map(|it| replicas(it.desired_replicas) - earlier.get(&it.reference).unwrap_or(&0));
    for growth in of_groups.chain(lasting().filter_map(effects::machines_of_entry)) {
        let total = if growth > 0 { &mut totals.added } else { &mut totals.removed };
        *total += growth.unsigned_abs().min(u32::MAX.into()) as usize;
    }
}
