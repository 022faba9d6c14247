//! The result of `--fail-on`.

use schemars::JsonSchema;
use serde::Serialize;

use super::common::is_false;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gate {
    pub passed: bool,
    pub result: GateResult,
    /// The values of `--fail-on`.
    pub fail_on: Vec<String>,
    /// The values of `--allow`.
    pub allow: Vec<String>,
    /// Everything that matches a condition, or may match one.
    pub matched: Vec<GateMatch>,
    /// Why the gate could not be decided.
    pub gaps: Vec<String>,
}

/// The exit codes are 0, 1 and 2, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GateResult {
    Passed,
    Failed,
    Undecided,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GateMatch {
    /// A value of `--fail-on`. For `unsafe`, the part of it that matches.
    pub condition: String,
    /// The Cluster, as `namespace/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
    pub message: String,
    /// The file of the manifest that causes the match.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Whether `--allow` accepts it.
    pub allowed: bool,
    /// The narrowest value of `--allow` that accepts it.
    pub allow: String,
    /// It is not known whether the condition holds.
    #[serde(default, skip_serializing_if = "is_false")]
    pub in_doubt: bool,
}
