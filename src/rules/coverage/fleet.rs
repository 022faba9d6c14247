//! Reports what could not be read and belongs to no single Cluster.

use super::gaps::Gaps;
use super::{export, members};
use crate::analysis::{Code, Evidence, Finding, Severity, Subject};
use crate::model::Fleet;
use crate::rules::commands;
use crate::rules::context::Options;
use crate::store::{Gap, GapCause, Nameless, Object, Right};
use crate::words;

pub fn findings(fleet: &Fleet, mut gaps: Gaps, options: &Options) -> Vec<Finding> {
    let mut absent = gaps.take(|gap| gap.cause == GapCause::NotExported);
    // Manifests never hold the objects that only add detail, so their absence is not reported.
    if fleet.store.files.are_manifests {
        absent.retain(|(_, severity)| *severity != Severity::Info);
    }
    let mut findings = Vec::new();
    for (gap, severity) in gaps.into_remaining() {
        findings.push(kind_not_listed(&gap, options).severity(severity));
    }
    if let Some(finding) = not_exported(&absent) {
        findings.push(finding.next(export::command(fleet.store, options)));
    }
    for finding in &mut findings {
        finding.evidence = Evidence::Reads;
    }
    findings.extend(fleet.store.nameless.iter().map(nameless_object));
    for object in &fleet.objects_without_cluster {
        findings.push(without_cluster(object));
    }
    findings
}

fn kind_not_listed(gap: &Gap, options: &Options) -> Finding {
    let message =
        format!("The results that depend on {} objects are unknown: {gap}.", gap.kind.kind);
    let finding = Finding::new(Code::Unreadable, Subject::Fleet, message).keyed(gap);
    let GapCause::Forbidden { namespace } = &gap.cause else { return finding };
    let right = Right::to_list(&gap.kind, namespace.as_deref());
    finding.next(commands::can_i(&options.user_flags, &right))
}

/// Makes one finding for all the kinds that the files lack, with the worst of their severities.
fn not_exported(absent: &[(Gap, Severity)]) -> Option<Finding> {
    let severity =
        absent.iter().map(|(_, severity)| *severity).min_by_key(|severity| severity.rank())?;
    let kinds = words::list_up_to(absent.iter().map(|(gap, _)| &gap.kind.kind), usize::MAX);
    let message = format!(
        "The files lack {kinds} objects that the report depends on; they may not have been \
         exported."
    );
    let finding =
        Finding::new(Code::Unreadable, Subject::Fleet, message).keyed(GapCause::NotExported);
    Some(finding.severity(severity).extent(absent.len()))
}

fn nameless_object(Nameless { kind, fault }: &Nameless) -> Finding {
    let message =
        format!("One {} is left out: {fault}.", kind.as_ref().map_or("object", |kind| &kind.kind));
    Finding::new(Code::Unreadable, Subject::Fleet, message).keyed((kind, fault))
}

fn without_cluster(object: &Object) -> Finding {
    let gap = object.malformed(format!("it names no Cluster in namespace {}", object.namespace));
    members::malformed_object(Subject::Fleet, &gap)
}
