//! The real `kubectl diff`, with the binary as its `KUBECTL_EXTERNAL_DIFF`.

use crate::recipes::recipe;
use crate::support::checkout::{Checkout, as_plain_files};
use crate::support::git_ops::*;
use crate::support::run::{Outcome, assert_says, eventually};
use crate::support::server::Server;
use crate::support::world::*;
use serde_json::json;

struct Applied {
    checkout: Checkout,
    server: Server,
}

impl Applied {
    fn new(manifests: &World) -> Self {
        let (checkout, mut server) = (Checkout::new(as_plain_files, manifests), Server::empty());
        checkout.write("clusters/kustomization.yaml", "resources: [prod.yaml]\n");
        server.serve_kinds_of(&steady());
        server.kubectl("create namespace steady").finish().success();
        let applied = Self { checkout, server };
        let apply = || applied.run(manifests, "kubectl apply -k clusters").code;
        eventually("discovery", || (apply() == 0).then_some(()));
        applied
    }

    /// The server is named by a flag, so the binary's own kubeconfig leads to a closed port.
    fn run(&self, manifests: &World, command: &str) -> Outcome {
        as_plain_files(&self.checkout.root(), manifests);
        let kubeconfig = self.server.path("kubeconfig");
        let script = format!("{} --kubeconfig {}", command.trim_end(), kubeconfig.display());
        self.checkout.shell(&script).finish()
    }

    #[track_caller]
    fn assert_diff(&self, manifests: &World, flags: &str, code: i32, parts: &[&str]) -> String {
        let program = format!("KUBECTL_EXTERNAL_DIFF='kubectl-capi_explain {flags}'");
        let outcome = self.run(manifests, &format!("{program} kubectl diff -k clusters"));
        assert_eq!(outcome.code, code, "{outcome:?}");
        assert_says(&outcome.stdout, parts);
        outcome.stdout
    }
}

#[test]
fn it_plans_the_dry_run_and_exits_as_a_diff_or_as_the_gate() {
    let ignored_by_flux = repository().annotate(KCP, "kustomize.toolkit.fluxcd.io/ssa", "Ignore");
    let applied = Applied::new(&ignored_by_flux);
    applied.assert_diff(&ignored_by_flux, "", 0, &["nothing changes in 1 Cluster"]);

    let rolled = ignored_by_flux.clone().set(KCP, API_FLAG, "90");
    let printed = applied.assert_diff(&rolled, "", 1, &["3 Machines would be replaced", "dry run"]);
    assert!(!printed.contains("lacks"), "{printed}");
    applied.run(&rolled, &recipe("With `kubectl diff`")).success();
    // kubectl itself drops a word that has a comma or a slash.
    applied.assert_diff(&rolled, "--fail-on=skew,outdated", 1, &["The gate failed"]);
    applied.assert_diff(&rolled, "--fail-on outdated --allow outdated=kcp/prod-cp", 0, &["passed"]);

    let ahead = ignored_by_flux.clone().set(MD, "spec.template.spec.version", "v1.33.0");
    assert_eq!(applied.run(&ahead, &recipe("With `kubectl diff`")).code, 1);
    let added = ignored_by_flux.copy(MD, "\"name\":\"prod-md\"", "\"name\":\"spare\"");
    applied.assert_diff(&added, "", 1, &["Would be created: MachineDeployment steady/spare"]);
    applied.assert_diff(&added, "--fail-on unsfe", 2, &[]);
}

#[test]
fn it_says_what_the_input_lacked() {
    let secret = |password: &str| {
        json!({
            "apiVersion": "v1", "kind": "Secret", "stringData": {"password": password},
            "metadata": {"name": "login", "namespace": "steady"},
        })
    };
    let applied = Applied::new(&repository().with(secret("hunter-one")));
    let workers = repository().manifests(&[MD]).set(MD, "spec.replicas", 5);
    applied.assert_diff(&workers, "--fail-on unsafe", 0, &["3 added", "lacks Cluster steady/prod"]);

    let control_plane = repository().manifests(&[KCP]).set(KCP, "spec.version", "v1.33.0");
    let lacked = "lacks the Cluster of control plane steady/prod-cp";
    applied.assert_diff(&control_plane, "--fail-on unsafe", 1, &[lacked, "--allow unknown"]);

    let template = repository().manifests(&[BOOTSTRAP]);
    let template = template.set(BOOTSTRAP, "spec.template.spec.verbosity", 3);
    applied.assert_diff(&template, "", 1, &["lacks the Clusters that use these objects"]);

    let topology = json!({"topology": {"classRef": {"name": "standard"}, "version": "v1.32.3"}});
    let of_class = repository().manifests(&[CLUSTER]).set(CLUSTER, "spec", topology);
    let of_class = of_class.moved("steady", "shop");
    applied.assert_diff(&of_class, "", 1, &["lacks ClusterClass steady/standard"]);

    let other_kind = World { items: vec![secret("hunter-two")], ..repository() };
    let printed =
        applied.assert_diff(&other_kind, "--show-secrets", 1, &["0 Machines would be replaced"]);
    assert!(!printed.contains("hunter"), "{printed}");
}
