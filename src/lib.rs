//! The code that the binaries share. `docs/ARCHITECTURE.md` maps its parts.

mod cli;
mod explain;
mod model;
mod plan;
mod render;
mod report;
mod schema;
mod source;
mod store;
mod tree;
mod words;

pub use cli::run;
