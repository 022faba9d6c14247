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
    assert_alerts(&healthy.remove("KubeadmConfig/*"), &["CapiExplainIsBlind"]);
    let all = [
        "CapiRolloutBlocked",
        "CapiVersionSkew",
        "CapiMachinesOutdatedForADay",
        "CapiCertificatesExpire",
        "CapiKubernetesEndOfLife",
    ];
    assert_alerts(&troubled(), &all);
}
