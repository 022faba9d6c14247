//! Works out which groups each edited field affects, and what the field is to each of them.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use crate::apiserver::{Admitted, FieldEdit, ObjectWrite, WriteOperation};
use crate::class::Class;
use crate::model::{Cluster, ClusterId, ControllerKind, Group, Topology};
use crate::rules::topology::desired::TopologyField;
use crate::rules::{self, FieldRole};
use crate::schema::references::Reference;
use crate::schema::{keys, kinds};
use crate::store::Lookup;
use crate::tree::diff::Op;
use crate::tree::path::{Path, Step};

/// One field of an update that concerns a Cluster.
pub struct AttributedField<'a> {
    pub admitted: &'a Admitted<'a>,
    pub edit: &'a FieldEdit,
    /// This is empty for a field that affects no group.
    pub groups: Vec<(Reference, EditTarget)>,
}

/// What the edited field is to a group.
#[derive(Clone, Copy)]
pub enum EditTarget {
    /// A field of the group's own object.
    Owner(FieldRole),
    /// A field of the Cluster's topology that describes the group.
    Topology(TopologyField),
    /// A field of a template that the group uses, and that keeps its name.
    Template,
    /// A field of the object in which a pool's provider describes it.
    ProviderObject,
    /// A field of the group's ClusterClass, or of a template of that class.
    Class,
    /// The class renders the field into a field of the group that has this role.
    Rendered(FieldRole),
}

impl AttributedField<'_> {
    pub fn path(&self) -> &Path {
        &self.edit.difference.path
    }

    pub fn write(&self) -> &ObjectWrite {
        self.admitted.write
    }

    pub fn is_stored(&self) -> bool {
        self.admitted.admission.is_stored()
    }

    /// Whether the edit takes a worker's whole entry out of a topology.
    pub fn removes_topology_entry(&self) -> bool {
        self.is_stored()
            && self.edit.difference.op == Op::Remove
            && self.write().object.kind == kinds::CLUSTER
            && rules::role_in_topology(&self.write().after, self.path())
                == Some(TopologyField::Entry)
    }
}

impl EditTarget {
    /// Whether only rendering the class shows what becomes of the field.
    pub fn awaits_rendering(self) -> bool {
        matches!(self, Self::Class | Self::Topology(TopologyField::Rendered))
    }

    /// The role of the group's own field that the edit ends up in, if there is one.
    pub fn role(self) -> Option<FieldRole> {
        match self {
            Self::Owner(role) | Self::Rendered(role) => Some(role),
            Self::Topology(field) => Some(field.role()),
            Self::Template | Self::ProviderObject | Self::Class => None,
        }
    }
}

/// An index of the updates by what they concern, so that no Cluster has to look through them all.
/// Each number is a position in `answers`.
#[derive(Default)]
pub struct WriteIndex<'a> {
    answers: &'a [Admitted<'a>],
    by_object: HashMap<(&'a str, Reference), usize>,
    by_cluster: HashMap<ClusterId, Vec<usize>>,
    /// By namespace, the templates that some ClusterClass may name.
    class_templates: HashMap<&'a str, Vec<usize>>,
}

impl<'a> WriteIndex<'a> {
    pub fn of(answers: &'a [Admitted<'a>]) -> Self {
        let mut index = Self { answers, ..Self::default() };
        for (at, Admitted { write, .. }) in answers.iter().enumerate() {
            if write.operation != WriteOperation::Update {
                continue;
            }
            let namespace = write.object.namespace.as_str();
            index.by_object.insert((namespace, write.object.reference()), at);
            if let Some(cluster) = write.cluster() {
                index.by_cluster.entry(cluster).or_default().push(at);
            }
            if may_be_class_template(write) {
                index.class_templates.entry(namespace).or_default().push(at);
            }
        }
        index
    }

    /// Returns the updates that concern the Cluster, and the fields that they edit.
    pub fn for_cluster(
        &self,
        cluster: &Cluster,
    ) -> (Vec<&'a Admitted<'a>>, Vec<AttributedField<'a>>) {
        let groups = GroupIndex::of(cluster);
        let (mut updates, mut fields) = (Vec::new(), Vec::new());
        for at in self.positions_for(&groups) {
            let admitted = &self.answers[at];
            updates.push(admitted);
            for edit in &admitted.write.fields {
                let groups = groups.affected_by(admitted.write, &edit.difference.path);
                fields.push(AttributedField { admitted, edit, groups });
            }
        }
        (updates, fields)
    }

    fn positions_for(&self, groups: &GroupIndex) -> BTreeSet<usize> {
        let cluster = groups.cluster;
        let mut positions = BTreeSet::new();
        if let Some(own) = self.by_cluster.get(&cluster.id()) {
            positions.extend(own);
        }
        for object in groups.by_object.keys() {
            positions.extend(self.find(&cluster.namespace, object));
        }
        if let Some(resource) = cluster.resource()
            && let Some(infrastructure) = &resource.spec.infrastructure_ref
        {
            positions.extend(self.find(&cluster.namespace, infrastructure));
        }

        let Some((namespace, name)) = cluster.class_name() else { return positions };
        positions.extend(self.find(namespace, &Reference::new(&kinds::CLUSTER_CLASS, name)));
        match groups.class.found() {
            Some(class) => {
                for template in class.resource.spec.templates() {
                    positions.extend(self.find(namespace, &template.reference));
                }
            }
            None => positions.extend(self.class_templates.get(namespace).into_iter().flatten()),
        }
        positions
    }

    fn find(&self, namespace: &str, object: &Reference) -> Option<usize> {
        self.by_object.get(&(namespace, object.clone())).copied()
    }
}

