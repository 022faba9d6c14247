//! Reports the comparisons that the controller skips for lack of data, and counts as a match.

use std::collections::BTreeMap;

use crate::analysis::{Assumption, Code, Finding, Judgement};
use crate::model::Group;
use crate::words;

pub fn findings(group: &Group, judgements: &[Judgement]) -> Vec<Finding> {
    let mut machines: BTreeMap<Assumption, Vec<&str>> = BTreeMap::new();
    for (machine, judgement) in group.machines.iter().zip(judgements) {
        // A Machine loses its objects as it is deleted, so their absence is expected.
        if machine.is_deleting() {
            continue;
        }
        for assumption in &judgement.assumptions {
            machines.entry(*assumption).or_default().push(machine.name());
        }
    }
    let mut findings = Vec::new();
    for (assumption, names) in machines {
        let message = format!(
            "The controller skips a comparison for {}, and assumes a match: {assumption}.",
            words::list(&names)
        );
        let finding = Finding::of_group(Code::AssumedMatch, group, message);
        findings.push(finding.keyed(assumption).extent(names.len()));
    }
    findings
}
