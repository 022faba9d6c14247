//! Controllers compare versions as strings, so another build of one release is another version.

use crate::analysis::{Change, Reason, Remark, Trigger};
use crate::schema::keys;

pub fn differs(has: Option<&str>, wanted: Option<&str>) -> Reason {
    Reason {
        trigger: Trigger::Version {
            has: has.map(str::to_owned),
            wanted: wanted.map(str::to_owned),
        },
        changes: vec![Change::plain("version", has, wanted)],
    }
}

/// For what is upgraded where it is, and so need not run what it was made with.
pub fn runs_another(has: &str, wanted: &str) -> Reason {
    Reason {
        trigger: Trigger::RunningVersion { has: has.to_owned(), wanted: wanted.to_owned() },
        changes: vec![Change::plain("version", Some(has), Some(wanted))],
    }
}

/// For a step that lowers a topology's version, or changes it during an upgrade. Upstream:
/// `validateTopologyVersionUpdate` in `core/webhooks/admission/cluster.go`.
pub fn past_topology_check() -> Remark {
    Remark::Consequence(format!(
        "The Cluster's webhook refuses that without the annotation {}, so set it in the same \
         edit, and remove it afterwards.",
        keys::DISABLE_VERSION_CHECK
    ))
}
