//! Evictions, flags and the reads of hosts, against real API servers.

use crate::support::capacity::{bare_metal_host, budget, pod};
use crate::support::run::{Run, each, text};
use crate::support::server::{Server, http, plural};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};
use std::collections::BTreeSet;

fn send(server: &Server, path: &str, body: &Value) -> Result<(), ureq::Error> {
    let (url, is_status) = (server.url() + path, path.ends_with("/status"));
    let request = match is_status {
        true => http().patch(url).content_type("application/merge-patch+json"),
        false => http().post(url).content_type("application/json"),
    };
    request.header("Authorization", "Bearer admin").send(body.to_string()).map(drop)
}

/// No controller runs, so the status is written too.
fn create(server: &Server, object: &Value) {
    let root = if object["apiVersion"] == "v1" { "api" } else { "apis" };
    let mut path = format!("/{root}/{}", text(&object["apiVersion"]));
    if let Some(namespace) = object["metadata"]["namespace"].as_str() {
        path += &format!("/namespaces/{namespace}");
    }
    path += &format!("/{}", plural(text(&object["kind"])));
    send(server, &path, object).unwrap_or_else(|error| panic!("{error}: {object}"));
    if let Some(status) = object.get("status") {
        let path = format!("{path}/{}/status", text(&object["metadata"]["name"]));
        send(server, &path, &json!({"status": status})).unwrap();
    }
}

/// Each row has the Pod `app-0`, and a namespace of its own name.
fn eviction_table() -> Vec<(&'static str, World, bool)> {
    let with = |budget: Value| World { items: vec![pod("app-0", "app"), budget], ..steady() };
    let (tight, loose) = (with(budget("app", 2, 2)), with(budget("app", 1, 2)));
    let unready = |world: World| world.condition("Pod/*", "Ready=False/Crashed", "", 60);
    let (budgets, policy) = ("PodDisruptionBudget/*", "spec.unhealthyPodEvictionPolicy");
    let mut second = budget("app", 1, 2);
    second["metadata"]["name"] = "second".into();
    let mut crashed = unready(with(Value::Null)).get("Pod/*");
    crashed["metadata"]["name"] = "app-1".into();
    vec![
        ("pending", tight.clone().set("Pod/*", "status.phase", "Pending"), false),
        ("succeeded", tight.clone().set("Pod/*", "status.phase", "Succeeded"), false),
        ("failed", tight.clone().set("Pod/*", "status.phase", "Failed"), false),
        ("no-budget", tight.clone().remove(budgets), false),
        ("no-selector", tight.clone().unset(budgets, "spec.selector"), false),
        ("empty-selector", tight.clone().set(budgets, "spec.selector", json!({})), true),
        ("two-budgets", loose.clone().with(second), true),
        (
            "always-allow",
            unready(with(budget("app", 2, 1))).set(budgets, policy, "AlwaysAllow"),
            false,
        ),
        ("always-allow-ready", tight.clone().set(budgets, policy, "AlwaysAllow"), true),
        ("unready-enough-healthy", unready(with(budget("app", 1, 1))), false),
        ("unready-too-few", unready(with(budget("app", 1, 0))), true),
        ("stale", loose.clone().set(budgets, "status.observedGeneration", 0), true),
        ("allows-one", loose, false),
        ("allows-none-for-now", with(budget("app", 1, 1)).with(crashed), true),
        ("allows-none", tight, true),
    ]
}

