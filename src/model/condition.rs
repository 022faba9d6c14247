//! A condition, and the few facts that upstream states only in a condition's message.

use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;

use crate::schema::conditions::{self, reason};
use crate::schema::units;
use crate::tree::json::null_is_default;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub name: String,
    pub status: String,
    #[serde(deserialize_with = "null_is_default")]
    pub reason: String,
    #[serde(deserialize_with = "null_is_default")]
    pub message: String,
    severity: Option<String>,
    #[serde(rename = "lastTransitionTime")]
    pub since: Option<Timestamp>,
    pub observed_generation: Option<i64>,
}

impl Condition {
    pub fn is_true(&self) -> bool {
        self.status == "True"
    }

    pub fn is_false(&self) -> bool {
        self.status == "False"
    }

    /// Whether the condition reports something that has gone wrong, rather than work under way.
    pub fn reports_failure(&self) -> bool {
        self.is_false()
            && (self.severity.as_deref() == Some("Error") || self.has_reason_of_failure())
    }

    /// Whether the condition says that something is wrong, whatever its type and its provider.
    /// `legacy` is the v1beta1 condition of the same type, since only those have a severity.
    pub(super) fn is_failing(&self, legacy: Option<&Self>) -> bool {
        if self.describes_activity() || self.has_reason_of_progress() {
            return false;
        }
        let legacy = legacy.filter(|legacy| legacy.status == self.status);
        let severity = self.severity().or(legacy.and_then(Self::severity));
        if severity == Some("Info") {
            return false;
        }
        if ends_with_any(&self.name, &conditions::BAD_ENDINGS) {
            return self.is_true();
        }
        self.is_false()
            && (severity.is_some() || ends_with_any(&self.name, &conditions::GOOD_ENDINGS))
    }

    fn severity(&self) -> Option<&str> {
        self.severity.as_deref().filter(|severity| !severity.is_empty())
    }

    /// Whether the condition's type describes an activity, such as scaling, rather than health.
    pub fn describes_activity(&self) -> bool {
        conditions::ACTIVITIES.contains(&self.name.as_str())
    }

    /// Whether a provider says by this condition that it has not finished, whatever its kind.
    pub fn reports_unfinished_work(&self) -> bool {
        if conditions::TRUE_WHEN_FINISHED.contains(&self.name.as_str()) {
            return !self.is_true();
        }
        self.is_true() && ends_with_any(&self.name, &conditions::BUSY_ENDINGS)
    }

    fn has_reason_of_progress(&self) -> bool {
        if self.has_reason_of_failure() {
            return false;
        }
        self.reason.starts_with("Scaling") || ends_with_any(&self.reason, &reason::PROGRESS_ENDINGS)
    }

    /// Each provider has its own reasons, such as `InstanceProvisionFailed` or
    /// `InvalidConfiguration`.
    pub fn has_reason_of_failure(&self) -> bool {
        ["Fail", "Error", "Invalid"].iter().any(|word| self.reason.contains(word))
    }

    /// The message on one line, or the reason where there is no message.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for line in self.message.lines() {
            let line = line.trim().trim_start_matches("* ");
            if line.is_empty() {
                continue;
            }
            if text.ends_with(':') {
                text.push(' ');
            } else if !text.is_empty() {
                text.push_str("; ");
            }
            text.push_str(line);
        }
        if text.is_empty() { self.reason.clone() } else { text }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.name, self.status)?;
        let text = self.text();
        if !text.is_empty() && text != self.name {
            write!(f, " ({text})")?;
        }
        Ok(())
    }
}

fn ends_with_any(text: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| text.ends_with(ending))
}

/// These methods read upstream's messages. Each comment gives an example of what it looks for.
impl Condition {
    /// Looks for `Failed to evict Pod`, `Error draining Node` or `Please check controller logs for
    /// errors`.
    pub fn reports_failed_deletion(&self) -> bool {
        ["Error ", "Failed to ", "failed to evict", "logs for errors"]
            .iter()
            .any(|sign| self.message.contains(sign))
    }

    /// Returns what follows `Drain not completed yet (started at 2026-12-25T10:00:00Z): `.
    pub fn text_without_start_time(&self) -> String {
        let text = self.text();
        let rest = match text.split_once("): ") {
            Some((start, rest)) if start.contains("(started at") => rest,
            _ => &text,
        };
        rest.trim_end_matches(['.', ':']).to_owned()
    }

    /// The condition without the entries that it relays from Machines, if it has any other:
    /// `* Machine a:\n  * EtcdMemberHealthy: …\n* Etcd member b does not have a corresponding
    /// Machine`, or `Following machines are reporting etcd member errors: a`.
    pub fn without_machine_entries(&self) -> Option<Self> {
        let relayed_starts = ["* Machine ", "* Machines ", "* And ", "Following ", " "];
        let mut own_lines = Vec::new();
        for line in self.message.lines() {
            if !relayed_starts.iter().any(|start| line.starts_with(start)) {
                own_lines.push(line);
            }
        }
        if own_lines.is_empty() {
            return None;
        }
        Some(Self { message: own_lines.join("\n"), ..self.clone() })
    }

    /// Whether the message is empty, or a list of other conditions: `* NodeHealthy: …`.
    pub fn only_relays_others(&self) -> bool {
        self.message.is_empty() || self.message.starts_with("* ")
    }

    /// Looks for `Scaling up is blocked because: …`.
    pub fn reports_blocked_scaling(&self) -> bool {
        self.message.contains("is blocked")
    }

    /// Looks for `… ("KubeadmVersionSkew" preflight check failed)`.
    pub fn reports_preflight_check(&self) -> bool {
        self.message.contains("preflight")
    }

    /// A v1beta1 condition has no reason for a refusal, and says it only in its message:
    /// `KCP can't remediate this machine because this could result in etcd loosing quorum`.
    pub fn refuses_remediation(&self) -> bool {
        self.reason == reason::CANNOT_BE_REMEDIATED || self.message.contains("etcd")
    }

    /// Returns what follows `Following hooks are blocking upgrade: `, or all of an older release's
    /// message.
    pub fn blocking_hooks(&self) -> Option<String> {
        for line in self.message.lines() {
            if let Some((_, hooks)) = line.split_once("hooks are blocking upgrade: ") {
                return Some(hooks.to_owned());
            }
        }
        if self.reason != reason::LIFECYCLE_HOOK_BLOCKING {
            return None;
        }
        Some(self.text().trim_end_matches(':').to_owned())
    }

    /// Reads each `Condition DiskPressure on Node is reporting status True with reason Full for
    /// more than 5m0s`.
    pub fn failed_node_conditions(&self) -> Vec<FailedNodeCondition<'_>> {
        self.message.split(['\n', ';']).filter_map(FailedNodeCondition::parse).collect()
    }

    /// Looks for `* Node.DiskPressure: kubelet has disk pressure` or `Node condition DiskPressure
    /// is True`.
    pub fn lists_node_condition(&self, name: &str) -> bool {
        !self.is_true() && self.message.contains(name)
    }
}

/// A condition of a Node that a health check found to have had `status` for longer than `timeout`.
pub struct FailedNodeCondition<'a> {
    pub name: &'a str,
    pub status: &'a str,
    pub timeout: SignedDuration,
}

impl<'a> FailedNodeCondition<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (_, rest) = line.split_once("Condition ")?;
        let words: Vec<&str> = rest.split_whitespace().collect();
        let [name, "on", "Node" | "node", "is", "reporting", "status", status, .., timeout] =
            words[..]
        else {
            return None;
        };
        Some(Self { name, status, timeout: units::parse_duration(timeout)? })
    }
}
