//! A condition, and the few facts that upstream tells only in a condition's message.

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

    /// Whether the condition tells of something gone wrong, and not of something under way.
    pub fn tells_of_failure(&self) -> bool {
        self.is_false()
            && (self.severity.as_deref() == Some("Error") || self.has_reason_of_failure())
    }

    /// Whether the condition says that something is wrong, whatever its type and its provider.
    /// `twin` is the v1beta1 condition of the same type, which alone may have a severity.
    pub(super) fn is_failing(&self, twin: Option<&Self>) -> bool {
        if self.is_of_work() || self.tells_of_progress() {
            return false;
        }
        let ends_in = |endings: &[&str]| endings.iter().any(|it| self.name.ends_with(it));
        let twin = twin.filter(|twin| twin.status == self.status);
        let severity = self.severity().or(twin.and_then(Self::severity));
        if severity == Some("Info") {
            return false;
        }
        if ends_in(&conditions::BAD_ENDINGS) {
            return self.is_true();
        }
        self.is_false() && (severity.is_some() || ends_in(&conditions::GOOD_ENDINGS))
    }

    fn severity(&self) -> Option<&str> {
        self.severity.as_deref().filter(|severity| !severity.is_empty())
    }

    pub fn is_of_work(&self) -> bool {
        conditions::OF_WORK.contains(&self.name.as_str())
    }

    /// Whether a provider says by this condition that it has not finished, whatever its kind.
    pub fn tells_of_unfinished_work(&self) -> bool {
        if conditions::TRUE_WHEN_FINISHED.contains(&self.name.as_str()) {
            return !self.is_true();
        }
        self.is_true() && conditions::BUSY_ENDINGS.iter().any(|ending| self.name.ends_with(ending))
    }

    fn tells_of_progress(&self) -> bool {
        if self.has_reason_of_failure() {
            return false;
        }
        self.reason.starts_with("Scaling")
            || reason::PROGRESS_ENDINGS.iter().any(|ending| self.reason.ends_with(ending))
    }

    /// Each provider has its own reasons, such as `InstanceProvisionFailed` or
    /// `InvalidConfiguration`.
    pub fn has_reason_of_failure(&self) -> bool {
        ["Fail", "Error", "Invalid"].iter().any(|word| self.reason.contains(word))
    }

    /// The message on one line, or the reason where there is none.
    pub fn text(&self) -> String {
        let lines = self
            .message
            .lines()
            .map(|line| line.trim().trim_start_matches("* "))
            .filter(|line| !line.is_empty());
        let joined = lines.fold(String::new(), |text, line| match text.chars().last() {
            None => line.to_owned(),
            Some(':') => format!("{text} {line}"),
            Some(_) => format!("{text}; {line}"),
        });
        if joined.is_empty() { self.reason.clone() } else { joined }
    }
}

impl std::fmt::Display for Condition {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}={}", self.name, self.status)?;
        Some(self.text())
            .filter(|text| !text.is_empty() && *text != self.name)
            .map_or(Ok(()), |text| write!(f, " ({text})"))
    }
}

/// A condition of a Node that a health check found to have had `status` for longer than `timeout`.
pub struct FailedNodeCondition<'a> {
    pub name: &'a str,
    pub status: &'a str,
    pub timeout: SignedDuration,
}

/// These read upstream's words. Each gives an example of the message that it looks for.
impl Condition {
    /// `Failed to evict Pod`, `Error draining Node`, `Please check controller logs for errors`
    pub fn tells_of_failed_deletion(&self) -> bool {
        ["Error ", "Failed to ", "failed to evict", "logs for errors"]
            .iter()
            .any(|sign| self.message.contains(sign))
    }

    /// What follows `Drain not completed yet (started at 2026-12-25T10:00:00Z): `.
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
    pub fn apart_from_machines(&self) -> Option<Self> {
        let is_relayed = |line: &str| {
            ["* Machine ", "* Machines ", "* And ", "Following ", " "]
                .iter()
                .any(|start| line.starts_with(start))
        };
        let own: Vec<&str> = self.message.lines().filter(|line| !is_relayed(line)).collect();
        (!own.is_empty()).then(|| Self { message: own.join("\n"), ..self.clone() })
    }

    /// Whether the message is empty, or a list of other conditions: `* NodeHealthy: …`.
    pub fn has_no_words_of_its_own(&self) -> bool {
        self.message.is_empty() || self.message.starts_with("* ")
    }

    /// `Scaling up is blocked because: …`
    pub fn tells_of_blocked_scaling(&self) -> bool {
        self.message.contains("is blocked")
    }

    /// `… ("KubeadmVersionSkew" preflight check failed)`
    pub fn tells_of_preflight_check(&self) -> bool {
        self.message.contains("preflight")
    }

    /// Legacy conditions have no reason for it:
    /// `KCP can't remediate this machine because this could result in etcd loosing quorum`.
    pub fn refuses_remediation(&self) -> bool {
        self.reason == reason::CANNOT_BE_REMEDIATED || self.message.contains("etcd")
    }

    /// What follows `Following hooks are blocking upgrade: `, or all of an older release's message.
    pub fn blocking_hooks(&self) -> Option<String> {
        if let Some((_, hooks)) =
            self.message.lines().find_map(|it| it.split_once("hooks are blocking upgrade: "))
        {
            return Some(hooks.to_owned());
        }
        (self.reason == reason::LIFECYCLE_HOOK_BLOCKING)
            .then(|| self.text().trim_end_matches(':').to_owned())
    }

    /// `Condition DiskPressure on Node is reporting status True with reason Full for more than 5m0s`
    pub fn failed_node_conditions(&self) -> Vec<FailedNodeCondition<'_>> {
        fn read(line: &str) -> Option<FailedNodeCondition<'_>> {
            let words: Vec<&str> = line.split_once("Condition ")?.1.split_whitespace().collect();
            let [name, "on", "Node" | "node", "is", "reporting", "status", status, .., timeout] =
                words[..]
            else {
                return None;
            };
            Some(FailedNodeCondition { name, status, timeout: units::parse_duration(timeout)? })
        }
        self.message.split(['\n', ';']).filter_map(read).collect()
    }

    /// `* Node.DiskPressure: kubelet has disk pressure`, or `Node condition DiskPressure is True`
    pub fn lists_node_condition(&self, name: &str) -> bool {
        !self.is_true() && self.message.contains(name)
    }
}
