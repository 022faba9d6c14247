//! Reads the manifests of `plan -f`.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow, bail};

use super::args::GlobalFlags;
use super::input::{DEFAULT_NAMESPACE, Input, Origin};
use crate::plan::{Manifest, Manifests};
use crate::schema::kinds;
use crate::source::documents::{self, Content, Contents, ENCRYPTED};
use crate::source::files::{self, Text};
use crate::store::Object;
use crate::tree::opaque;
use crate::tree::path::Path;
use crate::words;

pub fn read(texts: &[Text], input: &Input, flags: &GlobalFlags) -> Result<Manifests> {
    let Contents { documents, skipped_files } = documents::parse(texts)?;
    let (mut found, mut skipped) = (BTreeMap::new(), skipped_files);
    for document in &documents {
        let at = |path: &str| document.position(&Path::dotted(path));
        match &document.content {
            Content::Snapshot(_) => bail!("{} is a snapshot; give it to --from, and manifests to -f", document.file()),
            Content::Encrypted => bail!("{}: {ENCRYPTED}", at("")),
            Content::Nameless(nameless) if nameless.kind.as_ref().is_none_or(|kind| kind.is_plannable()) => {
                bail!("{}: {}", at(""), nameless.fault)
            }
            Content::Object(object) if object.kind.is_plannable() => {
                let namespace = namespace(object, input, flags)
                    .map_err(|fault| anyhow!("{}: {fault}", at("metadata.namespace")))?;
                let manifest =
                    Manifest::new(Object { namespace, ..Object::clone(object) }).map_err(|(path, fault)| {
                        anyhow!("{}: {path} of {} {fault}", document.position(&path), object.reference())
                    })?;
                // Of two manifests for one object, the later is applied last.
                found.insert((manifest.object.namespace.clone(), manifest.object.reference()), manifest);
            }
            Content::Nameless(_) | Content::Object(_) => skipped += 1,
        }
    }
    if found.is_empty() {
        bail!("no Cluster API objects in {} ({} of other kinds)", files::names(texts), words::count(skipped, "object"));
    }
    Ok(Manifests { objects: found.into_values().collect(), skipped, field_manager: None })
}

fn namespace(object: &Object, input: &Input, flags: &GlobalFlags) -> Result<String> {
    let own = object.namespace.as_str();
    match (flags.named_namespace(), input.namespace(), &input.origin) {
        (Some(named), ..) if !own.is_empty() && own != named && !opaque::is_placeholder(own) => {
            bail!("{} is in namespace {own}, but -n says {named}", object.reference())
        }
        _ if !own.is_empty() => Ok(own.to_owned()),
        // Files come with no context, so only the object's namesake can tell where it goes.
        (_, None, Origin::Files(dump)) => {
            let namesakes = dump.store.of_kind(&object.kind).filter(|other| other.name == object.name);
            let mut places: Vec<&str> = namesakes.map(|other| other.namespace.as_str()).collect();
            if places.is_empty() {
                places = dump.store.of_kind(&kinds::CLUSTER).map(|it| it.namespace.as_str()).collect();
                places.dedup();
            }
            if places.len() > 1 {
                bail!("{} has no namespace, and could be in {}; pass -n", object.reference(), words::list(places));
            }
            Ok(places.first().unwrap_or(&DEFAULT_NAMESPACE).to_string())
        }
        (_, fallback, _) => Ok(fallback.unwrap_or(DEFAULT_NAMESPACE).to_owned()),
    }
}
