//! The command that exports all that a report needs.

use std::collections::BTreeSet;

use crate::rules::commands::{kubectl, quoted};
use crate::rules::context::Options;
use crate::schema::keys;
use crate::schema::kinds::{FOLLOW_UPS, GroupKind};
use crate::store::Store;

/// kubectl prints nothing if one resource is unknown, so the server itself is asked which there
/// are. clusterctl's inventory is among them; the second list has the other sources of the release.
pub fn command(store: &Store, options: &Options) -> String {
    let served = kubectl(options, ["api-resources", "--verbs=list", "-o", "name"]);
    let mut resources = resources_of_other_groups(store);
    for follow_up in FOLLOW_UPS {
        if !follow_up.kind.is_cluster_api() {
            resources.insert(follow_up.resource());
        }
    }
    let mut patterns = " -e .cluster.x-k8s.io".to_owned();
    for resource in resources {
        patterns += &format!(" -e {}", quoted(&resource));
    }
    let get = kubectl(options, ["get"]);
    let objects = format!(
        "{get} \"$({served} | grep -F{patterns} | paste -sd, -)\" -A -o json --show-managed-fields"
    );
    let providers = keys::controllers_selector();
    let releases =
        kubectl(options, ["get", "deployments.apps,crd", "-A", "-l", &providers, "-o", "json"]);
    format!("({objects}; {releases})")
}

/// A provider need not have its kinds in a group of Cluster API's.
fn resources_of_other_groups(store: &Store) -> BTreeSet<String> {
    let references = store
        .all()
        .filter(|object| object.kind.is_cluster_api())
        .flat_map(|it| it.links().references);
    let kinds: BTreeSet<GroupKind> =
        references.map(|(it, _)| it.kind).filter(|kind| !kind.is_cluster_api()).collect();
    // A template and what is cloned from it come together, whichever of them the files name.
    let with_its_twin = |kind: &GroupKind| {
        let cloned = kind.kind.trim_end_matches("Template");
        [cloned, &format!("{cloned}Template")]
            .map(|name| GroupKind::new(&kind.group, name).resource())
    };
    kinds.iter().flat_map(with_its_twin).collect()
}
