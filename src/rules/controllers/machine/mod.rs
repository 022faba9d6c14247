//! The Machine controller, and where it gets stuck: in starting, updating or deleting a Machine.

pub mod deletion;
mod deletion_stage;
pub mod departure;
pub mod in_place;
pub mod observed;
pub mod startup;
