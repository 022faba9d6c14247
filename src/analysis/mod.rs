//! What the rules conclude, as typed values.

mod codes;

pub use codes::{Basis, Category, Code, Severity};
