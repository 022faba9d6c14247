//! The codes of findings, and the one table of what each means. The tables of `docs/codes.md` are
//! written from it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Skew,
    Blocker,
    Stale,
    Notice,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

/// Whether a finding about skew is about the versions that run, or those that the specs name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    Running,
    Desired,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    ApiServerSpread,
    KubeletAhead,
    KubeletBehind,
    MinorSkipped,
    MinorDowngrade,
    KubeadmJoin,
    KubeletMismatch,
    AtSkewLimit,
    UnparsableVersion,
    NotKubernetesVersion,
    EndOfLife,
    UntestedVersion,

    Paused,
    NoClusterOwner,
    AdoptionPending,
    ForeignMachine,
    TemplateMissing,
    OwnerDeleting,
    InfrastructureNotReady,
    EndpointMissing,
    CertificatesUnavailable,
    InvalidAnnotation,
    ConnectionDown,
    EtcdUnhealthy,
    DeletionHook,
    Drain,
    VolumeDetach,
    DeletionStuck,
    InPlaceUpdate,
    MachineNotReady,
    Preflight,
    OnDelete,
    UpgradeDeferred,
    LifecycleHook,
    TopologyFailed,
    EndlessUpgrade,
    RemediationShortCircuit,
    RemediationInProgress,
    RemediationBlocked,
    StartupLoop,
    Stalled,
    ProviderFailed,
    NoRoom,
    FlagRemoved,
    DrainWillBlock,

    StaleStatus,

    AssumedMatch,
    ControllerDisagrees,
    ScheduledRollout,
    TemplateDrift,
    RolloutLoop,
    UnhealthyFirst,
    NotReady,
    Failing,
    Unreachable,
    Deleting,
    ControllerDown,
    CertificatesExpire,
    KnownFault,
    Ownership,
    UnknownRelease,
    NotPredicted,
    Refused,
    Unrenderable,
    EndlessRotation,
    TopologyReverts,
    UnknownField,
    Avoidable,
    Prerequisite,
    StaleImage,
    NotApplied,
    Unreadable,
    SkippedFiles,
    ClusterctlPause,
}

/// What `help CODE` and the manual say about a code.
pub struct CodeDefinition {
    pub category: Category,
    /// The usual severity. A finding may raise or lower it.
    pub severity: Severity,
    pub title: &'static str,
    pub remedy: &'static str,
}

impl Code {
    pub fn all() -> Vec<Self> {
        Vec::deserialize(&schemars::schema_for!(Self).as_value()["enum"]).unwrap_or_default()
    }

