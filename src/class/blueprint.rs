//! A Cluster with its class, and which of the class's templates goes where. Upstream:
//! `getBlueprint` in `blueprint.go`.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Value, json};

use super::definition::Class;
use super::obstacle::{self, Obstacle};
use super::variables::{self, UncheckedVariable, VariableError};
use crate::model::{ControllerKind, Group, Meta, TemplateRef, Topology};
use crate::schema::references;
use crate::schema::release::Release;
use crate::store::{Object, Store};
use crate::tree::budget::Budget;
use crate::tree::json;

const WORKER_KINDS: [ControllerKind; 2] = [ControllerKind::Deployment, ControllerKind::Pool];

pub struct Blueprint<'a> {
    pub(super) store: &'a Store,
    pub class: Rc<Class>,
    /// The Cluster's metadata and spec, with the defaults of its variables filled in.
    pub(super) cluster: Value,
    /// The names of the variables that the Cluster had before the defaults were filled in.
    pub(super) explicit_variables: Vec<String>,
    pub(super) release: Release,
    /// Everything that is rendered for this Cluster draws on one budget.
    pub(super) budget: Budget,
    /// Where each MachineDeployment and MachinePool stands in its list of the topology.
    worker_positions: OnceCell<HashMap<(ControllerKind, String), usize>>,
}

/// One of the things that a class makes objects for.
pub struct TopologyPart<'a> {
    pub blueprint: &'a Blueprint<'a>,
    pub id: PartId<'a>,
    /// The part's entry in the Cluster's topology. It is null for the infrastructure cluster.
    pub entry: &'a Value,
    /// The labels and annotations that the class adds to those of the entry.
    pub class_metadata: Option<&'a Meta>,
    /// The class's templates for the part. A class need not have one for each role.
    templates: Vec<(TemplateRole, &'a Option<TemplateRef>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartId<'a> {
    InfrastructureCluster,
    ControlPlane,
    /// A MachineDeployment or a MachinePool, with the name of its entry in the topology.
    Workers(ControllerKind, &'a str),
}

/// One template of one part. This is what a patch's selector matches.
#[derive(Clone, Copy)]
pub struct PatchTarget<'a> {
    pub part: &'a TopologyPart<'a>,
    pub role: TemplateRole,
    pub template: &'a TemplateRef,
}

/// What a part uses a template for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateRole {
    /// The infrastructure cluster or the control plane itself is made from the template.
    Object,
    /// The bootstrap configs of the part's Machines are made from it.
    Bootstrap,
    /// The infrastructure machines of the part's Machines are made from it.
    Infrastructure,
}

impl<'a> Blueprint<'a> {
    /// Returns None for a Cluster without a topology.
    pub fn of(
        store: &'a Store,
        object: &Object,
        release: Release,
    ) -> Option<Result<Self, Obstacle>> {
        let mut cluster = json!({});
        cluster["metadata"] = serde_json::from_slice(&object.sections.metadata).ok()?;
        cluster["spec"] = serde_json::from_slice(&object.sections.spec).ok()?;
        json::set(&mut cluster, "metadata.namespace", object.namespace.as_str());
        let (namespace, reference) = references::class_of(&object.namespace, &cluster["spec"])?;
        let lookup = store.lookup(namespace, &reference).and_then(Class::of);
        Some(match obstacle::require(lookup, || Obstacle::Missing(reference)) {
            Ok(class) => Self::new(store, class, cluster, release),
            Err(obstacle) => Err(obstacle),
        })
    }

    fn new(
        store: &'a Store,
        class: Rc<Class>,
        mut cluster: Value,
        release: Release,
    ) -> Result<Self, Obstacle> {
        let explicit = json::items(&cluster, variables::VARIABLES).iter().map(variables::name);
        let explicit_variables = explicit.map(str::to_owned).collect();
        let budget = Budget::default();
        variables::fill_defaults_within(&class, &mut cluster, &budget)?;
        let worker_positions = OnceCell::new();
        Ok(Self { store, class, cluster, explicit_variables, release, budget, worker_positions })
    }

    /// The failure domain of a MachineDeployment's entry, or else that of its worker class. The
    /// outer option is None where the topology or the class does not know the group.
    pub fn failure_domain(&self, group: &Group, topology: &Topology) -> Option<Option<String>> {
        let part = self.part_of(group, topology)?;
        let class = self.class.resource.spec.worker_class(group.controller, part.worker_class())?;
        for domain in [part.entry["failureDomain"].as_str(), class.failure_domain.as_deref()] {
            if domain.is_some_and(|domain| !domain.is_empty()) {
                return Some(domain.map(str::to_owned));
            }
        }
        Some(None)
    }

    pub(super) fn version(&self) -> &str {
        json::text(&self.cluster, "spec.topology.version").unwrap_or_default()
    }

    /// Validates as the topology controller does, on the budget that rendering draws on too.
    pub(super) fn validate_variables(&self) -> Result<Vec<UncheckedVariable>, VariableError> {
        variables::validate_within(&self.class, &Value::Null, &self.cluster, &self.budget)
    }

