//! References between objects, and where in an object they are found.

use serde::Deserialize;
use serde_json::Value;

use super::keys;
use super::kinds::{self, GroupKind};
use super::selector::Labels;
use crate::tree::json;

/// A reference in either API version. Cluster API reads it in the namespace of the object that
/// holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(from = "RawReference")]
pub struct Reference {
    pub kind: GroupKind,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RawReference {
    api_group: Option<String>,
    api_version: String,
    kind: String,
    name: String,
}

impl From<RawReference> for Reference {
    fn from(raw: RawReference) -> Self {
        let group = raw.api_group.as_deref().unwrap_or(kinds::group_of(&raw.api_version));
        Self { kind: GroupKind::new(group, &raw.kind), name: raw.name }
    }
}

impl Reference {
    pub fn new(kind: &GroupKind, name: &str) -> Self {
        Self { kind: kind.clone(), name: name.to_owned() }
    }

    /// The owner reference that a controller gives the objects which it makes.
    pub fn as_controller_reference(&self) -> Value {
        let GroupKind { group, kind } = &self.kind;
        serde_json::json!({"apiGroup": group, "kind": kind, "name": self.name, "controller": true})
    }

    /// The template that an object with these annotations was made from.
    pub fn cloned_from(annotations: &Labels) -> Option<Self> {
        let kind = GroupKind::from_dotted(annotations.get(keys::CLONED_FROM_GROUP_KIND)?);
        Some(Self { kind, name: annotations.get(keys::CLONED_FROM_NAME)?.clone() })
    }
}

impl std::fmt::Display for Reference {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.kind.kind, self.name)
    }
}

/// The ClusterClass that a Cluster in `namespace` names, with the class's own namespace. `spec` is
/// in either API version.
pub fn class_of<'a>(namespace: &'a str, spec: &'a Value) -> Option<(&'a str, Reference)> {
    let topology = &spec["topology"];
    let name = json::text(topology, "classRef.name").or(json::text(topology, "class"))?;
    let class = Reference::new(&kinds::CLUSTER_CLASS, name);
    match json::text(topology, "classRef.namespace").or(json::text(topology, "classNamespace")) {
        None | Some("") => Some((namespace, class)),
        Some(class_namespace) => Some((class_namespace, class)),
    }
}

/// The kinds of a ClusterClass's templates, each with the API version that the class names.
pub fn template_kinds(class_spec: &Value) -> Vec<(GroupKind, &str)> {
    let mut holders = Vec::new();
    for list in ["workers.machineDeployments", "workers.machinePools"] {
        for worker_class in json::items(class_spec, list) {
            // v1beta1 nests the references in `template`.
            holders.push(worker_class.get("template").unwrap_or(worker_class));
        }
    }
    holders.push(class_spec);

    let slots =
        ["infrastructure", "bootstrap", "controlPlane", "controlPlane.machineInfrastructure"];
    let mut template_kinds = Vec::new();
    for holder in holders {
        for slot in slots {
            if let Some(slot) = json::get(holder, slot) {
                template_kinds.extend(template_kind_in(slot));
            }
        }
    }
    template_kinds
}

fn template_kind_in(slot: &Value) -> Option<(GroupKind, &str)> {
    let reference = slot.get("templateRef").or(slot.get("ref"))?;
    let api_version = reference["apiVersion"].as_str()?;
    let kind = GroupKind::of(api_version, reference["kind"].as_str()?);
    // The core group holds Secrets, which are never requested, whatever a reference says.
    if !kind.is_template() || kind.group.is_empty() {
        return None;
    }
    Some((kind, kinds::version_of(api_version)))
}

/// Whether it is normal for a referenced object to be gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Presence {
    /// The object only adds detail, so it need not even be readable.
    Optional,
    MayBeGone,
    Expected,
}

/// The other objects that one object names. They are parsed without the rest of it.
#[derive(Debug, Default)]
pub struct Links {
    /// The Cluster that the object belongs to, where it says so itself.
    pub cluster: Option<String>,
    pub references: Vec<(Reference, Presence)>,
}

