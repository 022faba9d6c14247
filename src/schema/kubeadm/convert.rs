//! Converts a kubeadm config between v1beta1 and v1beta2, with the same losses as the conversion
//! webhook.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{HEALTH_CHECK_TIMEOUT, INIT, JOIN};
use crate::schema::convert::relocate;
use crate::tree::json;

const FLAGS: [&str; 6] = [
    "clusterConfiguration.apiServer.extraArgs",
    "clusterConfiguration.controllerManager.extraArgs",
    "clusterConfiguration.scheduler.extraArgs",
    "clusterConfiguration.etcd.local.extraArgs",
    "initConfiguration.nodeRegistration.kubeletExtraArgs",
    "joinConfiguration.nodeRegistration.kubeletExtraArgs",
];

const DROPPED: [&str; 10] = [
    "clusterConfiguration.apiVersion",
    "clusterConfiguration.kind",
    "clusterConfiguration.networking",
    "clusterConfiguration.clusterName",
    "clusterConfiguration.kubernetesVersion",
    "initConfiguration.apiVersion",
    "initConfiguration.kind",
    "joinConfiguration.apiVersion",
    "joinConfiguration.kind",
    "useExperimentalRetryJoin",
];

/// Booleans in lists that v1beta1 cannot tell from absent: the list, what matches its elements, and
/// the boolean.
const BOOLEANS: [(&str, &str, &str); 4] = [
    ("clusterConfiguration.apiServer.extraVolumes", "hostPath", "readOnly"),
    ("clusterConfiguration.controllerManager.extraVolumes", "hostPath", "readOnly"),
    ("clusterConfiguration.scheduler.extraVolumes", "hostPath", "readOnly"),
    ("files", "path", "append"),
];
const STRICT: &str = "ignition.containerLinuxConfig.strict";
const CONTROL_PLANE_TIMEOUT: &str = "clusterConfiguration.apiServer.timeoutForControlPlane";
const DISCOVERY_TIMEOUT: (&str, &str) =
    ("joinConfiguration.discovery.timeout", "joinConfiguration.timeouts.tlsBootstrapSeconds");

/// To v1beta2. `stored` is the config's v1beta2 form so far, if it has one.
pub fn lift(config: &mut Value, stored: Option<&Value>) {
    let stored = stored.unwrap_or(&Value::Null);
    for place in FLAGS {
        if let Some(Value::Object(flags)) = json::get(config, place) {
            // The map is sorted by name, as the webhook sorts the list.
            let list: Vec<Value> =
                flags.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            json::assign(config, place, (!list.is_empty()).then(|| list.into()));
        }
    }
    DROPPED.iter().for_each(|place| drop(json::take(config, place)));
    lift_timeouts(config, stored);
    lift_booleans(config, stored);
    for token in json::items_mut(config, "initConfiguration.bootstrapTokens") {
        relocate(token, "ttl", "ttlSeconds");
    }
    for partition in json::items_mut(config, "diskSetup.partitions") {
        json::set_default(partition, "layout", false);
    }
}

fn lift_timeouts(config: &mut Value, stored: &Value) {
    for place in [INIT, JOIN].map(|section| format!("{section}.timeouts")) {
        if let Some(timeouts) = json::get(stored, &place) {
            json::set(config, &place, timeouts.clone());
        }
    }
    let [for_init, for_join] =
        [INIT, JOIN].map(|section| format!("{section}.{HEALTH_CHECK_TIMEOUT}"));
    let is_set = json::get(config, CONTROL_PLANE_TIMEOUT).is_some();
    relocate(config, CONTROL_PLANE_TIMEOUT, &for_init);
    if is_set || json::get(config, DISCOVERY_TIMEOUT.0).is_some() {
        let seconds = json::get(config, &for_init).filter(|_| is_set).cloned();
        json::assign(config, &for_join, seconds);
    }
    relocate(config, DISCOVERY_TIMEOUT.0, DISCOVERY_TIMEOUT.1);
}

fn lift_booleans(config: &mut Value, stored: &Value) {
    let lifted = |written: Option<&Value>, stored: Option<&Value>| match written {
        Some(Value::Bool(false)) | None => stored.filter(|stored| *stored == false).cloned(),
        other => other.cloned(),
    };
    for (place, key, boolean) in BOOLEANS {
        let written = json::items(config, place).to_vec();
        for element in
            json::items_mut(config, place).iter_mut().filter(|element| element.is_object())
        {
            // The webhook takes the first element with the same key, also where several share it.
            let [written, stored] = [&written[..], json::items(stored, place)].map(|list| {
                list.iter()
                    .find(|other| other[key] == element[key])
                    .and_then(|first| json::get(first, boolean))
            });
            json::assign(element, boolean, lifted(written, stored));
        }
    }
    let strict = lifted(json::get(config, STRICT), json::get(stored, STRICT));
    json::assign(config, STRICT, strict);
}

/// To v1beta1. Fields that have no v1beta1 spelling stay where they are.
pub fn lower(config: &mut Value) {
    for place in FLAGS {
        if let Some(Value::Array(flags)) = json::get(config, place) {
            let entry =
                |flag: &Value| Some((flag["name"].as_str()?.to_owned(), flag["value"].clone()));
            let map = Value::Object(flags.iter().filter_map(entry).collect());
            json::set(config, place, map);
        }
    }
    relocate(config, &format!("{INIT}.{HEALTH_CHECK_TIMEOUT}"), CONTROL_PLANE_TIMEOUT);
    relocate(config, DISCOVERY_TIMEOUT.1, DISCOVERY_TIMEOUT.0);
    for token in json::items_mut(config, "initConfiguration.bootstrapTokens") {
        relocate(token, "ttlSeconds", "ttl");
    }
}

/// What a server stores, given its v1beta1 `view` and the copy that it attached to that view.
pub fn recover(view: &Value, attached: &Value) -> Value {
    let lifted = |mut config: Value| {
        lift(&mut config, Some(attached));
        json::remove_fields(&mut config, &|_, value| json::is_zero(value));
        config
    };
    let mut round_trip = attached.clone();
    lower(&mut round_trip);
    if lifted(round_trip) == lifted(view.clone()) {
        return attached.clone();
    }
    // The view was edited after it was exported, so the copy is out of date.
    let mut edited = view.clone();
    lift(&mut edited, Some(attached));
    edited
}

/// The flag lists of a v1beta2 config that name one flag twice, which the CRD forbids.
pub fn repeated_flag(config: &Value) -> Option<&str> {
    FLAGS.iter().find_map(|place| {
        let mut seen = HashSet::new();
        json::items(config, place)
            .iter()
            .filter_map(|flag| flag["name"].as_str())
            .find(|name| !seen.insert(*name))
    })
}
