//! A connection to one server, with what its discovery has answered.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::credentials::Prompts;
use super::discovery::Catalog;
use super::kubeconfig::ServerTarget;
use super::requests::Connection;
use crate::schema::kinds::GroupKind;

/// `paging.rs` adds how to read one list, and `reading.rs` how to read all that a command needs.
pub struct Session {
    pub(super) connection: Arc<Connection>,
    pub(super) catalog: Catalog,
    pub(super) fails_on_warnings: bool,
}

impl Session {
    pub async fn connect(
        target: &ServerTarget,
        request_timeout: Option<Duration>,
        prompts: Prompts,
    ) -> Result<Arc<Self>> {
        let connection = Connection::new(target, request_timeout, prompts).await?.into();
        Ok(Arc::new(Self {
            connection,
            catalog: Catalog::default(),
            fails_on_warnings: target.fails_on_warnings,
        }))
    }

    /// The same connection without what discovery answered, which changes while a server starts.
    pub fn renewed(&self) -> Arc<Self> {
        Arc::new(Self { connection: self.connection.clone(), catalog: Catalog::default(), ..*self })
    }

    pub async fn kinds_of(&self, group: &str) -> BTreeSet<GroupKind> {
        self.catalog.kinds(&self.connection, group).await
    }

    pub fn server(&self) -> &str {
        &self.connection.server
    }

    pub fn take_warnings(&self) -> impl Iterator<Item = String> {
        self.connection.take_warnings().into_iter()
    }
}
