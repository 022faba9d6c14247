//! The files of the current Git repository, as they were at a merge base.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::program::output_of;

const FETCH_HISTORY: &str = "this clone is shallow; fetch its history with git fetch --unshallow \
                             origin '+refs/heads/*:refs/remotes/origin/*' (fetch-depth: 0 in \
                             actions/checkout, GIT_DEPTH: 0 in GitLab)";
/// The mode of a submodule in the output of `git ls-tree`.
const SUBMODULE_MODE: &str = "160000 commit ";

/// A copy of the whole tree, since links and kustomizations may lead anywhere in it. It is
/// deleted when it is dropped.
pub struct MergeBase {
    folder: TempDir,
    /// The top of the work tree.
    root: PathBuf,
}

impl MergeBase {
    /// Of `revision` and `HEAD`. The work tree and the index stay as they are.
    pub fn check_out(revision: &str) -> Result<Self> {
        let here = Path::new(".");
        let root = line_of(git(here).args(["rev-parse", "--show-toplevel"]))
            .context("--base-ref needs a Git work tree")?;
        let commit = merge_base_with(revision)?;
        let folder = tempfile::tempdir().context("cannot make a folder for the merge base")?;
        let base = Self { folder, root: Path::new(&root).canonicalize()? };
        base.copy(&base.root, &commit, &base.tree())?;
        Ok(base)
    }

    fn tree(&self) -> PathBuf {
        self.folder.path().join("tree")
    }

    /// Writes `commit` of `repository` into `target`, with the submodules that are checked out.
    fn copy(&self, repository: &Path, commit: &str, target: &Path) -> Result<()> {
        std::fs::create_dir_all(target)?;
        let index = self.folder.path().join("index");
        output_of(git(repository).env("GIT_INDEX_FILE", &index).args(["read-tree", commit]))?;
        let prefix = format!("--prefix={}/", target.display());
        let checkout = ["checkout-index", "--all", &prefix];
        output_of(git(repository).env("GIT_INDEX_FILE", &index).args(checkout))?;
        std::fs::remove_file(index)?;

        let entries = output_of(git(repository).args(["ls-tree", "-r", "-d", "-z", commit]))?;
        for entry in entries.split('\0').filter_map(|entry| entry.strip_prefix(SUBMODULE_MODE)) {
            let Some((commit, path)) = entry.split_once('\t') else { continue };
            let submodule = repository.join(path);
            if submodule.join(".git").exists() {
                self.copy(&submodule, commit, &target.join(path)).with_context(|| {
                    format!("cannot read the submodule {path} at {commit}; run git fetch in it")
                })?;
            }
        }
        Ok(())
    }

    /// Where the copy has `path`, or would have it.
    pub fn locate(&self, path: &Path) -> Result<PathBuf> {
        let mut absolute = std::env::current_dir()?.canonicalize()?;
        for component in path.components() {
            if component == Component::ParentDir {
                absolute.pop();
            } else {
                absolute.push(component);
            }
            // A link inside the repository may have led elsewhere at the base, so it is kept.
            if !absolute.starts_with(&self.root) {
                absolute = absolute.canonicalize().unwrap_or(absolute);
            }
        }
        match absolute.strip_prefix(&self.root) {
            Ok(inside) => Ok(self.tree().join(inside)),
            Err(_) => bail!(
                "{} is outside the Git repository in {}, so --base-ref cannot tell what it was",
                path.display(),
                self.root.display()
            ),
        }
    }

    /// `text`, with each path into the copy as a path from the top of the repository.
    pub fn as_in_repository(&self, text: &str) -> String {
        text.replace(&format!("{}{}", self.tree().display(), std::path::MAIN_SEPARATOR), "")
    }
}

/// Whether a `.gitignore` keeps the path out of every revision.
pub fn is_ignored(path: &Path) -> bool {
    output_of(git(Path::new(".")).args(["check-ignore", "--quiet", "--"]).arg(path)).is_ok()
}

fn merge_base_with(revision: &str) -> Result<String> {
    let here = Path::new(".");
    let is_shallow = line_of(git(here).args(["rev-parse", "--is-shallow-repository"]))? == "true";
    // After --end-of-options no name is taken for a flag, and from then on only its hash is used.
    let named = format!("{revision}^{{commit}}");
    let commit =
        match line_of(git(here).args(["rev-parse", "--verify", "--end-of-options", &named])) {
            Ok(commit) => commit,
            Err(_) if is_shallow => bail!("Git knows no commit {revision}, and {FETCH_HISTORY}"),
            Err(_) => {
                bail!("Git knows no commit {revision}; check the name, or git fetch its branch")
            }
        };
    match line_of(git(here).args(["merge-base", &commit, "HEAD"])) {
        Ok(base) => Ok(base),
        Err(_) if is_shallow => bail!("{revision} and HEAD have no merge base, as {FETCH_HISTORY}"),
        Err(_) => bail!("{revision} and HEAD have no merge base"),
    }
}

/// These settings keep a command on another index from running hooks or writing into `.git`.
fn git(folder: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder);
    for setting in ["core.hooksPath=/dev/null", "core.splitIndex=false", "core.fsmonitor=false"] {
        git.args(["-c", setting]);
    }
    git
}

fn line_of(command: &mut Command) -> Result<String> {
    Ok(output_of(command)?.trim_end_matches(['\r', '\n']).to_owned())
}
