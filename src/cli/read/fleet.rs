//! The objects that a command has read, with all that the rules need to analyse them.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;

use super::input::{self, Input, ObjectSource};
use super::server::{AnalysedStore, ServerQuery};
use super::{follow_ups, lookup};
use crate::analysis::{Analysis, Focus};
use crate::cli::target::TargetName;
use crate::model::Fleet;
use crate::rules::{self, Options, UnpredictedFields};
use crate::schema::kinds::ReadWhen;
use crate::source::live::{Session, Wants};
use crate::store::{Scope, Store};

pub struct LoadedFleet {
    pub store: Store,
    pub options: Options,
    /// If the user named a part of a Cluster, the scope names that Cluster.
    pub scope: Scope,
    pub focus: Option<Focus>,
    /// Reading a server takes an analysis, which is kept here so that it is not made twice.
    pub analysis: Option<Analysis>,
    /// The connection for further reads. Objects from files have none.
    pub session: Option<Arc<Session>>,
}

impl LoadedFleet {
    /// Looks for `target` in the namespaces of `scope`, and reads its Cluster. Without a target it
    /// reads the whole scope.
    pub async fn read(
        input: &Input<'_>,
        target: Option<&TargetName>,
        scope: Scope,
        wants: &Wants,
    ) -> Result<Self> {
        lookup::with_target(input, target, scope, async |scope, focus| {
            Ok(Self { focus, ..Self::read_scope(input, scope, wants).await? })
        })
        .await
    }

    /// Fails with [`lookup::NoSuchCluster`] if the scope names a Cluster that does not exist.
    pub async fn read_scope(input: &Input<'_>, scope: Scope, wants: &Wants) -> Result<Self> {
        match &input.source {
            ObjectSource::Files(dump) => {
                lookup::check_cluster_exists(&dump.store, &scope)?;
                let options = input::rule_options(input.flags, wants, &dump.store, dump.taken_at);
                let store = dump.store.clone();
                Ok(Self { store, options, scope, focus: None, analysis: None, session: None })
            }
            ObjectSource::Server(server) => {
                let query = ServerQuery { server, flags: input.flags, scope: &scope, wants };
                let (analysed, session) = query.read_and_analyse().await?;
                let AnalysedStore { store, options, analysis, .. } = analysed;
                let (analysis, session) = (Some(analysis), Some(session));
                Ok(Self { store, options, scope, focus: None, analysis, session })
            }
        }
    }

    pub fn fleet(&self) -> Fleet<'_> {
        Fleet::new(&self.store, &self.scope)
    }

    pub fn take_analysis(&mut self) -> Analysis {
        match self.analysis.take() {
            Some(analysis) => analysis,
            None => rules::analyse(&self.fleet(), &self.options, &UnpredictedFields::new()),
        }
    }

    /// Changes the scope. The analysis is kept if the new scope covers the same objects.
    pub fn set_namespaces(&mut self, namespaces: BTreeSet<String>) {
        let scope = Scope { namespaces: Some(namespaces), ..self.scope.clone() };
        if self.analysis.is_some() && !self.covers_same_objects(&scope) {
            self.analysis = None;
        }
        self.scope = scope;
    }

    fn covers_same_objects(&self, other: &Scope) -> bool {
        if self.scope.namespaces == other.namespaces {
            return true;
        }
        let (old, new) = (self.fleet(), Fleet::new(&self.store, other));
        old.ids().eq(new.ids())
            && old.objects_without_cluster.len() == new.objects_without_cluster.len()
            && old
                .objects_without_cluster
                .iter()
                .all(|object| other.has_namespace(&object.namespace))
    }

    /// Reads the kinds that Clusters in `namespaces` need in a state which the objects alone do not
    /// show, such as a rollout that a plan would start. Returns whether that found a new object.
    pub async fn read_follow_ups(&mut self, when: ReadWhen, namespaces: Vec<String>) -> bool {
        let Some(session) = &self.session else { return false };
        follow_ups::read_for_state(session, &mut self.store, &self.scope, when, namespaces).await
    }
}
