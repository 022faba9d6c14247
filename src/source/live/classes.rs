//! The lists that bring the classes of the Clusters, and for a plan their templates. Both may be in
//! other namespaces.

use std::collections::{BTreeMap, BTreeSet};

use crate::schema::kinds::{self, GroupKind};
use crate::schema::{convert, references};
use crate::store::Object;

#[derive(Default)]
pub struct Classes {
    /// Kinds, each in a namespace.
    pub wanted: BTreeSet<(GroupKind, String)>,
    /// A class's patches are written for one version of a template, to which only the server can
    /// convert a provider's.
    pub versions: BTreeMap<GroupKind, String>,
}

impl Classes {
    pub fn note_cluster(&mut self, cluster: &Object) {
        if let Some((namespace, class)) = references::class_of(&cluster.namespace, &cluster.spec())
        {
            self.wanted.insert((class.kind, namespace.to_owned()));
        }
    }

    pub fn note_class(&mut self, class: &Object) {
        self.wanted.insert((kinds::CLUSTER_CLASS, class.namespace.clone()));
        for (kind, version) in references::template_kinds(&class.spec()) {
            if !convert::is_convertible(&kind) {
                self.versions.entry(kind.clone()).or_insert_with(|| version.to_owned());
            }
            self.wanted.insert((kind, class.namespace.clone()));
        }
    }
}