    #[expect(clippy::too_many_lines, reason = "a table")]
    pub fn definition(self) -> CodeDefinition {
        use Severity::{Error, Info, Warning};
        match self {
            Self::ApiServerSpread => skew(
                Error,
                "API servers are more than one minor apart.",
                "Replace the oldest control plane Machines.",
            ),
            Self::KubeletAhead => skew(
                Error,
                "A kubelet's minor is newer than an API server's. It is a warning if both are \
                 raised at once and no preflight check delays workers.",
                "Upgrade the control plane first.",
            ),
            Self::KubeletBehind => skew(
                Error,
                "A kubelet is over three minors behind an API server (two before v1.25).",
                "Upgrade the workers first.",
            ),
            Self::MinorSkipped => skew(
                Error,
                "The control plane's version is two minors above a running API server. Two quick \
                 edits pass every webhook.",
                "Upgrade to the minor in between first.",
            ),
            Self::MinorDowngrade => skew(
                Error,
                "The control plane is set to an older minor than it runs. It is a warning if a \
                 managed service upgraded itself.",
                "Set the version back.",
            ),
            Self::KubeadmJoin => skew(
                Warning,
                "Workers are on an older minor than the control plane, so kubeadm cannot join new \
                 ones.",
                "Upgrade the workers.",
            ),
            Self::KubeletMismatch => skew(
                Warning,
                "A kubelet is not the version in its Machine's spec.",
                "Check the machine image.",
            ),
            Self::AtSkewLimit => skew(
                Warning,
                "The control plane's next minor would leave workers too far behind.",
                "Upgrade the workers first.",
            ),
            Self::UnparsableVersion => skew(
                Warning,
                "A version cannot be read, so its skew is not checked.",
                "Correct it.",
            ),
            Self::NotKubernetesVersion => {
                skew(Info, "The version is a product's own, such as OpenShift's.", "None.")
            }
            Self::EndOfLife => skew(
                Info,
                "Upstream support for this minor has ended, or ends within 60 days.",
                "Upgrade, unless a vendor supports it.",
            ),
            Self::UntestedVersion => skew(
                Info,
                "The Cluster API release was not tested with this minor.",
                "Upgrade whichever is behind.",
            ),
            Self::Paused => blocker(
                "The Cluster, an owner of Machines or a deleting Machine is paused.",
                "Unpause it. The message says what that replaces.",
            ),
            Self::NoClusterOwner => blocker(
                "The KubeadmControlPlane has no owner reference to its Cluster.",
                "Check the Cluster's `controlPlaneRef`.",
            ),
            Self::AdoptionPending => blocker(
                "A control plane Machine has no owner.",
                "Let the controller adopt it, or fix what prevents that.",
            ),
            Self::ForeignMachine => blocker(
                "A Machine with the control plane label has another owner.",
                "Remove the label or the Machine.",
            ),
            Self::TemplateMissing => blocker(
                "A template that is in use does not exist, or would be deleted.",
                "Create it, or correct the reference.",
            ),
            Self::OwnerDeleting => {
                blocker("The Machines' owner is being deleted, and replaces none.", "None.")
            }
            Self::InfrastructureNotReady => blocker(
                "The Cluster's infrastructure is not provisioned.",
                "Look at the infrastructure cluster.",
            ),
            Self::EndpointMissing => blocker(
                "The Cluster has no control plane endpoint.",
                "Look at the infrastructure cluster.",
            ),
            Self::CertificatesUnavailable => blocker(
                "The controller cannot get the cluster's certificates.",
                "Read its log, and restore the Secrets.",
            ),
            Self::InvalidAnnotation => blocker(
                "Cluster API 1.11 cannot decode a Machine's cluster configuration annotation.",
                "Correct the annotation.",
            ),
            Self::ConnectionDown => blocker(
                "The controller cannot reach the workload cluster.",
                "Check the endpoint and the network.",
            ),
            Self::EtcdUnhealthy => blocker(
                "etcd is unhealthy, although each Machine's member is healthy.",
                "Compare etcd's members with the Machines.",
            ),
            Self::DeletionHook => blocker(
                "A pre-drain or pre-terminate hook is set. Hooks have no timeout.",
                "Check the hook's owner.",
            ),
            Self::NoRoom => blocker(
                "No host or IP address is or will be free for a new Machine.",
                "Add one, or roll out with a `maxSurge` of 0.",
            ),
            Self::FlagRemoved => blocker(
                "A component gets a flag or a feature gate that its new version rejects.",
                "Remove it before or with the upgrade.",
            ),
            Self::DrainWillBlock => blocker(
                "A PodDisruptionBudget will block the drain of a Node.",
                "Add a replica, loosen the budget, or set a drain timeout.",
            ),
            Self::Drain => blocker(
                "Pods do not leave the Node.",
                "Fix the disruption budget or the Pod, or set a drain timeout.",
            ),
            Self::VolumeDetach => {
                blocker("Volumes stay attached.", "Detach them, or set a timeout.")
            }
            Self::DeletionStuck => blocker(
                "Deleting the infrastructure, bootstrap config or Node is stuck.",
                "Look at the last object that the report names.",
            ),
            Self::InPlaceUpdate => {
                blocker("A runtime extension's in-place update is stuck.", "Look at the extension.")
            }
            Self::MachineNotReady => blocker(
                "A new Machine gets no Node, or does not become ready.",
                "Look at the last object that the report names.",
            ),
            Self::Preflight => blocker(
                "A control plane Machine is unhealthy, the control plane and the topology wait for \
                 each other, or a MachineSet's check cannot pass by waiting.",
                "Repair or delete that Machine, or change the version.",
            ),
            Self::OnDelete => {
                blocker("The strategy is `OnDelete`.", "Delete the Machines one by one.")
            }
            Self::UpgradeDeferred => blocker(
                "The topology has `defer-upgrade` or `hold-upgrade-sequence`.",
                "Remove the annotation.",
            ),
            Self::LifecycleHook => blocker(
                "A hook annotation or a runtime extension blocks the upgrade.",
                "Check the hook's owner.",
            ),
            Self::TopologyFailed => blocker(
                "The topology controller reports an error, in an upgrade or not.",
                "Correct the Cluster or its ClusterClass.",
            ),
            Self::EndlessUpgrade => blocker(
                "The topology waits for ever, since a kubelet is not the version in its Machine's \
                 spec.",
                "Install the right kubelet on those Nodes, and correct the image.",
            ),
            Self::RemediationShortCircuit => blocker(
                "More Machines count as unhealthy than the health check allows.",
                "Find the common cause, or raise the limit.",
            ),
            Self::RemediationInProgress => blocker(
                "The control plane still counts an old remediation as running.",
                "Remove the annotation, if the controller does not.",
            ),
            Self::RemediationBlocked => blocker(
                "An unhealthy Machine stays because of etcd's quorum, `maxRetry` or a preflight \
                 check, or since it is the only one.",
                "Repair what the message names.",
            ),
            Self::StartupLoop => blocker(
                "A health check deletes each new Machine before it has joined.",
                "Find why they do not join. If they are only slow, raise the startup timeout.",
            ),
            Self::Stalled => blocker(
                "A rollout or scaling has made no progress for `--stall-after`, and no other \
                 finding says why.",
                "Start at the quoted condition, or in the controller's log.",
            ),
            Self::ProviderFailed => blocker(
                "A distribution, or the provider of a hosted control plane or a pool, \
                 reports a failure.",
                "Read the message, and look at the service.",
            ),
            Self::StaleStatus => stale(
                "A status is older than its spec. No verdict uses it, but a blocker may quote a \
                 condition that controllers still act on.",
                "If it lasts, check the controller.",
            ),
            Self::AssumedMatch => notice(
                Warning,
                "The controller lacks the data for a comparison, and assumes a match.",
                "Force a rollout if the Machine may differ.",
            ),
            Self::ControllerDisagrees => notice(
                Warning,
                "A controller's condition contradicts the verdict.",
                "Check the detected release. If it is right, report a bug with a snapshot.",
            ),
            Self::ScheduledRollout => {
                notice(Info, "A forced rollout or a certificate renewal is scheduled.", "None.")
            }
            Self::TemplateDrift => notice(
                Warning,
                "A template was edited in place, so only future Machines get the edit.",
                "Force a rollout with the command given.",
            ),
            Self::RolloutLoop => notice(
                Warning,
                "A Machine created after the last edit is already outdated. It is an error if \
                 every new one will be.",
                "Make the spec match the new Machines, or lower `certificatesExpiryDays`.",
            ),
            Self::UnhealthyFirst => notice(
                Info,
                "An unhealthy Machine is deleted next, so preflight checks skip it.",
                "None.",
            ),
            Self::NotReady => notice(
                Warning,
                "A Machine with a Node has not been ready for `--stall-after`, or the workload \
                 cluster has not answered for that long.",
                "Look at the Node.",
            ),
            Self::Failing => notice(
                Warning,
                "A condition has failed for `--stall-after`, and no other finding quotes it.",
                "Look at the object that reports it.",
            ),
            Self::Unreachable => notice(
                Warning,
                "The Cluster's `RemoteConnectionProbe` fails, after its control plane was \
                 initialized.",
                "Check the endpoint, the network and the control plane's Nodes.",
            ),
            Self::Deleting => notice(
                Warning,
                "The Cluster or an owner of Machines is being deleted. For an owner, it is `info` \
                 until `--stall-after`.",
                "If it lasts, look at what the message names.",
            ),
            Self::ControllerDown => notice(
                Warning,
                "A controller's Deployment has no available Pod, so the statuses that it writes \
                 may be old.",
                "Look at the Deployment and its Pods.",
            ),
            Self::CertificatesExpire => notice(
                Warning,
                "A control plane's certificates expire within 30 days, and no rollout will renew \
                 them. Within 7 days it is an error.",
                "Set `certificatesExpiryDays`. Once they have expired, renew them with kubeadm.",
            ),
            Self::KnownFault => notice(
                Warning,
                "The objects show a known bug of the running release. As `info`, it does no harm.",
                "Upgrade to the release that the message names.",
            ),
            Self::Ownership => notice(
                Warning,
                "Owners and labels disagree, or an owner is missing, as after a restore.",
                "Correct them before unpausing.",
            ),
            Self::UnknownRelease => notice(
                Warning,
                "Cluster API or a control plane provider is newer or older than this tool knows, \
                 so the nearest rules are used.",
                "Upgrade the tool.",
            ),
            Self::Unreadable => notice(
                Warning,
                "A kind could not be listed, is not served or was not exported; a status counts \
                 more than was read; or an object is malformed. As `info`, only detail is lost.",
                "Grant access, export the kind, or correct the object.",
            ),
            Self::SkippedFiles => notice(Info, "Some files hold no Kubernetes object.", "None."),
            Self::ClusterctlPause => notice(
                Info,
                "The files are from `clusterctl move`, which pauses each Cluster to save it. That \
                 pause is ignored.",
                "None.",
            ),
            Self::NotPredicted => notice(
                Warning,
                "`plan` cannot work out what a change would do.",
                "Review that change by hand.",
            ),
            Self::Refused => notice(
                Error,
                "The API server would refuse the edit.",
                "Change the manifest as the message says.",
            ),
            Self::TopologyReverts => notice(
                Warning,
                "The topology controller would revert the edit.",
                "Edit the Cluster or its ClusterClass.",
            ),
            Self::UnknownField => notice(
                Warning,
                "A manifest has a field that the kind lacks.",
                "Correct the spelling.",
            ),
            Self::Unrenderable => notice(
                Error,
                "The topology controller could not render the changed Cluster, and would apply \
                 nothing.",
                "Correct the patch or the variable that the message names.",
            ),
            Self::EndlessRotation => notice(
                Error,
                "A patch writes a template's name back into it, so Machines would roll for ever.",
                "Take the name out of the patch.",
            ),
            Self::Avoidable => notice(
                Info,
                "The replacement changes nothing on the Machines, or only an upgrade of Cluster \
                 API causes it.",
                "Use the edit or the release that the message names, if any.",
            ),
            Self::Prerequisite => notice(
                Warning,
                "Something must be done before an upgrade, or a step of one.",
                "Do that first.",
            ),
            Self::StaleImage => notice(
                Warning,
                "A version is raised, and the machine template or a variable still names the old \
                 one.",
                "Name an image of the new version in the same change.",
            ),
            Self::NotApplied => notice(
                Info,
                "An annotation makes the applier skip the object, or keep it.",
                "None, if that is intended.",
            ),
        }
    }
}

