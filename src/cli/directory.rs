//! Finds the thing that a name stands for, and says what was meant where there is none.

use std::collections::HashSet;

use anyhow::{Result, anyhow, bail};

use super::names::near;
use super::target::{Sort, Target};
use crate::analysis::Focus;
use crate::model::{Cluster, ClusterId, ControllerKind, Fleet, Host, Machine};
use crate::store::{Scope, Store};
use crate::words;

#[derive(Default)]
pub struct Directory(Vec<Entry>);

#[derive(Clone)]
pub struct Entry {
    pub sort: Sort,
    pub name: String,
    pub cluster: ClusterId,
    /// None for the Cluster itself.
    pub focus: Option<Focus>,
    /// What else an alert may call a Machine's Node: its addresses, and its instance's ID.
    aliases: Vec<String>,
}

impl Directory {
    pub fn add(&mut self, store: &Store) {
        let all = std::mem::take(&mut self.0)
            .into_iter()
            .chain(Fleet::new(store, &Scope::default()).map(entries).concat());
        let mut seen = HashSet::new();
        self.0 = all
            .filter(|it| {
                seen.insert((it.sort, it.name.clone(), it.cluster.clone(), it.machine().cloned()))
            })
            .collect();
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// None where the scope has nothing of that name.
    pub fn find(&self, target: &Target, scope: &Scope) -> Result<Option<Entry>> {
        let in_scope = || self.0.iter().filter(|it| scope.has_namespace(&it.cluster.namespace));
        let named = || in_scope().filter(|it| it.name == target.name && target.may_be(it.sort));
        let rank = named().map(|it| it.sort.rank()).min();
        let mut matches = Vec::from_iter(named().filter(|it| Some(it.sort.rank()) == rank));
        if matches.is_empty() && target.may_be(Sort::Node) {
            matches.extend(in_scope().filter(|entry| entry.aliases.contains(&target.name)));
        }
        if matches.len() > 1 {
            let places = matches.iter().map(|it| it.in_full());
            bail!("\"{}\" is the name of several: {}", target.name, words::list_up_to(places, 10));
        }
        Ok(matches.pop().cloned())
    }

    pub fn not_found(&self, target: &Target, scope: &Scope) -> anyhow::Error {
        let mut known: Vec<&Entry> =
            self.0.iter().filter(|it| target.may_be(it.sort) || it.name == target.name).collect();
        known.sort_by_key(|it| (!scope.has_namespace(&it.cluster.namespace), it.sort.rank()));
        // A Node that has its Machine's name is no second guess.
        known.retain(|it| {
            it.sort != Sort::Node
                || target.sort == Some(Sort::Node)
                || it.machine() != Some(&it.name)
        });
        let typed = |entry: &Entry| entry.as_typed(scope);
        let mut nearest = near(&target.name, known.iter().copied(), |it| &it.name);
        // Beside the name itself, or a Cluster's that is near, all else that starts with it is
        // noise.
        let best = nearest.first().map(|it| (it.name == target.name, it.sort.rank()));
        nearest.retain(|it| Some((it.name == target.name, it.sort.rank())) == best);
        let mut nearest: Vec<String> = nearest.into_iter().map(typed).collect();
        nearest.dedup();
        known.retain(|it| it.sort == target.sort.unwrap_or(Sort::Cluster));
        let hint = match (nearest.len(), known.len()) {
            (1.., _) => format!("; did you mean {}?", nearest.join(" or ")),
            (0, 0) => String::new(),
            (0, count) => {
                format!(
                    "; there {} {}",
                    words::agree(count, "is", "are"),
                    words::list(known.into_iter().map(typed))
                )
            }
        };
        let place =
            scope.namespaces.as_ref().map(|names| format!(" in namespace {}", words::list(names)));
        let or_else =
            if target.sort.is_none() { ", and no group, Machine or Node of that name" } else { "" };
        let sort = target.sort.unwrap_or(Sort::Cluster);
        let kind = if sort == Sort::ControlPlane { "control plane" } else { sort.kind() };
        anyhow!("no {kind} \"{}\"{}{or_else}{hint}", target.name, place.unwrap_or_default())
    }
}

impl Entry {
    fn machine(&self) -> Option<&String> {
        self.focus.as_ref()?.machine.as_ref()
    }

    fn as_typed(&self, scope: &Scope) -> String {
        let name = if self.sort == Sort::Cluster {
            self.name.clone()
        } else {
            format!("{}/{}", self.sort.prefix(), self.name)
        };
        let namespace = &self.cluster.namespace;
        if scope.has_namespace(namespace) { name } else { format!("{name} (-n {namespace})") }
    }

    /// Clusters with their own networks can have Nodes of one name.
    fn in_full(&self) -> String {
        let (sort, name) = match self.machine() {
            Some(machine) => (Sort::Machine, machine),
            None => (self.sort, &self.name),
        };
        format!(
            "{}/{name} (-n {}, Cluster {})",
            sort.prefix(),
            self.cluster.namespace,
            self.cluster.name
        )
    }
}

fn entries(cluster: &Cluster) -> Vec<Entry> {
    let entry = |sort, name: &str, focus| Entry {
        sort,
        name: name.to_owned(),
        cluster: cluster.id(),
        focus,
        aliases: Vec::new(),
    };
    let mut entries = vec![entry(Sort::Cluster, &cluster.name, None)];
    for group in &cluster.groups {
        let focus = |machine: Option<&str>| Some(Focus::on(&group.reference, machine));
        let sort = match group.controller {
            ControllerKind::KubeadmControlPlane | ControllerKind::OtherControlPlane => {
                Some(Sort::ControlPlane)
            }
            ControllerKind::Deployment => Some(Sort::Deployment),
            ControllerKind::Pool => Some(Sort::Pool),
            _ => None,
        };
        entries.extend(sort.map(|sort| entry(sort, &group.reference.name, focus(None))));
        for machine in &group.machines {
            let own = entry(Sort::Machine, machine.name(), focus(Some(machine.name())));
            entries.push(Entry { aliases: aliases(machine), ..own });
            entries.extend(
                machine
                    .status
                    .node
                    .iter()
                    .map(|node| entry(Sort::Node, node, focus(Some(machine.name())))),
            );
        }
    }
    entries
}

/// A provider ID ends in the instance's own ID, as in `aws:///us-east-1a/i-0abc`.
fn aliases(machine: &Machine) -> Vec<String> {
    let mut aliases = Host::of(machine).addresses();
    if let Some(provider_id) = &machine.spec.provider_id {
        aliases.push(provider_id.clone());
        aliases.extend(provider_id.rsplit('/').next().map(str::to_owned));
    }
    aliases
}
