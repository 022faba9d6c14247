//! A changed field, with its values as they are.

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
    /// The change alters nothing on the Machine.
    pub only: Option<Only>,
    pub note: Option<&'static str>,
    pub writer: Option<Writer>,
    pub rendered: Rendered,
}

/// What a ClusterClass has to do with a change.
#[derive(Clone, Debug, Default)]
pub struct Rendered {
    pub via: Via,
    /// Its values may be made of a secret variable, and so may the steps of its path beyond so
    /// many.
    pub secret_below: Option<usize>,
    /// It is the name of a template's copy, which the topology controller draws at random.
    pub is_drawn_name: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Only {
    Order,
    ExplicitDefault,
    /// A template has a new name and the same content.
    Name,
}

/// The field manager behind a change.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Writer {
    pub name: String,
    /// When it last wrote any field of the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_wrote: Option<Timestamp>,
    /// False where the field is gone, and the manager owns what is around it.
    pub owns_field: bool,
}

impl Change {
    pub fn new(difference: Difference, sensitivity: Sensitivity) -> Self {
        let only = Only::of(&difference, sensitivity);
        Self {
            only,
            difference,
            sensitivity,
            note: None,
            writer: None,
            rendered: Rendered::default(),
        }
    }

    /// Of a version or a name.
    pub fn plain(path: &str, from: Option<&str>, to: Option<&str>) -> Self {
        Self::new(
            Difference::new(Path::dotted(path), from.map(Value::from), to.map(Value::from)),
            Sensitivity::Core,
        )
    }

    pub fn path(&self) -> &Path {
        &self.difference.path
    }

    /// How to keep the Machines, where the change would alter nothing on them.
    pub fn way_around(&self) -> Option<&'static str> {
        Some(match (self.only?, self.difference.op) {
            (Only::Order, _) => "keep the old order to avoid this",
            (Only::ExplicitDefault, Op::Remove) => "keep the field to avoid this",
            (Only::ExplicitDefault, _) => "leave the field out to avoid this",
            (Only::Name, _) => "keep the old template's name to avoid this",
        })
    }
}

impl Only {
    fn of(difference: &Difference, sensitivity: Sensitivity) -> Option<Self> {
        if difference.op == Op::Reorder {
            return Some(Self::Order);
        }
        let ((Some(value), None) | (None, Some(value))) = (&difference.from, &difference.to) else {
            return None;
        };
        let is_default =
            sensitivity == Sensitivity::Kubeadm && kubeadm::is_default(&difference.path, value);
        is_default.then_some(Self::ExplicitDefault)
    }
}
