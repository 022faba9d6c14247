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
pub struct Namespaces<'a> {
    /// The one that every manifest has to be in.
    required: Option<&'a str>,
    /// The one for a manifest that states none.
    current: Option<&'a str>,
    /// Files come with no context, so only an object's namesakes, or else the Clusters, tell where
    /// it goes.
    of_namesakes: HashMap<(&'a GroupKind, &'a str), Vec<&'a str>>,
    of_clusters: Vec<&'a str>,
}

impl<'a> Namespaces<'a> {
    pub fn for_input(input: &'a Input) -> Self {
        let required = input.flags.named_namespace();
        let mut namespaces = Self { required, current: input.namespace(), ..Self::default() };
        let ObjectSource::Files(dump) = &input.source else { return namespaces };
        for object in dump.store.all() {
            let namesakes = namespaces.of_namesakes.entry((&object.kind, &object.name));
            namesakes.or_default().push(&object.namespace);
        }
        for cluster in dump.store.of_kind(&kinds::CLUSTER) {
            namespaces.of_clusters.push(&cluster.namespace);
        }
        namespaces.of_clusters.dedup();
        namespaces
    }

    /// With `--base`, `-n` only fills in the namespaces that are missing.
    pub fn for_revisions(flags: &'a GlobalFlags) -> Self {
        Self { current: flags.named_namespace(), ..Self::default() }
    }

    pub fn of(&self, object: &Object) -> Result<String> {
        let own = object.namespace.as_str();
        if own.is_empty() {
            return match self.current {
                Some(current) => Ok(current.to_owned()),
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
        let namesakes = self.of_namesakes.get(&(&object.kind, &*object.name));
        match namesakes.unwrap_or(&self.of_clusters).as_slice() {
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
