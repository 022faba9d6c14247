//! A plan's counts: for each group, and in all.

use schemars::JsonSchema;
use serde::Serialize;

use crate::schema::autoscaler;
use crate::schema::references::Reference;

/// What a change does to one Machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Unchanged,
    UpdatedInPlace,
    /// The change makes the Machine outdated.
    Replaced,
    /// The Machine was outdated already, and the change lifts what held its rollout.
    Unblocked,
    /// After the change, a health check has the Machine deleted.
    Remediated,
    AlreadyOutdated,
    NoLongerOutdated {
        is_updated_in_place: bool,
    },
    Unknown,
}

/// What a change does to the Machines of one group. A group without Machine objects is counted by
/// its replicas.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Outcome")]
pub struct GroupOutcome {
    /// The number of Machines before the change. It is absent for a new group, and where the
    /// provider does not report it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machines: Option<usize>,
    /// This is set if the autoscaler owns the replicas and no Machine was read. The counts then
    /// stand for "all".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub autoscaler: Option<autoscaler::AutoscalerRange>,
    pub replaced: usize,
    /// How many of `replaced` were outdated already, and are replaced because the change lets their
    /// rollout go on.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unblocked: usize,
    /// How many of `replaced` are deleted because of a health check.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub remediated: usize,
    pub updated_in_place: usize,
    pub unknown: usize,
    pub added: usize,
    /// Machines that are removed by scaling, or with the group.
    pub removed: usize,
    pub already_outdated: usize,
    pub no_longer_outdated: usize,
    #[serde(rename = "deleted")]
    pub is_deleted: bool,
    #[serde(rename = "new")]
    pub is_new: bool,
    /// This flag and the next hold even where the provider reports no count, and the numbers are 0.
    #[serde(skip)]
    pub is_replaced: bool,
    #[serde(skip)]
    pub is_unknown: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanKind {
    /// Manifests are applied to objects that were read.
    Files,
    /// Manifests are compared with earlier manifests.
    Base,
    /// The plan is for `--to-version` or `--upgrade-capi`.
    #[default]
    Upgrade,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    #[serde(skip)]
    pub kind: PlanKind,
    /// Machines that the change makes outdated, or causes to be replaced in another way.
    pub replaced: usize,
    /// The same as `replaced`, but a Machine counts once for each step that replaces it.
    pub replacements: usize,
    /// The target of `--to-version`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to_version: Option<String>,
    pub updated_in_place: usize,
    /// Machines that the change may reach, with an effect that cannot be known.
    pub unknown: usize,
    pub added: usize,
    /// Machines that are removed by scaling, or with their group.
    pub removed: usize,
    /// How many of `removed` are deleted with their group.
    pub deleted: usize,
    /// Machines that are outdated with or without the change.
    pub already_outdated: usize,
    /// Objects whose change the API server would refuse.
    pub refused: usize,
    /// Objects whose change the API server may refuse, depending on an object that was not read or
    /// on the release.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub may_be_refused: usize,
    pub clusters_changed: usize,
    pub clusters_added: usize,
    pub clusters_deleted: usize,
    /// Deleted groups that have Machines, or may have.
    pub groups_deleted: usize,
    /// Manifests that match no object, as `Kind namespace/name`.
    pub new_objects: Vec<String>,
    /// With `--base` or `--prune`: objects that the manifests no longer have, in the same form.
    pub deleted_objects: Vec<String>,
    #[serde(skip)]
    pub deleted_references: Vec<Reference>,
    /// Manifests of kinds that are not Cluster API's, or that belong to Clusters out of scope.
    pub skipped_objects: usize,
    #[serde(flatten)]
    pub unjudged: OtherInput,
    /// What the prediction takes for granted, such as who applies the manifests.
    pub assumptions: Vec<String>,
}

impl Fate {
    pub fn is_replacement(self) -> bool {
        matches!(self, Self::Replaced | Self::Unblocked | Self::Remediated)
    }
}

/// What `-f` holds besides the manifests that the rules judge.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OtherInput {
    /// With `--base`: objects that differ, and are of kinds that cannot affect a Machine.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub harmless_objects: usize,
    /// Without `--base`: objects of other kinds. Nothing shows whether they change.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub uncompared_objects: usize,
    /// Subfolders that hold manifests, and were not read because `-R` was not given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subfolders_left_out: Vec<String>,
    /// All the manifests of other kinds.
    #[serde(skip)]
    pub other_objects: usize,
}

impl GroupOutcome {
    /// Counts `machines` more with this fate. That is 0 where a provider does not report how many
    /// the group has.
    pub fn count(&mut self, fate: Fate, machines: usize) {
        if fate.is_replacement() {
            self.is_replaced = true;
            self.replaced += machines;
        }
        match fate {
            Fate::Unchanged | Fate::Replaced => {}
            Fate::Unblocked => self.unblocked += machines,
            Fate::Remediated => self.remediated += machines,
            Fate::UpdatedInPlace => self.updated_in_place += machines,
            Fate::AlreadyOutdated => self.already_outdated += machines,
            Fate::NoLongerOutdated { is_updated_in_place } => {
                self.no_longer_outdated += machines;
                if is_updated_in_place {
                    self.updated_in_place += machines;
                }
            }
            Fate::Unknown => {
                self.is_unknown = true;
                self.unknown += machines;
            }
        }
    }

    /// Caps the counts at the group's size, since a control plane of one is judged by two
    /// samples.
    pub fn capped_at_group_size(mut self) -> Self {
        let size = self.machines.unwrap_or(0);
        self.replaced = self.replaced.min(size);
        for count in [&mut self.updated_in_place, &mut self.unknown, &mut self.already_outdated] {
            *count = (*count).min(size - self.replaced);
        }
        self
    }

    pub fn is_change(&self) -> bool {
        self.is_replaced
            || self.is_unknown
            || self.is_deleted
            || self.is_new
            || self.no_longer_outdated > 0
    }
}

impl Totals {
    pub fn add(&mut self, group: &GroupOutcome) {
        self.replaced += group.replaced;
        self.updated_in_place += group.updated_in_place;
        self.unknown += group.unknown;
        self.added += group.added;
        self.removed += group.removed;
        self.already_outdated += group.already_outdated;
        if group.is_deleted {
            self.deleted += group.removed;
            self.groups_deleted += usize::from(group.machines != Some(0));
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
