//! Builds the command that exports all the objects which a report needs.

use std::collections::BTreeSet;

use crate::rules::commands::{kubectl, quoted};
use crate::rules::context::Options;
use crate::schema::keys;
use crate::schema::kinds::{FOLLOW_UPS, GroupKind};
use crate::store::Store;

/// kubectl prints nothing if one resource is unknown, so the command asks the server which
/// resources it has. clusterctl's inventory is among them. The second `kubectl get` lists the other
/// objects that show the Cluster API release.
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

/// A provider's kinds need not be in one of Cluster API's API groups.
fn resources_of_other_groups(store: &Store) -> BTreeSet<String> {
    let mut kinds = BTreeSet::new();
    for object in store.all() {
        if !object.kind.is_cluster_api() {
            continue;
        }
        for (reference, _) in object.links().references {
            if !reference.kind.is_cluster_api() {
                kinds.insert(reference.kind);
            }
        }
    }
    // A template and its clones are exported together, whichever of them the files name.
    let mut resources = BTreeSet::new();
    for kind in kinds {
        let clone = kind.kind.trim_end_matches("Template");
        resources.insert(GroupKind::new(&kind.group, clone).resource());
        resources.insert(GroupKind::new(&kind.group, &format!("{clone}Template")).resource());
    }
    resources
}
