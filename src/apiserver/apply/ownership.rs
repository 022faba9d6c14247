//! Who applies a manifest and who owns what, and so which of the fields that it leaves out go.

use serde_json::Value;

use super::merge;
use super::part::applied_part;
use super::shape::MergeShape;
use crate::apiserver::appliers::{
    self, Applier, CLIENT_SIDE_MANAGER as CLIENT_SIDE, Conflicts, TakesOver, Way,
};
use crate::model::GitOpsTool;
use crate::model::managers::ManagedFieldsEntry;
use crate::schema::kinds::{Api, GroupKind};
use crate::schema::{convert, keys};
use crate::tree::json;

const HELM_RELEASE_NAME: &str = "meta.helm.sh/release-name";

/// Which fields of an object its applier owns, and which the other managers own. Each part is in
/// the manifest's API version.
pub struct FieldOwnership<'a> {
    pub applier: &'static Applier,
    pub manager: String,
    /// What the applier wrote before, and what it takes over. None where that is not recorded.
    pub own: Option<Vec<Value>>,
    /// Whether `own` is by the record of an update, which holds the CRD's defaults too.
    pub may_hold_defaults: bool,
    pub others: Vec<OwnedPart<'a>>,
    /// The manifest overwrites the object, and only controllers write their fields again.
    is_replacing: bool,
}

/// An entry of `managedFields`, and the values of the fields that it owns.
pub type OwnedPart<'a> = (&'a ManagedFieldsEntry, Value);

/// What a stored object records of who wrote it.
pub struct OwnershipRecords<'a> {
    pub kind: &'a GroupKind,
    pub stored: &'a Value,
    pub entries: &'a [ManagedFieldsEntry],
    /// The tool that the object's labels and annotations name.
    pub marked_by: Option<GitOpsTool>,
    /// The manifest's API version, if the object can be converted to it.
    pub api: Option<Api>,
}

impl<'a> OwnershipRecords<'a> {
    /// `requested` is the field manager that the user named.
    pub fn ownership(&self, manifest: &Value, requested: Option<&str>) -> FieldOwnership<'a> {
        let mut others: Vec<OwnedPart> =
            self.entries.iter().map(|entry| (entry, self.owned_by(entry))).collect();
        let found =
            self.position_of_applier(&others, manifest, requested).map(|at| others.remove(at));
        let (applier, manager) = self.applier(found.as_ref().map(|(entry, _)| *entry), requested);
        let has_mark = |marks| appliers::find_mark(marks, manifest, self.stored).is_some();
        let is_replacing = has_mark(applier.marks.replace);

        let mut own = Vec::new();
        let mut may_hold_defaults = false;
        if let (Way::ClientSide, Some(last_applied)) = (applier.way, self.last_applied()) {
            own.push(last_applied);
        } else if let Some((entry, part)) = found {
            may_hold_defaults = !entry.is_apply();
            own.push(part);
        }
        let is_recorded = !self.entries.is_empty() || (!own.is_empty() && !is_replacing);

        let takes_over = !has_mark(applier.marks.take_nothing_over);
        let mut remaining = Vec::new();
        for (entry, part) in others {
            let is_overwritten = is_replacing && !entry.is_written_by_controller();
            if is_overwritten || (takes_over && is_taken_over(entry, applier)) {
                own.push(part);
            } else {
                remaining.push((entry, part));
            }
        }
        let own = is_recorded.then_some(own);
        FieldOwnership { applier, manager, own, may_hold_defaults, others: remaining, is_replacing }
    }

    /// The applier and its field manager. `recorded` is its entry, if the object has one.
    fn applier(
        &self,
        recorded: Option<&ManagedFieldsEntry>,
        requested: Option<&str>,
    ) -> (&'static Applier, String) {
        if let Some(entry) = recorded {
            return (Applier::of(tool_behind(entry), entry.is_apply()), entry.manager.clone());
        }
        match requested {
            Some(name) => {
                (Applier::of(GitOpsTool::of_manager(name), name != CLIENT_SIDE), name.to_owned())
            }
            None => (Applier::of(self.marked_by, false), CLIENT_SIDE.to_owned()),
        }
    }

    /// Which of `parts` is the applier's: that of the tool which the object names, or else the
    /// nearest to `manifest`.
    fn position_of_applier(
        &self,
        parts: &[OwnedPart],
        manifest: &Value,
        requested: Option<&str>,
    ) -> Option<usize> {
        let mut candidates = Vec::new();
        for (at, (entry, part)) in parts.iter().enumerate() {
            let is_candidate = match requested {
                Some(name) => name == entry.manager,
                None => applies_manifests(entry),
            };
            if is_candidate {
                let is_named = self.marked_by.is_some() && tool_behind(entry) == self.marked_by;
                let nearness = shared_fields(part, manifest);
                candidates.push(((is_named, nearness, entry.is_apply(), entry.time), at));
            }
        }
        candidates.into_iter().max().map(|(_, at)| at)
    }

    /// What the entry owns. Its paths are those of the API version that it wrote with.
    fn owned_by(&self, entry: &ManagedFieldsEntry) -> Value {
        let mut live = self.stored.clone();
        if let Some(api) = Api::of(&entry.api_version) {
            convert::object(self.kind, &mut live, api, None);
        }
        let mut part = entry.fields.part_of(&live);
        json::set(&mut part, "apiVersion", live["apiVersion"].take());
        self.in_manifest_version(part)
    }

    fn last_applied(&self) -> Option<Value> {
        let annotation = self.stored["metadata"]["annotations"][keys::LAST_APPLIED].as_str()?;
        serde_json::from_str(annotation).ok().map(|object| self.in_manifest_version(object))
    }

    fn in_manifest_version(&self, mut object: Value) -> Value {
        if let Some(api) = self.api {
            convert::object(self.kind, &mut object, api, None);
        }
        applied_part(&object)
    }
}

