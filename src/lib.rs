//! The code that the binaries share. `docs/ARCHITECTURE.md` maps its parts.

mod analysis;
mod apiserver;
mod class;
mod cli;
mod model;
mod plan;
mod render;
mod report;
mod rules;
mod schema;
mod source;
mod store;
mod tree;
mod words;

pub use cli::run;

/// musl's own allocator lets only one thread allocate at a time, and glibc's is slower too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
