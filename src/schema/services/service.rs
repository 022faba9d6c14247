//! What is known of one kind of hosted control plane or pool, and whether it has reached a version.

use std::cmp::Ordering;

use crate::schema::kinds::GroupKind;
use crate::schema::version::{self, Version};

/// How the provider of one kind of control plane or pool reports its progress.
pub struct Service {
    pub(in crate::schema) kind: &'static str,
    pub precision: VersionPrecision,
    pub when_ahead: WhenAhead,
    /// The condition that is true during an update. If its reason is one of failure, the update has
    /// failed.
    pub updating: Option<&'static str>,
    /// Whether the provider goes through each minor on the way to the desired version by itself.
    pub steps_through_minors: bool,
    /// Whether the controller writes every condition in each reconcile. Any condition that is
    /// behind then shows a reconcile that did not finish.
    pub renews_every_condition: bool,
    /// The field of a control plane's spec that has its version.
    pub version_field: &'static str,
    pub node_management: Option<&'static NodeManagement>,
}

/// Describes a control plane that owns no Machine, and upgrades every Machine of its Cluster in
/// place. The API servers run on the Machines that have the control plane label, in any group.
pub struct NodeManagement {
    /// The kind that users edit, from which the Cluster and its groups are generated.
    pub source: GroupKind,
    /// The label of the Machines that are upgraded before the API servers.
    pub first_role: &'static str,
}

/// How much of a version has to agree with the spec.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum VersionPrecision {
    /// The version in the spec is not the one that the provider goes by.
    Nothing,
    Minor,
    Patch,
    Build,
}

/// What it means to run a later version than the spec names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WhenAhead {
    Unfinished,
    Finished,
    /// An automatic upgrade channel may have raised the version.
    ByChannel,
}

pub const fn row(kind: &'static str, counts: VersionPrecision, ahead: WhenAhead) -> Service {
    Service {
        kind,
        precision: counts,
        when_ahead: ahead,
        updating: None,
        steps_through_minors: false,
        renews_every_condition: false,
        version_field: "version",
        node_management: None,
    }
}

impl Service {
    pub(super) const fn updating_while(self, condition: &'static str) -> Self {
        Self { updating: Some(condition), ..self }
    }

    /// Whether the kind has a row of its own.
    pub fn is_listed(&self) -> bool {
        !self.kind.is_empty()
    }

    /// Whether the provider has work left to get from the version `running` to `desired`.
    pub fn has_yet_to_reach(&self, running: &str, desired: &str) -> bool {
        if self.precision == VersionPrecision::Nothing {
            return false;
        }
        let counts =
            if has_patch_of_its_own(running) { VersionPrecision::Minor } else { self.precision };
        let (Some(from), Some(to)) = (Version::parse(running), Version::parse(desired)) else {
            return running != desired;
        };
        let order = if counts == VersionPrecision::Minor {
            (from.major, from.minor).cmp(&(to.major, to.minor))
        } else if from.agrees_with(to) {
            Ordering::Equal
        } else {
            from.cmp(&to)
        };
        match order {
            Ordering::Less => true,
            Ordering::Equal => counts == VersionPrecision::Build && builds_differ(running, desired),
            Ordering::Greater => self.when_ahead == WhenAhead::Unfinished,
        }
    }
}

/// Whether the kubelet's patch is its provider's choice. EKS looks up its images by their minor
/// alone.
pub fn has_patch_of_its_own(kubelet: &str) -> bool {
    version::suffix(kubelet).is_some_and(|suffix| suffix.starts_with("eks-"))
}

/// A build may be spelt after `+` or `-`, and a kubelet may leave its number out.
fn builds_differ(running: &str, desired: &str) -> bool {
    let (Some(running), Some(desired)) = (version::suffix(running), version::suffix(desired))
    else {
        return false;
    };
    running != desired && desired.split('.').next() != Some(running)
}
