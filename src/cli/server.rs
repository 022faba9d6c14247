//! Reads a server, and reads it again where its lists do not fit together.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::args::GlobalFlags;
use super::console::{self, Progress};
use super::{input, leads, names};
use crate::analysis::Analysis;
use crate::model::{ClusterId, Fleet, installation};
use crate::rules::{self, Lead, Options, Unknowns};
use crate::source::live::kubeconfig::Target;
use crate::source::live::{Mirror, Prompts, Session, Wants};
use crate::store::{Scope, Store};

/// Before each further read. A status follows its Machines within a moment.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(2)];

/// What a command asks of a server.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub target: &'a Target,
    pub flags: &'a GlobalFlags,
    pub scope: &'a Scope,
    pub wants: &'a Wants,
}

pub struct Answer {
    pub session: Arc<Session>,
    pub mirror: Mirror,
}

pub struct Judged {
    pub store: Store,
    pub options: Options,
    pub analysis: Analysis,
    /// The states of Clusters that call for more kinds to be read.
    leads: Vec<Lead>,
}

impl Query<'_> {
    pub async fn connect(self, prompts: Prompts) -> Result<Arc<Session>> {
        Session::connect(self.target, self.flags.connection.request_timeout, prompts).await
    }

    /// The first read of a run, with the objects that it found.
    pub async fn first_read(self, prompts: Prompts) -> Result<(Answer, Store)> {
        // A credential plugin may need the terminal, so progress is shown only once it is done.
        let session = self.connect(prompts).await?;
        let progress = (!self.target.prints_requests)
            .then(|| Progress::start(format!("Reading from {}", session.server())));
        let answer = self.read(session).await?;
        let store = answer.mirror.store();
        names::check(&store, self.scope)?;
        drop(progress);
        answer
            .session
            .take_warnings()
            .for_each(|warning| console::say(&format!("Warning: {warning}")));
        Ok((answer, store))
    }

    pub async fn read(self, session: Arc<Session>) -> Result<Answer> {
        let mut mirror = session.read(self.scope, self.wants).await?;
        if self.flags.capi_version.is_none() && !installation::is_stated(&mirror.release_sources())
        {
            session.read_other_release_sources(&mut mirror).await?;
        }
        Ok(Answer { session, mirror })
    }

    /// Reads, judges, and reads on where the judgement has gaps or finds something stuck.
    pub async fn read_and_judge(self) -> Result<(Judged, Arc<Session>)> {
        let (Answer { session, .. }, store) = self.first_read(Prompts::Allowed).await?;
        let judged = self.close_gaps(&session, self.judge(store)).await;
        Ok((self.follow_leads(&session, judged).await, session))
    }

    pub fn judge(self, store: Store) -> Judged {
        let options =
            Options { depth: input::depth(self.wants), ..input::options(self.flags, &store, None) };
        let fleet = Fleet::new(&store, self.scope);
        let analysis = rules::analyse(&fleet, &options, &Unknowns::new());
        let leads = rules::leads(&fleet, &analysis);
        Judged { store, options, analysis, leads }
    }

    pub async fn follow_leads(self, session: &Session, mut judged: Judged) -> Judged {
        match leads::follow(session, &mut judged.store, self.scope, &judged.leads).await {
            true => self.judge(judged.store),
            false => judged,
        }
    }

    /// Each Cluster is taken from one read. In a busy fleet some Cluster is in mid-change at every
    /// read, so one that was seen whole is not given up for a later view that is not.
    async fn close_gaps(self, session: &Session, mut judged: Judged) -> Judged {
        for pause in PAUSES {
            let open = judged.with_gaps();
            if open.is_empty() {
                break;
            }
            sleep(pause).await;
            let Ok(answer) = self.read(session.renewed()).await else { break };
            let mut later = self.judge(answer.mirror.store());
            let earlier = Fleet::new(&judged.store, self.scope);
            let were_whole = Vec::from_iter(
                later.with_gaps().into_iter().filter(|id| earlier.has(id) && !open.contains(id)),
            );
            if !were_whole.is_empty() {
                later = self.judge(
                    Fleet::new(&later.store, self.scope).with_clusters_of(&earlier, &were_whole),
                );
            }
            judged = later;
        }
        judged
    }
}

impl Judged {
    fn with_gaps(&self) -> BTreeSet<&ClusterId> {
        self.analysis.clusters.iter().filter(|it| it.may_be_seen_later).map(|it| &it.id).collect()
    }
}
