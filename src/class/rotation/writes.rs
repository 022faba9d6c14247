//! What the topology controller would write for one group.

use serde_json::Value;

use crate::class::blueprint::Role;
use crate::class::origin::Origins;
use crate::store::Object;

#[derive(Default)]
pub struct Written {
    /// The new spec of a control plane that is patched.
    pub spec: Option<Value>,
    pub rotated: Vec<Rotated>,
    pub origins: Origins,
    /// The patch that writes a template's name back into it, so that it rotates for ever.
    pub endless: Option<String>,
}

/// A new copy of a template, under a new name.
pub struct Rotated {
    pub role: Role,
    /// Where the spec of the group's owner names the template.
    pub place: &'static str,
    pub template: Object,
}
