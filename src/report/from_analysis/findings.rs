//! Puts findings into words, each with its remarks.

use super::causes;
use super::masking::Masker;
use crate::analysis::{self, Category, Remark};
use crate::report::common::ObjectName;
use crate::report::finding::Finding;
use crate::schema::kinds;
use crate::schema::references::Reference;

pub fn worst_first(findings: &[analysis::Finding], masker: Masker) -> Vec<Finding> {
    let mut findings = Vec::from_iter(findings.iter().map(|finding| convert(finding, masker)));
    findings.sort_by_key(|finding| (finding.severity.rank(), finding.category.rank()));
    findings
}

fn convert(finding: &analysis::Finding, masker: Masker) -> Finding {
    let mut message = masker.sentence(&finding.message);
    for remark in &finding.remarks {
        message = with_remark(&message, remark, masker);
    }
    let is_blocker = finding.category() == Category::Blocker;
    Finding {
        category: finding.category(),
        code: finding.code,
        severity: finding.severity,
        basis: finding.basis,
        object: finding.object.as_ref().map(Into::into),
        message,
        needs: masker.optional_text(&finding.short_remedy),
        next: finding.next.clone(),
        since: finding.since,
        chain: if is_blocker { chain(finding, masker.cluster) } else { Vec::new() },
        preexisting: finding.is_preexisting,
        group: finding.subject.group().map(Into::into),
        possible_code: finding.possible_code,
        identity: finding.identity(),
        cause: causes::of_finding(masker.cluster, finding),
    }
}

fn with_remark(message: &str, remark: &Remark, masker: Masker) -> String {
    match remark {
        Remark::Consequence(consequence) => format!("{message} {consequence}"),
        Remark::MarkForDeletion(machine) => {
            format!("{message} To have {machine} go first instead, mark it for deletion.")
        }
        Remark::NeverJoins => format!(
            "{message} It will never join: correct the cause, and delete it to have another made."
        ),
        Remark::DeleteToRetry => format!(
            "{message} If it does not join once the cause is gone, delete it to have another made."
        ),
        Remark::BootLog => format!(
            "{message} Its instance is running, so look for a Node without a provider ID, or read \
             its boot log (cloud-init)."
        ),
        Remark::Retry(count) => {
            format!("{message} It is retry {count}: each earlier replacement was unhealthy too.")
        }
        Remark::UndoneBy(owner) => format!("{message} {}.", owner.warning()),
        Remark::RestsOnStaleStatus => {
            format!("{message} This is based on a stale status, and may no longer hold.")
        }
        Remark::HoldsUpTopology { version, wait } => format!(
            "The topology's upgrade to {version} waits for {}, which is held up. {message}",
            masker.text(wait)
        ),
    }
}

/// Lists the objects from the Cluster down to the one that causes a blocker.
fn chain(finding: &analysis::Finding, cluster: &str) -> Vec<ObjectName> {
    let cluster = Reference::new(&kinds::CLUSTER, cluster);
    let mut chain = vec![&cluster];
    chain.extend(finding.subject.group());
    if let Some(object) = &finding.object
        && !chain.contains(&object)
    {
        chain.push(object);
    }
    chain.extend(&finding.below);
    chain.into_iter().map(ObjectName::from).collect()
}
