//! Decides the namespace of each manifest.

use std::collections::HashMap;

use anyhow::{Result, bail};

use crate::cli::args::GlobalFlags;
use crate::cli::read::{DEFAULT_NAMESPACE, Input, ObjectSource};
use crate::schema::kinds::{self, GroupKind};
use crate::store::Object;
use crate::tree::opaque;
use crate::words;

#[derive(Default)]
pub struct NamespaceResolver<'a> {
    /// Every manifest has to be in this namespace, which `-n` gives.
    required: Option<&'a str>,
    /// A manifest that states no namespace goes into this one.
    default: Option<&'a str>,
    /// `--from` has no context to give a default. Then a manifest goes where a stored object of its
    /// kind and name is, or else where the Clusters are.
    of_stored_objects: HashMap<(&'a GroupKind, &'a str), Vec<&'a str>>,
    of_clusters: Vec<&'a str>,
}

impl<'a> NamespaceResolver<'a> {
    pub fn for_input(input: &'a Input) -> Self {
        let required = input.flags.named_namespace();
        let mut resolver = Self { required, default: input.namespace(), ..Self::default() };
        let ObjectSource::Files(dump) = &input.source else { return resolver };
        for object in dump.store.all() {
            let namespaces = resolver.of_stored_objects.entry((&object.kind, &object.name));
            namespaces.or_default().push(&object.namespace);
        }
        for cluster in dump.store.of_kind(&kinds::CLUSTER) {
            resolver.of_clusters.push(&cluster.namespace);
        }
        resolver.of_clusters.dedup();
        resolver
    }

    /// With `--base`, `-n` only fills in the namespaces that are missing.
    pub fn for_revisions(flags: &'a GlobalFlags) -> Self {
        Self { default: flags.named_namespace(), ..Self::default() }
    }

    pub fn namespace_of(&self, object: &Object) -> Result<String> {
        let own = object.namespace.as_str();
        if own.is_empty() {
            return match self.default {
                Some(default) => Ok(default.to_owned()),
                None => self.infer(object),
            };
        }
        if let Some(required) = self.required
            && required != own
            && !opaque::is_placeholder(own)
        {
            bail!("{} is in namespace {own}, but -n says {required}", object.reference());
        }
        Ok(own.to_owned())
    }

    fn infer(&self, object: &Object) -> Result<String> {
        let of_same_name = self.of_stored_objects.get(&(&object.kind, &*object.name));
        match of_same_name.unwrap_or(&self.of_clusters).as_slice() {
            [] => Ok(DEFAULT_NAMESPACE.to_owned()),
            [only] => Ok(only.to_string()),
            several => bail!(
                "{} has no namespace, and could be in {}; pass -n",
                object.reference(),
                words::list(several)
            ),
        }
    }
}
