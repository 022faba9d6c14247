//! Where the objects come from, and which of them the flags ask about.

use anyhow::Result;
use jiff::Timestamp;

use super::args::{GlobalFlags, Subject};
use super::server::{Answer, Query};
use super::{leads, names};
use crate::model::{Fleet, installation};
use crate::report::{self, Report, Secrets};
use crate::rules::{self, Depth, Options, Unknowns};
use crate::source::dump::{self, Dump};
use crate::source::files::{self, Folders};
use crate::source::live::kubeconfig::{self, Target};
use crate::source::live::{Prompts, Wants};
use crate::store::{Scope, Store};

pub const DEFAULT_NAMESPACE: &str = "default";

pub struct Input<'a> {
    flags: &'a GlobalFlags,
    pub origin: Origin,
}

pub enum Origin {
    Files(Dump),
    Server(Box<Target>),
}

pub struct Reading {
    pub store: Store,
    pub options: Options,
}

impl<'a> Input<'a> {
    /// Reads the files, or the kubeconfig. No connection is made yet.
    pub fn open(flags: &'a GlobalFlags) -> Result<Self> {
        if flags.from.is_empty() {
            return Ok(Self { flags, origin: Origin::Server(kubeconfig::target(&flags.connection)?.into()) });
        }
        let texts = files::read(&flags.from, Folders::Recursive)?;
        let dump = dump::load(&texts, flags.named_namespace().unwrap_or(DEFAULT_NAMESPACE))?;
        Ok(Self { flags, origin: Origin::Files(dump) })
    }

    /// The namespace that `-n` or the context names.
    pub fn namespace(&self) -> Option<&str> {
        let own = if let Origin::Server(target) = &self.origin { Some(target.namespace.as_str()) } else { None };
        self.flags.named_namespace().or(own)
    }

    pub fn scope(&self, subject: &Subject) -> Scope {
        let namespace = self.namespace().filter(|_| !self.flags.is_everywhere());
        Scope {
            namespaces: namespace.map(|name| [name.to_owned()].into()),
            cluster: subject.cluster.clone(),
            selector: self.flags.selector.clone(),
        }
    }

    pub async fn read(self, scope: &Scope, wants: &Wants) -> Result<Reading> {
        match self.origin {
            Origin::Server(target) => read_server(Query { target: &target, flags: self.flags, scope, wants }).await,
            Origin::Files(Dump { store, taken_at }) => {
                if names::is_unknown(&store, scope) {
                    return Err(names::unknown_cluster(scope, Fleet::new(&store, &Scope::default()).names()));
                }
                Ok(Reading { options: options(self.flags, &store, taken_at), store })
            }
        }
    }
}

async fn read_server(query: Query<'_>) -> Result<Reading> {
    let (Answer { session, .. }, store) = query.first_read(Prompts::Allowed).await?;
    let first_options = options(query.flags, &store, None);
    let mut store = query.close_gaps(&session, store, &first_options).await;
    let options = options(query.flags, &store, None);
    if query.wants.parts {
        leads::follow(&session, &mut store, query.scope, &options).await;
    }
    Ok(Reading { options, store })
}

pub fn options(flags: &GlobalFlags, store: &Store, taken_at: Option<Timestamp>) -> Options {
    let now = Timestamp::now();
    Options {
        now: flags.at.or(taken_at).unwrap_or(Timestamp::from_second(now.as_second()).unwrap_or(now)),
        installation: installation::detect(store, flags.capi_version),
        depth: Depth::Everything,
        stall_after: flags.stall_after,
        kubectl_flags: flags.connection.for_suggestions(),
        user_flags: flags.connection.for_same_user(),
    }
}

pub fn secrets(flags: &GlobalFlags) -> Secrets {
    if flags.show_secrets { Secrets::Shown } else { Secrets::Masked }
}

/// The report on the Clusters in scope, as they are.
pub fn report(store: &Store, scope: &Scope, options: &Options, flags: &GlobalFlags) -> Report {
    report::of_analysis(rules::analyse(&Fleet::new(store, scope), options, &Unknowns::new()), secrets(flags))
}
