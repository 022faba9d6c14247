//! Which Clusters a command is about.

use std::collections::BTreeSet;

use crate::schema::selector::LabelSelector;

#[derive(Clone, Debug, Default)]
pub struct Scope {
    /// Every namespace, if absent.
    pub namespaces: Option<BTreeSet<String>>,
    pub cluster: Option<String>,
    pub selector: Option<LabelSelector>,
}

impl Scope {
    pub fn has_namespace(&self, namespace: &str) -> bool {
        self.namespaces.as_ref().is_none_or(|namespaces| namespaces.contains(namespace))
    }

    /// Whether the scope leaves out some Clusters of its namespaces.
    pub fn is_narrowed(&self) -> bool {
        self.cluster.is_some() || self.selector.is_some()
    }

    pub fn has_name(&self, cluster: &str) -> bool {
        self.cluster.as_ref().is_none_or(|wanted| wanted == cluster)
    }
}
