//! What came of one `Read`: its objects, or why there are none.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::collection::Collection;
use super::fault::RequestFault;
use super::read::Read;
use crate::store::{Coverage, Filter, Nameless, Object, ReadOutcome};

pub struct Listing {
    pub read: Read,
    pub outcome: ReadOutcome,
    /// Why it was not listed. Snapshots hold only the outcome.
    pub fault: Option<RequestFault>,
    /// The objects are at least as new as this.
    pub asked_at: Instant,
    /// By namespace and name.
    pub objects: BTreeMap<(String, String), Arc<Object>>,
    pub nameless: Vec<Nameless>,
    /// Where the objects were listed, and the point to watch them from.
    pub collection: Option<Collection>,
    pub resource_version: String,
}

impl Listing {
    pub fn new(read: Read) -> Self {
        Self {
            read,
            outcome: ReadOutcome::Listed,
            fault: None,
            asked_at: Instant::now(),
            objects: BTreeMap::new(),
            nameless: Vec::new(),
            collection: None,
            resource_version: String::new(),
        }
    }

    pub fn coverage(&self) -> Coverage {
        let Read { kind, namespace, filter, .. } = self.read.clone();
        let filter = if self.outcome == ReadOutcome::NotServed { Filter::All } else { filter };
        Coverage { kind, namespace, filter, outcome: self.outcome.clone() }
    }

    /// The pause that the server asked for when it refused the list, or zero.
    pub fn retry_after(&self) -> Duration {
        self.fault.as_ref().map_or(Duration::ZERO, RequestFault::retry_after)
    }

    pub fn add(&mut self, parsed: Result<Object, Nameless>) {
        match parsed {
            Ok(object) => {
                let key = (object.namespace.clone(), object.name.clone());
                self.objects.insert(key, object.into());
            }
            Err(nameless) => self.nameless.push(nameless),
        }
    }
}
