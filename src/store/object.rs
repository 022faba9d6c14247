//! One object: its identity, and its JSON as it arrived.

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Gap, GapCause};
use crate::schema::kinds::{Api, GroupKind};
use crate::schema::references::{Links, Reference};

#[derive(Clone, Debug)]
pub struct Object {
    pub api_version: String,
    pub kind: GroupKind,
    /// Empty for an object that has none.
    pub namespace: String,
    pub name: String,
    /// Usually a slice of the page or file that held the object.
    pub json: Bytes,
}

/// An object without a readable identity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nameless {
    /// Absent where not even that could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<GroupKind>,
    pub fault: String,
}

/// Takes any type in each place, so that a wrong one can be named without quoting it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header<M> {
    api_version: Value,
    kind: Value,
    metadata: M,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Identity {
    name: Value,
    namespace: Value,
}

impl Object {
    /// `listed_as` is the API version and kind of the list that held the object; built-in kinds leave theirs out.
    pub fn parse(json: Bytes, listed_as: Option<(&str, &str)>) -> Result<Self, Nameless> {
        let header = serde_json::from_slice::<Header<Identity>>(&json).unwrap_or_else(|_| {
            let rest: Header<Value> = serde_json::from_slice(&json).unwrap_or_default();
            Header { api_version: rest.api_version, kind: rest.kind, metadata: Identity::default() }
        });
        let Some((api_version, kind)) = header.api_version.as_str().zip(header.kind.as_str()).or(listed_as) else {
            return Err(Nameless { kind: None, fault: "it has no apiVersion and kind".to_owned() });
        };
        let kind = GroupKind::of(api_version, kind);
        let (name, namespace) = match header.metadata {
            Identity { name: Value::String(name), namespace: Value::String(namespace) } => (name, namespace),
            Identity { name: Value::String(name), namespace: Value::Null } => (name, String::new()),
            _ => {
                let fault = "metadata.name and metadata.namespace must be strings".to_owned();
                return Err(Nameless { kind: Some(kind), fault });
            }
        };
        Ok(Self { api_version: api_version.to_owned(), kind, namespace, name, json })
    }

    /// The same object with other content.
    pub fn with(&self, content: &Value) -> Self {
        let api_version = content["apiVersion"].as_str().unwrap_or(&self.api_version).to_owned();
        Self { api_version, json: content.to_string().into(), ..self.clone() }
    }

    pub fn api(&self) -> Option<Api> {
        Api::of(&self.api_version)
    }

    pub fn reference(&self) -> Reference {
        Reference::new(&self.kind, &self.name)
    }

    pub fn links(&self) -> Links {
        Links::of(&self.kind, &self.json)
    }

    pub fn value(&self) -> Result<Value, Gap> {
        serde_json::from_slice(&self.json).map_err(|error| self.malformed(error))
    }

    pub fn malformed(&self, fault: impl ToString) -> Gap {
        Gap {
            kind: self.kind.clone(),
            cause: GapCause::Malformed { name: self.name.clone(), fault: fault.to_string() },
        }
    }
}