    /// All parts, in the order in which the controller writes them.
    pub(super) fn part_ids(&self) -> Vec<PartId<'_>> {
        let mut ids = vec![PartId::InfrastructureCluster, PartId::ControlPlane];
        for kind in WORKER_KINDS {
            for entry in self.worker_entries(kind) {
                ids.push(PartId::Workers(kind, variables::name(entry)));
            }
        }
        ids
    }

    /// Returns None where the topology has no such entry, and fails where the class lacks the
    /// entry's worker class.
    pub(super) fn part(&'a self, id: PartId<'a>) -> Result<Option<TopologyPart<'a>>, Obstacle> {
        let class = &self.class.resource.spec;
        let mut part = TopologyPart {
            blueprint: self,
            id,
            entry: &Value::Null,
            class_metadata: None,
            templates: Vec::new(),
        };
        match id {
            PartId::InfrastructureCluster => {
                part.templates = vec![(TemplateRole::Object, &class.infrastructure.template_ref)];
            }
            PartId::ControlPlane => {
                let control_plane = &class.control_plane;
                part.entry = &self.cluster["spec"]["topology"]["controlPlane"];
                part.class_metadata = Some(&control_plane.metadata);
                part.templates = vec![
                    (
                        TemplateRole::Infrastructure,
                        &control_plane.machine_infrastructure.template_ref,
                    ),
                    (TemplateRole::Object, &control_plane.template_ref),
                ];
            }
            PartId::Workers(kind, name) => {
                let Some(entry) = self.worker_entry(kind, name) else { return Ok(None) };
                part.entry = entry;
                let Some(worker_class) = class.worker_class(kind, part.worker_class()) else {
                    return Err(Obstacle::NoWorkerClass(part.worker_class().to_owned()));
                };
                part.class_metadata = Some(&worker_class.metadata);
                part.templates = vec![
                    (TemplateRole::Infrastructure, &worker_class.infrastructure.template_ref),
                    (TemplateRole::Bootstrap, &worker_class.bootstrap.template_ref),
                ];
            }
        }
        Ok(Some(part))
    }

    /// The part that `group` is made for, if both the topology and the class know it.
    pub(super) fn part_of(
        &'a self,
        group: &Group,
        topology: &'a Topology,
    ) -> Option<TopologyPart<'a>> {
        self.part(PartId::of(group, topology)?).ok()?
    }

    fn worker_entry(&self, kind: ControllerKind, name: &str) -> Option<&Value> {
        let positions = self.worker_positions.get_or_init(|| self.index_workers());
        self.worker_entries(kind).get(*positions.get(&(kind, name.to_owned()))?)
    }

    fn index_workers(&self) -> HashMap<(ControllerKind, String), usize> {
        let mut positions = HashMap::new();
        for kind in WORKER_KINDS {
            for (position, entry) in self.worker_entries(kind).iter().enumerate() {
                positions.insert((kind, variables::name(entry).to_owned()), position);
            }
        }
        positions
    }

    fn worker_entries(&self, kind: ControllerKind) -> &[Value] {
        let list = if kind == ControllerKind::Pool { "machinePools" } else { "machineDeployments" };
        json::items(&self.cluster["spec"]["topology"]["workers"], list)
    }
}

impl<'a> PartId<'a> {
    /// Returns None for a group that the topology does not manage.
    pub fn of(group: &Group, topology: &'a Topology) -> Option<Self> {
        let entry = topology.entry(group)?;
        if group.is_control_plane() {
            return Some(Self::ControlPlane);
        }
        Some(Self::Workers(group.controller, &entry.name))
    }
}

impl TopologyPart<'_> {
    pub fn targets(&self) -> impl Iterator<Item = PatchTarget<'_>> {
        self.templates.iter().filter_map(|(role, template)| {
            Some(PatchTarget { part: self, role: *role, template: template.as_ref()? })
        })
    }

    pub fn target(&self, role: TemplateRole) -> Option<PatchTarget<'_>> {
        self.targets().find(|target| target.role == role)
    }

    pub fn worker_class(&self) -> &str {
        self.entry["class"].as_str().unwrap_or_default()
    }

    /// The names and values of the Cluster's variables, and then those of the part's overrides.
    pub fn variables_and_overrides(&self) -> impl Iterator<Item = (&str, &Value)> {
        let of_cluster = json::items(&self.blueprint.cluster, variables::VARIABLES);
        let overrides = json::items(self.entry, variables::OVERRIDES);
        let all = of_cluster.iter().chain(overrides);
        all.map(|variable| (variables::name(variable), &variable["value"]))
    }
}

impl<'a> PatchTarget<'a> {
    /// The class's template as it is stored. It lies in the namespace of the class.
    pub fn stored_template(self) -> Result<&'a Arc<Object>, Obstacle> {
        let reference = &self.template.reference;
        let lookup = self.part.blueprint.store.lookup(self.class_namespace(), reference);
        obstacle::require(lookup, || Obstacle::Missing(reference.clone()))
    }

    pub fn class_namespace(self) -> &'a str {
        &self.part.blueprint.class.resource.object.namespace
    }

    /// Whether the part gets a copy of the template. Otherwise it gets an object that is made from
    /// the template, as a KubeadmControlPlane is from a KubeadmControlPlaneTemplate.
    pub fn is_copied(self) -> bool {
        self.role != TemplateRole::Object
            && !matches!(self.part.id, PartId::Workers(ControllerKind::Pool, _))
    }

    /// The kind of the object that the part gets.
    pub fn rendered_kind(self) -> String {
        let kind = &self.template.reference.kind.kind;
        if self.is_copied() {
            return kind.to_string();
        }
        kind.strip_suffix("Template").unwrap_or(kind).to_owned()
    }
}
