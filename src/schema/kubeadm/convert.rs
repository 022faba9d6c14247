//! Converts a kubeadm config between v1beta1 and v1beta2, with the same losses as the conversion
//! webhook.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::{HEALTH_CHECK_TIMEOUT, INIT, JOIN};
use crate::schema::convert::moves::relocate;
use crate::tree::json;

/// The fields that hold flags, as a map in v1beta1 and as a list in v1beta2.
const FLAG_FIELDS: [&str; 6] = [
    "clusterConfiguration.apiServer.extraArgs",
    "clusterConfiguration.controllerManager.extraArgs",
    "clusterConfiguration.scheduler.extraArgs",
    "clusterConfiguration.etcd.local.extraArgs",
    "initConfiguration.nodeRegistration.kubeletExtraArgs",
    "joinConfiguration.nodeRegistration.kubeletExtraArgs",
];

const ONLY_IN_V1BETA1: [&str; 10] = [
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

/// Booleans whose `false` v1beta1 cannot tell from their absence. Each row has a list, the field
/// that identifies its elements, and the boolean in them.
const BOOLEANS_IN_LISTS: [(&str, &str, &str); 4] = [
    ("clusterConfiguration.apiServer.extraVolumes", "hostPath", "readOnly"),
    ("clusterConfiguration.controllerManager.extraVolumes", "hostPath", "readOnly"),
    ("clusterConfiguration.scheduler.extraVolumes", "hostPath", "readOnly"),
    ("files", "path", "append"),
];
const STRICT: &str = "ignition.containerLinuxConfig.strict";
const CONTROL_PLANE_TIMEOUT: &str = "clusterConfiguration.apiServer.timeoutForControlPlane";
const DISCOVERY_TIMEOUT: &str = "joinConfiguration.discovery.timeout";
const TLS_BOOTSTRAP_TIMEOUT: &str = "joinConfiguration.timeouts.tlsBootstrapSeconds";

/// Converts to v1beta2. `stored` is the config's v1beta2 form so far, if it has one.
pub fn lift(config: &mut Value, stored: Option<&Value>) {
    let stored = stored.unwrap_or(&Value::Null);
    for place in FLAG_FIELDS {
        if let Some(Value::Object(flags)) = json::get(config, place) {
            // The map is sorted by name, as the webhook sorts the list.
            let list: Vec<Value> =
                flags.iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            let list = if list.is_empty() { None } else { Some(Value::Array(list)) };
            json::assign(config, place, list);
        }
    }
    for place in ONLY_IN_V1BETA1 {
        json::take(config, place);
    }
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
    for section in [INIT, JOIN] {
        let place = format!("{section}.timeouts");
        if let Some(timeouts) = json::get(stored, &place) {
            json::set(config, &place, timeouts.clone());
        }
    }
    // The one timeout of v1beta1 becomes that of both sections.
    let for_init = format!("{INIT}.{HEALTH_CHECK_TIMEOUT}");
    let for_join = format!("{JOIN}.{HEALTH_CHECK_TIMEOUT}");
    let is_set = json::get(config, CONTROL_PLANE_TIMEOUT).is_some();
    relocate(config, CONTROL_PLANE_TIMEOUT, &for_init);
    if is_set {
        let seconds = json::get(config, &for_init).cloned();
        json::assign(config, &for_join, seconds);
    } else if json::get(config, DISCOVERY_TIMEOUT).is_some() {
        json::assign(config, &for_join, None);
    }
    relocate(config, DISCOVERY_TIMEOUT, TLS_BOOTSTRAP_TIMEOUT);
}

fn lift_booleans(config: &mut Value, stored: &Value) {
    for (place, key, boolean) in BOOLEANS_IN_LISTS {
        let written_list = json::items(config, place).to_vec();
        let stored_list = json::items(stored, place);
        for element in json::items_mut(config, place) {
            if !element.is_object() {
                continue;
            }
            let written = boolean_of_first(&written_list, key, &element[key], boolean);
            let stored = boolean_of_first(stored_list, key, &element[key], boolean);
            json::assign(element, boolean, lifted_boolean(written, stored));
        }
    }
    let strict = lifted_boolean(json::get(config, STRICT), json::get(stored, STRICT));
    json::assign(config, STRICT, strict);
}

/// The webhook reads the first element whose `key` is `id`, also where several share it.
fn boolean_of_first<'a>(
    list: &'a [Value],
    key: &str,
    id: &Value,
    boolean: &str,
) -> Option<&'a Value> {
    json::get(list.iter().find(|element| element[key] == *id)?, boolean)
}

/// A `false` survives the conversion only where the stored v1beta2 form has it too.
fn lifted_boolean(written: Option<&Value>, stored: Option<&Value>) -> Option<Value> {
    match (written, stored) {
        (None | Some(Value::Bool(false)), Some(Value::Bool(false))) => Some(Value::Bool(false)),
        (None | Some(Value::Bool(false)), _) => None,
        (Some(written), _) => Some(written.clone()),
    }
}

/// Converts to v1beta1. Fields that have no v1beta1 spelling stay where they are.
pub fn lower(config: &mut Value) {
    for place in FLAG_FIELDS {
        if let Some(Value::Array(flags)) = json::get(config, place) {
            let mut map = Map::new();
            for flag in flags {
                if let Some(name) = flag["name"].as_str() {
                    map.insert(name.to_owned(), flag["value"].clone());
                }
            }
            json::set(config, place, map);
        }
    }
    relocate(config, &format!("{INIT}.{HEALTH_CHECK_TIMEOUT}"), CONTROL_PLANE_TIMEOUT);
    relocate(config, TLS_BOOTSTRAP_TIMEOUT, DISCOVERY_TIMEOUT);
    for token in json::items_mut(config, "initConfiguration.bootstrapTokens") {
        relocate(token, "ttlSeconds", "ttl");
    }
}

/// What a server stores, given its v1beta1 `view` and the copy that it attached to that view.
pub fn recover(view: &Value, attached: &Value) -> Value {
    let mut round_trip = attached.clone();
    lower(&mut round_trip);
    if lift_without_zeros(round_trip, attached) == lift_without_zeros(view.clone(), attached) {
        return attached.clone();
    }
    // The view was edited after it was exported, so the copy is out of date.
    let mut edited = view.clone();
    lift(&mut edited, Some(attached));
    edited
}

fn lift_without_zeros(mut config: Value, stored: &Value) -> Value {
    lift(&mut config, Some(stored));
    json::remove_fields(&mut config, &|_, value| json::is_zero(value));
    config
}

/// Finds a flag that one list of a v1beta2 config names twice, which the CRD forbids.
pub fn repeated_flag(config: &Value) -> Option<&str> {
    for place in FLAG_FIELDS {
        let mut seen = HashSet::new();
        for flag in json::items(config, place) {
            if let Some(name) = flag["name"].as_str()
                && !seen.insert(name)
            {
                return Some(name);
            }
        }
    }
    None
}
