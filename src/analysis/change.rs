//! A field that differs between a Machine and its spec, or that a plan edits. Its values are not
//! masked yet.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use crate::class::origin::Via;
use crate::schema::kubeadm;
use crate::schema::secrets::Sensitivity;
use crate::tree::diff::{Difference, Op};
use crate::tree::path::Path;

#[derive(Clone, Debug)]
pub struct Change {
    pub difference: Difference,
    pub sensitivity: Sensitivity,
    /// This is set if the change alters nothing on the Machine, and says what kind of change it is.
    pub cosmetic: Option<CosmeticChange>,
    pub note: Option<&'static str>,
    pub writer: Option<Writer>,
    pub class_origin: ClassOrigin,
}

/// How a ClusterClass brought a change about.
#[derive(Clone, Debug, Default)]
pub struct ClassOrigin {
    /// The patches, variables and templates that the new value comes from.
    pub via: Via,
    /// This is set if a secret variable may have gone into the values. The steps of the path beyond
    /// this many may then be secret too.
    pub secret_below: Option<usize>,
    /// The value is the name of a template's copy, which the topology controller generates at
    /// random.
    pub is_generated_name: bool,
}

/// A kind of change that alters nothing on a Machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Only")]
pub enum CosmeticChange {
    /// A list has the same elements in another order.
    Order,
    /// A field is added or removed, and its value is the default.
    ExplicitDefault,
    /// A template has a new name and the same content.
    Name,
}

/// The field manager behind a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Writer {
    pub name: String,
    /// When the manager last wrote any field of the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_wrote: Option<Timestamp>,
    /// This is false where the field is gone, and the manager owns the fields around it.
    pub owns_field: bool,
}

impl Change {
    pub fn new(difference: Difference, sensitivity: Sensitivity) -> Self {
        let only = CosmeticChange::of(&difference, sensitivity);
        Self {
            cosmetic: only,
            difference,
            sensitivity,
            note: None,
            writer: None,
            class_origin: ClassOrigin::default(),
        }
    }

    /// Makes the change of a text that is never secret, such as a version or a name.
    pub fn of_text(path: &str, from: Option<&str>, to: Option<&str>) -> Self {
        Self::new(
            Difference::new(Path::dotted(path), from.map(Value::from), to.map(Value::from)),
            Sensitivity::Core,
        )
    }

    pub fn path(&self) -> &Path {
        &self.difference.path
    }

    /// Says how to keep the Machines, if the change would alter nothing on them.
    pub fn how_to_avoid(&self) -> Option<&'static str> {
        Some(match (self.cosmetic?, self.difference.op) {
            (CosmeticChange::Order, _) => "keep the old order to avoid this",
            (CosmeticChange::ExplicitDefault, Op::Remove) => "keep the field to avoid this",
            (CosmeticChange::ExplicitDefault, _) => "leave the field out to avoid this",
            (CosmeticChange::Name, _) => "keep the old template's name to avoid this",
        })
    }
}

impl CosmeticChange {
    fn of(difference: &Difference, sensitivity: Sensitivity) -> Option<Self> {
        if difference.op == Op::Reorder {
            return Some(Self::Order);
        }
        let ((Some(value), None) | (None, Some(value))) = (&difference.from, &difference.to) else {
            return None;
        };
        if sensitivity == Sensitivity::Kubeadm && kubeadm::is_default(&difference.path, value) {
            return Some(Self::ExplicitDefault);
        }
        None
    }
}
