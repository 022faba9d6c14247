//! Reads a management cluster and analyses it. The analysis shows whether the lists fit together,
//! and which further kinds are needed, so it decides what is read next.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::{follow_ups, input, lookup};
use crate::analysis::Analysis;
use crate::cli::args::GlobalFlags;
use crate::cli::console::{self, ProgressLine};
use crate::model::{ClusterId, Fleet, installation};
use crate::rules::{self, FollowUpRead, Options, UnpredictedFields};
use crate::source::live::kubeconfig::ServerTarget;
use crate::source::live::{Mirror, Prompts, Session, Wants};
use crate::store::{Scope, Store};

/// The pause before each repeated read. A status catches up with its Machines within a moment.
const REREAD_PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(2)];

/// What a command asks of a server.
#[derive(Clone, Copy)]
pub struct ServerQuery<'a> {
    pub server: &'a ServerTarget,
    pub flags: &'a GlobalFlags,
    pub scope: &'a Scope,
    pub wants: &'a Wants,
}

pub struct FirstRead {
    pub session: Arc<Session>,
    pub mirror: Mirror,
    /// The store holds the objects of `mirror`.
    pub store: Store,
}

pub struct AnalysedStore {
    pub store: Store,
    pub options: Options,
    pub analysis: Analysis,
    /// The states of Clusters that call for further kinds to be read.
    follow_ups: Vec<FollowUpRead>,
}

impl ServerQuery<'_> {
    pub async fn read_and_analyse(self) -> Result<(AnalysedStore, Arc<Session>)> {
        let FirstRead { session, store, .. } = self.first_read(Prompts::Allowed).await?;
        let analysed = self.reread_incomplete_clusters(&session, self.analyse(store)).await;
        Ok((self.add_follow_ups(&session, analysed).await, session))
    }

    /// Connects and reads. Only this read shows its progress and the server's warnings.
    pub async fn first_read(self, prompts: Prompts) -> Result<FirstRead> {
        // A credential plugin may need the terminal, so progress is shown only once it is done.
        let session = self.connect(prompts).await?;
        let mut progress = None;
        if !self.server.prints_requests {
            progress = Some(ProgressLine::start(format!("Reading from {}", session.server())));
        }
        let mirror = self.read(&session).await?;
        let store = mirror.store();
        lookup::check_cluster_exists(&store, self.scope)?;
        drop(progress);

        for warning in session.take_warnings() {
            console::say(&format!("Warning: {warning}"));
        }
        Ok(FirstRead { session, mirror, store })
    }

    pub async fn connect(self, prompts: Prompts) -> Result<Arc<Session>> {
        Session::connect(self.server, self.flags.connection.request_timeout, prompts).await
    }

    pub async fn read(self, session: &Arc<Session>) -> Result<Mirror> {
        let mut mirror = session.read(self.scope, self.wants).await?;
        let is_release_known =
            self.flags.capi_version.is_some() || installation::is_stated(&mirror.release_sources());
        if !is_release_known {
            session.read_other_release_sources(&mut mirror).await?;
        }
        Ok(mirror)
    }

    pub fn analyse(self, store: Store) -> AnalysedStore {
        let options = input::rule_options(self.flags, self.wants, &store, None);
        let fleet = Fleet::new(&store, self.scope);
        let analysis = rules::analyse(&fleet, &options, &UnpredictedFields::new());
        let follow_ups = rules::follow_up_reads(&fleet, &analysis);
        AnalysedStore { store, options, analysis, follow_ups }
    }

    /// Reads the kinds that only a stuck or rolling Cluster needs. If that finds an object, all
    /// Clusters are analysed again, because they share hosts and address pools.
    pub async fn add_follow_ups(
        self,
        session: &Session,
        mut analysed: AnalysedStore,
    ) -> AnalysedStore {
        if follow_ups::read(session, &mut analysed.store, self.scope, &analysed.follow_ups).await {
            return self.analyse(analysed.store);
        }
        analysed
    }

    /// Lists are read a moment apart, so a status may count a Machine that its list did not yet
    /// have. Then everything is read again, and each Cluster is taken from one of the reads.
    async fn reread_incomplete_clusters(
        self,
        session: &Session,
        mut analysed: AnalysedStore,
    ) -> AnalysedStore {
        for pause in REREAD_PAUSES {
            if analysed.incomplete_clusters().is_empty() {
                break;
            }
            sleep(pause).await;
            let Ok(mirror) = self.read(&session.renewed()).await else { break };
            analysed = self.keep_complete_clusters(&analysed, self.analyse(mirror.store()));
        }
        analysed
    }

    /// In a busy fleet, some Cluster is in the middle of a change at every read. So a Cluster that
    /// was complete in the earlier read is not given up for an incomplete later one.
    fn keep_complete_clusters(
        self,
        earlier: &AnalysedStore,
        later: AnalysedStore,
    ) -> AnalysedStore {
        let earlier_fleet = Fleet::new(&earlier.store, self.scope);
        let were_incomplete = earlier.incomplete_clusters();
        let mut were_complete = Vec::new();
        for id in later.incomplete_clusters() {
            if earlier_fleet.has(id) && !were_incomplete.contains(id) {
                were_complete.push(id);
            }
        }
        if were_complete.is_empty() {
            return later;
        }
        let later_fleet = Fleet::new(&later.store, self.scope);
        self.analyse(later_fleet.store_with_clusters_of(&earlier_fleet, &were_complete))
    }
}

impl AnalysedStore {
    /// The Clusters that lack an object which another read may find.
    fn incomplete_clusters(&self) -> BTreeSet<&ClusterId> {
        let mut ids = BTreeSet::new();
        for cluster in &self.analysis.clusters {
            if cluster.may_gain_from_reread {
                ids.insert(&cluster.id);
            }
        }
        ids
    }
}
