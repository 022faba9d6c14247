//! One thing in a report that a gate may stop at.

use super::condition::FailOn;
use crate::report::{Cluster, Code, ObjectName};
use crate::schema::kinds;

#[derive(Clone)]
pub struct Fact {
    /// The values of `--fail-on` that it matches, the most specific first.
    pub conditions: Vec<FailOn>,
    /// What `--allow` can name it by: its own object, then its group and its Cluster.
    pub objects: Vec<ObjectName>,
    /// The Cluster's namespace and name.
    pub cluster: Option<(String, String)>,
    pub message: String,
    /// The code that a finding would have if its doubt came true.
    pub may_be: Option<Code>,
    /// The file of the manifest behind it.
    pub file: Option<String>,
}

impl Fact {
    pub fn new(
        condition: FailOn,
        cluster: Option<&Cluster>,
        objects: impl IntoIterator<Item = ObjectName>,
        message: String,
    ) -> Self {
        let mut objects = Vec::from_iter(objects);
        if let Some(cluster) = cluster {
            let kind = kinds::CLUSTER.kind.to_string();
            objects.push(ObjectName { kind, name: cluster.name.clone() });
        }
        let cluster = cluster.map(|it| (it.namespace.clone(), it.name.clone()));
        Self { conditions: vec![condition], objects, cluster, message, may_be: None, file: None }
    }
}
