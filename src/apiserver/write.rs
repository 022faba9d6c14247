//! One creation, update or deletion, as the API server is asked to make it.

use std::sync::Arc;

use serde_json::Value;

use crate::analysis::Uncertainty;
use crate::model::ClusterId;
use crate::schema::kinds;
use crate::store::Object;
use crate::tree::diff::Difference;
use crate::tree::path::Path;

/// A write has what an `AdmissionRequest` has: an operation, and the object before and after it.
pub struct ObjectWrite {
    pub operation: WriteOperation,
    /// The stored object or, for a creation, the one that would be stored.
    pub object: Arc<Object>,
    /// Null for a creation.
    pub before: Value,
    /// With its defaults. Null for a deletion.
    pub after: Value,
    /// The fields that an update changes.
    pub fields: Vec<FieldEdit>,
    /// The file that holds the manifest, or held it before a deletion.
    pub file: Option<String>,
    pub apply_error: Option<ApplyError>,
    /// The topology controller owns an edited field, and will write it back.
    pub is_reverted: bool,
    pub recreation: Recreation,
}

/// When the applier deletes the object and makes it anew, in place of an update.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Recreation {
    Never,
    IfRefused,
    Always,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteOperation {
    Create,
    Update,
    Delete,
}

pub struct FieldEdit {
    pub difference: Difference,
    /// Why the new value is not known, if it is not.
    pub uncertainty: Option<Uncertainty>,
}

/// Why applying a manifest fails before any webhook is asked.
#[derive(Clone, Hash)]
pub enum ApplyError {
    NoValue(Path),
    Conflict { field: Path, manager: String },
}

impl ObjectWrite {
    pub fn create(manifest: &Object, after: Value) -> Self {
        let object = Arc::new(manifest.with(&after));
        Self::new(WriteOperation::Create, object, Value::Null, after)
    }

    pub fn update(
        stored: &Arc<Object>,
        before: Value,
        after: Value,
        fields: Vec<FieldEdit>,
    ) -> Self {
        Self { fields, ..Self::new(WriteOperation::Update, stored.clone(), before, after) }
    }

    pub fn delete(stored: &Arc<Object>) -> Self {
        let before = stored.value().unwrap_or_default();
        Self::new(WriteOperation::Delete, stored.clone(), before, Value::Null)
    }

    fn new(operation: WriteOperation, object: Arc<Object>, before: Value, after: Value) -> Self {
        Self {
            operation,
            object,
            before,
            after,
            fields: Vec::new(),
            file: None,
            apply_error: None,
            is_reverted: false,
            recreation: Recreation::Never,
        }
    }

    /// The object that the server holds once the write is admitted. None after a deletion.
    pub fn result(&self) -> Option<Arc<Object>> {
        match self.operation {
            WriteOperation::Create => Some(self.object.clone()),
            WriteOperation::Update => Some(Arc::new(self.object.with(&self.after))),
            WriteOperation::Delete => None,
        }
    }

    pub fn cluster(&self) -> Option<ClusterId> {
        cluster_of(&self.object)
    }
}

impl FieldEdit {
    pub fn certain(difference: Difference) -> Self {
        Self { difference, uncertainty: None }
    }
}

/// The Cluster that the object is, or says that it belongs to.
pub fn cluster_of(object: &Object) -> Option<ClusterId> {
    let name =
        if object.kind == kinds::CLUSTER { object.name.clone() } else { object.links().cluster? };
    Some(ClusterId { namespace: object.namespace.clone(), name })
}
