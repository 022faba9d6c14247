//! Turns the texts of one revision into its manifests, in two steps: `parse` finds the objects, and
//! `build` applies what Flux would do to them, gives each a namespace and validates it.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::namespaces::NamespaceResolver;
use super::repairs;
use crate::apiserver::Manifest;
use crate::plan::Manifests;
use crate::plan::proposal::flux::{FluxBuilder, Matching};
use crate::plan::proposal::{BaseFault, FiledObject};
use crate::schema::references::Reference;
use crate::source::documents::{Document, DocumentContent, ENCRYPTED, ParsedFiles};
use crate::source::files::InputFile;
use crate::source::kustomize::{self, Kustomizations};
use crate::store::{Nameless, Object};
use crate::tree::json;
use crate::tree::path::Path;
use crate::tree::yaml::AliasBudget;

/// Each fault costs another parse of its file, to find its line.
const MAX_FAULTS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RevisionSide {
    /// A fault in the old manifests is only noted, since the change may be the one that fixes it.
    Old,
    /// A fault in the new manifests is an error.
    New,
}

/// The objects of a revision as they are written in its files.
pub struct ParsedRevision<'a> {
    side: RevisionSide,
    pub objects: Vec<FiledObject>,
    /// The document of each of `objects`.
    documents: Vec<Document<'a>>,
    /// `build` completes these. Until then they hold only the faults and the files left out.
    manifests: Manifests,
}

impl<'a> ParsedRevision<'a> {
    pub fn parse(
        texts: &'a [InputFile],
        kustomizations: Kustomizations,
        side: RevisionSide,
    ) -> Result<Self> {
        let mut manifests = Manifests { unlisted: kustomizations.unlisted, ..Manifests::default() };
        for (file, why) in kustomizations.unrendered {
            manifests.unrendered.push((file, why.to_string()));
        }
        let mut revision = Self { side, objects: Vec::new(), documents: Vec::new(), manifests };

        let (mut contents, mut budget) = (ParsedFiles::default(), AliasBudget::default());
        for text in texts {
            if let Err(error) = contents.add(text, &mut budget) {
                revision.add_fault(BaseFault { message: error.to_string(), hides_object: true })?;
            }
        }
        for text in contents.skipped_files {
            revision.manifests.skipped_files.insert(text.name.clone(), text.content.clone());
        }
        for document in contents.documents {
            if let Some(object) = revision.object_of(&document)? {
                revision.objects.push(FiledObject { object, file: document.file().to_owned() });
                revision.documents.push(document);
            }
        }
        Ok(revision)
    }

    /// Returns None for a document that the plan goes on without.
    fn object_of(&mut self, document: &Document) -> Result<Option<Arc<Object>>> {
        let file = document.file();
        let Nameless { kind, fault } = match &document.content {
            DocumentContent::Snapshot(_) => {
                bail!("{file} is a snapshot; give it to --from, and manifests to -f or --base")
            }
            DocumentContent::Encrypted => bail!("{}: {ENCRYPTED}", start_of(document)),
            DocumentContent::Object(object) => return Ok(Some(object.clone())),
            DocumentContent::Nameless(nameless) => nameless,
        };
        let mut repaired = None;
        if let Some(kind) = kind {
            if kind.group == kustomize::GROUP {
                let why = "it is a kustomization".to_owned();
                self.manifests.unrendered.push((start_of(document), why));
                return Ok(None);
            }
            if !kind.is_plannable() {
                return Ok(named_by_generate_name(&document.json));
            }
            repaired = repairs::with_kind(&document.json, kind);
        }
        let message = format!("{}: {fault}", start_of(document));
        self.add_fault(BaseFault { message, hides_object: repaired.is_none() })?;
        Ok(repaired)
    }

