//! Replaces the secrets of an object so that equal ones stay equal, and none can be guessed back.

use ring::hmac;
use serde_json::Value;

use crate::schema::kinds::GroupKind;
use crate::schema::secrets::Sensitivity;
use crate::schema::{keys, kubeadm};
use crate::store::{Nameless, Store};
use crate::tree::opaque::{self, MASKED_DIGITS, MASKED_PREFIX, Opaque};
use crate::tree::path::{Path, Step};
use crate::tree::{json, lists};

/// Holds a random key that is never written anywhere, so a guess cannot be checked against a digest.
pub struct Masker(hmac::Key);

impl Masker {
    pub fn new() -> anyhow::Result<Self> {
        let key = hmac::Key::generate(hmac::HMAC_SHA256, &ring::rand::SystemRandom::new());
        key.map(Self).map_err(|_| anyhow::anyhow!("the system gave no random numbers to mask secrets with"))
    }

    pub fn store(&self, store: &Store) -> Store {
        let mut masked = store.emptied();
        for object in store.all() {
            let Ok(mut value @ Value::Object(_)) = object.value() else {
                masked
                    .nameless
                    .push(Nameless { kind: Some(object.kind.clone()), fault: "it is not valid JSON".to_owned() });
                continue;
            };
            self.mask(&object.kind, &mut value);
            // A list or a flag may have given these, and the copy has to stand alone.
            json::set(&mut value, "apiVersion", object.api_version.as_str());
            json::set(&mut value, "kind", &*object.kind.kind);
            json::set(&mut value, "metadata.namespace", object.namespace.as_str());
            masked.insert(object.with(&value));
        }
        masked
    }

    fn mask(&self, kind: &GroupKind, object: &mut Value) {
        self.mask_at(Sensitivity::of(kind), Path::default(), object);
        for entry in json::items_mut(object, "metadata.managedFields") {
            if let Some(fields) = entry.get_mut("fieldsV1") {
                self.mask_field_set(Sensitivity::of(kind), &mut Path::default(), fields);
            }
        }
    }

    fn mask_at(&self, sensitivity: Sensitivity, mut path: Path, value: &mut Value) {
        sensitivity.visit_secrets(&mut path, value, &mut |path, secret| {
            let annotation = path.0.last().and_then(Step::name).filter(|name| keys::WHOLE_COPIES.contains(name));
            match (annotation, secret.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok())) {
                // Rules read these copies, so they keep their shape.
                (Some(name), Some(mut copy @ (Value::Object(_) | Value::Null))) => {
                    match name {
                        keys::CLUSTER_CONFIGURATION => {
                            self.mask_at(Sensitivity::Kubeadm, Path::dotted(kubeadm::CLUSTER), &mut copy)
                        }
                        _ => self.mask_at(sensitivity, Path::default(), &mut copy),
                    }
                    *secret = copy.to_string().into();
                }
                _ if is_reported_state(path) => {}
                _ if secret.as_str().and_then(opaque::of) == Some(Opaque::Encrypted) => {}
                _ => *secret = self.digest(secret).into(),
            }
        });
    }

    fn digest(&self, secret: &Value) -> String {
        let tag = hmac::sign(&self.0, secret.to_string().as_bytes());
        let digits: String = tag.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        format!("{MASKED_PREFIX}{}", &digits[..MASKED_DIGITS])
    }

    /// A field set spells the keys of list elements out, and a flag's value is part of its key.
    fn mask_field_set(&self, sensitivity: Sensitivity, path: &mut Path, fields: &mut Value) {
        let Value::Object(members) = fields else { return };
        for (member, mut below) in std::mem::take(members) {
            let (step, member) = match member.split_once(':') {
                Some(("f", name)) => (path.entry(name), member.clone()),
                Some((form, key)) => {
                    let mut element = [serde_json::from_str(key).unwrap_or(Value::Null)];
                    let step = lists::steps(path, &element).remove(0);
                    self.mask_at(sensitivity, path.within(step.clone(), |path| path.clone()), &mut element[0]);
                    (step, format!("{form}:{}", element[0]))
                }
                None => (Step::Index(0), member),
            };
            path.within(step, |path| self.mask_field_set(sensitivity, path, &mut below));
            members.insert(member, below);
        }
    }
}

/// What a controller says of its progress. Reports quote it, so a snapshot without it would explain less.
fn is_reported_state(path: &Path) -> bool {
    path.is_under("status") && (path.has_field("conditions") || path.has_field("failureMessage"))
}