/// Whether the entry's manager applies whole manifests. The others write single fields.
fn applies_manifests(entry: &ManagedFieldsEntry) -> bool {
    let is_tool = entry.is_apply() || tool_behind(entry).is_some() || is_client_side(entry);
    is_tool
        && !entry.is_written_by_controller()
        && (entry.writes_spec() || tool_behind(entry).is_some())
}

/// A program that embeds Helm or Argo CD has a name of its own, and is known by what it stamps.
fn tool_behind(entry: &ManagedFieldsEntry) -> Option<GitOpsTool> {
    if let Some(tool) = GitOpsTool::of_manager(&entry.manager) {
        return Some(tool);
    }
    if entry.owns_annotation(HELM_RELEASE_NAME) && !is_client_side(entry) {
        return Some(GitOpsTool::Helm);
    }
    entry.owns_annotation(keys::ARGO_TRACKING_ID).then_some(GitOpsTool::ArgoCd)
}

fn is_client_side(entry: &ManagedFieldsEntry) -> bool {
    !entry.is_apply() && (entry.manager == CLIENT_SIDE || entry.owns_annotation(keys::LAST_APPLIED))
}

fn is_taken_over(entry: &ManagedFieldsEntry, applier: &Applier) -> bool {
    match applier.takes_over {
        TakesOver::Nothing => false,
        TakesOver::ClientSideFields => is_client_side(entry),
        TakesOver::FieldsOf(names) => {
            !entry.is_scale_subresource()
                && names.iter().any(|name| entry.manager.starts_with(name))
        }
    }
}

/// How many of the values that `part` owns have a place in `manifest`.
fn shared_fields(part: &Value, manifest: &Value) -> usize {
    let Some(fields) = part.as_object() else { return 1 };
    let mut count = 0;
    for (name, field) in fields {
        if let Some(in_manifest) = manifest.get(name) {
            count += shared_fields(field, in_manifest);
        }
    }
    count
}

impl FieldOwnership<'_> {
    /// The applied part of the object once `wanted` is applied to `present`.
    pub fn merge(&self, shape: &MergeShape, present: &Value, wanted: &Value) -> Value {
        let (live, manifest) = (Some(present), Some(wanted));
        let own = Vec::from_iter(self.own.iter().flatten());
        let merged = if self.applier.is_server_side() || self.is_replacing {
            let others = Vec::from_iter(self.others.iter().map(|(_, part)| part));
            merge::server_side(shape, live, manifest, &own, &others)
        } else {
            merge::client_side(live, manifest, own.first().copied())
        };
        merged.unwrap_or_default()
    }

    pub fn assumption(&self) -> String {
        let Self { applier: Applier { title, way, .. }, manager, .. } = self;
        if self.own.is_none() {
            return "Some objects do not record who owns their fields, so a field that a manifest \
                    leaves out is not predicted; export with --show-managed-fields."
                .to_owned();
        }
        let how = match way {
            _ if self.is_replacing => format!("as {manager}, which overwrites the object whole"),
            Way::ClientSide => format!("client-side as {manager}"),
            Way::BetweenManifests => format!(
                "as {manager}, which overwrites a field that another manager changed only if the \
                 chart changed it too"
            ),
            Way::ServerSide(Conflicts::Forced) => {
                format!("server-side as {manager}, with conflicts forced")
            }
            Way::ServerSide(Conflicts::Fail) => {
                format!("server-side as {manager}, with conflicts not forced")
            }
        };
        format!("Applied by {title}, {how}. If that is wrong, set --field-manager.")
    }
}
