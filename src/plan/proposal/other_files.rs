//! Files that hold no Kubernetes object, such as a chart's values, and differ between two
//! revisions. Something may render manifests from them.

use std::collections::HashSet;
use std::path::Path;

use super::manifests::Manifests;
use super::other_kinds::renders_manifests;
use crate::analysis::{Code, Finding, Severity, Subject};

/// The two revisions lie in different folders, so their files are matched by content.
pub fn compare(base: &Manifests, next: &Manifests) -> Vec<Finding> {
    let mut files = with_own_content(next, base);
    let edited: HashSet<_> = files.iter().map(|file| Path::new(*file).file_name()).collect();
    for gone in with_own_content(base, next) {
        if !edited.contains(&Path::new(gone).file_name()) {
            files.push(gone);
        }
    }

    let has_renderer = next.others.iter().any(|it| renders_manifests(&it.object.kind));
    let severity = if has_renderer { Severity::Warning } else { Severity::Info };
    let mut findings = Vec::new();
    for file in files {
        let says = format!(
            "{file} differs between the revisions and holds no Kubernetes object, so what is \
             rendered from it is not predicted."
        );
        let finding = Finding::new(Code::NotPredicted, Subject::Fleet, says);
        findings.push(finding.keyed(file).severity(severity));
    }
    findings
}

/// The skipped files of `revision` whose content none of `other` has.
fn with_own_content<'a>(revision: &'a Manifests, other: &Manifests) -> Vec<&'a String> {
    let contents: HashSet<_> = other.skipped_files.values().collect();
    let own = revision.skipped_files.iter().filter(|(_, content)| !contents.contains(content));
    own.map(|(file, _)| file).collect()
}
