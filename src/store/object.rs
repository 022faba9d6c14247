//! One object: its identity, and its JSON as it arrived.

use std::collections::BTreeMap;

use bytes::Bytes;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};

use super::coverage::{Gap, GapCause};
use crate::schema::kinds::{Api, GroupKind};
use crate::schema::references::{Links, Reference};
use crate::tree::json;

#[derive(Clone, Debug)]
pub struct Object {
    pub api_version: String,
    pub kind: GroupKind,
    /// Empty for an object that has none.
    pub namespace: String,
    pub name: String,
    /// Usually a slice of the page or file that held the object.
    pub json: Bytes,
    pub sections: Sections,
}

/// The JSON of each part that rules read, found in one pass. An absent part is empty.
#[derive(Clone, Debug)]
pub struct Sections {
    /// Without `managedFields`, which are half of an object and are seldom needed.
    pub metadata: Bytes,
    pub spec: Bytes,
    pub status: Bytes,
}

/// An object without a readable identity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Nameless {
    /// Absent where not even that could be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<GroupKind>,
    pub fault: String,
}

/// The top-level fields of an object. Each takes any type, so that a wrong one can be named
/// without quoting it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TopFields<'a, M> {
    api_version: Value,
    kind: Value,
    metadata: M,
    #[serde(borrow)]
    spec: Option<&'a RawValue>,
    #[serde(borrow)]
    status: Option<&'a RawValue>,
}

type Metadata<'a> = BTreeMap<String, &'a RawValue>;

impl<'a> TopFields<'a, Metadata<'a>> {
    fn of(json: &'a [u8]) -> Self {
        if let Ok(fields) = serde_json::from_slice(json) {
            return fields;
        }
        // The metadata is no map, but the kind may still say what the broken object is.
        let TopFields { api_version, kind, .. } =
            serde_json::from_slice::<TopFields<IgnoredAny>>(json).unwrap_or_default();
        Self { api_version, kind, ..Self::default() }
    }

    /// A field of the metadata. It is an error if the field is neither a string, null nor absent.
    fn text(&self, field: &str) -> serde_json::Result<Option<String>> {
        match self.metadata.get(field) {
            Some(raw) => serde_json::from_str(raw.get()),
            None => Ok(None),
        }
    }

    fn sections(mut self, json: &Bytes) -> Sections {
        self.metadata.remove("managedFields");
        let slice = |raw: Option<&RawValue>| {
            raw.map(|raw| json.slice_ref(raw.get().as_bytes())).unwrap_or_default()
        };
        let metadata =
            serde_json::to_vec(&self.metadata).unwrap_or_default().into_boxed_slice().into();
        Sections { metadata, spec: slice(self.spec), status: slice(self.status) }
    }
}

impl Object {
    /// `listed_as` is the API version and kind of the list that held the object; built-in kinds
    /// leave theirs out.
    pub fn parse(json: Bytes, listed_as: Option<(&str, &str)>) -> Result<Self, Nameless> {
        Self::from_fields(TopFields::of(&json), &json, listed_as)
    }

    /// Parses the value at the start of `text` and finds its end in the same pass. Gives its length
    /// too, or nothing where it is no JSON.
    pub fn parse_first(
        text: &Bytes,
        listed_as: Option<(&str, &str)>,
    ) -> Option<(Result<Self, Nameless>, usize)> {
        let mut objects = Deserializer::from_slice(text).into_iter();
        if let Ok(fields) = objects.next()? {
            let length = objects.byte_offset();
            return Some((Self::from_fields(fields, &text.slice(..length), listed_as), length));
        }
        // The value has another shape than an object's, and `parse` says what is wrong with it.
        let mut values = Deserializer::from_slice(text).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let length = values.byte_offset();
        Some((Self::parse(text.slice(..length), listed_as), length))
    }

    fn from_fields<'a>(
        fields: TopFields<'a, Metadata<'a>>,
        json: &Bytes,
        listed_as: Option<(&str, &str)>,
    ) -> Result<Self, Nameless> {
        let Some((api_version, kind)) =
            fields.api_version.as_str().zip(fields.kind.as_str()).or(listed_as)
        else {
            return Err(Nameless { kind: None, fault: "it has no apiVersion and kind".to_owned() });
        };
        let (kind, api_version) = (GroupKind::of(api_version, kind), api_version.to_owned());
        let (Ok(Some(name)), Ok(namespace)) = (fields.text("name"), fields.text("namespace"))
        else {
            let fault = "metadata.name and metadata.namespace must be strings".to_owned();
            return Err(Nameless { kind: Some(kind), fault });
        };
        Ok(Self {
            api_version,
            kind,
            namespace: namespace.unwrap_or_default(),
            name,
            sections: fields.sections(json),
            json: json.clone(),
        })
    }

    /// An object that a plan makes, as a controller would. `content` has all but the API version
    /// and the kind.
    pub fn made(kind: &GroupKind, api: Api, mut content: Value) -> Option<Self> {
        json::remove_nulls(&mut content);
        content["apiVersion"] = format!("{}/{}", kind.group, api.name()).into();
        content["kind"] = kind.kind.as_ref().into();
        Self::parse(content.to_string().into(), None).ok()
    }

    /// The same object with other content.
    pub fn with(&self, content: &Value) -> Self {
        let api_version = content["apiVersion"].as_str().unwrap_or(&self.api_version).to_owned();
        let json = Bytes::from(content.to_string());
        Self { api_version, sections: TopFields::of(&json).sections(&json), json, ..self.clone() }
    }

    pub fn api(&self) -> Option<Api> {
        Api::of(&self.api_version)
    }

    pub fn reference(&self) -> Reference {
        Reference::new(&self.kind, &self.name)
    }

    pub fn links(&self) -> Links {
        Links::of(&self.kind, &self.sections.metadata, &self.sections.spec)
    }

    /// The spec as it was written. It is null if the object has none, or one that cannot be parsed.
    pub fn spec(&self) -> Value {
        serde_json::from_slice(&self.sections.spec).unwrap_or_default()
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
