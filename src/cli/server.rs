//! Reads a server, and reads it again where its lists do not fit together.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::time::sleep;

use super::args::GlobalFlags;
use super::console::{self, Progress};
use super::names;
use crate::model::{Fleet, installation};
use crate::rules::{self, Options};
use crate::source::live::kubeconfig::Target;
use crate::source::live::{Mirror, Prompts, Session, Wants};
use crate::store::{Scope, Store};

/// Before each further read. A status follows its Machines within a moment.
const PAUSES: [Duration; 3] = [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(2)];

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

impl Query<'_> {
    pub async fn connect(self, prompts: Prompts) -> Result<Arc<Session>> {
        Session::connect(self.target, self.flags.connection.request_timeout, prompts).await
    }

    /// The first read of a run, with the objects that it found.
    pub async fn first_read(self, prompts: Prompts) -> Result<(Answer, Store)> {
        // A credential plugin may need the terminal, so progress is shown only once it is done.
        let session = self.connect(prompts).await?;
        let progress =
            (!self.target.prints_requests).then(|| Progress::start(format!("Reading from {}", session.server())));
        let answer = self.read(session).await?;
        let store = answer.mirror.store();
        names::check(&store, self.scope)?;
        drop(progress);
        answer.session.take_warnings().for_each(|warning| console::say(&format!("Warning: {warning}")));
        Ok((answer, store))
    }

    pub async fn read(self, session: Arc<Session>) -> Result<Answer> {
        let mut mirror = session.read(self.scope, self.wants).await?;
        if self.flags.capi_version.is_none() && !installation::is_stated(&mirror.release_sources()) {
            session.read_other_release_sources(&mut mirror).await?;
        }
        Ok(Answer { session, mirror })
    }

    /// Each Cluster is taken from one read. In a busy fleet some Cluster is in mid-change at every read, so one that
    /// was seen whole is not given up for a later view that is not.
    pub async fn close_gaps(self, session: &Session, mut store: Store, options: &Options) -> Store {
        let mut open = rules::worth_reading_again(&Fleet::new(&store, self.scope), options);
        for pause in PAUSES {
            if open.is_empty() {
                break;
            }
            sleep(pause).await;
            let Ok(answer) = self.read(session.renewed()).await else { break };
            let later = answer.mirror.store();
            let (earlier, later) = (Fleet::new(&store, self.scope), Fleet::new(&later, self.scope));
            let still_open = rules::worth_reading_again(&later, options);
            let (were_whole, never_whole): (Vec<_>, Vec<_>) =
                still_open.iter().partition(|id| earlier.has(id) && !open.contains(id));
            store = later.with_clusters_of(&earlier, &were_whole);
            open = never_whole.into_iter().cloned().collect();
        }
        store
    }
}
