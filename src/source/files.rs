//! Paths to text: files, folders, patterns and standard input.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;

/// For all input of one flag together, unpacked. Above any real fleet.
const SIZE_LIMIT: u64 = 1 << 30;
const UNPACK: &str = "it is a tar archive; unpack it with tar -xf, and give the folder";
pub const STDIN: &str = "-";
/// Upstream: `RecognizedKustomizationFileNames` in kustomize's `konfig` package.
pub const KUSTOMIZATION_NAMES: [&str; 3] =
    ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folders {
    TopOnly,
    Recursive,
    /// Recursive, and one that holds no manifest is no error.
    MaybeEmpty,
}

/// The content of one file.
#[derive(Clone)]
pub struct InputFile {
    pub name: String,
    /// Valid UTF-8.
    pub content: Bytes,
    /// Found in a folder, and not named by the user.
    pub is_from_folder: bool,
}

pub fn read(paths: &[PathBuf], folders: Folders) -> Result<Vec<InputFile>> {
    let mut allowance = SIZE_LIMIT;
    let mut texts = Vec::new();
    for path in expand_all(paths)? {
        let is_from_folder = path.is_dir();
        let files = if is_from_folder { manifests_in(&path, folders)? } else { vec![path] };
        for file in files {
            let name = if file == Path::new(STDIN) {
                "standard input".to_owned()
            } else {
                file.display().to_string()
            };
            let content =
                read_one(&file, &mut allowance).with_context(|| format!("cannot read {name}"))?;
            texts.push(InputFile { name, content: content.into(), is_from_folder });
        }
    }
    Ok(texts)
}

/// All the manifests of one revision, of which there may be none. A pipe that gives nothing is a
/// command that failed.
pub fn read_revision(paths: &[PathBuf]) -> Result<Vec<InputFile>> {
    let mut texts = Vec::new();
    for text in read(paths, Folders::MaybeEmpty)? {
        let is_pipe = !Path::new(&text.name).is_file() && text.name != "/dev/null";
        if is_pipe && text.content.is_empty() {
            bail!(
                "{} is empty, as after a command that failed; an empty file or folder stands for \
                 no manifests",
                text.name
            );
        }
        if !has_no_document(&text.content) {
            texts.push(text);
        }
    }
    Ok(texts)
}

fn has_no_document(yaml: &[u8]) -> bool {
    let mut lines = yaml.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii);
    lines.all(|line| line.is_empty() || line == b"---" || line.starts_with(b"#"))
}

/// The subfolders that hold manifests, and that [`Folders::TopOnly`] leaves out.
pub fn subfolders_left_out(paths: &[PathBuf]) -> Result<Vec<String>> {
    let given = expand_all(paths)?;
    let mut left_out = Vec::new();
    for folder in given.iter().filter(|path| path.is_dir()) {
        for entry in WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name() {
            let path = entry?.into_path();
            if !path.is_dir() || lowercase_name(&path).starts_with('.') || given.contains(&path) {
                continue;
            }
            // A subfolder that cannot be searched may hold anything.
            let files = files_in(&path, Folders::Recursive).ok();
            if files.is_none_or(|files| files.iter().any(|file| is_manifest(file))) {
                left_out.push(path.display().to_string());
            }
        }
    }
    Ok(left_out)
}

fn expand_all(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut expanded = Vec::new();
    for path in paths {
        expanded.extend(expand(path)?);
    }
    Ok(expanded)
}

/// As with kubectl, a name that is no file may be a list of names, or a pattern.
pub fn expand(path: &Path) -> Result<Vec<PathBuf>> {
    let (Some(text), false) = (path.to_str(), path.exists()) else {
        return Ok(vec![path.to_owned()]);
    };
    if text.contains("://") {
        bail!("cannot read {text}: addresses are not fetched; download it and pipe it in as -");
    }
    let mut paths = Vec::new();
    for name in text.split(',') {
        let matches: Vec<PathBuf> = glob::glob(name).into_iter().flatten().flatten().collect();
        if matches.is_empty() {
            paths.push(name.into());
        }
        paths.extend(matches);
    }
    Ok(paths)
}

