//! A Cluster with its class, and which template goes where. Upstream: `getBlueprint` in
//! `blueprint.go`.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::current::Current;
use super::definition::Class;
use super::obstacle::Obstacle;
use super::{builtins, variables};
use crate::model::{ControllerKind, Group, Meta, TemplateRef, Topology};
use crate::schema::references;
use crate::schema::release::Release;
use crate::store::{Lookup, Object, Store};
use crate::tree::budget::Budget;
use crate::tree::json;

const WORKERS: [ControllerKind; 2] = [ControllerKind::Deployment, ControllerKind::Pool];

pub struct Blueprint<'a> {
    pub(super) store: &'a Store,
    pub class: Rc<Class>,
    /// Its metadata and spec, with the variables defaulted.
    pub(super) cluster: Value,
    /// The variables that it had before that.
    pub(super) written: Vec<String>,
    pub(super) release: Release,
    /// For all that is rendered of it.
    pub(super) budget: Budget,
    /// Of the workers' entries.
    positions: OnceCell<HashMap<(ControllerKind, String), usize>>,
}

/// What a class makes objects for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part<'a> {
    InfrastructureCluster,
    ControlPlane,
    /// By the name of their entry in the topology.
    Workers(ControllerKind, &'a str),
}

/// What a template is to its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It becomes the infrastructure cluster, or the control plane itself.
    Object,
    Bootstrap,
    Infrastructure,
}

/// A part, as one blueprint has it.
pub struct Holder<'a> {
    pub blueprint: &'a Blueprint<'a>,
    pub part: Part<'a>,
    /// In the Cluster's topology. Null for the infrastructure cluster.
    pub entry: &'a Value,
    /// What the class adds to the entry's.
    pub metadata: Option<&'a Meta>,
    templates: Vec<(Role, &'a TemplateRef)>,
}

/// One template of a part.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub holder: &'a Holder<'a>,
    pub role: Role,
    pub template: &'a TemplateRef,
}

impl<'a> Blueprint<'a> {
    /// None for a Cluster without a topology.
    pub fn of(
        store: &'a Store,
        object: &Object,
        release: Release,
    ) -> Option<Result<Self, Obstacle>> {
        let section = |json: &[u8]| serde_json::from_slice::<Value>(json).ok();
        let mut cluster = json!({});
        (cluster["metadata"], cluster["spec"]) =
            (section(&object.sections.metadata)?, section(&object.sections.spec)?);
        json::set(&mut cluster, "metadata.namespace", object.namespace.as_str());
        let (namespace, reference) = references::class_of(&object.namespace, &cluster["spec"])?;
        let class = found(store.lookup(namespace, &reference).and_then(Class::of), || {
            Obstacle::Missing(reference)
        });
        Some(class.and_then(|class| {
            let written = variables::lists(&cluster)
                .take(1)
                .flatten()
                .map(|it| variables::name(it).to_owned())
                .collect();
            let budget = Budget::default();
            variables::fill_defaults_within(&class, &mut cluster, &budget)?;
            Ok(Self { store, class, cluster, written, release, budget, positions: OnceCell::new() })
        }))
    }

    /// A MachineDeployment's own, or else that of its worker class. None where the topology has no
    /// such group.
    pub fn failure_domain(&self, group: &Group, topology: &Topology) -> Option<Option<String>> {
        let holder = self.holder(Part::of(group, topology)?)?.ok()?;
        let of_class = &self
            .class
            .resource
            .spec
            .worker_class(group.controller, holder.worker_class())?
            .failure_domain;
        let domains = [holder.entry["failureDomain"].as_str(), of_class.as_deref()];
        Some(domains.into_iter().flatten().find(|domain| !domain.is_empty()).map(str::to_owned))
    }

    pub(super) fn version(&self) -> &str {
        json::text(&self.cluster, "spec.topology.version").unwrap_or_default()
    }

