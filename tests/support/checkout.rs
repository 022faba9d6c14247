//! A Git repository in a temporary folder, with a branch `change` that has left `origin/main`.

use super::run::{BINARY, Run};
use super::server::free_port;
use super::world::World;
use super::write;
use serde_json::json;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Writes the manifests into the folder of a repository.
pub type Arrangement = fn(&Path, &World);

pub struct Checkout {
    pub folder: TempDir,
    arrange: Arrangement,
}

pub fn as_plain_files(repository: &Path, manifests: &World) {
    write(repository, "clusters/prod.yaml", manifests.yaml());
}

impl Checkout {
    pub fn new(arrange: Arrangement, main: &World) -> Self {
        let checkout = Self { folder: tempfile::tempdir().unwrap(), arrange };
        write(&checkout.folder, ".gitconfig", "[user]\nname = test\nemail = test@example.com\n");
        checkout.write("README.md", "Clusters\n");
        checkout.sh("git init -q -b main");
        checkout.commit(main);
        checkout.sh("git update-ref refs/remotes/origin/main HEAD && git switch -q -c change");
        checkout
    }

    pub fn root(&self) -> PathBuf {
        self.folder.path().join("repo")
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        write(self.root(), name, content);
    }

    /// The tool is on its PATH, and its kubeconfig names a closed port.
    pub fn shell(&self, script: &str) -> Run {
        let server = format!("https://127.0.0.1:{}", free_port());
        let closed = json!({
            "current-context": "a",
            "contexts": [{"name": "a", "context": {"cluster": "a"}}],
            "clusters": [{"name": "a", "cluster": {"server": server}}],
        });
        let plugins = Path::new(BINARY).parent().unwrap().display();
        let mut run = Run::program("bash", "-eo pipefail -c")
            .arg(script)
            .env("PATH", format!("{plugins}:{}", std::env::var("PATH").unwrap()))
            .env("KUBECONFIG", write(&self.folder, "kubeconfig", closed.to_string()))
            .env("HOME", self.folder.path())
            .env("TMPDIR", self.folder.path());
        run.command.current_dir(self.root());
        run
    }

    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        self.shell(script).finish().success()
    }

    pub fn commit(&self, manifests: &World) {
        (self.arrange)(&self.root(), manifests);
        self.sh("git add -A && git commit -q --allow-empty -m change");
    }
}
