//! One thing in a report that a gate may fail on.

use super::condition::FailOn;
use crate::model::ClusterId;
use crate::report::{Cluster, Code, ObjectName};
use crate::schema::kinds;

#[derive(Clone)]
pub struct GateFact {
    /// The conditions that the fact matches. There is at least one, and the most specific is first.
    pub conditions: Vec<FailOn>,
    /// `--allow` can name the fact by any of these: its own object, its group and its Cluster.
    pub objects: Vec<ObjectName>,
    pub cluster: Option<ClusterId>,
    pub message: String,
    /// A finding that is not certain would have this code if it were.
    pub possible_code: Option<Code>,
    /// The file of the manifest that causes the fact.
    pub file: Option<String>,
}

impl GateFact {
    pub fn new(
        condition: FailOn,
        cluster: Option<&Cluster>,
        objects: impl IntoIterator<Item = ObjectName>,
        message: String,
    ) -> Self {
        let mut fact = Self {
            conditions: vec![condition],
            objects: Vec::from_iter(objects),
            cluster: None,
            message,
            possible_code: None,
            file: None,
        };
        if let Some(Cluster { namespace, name, .. }) = cluster {
            let kind = kinds::CLUSTER.kind.to_string();
            fact.objects.push(ObjectName { kind, name: name.clone() });
            fact.cluster = Some(ClusterId { namespace: namespace.clone(), name: name.clone() });
        }
        fact
    }

    pub fn main_condition(&self) -> FailOn {
        self.conditions[0]
    }

    pub fn is_in_namespace(&self, namespace: &str) -> bool {
        self.cluster.as_ref().is_some_and(|cluster| cluster.namespace == namespace)
    }
}