fn manifests_in(folder: &Path, folders: Folders) -> Result<Vec<PathBuf>> {
    let (manifests, others): (Vec<_>, Vec<_>) =
        files_in(folder, folders)?.into_iter().partition(|path| is_manifest(path));
    if !manifests.is_empty() {
        return Ok(manifests);
    }
    if let Some(archive) = others.iter().find(|path| is_archive(path)) {
        bail!("cannot read {}: {UNPACK}", archive.display());
    }
    if folders == Folders::MaybeEmpty {
        return Ok(Vec::new());
    }
    let hint = if folders == Folders::TopOnly { " (-R looks in its subfolders too)" } else { "" };
    bail!("{} holds no .json, .yaml or .yml file{hint}", folder.display())
}

/// Follows links, as kustomize does, and enters each folder once however many links lead to it.
fn files_in(folder: &Path, folders: Folders) -> Result<Vec<PathBuf>> {
    let depth = if folders == Folders::TopOnly { 1 } else { usize::MAX };
    let mut walk =
        WalkDir::new(folder).follow_links(true).max_depth(depth).sort_by_file_name().into_iter();
    let mut entered = HashSet::new();
    let mut files = Vec::new();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.loop_ancestor().is_some() => continue,
            Err(error) => match error.path() {
                Some(link) if link.is_symlink() && !link.exists() => {
                    bail!("cannot read {}: it is a link that leads nowhere", link.display())
                }
                _ => bail!("cannot read {}: {error}", folder.display()),
            },
        };
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        } else if entry.file_type().is_dir() && !entered.insert(entry.path().canonicalize()?) {
            walk.skip_current_dir();
        }
    }
    Ok(files)
}

fn is_archive(path: &Path) -> bool {
    [".tar", ".tar.gz", ".tgz"].iter().any(|ending| lowercase_name(path).ends_with(ending))
        && path.is_file()
}

fn is_manifest(path: &Path) -> bool {
    let name = lowercase_name(path);
    // Beside each file that it packs, macOS puts its attributes under such a name.
    if name.starts_with("._") {
        return false;
    }
    let unpacked = name.trim_end_matches(".gz");
    is_kustomization(path) || [".json", ".yaml", ".yml"].iter().any(|it| unpacked.ends_with(it))
}

pub fn is_kustomization(path: &Path) -> bool {
    KUSTOMIZATION_NAMES.iter().any(|it| path.ends_with(it))
}

fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// One file, decoded as manifests are.
pub fn read_text(path: &Path) -> Result<String> {
    read_one(path, &mut SIZE_LIMIT.clone())
}

fn read_one(path: &Path, allowance: &mut u64) -> Result<String> {
    if is_archive(path) {
        bail!(UNPACK);
    }
    let too_large = || {
        anyhow::anyhow!("the input is larger than the limit of {} GiB unpacked", SIZE_LIMIT >> 30)
    };
    let (bytes, size): (Box<dyn Read>, u64) = if path == Path::new(STDIN) {
        if io::stdin().is_terminal() {
            bail!("it is a terminal; pipe the objects in");
        }
        (Box::new(io::stdin()), 0)
    } else {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        let is_packed = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
        (if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) }, size)
    };
    if size > *allowance {
        return Err(too_large());
    }
    let mut text = String::with_capacity(size as usize);
    let mut limited = bytes.take(*allowance + 1);
    let outcome = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(&mut limited)
        .read_to_string(&mut text);
    *allowance = limited.limit().checked_sub(1).ok_or_else(too_large)?;
    outcome?;
    Ok(text)
}

/// The input in a few words, for a message.
pub fn names(texts: &[InputFile]) -> String {
    match texts {
        [] => "the input".to_owned(),
        [only] => only.name.clone(),
        [first, rest @ ..] => format!("{} and {} more", first.name, rest.len()),
    }
}
