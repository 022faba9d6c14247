//! `plan -f`: what applying manifests would write.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::appliers;
use super::apply::{self, Applied};
use super::manifest::{self, Manifest, Manifests};
use super::{FieldEdit, ObjectEdit, Proposal};
use crate::analysis::{Code, Finding, Severity, Subject, Uncertainty};
use crate::model::{ClusterId, Fleet};
use crate::rules::{self, Options};
use crate::schema::{defaults, kinds};
use crate::store::{GapCause, Lookup, Object, Scope};
use crate::tree::path::Path;
use crate::tree::{json, opaque};

struct Proposing<'a> {
    fleet: &'a Fleet<'a>,
    scope: &'a Scope,
    options: &'a Options,
    field_manager: Option<&'a str>,
    assumptions: BTreeSet<String>,
    proposal: Proposal,
}

pub fn files(fleet: &Fleet, scope: &Scope, options: &Options, manifests: &Manifests) -> Proposal {
    let findings = Vec::from_iter(rules::skipped_files("-f", manifests.skipped_files));
    let proposal = Proposal { skipped_objects: manifests.skipped, findings, ..Proposal::default() };
    let field_manager = manifests.field_manager.as_deref();
    let mut proposing = Proposing { fleet, scope, options, field_manager, assumptions: BTreeSet::new(), proposal };
    manifests.objects.iter().for_each(|manifest| proposing.add(manifest));
    Proposal { assumptions: proposing.assumptions.into_iter().collect(), ..proposing.proposal }
}

impl Proposing<'_> {
    fn add(&mut self, manifest: &Manifest) {
        let object = &manifest.object;
        if opaque::is_placeholder(&object.name) || opaque::is_placeholder(&object.namespace) {
            self.remark(manifest, Code::NotPredicted, "is not predicted: its name is encrypted or not yet expanded");
            return self.proposal.unnamed.push(object.clone());
        }
        let live = self.fleet.store.lookup(&object.namespace, &object.reference());
        let cluster = cluster_of(live.found().map_or(object, |live| live));
        if !self.is_in_scope(object, cluster.as_ref()) {
            return self.proposal.skipped_objects += 1;
        }
        match live.and_then(|live| Ok((live, live.value()?))) {
            Lookup::Found((live, stored)) => self.update(manifest, live, stored, cluster),
            Lookup::Unknown(gap) if gap.cause != GapCause::NotExported => {
                self.remark(manifest, Code::Unreadable, &format!("is not planned: {gap}"));
            }
            Lookup::Unknown(_) | Lookup::Missing => self.create(manifest),
        }
    }

    fn is_in_scope(&self, object: &Object, cluster: Option<&ClusterId>) -> bool {
        // Templates and classes can serve several Clusters, whichever of them owns them.
        let is_shared = object.kind.is_template() || object.kind == kinds::CLUSTER_CLASS;
        let is_elsewhere = !is_shared && self.scope.is_narrowed() && cluster.is_some_and(|id| !self.fleet.has(id));
        self.scope.has_namespace(&object.namespace) && !is_elsewhere
    }

    fn update(&mut self, manifest: &Manifest, live: &Arc<Object>, stored: Value, cluster: Option<ClusterId>) {
        let installation = self.options.installation;
        let release = if live.kind.is_core() { installation.core } else { installation.control_plane }.releases.max;
        let Applied { applier, before, after, mut fields, obstacle, is_reverted, assumption, findings } =
            apply::apply(self.fleet.store, manifest, live, stored, self.field_manager, release);
        self.assumptions.insert(assumption);
        self.proposal.findings.extend(findings);
        // Any default, and any field of an autoscaler's, is open in these ways. Only those that can replace are told.
        fields.retain(|FieldEdit { difference, uncertainty }| {
            !matches!(uncertainty, Some(Uncertainty::OwnerUnrecorded | Uncertainty::ChangedByHand))
                || rules::may_replace(&live.kind, &after, &difference.path)
        });
        if fields.is_empty() {
            return;
        }
        let marked = |marks| [&manifest.value, &before].into_iter().find_map(|it| appliers::find_mark(marks, it));
        if let Some(mark) = marked(applier.marks.skip) {
            return self.remark(manifest, Code::NotApplied, &format!("differs, and stays as it is because of {mark}"));
        }
        let (file, is_forced) = (Some(manifest.file.clone()), marked(applier.marks.remake).is_some());
        if live.kind == kinds::CLUSTER_CLASS {
            let elsewhere = "may also be used by Clusters in other namespaces; -A takes them in";
            self.proposal.findings.push(finding(manifest, Code::NotPredicted, elsewhere).severity(Severity::Info));
        }
        let edit = ObjectEdit::new(live, cluster, [before, after], fields);
        self.proposal.edits.push(ObjectEdit { file, obstacle, is_reverted, is_forced, ..edit });
    }

    fn create(&mut self, manifest: &Manifest) {
        self.proposal.new_objects.push(manifest.title());
        let kind = &manifest.object.kind;
        // A Machine is made as its manifest says, and so is never outdated.
        if *kind == kinds::MACHINE {
            return;
        }
        let mut value = manifest.value.clone();
        manifest::replace_placeholders(&mut Path::default(), &mut value["spec"], None, &mut Vec::new());
        defaults::fill(kind, &mut value, None);
        json::take(&mut value, "metadata.generation");
        self.proposal.created.push(manifest.object.with(&value));
    }

    fn remark(&mut self, manifest: &Manifest, code: Code, predicate: &str) {
        self.proposal.findings.push(finding(manifest, code, predicate));
    }
}

fn cluster_of(object: &Object) -> Option<ClusterId> {
    let name = if object.kind == kinds::CLUSTER { object.name.clone() } else { object.links().cluster? };
    Some(ClusterId { namespace: object.namespace.clone(), name })
}

fn finding(manifest: &Manifest, code: Code, predicate: &str) -> Finding {
    Finding::new(code, Subject::Fleet, format!("{} {predicate}.", manifest.title())).about(&manifest.object.reference())
}