fn skew(severity: Severity, title: &'static str, remedy: &'static str) -> CodeDefinition {
    CodeDefinition { category: Category::Skew, severity, title, remedy }
}

fn blocker(title: &'static str, remedy: &'static str) -> CodeDefinition {
    CodeDefinition { category: Category::Blocker, severity: Severity::Warning, title, remedy }
}

fn stale(title: &'static str, remedy: &'static str) -> CodeDefinition {
    CodeDefinition { category: Category::Stale, severity: Severity::Warning, title, remedy }
}

fn notice(severity: Severity, title: &'static str, remedy: &'static str) -> CodeDefinition {
    CodeDefinition { category: Category::Notice, severity, title, remedy }
}

impl Severity {
    /// Orders severities. The worst has the lowest rank.
    pub fn rank(self) -> u8 {
        match self {
            Self::Error => 0,
            Self::Warning => 1,
            Self::Info => 2,
        }
    }

    pub fn is_at_least(self, other: Self) -> bool {
        self.rank() <= other.rank()
    }
}

impl Category {
    /// Among findings of one severity, a report lists the lowest first.
    pub fn rank(self) -> u8 {
        match self {
            Self::Skew => 0,
            Self::Blocker => 1,
            Self::Stale => 2,
            Self::Notice => 3,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words;

    fn table(category: Category) -> String {
        let mut table = "| Code | Severity | Cause | Remedy |\n|---|---|---|---|\n".to_owned();
        for code in Code::all() {
            let definition = code.definition();
            if definition.category == category {
                let CodeDefinition { severity, title, remedy, .. } = definition;
                let (code, severity) = (words::code(code), words::code(severity));
                table += &format!("| `{code}` | {severity} | {title} | {remedy} |\n");
            }
        }
        table
    }

    #[test]
    fn the_manual_lists_each_code_under_its_category_with_its_severity() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/codes.md");
        let kept = std::fs::read_to_string(path).unwrap();
        let mut page = kept.clone();
        for (heading, category) in [
            ("\n## Skew", Category::Skew),
            ("\n## Blockers", Category::Blocker),
            ("\n## Stale", Category::Stale),
            ("\n## Notices", Category::Notice),
        ] {
            let section = page.find(heading).unwrap();
            let start = section + page[section..].find("| Code |").unwrap();
            let end = page[start..].find("|\n\n").map_or(page.len(), |at| start + at + 2);
            page.replace_range(start..end, &table(category));
        }
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            return std::fs::write(path, &page).unwrap();
        }
        assert!(kept == page, "{path} is stale: run the tests with UPDATE_GENERATED=1");
    }
}
