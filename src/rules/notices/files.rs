//! Reports facts about the input files themselves.

use crate::analysis::{Code, Finding, Subject};
use crate::store::FileFacts;
use crate::words;

pub fn findings(files: FileFacts) -> Vec<Finding> {
    let mut findings = Vec::from_iter(skipped_files("--from", files.skipped));
    if files.is_clusterctl_move {
        findings.push(clusterctl_pause());
    }
    findings
}

/// `flag` is the one that named the folder.
pub fn skipped_files(flag: &str, count: usize) -> Option<Finding> {
    if count == 0 {
        return None;
    }
    let message =
        format!("{flag} skipped {} without a Kubernetes object.", words::count(count, "file"));
    Some(Finding::new(Code::SkippedFiles, Subject::Fleet, message).keyed(flag))
}

/// Upstream: `toDirectory` in clusterctl's `mover.go`.
fn clusterctl_pause() -> Finding {
    let message = "The pause in these files is clusterctl's own: clusterctl move pauses each \
                   Cluster while it saves it, and resumes it afterwards. This report treats the \
                   Clusters as not paused.";
    Finding::new(Code::ClusterctlPause, Subject::Fleet, message)
}
