//! `--prune` lists the kinds that the Clusters use, also where no manifest has them any more.

use crate::support::git_ops::repository;
use crate::support::run::{assert_says, eventually};
use crate::support::server::Server;
use crate::support::world::*;
use crate::support::{project, write};

#[test]
fn pruning_the_only_infrastructure_cluster_is_seen_or_else_is_a_gap() {
    let world = steady().label("*/prod*", "kustomize.toolkit.fluxcd.io/name", "fleet");
    let server = Server::with(&world);
    let plan = |manifests: &World, user: &str| {
        let file = write(&server.folder, "change.yaml", manifests.yaml());
        let gate = "--fail-on unsafe";
        server.tool(&format!("plan -f {file} --prune {gate} --context {user}")).finish()
    };
    plan(&repository(), "admin").success();

    // In the second, only the stored Cluster still names the kind.
    let pruned = repository().remove("DevCluster/*");
    let changes = [pruned.clone(), pruned.unset(CLUSTER, "spec.infrastructureRef")];
    for manifests in &changes {
        let outcome = plan(manifests, "admin");
        assert_eq!(outcome.code, 1, "{outcome:?}");
        assert_says(&outcome.stdout, &["DevCluster steady/prod"]);
    }

    let role = std::fs::read_to_string(project("examples/clusterrole.yaml")).unwrap().replace(
        ", infrastructure.cluster.x-k8s.io]",
        "]\n  resources: [\"*\"]\n  verbs: [list]\n- apiGroups: [infrastructure.cluster.x-k8s.io]\n  \
         resources: [devmachines, devmachinetemplates]\n  verbs: [list]\n- apiGroups: [none]",
    );
    server.kubectl("apply -f -").input(role).finish().success();
    let binding = "create clusterrolebinding reader --clusterrole capi-explain --user reader";
    server.kubectl(binding).finish().success();
    eventually("the role to apply", || {
        let question = "auth can-i list clusters.cluster.x-k8s.io -A --context reader";
        (server.kubectl(question).finish().code == 0).then_some(())
    });
    for manifests in &changes {
        let outcome = plan(manifests, "reader");
        assert_eq!(outcome.code, 2, "{outcome:?}");
        assert_says(&outcome.stdout, &["--prune cannot tell whether DevCluster prod"]);
        assert_says(&outcome.stdout, &["devclusters.infrastructure.cluster.x-k8s.io"]);
    }
}
