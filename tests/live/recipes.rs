//! The pull request recipes of `docs/plan.md`, each run as it stands on a Git repository.

use crate::support::git_ops::*;
use crate::support::run::{BINARY, Run, assert_says, eventually};
use crate::support::server::{Server, free_port};
use crate::support::world::*;
use crate::support::{project, write};
use serde_json::json;
use tempfile::TempDir;

struct Checkout {
    folder: TempDir,
    /// Writes the manifests into the repository.
    layout: fn(&TempDir, &World),
}

fn for_kustomize(folder: &TempDir, manifests: &World) {
    write(folder, "repo/clusters/kustomization.yaml", "resources: [prod.yaml]\n");
    write(folder, "repo/clusters/prod.yaml", manifests.yaml());
}

fn for_helm(folder: &TempDir, manifests: &World) {
    let template =
        manifests.clone().unset("*/*", "metadata.namespace").yaml().replace("{{", "{{ `{{` }}");
    write(folder, "repo/chart/Chart.yaml", "apiVersion: v2\nname: cluster\nversion: 1.0.0\n");
    write(folder, "repo/chart/templates/all.yaml", template);
}

fn in_fleet(world: World) -> World {
    world.moved("fleet", "prod")
}

impl Checkout {
    fn of_main(layout: fn(&TempDir, &World)) -> Self {
        let checkout = Self { folder: tempfile::tempdir().unwrap(), layout };
        std::fs::create_dir_all(checkout.folder.path().join("repo")).unwrap();
        checkout.shell("git init -q -b main").finish().success();
        checkout.commit(&repository());
        checkout
            .shell("git update-ref refs/remotes/origin/main HEAD && git switch -q -c change")
            .finish()
            .success();
        checkout
    }

    /// Without a server, its kubeconfig names a closed port.
    fn shell(&self, script: &str) -> Run {
        let closed = json!({
            "current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a"}}],
            "clusters": [{"name": "a", "cluster": {"server": format!("https://127.0.0.1:{}", free_port())}}],
        });
        let plugins = std::path::Path::new(BINARY).parent().unwrap().display();
        let mut run = (Run::program("sh", "-c").arg(script))
            .env("PATH", format!("{plugins}:{}", std::env::var("PATH").unwrap()))
            .env("KUBECONFIG", write(&self.folder, "kubeconfig", closed.to_string()))
            .env("HOME", self.folder.path())
            .env("TMPDIR", self.folder.path());
        run.command.current_dir(self.folder.path().join("repo"));
        run
    }

    fn commit(&self, manifests: &World) {
        (self.layout)(&self.folder, &in_fleet(manifests.clone()));
        let commit = "git add -A && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m change";
        self.shell(commit).finish().success();
    }

    fn assert_gates(&self, title: &str, server: Option<&Server>) {
        let page = std::fs::read_to_string(project("docs/plan.md")).unwrap();
        let section = page.split_once(&format!("\n### {title}\n")).unwrap().1;
        let recipe = section.split("```").nth(1).unwrap().strip_prefix("sh\n").unwrap();
        for (manifests, code, said) in [
            (repository(), 0, "nothing changes in 1 Cluster"),
            (
                repository().set(KCP, API_FLAG, "90"),
                0,
                "| KubeadmControlPlane prod-cp | replaced | 3 of 3 |",
            ),
            (repository().remove(MD), 1, "| MachineDeployment prod-md | deleted | 2 of 2 |"),
        ] {
            self.commit(&manifests);
            let run = self.shell(recipe);
            let outcome = if let Some(server) = server {
                run.env("KUBECONFIG", server.path("kubeconfig"))
            } else {
                run
            }
            .finish();
            assert_eq!(outcome.code, code, "{title}: {}", outcome.stderr);
            assert_says(
                &std::fs::read_to_string(self.folder.path().join("repo/plan.md")).unwrap(),
                &[said],
            );
        }
    }

    /// A server to which `script` has applied the main branch.
    fn applied_by(&self, script: &str) -> Server {
        let mut server = Server::empty();
        let made = made_by_controllers().with(steady().get(CLUSTER));
        server.store(&in_fleet(made).remove(CLUSTER).items);
        server.serve_kinds_of(&steady());
        let kinds = "get clusters,devclusters,kubeadmcontrolplanes,kubeadmconfigtemplates,devmachinetemplates";
        eventually("discovery", || (server.kubectl(kinds).finish().code == 0).then_some(()));
        self.shell(script).env("KUBECONFIG", server.path("kubeconfig")).finish().success();
        server
    }
}

#[test]
fn kustomize_without_credentials() {
    Checkout::of_main(for_kustomize).assert_gates("kustomize, without credentials", None);
}

#[test]
fn helm_without_credentials() {
    Checkout::of_main(for_helm).assert_gates("Helm, without credentials", None);
}

#[test]
fn kustomize_with_credentials() {
    let checkout = Checkout::of_main(for_kustomize);
    let as_flux =
        "kubectl kustomize clusters | kubectl label --local -f - -o json kustomize.toolkit.fluxcd.io/name=clusters |
        kubectl apply --server-side --field-manager kustomize-controller -f -";
    checkout.assert_gates("kustomize, with credentials", Some(&checkout.applied_by(as_flux)));
}

#[test]
fn helm_with_credentials() {
    let checkout = Checkout::of_main(for_helm);
    checkout.assert_gates(
        "Helm, with credentials",
        Some(&checkout.applied_by("helm install prod chart -n fleet")),
    );
}
