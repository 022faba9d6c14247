//! Builds the reasons and the advice about a version that differs. Controllers compare versions as
//! strings, so another build of one release is another version.

use crate::analysis::{Change, Reason, Remark, Trigger};
use crate::schema::keys;

/// Builds the reason for a Machine whose `spec.version` is not its owner's.
pub fn differs(has: Option<&str>, wanted: Option<&str>) -> Reason {
    Reason {
        trigger: Trigger::Version {
            has: has.map(str::to_owned),
            wanted: wanted.map(str::to_owned),
        },
        changes: vec![Change::of_text("version", has, wanted)],
    }
}

/// Builds the reason for a node that is upgraded in place, whose running version counts instead of
/// its spec.
pub fn runs_another(has: &str, wanted: &str) -> Reason {
    Reason {
        trigger: Trigger::RunningVersion { has: has.to_owned(), wanted: wanted.to_owned() },
        changes: vec![Change::of_text("version", Some(has), Some(wanted))],
    }
}

/// Says how to get past the webhook, for advice that lowers a topology's version or changes it
/// during an upgrade. Upstream: `validateTopologyVersionUpdate` in
/// `core/webhooks/admission/cluster.go`.
pub fn version_check_remark() -> Remark {
    Remark::Consequence(format!(
        "The Cluster's webhook refuses that without the annotation {}, so set it in the same \
         edit, and remove it afterwards.",
        keys::DISABLE_VERSION_CHECK
    ))
}
