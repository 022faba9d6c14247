//! Which groups the parts of a ClusterClass are for.

use serde::Deserialize;
use serde_json::Value;

use super::{ControllerKind, Group, Topology};
use crate::schema::references::Reference;
use crate::tree::json;
use crate::tree::path::{Path, Step};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    ControlPlane,
    /// Workers of one class.
    Workers(ControllerKind, String),
    Everything,
}

impl Reach {
    /// Of the field at `path` in a ClusterClass.
    pub fn of_field(path: &Path) -> Self {
        let controller = if path.has_field("machinePools") { ControllerKind::Pool } else { ControllerKind::Deployment };
        match path.0.get(3) {
            _ if path.is_under("metadata") || path.is_under("spec.infrastructure") => Self::Nothing,
            _ if path.is_under("spec.controlPlane") => Self::ControlPlane,
            Some(Step::Key(class)) if path.is_under("spec.workers") => Self::Workers(controller, class.clone()),
            _ => Self::Everything,
        }
    }

    pub fn includes(&self, topology: &Topology, group: &Group) -> bool {
        topology.entry(group).is_some_and(|entry| match self {
            Self::Nothing => false,
            Self::ControlPlane => group.is_control_plane(),
            Self::Workers(controller, class) => group.controller == *controller && entry.class == *class,
            Self::Everything => true,
        })
    }
}

/// The templates that a ClusterClass of either API version names.
pub fn templates(class: &Value) -> Vec<(Reference, Reach)> {
    let mut parts =
        vec![(&class["spec"]["controlPlane"], Reach::ControlPlane), (&class["spec"]["infrastructure"], Reach::Nothing)];
    for (list, controller) in
        [("machineDeployments", ControllerKind::Deployment), ("machinePools", ControllerKind::Pool)]
    {
        let reach = |entry| Reach::Workers(controller, json::text(entry, "class").unwrap_or_default().to_owned());
        parts.extend(json::items(&class["spec"]["workers"], list).iter().map(|entry| (entry, reach(entry))));
    }
    parts
        .into_iter()
        .flat_map(|(part, reach)| references_in(part).into_iter().map(move |it| (it, reach.clone())))
        .collect()
}

fn references_in(value: &Value) -> Vec<Reference> {
    match value.as_object() {
        Some(fields) if fields.contains_key("kind") => Reference::deserialize(value).into_iter().collect(),
        Some(fields) => fields.values().flat_map(references_in).collect(),
        None => Vec::new(),
    }
}
