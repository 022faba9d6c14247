//! What an API server does with a value and its structural OpenAPI schema: it prunes the unknown
//! fields, fills in the defaults, and validates. The schema is that of a CRD or of a ClusterClass
//! variable.

pub mod cel;
mod cel_cost;
mod formats;
mod keywords;
mod outcome;
mod structure;
#[cfg(test)]
mod tests;

pub use keywords::validate;
pub use outcome::{SchemaResult, SchemaViolation, Undecided};
pub use structure::{UnknownField, field_schema, fill_defaults, prune};
