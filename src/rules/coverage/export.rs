//! The command that exports all that a report needs.

use std::collections::BTreeSet;

use crate::rules::commands;
use crate::rules::context::Options;
use crate::schema::kinds::{self, GroupKind};
use crate::store::Store;

pub fn command(store: &Store, options: &Options) -> String {
    let mut wanted = BTreeSet::from(kinds::MEMBERS);
    wanted.insert(kinds::CLUSTER);
    wanted.extend(store.kinds().filter(|kind| kind.is_cluster_api()).cloned());
    for (reference, _) in store.all().filter(|object| object.kind.is_cluster_api()).flat_map(|it| it.links().references)
    {
        // A template and what is cloned from it come together, whichever of them the files name.
        let (group, kind) = (&reference.kind.group, reference.kind.kind.trim_end_matches("Template"));
        let is_cloned = reference.kind.is_template() || kind.ends_with("Machine") || kind.ends_with("Config");
        wanted.insert(GroupKind::new(group, kind));
        wanted.extend(is_cloned.then(|| GroupKind::new(group, &format!("{kind}Template"))));
    }
    if wanted.contains(&kinds::KCP) {
        wanted.insert(kinds::KUBEADM_CONFIG);
    }
    let resources = wanted.iter().map(GroupKind::resource).collect::<Vec<_>>().join(",");
    commands::kubectl(options, ["get", resources.trim_start_matches('-'), "-A", "-o", "json", "--show-managed-fields"])
}
