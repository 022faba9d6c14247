//! What the tests and the benchmark share.
#![allow(dead_code, reason = "each test binary uses its own part")]

pub mod capacity;
pub mod changes;
pub mod checkout;
pub mod class;
pub mod distributions;
pub mod git_ops;
pub mod old_api;
pub mod providers;
pub mod run;
pub mod seeded;
pub mod server;
pub mod states;
pub mod terminal;
pub mod world;

use std::path::{Path, PathBuf};

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_packed(path: &Path) -> serde_json::Value {
    let text =
        std::io::read_to_string(flate2::read::GzDecoder::new(std::fs::File::open(path).unwrap()))
            .unwrap();
    serde_json::from_str(&text).unwrap()
}

/// Writes `content` to `name` below `folder`, and gives the path.
pub fn write(folder: impl AsRef<Path>, name: &str, content: impl AsRef<[u8]>) -> String {
    let path = folder.as_ref().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, content).unwrap();
    path.to_str().unwrap().to_owned()
}

/// Checks a generated file of the project, or with `UPDATE_GENERATED=1` writes it.
#[track_caller]
pub fn assert_generated(path: &str, content: &str) {
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        write(project(""), path, content);
    }
    let kept = std::fs::read_to_string(project(path)).unwrap_or_default();
    assert!(kept == content, "{path} is stale: run the tests with UPDATE_GENERATED=1");
}
