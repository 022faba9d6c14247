//! The objects that a user is about to apply.

use std::collections::HashMap;
use std::sync::Arc;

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

/// In these fields `${…}` is a variable that is substituted before the apply, and no shell's.
const SUBSTITUTED_FIELDS: [&str; 8] =
    ["version", "name", "kind", "namespace", "replicas", "failureDomain", "clusterName", "class"];

#[derive(Clone)]
pub struct Manifest {
    pub object: Object,
    pub value: Value,
    pub file: String,
    /// Set where the Flux Kustomization that applies it is among the manifests.
    pub flux: Option<FluxBuild>,
}

#[derive(Clone)]
pub struct FluxBuild {
    pub kustomization: Arc<Object>,
    /// The manifest had variables, and now has the value of each.
    pub is_substituted: bool,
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
            if let Err(kubeadm::WrongType { path, expected }) = kubeadm::canonical(config, release)
            {
                return Err((Path([place.0, path.0].concat()), format!("must be {expected}")));
            }
        }
        Ok(Self { object, value, file: file.to_owned(), flux: None })
    }

    pub fn identity(&self) -> (&str, Reference) {
        (&self.object.namespace, self.object.reference())
    }

    /// The manifest's spec, without the placeholders that stand for something other than text.
    pub fn typed_spec(&self) -> Value {
        let mut spec = self.value["spec"].clone();
        if model::check_spec(&self.object.kind, &self.value).is_err() {
            json::remove_fields(&mut spec, &|name, value| {
                let takes_text = name != "replicas" && SUBSTITUTED_FIELDS.contains(&name);
                !takes_text && value.as_str().is_some_and(is_whole_placeholder)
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

/// Takes the field or the element at `path` out of `object`. The path names elements by index.
pub fn take_field(object: &mut Value, path: &Path) -> Option<Value> {
    let (last, above) = path.0.split_last()?;
    match (field_mut(object, above)?, last) {
        (Value::Array(list), Step::Index(at)) if *at < list.len() => Some(list.remove(*at)),
        (Value::Object(fields), step) => fields.remove(step.name()?),
        _ => None,
    }
}

pub fn field_mut<'a>(object: &'a mut Value, steps: &[Step]) -> Option<&'a mut Value> {
    let mut value = object;
    for step in steps {
        value = match step {
            Step::Index(at) => value.get_mut(at)?,
            Step::Field(name) | Step::Key(name) => value.get_mut(name)?,
        };
    }
    Some(value)
}

/// Puts the live value wherever the manifest's is not yet what the server would get, and lists
/// those places.
///
/// A control plane's kubeadm config is left alone: its comparison knows encrypted values, and
/// `${…}` there is shell unless Flux applies it.
pub fn replace_placeholders(
    path: &mut Path,
    value: &mut Value,
    live: Option<&Value>,
    replaced: &mut Vec<(Path, Value)>,
) {
    if path.has_field("kubeadmConfigSpec") {
        return;
    }
    if let Value::Array(list) = value {
        for ((step, live), element) in counterparts(path, list, live).into_iter().zip(list) {
            path.within(step, |path| replace_placeholders(path, element, live, replaced));
        }
        return;
    }
    let Value::Object(fields) = value else { return };
    let mut without_live_value = Vec::new();
    for (name, field) in fields.iter_mut() {
        let live = live.and_then(|live| live.get(name));
        path.0.push(path.entry(name));
        if is_placeholder(path, field, live) {
            replaced.push((path.clone(), field.take()));
            match live {
                Some(live) => *field = live.clone(),
                None => without_live_value.push(name.clone()),
            }
        } else {
            replace_placeholders(path, field, live, replaced);
        }
        path.0.pop();
    }
    for name in without_live_value {
        fields.remove(&name);
    }
}

/// For each element of the manifest's list at `path`: the step to it, and the live element of the
/// same name or, where elements have no names, at the same position.
pub fn counterparts<'a>(
    path: &Path,
    list: &[Value],
    live: Option<&'a Value>,
) -> Vec<(Step, Option<&'a Value>)> {
    let live = live.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
    let namesakes: HashMap<Step, &Value> = lists::steps(path, live).into_iter().zip(live).collect();
    let mut counterparts = Vec::new();
    for (position, step) in lists::steps(path, list).into_iter().enumerate() {
        let counterpart = match step {
            Step::Key(_) => namesakes.get(&step).copied(),
            Step::Field(_) | Step::Index(_) => live.get(position),
        };
        counterparts.push((step, counterpart));
    }
    counterparts
}

fn is_placeholder(path: &Path, value: &Value, live: Option<&Value>) -> bool {
    let Some(text) = value.as_str() else { return false };
    if !opaque::is_placeholder(text) || live == Some(value) {
        return false;
    }
    opaque::of(text).is_some()
        || is_substituted_field(path)
        || (is_whole_placeholder(text) && !live.is_some_and(Value::is_string))
}

fn is_whole_placeholder(text: &str) -> bool {
    opaque::of(text).is_some() || (text.starts_with("${") && text.ends_with('}'))
}

/// Whether `${…}` in the field is to be substituted before it is applied, and is no shell's.
fn is_substituted_field(path: &Path) -> bool {
    path.last_field().is_some_and(|field| SUBSTITUTED_FIELDS.contains(&field))
        && !path.has_field("nodeRegistration")
}

/// Whether the old value is one that an earlier manifest left to be substituted.
pub fn was_placeholder(Difference { path, from, .. }: &Difference) -> bool {
    let is_unexpanded =
        from.as_ref().and_then(Value::as_str).is_some_and(|text| text.contains("${"));
    is_unexpanded && is_substituted_field(path) && !path.has_field("kubeadmConfigSpec")
}

/// SOPS keeps a YAML comment inside a list as an element, which decrypting turns back into a
/// comment.
fn drop_encrypted_comments(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            for field in fields.values_mut() {
                drop_encrypted_comments(field);
            }
        }
        Value::Array(list) => {
            list.retain(|element| !is_encrypted_comment(element));
            for element in list {
                drop_encrypted_comments(element);
            }
        }
        _ => {}
    }
}

fn is_encrypted_comment(element: &Value) -> bool {
    let Some(text) = element.as_str() else { return false };
    opaque::of(text).is_some() && text.trim_end().ends_with(",type:comment]")
}
