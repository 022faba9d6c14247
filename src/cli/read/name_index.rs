//! An index of all that a `NAME` can stand for. It finds a name, or suggests similar ones.

use std::collections::HashSet;

use anyhow::{Result, bail};

use crate::analysis::Focus;
use crate::cli::spelling;
use crate::cli::target::{TargetKind, TargetName};
use crate::model::{Cluster, ClusterId, ControllerKind, Fleet, Group, Host, Machine};
use crate::store::{Scope, Store};
use crate::words;

const MAX_LISTED_MATCHES: usize = 10;

#[derive(Default)]
pub struct NameIndex {
    entries: Vec<IndexEntry>,
}

pub struct IndexEntry {
    kind: TargetKind,
    name: String,
    pub cluster: ClusterId,
    /// The entry of the Cluster itself has no focus.
    pub focus: Option<Focus>,
    /// An alert may also call a Machine's Node by an address, or by the ID of its instance.
    aliases: Vec<String>,
}

/// Two entries with the same identity are one object that was found in two stores.
#[derive(PartialEq, Eq, Hash)]
struct EntryIdentity {
    kind: TargetKind,
    name: String,
    cluster: ClusterId,
    machine: Option<String>,
}

impl NameIndex {
    pub fn add(&mut self, store: &Store) {
        for entries in Fleet::new(store, &Scope::default()).map(entries_of_cluster) {
            self.entries.extend(entries);
        }
        let mut seen = HashSet::new();
        self.entries.retain(|entry| seen.insert(entry.identity()));
    }

    /// Returns None if the scope has nothing of that name, and an error if it has several.
    pub fn find(&self, target: &TargetName, scope: &Scope) -> Result<Option<&IndexEntry>> {
        let (mut by_name, mut by_alias) = (Vec::new(), Vec::new());
        for entry in &self.entries {
            if !entry.is_in(scope) {
                continue;
            }
            if entry.name == target.name && target.may_be(entry.kind) {
                by_name.push(entry);
            }
            if target.may_be(TargetKind::Node) && entry.aliases.contains(&target.name) {
                by_alias.push(entry);
            }
        }
        let lowest_rank = by_name.iter().map(|entry| entry.kind.rank()).min();
        by_name.retain(|entry| Some(entry.kind.rank()) == lowest_rank);

        let mut matches = if by_name.is_empty() { by_alias } else { by_name };
        if matches.len() > 1 {
            let names = matches.into_iter().map(IndexEntry::unambiguous_name);
            let names = words::list_up_to(names, MAX_LISTED_MATCHES);
            bail!("\"{}\" matches several objects: {names}", target.name);
        }
        Ok(matches.pop())
    }

    pub fn names_of(&self, kind: TargetKind, scope: &Scope) -> Vec<String> {
        let mut names = Vec::new();
        for entry in &self.entries {
            if entry.kind == kind && entry.is_in(scope) {
                names.push(entry.name.clone());
            }
        }
        names
    }

    /// Says that the target does not exist, and names similar objects, or else those of its kind.
    pub fn describe_missing(&self, target: &TargetName, scope: &Scope) -> String {
        let kind = target.kind.unwrap_or(TargetKind::Cluster);
        let mut message = format!("no {} \"{}\"", kind.noun(), target.name);
        if let Some(namespaces) = &scope.namespaces {
            message += &format!(" in namespace {}", words::list(namespaces));
        }
        if target.kind.is_none() {
            message += ", and no control plane, MachineDeployment, MachinePool, Machine or Node \
                        has that name";
        }

        let mut candidates = self.candidates(target, scope);
        let similar = similar_names(target, &candidates, scope);
        if !similar.is_empty() {
            return format!("{message}; did you mean {}?", similar.join(" or "));
        }
        candidates.retain(|entry| entry.kind == kind);
        if candidates.is_empty() {
            return message;
        }
        let names = words::list(candidates.iter().map(|entry| entry.name_to_type(scope)));
        format!("{message}; found only {names}")
    }

    /// Returns the entries that the user may have meant, with those in scope first.
    fn candidates(&self, target: &TargetName, scope: &Scope) -> Vec<&IndexEntry> {
        let mut candidates = Vec::new();
        for entry in &self.entries {
            // A Node that has its Machine's name would be the same suggestion twice.
            let repeats_machine = entry.kind == TargetKind::Node
                && target.kind != Some(TargetKind::Node)
                && entry.machine() == Some(&entry.name);
            if (target.may_be(entry.kind) || entry.name == target.name) && !repeats_machine {
                candidates.push(entry);
            }
        }
        candidates.sort_by_key(|entry| (!entry.is_in(scope), entry.kind.rank()));
        candidates
    }
}

