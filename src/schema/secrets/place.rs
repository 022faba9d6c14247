//! Decides whether a value may be secret from where it stands in its object.
//!
//! A walk starts with the place of the object's root, and derives each field's place from that of
//! its parent. So a place sums up all that the names above and beside a value say about it.

use serde_json::Value;

use super::annotations::{AnnotationContent, CopyOf};
use super::quotes::MessageIndex;
use super::sensitivity::Sensitivity;
use super::words::{KnownWord, NameWords};
use super::{inline, passwords, shapes};
use crate::schema::providers::{PUBLIC_STATUS_FIELDS, Provider, SPEC_COPIES};
use crate::tree::lists;
use crate::tree::opaque;
use crate::tree::path::{self, Step};
use crate::tree::surroundings::Fields;

/// These fields name their own object or another. They stay readable, since paths and references
/// are made of them.
#[rustfmt::skip]
const NAMING_FIELDS: &[&str] = &[
    "name", "namespace", "kind", "apiGroup", "apiVersion", "path", "device", "class",
    "conditionType",
];

/// In a pair such as `{name: zone, value: a}`, one of `PAIR_NAMES` says what one of `PAIR_VALUES`
/// is.
const PAIR_NAMES: &[&str] = &["name", "Name", "key", "Key", "parameterName"];
const PAIR_VALUES: &[&str] = &["value", "Value", "values", "parameterValue"];

/// Beside one of these, `key` is the key of a label, a tag or a taint.
const BESIDE_LABEL_KEY: &[&str] = &["value", "Value", "values", "effect", "operator"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValuePlace {
    sensitivity: Sensitivity,
    region: Region,
    /// The known word that the nearest name above the value ends in.
    word: Option<KnownWord>,
    /// Whether any name above the value has a credential's word.
    is_below_credential: bool,
    /// Whether a schema above the value says `format: password`.
    is_password: bool,
}

/// The sorts of place within an object that have rules of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Region {
    /// The top of an object that is not of a core kind.
    Top,
    /// Fields that Kubernetes or Cluster API define. Only a credential inside a value is secret.
    Defined,
    /// Defined fields that have nothing free-form below them: labels, taints and conditions.
    Public,
    /// A message in which a controller reports its progress.
    Message,
    /// Fields that may hold anything. A value is secret unless a table shows it to be harmless.
    FreeForm,
    /// The `status` of an object that is not of a core kind.
    Status,
    /// A reference to another object.
    Reference,
    /// An object whose `key`, beside a `name`, picks an entry of a Secret or a ConfigMap.
    KeySelector,
    Annotations,
    /// An annotation that holds a whole spec.
    Copy(CopyOf),
    /// A map or a list of command-line flags.
    Flags,
    /// A field that names something.
    Name,
    /// A Cluster's variables, or their definitions in a class.
    Variables,
    /// The keywords of a variable's schema.
    Schema,
    /// The `properties` of such a schema.
    Properties,
    /// The `valueFrom` of a JSON patch.
    PatchSource,
}

/// Judging a value.
impl ValuePlace {
    /// Whether the scalar `leaf` may be secret here.
    pub fn is_secret(self, leaf: &Value) -> bool {
        match leaf {
            Value::String(text) => !text.is_empty() && !self.may_show(text),
            // Each number in a kubeadm config is a field of Cluster API's own.
            Value::Number(_) if self.sensitivity == Sensitivity::Kubeadm => false,
            Value::Number(number) => !self.may_show(&number.to_string()),
            _ => false,
        }
    }

    fn may_show(self, text: &str) -> bool {
        if opaque::of(text).is_some() || inline::holds_credential(text) {
            return false;
        }
        if self.is_defined() {
            return true;
        }
        if self.is_password {
            return false;
        }
        if Provider::ALL.iter().any(|provider| provider.facts().public_commands.contains(&text)) {
            return true;
        }
        if self.region == Region::Name && path::can_spell(text) {
            return true;
        }
        self.admits(text)
            || split_flag(text).is_some_and(|(name, value)| self.named(name).admits(value))
    }

