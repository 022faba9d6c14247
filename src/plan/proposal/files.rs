//! `plan -f`: what applying manifests would write.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::classes;
use super::manifests::Manifests;
use super::writes::Proposal;
use crate::analysis::{Code, Finding, PlanKind, Subject, Uncertainty};
use crate::apiserver::appliers::{self, APPLIERS, Applier, Mark, Marks};
use crate::apiserver::apply::{self, Applied};
use crate::apiserver::{FieldEdit, Manifest, Server, Timing, Write, cluster_of, manifest};
use crate::model::{ClusterId, Fleet, GitOpsOwner};
use crate::rules::{self, Options};
use crate::schema::kinds;
use crate::store::{GapCause, Lookup, Object, Scope, Store};
use crate::tree::opaque;

const BASE_ASSUMPTION: &str = "The old manifests are applied and settled, and what leaves them is deleted. Drift from them, and \
                               a rollout that is under way, cannot be seen.";

/// What tells which objects the manifests no longer have.
pub enum Earlier<'a> {
    Nothing,
    Base(&'a Manifests),
    Pruned(GitOpsOwner, Vec<Arc<Object>>),
}

struct Proposing<'a> {
    fleet: &'a Fleet<'a>,
    scope: &'a Scope,
    options: &'a Options,
    field_manager: Option<&'a str>,
    /// Those of the classes that Clusters in scope name, before or after.
    class_namespaces: BTreeSet<String>,
    with_classes: Option<Store>,
    assumptions: BTreeSet<String>,
    proposal: Proposal,
}

pub fn files(
    fleet: &Fleet,
    scope: &Scope,
    options: &Options,
    manifests: &Manifests,
    earlier: Earlier,
) -> Proposal {
    let findings = Vec::from_iter(rules::skipped_files("-f", manifests.skipped_files));
    let proposal = Proposal {
        kind: PlanKind::Files,
        skipped_objects: manifests.skipped,
        findings,
        ..Proposal::default()
    };
    let field_manager = manifests.field_manager.as_deref();
    let mut proposing = Proposing {
        fleet,
        scope,
        options,
        field_manager,
        class_namespaces: classes::namespaces(fleet, scope, manifests),
        with_classes: None,
        assumptions: BTreeSet::new(),
        proposal,
    };
    match earlier {
        Earlier::Nothing => proposing.add_all(&manifests.objects),
        Earlier::Base(base) => proposing.add_changes(base, manifests),
        Earlier::Pruned(owner, pruned) => {
            proposing.add_all(&manifests.objects);
            pruned.iter().for_each(|object| {
                proposing.delete(object, None, &[Applier::of(Some(owner.tool), true)])
            });
            proposing.assumptions.insert(format!(
                "These are all the manifests of {owner}, which deletes what leaves them."
            ));
        }
    }
    let unseen = classes::users_out_of_sight(fleet, scope, &proposing.proposal);
    proposing.proposal.findings.extend(unseen);
    Proposal { assumptions: proposing.assumptions.into_iter().collect(), ..proposing.proposal }
}

