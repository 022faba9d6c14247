//! The part of a Cluster that a command was asked about. `narrowing.rs` applies it.

use crate::schema::references::Reference;

/// The one group or Machine that was asked about.
#[derive(Clone, Debug)]
pub struct Focus {
    pub group: Reference,
    pub machine: Option<String>,
    /// The Machines of the group that are certain to be deleted before `machine`, in their order.
    /// Narrowing fills this in, since it leaves those Machines out.
    pub ahead: Vec<String>,
}

impl Focus {
    pub fn on(group: &Reference, machine: Option<&str>) -> Self {
        Self { group: group.clone(), machine: machine.map(str::to_owned), ahead: Vec::new() }
    }
}
