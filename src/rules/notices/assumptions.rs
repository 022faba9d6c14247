//! Comparisons that the controller skips for want of data, and counts as a match.

use std::collections::BTreeMap;

use crate::analysis::{Assumption, Code, Finding, Judgement};
use crate::model::Group;
use crate::words;

pub fn findings(group: &Group, judgements: &[Judgement]) -> Vec<Finding> {
    let mut machines: BTreeMap<Assumption, Vec<&str>> = BTreeMap::new();
    // A Machine loses its objects as it is deleted.
    for (machine, judgement) in
        group.machines.iter().zip(judgements).filter(|(machine, _)| !machine.is_deleting())
    {
        judgement
            .assumptions
            .iter()
            .for_each(|it| machines.entry(*it).or_default().push(machine.name()));
    }
    let finding = |(assumption, names): (Assumption, Vec<&str>)| {
        let says =
            format!("The controller assumes a match for {}: {assumption}.", words::list(&names));
        Finding::of_group(Code::AssumedMatch, group, says).keyed(assumption).extent(names.len())
    };
    machines.into_iter().map(finding).collect()
}
