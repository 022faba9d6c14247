//! Controllers compare versions as strings, so another build of one release is another version.

use crate::analysis::{Change, Reason, Trigger};

pub fn differs(has: Option<&str>, wanted: Option<&str>) -> Reason {
    Reason {
        trigger: Trigger::Version {
            has: has.map(str::to_owned),
            wanted: wanted.map(str::to_owned),
        },
        changes: vec![Change::plain("version", has, wanted)],
    }
}