/// The fields of a spec that hold references, and the fields that these may be nested in.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LinkFields {
    spec: Option<Box<LinkFields>>,
    template: Option<Box<LinkFields>>,
    machine_template: Option<Box<LinkFields>>,
    bootstrap: Option<Box<LinkFields>>,
    cluster_name: Option<String>,
    control_plane_ref: Option<Reference>,
    infrastructure_ref: Option<Reference>,
    infrastructure_template: Option<Reference>,
    config_ref: Option<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LinkMetadata {
    #[serde(deserialize_with = "json::null_is_default")]
    labels: Labels,
    #[serde(deserialize_with = "json::null_is_default")]
    annotations: Labels,
    #[serde(deserialize_with = "json::null_is_default")]
    owner_references: Vec<Reference>,
    deletion_timestamp: Option<String>,
}

impl Links {
    /// Reads the JSON of an object's metadata and spec.
    pub fn of(kind: &GroupKind, metadata: &[u8], spec: &[u8]) -> Self {
        Self::parse(kind, metadata, spec).unwrap_or_else(|_| Self::of_malformed(metadata, spec))
    }

    fn parse(kind: &GroupKind, metadata: &[u8], spec: &[u8]) -> serde_json::Result<Self> {
        let mut metadata: LinkMetadata = serde_json::from_slice(metadata)?;
        let has_references = (kind.is_core() || kind.is_control_plane()) && !spec.is_empty();
        let mut spec: LinkFields =
            if has_references { serde_json::from_slice(spec)? } else { LinkFields::default() };

        let mut cluster = metadata.labels.remove(keys::CLUSTER_NAME).or(spec.cluster_name.take());
        if cluster.is_none() {
            let owner = metadata.owner_references.iter().find(|owner| owner.kind == kinds::CLUSTER);
            cluster = owner.map(|owner| owner.name.clone());
        }

        let mut references = references_in_spec(kind, &metadata, spec);
        if let Some(template) = Reference::cloned_from(&metadata.annotations) {
            references.push((template, Presence::MayBeGone));
        }
        if kinds::MEMBERS.contains(kind) {
            for owner in metadata.owner_references {
                if kinds::MEMBERS.contains(&owner.kind)
                    || owner.kind.is_control_plane()
                    || owner.kind.is_external_etcd()
                {
                    references.push((owner, Presence::Expected));
                }
            }
        }
        // The core group holds Secrets, which are never requested, whatever a reference says.
        references.retain(|(reference, _)| {
            !reference.kind.group.is_empty() && !reference.name.is_empty()
        });
        Ok(Self { cluster, references })
    }

    /// A malformed object is still reported with its Cluster, if it names one.
    fn of_malformed(metadata: &[u8], spec: &[u8]) -> Self {
        let metadata: Value = serde_json::from_slice(metadata).unwrap_or_default();
        let spec: Value = serde_json::from_slice(spec).unwrap_or_default();
        let cluster = metadata["labels"][keys::CLUSTER_NAME]
            .as_str()
            .or(spec["clusterName"].as_str())
            .map(str::to_owned);
        Self { cluster, references: Vec::new() }
    }
}

fn references_in_spec(
    kind: &GroupKind,
    metadata: &LinkMetadata,
    spec: LinkFields,
) -> Vec<(Reference, Presence)> {
    let mut references = Vec::new();
    if *kind == kinds::CLUSTER {
        if let Some(control_plane) = spec.control_plane_ref {
            references.push((control_plane, Presence::Expected));
        }
        if let Some(infrastructure) = spec.infrastructure_ref {
            references.push((infrastructure, Presence::Optional));
        }
    } else if *kind == kinds::MACHINE_POOL {
        if let Some(template) = spec.template
            && let Some(machine) = template.spec
            && let Some(infrastructure) = machine.infrastructure_ref
        {
            references.push((infrastructure, Presence::Expected));
        }
    } else if *kind == kinds::MACHINE_SET || metadata.deletion_timestamp.is_some() {
        // An old MachineSet outlives its templates, and a deleted object what it refers to.
        spec.collect(Presence::MayBeGone, &mut references);
    } else {
        spec.collect(Presence::Expected, &mut references);
    }
    references
}

impl LinkFields {
    /// Adds the references to templates, bootstrap configs and infrastructure, at any depth.
    fn collect(self, need: Presence, references: &mut Vec<(Reference, Presence)>) {
        for field in [self.infrastructure_ref, self.infrastructure_template, self.config_ref] {
            let Some(reference) = field else { continue };
            references.push((reference, need));
        }
        for field in [self.spec, self.template, self.machine_template, self.bootstrap] {
            let Some(nested) = field else { continue };
            nested.collect(need, references);
        }
    }
}