fn similar_names(target: &TargetName, candidates: &[&IndexEntry], scope: &Scope) -> Vec<String> {
    let similar = spelling::similar_to(&target.name, candidates);
    let Some(best) = similar.first() else { return Vec::new() };
    let mut names = Vec::new();
    for entry in &similar {
        // The names of a Cluster's Machines start with its own, and would only be noise beside it.
        // So is any similar name beside an exact one.
        let is_as_exact = (entry.name == target.name) == (best.name == target.name);
        if is_as_exact && entry.kind.rank() == best.kind.rank() {
            names.push(entry.name_to_type(scope));
        }
    }
    names.dedup();
    names
}

impl IndexEntry {
    fn new(kind: TargetKind, name: &str, cluster: &Cluster, focus: Option<Focus>) -> Self {
        Self { kind, name: name.to_owned(), cluster: cluster.id(), focus, aliases: Vec::new() }
    }

    fn identity(&self) -> EntryIdentity {
        EntryIdentity {
            kind: self.kind,
            name: self.name.clone(),
            cluster: self.cluster.clone(),
            machine: self.machine().cloned(),
        }
    }

    fn is_in(&self, scope: &Scope) -> bool {
        scope.has_namespace(&self.cluster.namespace)
    }

    fn machine(&self) -> Option<&String> {
        self.focus.as_ref()?.machine.as_ref()
    }

    /// What the user has to type to reach this entry from `scope`.
    fn name_to_type(&self, scope: &Scope) -> String {
        let name = match self.kind {
            TargetKind::Cluster => self.name.clone(),
            kind => format!("{}/{}", kind.prefix(), self.name),
        };
        if self.is_in(scope) { name } else { format!("{name} (-n {})", self.cluster.namespace) }
    }

    /// A Node is named by its Machine here, because Clusters with separate networks can have Nodes
    /// of one name.
    fn unambiguous_name(&self) -> String {
        let (kind, name) = match self.machine() {
            Some(machine) => (TargetKind::Machine, machine),
            None => (self.kind, &self.name),
        };
        let ClusterId { namespace, name: cluster } = &self.cluster;
        format!("{}/{name} (-n {namespace}, Cluster {cluster})", kind.prefix())
    }
}

impl AsRef<str> for IndexEntry {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

fn entries_of_cluster(cluster: &Cluster) -> Vec<IndexEntry> {
    let mut entries = vec![IndexEntry::new(TargetKind::Cluster, &cluster.name, cluster, None)];
    for group in &cluster.groups {
        if let Some(kind) = kind_of_group(group) {
            let focus = Some(Focus::on(&group.reference, None));
            entries.push(IndexEntry::new(kind, &group.reference.name, cluster, focus));
        }
        for machine in &group.machines {
            let focus = Some(Focus::on(&group.reference, Some(machine.name())));
            let entry =
                IndexEntry::new(TargetKind::Machine, machine.name(), cluster, focus.clone());
            entries.push(IndexEntry { aliases: aliases(machine), ..entry });
            if let Some(node) = &machine.status.node {
                entries.push(IndexEntry::new(TargetKind::Node, node, cluster, focus));
            }
        }
    }
    entries
}

/// A lone MachineSet cannot be named, and a lone Machine is named as a Machine.
fn kind_of_group(group: &Group) -> Option<TargetKind> {
    match group.controller {
        ControllerKind::KubeadmControlPlane | ControllerKind::OtherControlPlane => {
            Some(TargetKind::ControlPlane)
        }
        ControllerKind::Deployment => Some(TargetKind::MachineDeployment),
        ControllerKind::Pool => Some(TargetKind::MachinePool),
        _ => None,
    }
}

fn aliases(machine: &Machine) -> Vec<String> {
    let mut aliases = Host::of(machine).addresses();
    if let Some(provider_id) = &machine.spec.provider_id {
        aliases.push(provider_id.clone());
        // A provider ID ends in the instance's own ID, as in `aws:///us-east-1a/i-0abc`.
        if let Some((_, instance_id)) = provider_id.rsplit_once('/') {
            aliases.push(instance_id.to_owned());
        }
    }
    aliases
}
