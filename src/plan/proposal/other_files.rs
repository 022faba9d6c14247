//! Reports the files that hold no Kubernetes object, such as a chart's values, and differ between
//! two revisions. Something may render manifests from them.

use std::collections::HashSet;
use std::path::Path;

use super::manifests::Manifests;
use super::other_kinds::renders_manifests;
use crate::analysis::{Code, Finding, Severity, Subject};

/// The two revisions lie in different folders, so their files are matched by content.
pub fn compare(base: &Manifests, next: &Manifests) -> Vec<Finding> {
    let mut files = files_only_in(next, base);
    let edited: HashSet<_> = files.iter().map(|file| Path::new(*file).file_name()).collect();
    for gone in files_only_in(base, next) {
        if !edited.contains(&Path::new(gone).file_name()) {
            files.push(gone);
        }
    }

    let has_renderer = next.others.iter().any(|other| renders_manifests(&other.object.kind));
    let severity = if has_renderer { Severity::Warning } else { Severity::Info };
    let mut findings = Vec::new();
    for file in files {
        let message = format!(
            "{file} differs between the revisions and holds no Kubernetes object, so what is \
             rendered from it is not predicted."
        );
        let finding = Finding::new(Code::NotPredicted, Subject::Fleet, message);
        findings.push(finding.keyed(file).severity(severity));
    }
    findings
}

/// Lists the skipped files of `revision` whose content no skipped file of `other` has.
fn files_only_in<'a>(revision: &'a Manifests, other: &Manifests) -> Vec<&'a String> {
    let other_contents: HashSet<_> = other.skipped_files.values().collect();
    let mut files = Vec::new();
    for (file, content) in &revision.skipped_files {
        if !other_contents.contains(content) {
            files.push(file);
        }
    }
    files
}
