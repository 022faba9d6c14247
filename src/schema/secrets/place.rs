//! Where a value stands: all that the way down to it says about it.

use serde_json::Value;

use super::annotations::{self, Original};
use super::names::{self, Meaning};
use super::{Sensitivity, conditions, inline, patches, siblings, values};
use crate::schema::providers::rke2;
use crate::tree::lists;
use crate::tree::opaque::{self, Opaque};
use crate::tree::path::{self, Step};
use crate::tree::surroundings::Fields;

/// Fields that name their object or another. Paths and references are made of them.
const NAMING_FIELDS: &[&str] = &[
    "name",
    "namespace",
    "kind",
    "apiGroup",
    "apiVersion",
    "path",
    "device",
    "class",
    "conditionType",
    "variable",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    region: Region,
    /// Of the nearest name.
    meaning: Meaning,
    /// What the names above that one, and their siblings, suggest.
    suspicion: Suspicion,
    /// A `key` beside a `name` here picks an entry of a Secret.
    selects_key: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Region {
    /// The top of an object that is not of a core kind.
    Top,
    /// Fields that Kubernetes or Cluster API define. Only a credential inside a value is secret.
    Defined,
    /// The same, with nothing free-form below: labels, taints, references and conditions.
    Public,
    /// What a controller says of its progress.
    Message,
    FreeForm,
    /// The `status` of an object that is not of a core kind.
    Status,
    /// A `metadata` within a spec.
    Metadata,
    Annotations,
    /// An annotation that holds a whole spec.
    Copy(Original),
    Flags,
    /// A field that names something.
    Name,
    /// The keywords of a variable's schema.
    Schema,
    /// Its `properties`.
    Properties,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Suspicion {
    None,
    Credential,
    NeverPlain,
}

impl Place {
    pub fn root(sensitivity: Sensitivity) -> Self {
        let region = if sensitivity == Sensitivity::Core { Region::Defined } else { Region::Top };
        Self { region, meaning: Meaning::Unknown, suspicion: Suspicion::None, selects_key: false }
    }

    /// Whether the scalar `leaf` may be secret here.
    pub fn is_secret(self, leaf: &Value) -> bool {
        match leaf {
            Value::String(text) => !text.is_empty() && self.hides_text(text),
            Value::Number(number) => self.hides_text(&number.to_string()),
            _ => false,
        }
    }

    /// Whether the very name of an entry of the object here may be secret.
    pub fn is_secret_name(self, name: &str) -> bool {
        let region = if self.is_defined() { Region::Public } else { Region::Name };
        !path::can_spell(name) && self.in_region(region).hides_text(name)
    }

    /// Whether a value here is neither one that Kubernetes defines nor the name of something.
    pub fn is_free_form(self) -> bool {
        matches!(self.region, Region::FreeForm | Region::Flags)
    }

    pub fn is_message(self) -> bool {
        self.region == Region::Message
    }

    /// The place of the object that the annotation here is a copy of. `bearer` is of the object
    /// that has it.
    pub fn original(self, bearer: Sensitivity) -> Option<Self> {
        match self.region {
            Region::Copy(Original::Bearer) => Some(Self::root(bearer)),
            Region::Copy(Original::Config(sensitivity)) => Some(Self::root(sensitivity)),
            _ => None,
        }
    }

    /// Adds the secret scalars and names in `value`, which stands here.
    pub(super) fn collect_secrets(self, value: &Value, secrets: &mut Vec<Value>) {
        match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    secrets.extend(self.is_secret_name(name).then(|| name.as_str().into()));
                    self.field(name, fields).collect_secrets(field, secrets);
                }
            }
            Value::Array(list) => {
                self.elements(list).for_each(|(place, it)| place.collect_secrets(it, secrets))
            }
            leaf => secrets.extend(self.is_secret(leaf).then(|| leaf.clone())),
        }
    }

    /// The place of the field `name` of the object here, which has the fields `siblings`.
    pub fn field(self, name: &str, siblings: &Fields) -> Self {
        match (self.region, name) {
            (Region::Public | Region::Defined | Region::Status, "message" | "failureMessage") => {
                self.in_region(Region::Message)
            }
            (Region::Public | Region::Message, _) => self.in_region(Region::Public),
            (Region::Annotations, _) => self.annotation(name),
            (Region::Flags, _) => self.named(Meaning::of(name)),
            (Region::Properties, _) => self.named(Meaning::of(name)).in_region(Region::Schema),
            (Region::Schema, _) => self.keyword(name, siblings),
            (_, "annotations") => self.named(Meaning::Unknown).in_region(Region::Annotations),
            (Region::Defined, "labels" | "failureDomains" | "conditions")
            | (Region::Status, "conditions" | "failureReason" | "failureDomains")
            | (Region::Metadata, "labels")
            | (_, "taints" | "matchLabels" | "matchExpressions") => self.in_region(Region::Public),
            (Region::Defined, "variables" | "jsonPatches" | "settings") => {
                self.named(Meaning::Unknown)
            }
            (Region::Defined, "enabledIf")
                if !siblings
                    .get(name)
                    .and_then(Value::as_str)
                    .is_some_and(conditions::has_no_literal) =>
            {
                self.named(Meaning::NeverPlain)
            }
            (Region::Defined, _) | (Region::Top, "metadata") => self.in_region(Region::Defined),
            (Region::Top, "status") => self.in_region(Region::Status),
            (Region::Status, "deprecated" | "v1beta1" | "v1beta2") => self,
            (_, "openAPIV3Schema") => self.in_region(Region::Schema),
            (_, "metadata") => self.free_form_field(name, siblings).in_region(Region::Metadata),
            _ => self.free_form_field(name, siblings),
        }
    }

    /// Each element of the list here, with its place.
    pub fn elements(self, list: &[Value]) -> impl Iterator<Item = (Self, &Value)> {
        let (place, befores) = (self.element(), [&Value::Null].into_iter().chain(list));
        befores.zip(list).map(move |(before, element)| match siblings::option(before, element) {
            Some(meaning) if !place.is_defined() => (place.named(meaning), element),
            _ => (place, element),
        })
    }

    /// The place of an element of the list here, whatever stands before it.
    pub fn element(self) -> Self {
        match (self.region, self.meaning) {
            (Region::Flags | Region::Annotations | Region::Name, _) => {
                self.in_region(Region::FreeForm)
            }
            (Region::FreeForm, Meaning::Environment) => self.named(Meaning::Unknown),
            _ => self,
        }
    }

    /// One step of a path. Where they are known, `siblings` are the fields around it and `inside`
    /// those it leads to.
    pub(super) fn step(
        self,
        step: &Step,
        siblings: Option<&Fields>,
        inside: Option<&Fields>,
    ) -> Self {
        let is_inside = |key: &str| {
            let unnumbered = key.rsplit_once('#').map_or(key, |(name, _)| name);
            inside.is_some_and(|fields| {
                fields.values().any(|field| field == key || field == unnumbered)
            })
        };
        match (step, siblings) {
            (Step::Field(name) | Step::Key(name), Some(siblings)) => self.field(name, siblings),
            (Step::Field(name), None) => self.field(name, &Fields::new()),
            (Step::Index(_), _) => self.element(),
            (Step::Key(key), None) if self.is_defined() || is_inside(key) => self.element(),
            (Step::Key(key), None) => self.field(key, &Fields::new()),
        }
    }

    /// The free-form place one name further down.
    pub(super) fn named(self, meaning: Meaning) -> Self {
        let inherited = match self.meaning {
            Meaning::NeverPlain | Meaning::Environment => Suspicion::NeverPlain,
            Meaning::Credential | Meaning::AboutCredential => Suspicion::Credential,
            _ => Suspicion::None,
        };
        let suspicion = if meaning == Meaning::Reference {
            Suspicion::None
        } else {
            self.suspicion.max(inherited)
        };
        Self { region: Region::FreeForm, meaning, suspicion, selects_key: false }
    }

    fn free_form_field(self, name: &str, siblings: &Fields) -> Self {
        if self.is_naming_field(name, siblings) {
            let region =
                if self.meaning == Meaning::Reference { Region::Public } else { Region::Name };
            return self.named(Meaning::Unknown).in_region(region);
        }
        if let Some(target) = patches::target(self.named(Meaning::Unknown), name, siblings) {
            return target;
        }
        if siblings::make_free_text(name, siblings) {
            return self.named(Meaning::NeverPlain);
        }
        let caption = siblings::caption(siblings);
        if siblings::is_captioned(name) {
            return caption.map_or(self.captioned(), |meaning| self.named(meaning));
        }
        let parent = if caption == Some(Meaning::Credential) {
            self.named(Meaning::Credential)
        } else {
            self
        };
        let region = if lists::holds_flags(name) { Region::Flags } else { Region::FreeForm };
        Self { region, selects_key: names::may_select_key(name), ..parent.named(Meaning::of(name)) }
    }

    fn is_naming_field(self, name: &str, siblings: &Fields) -> bool {
        if !name.eq_ignore_ascii_case("key") {
            return NAMING_FIELDS.contains(&name);
        }
        self.meaning == Meaning::Reference
            || self.selects_key && siblings.contains_key("name")
            || siblings::key_is_label(siblings)
    }

    /// A `value` without a caption goes by the name above it.
    fn captioned(self) -> Self {
        match self.meaning {
            Meaning::Environment => self.named(Meaning::Unknown),
            _ => self.in_region(Region::FreeForm),
        }
    }

    fn annotation(self, name: &str) -> Self {
        if let Some(original) = annotations::original(name) {
            return self.named(Meaning::NeverPlain).in_region(Region::Copy(original));
        }
        if annotations::is_bookkeeping(name) {
            self.in_region(Region::Public)
        } else {
            self.named(Meaning::of(name))
        }
    }

    fn keyword(self, name: &str, siblings: &Fields) -> Self {
        let schema = if siblings::declares_password(siblings) {
            self.named(Meaning::NeverPlain)
        } else {
            self
        };
        schema.in_region(match name {
            "default" | "example" | "examples" | "enum" | "const" => Region::FreeForm,
            "properties" => Region::Properties,
            _ => Region::Schema,
        })
    }

    fn in_region(self, region: Region) -> Self {
        Self { region, ..self }
    }

    fn is_defined(self) -> bool {
        matches!(self.region, Region::Defined | Region::Public | Region::Message | Region::Schema)
    }

    fn hides_text(self, text: &str) -> bool {
        if opaque::of(text) == Some(Opaque::Masked) {
            return true;
        }
        // It is the same in every cluster, and RKE2's comparison has to know it.
        if text == rke2::TURTLES_COMMAND {
            return false;
        }
        if self.is_defined() {
            return inline::is_in_prose(text);
        }
        if self.region == Region::Name {
            return !path::can_spell(text) && !values::is_plain(text, Meaning::Unknown);
        }
        let is_never_plain =
            self.meaning == Meaning::NeverPlain || self.suspicion == Suspicion::NeverPlain;
        if is_never_plain || self.meaning == Meaning::Environment && text.contains('=') {
            return true;
        }
        let is_suspect = match (self.meaning, self.suspicion) {
            (Meaning::Attribute | Meaning::AboutCredential | Meaning::Reference, _) => false,
            (meaning, suspicion) => {
                meaning == Meaning::Credential || suspicion == Suspicion::Credential
            }
        };
        is_suspect && !values::is_no_credential(text) || !values::is_plain(text, self.meaning)
    }
}
