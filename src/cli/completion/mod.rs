//! Tab completion: the scripts for the shells, and the answers to kubectl's requests. Both come
//! from the definitions in `args.rs`.

mod request;
mod script;
mod values;

pub use request::{REQUEST, answer};
pub use script::script;