    /// Whether `text` is harmless by its shape, or by the known word above it.
    fn admits(self, text: &str) -> bool {
        shapes::is_harmless(text) || self.trusted_word().is_some_and(|word| word.admits(text))
    }

    /// Below a credential's name, no known word makes a value harmless. The exception is `name`, as
    /// in `secretName`, which only points at a credential.
    fn trusted_word(self) -> Option<KnownWord> {
        let word = self.word?;
        if self.is_below_credential && word.text != "name" {
            return None;
        }
        Some(word)
    }

    /// Whether the very name of an entry of the object here may be secret.
    pub fn is_secret_name(self, name: &str) -> bool {
        !path::can_spell(name) && !Self { word: None, ..self }.may_show(name)
    }

    /// Whether a value here is neither one that Kubernetes defines nor the name of something.
    pub fn is_free_form(self) -> bool {
        !self.is_defined() && self.region != Region::Name
    }

    /// Whether Kubernetes or Cluster API defines what a value here is.
    pub fn is_defined(self) -> bool {
        matches!(self.region, Region::Defined | Region::Public | Region::Message | Region::Schema)
    }

    pub fn is_message(self) -> bool {
        self.region == Region::Message
    }

    pub fn is_below_credential(self) -> bool {
        self.is_below_credential
    }

    pub fn is_password(self) -> bool {
        self.is_password
    }

    pub fn holds_image(self) -> bool {
        self.trusted_word().is_some_and(|word| word.text == "image")
    }

    /// Visits each secret scalar and name in `value`, which stands here.
    pub fn visit_secrets(self, value: &Value, visit: &mut impl FnMut(Self, &Value)) {
        self.walk(value, None, visit);
    }

    /// Visits at least the secrets that one of `messages` quotes, and skips most of the others.
    pub fn visit_quotable_secrets(
        self,
        value: &Value,
        messages: &MessageIndex,
        visit: &mut impl FnMut(Self, &Value),
    ) {
        self.walk(value, Some(messages), visit);
    }

    /// With `messages`, the walk enters only the fields from which one of them may quote.
    fn walk(
        self,
        value: &Value,
        messages: Option<&MessageIndex>,
        visit: &mut impl FnMut(Self, &Value),
    ) {
        match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    if messages.is_none_or(|messages| messages.may_quote(name))
                        && self.is_secret_name(name)
                    {
                        visit(self, &name.as_str().into());
                    }
                    if messages.is_none_or(|messages| messages.may_quote_from(field)) {
                        self.field(name, fields).walk(field, messages, visit);
                    }
                }
            }
            Value::Array(list) => {
                for (place, element) in self.elements(list) {
                    place.walk(element, messages, visit);
                }
            }
            leaf if self.is_secret(leaf) => visit(self, leaf),
            _ => {}
        }
    }
}

/// Walking down an object.
impl ValuePlace {
    pub fn root(sensitivity: Sensitivity) -> Self {
        let region = if sensitivity == Sensitivity::Core { Region::Defined } else { Region::Top };
        Self { sensitivity, region, word: None, is_below_credential: false, is_password: false }
    }

    /// The place of the value of a Cluster's variable.
    pub fn of_variable(name: &str) -> Self {
        Self::root(Sensitivity::Core).named(name)
    }

    /// The place of the object that the annotation here is a copy of.
    pub fn root_of_copy(self) -> Option<Self> {
        match self.region {
            Region::Copy(CopyOf::AnnotatedObject) => Some(Self::root(self.sensitivity)),
            Region::Copy(CopyOf::Config(sensitivity)) => Some(Self::root(sensitivity)),
            _ => None,
        }
    }

