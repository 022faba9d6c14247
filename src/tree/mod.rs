//! Reading, naming and comparing the fields of JSON values. Nothing here knows a Kubernetes kind.

pub mod budget;
pub mod diff;
pub mod json;
pub mod lists;
pub mod opaque;
pub mod path;
pub mod surroundings;
pub mod tokens;
pub mod yaml;