impl Proposing<'_> {
    /// Who applies the manifests is not known, so the marks of every applier count.
    fn add_changes(&mut self, base: &Manifests, manifests: &Manifests) {
        (self.proposal.kind, self.field_manager) =
            (PlanKind::Base, Some(appliers::CLIENT_SIDE_MANAGER));
        let mut old: BTreeMap<_, &Manifest> =
            base.objects.iter().map(|it| (it.identity(), it)).collect();
        self.add_all(
            manifests
                .objects
                .iter()
                .filter(|it| old.remove(&it.identity()).is_none_or(|old| old.value != it.value)),
        );
        for Manifest { object, file, .. } in old.into_values() {
            let stored = self.fleet.store.get(&object.kind, &object.namespace, &object.name);
            stored.into_iter().for_each(|it| self.delete(it, Some(file), &APPLIERS.each_ref()));
        }
        self.assumptions = [BASE_ASSUMPTION.to_owned()].into();
    }

    fn delete(&mut self, object: &Arc<Object>, file: Option<&String>, appliers: &[&Applier]) {
        if !self.is_in_scope(object, cluster_of(object).as_ref()) {
            return;
        }
        let stored = object.value().unwrap_or_default();
        match appliers.iter().find_map(|applier| appliers::find_mark(applier.marks.keep, &stored)) {
            Some(mark) => self.remark(
                object,
                Code::NotApplied,
                &format!("leaves the manifests, and stays because of {mark}"),
            ),
            None => {
                self.proposal.writes.push(Write { file: file.cloned(), ..Write::delete(object) })
            }
        }
    }

    /// A Cluster's variables are defaulted by the class that comes with it, so classes go first.
    fn add_all<'m>(&mut self, manifests: impl IntoIterator<Item = &'m Manifest>) {
        let (classes, others): (Vec<_>, Vec<_>) =
            manifests.into_iter().partition(|it| it.object.kind == kinds::CLUSTER_CLASS);
        for manifest in &classes {
            self.add(manifest);
        }
        if !classes.is_empty() {
            let server =
                Server { fleet: self.fleet, options: self.options, timing: Timing::AtOnce };
            self.with_classes = Some(server.admit(&self.proposal.writes).0);
        }
        for manifest in others {
            self.add(manifest);
        }
    }

    fn store(&self) -> &Store {
        self.with_classes.as_ref().unwrap_or(self.fleet.store)
    }

    fn add(&mut self, manifest: &Manifest) {
        let object = &manifest.object;
        // Two sets of manifests are expanded alike.
        let is_unnamed =
            opaque::is_placeholder(&object.name) || opaque::is_placeholder(&object.namespace);
        if is_unnamed && self.proposal.kind != PlanKind::Base {
            self.remark(
                object,
                Code::NotPredicted,
                "is not predicted: its name is encrypted or not yet expanded",
            );
            return self.proposal.unnamed.push(object.clone());
        }
        let live = self.fleet.store.lookup(&object.namespace, &object.reference());
        let cluster = cluster_of(live.found().map_or(object, |live| live));
        if !self.is_in_scope(object, cluster.as_ref()) {
            return self.proposal.skipped_objects += 1;
        }
        match live.and_then(|live| Ok((live, live.value()?))) {
            Lookup::Found((live, stored)) => self.update(manifest, live, stored),
            Lookup::Unknown(gap) if gap.cause != GapCause::NotExported => {
                self.remark(&manifest.object, Code::Unreadable, &format!("is not planned: {gap}"));
            }
            Lookup::Unknown(_) | Lookup::Missing => {
                let write = apply::create(self.store(), manifest);
                self.proposal.writes.push(write);
            }
        }
    }

    fn is_in_scope(&self, object: &Object, cluster: Option<&ClusterId>) -> bool {
        // Templates and classes can serve several Clusters, whichever of them owns them.
        let is_shared = object.kind.is_template() || object.kind == kinds::CLUSTER_CLASS;
        let is_elsewhere =
            !is_shared && self.scope.is_narrowed() && cluster.is_some_and(|id| !self.fleet.has(id));
        let is_of_classes = is_shared && self.class_namespaces.contains(&object.namespace);
        is_of_classes || self.scope.has_namespace(&object.namespace) && !is_elsewhere
    }

    fn update(&mut self, manifest: &Manifest, live: &Arc<Object>, stored: Value) {
        let installation = self.options.installation;
        let controller =
            if live.kind.is_core() { installation.core } else { installation.control_plane };
        let release = controller.releases.max;
        let Applied { applier, mut write, assumption, findings } =
            apply::update(self.store(), manifest, live, stored, self.field_manager, release);
        self.assumptions.insert(assumption);
        self.proposal.findings.extend(findings);
        write.fields.retain(|field| is_worth_reporting(live, &write.after, field));
        if write.fields.is_empty() {
            return;
        }
        let appliers = if self.proposal.kind == PlanKind::Base {
            &APPLIERS[..]
        } else {
            std::slice::from_ref(applier)
        };
        let holders = [&manifest.value, &write.before];
        let marked = |which: fn(&Marks) -> &[Mark]| {
            appliers.iter().find_map(|it| {
                holders.iter().find_map(|holder| appliers::find_mark(which(&it.marks), holder))
            })
        };
        if let Some(mark) = marked(|marks| marks.skip) {
            let predicate = format!("differs, and stays as it is because of {mark}");
            return self.remark(&manifest.object, Code::NotApplied, &predicate);
        }
        write.is_forced = marked(|marks| marks.remake).is_some();
        self.proposal.writes.push(write);
    }

    fn remark(&mut self, object: &Object, code: Code, predicate: &str) {
        self.proposal.findings.push(finding(object, code, predicate));
    }
}

/// Every default, and every field that an autoscaler sets, looks like a field of an unknown owner
/// or one changed by hand. Such a field is reported only if it could replace Machines.
fn is_worth_reporting(object: &Object, after: &Value, field: &FieldEdit) -> bool {
    use Uncertainty::{ChangedByHand, OwnerUnrecorded};
    if !matches!(field.uncertainty, Some(OwnerUnrecorded | ChangedByHand)) {
        return true;
    }
    let path = &field.difference.path;
    if object.kind == kinds::CLUSTER_CLASS {
        return path.is_under("spec.patches") && !path.is_inside_element();
    }
    rules::may_replace(&object.kind, after, path)
}

fn finding(object: &Object, code: Code, predicate: &str) -> Finding {
    Finding::new(code, Subject::Fleet, format!("{} {predicate}.", manifest::title(object)))
        .about(&object.reference())
}
