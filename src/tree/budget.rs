//! Bounds what rendering one Cluster may cost, however small the input that asks for it.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde_json::Value;

/// A unit of work is about one byte that is copied.
const MOST_WORK: usize = 200_000_000;
/// Of all values that are kept: the results of patches, defaults and compiled patterns.
const MOST_BYTES: usize = 24 << 20;
/// Of one object or one Go template. It is well above the 1.5 MiB that etcd stores.
pub const LARGEST_OBJECT: usize = 4 << 20;
/// What a value takes besides its text.
pub const VALUE_SIZE: usize = 32;
/// What a map takes besides its entries.
const MAP_SIZE: usize = 256;

/// Templates, their functions, regular expressions, defaults and CEL rules all draw on it. Once it
/// has been overdrawn it grants nothing more, so that the rest of the work ends at once. One thread
/// uses it at a time, but CEL runs on a thread of its own.
pub struct Budget {
    work: AtomicUsize,
    bytes: AtomicUsize,
    /// The regular expressions whose compilation has been paid for.
    pub patterns: Mutex<HashSet<String>>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct OverBudget;

impl Default for Budget {
    fn default() -> Self {
        Self { work: MOST_WORK.into(), bytes: MOST_BYTES.into(), patterns: Mutex::default() }
    }
}

impl Budget {
    pub fn spend(&self, work: usize) -> Result<(), OverBudget> {
        self.work.store(self.work.load(Relaxed).saturating_sub(work), Relaxed);
        if self.work.load(Relaxed) == 0 { Err(OverBudget) } else { Ok(()) }
    }

    /// Spends `work` only if that much is left. It is for checks that can be left out.
    pub fn afford(&self, work: usize) -> bool {
        work < self.work.load(Relaxed) && self.spend(work).is_ok()
    }

    /// Pays for `bytes` that stay in memory.
    pub fn keep(&self, bytes: usize) -> Result<(), OverBudget> {
        self.bytes.store(self.bytes.load(Relaxed).saturating_sub(bytes), Relaxed);
        self.spend(if self.bytes.load(Relaxed) == 0 { usize::MAX } else { bytes })
    }
}

/// About how many bytes `value` takes in memory.
pub fn size(value: &Value) -> usize {
    let below = match value {
        Value::String(text) => text.len(),
        Value::Array(list) => list.iter().map(size).sum(),
        Value::Object(fields) => {
            MAP_SIZE + fields.iter().map(|(name, field)| name.len() + size(field)).sum::<usize>()
        }
        _ => 0,
    };
    VALUE_SIZE + below
}
