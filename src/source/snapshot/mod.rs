//! The snapshot file. Every format that was ever written has to stay readable.

mod mask;

use anyhow::{Context, Result, bail};
use bytes::Bytes;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::schema::installation::Installation;
use crate::store::{Coverage, Nameless, Object, Store};

pub use mask::SnapshotMasker;

/// No server has this kind, and it is no List, so kubectl refuses to apply a snapshot.
pub const API_VERSION: &str = "capi-explain/v1";
pub const KIND: &str = "CapiExplainSnapshot";
/// Format 2 has the fields of format 1, and masks more. Releases that read only format 1 would take
/// its digests for certain differences, so they have to refuse it.
const FORMAT_VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Snapshot<'a> {
    api_version: String,
    kind: String,
    format_version: u64,
    taken_at: Timestamp,
    cluster_api: Installation,
    coverage: Vec<Coverage>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    unreadable: Vec<Nameless>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    clusterctl_move: bool,
    #[serde(borrow)]
    objects: Vec<&'a RawValue>,
}

pub fn save(store: &Store, installation: Installation, taken_at: Timestamp) -> Result<String> {
    let snapshot = Snapshot {
        api_version: API_VERSION.to_owned(),
        kind: KIND.to_owned(),
        format_version: FORMAT_VERSION,
        taken_at,
        cluster_api: installation,
        coverage: store.coverage.to_vec(),
        unreadable: store.nameless.clone(),
        clusterctl_move: store.files.is_clusterctl_move,
        objects: store
            .all()
            .map(|object| serde_json::from_slice(&object.json))
            .collect::<Result<_, _>>()?,
    };
    Ok(serde_json::to_string_pretty(&snapshot)? + "\n")
}

/// The snapshot's objects, and when it was taken.
pub fn open(json: &Bytes, file: &str) -> Result<(Store, Timestamp)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Versioned {
        format_version: u64,
    }
    let damaged = || format!("{file} is a damaged snapshot");
    let Versioned { format_version } = serde_json::from_slice(json).with_context(damaged)?;
    if !(1..=FORMAT_VERSION).contains(&format_version) {
        bail!(
            "{file} is a snapshot of format {format_version}, and this release reads formats 1 to \
             {FORMAT_VERSION}; upgrade kubectl capi-explain"
        );
    }
    let snapshot: Snapshot = serde_json::from_slice(json).with_context(damaged)?;
    let mut store = Store::default();
    store.coverage = snapshot.coverage.into_iter().collect();
    store.nameless = snapshot.unreadable;
    store.installation = Some(snapshot.cluster_api);
    store.files.is_clusterctl_move = snapshot.clusterctl_move;
    for raw in snapshot.objects {
        match Object::parse(json.slice_ref(raw.get().as_bytes()), None) {
            Ok(object) => store.insert(object),
            Err(nameless) => store.nameless.push(nameless),
        }
    }
    Ok((store, snapshot.taken_at))
}
