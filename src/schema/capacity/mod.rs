//! What the Machines of each infrastructure provider take from a limited stock: hosts, and
//! addresses of pools.

pub mod addresses;
pub mod host_selector;
pub mod hosts;
