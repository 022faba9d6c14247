//! What the topology controller would write for one group.

use serde_json::Value;

use crate::class::blueprint::TemplateRole;
use crate::class::origin::FieldOrigins;
use crate::store::Object;

#[derive(Default)]
pub struct GroupWrites {
    /// The new spec of a control plane that is patched.
    pub spec: Option<Value>,
    pub rotated: Vec<RotatedTemplate>,
    pub origins: FieldOrigins,
    /// The patch that writes a template's name back into it, so that it rotates for ever.
    pub endless_patch: Option<String>,
}

/// A new copy of a template, under a new name.
pub struct RotatedTemplate {
    pub role: TemplateRole,
    /// Where the spec of the group's owner names the template.
    pub reference_path: &'static str,
    pub template: Object,
}
