//! What a control plane notes of a remediation, in two annotations. Upstream: `RemediationData` in
//! `remediation.go`.

use jiff::Timestamp;
use serde::Deserialize;

use super::meta::Meta;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RemediationRecord {
    pub machine: String,
    pub timestamp: Timestamp,
    #[serde(default)]
    pub retry_count: u32,
}

impl RemediationRecord {
    pub fn in_annotation(meta: &Meta, key: &str) -> Option<Self> {
        serde_json::from_str(meta.annotation(key)?).ok()
    }
}
