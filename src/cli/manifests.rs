//! Reads the manifests of `plan -f` and `--base`.

use std::collections::{BTreeMap, HashMap};

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

use super::args::GlobalFlags;
use super::input::{DEFAULT_NAMESPACE, Input, Origin};
use crate::apiserver::Manifest;
use crate::plan::Manifests;
use crate::schema::kinds::{self, GroupKind};
use crate::source::documents::{self, Content, Contents, ENCRYPTED};
use crate::source::files::{self, Text};
use crate::store::Object;
use crate::tree::opaque;
use crate::tree::path::Path;
use crate::words;

pub fn read(texts: &[Text], input: &Input, flags: &GlobalFlags) -> Result<Manifests> {
    let namespaces = Namespaces::new(input, flags);
    let manifests = parse(texts, |object| namespaces.of(object))?;
    if manifests.objects.is_empty() {
        return Err(no_objects(&files::names(texts), manifests.skipped));
    }
    Ok(manifests)
}

/// The old manifests and the new. Either may have no object: the first Cluster is added, or the
/// last deleted.
pub fn read_revisions(
    base: &[PathBuf],
    next: &[PathBuf],
    flags: &GlobalFlags,
) -> Result<(Manifests, Manifests)> {
    let fallback = flags.named_namespace().unwrap_or(DEFAULT_NAMESPACE);
    let namespace = |object: &Object| {
        Ok(if object.namespace.is_empty() { fallback } else { &object.namespace }.to_owned())
    };
    let (base, next) = (
        parse(&files::read_revision(base)?, namespace)?,
        parse(&files::read_revision(next)?, namespace)?,
    );
    if base.objects.is_empty() && next.objects.is_empty() {
        return Err(no_objects("--base or -f", base.skipped + next.skipped));
    }
    Ok((base, next))
}

fn no_objects(place: &str, skipped: usize) -> anyhow::Error {
    anyhow!(
        "no Cluster API objects in {place} ({} of other kinds)",
        words::count(skipped, "object")
    )
}

fn parse(texts: &[Text], namespace_of: impl Fn(&Object) -> Result<String>) -> Result<Manifests> {
    let Contents { documents, skipped_files } = documents::parse(texts)?;
    let (mut found, mut skipped) = (BTreeMap::new(), 0);
    for document in &documents {
        let at = |path: &str| document.position(&Path::dotted(path));
        match &document.content {
            Content::Snapshot(_) => {
                bail!(
                    "{} is a snapshot; give it to --from, and manifests to -f or --base",
                    document.file()
                )
            }
            Content::Encrypted => bail!("{}: {ENCRYPTED}", at("")),
            Content::Nameless(nameless)
                if nameless.kind.as_ref().is_none_or(|kind| kind.is_plannable()) =>
            {
                bail!("{}: {}", at(""), nameless.fault)
            }
            Content::Object(object) if object.kind.is_plannable() => {
                let namespace = namespace_of(object)
                    .map_err(|fault| anyhow!("{}: {fault}", at("metadata.namespace")))?;
                let manifest =
                    Manifest::new(Object { namespace, ..Object::clone(object) }, document.file())
                        .map_err(|(path, fault)| {
                        anyhow!(
                            "{}: {path} of {} {fault}",
                            document.position(&path),
                            object.reference()
                        )
                    })?;
                // Of two manifests for one object, the later is applied last.
                found.insert(
                    (manifest.object.namespace.clone(), manifest.object.reference()),
                    manifest,
                );
            }
            Content::Nameless(_) | Content::Object(_) => skipped += 1,
        }
    }
    Ok(Manifests {
        objects: found.into_values().collect(),
        skipped,
        skipped_files,
        field_manager: None,
    })
}

/// Decides the namespace of each manifest.
struct Namespaces<'a> {
    /// By `-n`.
    named: Option<&'a str>,
    /// By `-n` or the context.
    current: Option<&'a str>,
    /// Files come with no context, so only an object's namesakes, or else the Clusters, tell where
    /// it goes.
    of_namesakes: HashMap<(&'a GroupKind, &'a str), Vec<&'a str>>,
    of_clusters: Vec<&'a str>,
}

impl<'a> Namespaces<'a> {
    fn new(input: &'a Input, flags: &'a GlobalFlags) -> Self {
        let (mut of_namesakes, mut of_clusters) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        if let Origin::Files(dump) = &input.origin {
            for object in dump.store.all() {
                of_namesakes
                    .entry((&object.kind, &*object.name))
                    .or_default()
                    .push(&*object.namespace);
            }
            of_clusters
                .extend(dump.store.of_kind(&kinds::CLUSTER).map(|cluster| &*cluster.namespace));
            of_clusters.dedup();
        }
        Self {
            named: flags.named_namespace(),
            current: input.namespace(),
            of_namesakes,
            of_clusters,
        }
    }

    fn of(&self, object: &Object) -> Result<String> {
        let own = object.namespace.as_str();
        if own.is_empty() {
            return self
                .current
                .map_or_else(|| self.infer(object), |current| Ok(current.to_owned()));
        }
        if let Some(named) =
            self.named.filter(|named| *named != own && !opaque::is_placeholder(own))
        {
            bail!("{} is in namespace {own}, but -n says {named}", object.reference());
        }
        Ok(own.to_owned())
    }

    fn infer(&self, object: &Object) -> Result<String> {
        match self
            .of_namesakes
            .get(&(&object.kind, &*object.name))
            .unwrap_or(&self.of_clusters)
            .as_slice()
        {
            [] => Ok(DEFAULT_NAMESPACE.to_owned()),
            [only] => Ok(only.to_string()),
            several => {
                bail!(
                    "{} has no namespace, and could be in {}; pass -n",
                    object.reference(),
                    words::list(several)
                )
            }
        }
    }
}
