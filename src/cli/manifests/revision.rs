//! From the texts of one revision to its manifests.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;

use super::namespaces::Namespaces;
use super::repairs;
use crate::apiserver::Manifest;
use crate::plan::Manifests;
use crate::plan::proposal::flux::{Builder, Matching};
use crate::plan::proposal::{BaseFault, FiledObject};
use crate::schema::references::Reference;
use crate::source::documents::{Content, Contents, Document, ENCRYPTED};
use crate::source::files::Text;
use crate::source::kustomize::{self, Kustomizations};
use crate::store::{Nameless, Object};
use crate::tree::json;
use crate::tree::path::Path;
use crate::tree::yaml::AliasBudget;

/// Each costs a parse of its file to find its line.
const MOST_FAULTS: usize = 50;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A fault is noted, since the change may be the one that repairs it.
    Base,
    /// A fault is an error.
    Next,
}

/// The objects as they are written.
pub struct Revision<'a> {
    role: Role,
    pub objects: Vec<FiledObject>,
    /// The document of each of `objects`.
    documents: Vec<Document<'a>>,
    manifests: Manifests,
}

impl<'a> Revision<'a> {
    pub fn parse(texts: &'a [Text], kustomizations: Kustomizations, role: Role) -> Result<Self> {
        let Kustomizations { unrendered, unlisted } = kustomizations;
        let unrendered =
            unrendered.into_iter().map(|(file, why)| (file, why.to_string())).collect();
        let manifests = Manifests { unrendered, unlisted, ..Manifests::default() };
        let mut revision = Self { role, objects: Vec::new(), documents: Vec::new(), manifests };

        let (mut contents, mut budget) = (Contents::default(), AliasBudget::default());
        for text in texts {
            if let Err(error) = contents.add(text, &mut budget) {
                revision.fault(BaseFault { message: error.to_string(), hides_object: true })?;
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

    fn object_of(&mut self, document: &Document) -> Result<Option<Arc<Object>>> {
        let (file, position) = (document.file(), || document.position(&Path::default()));
        let Nameless { kind, fault } = match &document.content {
            Content::Snapshot(_) => {
                bail!("{file} is a snapshot; give it to --from, and manifests to -f or --base")
            }
            Content::Encrypted => bail!("{}: {ENCRYPTED}", position()),
            Content::Object(object) => return Ok(Some(object.clone())),
            Content::Nameless(nameless) => nameless,
        };
        let mut repaired = None;
        if let Some(kind) = kind {
            if kind.group == kustomize::GROUP {
                let why = "it is a kustomization".to_owned();
                self.manifests.unrendered.push((position(), why));
                return Ok(None);
            }
            if !kind.is_plannable() {
                return Ok(under_generated_name(&document.json));
            }
            repaired = repairs::with_kind(&document.json, kind);
        }
        let message = format!("{}: {fault}", position());
        self.fault(BaseFault { message, hides_object: repaired.is_none() })?;
        Ok(repaired)
    }

    /// For a base, `next` has the manifests that repair it.
    pub fn build(
        mut self,
        matching: Matching,
        namespaces: &Namespaces,
        next: Option<&Manifests>,
    ) -> Result<Manifests> {
        let successors: HashMap<_, &Manifest> =
            next.iter().flat_map(|next| &next.objects).map(|it| (it.identity(), it)).collect();
        let objects = std::mem::take(&mut self.objects);
        let mut flux = Builder::new(&objects, matching);
        let mut found = BTreeMap::new();
        for (filed, document) in objects.iter().zip(std::mem::take(&mut self.documents)) {
            for (object, build) in flux.build(filed) {
                if !object.kind.is_plannable() {
                    self.manifests.others.push(FiledObject { object, file: filed.file.clone() });
                    continue;
                }
                let namespace = namespaces.of(&object).map_err(|fault| {
                    anyhow!("{}: {fault}", document.position(&Path::dotted("metadata.namespace")))
                })?;
                let successor = successors.get(&(&namespace, object.reference())).copied();
                let object = Object { namespace: namespace.clone(), ..Object::clone(&object) };
                if let Some(manifest) = self.validate(object, &document, successor)? {
                    self.add_once(Manifest { flux: build, ..manifest }, successor, &mut found)?;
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
        successor: Option<&Manifest>,
    ) -> Result<Option<Manifest>> {
        let (path, fault) = match Manifest::new(object.clone(), document.file()) {
            Ok(manifest) => return Ok(Some(manifest)),
            Err(wrong) => wrong,
        };
        let message =
            format!("{}: {path} of {} {fault}", document.position(&path), object.reference());
        let repaired = repairs::with_valid_fields(object, document.file(), successor);
        self.fault(BaseFault { message, hides_object: repaired.is_none() })?;
        Ok(repaired)
    }

    /// Two manifests of one object have to agree. Of two in a base either may have been applied, so
    /// one that the change would alter is kept.
    fn add_once(
        &mut self,
        manifest: Manifest,
        successor: Option<&Manifest>,
        found: &mut BTreeMap<(String, Reference), Manifest>,
    ) -> Result<()> {
        let identity = (manifest.object.namespace.clone(), manifest.object.reference());
        if let Some(first) = found.get(&identity) {
            if content(first) == content(&manifest) {
                return Ok(());
            }
            let message = self.describe_conflict(first, &manifest);
            self.fault(BaseFault { message, hides_object: false })?;
            if successor.is_some_and(|successor| content(successor) == content(&manifest)) {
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
        let advice = match (self.role, self.manifests.unrendered.is_empty()) {
            (Role::Base, _) => "",
            (Role::Next, true) => "; leave one out",
            (Role::Next, false) => "; if one is a patch, plan the output of kubectl kustomize",
        };
        format!("{} is {places}, and the manifests differ{advice}", first.title())
    }

    fn fault(&mut self, fault: BaseFault) -> Result<()> {
        if self.role == Role::Next || self.manifests.faults.len() == MOST_FAULTS {
            bail!(fault.message);
        }
        self.manifests.faults.push(fault);
        Ok(())
    }
}

/// One manifest may state the namespace that another is given.
fn content(manifest: &Manifest) -> Value {
    let mut value = manifest.value.clone();
    json::take(&mut value, "metadata.namespace");
    value
}

/// An object of another kind may leave its name to the server.
fn under_generated_name(json: &[u8]) -> Option<Arc<Object>> {
    let mut value: Value = serde_json::from_slice(json).ok()?;
    let name = json::text(&value, "metadata.generateName").unwrap_or("(unnamed)").to_owned();
    json::set(&mut value, "metadata.name", name);
    if json::text(&value, "metadata.namespace").is_none() {
        json::take(&mut value, "metadata.namespace");
    }
    Object::parse(value.to_string().into(), None).ok().map(Arc::new)
}
