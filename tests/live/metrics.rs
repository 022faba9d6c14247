//! `-o prometheus` and the example alerts, read by the real promtool.

use crate::support::run::{Run, assert_says};
use crate::support::world::*;
use crate::support::{project, write};
use serde_json::{Value, json};

const HOSTILE: &str = "a\"b\\c\n# d";

fn troubled() -> World {
    let blocked = steady().rolled(MD, "spec.template.spec.infrastructureRef.name", "typo");
    let expiring = steady().control_plane_at("v1.36.1").workers_at("v1.37.0").set_time(
        CP[0],
        "status.certificatesExpiryDate",
        -600,
    );
    blocked.and(expiring.moved("other", "test"))
}

#[test]
fn promtool_takes_the_metrics_and_no_label_names_a_machine() {
    let hostile = steady().moved("odd", json!(HOSTILE).to_string().trim_matches('"'));
    let lone = steady()
        .moved("lone", "prod")
        .unset(WORKER[0], "metadata.ownerReferences")
        .unset(WORKER[0], "metadata.labels");
    let metrics = troubled().and(hostile).and(lone).text("-o prometheus");
    let checked = Run::program("promtool", "check metrics").input(metrics.clone()).finish();
    assert_eq!((checked.code, checked.stderr.as_str()), (0, ""));
    assert!(CP.iter().chain(&WORKER).all(|machine| !metrics.contains(name(machine))));
    assert_says(
        &metrics,
        &[
            "capi_explain_machines{namespace=\"steady\",cluster_name=\"prod\",role=\"worker\",verdict=\"outdated\"} 2\n",
            "capi_explain_blocker_age_seconds{namespace=\"steady\",cluster_name=\"prod\",code=\"template-missing\"} 3600\n",
            "capi_explain_end_of_life_timestamp_seconds{namespace=\"steady\",cluster_name=\"prod\"} 1772236800\n",
        ],
    );
}

/// The names of the alerts that fire once `world` has been as it is for two days.
fn assert_alerts(world: &World, expected: &[&str]) {
    const END: i64 = 2 * 86_400;
    let metrics = world.text("-o prometheus");
    // promtool's clock starts at 0.
    let series = |line: &str| {
        let (series, value) = line.rsplit_once(' ').unwrap();
        let shift = if series.contains("_timestamp_") { world.at.as_second() - END } else { 0 };
        json!({"series": series, "values": format!("{}+0x{}", value.parse::<i64>().unwrap() - shift, END / 60)})
    };
    let firing = |name: &&str| json!({"labels": format!("{{alertname=\"{name}\"}}"), "value": 1});
    let test = json!({
        "interval": "1m",
        "input_series": Value::from_iter(metrics.lines().filter(|line| !line.starts_with('#')).map(series)),
        "promql_expr_test": [{
            "expr": "group by (alertname) (ALERTS{alertstate=\"firing\"})",
            "eval_time": "2d",
            "exp_samples": Value::from_iter(expected.iter().map(firing)),
        }],
    });
    assert_promtool_passes(&test);
}

fn assert_promtool_passes(test: &Value) {
    let folder = tempfile::tempdir().unwrap();
    let file = write(
        &folder,
        "test.yaml",
        json!({"rule_files": [project("examples/alerts.yaml")], "tests": [test]}).to_string(),
    );
    Run::program("promtool", "test rules").arg(file).finish().success();
}

#[test]
fn the_example_alerts_fire_on_trouble_and_only_on_trouble() {
    let supported = steady().control_plane_at("v1.35.2").workers_at("v1.35.2");
    let healthy = World { at: "2026-12-27T00:00:00Z".parse().unwrap(), ..supported };
    assert_alerts(&healthy, &[]);
    let probe = "RemoteConnectionProbe=False/ProbeFailed";
    for (world, alert) in [
        (healthy.clone().condition(CLUSTER, probe, "", 1), "CapiClusterUnreachable"),
        (healthy.clone().set(CLUSTER, "spec.paused", true), "CapiClusterPausedForADay"),
        (
            healthy.clone().set_time(CLUSTER, "metadata.deletionTimestamp", 1),
            "CapiClusterDeletionStuck",
        ),
        (healthy.clone().condition(KCP, "BackupReady=False/Lost", "", 60), "CapiClusterUnhealthy"),
        (healthy.clone().manifests(&["DevMachineTemplate/*"]), "CapiExplainSeesNoCluster"),
    ] {
        assert_alerts(&world, &[alert]);
    }
    assert_alerts(&healthy.remove("KubeadmConfig/*"), &["CapiExplainIsBlind"]);
    let all = [
        "CapiRolloutBlocked",
        "CapiVersionSkew",
        "CapiClusterUnhealthy",
        "CapiMachinesOutdatedForADay",
        "CapiCertificatesExpire",
        "CapiKubernetesEndOfLife",
    ];
    assert_alerts(&troubled(), &all);
}

#[test]
fn an_alert_names_the_clusters_namespace_also_where_the_scrape_has_its_own() {
    for scraped in [
        json!({"namespace": "fleet"}),
        json!({"namespace": "monitoring", "exported_namespace": "fleet"}),
    ] {
        let mut labels = scraped;
        labels["cluster_name"] = "prod".into();
        labels["state"] = "unreachable".into();
        let pairs = labels.as_object().unwrap().iter().map(|(name, it)| format!("{name}={it}"));
        let series = format!("capi_explain_state{{{}}}", Vec::from_iter(pairs).join(","));
        labels["severity"] = "critical".into();
        assert_promtool_passes(&json!({
            "interval": "1m",
            "input_series": [{"series": series, "values": "1+0x30"}],
            "alert_rule_test": [{
                "alertname": "CapiClusterUnreachable",
                "eval_time": "20m",
                "exp_alerts": [{
                    "exp_labels": labels,
                    "exp_annotations": {
                        "summary": "The API server of fleet/prod does not answer",
                        "description": "Run: kubectl capi-explain fleet/prod",
                    },
                }],
            }],
        }));
    }
}

#[test]
fn two_reports_share_no_series() {
    let folder = tempfile::tempdir().unwrap();
    let [east, west] =
        ["east.json", "west.json"].map(|file| write(&folder, file, steady().list().to_string()));
    let mut seen = std::collections::HashSet::new();
    for words in [
        format!("--from {east}"),
        format!("--from {west}"),
        format!("--from {west} -n steady"),
        format!("--from {west} -l !retired"),
        format!("--from {west} prod"),
    ] {
        let metrics = Run::new(&format!("{words} -o prometheus")).finish().success();
        for line in metrics.lines().filter(|line| !line.starts_with('#')) {
            assert!(seen.insert(line.rsplit_once(' ').unwrap().0.to_owned()), "{line}");
        }
    }
}