    /// When the old revision is built, `new` has the manifests from which its faults are repaired.
    pub fn build(
        mut self,
        matching: Matching,
        namespaces: &NamespaceResolver,
        new: Option<&Manifests>,
    ) -> Result<Manifests> {
        let mut new_by_identity = HashMap::new();
        if let Some(new) = new {
            for manifest in &new.objects {
                new_by_identity.insert(manifest.identity(), manifest);
            }
        }
        let objects = std::mem::take(&mut self.objects);
        let mut flux = FluxBuilder::new(&objects, matching);
        let mut found = BTreeMap::new();
        for (filed, document) in objects.iter().zip(std::mem::take(&mut self.documents)) {
            for (object, build) in flux.build(filed) {
                if !object.kind.is_plannable() {
                    self.manifests.others.push(FiledObject { object, file: filed.file.clone() });
                    continue;
                }
                let namespace = namespaces
                    .namespace_of(&object)
                    .with_context(|| document.position(&Path::dotted("metadata.namespace")))?;
                let new_manifest = new_by_identity.get(&(&namespace, object.reference())).copied();
                let object = Object { namespace: namespace.clone(), ..Object::clone(&object) };
                if let Some(manifest) = self.validate(object, &document, new_manifest)? {
                    self.add_once(Manifest { flux: build, ..manifest }, new_manifest, &mut found)?;
                }
            }
        }
        let objects = found.into_values().collect();
        Ok(Manifests { objects, substituted: flux.substituted, ..self.manifests })
    }

    fn validate(
        &mut self,
        object: Object,
        document: &Document,
        new_manifest: Option<&Manifest>,
    ) -> Result<Option<Manifest>> {
        let (path, fault) = match Manifest::new(object.clone(), document.file()) {
            Ok(manifest) => return Ok(Some(manifest)),
            Err(wrong) => wrong,
        };
        let message =
            format!("{}: {path} of {} {fault}", document.position(&path), object.reference());
        let repaired = repairs::with_valid_fields(object, document.file(), new_manifest);
        self.add_fault(BaseFault { message, hides_object: repaired.is_none() })?;
        Ok(repaired)
    }

    /// Two manifests of one object have to agree. If two old ones differ, either may have been
    /// applied, so the one that is kept is one that the change would alter.
    fn add_once(
        &mut self,
        manifest: Manifest,
        new_manifest: Option<&Manifest>,
        found: &mut BTreeMap<(String, Reference), Manifest>,
    ) -> Result<()> {
        let identity = (manifest.object.namespace.clone(), manifest.object.reference());
        if let Some(first) = found.get(&identity) {
            if without_namespace(first) == without_namespace(&manifest) {
                return Ok(());
            }
            let message = self.describe_conflict(first, &manifest);
            self.add_fault(BaseFault { message, hides_object: false })?;
            if let Some(new_manifest) = new_manifest
                && without_namespace(new_manifest) == without_namespace(&manifest)
            {
                return Ok(());
            }
        }
        found.insert(identity, manifest);
        Ok(())
    }

    fn describe_conflict(&self, first: &Manifest, second: &Manifest) -> String {
        let places = if first.file == second.file {
            format!("twice in {}", first.file)
        } else {
            format!("in both {} and {}", first.file, second.file)
        };
        let advice = match (self.side, self.manifests.unrendered.is_empty()) {
            (RevisionSide::Old, _) => "",
            (RevisionSide::New, true) => "; leave one out",
            (RevisionSide::New, false) => {
                "; if one is a patch, plan the output of kubectl kustomize"
            }
        };
        format!("{} is {places}, and the manifests differ{advice}", first.title())
    }

    fn add_fault(&mut self, fault: BaseFault) -> Result<()> {
        if self.side == RevisionSide::New || self.manifests.faults.len() == MAX_FAULTS {
            bail!(fault.message);
        }
        self.manifests.faults.push(fault);
        Ok(())
    }
}

/// Returns the file and the line at which the document starts.
fn start_of(document: &Document) -> String {
    document.position(&Path::default())
}

/// Two manifests are the same if one states the namespace that the other gets by default.
fn without_namespace(manifest: &Manifest) -> Value {
    let mut value = manifest.value.clone();
    json::take(&mut value, "metadata.namespace");
    value
}

/// An object that is not of Cluster API, such as a Job, may leave its name to the server.
fn named_by_generate_name(json: &[u8]) -> Option<Arc<Object>> {
    let mut value: Value = serde_json::from_slice(json).ok()?;
    let name = json::text(&value, "metadata.generateName").unwrap_or("(unnamed)").to_owned();
    json::set(&mut value, "metadata.name", name);
    if json::text(&value, "metadata.namespace").is_none() {
        json::take(&mut value, "metadata.namespace");
    }
    Object::parse(value.to_string().into(), None).ok().map(Arc::new)
}
