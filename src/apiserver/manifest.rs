//! The objects that a user is about to apply.

use std::collections::HashMap;

use serde_json::Value;

use crate::model;
use crate::schema::kinds::Api;
use crate::schema::kubeadm;
use crate::schema::references::Reference;
use crate::schema::release::Releases;
use crate::store::Object;
use crate::tree::diff::Difference;
use crate::tree::path::{Path, Step};
use crate::tree::{json, lists, opaque};

const DECIDING: [&str; 8] =
    ["version", "name", "kind", "namespace", "replicas", "failureDomain", "clusterName", "class"];

pub struct Manifest {
    pub object: Object,
    pub value: Value,
    pub file: String,
}

impl Manifest {
    /// Fails with the field that has the wrong type, and what is wrong with it.
    pub fn new(object: Object, file: &str) -> Result<Self, (Path, String)> {
        let mut value: Value = serde_json::from_slice(&object.json)
            .map_err(|error| (Path::default(), error.to_string()))?;
        drop_encrypted_comments(&mut value);
        let mut readable = value.clone();
        replace_placeholders(&mut Path::default(), &mut readable, None, &mut Vec::new());
        if object.kind.is_upstream() && object.api().is_none() {
            return Err((Path::dotted("apiVersion"), "must be v1beta1 or v1beta2".to_owned()));
        }
        model::check_spec(&object.kind, &readable)?;
        if let Some((place, config)) = config_in(&object, &value) {
            let release = Releases::storing(object.api().unwrap_or(Api::V1beta2)).max;
            let locate = |wrong: kubeadm::WrongType| {
                (Path([place.0, wrong.path.0].concat()), format!("must be {}", wrong.expected))
            };
            kubeadm::canonical(config, release).map_err(locate)?;
        }
        Ok(Self { object, value, file: file.to_owned() })
    }

    pub fn identity(&self) -> (&str, Reference) {
        (&self.object.namespace, self.object.reference())
    }

    /// Its spec, without the placeholders that stand for something else than text.
    pub fn typed_spec(&self) -> Value {
        let mut spec = self.value["spec"].clone();
        if model::check_spec(&self.object.kind, &self.value).is_err() {
            let is_text = |name: &str| name != "replicas" && DECIDING.contains(&name);
            json::remove_fields(&mut spec, &|name, it| {
                !is_text(name) && it.as_str().is_some_and(is_whole_placeholder)
            });
        }
        spec
    }

    pub fn title(&self) -> String {
        title(&self.object)
    }
}

/// `Kind namespace/name`.
pub fn title(object: &Object) -> String {
    format!("{} {}/{}", object.kind.kind, object.namespace, object.name)
}

/// The kubeadm config of an object, and where it stands.
pub fn config_in<'a>(object: &Object, value: &'a Value) -> Option<(Path, &'a Value)> {
    let place = format!("spec.{}", object.kind.kubeadm_config_at()?);
    Some((Path::dotted(&place), json::get(value, &place)?))
}

/// Puts the live value wherever the manifest's is not yet what the server would get, and lists
/// those places.
///
/// A control plane's kubeadm config is left alone: its comparison knows encrypted values, and
/// `${…}` there is shell.
pub fn replace_placeholders(
    path: &mut Path,
    value: &mut Value,
    live: Option<&Value>,
    replaced: &mut Vec<(Path, Value)>,
) {
    if path.has_field("kubeadmConfigSpec") {
        return;
    }
    match value {
        Value::Object(fields) => fields.retain(|name, field| {
            let live = live.and_then(|live| live.get(name));
            path.within(path.entry(name), |path| {
                if !is_placeholder(path, field, live) {
                    replace_placeholders(path, field, live, replaced);
                    return true;
                }
                replaced.push((
                    path.clone(),
                    std::mem::replace(field, live.cloned().unwrap_or_default()),
                ));
                live.is_some()
            })
        }),
        Value::Array(list) => {
            let live = live.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
            let namesakes: HashMap<Step, &Value> =
                lists::steps(path, live).into_iter().zip(live).collect();
            for (at, (step, element)) in lists::steps(path, list).into_iter().zip(list).enumerate()
            {
                let live = if let Step::Key(_) = step {
                    namesakes.get(&step).copied()
                } else {
                    live.get(at)
                };
                path.within(step, |path| replace_placeholders(path, element, live, replaced));
            }
        }
        _ => {}
    }
}

fn is_placeholder(path: &Path, value: &Value, live: Option<&Value>) -> bool {
    let Some(text) =
        value.as_str().filter(|text| opaque::is_placeholder(text) && live != Some(value))
    else {
        return false;
    };
    opaque::of(text).is_some()
        || decides(path)
        || (is_whole_placeholder(text) && !live.is_some_and(Value::is_string))
}

fn is_whole_placeholder(text: &str) -> bool {
    opaque::of(text).is_some() || (text.starts_with("${") && text.ends_with('}'))
}

/// Whether `${…}` in the field is to be substituted before it is applied, and is no shell's.
fn decides(path: &Path) -> bool {
    path.last_field().is_some_and(|field| DECIDING.contains(&field))
        && !path.has_field("nodeRegistration")
}

/// Whether the old value is one that an earlier manifest left to be substituted.
pub fn was_placeholder(Difference { path, from, .. }: &Difference) -> bool {
    let is_unexpanded =
        from.as_ref().and_then(Value::as_str).is_some_and(|text| text.contains("${"));
    is_unexpanded && decides(path) && !path.has_field("kubeadmConfigSpec")
}

/// SOPS keeps a YAML comment inside a list as an element, which decrypting turns back into a
/// comment.
fn drop_encrypted_comments(value: &mut Value) {
    let is_comment =
        |text: &str| opaque::of(text).is_some() && text.trim_end().ends_with(",type:comment]");
    match value {
        Value::Object(fields) => fields.values_mut().for_each(drop_encrypted_comments),
        Value::Array(list) => {
            list.retain(|element| !element.as_str().is_some_and(is_comment));
            list.iter_mut().for_each(drop_encrypted_comments);
        }
        _ => {}
    }
}