    /// The place of the field `name` of the object here, which has the fields `siblings`.
    pub fn field(self, name: &str, siblings: &Fields) -> Self {
        match (self.region, name) {
            (
                Region::Public | Region::Defined | Region::Status,
                "message" | "failureMessage" | "errorMessage",
            ) => self.in_region(Region::Message),
            (Region::Public | Region::Message, _) => self.in_region(Region::Public),
            (Region::Status, _) if SPEC_COPIES.contains(&name) => {
                Self::root(self.sensitivity).named("spec")
            }
            (Region::Status, _) if PUBLIC_STATUS_FIELDS.contains(&name) => {
                self.in_region(Region::Public)
            }
            (Region::Annotations, _) => self.annotation(name),
            (Region::Flags, _) => self.named(name),
            (Region::Variables, _) => self.field_of_variable(name, siblings),
            (Region::Properties, _) => self.named(name).in_region(Region::Schema),
            (Region::Schema, _) => self.schema_keyword(name, siblings),
            (Region::PatchSource, "variable") => self.in_region(Region::Public),
            (Region::PatchSource, _) => self.in_region(Region::FreeForm),
            (_, "annotations") => self.in_region(Region::Annotations),
            (Region::Defined | Region::Status, "failureDomains" | "conditions")
            | (_, "labels" | "taints" | "matchLabels" | "matchExpressions")
                if !self.is_below_credential && !self.is_password =>
            {
                self.in_region(Region::Public)
            }
            (Region::Defined, "variables") => self.in_region(Region::Variables),
            (Region::Defined, "jsonPatches" | "settings" | "enabledIf") => self.named(name),
            (Region::Defined, _) | (Region::Top, "metadata") => self.in_region(Region::Defined),
            (Region::Top, "status") => self.in_region(Region::Status),
            _ => self.free_form_field(name, siblings),
        }
    }

    /// Each element of the list here, with its place. In a list of arguments, a flag serves as the
    /// name of the element after it.
    pub fn elements(self, list: &[Value]) -> Vec<(Self, &Value)> {
        let mut place = self.element();
        let mut elements = Vec::new();
        for element in list {
            elements.push((place, element));
            place = match element.as_str() {
                Some(text) if is_bare_flag(text) && !self.is_defined() => self.named(text),
                _ => self.element(),
            };
        }
        elements
    }

    /// The place of an element of the list here, whatever stands before it.
    pub fn element(self) -> Self {
        match self.region {
            Region::Flags | Region::Annotations | Region::Name => self.in_region(Region::FreeForm),
            _ => self,
        }
    }

    /// The place one step of a path further down. Where they are known, `siblings` are the fields
    /// beside the one that the step leads to, and `children` are the fields within it.
    pub(super) fn step(
        self,
        step: &Step,
        siblings: Option<&Fields>,
        children: Option<&Fields>,
    ) -> Self {
        match (step, siblings) {
            (Step::Field(name) | Step::Key(name), Some(siblings)) => self.field(name, siblings),
            (Step::Field(name), None) => self.field(name, &Fields::new()),
            (Step::Index(_), _) => self.element(),
            (Step::Key(key), None) => {
                // The key is that of a map's entry, or it is the name of a list's element.
                let names_element = children.is_some_and(|fields| {
                    fields.values().any(|field| field == key || field == lists::unnumbered(key))
                });
                if self.is_defined() || names_element {
                    self.element()
                } else {
                    self.field(key, &Fields::new())
                }
            }
        }
    }

    /// The place of a free-form value that stands under `name` here.
    fn named(self, name: &str) -> Self {
        let words = NameWords::of(name);
        let region = if words.is_reference() {
            Region::Reference
        } else if words.may_select_key() {
            Region::KeySelector
        } else if lists::holds_flags(name) {
            Region::Flags
        } else if self.region == Region::Status {
            Region::Status
        } else {
            Region::FreeForm
        };
        Self {
            region,
            word: words.known_word(self.word),
            is_below_credential: self.is_below_credential || words.has_credential_word(),
            ..self
        }
    }