#[test]
fn each_row_of_the_eviction_table_gets_the_answer_of_a_real_eviction() {
    let (management, workload) = (Server::with(&steady()), Server::empty());
    for node in steady().nodes() {
        create(&workload, &node);
    }
    for (row, objects, _) in eviction_table() {
        let metadata = json!({"namespace": row, "name": "default"});
        let account = json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata});
        create(
            &workload,
            &json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": row}}),
        );
        create(&workload, &account);
        for object in objects.set("*/*", "metadata.namespace", row).items {
            create(&workload, &object);
        }
    }
    let mut config = management.config();
    *place(&mut config, "clusters.+") =
        json!({"name": "workload", "cluster": workload.config()["clusters"][0]["cluster"]});
    *place(&mut config, "contexts.+") =
        json!({"name": "workload", "context": {"cluster": "workload", "user": "audited"}});
    write(&management.folder, "kubeconfig", config.to_string());

    let plan = format!("plan prod -n steady --to-version v1.33.1 -o json --at {}", steady().at);
    let mut findings = Vec::new();
    let requests = workload.audit(|| {
        let report = management.tool(&plan).arg("--workload-context=workload").finish().report();
        findings.extend(report.findings().filter(|it| it["code"] == "drain-will-block").cloned());
    });
    for (row, _, is_refused) in eviction_table() {
        let eviction =
            json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "app-0"}});
        let path = format!("/api/v1/namespaces/{row}/pods/app-0/eviction?dryRun=All");
        let answer = send(&workload, &path, &eviction);
        assert!(matches!(answer, Ok(()) | Err(ureq::Error::StatusCode(429 | 500))), "{answer:?}");
        let is_named = findings.iter().any(|it| text(&it["message"]).contains(&format!(" {row}/")));
        assert_eq!((answer.is_err(), is_named), (is_refused, is_refused), "{row}");
    }

    let asked =
        |field: &str| BTreeSet::from_iter(requests.iter().map(|it| text(&it["objectRef"][field])));
    assert!(requests.iter().all(|request| request["verb"] == "list"), "{requests:?}");
    assert_eq!(asked("resource"), ["namespaces", "nodes", "poddisruptionbudgets", "pods"].into());
    assert!(
        asked("namespace").contains("allows-none") && !asked("namespace").contains("allows-one")
    );
    let wrong = management.tool(&plan).arg("--workload-context=admin").finish();
    wrong.assert_error(&["--workload-context admin", "no Nodes"]);
}

#[test]
fn the_table_of_flags_agrees_with_the_installed_api_server() {
    let ask = |flag: &str| Run::program("kube-apiserver", flag).finish().success();
    let version = ask("--version").split_whitespace().last().unwrap().to_owned();
    let help = ask("--help");
    let mut flags = Vec::new();
    let mut gates = Vec::new();
    for line in help.lines() {
        let word = line.split_whitespace().next().unwrap_or_default();
        if line.starts_with("      --") && word != "--feature-gates" {
            flags.push(json!({"name": word.trim_start_matches('-'), "value": "1"}));
        } else if let Some(gate) = word.strip_suffix("=true|false")
            && gate.starts_with("kube:")
        {
            gates.push(format!("{gate}=false"));
        }
    }
    assert!(flags.len() > 100 && gates.len() > 50, "{help}");
    flags.push(json!({"name": "feature-gates", "value": gates.join(",")}));

    let plan = |flags: Vec<Value>| {
        let place = "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs";
        steady().set(KCP, place, flags).ask(&format!("plan --to-version {version}"))
    };
    let report = plan(flags);
    assert!(
        !report.codes("blocker").contains(&"flag-removed"),
        "{}",
        report.finding("flag-removed")
    );
    assert!(each(&report.0["clusters"][0], "notChecked").all(|check| check != "flags"));
    for flag in ["cloud-provider", "cloud-config", "cloud-provider-gce-lb-src-cidrs"] {
        // The parser meets the flag before `--help` ends the program.
        let is_taken =
            Run::program("kube-apiserver", &format!("--{flag}= --help")).finish().code == 0;
        let report = plan(vec![json!({"name": flag, "value": ""})]);
        assert_eq!(report.codes("blocker").contains(&"flag-removed"), !is_taken, "{flag}");
    }
}

#[test]
fn hosts_are_read_only_for_a_cluster_that_has_work_due() {
    let world = steady().on_metal3().with(bare_metal_host("spare", "control"));
    let server = Server::with(&world);
    let change = |path: &str, value: Value| {
        let manifests = world.manifests(&[MD]).set(MD, path, value).yaml();
        format!("plan -f {}", write(&server.folder, &format!("{path}.yaml"), manifests))
    };
    for (words, has_work) in [
        ("overview".to_owned(), false),
        ("plan --to-version v1.32.3".to_owned(), false),
        (change("spec.template.spec.minReadySeconds", json!(5)), false),
        (change("spec.template.spec.failureDomain", json!("b")), true),
        ("plan --to-version v1.33.1".to_owned(), true),
    ] {
        let words = format!("{words} -n steady -o json --context=audited --at {}", world.at);
        let requests = server.audit(|| {
            let report = server.tool(&words).finish().report();
            assert_eq!(report.codes("blocker").contains(&"no-room"), has_work, "{words}");
        });
        let lists = requests.iter().filter(|it| it["objectRef"]["resource"] == "baremetalhosts");
        assert_eq!(lists.count(), usize::from(has_work), "{words}");
    }
}