    /// In the order in which the controller writes them.
    pub(super) fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        let workers = WORKERS.into_iter().flat_map(|kind| {
            self.entries(kind)
                .iter()
                .map(move |entry| Part::Workers(kind, entry["name"].as_str().unwrap_or_default()))
        });
        [Part::InfrastructureCluster, Part::ControlPlane].into_iter().chain(workers)
    }

    fn entry(&self, kind: ControllerKind, name: &str) -> Option<&Value> {
        let of_kind = |kind| {
            self.entries(kind)
                .iter()
                .enumerate()
                .map(move |(at, it)| ((kind, variables::name(it).to_owned()), at))
        };
        let positions =
            self.positions.get_or_init(|| WORKERS.into_iter().flat_map(of_kind).collect());
        self.entries(kind).get(*positions.get(&(kind, name.to_owned()))?)
    }

    fn entries(&self, kind: ControllerKind) -> &[Value] {
        let list = if kind == ControllerKind::Pool { "machinePools" } else { "machineDeployments" };
        json::items(&self.cluster["spec"]["topology"]["workers"], list)
    }

    /// None where the topology has no such entry.
    pub(super) fn holder(&'a self, part: Part<'a>) -> Option<Result<Holder<'a>, Obstacle>> {
        let class = &self.class.resource.spec;
        let (entry, metadata, slots) = match part {
            Part::InfrastructureCluster => {
                (&Value::Null, None, vec![(Role::Object, &class.infrastructure.template_ref)])
            }
            Part::ControlPlane => {
                let own = &class.control_plane;
                let slots = vec![
                    (Role::Infrastructure, &own.machine_infrastructure.template_ref),
                    (Role::Object, &own.template_ref),
                ];
                (&self.cluster["spec"]["topology"]["controlPlane"], Some(&own.metadata), slots)
            }
            Part::Workers(kind, name) => {
                let entry = self.entry(kind, name)?;
                let wanted = entry["class"].as_str().unwrap_or_default();
                let Some(own) = class.worker_class(kind, wanted) else {
                    return Some(Err(Obstacle::NoWorkerClass(wanted.to_owned())));
                };
                let slots = vec![
                    (Role::Infrastructure, &own.infrastructure.template_ref),
                    (Role::Bootstrap, &own.bootstrap.template_ref),
                ];
                (entry, Some(&own.metadata), slots)
            }
        };
        let templates = slots
            .into_iter()
            .filter_map(|(role, template)| Some((role, template.as_ref()?)))
            .collect();
        Some(Ok(Holder { blueprint: self, part, entry, metadata, templates }))
    }
}

impl<'a> Part<'a> {
    pub fn of(group: &Group, topology: &'a Topology) -> Option<Self> {
        let entry = topology.entry(group)?;
        Some(if group.is_control_plane() {
            Self::ControlPlane
        } else {
            Self::Workers(group.controller, &entry.name)
        })
    }
}

impl Holder<'_> {
    pub fn targets(&self) -> impl Iterator<Item = Target<'_>> {
        self.templates.iter().map(|(role, template)| Target { holder: self, role: *role, template })
    }

    pub fn target(&self, role: Role) -> Option<Target<'_>> {
        self.targets().find(|target| target.role == role)
    }

    pub fn worker_class(&self) -> &str {
        self.entry["class"].as_str().unwrap_or_default()
    }

    /// All that is set for the part, by name. An override replaces the whole value.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        let own = json::items(&self.blueprint.cluster, "spec.topology.variables");
        own.iter()
            .chain(json::items(self.entry, variables::OVERRIDES))
            .map(|it| (variables::name(it), &it["value"]))
    }

    /// What its inline patches see. Upstream: `addVariablesForPatch` in `patches/engine.go`.
    pub fn variables(&self, current: &Current) -> Value {
        let is_inline =
            |name: &str| self.blueprint.class.variable(name).is_some_and(|it| it.is_inline());
        let inline = self.values().filter(|(name, _)| is_inline(name));
        let mut variables: Map<_, _> =
            inline.map(|(name, value)| (name.to_owned(), value.clone())).collect();
        variables.insert(builtins::NAME.to_owned(), builtins::of(self, current));
        variables.into()
    }
}

impl<'a> Target<'a> {
    /// The class's template, which lies in the namespace of the class.
    pub fn stored(self) -> Result<&'a Arc<Object>, Obstacle> {
        let (Blueprint { store, class, .. }, reference) =
            (self.holder.blueprint, &self.template.reference);
        found(store.lookup(&class.resource.object.namespace, reference), || {
            Obstacle::Missing(reference.clone())
        })
    }

    /// Whether the part gets a copy of the template. Otherwise it gets an object that is made from
    /// it.
    pub fn is_copied(self) -> bool {
        self.role != Role::Object
            && !matches!(self.holder.part, Part::Workers(ControllerKind::Pool, _))
    }

    /// The kind that the part gets.
    pub fn kind(self) -> String {
        let kind = &self.template.reference.kind.kind;
        kind.strip_suffix("Template").filter(|_| !self.is_copied()).unwrap_or(kind).to_owned()
    }
}

pub(super) fn found<T>(
    lookup: Lookup<T>,
    missing: impl FnOnce() -> Obstacle,
) -> Result<T, Obstacle> {
    match lookup {
        Lookup::Found(found) => Ok(found),
        Lookup::Missing => Err(missing()),
        Lookup::Unknown(gap) => Err(Obstacle::Unseen(gap)),
    }
}
