//! What the files tell beside their objects.

use crate::analysis::{Code, Finding, Subject};
use crate::store::FileFacts;
use crate::words;

pub fn findings(files: FileFacts) -> impl Iterator<Item = Finding> {
    skipped_files("--from", files.skipped)
        .into_iter()
        .chain(files.is_clusterctl_move.then(clusterctl_pause))
}

/// `flag` is the one that named the folder.
pub fn skipped_files(flag: &str, count: usize) -> Option<Finding> {
    let says =
        format!("{flag} skipped {} without a Kubernetes object.", words::count(count, "file"));
    (count > 0).then(|| Finding::new(Code::SkippedFiles, Subject::Fleet, says).keyed(flag))
}

/// Upstream: `toDirectory` in clusterctl's `mover.go`.
fn clusterctl_pause() -> Finding {
    let says = "The pause in these files is clusterctl's own: clusterctl move pauses each Cluster while it saves it, \
                and resumes it afterwards. The Clusters are judged as they are once resumed.";
    Finding::new(Code::ClusterctlPause, Subject::Fleet, says)
}
