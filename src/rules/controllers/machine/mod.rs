//! The Machine controller: a Machine that does not start, does not finish an update, or does not
//! go.

pub mod deletion;
pub mod departure;
pub mod in_place;
pub mod observed;
pub mod startup;
