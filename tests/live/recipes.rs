//! The recipes of `docs/pull-requests.md`, each run as it stands on a Git repository.

use crate::action::PullRequest;
use crate::support::checkout::{Arrangement, Checkout, as_plain_files};
use crate::support::git_ops::*;
use crate::support::run::{Outcome, Run, assert_says, eventually};
use crate::support::server::Server;
use crate::support::world::*;
use crate::support::{project, write};
use serde_json::{Value, json};
use std::path::Path;

/// The first code block below a heading.
pub fn recipe(heading: &str) -> String {
    let page = std::fs::read_to_string(project("docs/pull-requests.md")).unwrap();
    let section = page.split_once(&format!("# {heading}\n")).unwrap().1;
    section.split("```").nth(1).unwrap().split_once('\n').unwrap().1.to_owned()
}

fn inputs(heading: &str) -> Value {
    serde_yaml::from_str(&recipe(heading)).unwrap()
}

fn in_fleet(world: World) -> World {
    world.moved("fleet", "prod")
}

fn for_kustomize(root: &Path, manifests: &World) {
    write(root, "clusters/kustomization.yaml", "namespace: fleet\nresources: [../base]\n");
    write(root, "base/kustomization.yaml", "resources: [prod.yaml]\n");
    write(root, "base/prod.yaml", manifests.clone().unset("*/*", "metadata.namespace").yaml());
}

fn for_helm(root: &Path, manifests: &World) {
    let template = manifests.clone().unset("*/*", "metadata.namespace").yaml();
    write(root, "chart/Chart.yaml", "apiVersion: v2\nname: cluster\nversion: 1.0.0\n");
    write(root, "chart/templates/all.yaml", template.replace("{{", "{{ `{{` }}"));
}

/// The control plane's version is a variable.
fn for_flux(root: &Path, manifests: &World) {
    let version = manifests.get(KCP)["spec"]["version"].clone();
    for_kustomize(root, &manifests.clone().set(KCP, "spec.version", "${VERSION}"));
    let kustomization = json!({
        "apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization",
        "metadata": {"name": "clusters", "namespace": "flux-system"},
        "spec": {"path": "./clusters", "postBuild": {"substitute": {"VERSION": version}}},
    });
    write(root, "flux/clusters.yaml", kustomization.to_string());
}

/// A chart that never changes, and the values that make these manifests of it.
fn chart_and_values(root: &Path, manifests: &World) -> Value {
    let template = "{{ range .Values.objects }}\n---\n{{ toYaml . }}\n{{ end }}\n";
    write(root, "chart/Chart.yaml", "apiVersion: v2\nname: cluster\nversion: 1.0.0\n");
    write(root, "chart/templates/all.yaml", template);
    json!({"objects": manifests.clone().unset("*/*", "metadata.namespace").items})
}

fn for_helm_release(root: &Path, manifests: &World) {
    let values = chart_and_values(root, manifests);
    let release = json!({
        "apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease",
        "metadata": {"name": "prod", "namespace": "fleet"},
        "spec": {"chart": {"spec": {"chart": "./chart"}}, "values": values},
    });
    write(root, "releases/prod.yaml", serde_yaml::to_string(&release).unwrap());
}

fn for_application(root: &Path, manifests: &World) {
    let source =
        json!({"path": "chart", "helm": {"valuesObject": chart_and_values(root, manifests)}});
    let application = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
        "metadata": {"name": "prod", "namespace": "argocd"},
        "spec": {"destination": {"namespace": "fleet"}, "source": source},
    });
    write(root, "apps/prod.yaml", serde_yaml::to_string(&application).unwrap());
}

/// `plan` gives the exit code and the plan, after no change, a safe one and an unsafe one.
fn assert_gates(checkout: &Checkout, plan: impl Fn() -> (Outcome, String)) {
    for (manifests, code, said) in [
        (repository(), 0, "nothing changes in 1 Cluster"),
        (repository().set(KCP, "spec.version", "v1.32.4"), 0, "3 Machines would be replaced"),
        (repository().remove(MD), 1, "--allow removed=MachineDeployment/prod-md"),
    ] {
        checkout.commit(&in_fleet(manifests));
        let (outcome, plan) = plan();
        assert_eq!(outcome.code, code, "{outcome:?}\n{plan}");
        assert_says(&plan, &[said]);
    }
}

fn assert_action_gates(arrange: Arrangement, inputs: &Value) -> PullRequest {
    let request = PullRequest::new(arrange, &in_fleet(repository()));
    let plan = || (request.action(inputs).finish(), request.forge.only_comment());
    assert_gates(&request.checkout, plan);
    request
}

