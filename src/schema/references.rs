//! Where one object names another.

use serde::Deserialize;
use serde_json::Value;

use super::keys;
use super::kinds::{self, GroupKind};
use super::selector::Labels;
use crate::tree::json;

/// A reference in either API version. Cluster API reads it in the namespace of the object that
/// holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(from = "Written")]
pub struct Reference {
    pub kind: GroupKind,
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Written {
    api_group: Option<String>,
    api_version: String,
    kind: String,
    name: String,
}

impl From<Written> for Reference {
    fn from(written: Written) -> Self {
        let group = written.api_group.as_deref().unwrap_or(kinds::group_of(&written.api_version));
        Self { kind: GroupKind::new(group, &written.kind), name: written.name }
    }
}

impl Reference {
    /// The owner reference that a controller gives the objects which it makes.
    pub fn as_controller(&self) -> Value {
        let GroupKind { group, kind } = &self.kind;
        serde_json::json!({"apiGroup": group, "kind": kind, "name": self.name, "controller": true})
    }

    pub fn new(kind: &GroupKind, name: &str) -> Self {
        Self { kind: kind.clone(), name: name.to_owned() }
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

/// The class that a Cluster in `namespace` names, with its own namespace. `spec` is in either API
/// version.
pub fn class_of<'a>(namespace: &'a str, spec: &'a Value) -> Option<(&'a str, Reference)> {
    let field =
        |names: [&str; 2]| names.into_iter().find_map(|name| json::text(&spec["topology"], name));
    let namespace = field(["classRef.namespace", "classNamespace"])
        .filter(|it| !it.is_empty())
        .unwrap_or(namespace);
    Some((namespace, Reference::new(&kinds::CLUSTER_CLASS, field(["classRef.name", "class"])?)))
}

/// The kinds of a class's templates, each with the version that it is named in.
pub fn template_kinds(class_spec: &Value) -> Vec<(GroupKind, &str)> {
    let workers = ["workers.machineDeployments", "workers.machinePools"]
        .map(|list| json::items(class_spec, list));
    let holders = workers
        .into_iter()
        .flatten()
        .map(|it| it.get("template").unwrap_or(it))
        .chain([class_spec]);
    let places =
        ["infrastructure", "bootstrap", "controlPlane", "controlPlane.machineInfrastructure"];
    let slots =
        holders.flat_map(|holder| places.into_iter().filter_map(|place| json::get(holder, place)));
    let named = slots.filter_map(|slot| {
        let reference = slot.get("templateRef").or(slot.get("ref"))?;
        let api_version = reference["apiVersion"].as_str()?;
        Some((
            GroupKind::of(api_version, reference["kind"].as_str()?),
            kinds::version_of(api_version),
        ))
    });
    // The core group holds Secrets, which are never requested, whatever a reference says.
    named.filter(|(kind, _)| kind.is_template() && !kind.group.is_empty()).collect()
}

/// Whether it is normal for a referenced object to be gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    /// The object only adds detail, so it need not even be readable.
    Detail,
    MayBeGone,
    Expected,
}

/// What an object says of others, without the rest of it.
#[derive(Debug, Default)]
pub struct Links {
    /// The Cluster that the object belongs to, where it says so itself.
    pub cluster: Option<String>,
    pub references: Vec<(Reference, Need)>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Holder {
    spec: Option<Box<Holder>>,
    template: Option<Box<Holder>>,
    machine_template: Option<Box<Holder>>,
    bootstrap: Option<Box<Holder>>,
    cluster_name: Option<String>,
    control_plane_ref: Option<Reference>,
    infrastructure_ref: Option<Reference>,
    infrastructure_template: Option<Reference>,
    config_ref: Option<Reference>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HolderMetadata {
    #[serde(deserialize_with = "json::null_is_default")]
    labels: Labels,
    #[serde(deserialize_with = "json::null_is_default")]
    annotations: Labels,
    #[serde(deserialize_with = "json::null_is_default")]
    owner_references: Vec<Reference>,
    deletion_timestamp: Option<String>,
}

impl Links {
    /// From the JSON of an object's metadata and spec.
    pub fn of(kind: &GroupKind, metadata: &[u8], spec: &[u8]) -> Self {
        let has_references = (kind.is_core() || kind.is_control_plane()) && !spec.is_empty();
        let holder =
            if has_references { serde_json::from_slice(spec) } else { Ok(Holder::default()) };
        let (Ok(mut metadata), Ok(spec)) =
            (serde_json::from_slice::<HolderMetadata>(metadata), holder)
        else {
            return Self::of_malformed(metadata, spec);
        };
        let owner = metadata.owner_references.iter().find(|owner| owner.kind == kinds::CLUSTER);
        let cluster = (metadata.labels.remove(keys::CLUSTER_NAME).or(spec.cluster_name.clone()))
            .or(owner.map(|owner| owner.name.clone()));

        let mut references = Vec::new();
        if *kind == kinds::CLUSTER {
            references.extend(
                spec.control_plane_ref.map(|control_plane| (control_plane, Need::Expected)),
            );
            references.extend(spec.infrastructure_ref.map(|cluster| (cluster, Need::Detail)));
        } else if *kind == kinds::MACHINE_POOL {
            let pool = spec.template.and_then(|template| template.spec?.infrastructure_ref);
            references.extend(pool.map(|pool| (pool, Need::Expected)));
        } else {
            let outlives_them =
                *kind == kinds::MACHINE_SET || metadata.deletion_timestamp.is_some();
            let need = if outlives_them { Need::MayBeGone } else { Need::Expected };
            spec.collect(need, &mut references);
        }
        references.extend(
            Reference::cloned_from(&metadata.annotations)
                .map(|template| (template, Need::MayBeGone)),
        );
        if kinds::MEMBERS.contains(kind) {
            let owners = metadata.owner_references.into_iter();
            let groups = owners.filter(|owner| {
                kinds::MEMBERS.contains(&owner.kind)
                    || owner.kind.is_control_plane()
                    || owner.kind.is_external_etcd()
            });
            references.extend(groups.map(|owner| (owner, Need::Expected)));
        }
        // The core group holds Secrets, which are never requested, whatever a reference says.
        references.retain(|(reference, _)| {
            !reference.kind.group.is_empty() && !reference.name.is_empty()
        });
        Self { cluster, references }
    }

    /// A malformed object is still reported with its Cluster, if it names one.
    fn of_malformed(metadata: &[u8], spec: &[u8]) -> Self {
        let [metadata, spec] = [metadata, spec]
            .map(|json| serde_json::from_slice::<serde_json::Value>(json).unwrap_or_default());
        let cluster = metadata["labels"][keys::CLUSTER_NAME]
            .as_str()
            .or(spec["clusterName"].as_str())
            .map(str::to_owned);
        Self { cluster, references: Vec::new() }
    }
}

impl Holder {
    fn collect(self, need: Need, into: &mut Vec<(Reference, Need)>) {
        let named = [self.infrastructure_ref, self.infrastructure_template, self.config_ref];
        into.extend(named.into_iter().flatten().map(|found| (found, need)));
        for nested in
            [self.spec, self.template, self.machine_template, self.bootstrap].into_iter().flatten()
        {
            nested.collect(need, into);
        }
    }
}
