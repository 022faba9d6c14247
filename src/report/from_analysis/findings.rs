//! A finding with its remarks, in words.

use super::causes;
use super::masking::Wording;
use crate::analysis::{self, Category, Remark};
use crate::report::{Finding, ObjectName};
use crate::schema::kinds;
use crate::schema::references::Reference;

pub fn finding(finding: &analysis::Finding, wording: Wording) -> Finding {
    let is_blocker = finding.category() == Category::Blocker;
    Finding {
        category: finding.category(),
        code: finding.code,
        severity: finding.severity,
        basis: finding.basis,
        object: finding.object.as_ref().map(Into::into),
        message: finding
            .remarks
            .iter()
            .fold(wording.sentence(&finding.says), |says, it| with_remark(&says, it, wording)),
        needs: finding.needs.as_ref().map(|needs| wording.text(needs)),
        next: finding.next.clone(),
        since: finding.since,
        chain: if is_blocker { chain(finding, wording.cluster) } else { Vec::new() },
        preexisting: finding.is_preexisting,
        group: finding.subject.group().map(Into::into),
        may_be: finding.may_be,
        identity: finding.identity(),
        cause: causes::of_finding(wording.cluster, finding),
    }
}

pub fn worst_first(findings: impl Iterator<Item = Finding>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = findings.collect();
    findings.sort_by_key(|finding| (finding.severity.rank(), finding.category.rank()));
    findings
}

fn with_remark(says: &str, remark: &Remark, wording: Wording) -> String {
    match remark {
        Remark::Consequence(held) => format!("{says} {held}"),
        Remark::MarkForDeletion(machine) => {
            format!("{says} To have {machine} go first instead, mark it for deletion.")
        }
        Remark::NeverJoins => {
            format!(
                "{says} It will never join: correct the cause, and delete it to have another made."
            )
        }
        Remark::DeleteToRetry => {
            format!(
                "{says} If it does not join once the cause is gone, delete it to have another made."
            )
        }
        Remark::BootLog => format!(
            "{says} Its instance is running, so look for a Node without a provider ID, or read its \
             boot log (cloud-init)."
        ),
        Remark::Retry(count) => {
            format!("{says} It is retry {count}: each earlier replacement was unhealthy too.")
        }
        Remark::UndoneBy(owner) => format!("{says} {}.", owner.warning()),
        Remark::RestsOnStaleStatus => {
            format!("{says} This is based on a stale status, and may no longer hold.")
        }
        Remark::HoldsUpTopology { version, wait } => {
            format!(
                "The topology's upgrade to {version} waits for {}, which is held up. {says}",
                wording.text(wait)
            )
        }
    }
}

fn chain(finding: &analysis::Finding, cluster: &str) -> Vec<ObjectName> {
    let cluster = Reference::new(&kinds::CLUSTER, cluster);
    let above = Vec::from_iter([&cluster].into_iter().chain(finding.subject.group()));
    let object = finding.object.iter().filter(|object| !above.contains(object));
    above.iter().copied().chain(object).chain(&finding.below).map(Into::into).collect()
}
