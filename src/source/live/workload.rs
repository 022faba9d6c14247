//! Lists the few built-in kinds of a workload cluster that bear on a drain.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::collection::ListDetail;
use super::discovery::ServedResource;
use super::listing::Listing;
use super::read::Read;
use super::session::Session;
use crate::schema::kinds::{self, GroupKind};
use crate::store::{Filter, Object};

/// All that is ever asked of a workload cluster.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum WorkloadList {
    Nodes,
    Namespaces,
    DisruptionBudgets,
    Pods { namespace: String, selector: String },
    DaemonSets { namespace: String },
}

impl Session {
    pub async fn list_workload(&self, list: WorkloadList) -> Result<Vec<Arc<Object>>> {
        let everywhere = |kind: GroupKind| Read::new(&kind, None, Filter::All);
        let read = match list {
            WorkloadList::Nodes => everywhere(kinds::NODE),
            WorkloadList::Namespaces => everywhere(kinds::NAMESPACE),
            WorkloadList::DisruptionBudgets => everywhere(kinds::DISRUPTION_BUDGET),
            WorkloadList::Pods { namespace, selector } => {
                Read::new(&kinds::POD, Some(namespace), Filter::Labels(selector))
            }
            WorkloadList::DaemonSets { namespace } => {
                Read::new(&kinds::DAEMON_SET, Some(namespace), Filter::All)
            }
        };
        let endpoint = ServedResource { version: "v1".to_owned(), plural: read.kind.plural() };
        let mut listing = Listing::new(read);
        if let Err(fault) = self.fill_from(&mut listing, &endpoint, ListDetail::Whole).await {
            bail!("cannot list {} at {}: {fault}", endpoint.plural, self.server());
        }
        Ok(listing.objects.into_values().collect())
    }
}