/// `apply` brings the main branch onto a server.
fn assert_gates_with_credentials(arrange: Arrangement, apply: &str, heading: &str) {
    let checkout = Checkout::new(arrange, &in_fleet(repository()));
    let mut server = Server::empty();
    let made = made_by_controllers().with(steady().get(CLUSTER));
    server.store(&in_fleet(made).remove(CLUSTER).items);
    server.serve_kinds_of(&steady());
    let kinds =
        "get clusters,devclusters,kubeadmcontrolplanes,kubeadmconfigtemplates,devmachinetemplates";
    eventually("discovery", || (server.kubectl(kinds).finish().code == 0).then_some(()));
    let run = |script: &str| checkout.shell(script).env("KUBECONFIG", server.path("kubeconfig"));
    run(apply).finish().success();
    assert_gates(&checkout, || (run(&recipe(heading)).finish(), checkout.sh("cat plan.md")));
}

#[test]
fn one_command() {
    let checkout = Checkout::new(for_kustomize, &in_fleet(repository()));
    let plan = || checkout.shell(&recipe("Gating a pull request")).finish();
    assert_gates(&checkout, || (plan(), plan().stdout));

    checkout.sh("rm base/prod.yaml");
    plan().assert_error(&["kubectl kustomize clusters/ failed", "prod.yaml"]);
    checkout.sh("git commit -qam broken; git update-ref refs/remotes/origin/main HEAD");
    checkout.commit(&in_fleet(repository()));
    plan().assert_error(&["at the merge base with origin/main", "prod.yaml"]);
    let file = "kubectl capi-explain plan --base-ref main -k base/prod.yaml";
    checkout.shell(file).finish().assert_error(&["is no folder"]);
}

#[test]
fn plain_files() {
    let workflow = inputs("GitHub");
    assert_action_gates(as_plain_files, &workflow["jobs"]["plan"]["steps"][1]["with"]);
}

#[test]
fn kustomize() {
    assert_action_gates(for_kustomize, &inputs("kustomize"));
}

#[test]
fn helm() {
    assert_action_gates(for_helm, &inputs("Helm"));
}

#[test]
fn the_first_chart_of_a_repository_passes() {
    let request = PullRequest::new(as_plain_files, &repository());
    for_helm(&request.checkout.root(), &in_fleet(repository()));
    request.checkout.commit(&repository());
    request.action(&inputs("Helm")).finish().success();
    assert_says(&request.forge.only_comment(), &["1 Cluster would be created"]);
}

#[test]
fn flux_kustomizations() {
    assert_action_gates(for_flux, &inputs("Flux Kustomizations"));
}

#[test]
fn what_a_recipe_does_not_render_stops_the_gate() {
    for (arrange, heading, edit) in [
        (
            for_helm_release as Arrangement,
            "Flux HelmReleases",
            "'.spec.valuesFrom[0].name = \"more\"' releases/prod.yaml",
        ),
        (
            for_application,
            "Argo CD Applications",
            "'.spec.source.helm.valueFiles[0] = \"more.yaml\"' apps/prod.yaml",
        ),
    ] {
        let request = assert_action_gates(arrange, &inputs(heading));
        request
            .checkout
            .sh(&format!("git reset -q --hard main; yq -i {edit}; git commit -qam more"));
        assert_eq!(request.action(&inputs(heading)).finish().code, 1);
        assert_says(&request.forge.only_comment(), &["--allow unknown="]);
    }
}

#[test]
fn kustomize_with_credentials() {
    let as_flux = "kubectl kustomize clusters |
        kubectl label --local -f - -o json kustomize.toolkit.fluxcd.io/name=clusters |
        kubectl apply --server-side --field-manager kustomize-controller -f -";
    assert_gates_with_credentials(for_kustomize, as_flux, "kustomize, with credentials");
}

#[test]
fn helm_with_credentials() {
    let install = "helm install prod chart -n fleet";
    assert_gates_with_credentials(for_helm, install, "Helm, with credentials");
}

#[test]
fn the_workflows_pass_actionlint() {
    let folder = tempfile::tempdir().unwrap();
    let workflow = recipe("GitHub");
    let action = concat!("OWNER/REPOSITORY@v", env!("CARGO_PKG_VERSION"));
    assert_says(&workflow, &[action]);
    // actionlint reads an action that lies in the same repository, and checks the inputs.
    write(&folder, ".github/workflows/local.yaml", workflow.replace(action, "./"));
    write(&folder, ".github/workflows/published.yaml", workflow);
    write(&folder, "action.yml", std::fs::read(project("action.yml")).unwrap());
    let mut lint = Run::program("sh", "-c").arg("git init -q && actionlint");
    lint.command.current_dir(&folder);
    lint.finish().success();

    let mut lint = Run::program("sh", "-c").arg("actionlint .github/workflows/*.yaml");
    lint.command.current_dir(project(""));
    lint.finish().success();
}
