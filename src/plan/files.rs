//! `plan -f`: applies manifests to a copy of the store.

mod attribution;

use std::collections::{BTreeMap, BTreeSet};

use super::apply::{self, Applied};
use super::manifest::{Manifest, Manifests};
use super::{refusals, topology};
use crate::model::{ClusterId, Fleet};
use crate::report::{Code, Edit, Effect, Finding, Plan, Report, Severity};
use crate::rules::{self, Options};
use crate::schema::defaults;
use crate::schema::kinds::{self, GroupKind};
use crate::store::{GapCause, Lookup, Scope, Store};
use crate::tree::{json, opaque};

/// An applied manifest, and whether the server takes it.
struct Edited {
    applied: Applied,
    refusal: Option<String>,
    /// The Cluster that the object says it belongs to.
    cluster: Option<String>,
}

/// All that the manifests do, before any verdict is asked for.
struct Outcome<'a> {
    store: Store,
    /// By namespace.
    edited: BTreeMap<&'a str, Vec<Edited>>,
    /// Manifests whose name or namespace is not yet expanded.
    unnamed: Vec<&'a Manifest>,
    new: Vec<&'a Manifest>,
    findings: Vec<Finding>,
    plan: Plan,
}

pub fn files(store: &Store, scope: &Scope, options: &Options, manifests: &Manifests) -> Report {
    let mut report = rules::report(store, scope, options);
    report.findings.iter_mut().for_each(|finding| finding.preexisting = true);
    let before = Fleet::new(store, scope);
    let plan = Plan { skipped_objects: manifests.skipped, ..Plan::default() };
    let mut outcome =
        Outcome { store: store.clone(), edited: BTreeMap::new(), unnamed: vec![], new: vec![], findings: vec![], plan };
    let mut assumptions = BTreeSet::new();
    for manifest in &manifests.objects {
        assumptions.extend(outcome.apply(
            manifest,
            (store, &before),
            scope,
            options,
            manifests.field_manager.as_deref(),
        ));
    }
    outcome.plan.assumptions = assumptions.into_iter().collect();

    let Outcome { store: changed, edited, unnamed, new, findings, mut plan } = outcome;
    let after = Fleet::new(&changed, scope);
    let changes = attribution::Changes { store: &changed, edited: &edited, unnamed: &unnamed, new: &new, options };
    for told in &mut report.clusters {
        let id = ClusterId { namespace: told.namespace.clone(), name: told.name.clone() };
        let explained = changes.may_reach(&id).then(|| changes.explain(&after.cluster(&id), told, &mut plan)).flatten();
        *told = explained.unwrap_or_else(|| super::compare(told, told.clone()));
    }
    report.findings.extend(findings);
    report.findings.sort_by_key(|finding| finding.severity.rank());
    let may_replace = |edit: &Edit| matches!(edit.effect, Effect::NotPredicted | Effect::Replace);
    super::conclude(report, plan, |_, group| group.edits.iter().any(may_replace))
}

impl<'a> Outcome<'a> {
    /// Gives what was assumed about the applier, if the manifest matches an object.
    fn apply(
        &mut self,
        manifest: &'a Manifest,
        (store, fleet): (&Store, &Fleet),
        scope: &Scope,
        options: &Options,
        manager: Option<&str>,
    ) -> Option<String> {
        let (object, reference) = (&manifest.object, manifest.object.reference());
        if opaque::is_placeholder(&object.name) || opaque::is_placeholder(&object.namespace) {
            let message = format!("{} is not predicted: its name is encrypted or not yet expanded.", manifest.title());
            self.findings.push(Finding::new(Code::NotPredicted, message).about(&reference));
            self.unnamed.push(manifest);
            return None;
        }
        let live = store.lookup(&object.namespace, &reference);
        let cluster = if object.kind == kinds::CLUSTER {
            Some(object.name.clone())
        } else {
            live.found().map_or(object, |it| it).links().cluster
        };
        let id = cluster.map(|name| ClusterId { namespace: object.namespace.clone(), name });
        // Templates and classes can serve several Clusters, whichever of them owns them.
        let is_shared = object.kind.is_template() || object.kind == kinds::CLUSTER_CLASS;
        let is_narrowed = scope.cluster.is_some() || scope.selector.is_some();
        let is_elsewhere = id.as_ref().is_some_and(|id| !is_shared && is_narrowed && !fleet.has(id));
        if is_elsewhere || !scope.has_namespace(&object.namespace) {
            self.plan.skipped_objects += 1;
            return None;
        }
        match live.and_then(|live| Ok((live, live.value()?))) {
            Lookup::Found((live, value)) => {
                let installation = options.installation;
                let release =
                    if live.kind.is_core() { installation.core } else { installation.control_plane }.releases.max;
                let mut applied = apply::apply(store, manifest, live, value, manager, release);
                self.findings.append(&mut applied.findings);
                let assumption = applied.assumption.clone();
                self.admit(manifest, applied, fleet, id, options);
                return Some(assumption);
            }
            Lookup::Unknown(gap) if gap.cause != GapCause::NotExported => {
                let message = format!("{} is not planned: {}.", manifest.title(), rules::describe_gap(&gap));
                self.findings.push(Finding::new(Code::Unreadable, message).about(&reference));
            }
            _ => self.add(manifest, id.is_some_and(|id| fleet.has(&id))),
        }
        None
    }

    fn add(&mut self, manifest: &'a Manifest, is_in_known_cluster: bool) {
        let kind: &GroupKind = &manifest.object.kind;
        self.plan.new_objects.push(manifest.title());
        if kind.is_template()
            || *kind == kinds::CLUSTER_CLASS
            || is_in_known_cluster && kinds::MEMBERS.contains(kind) && *kind != kinds::MACHINE
        {
            let mut value = manifest.value.clone();
            super::manifest::replace_placeholders(&mut Default::default(), &mut value["spec"], None, &mut Vec::new());
            defaults::fill(kind, &mut value, None);
            json::take(&mut value, "metadata.generation");
            self.store.insert(manifest.object.with(&value));
            self.new.push(manifest);
        }
    }

    fn admit(
        &mut self,
        manifest: &'a Manifest,
        applied: Applied,
        fleet: &Fleet,
        id: Option<ClusterId>,
        options: &Options,
    ) {
        if applied.differences.is_empty() && applied.open.is_empty() {
            return;
        }
        let reference = applied.live.reference();
        let cluster = id.as_ref().filter(|_| applied.live.kind == kinds::CLUSTER).map(|id| fleet.cluster(id));
        let refusal = match &cluster {
            Some(cluster) => {
                let class = topology::class_of(&self.store, cluster);
                refusals::of_cluster(&applied, cluster, class.as_ref(), options.installation.core.releases.max)
            }
            None => refusals::of_object(&applied),
        };
        if applied.live.kind == kinds::CLUSTER_CLASS {
            let message =
                format!("{} may also be used by Clusters in other namespaces; -A takes them in.", manifest.title());
            self.findings.push(Finding::new(Code::NotPredicted, message).about(&reference).severity(Severity::Info));
        }
        if refusal.is_none() && !applied.is_reverted && !applied.live.kind.kind.ends_with("MachineTemplate") {
            self.store.insert(applied.live.with(&applied.after));
            cluster.iter().for_each(|cluster| topology::propagate(&applied, cluster, &mut self.store));
        }
        self.edited.entry(&manifest.object.namespace).or_default().push(Edited {
            applied,
            refusal,
            cluster: id.map(|id| id.name),
        });
    }
}
