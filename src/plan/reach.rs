//! Which groups each edited field bears on, and how.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use crate::apiserver::{Admitted, FieldEdit, Operation};
use crate::class::Class;
use crate::model::{Cluster, ClusterId, ControllerKind, Group, Topology};
use crate::rules::topology::desired::TopologyField;
use crate::rules::{self, FieldRole};
use crate::schema::references::Reference;
use crate::schema::{keys, kinds};
use crate::store::Lookup;
use crate::tree::path::{Path, Step};

/// One field of an edit that concerns a Cluster.
pub struct Reached<'a> {
    pub admitted: &'a Admitted<'a>,
    pub field: &'a FieldEdit,
    /// Empty for a field that bears on no group.
    pub groups: Vec<(Reference, EditTarget)>,
}

/// What the edited field is to a group.
#[derive(Clone, Copy)]
pub enum EditTarget {
    Owner(FieldRole),
    Topology(TopologyField),
    /// A template that it uses, under the same name.
    Template,
    /// A pool's own object of its provider.
    ProviderObject,
    /// Its ClusterClass, or a template of that.
    Class,
    /// What its class renders from the field ends up in one of its own that has this role.
    Rendered(FieldRole),
}

impl EditTarget {
    /// Whether only rendering the class tells what becomes of it.
    pub fn awaits_rendering(self) -> bool {
        matches!(self, Self::Class | Self::Topology(TopologyField::Rendered))
    }

    /// Of the group's own field that the edit ends up in, if there is one.
    pub fn role(self) -> Option<FieldRole> {
        match self {
            Self::Owner(role) | Self::Rendered(role) => Some(role),
            Self::Topology(field) => Some(field.role()),
            Self::Template | Self::ProviderObject | Self::Class => None,
        }
    }
}

/// The edits by all that a Cluster can know them by, so that none has to look through all of them.
pub struct Index<'a> {
    edits: &'a [Admitted<'a>],
    by_object: HashMap<(&'a str, Reference), usize>,
    by_cluster: HashMap<ClusterId, Vec<usize>>,
    /// By namespace, the templates that some ClusterClass may name.
    class_templates: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Index<'a> {
    pub fn of(edits: &'a [Admitted<'a>]) -> Self {
        let mut index = Self {
            edits,
            by_object: HashMap::new(),
            by_cluster: HashMap::new(),
            class_templates: HashMap::new(),
        };
        for (at, admitted @ Admitted { write, .. }) in edits.iter().enumerate() {
            if write.operation != Operation::Update {
                continue;
            }
            index.by_object.insert((&write.object.namespace, write.object.reference()), at);
            write
                .cluster()
                .into_iter()
                .for_each(|id| index.by_cluster.entry(id).or_default().push(at));
            if may_be_class_template(admitted) {
                index.class_templates.entry(&write.object.namespace).or_default().push(at);
            }
        }
        index
    }

    pub fn reach(&self, cluster: &Cluster) -> Vec<Reached<'a>> {
        let groups = Groups::of(cluster);
        let mut own: BTreeSet<usize> =
            self.by_cluster.get(&cluster.id()).into_iter().flatten().copied().collect();
        let infrastructure = cluster.resource().and_then(|it| it.spec.infrastructure_ref.as_ref());
        let named = groups.by_object.keys().copied().chain(infrastructure);
        own.extend(named.filter_map(|object| self.find(&cluster.namespace, object)));
        if let Some((namespace, name)) = cluster.class_name() {
            own.extend(self.find(namespace, &Reference::new(&kinds::CLUSTER_CLASS, name)));
            match groups.class.found() {
                Some(class) => own.extend(
                    class
                        .resource
                        .spec
                        .templates()
                        .filter_map(|it| self.find(namespace, &it.reference)),
                ),
                None => own.extend(self.class_templates.get(namespace).into_iter().flatten()),
            }
        }
        let fields = own.into_iter().flat_map(|at| {
            self.edits[at].write.fields.iter().map(move |field| (&self.edits[at], field))
        });
        fields
            .map(|(admitted, field)| Reached {
                admitted,
                field,
                groups: groups.reached_by(admitted, &field.difference.path),
            })
            .collect()
    }

    fn find(&self, namespace: &str, object: &Reference) -> Option<usize> {
        self.by_object.get(&(namespace, object.clone())).copied()
    }
}

/// The topology's own copies are labelled.
fn may_be_class_template(Admitted { write, .. }: &Admitted) -> bool {
    write.object.kind.is_template()
        && write.before["metadata"]["labels"].get(keys::TOPOLOGY_OWNED).is_none()
}