    fn free_form_field(self, name: &str, siblings: &Fields) -> Self {
        if self.is_naming_field(name, siblings) {
            return self.named(name).in_region(Region::Name);
        }
        // The value of a JSON patch is judged by the place that it is written to.
        if matches!(name, "value" | "valueFrom")
            && let Some(pointer) = json_patch_path(siblings)
        {
            let target = self.target_of_json_patch(pointer);
            let is_source = name == "valueFrom" && !target.is_defined();
            return if is_source { target.in_region(Region::PatchSource) } else { target };
        }
        let mut place =
            if PAIR_VALUES.contains(&name) { self.named_by_pair(siblings) } else { self };
        place.is_password |= passwords::is_password_schema(siblings);
        place.named(name)
    }

    fn is_naming_field(self, name: &str, siblings: &Fields) -> bool {
        if !name.eq_ignore_ascii_case("key") {
            return NAMING_FIELDS.contains(&name);
        }
        // A `key` may be a credential, unless it picks an entry of a Secret or is that of a label.
        self.region == Region::Reference
            || (self.region == Region::KeySelector && siblings.contains_key("name"))
            || BESIDE_LABEL_KEY.iter().any(|field| siblings.contains_key(*field))
    }

    /// Treats the pair `{name: zone, value: a}` as if it were `{zone: {value: a}}`.
    fn named_by_pair(self, pair: &Fields) -> Self {
        let mut place = self;
        for field in PAIR_NAMES {
            if let Some(Value::String(name)) = pair.get(*field) {
                place = place.named(name);
            }
        }
        place
    }

    /// The place that a JSON patch writes to.
    fn target_of_json_patch(self, pointer: &str) -> Self {
        let mut place = Self { region: Region::FreeForm, word: None, ..self };
        for segment in pointer.split('/').skip(1) {
            place = if segment == "-" || segment.parse::<usize>().is_ok() {
                place.element()
            } else {
                place.field(&segment.replace("~1", "/").replace("~0", "~"), &Fields::new())
            };
        }
        place
    }

    fn field_of_variable(self, name: &str, siblings: &Fields) -> Self {
        match name {
            "overrides" => self,
            "value" => self.named_by_pair(siblings).named(name),
            "schema" | "definitions" => self.named_by_pair(siblings).in_region(Region::Variables),
            "openAPIV3Schema" => self.in_region(Region::Schema),
            "name" | "from" | "definitionFrom" => self.in_region(Region::Public),
            _ => self.free_form_field(name, siblings),
        }
    }

    fn schema_keyword(self, name: &str, siblings: &Fields) -> Self {
        let region = match name {
            "default" | "example" | "examples" | "enum" | "const" => Region::FreeForm,
            "properties" => Region::Properties,
            _ => Region::Schema,
        };
        // The default or the example of an object holds the values of its properties too.
        let is_password = self.is_password
            || passwords::is_password_schema(siblings)
            || (region == Region::FreeForm && passwords::has_password_schema_below(siblings));
        Self { region, is_password, ..self }
    }

    fn annotation(self, name: &str) -> Self {
        let place = Self { word: None, ..self };
        match AnnotationContent::of(name) {
            AnnotationContent::Copy(original) => place.in_region(Region::Copy(original)),
            AnnotationContent::Bookkeeping => place.in_region(Region::Public),
            AnnotationContent::HookOwner => place.named("owner"),
            AnnotationContent::FreeForm => place.named(name),
        }
    }

    fn in_region(self, region: Region) -> Self {
        Self { region, ..self }
    }
}

/// The path of the JSON patch that has these fields, if they are those of one.
fn json_patch_path(fields: &Fields) -> Option<&str> {
    fields.get("op").and(fields.get("path"))?.as_str()
}

/// Whether `argument` is a flag whose value may follow it.
fn is_bare_flag(argument: &str) -> bool {
    argument.starts_with('-') && !argument.contains('=')
}

/// The name and the value of `--max-pods=110`, with or without its dashes.
fn split_flag(text: &str) -> Option<(&str, &str)> {
    let (name, value) = text.split_once('=')?;
    let is_flag = name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
    if !is_flag || value.is_empty() {
        return None;
    }
    Some((name, value))
}