/// The topology controller labels the copies that it makes of a class's templates.
fn may_be_class_template(write: &ObjectWrite) -> bool {
    let labels = &write.before["metadata"]["labels"];
    write.object.kind.is_template() && labels.get(keys::TOPOLOGY_OWNED).is_none()
}

/// A Cluster's groups, by the objects and the topology entries that describe them.
struct GroupIndex<'a> {
    cluster: &'a Cluster<'a>,
    class: Lookup<Rc<Class>>,
    /// Each group is listed under its own object, and under each of its templates.
    by_object: HashMap<&'a Reference, Vec<&'a Group>>,
    by_entry: HashMap<(ControllerKind, &'a str), &'a Group>,
}

impl<'a> GroupIndex<'a> {
    fn of(cluster: &'a Cluster) -> Self {
        let class = match cluster.class_name() {
            Some((namespace, name)) => {
                let class = Reference::new(&kinds::CLUSTER_CLASS, name);
                cluster.store().lookup(namespace, &class).and_then(Class::of)
            }
            None => Lookup::Missing,
        };
        let mut index =
            Self { cluster, class, by_object: HashMap::new(), by_entry: HashMap::new() };
        for group in &cluster.groups {
            if let Some(spec) = group.spec() {
                for template in spec.templates() {
                    index.by_object.entry(template).or_default().push(group);
                }
            }
            index.by_object.entry(&group.reference).or_default().push(group);
            if let Some(topology) = cluster.topology()
                && let Some(entry) = topology.entry(group)
            {
                index.by_entry.insert((group.controller, &entry.name), group);
            }
        }
        index
    }

    fn affected_by(&self, write: &ObjectWrite, path: &Path) -> Vec<(Reference, EditTarget)> {
        let object = write.object.reference();
        let mut affected = Vec::new();
        if write.object.namespace == self.cluster.namespace {
            for group in self.by_object.get(&object).into_iter().flatten() {
                let in_pool = rules::role_in_pool(self.cluster, group, &object, path);
                let target = if let Some(role) = in_pool {
                    EditTarget::Owner(role)
                } else if group.reference == object {
                    EditTarget::Owner(rules::role_in_owner(&object.kind, &write.after, path))
                } else if !object.kind.is_template() && path.is_under("spec") {
                    EditTarget::ProviderObject
                } else {
                    EditTarget::Template
                };
                affected.push((group.reference.clone(), target));
            }
        }
        if object.kind == kinds::CLUSTER
            && let Some(field) = rules::role_in_topology(&write.after, path)
        {
            for group in self.described_by(field, path) {
                affected.push((group.reference.clone(), EditTarget::Topology(field)));
            }
        }
        let is_of_class = object.kind == kinds::CLUSTER_CLASS || may_be_class_template(write);
        if affected.is_empty()
            && is_of_class
            && let Some(topology) = self.cluster.topology()
        {
            for group in self.in_topology() {
                if self.is_rendered_from(&object, path, topology, group) {
                    affected.push((group.reference.clone(), EditTarget::Class));
                }
            }
        }
        affected
    }

    fn in_topology(&self) -> impl Iterator<Item = &'a Group> {
        self.cluster.groups.iter().filter(|group| group.is_in_topology())
    }

    /// The groups that the field at `path` of the topology is about.
    fn described_by(&self, field: TopologyField, path: &Path) -> Vec<&'a Group> {
        if path.is_under("spec.topology.controlPlane") {
            return self.in_topology().filter(|group| group.is_control_plane()).collect();
        }
        if let Some(entry) = worker_entry(path, "spec.topology.workers") {
            return Vec::from_iter(self.by_entry.get(&entry).copied());
        }
        if matches!(field, TopologyField::Setting | TopologyField::Entry) {
            return Vec::new();
        }
        self.in_topology().collect()
    }

    /// Whether the field at `path` of the ClusterClass, or of one of its templates, goes into the
    /// group.
    fn is_rendered_from(
        &self,
        object: &Reference,
        path: &Path,
        topology: &Topology,
        group: &Group,
    ) -> bool {
        if !path.is_under("spec") {
            return false;
        }
        let worker_class = topology.entry(group).map_or("", |entry| &entry.class);
        if object.kind == kinds::CLUSTER_CLASS {
            if let Some(edited) = worker_entry(path, "spec.workers") {
                return edited == (group.controller, worker_class);
            }
            if path.is_under("spec.controlPlane") {
                return group.is_control_plane();
            }
            return !path.is_under("spec.infrastructure");
        }
        // A class that was not seen may name any template.
        let Some(class) = self.class.found() else { return true };
        let class = &class.resource.spec;
        if group.is_control_plane() {
            return class.control_plane.templates().any(|template| template.reference == *object);
        }
        let Some(workers) = class.worker_class(group.controller, worker_class) else {
            return false;
        };
        workers.templates().any(|template| template.reference == *object)
    }
}

/// Returns the kind and the name of the worker entry below the field `workers` that `path` leads
/// into.
fn worker_entry<'a>(path: &'a Path, workers: &str) -> Option<(ControllerKind, &'a str)> {
    let lists = [
        ("machineDeployments", ControllerKind::Deployment),
        ("machinePools", ControllerKind::Pool),
    ];
    for (list, kind) in lists {
        if path.is_under(&format!("{workers}.{list}"))
            && let Some(Step::Key(name)) = path.after(list)?.first()
        {
            return Some((kind, name));
        }
    }
    None
}
