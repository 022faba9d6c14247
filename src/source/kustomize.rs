//! The kustomization files among some manifests. kustomize is not run, so only one that does no
//! more than list resources can be followed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::files::{self, InputFile};
use super::values;
use crate::tree::json;
use crate::tree::yaml::AliasBudget;
use crate::words;

pub const GROUP: &str = "kustomize.config.k8s.io";
const LISTS: [&str; 2] = ["resources", "bases"];
/// These fields change no object.
const INERT: [&str; 4] = ["apiVersion", "kind", "metadata", "sortOptions"];

#[derive(Default)]
pub struct Kustomizations {
    /// Each file that was not applied, and why not.
    pub unrendered: Vec<(String, NotRendered)>,
    /// By a manifest's file: a kustomization in a folder above it whose resources leave it out.
    pub unlisted: HashMap<String, String>,
}

pub enum NotRendered {
    Unreadable,
    /// The kustomization has these fields, which change objects.
    Transforms(Vec<String>),
    ResourceNotRead,
}

/// The files and folders that each kustomization lists, by its folder. All paths are canonical.
type Listings<'a> = BTreeMap<PathBuf, (&'a InputFile, Vec<PathBuf>)>;

/// Takes the kustomization files out of `texts`.
pub fn extract(texts: &mut Vec<InputFile>) -> Kustomizations {
    let own: Vec<InputFile> =
        texts.extract_if(.., |text| files::is_kustomization(Path::new(&text.name))).collect();
    let mut found = Kustomizations::default();
    if own.is_empty() {
        return found;
    }
    let mut read = HashSet::new();
    for file in own.iter().chain(texts.iter()).filter_map(canonical) {
        read.extend(file.ancestors().map(Path::to_owned));
    }
    let mut listings = Listings::new();
    for text in &own {
        match resources(text, &read) {
            Ok((folder, resources)) => {
                listings.insert(folder, (text, resources));
            }
            Err(why) => found.unrendered.push((text.name.clone(), why)),
        }
    }
    let manifests = Vec::from_iter(texts.iter().filter_map(|text| Some((text, canonical(text)?))));
    for (folder, (kustomization, _)) in &listings {
        let listed = listed_from(folder, &listings);
        for (text, file) in &manifests {
            if file.starts_with(folder) && !file.ancestors().any(|path| listed.contains(path)) {
                found.unlisted.insert(text.name.clone(), kustomization.name.clone());
            }
        }
    }
    found
}

fn canonical(text: &InputFile) -> Option<PathBuf> {
    Path::new(&text.name).canonicalize().ok()
}

/// The kustomization's folder, and what it lists.
fn resources(
    text: &InputFile,
    read: &HashSet<PathBuf>,
) -> Result<(PathBuf, Vec<PathBuf>), NotRendered> {
    let mut folder = canonical(text).ok_or(NotRendered::Unreadable)?;
    folder.pop();
    let kustomization = parse(text).ok_or(NotRendered::Unreadable)?;
    let mut transformers = Vec::new();
    for (name, field) in kustomization.as_object().ok_or(NotRendered::Unreadable)? {
        if !LISTS.contains(&&**name) && !INERT.contains(&&**name) && !json::is_zero(field) {
            transformers.push(name.clone());
        }
    }
    if !transformers.is_empty() {
        return Err(NotRendered::Transforms(transformers));
    }
    let mut resources = Vec::new();
    for entry in LISTS.iter().flat_map(|list| json::items(&kustomization, list)) {
        match folder.join(entry.as_str().ok_or(NotRendered::Unreadable)?).canonicalize() {
            Ok(resource) if read.contains(&resource) => resources.push(resource),
            _ => return Err(NotRendered::ResourceNotRead),
        }
    }
    Ok((folder, resources))
}

fn parse(text: &InputFile) -> Option<Value> {
    match &values::parse(&text.content, &mut AliasBudget::default()).ok()?[..] {
        [only] => serde_json::from_slice(&only.json).ok(),
        _ => None,
    }
}

/// All that the kustomization in `folder` lists, also through others.
fn listed_from<'a>(folder: &'a Path, listings: &'a Listings) -> HashSet<&'a Path> {
    let (mut listed, mut visited) = (HashSet::new(), HashSet::new());
    let mut pending = vec![folder];
    while let Some(path) = pending.pop() {
        if !visited.insert(path) {
            continue;
        }
        if let Some((_, resources)) = listings.get(path) {
            pending.extend(resources.iter().map(PathBuf::as_path));
        } else {
            listed.insert(path);
        }
    }
    listed
}

impl fmt::Display for NotRendered {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unreadable => f.write_str("it is no plain list of resources"),
            Self::Transforms(fields) => write!(f, "it has {}", words::list(fields)),
            Self::ResourceNotRead => f.write_str("it lists a resource that was not read"),
        }
    }
}