/// A Cluster's groups by what they name.
struct Groups<'a> {
    cluster: &'a Cluster<'a>,
    class: Lookup<Rc<Class>>,
    /// By their own object, and by their templates.
    by_object: HashMap<&'a Reference, Vec<&'a Group>>,
    by_entry: HashMap<(ControllerKind, &'a str), &'a Group>,
}

impl<'a> Groups<'a> {
    fn of(cluster: &'a Cluster) -> Self {
        let named = |(namespace, name)| {
            cluster.store().lookup(namespace, &Reference::new(&kinds::CLUSTER_CLASS, name))
        };
        let class = cluster.class_name().map_or(Lookup::Missing, named).and_then(Class::of);
        let mut groups =
            Self { cluster, class, by_object: HashMap::new(), by_entry: HashMap::new() };
        for group in &cluster.groups {
            for object in
                group.spec().into_iter().flat_map(|spec| spec.templates()).chain([&group.reference])
            {
                groups.by_object.entry(object).or_default().push(group);
            }
            let entry = cluster.topology().and_then(|topology| topology.entry(group));
            groups
                .by_entry
                .extend(entry.map(|entry| ((group.controller, entry.name.as_str()), group)));
        }
        groups
    }

    fn reached_by(&self, admitted: &Admitted, path: &Path) -> Vec<(Reference, EditTarget)> {
        let (write, object) = (admitted.write, admitted.write.object.reference());
        let mut reached: Vec<(&Group, EditTarget)> = Vec::new();
        if write.object.namespace == self.cluster.namespace {
            let target =
                |group: &Group| match (group.reference == object, object.kind.is_template()) {
                    (true, _) => {
                        EditTarget::Owner(rules::role_in_owner(&object.kind, &write.after, path))
                    }
                    (false, false) if path.is_under("spec") => EditTarget::ProviderObject,
                    (false, _) => EditTarget::Template,
                };
            reached.extend(
                self.by_object
                    .get(&object)
                    .into_iter()
                    .flatten()
                    .map(|group| (*group, target(group))),
            );
        }
        if object.kind == kinds::CLUSTER
            && let Some(field) = rules::role_in_topology(&write.after, path)
        {
            reached.extend(
                self.in_topology(field, path)
                    .into_iter()
                    .map(|group| (group, EditTarget::Topology(field))),
            );
        }
        let is_class_level = object.kind == kinds::CLUSTER_CLASS || may_be_class_template(admitted);
        if reached.is_empty()
            && is_class_level
            && let Some(topology) = self.cluster.topology()
        {
            let managed = self.cluster.groups.iter().filter(|group| group.is_in_topology());
            let rendered = managed.filter(|it| self.is_rendered_from(&object, path, topology, it));
            reached.extend(rendered.map(|group| (group, EditTarget::Class)));
        }
        reached.into_iter().map(|(group, target)| (group.reference.clone(), target)).collect()
    }

    /// The groups that the field at `path` of the topology is about.
    fn in_topology(&self, field: TopologyField, path: &Path) -> Vec<&'a Group> {
        let managed = self.cluster.groups.iter().filter(|group| group.is_in_topology());
        if path.is_under("spec.topology.controlPlane") {
            return managed.filter(|group| group.is_control_plane()).collect();
        }
        if let Some((kind, name)) = worker_entry(path, "spec.topology.workers") {
            return Vec::from_iter(self.by_entry.get(&(kind, name)).copied());
        }
        if matches!(field, TopologyField::Setting | TopologyField::Entry) {
            Vec::new()
        } else {
            managed.collect()
        }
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
        let worker_class = topology.entry(group).map_or("", |entry| &entry.class);
        if !path.is_under("spec") {
            return false;
        }
        if object.kind == kinds::CLUSTER_CLASS {
            if let Some(edited) = worker_entry(path, "spec.workers") {
                return edited == (group.controller, worker_class);
            }
            return !path.is_under("spec.infrastructure")
                && (group.is_control_plane() || !path.is_under("spec.controlPlane"));
        }
        let Some(class) = self.class.found().map(|class| &class.resource) else { return true };
        if group.is_control_plane() {
            return class
                .spec
                .control_plane
                .templates()
                .any(|template| template.reference == *object);
        }
        class
            .spec
            .worker_class(group.controller, worker_class)
            .is_some_and(|it| it.templates().any(|it| it.reference == *object))
    }
}

/// The kind and the key of the element of `workers` that `path` leads into.
fn worker_entry<'a>(path: &'a Path, workers: &str) -> Option<(ControllerKind, &'a str)> {
    let lists = [
        ("machineDeployments", ControllerKind::Deployment),
        ("machinePools", ControllerKind::Pool),
    ];
    let (list, kind) =
        lists.into_iter().find(|(list, _)| path.is_under(&format!("{workers}.{list}")))?;
    if let Some(Step::Key(name)) = path.after(list)?.first() { Some((kind, name)) } else { None }
}
