//! What the flags say about the objects: where they come from, which of them are in scope, and
//! under which options they are analysed.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use crate::cli::args::GlobalFlags;
use crate::cli::target::{TargetKind, TargetName};
use crate::model::installation;
use crate::rules::{Depth, Options};
use crate::source::dump::{self, Dump};
use crate::source::files::{self, Folders};
use crate::source::live::Wants;
use crate::source::live::kubeconfig::{self, ServerTarget};
use crate::store::{Scope, Store};

pub const DEFAULT_NAMESPACE: &str = "default";

pub struct Input<'a> {
    pub flags: &'a GlobalFlags,
    pub source: ObjectSource,
    /// The objects of `history --base`. A name is looked up in these too.
    pub earlier: Option<&'a Store>,
}

pub enum ObjectSource {
    Files(Box<Dump>),
    Server(Box<ServerTarget>),
}

impl<'a> Input<'a> {
    /// Reads the files of `--from`, or else the kubeconfig. No connection is made yet.
    pub fn open(flags: &'a GlobalFlags) -> Result<Self> {
        let source = if flags.from.is_empty() {
            ObjectSource::Server(Box::new(kubeconfig::target(&flags.connection)?))
        } else {
            ObjectSource::Files(Box::new(load_dump(&flags.from, flags)?))
        };
        Ok(Self { flags, source, earlier: None })
    }

    /// The namespace of `-n`, or else that of the kubeconfig context. Files have no context.
    pub fn namespace(&self) -> Option<&str> {
        if let Some(named) = self.flags.named_namespace() {
            return Some(named);
        }
        match &self.source {
            ObjectSource::Server(server) => Some(&server.namespace),
            ObjectSource::Files(_) => None,
        }
    }

    /// The scope to read first. It takes a bare name for that of a Cluster.
    pub fn scope(&self, target: Option<&TargetName>) -> Scope {
        let mut scope = Scope { selector: self.flags.selector.clone(), ..Scope::default() };
        if let Some(namespace) = self.namespace()
            && !self.flags.wants_all_namespaces()
        {
            scope.namespaces = Some([namespace.to_owned()].into());
        }
        if let Some(target) = target
            && target.may_be(TargetKind::Cluster)
        {
            scope.cluster = Some(target.name.clone());
        }
        scope
    }
}

/// Loads exported objects, or a snapshot.
pub fn load_dump(paths: &[PathBuf], flags: &GlobalFlags) -> Result<Dump> {
    let texts = files::read(paths, Folders::Recursive)?;
    dump::load(&texts, flags.named_namespace().unwrap_or(DEFAULT_NAMESPACE))
}

/// `taken_at` is the time of the snapshot, if the store is from one.
pub fn rule_options(
    flags: &GlobalFlags,
    wants: &Wants,
    store: &Store,
    taken_at: Option<Timestamp>,
) -> Options {
    Options {
        now: flags.at.or(taken_at).unwrap_or_else(now_in_whole_seconds),
        installation: installation::detect(store, flags.capi_version),
        depth: if wants.provider_objects { Depth::Everything } else { Depth::Versions },
        stall_after: flags.stall_after,
        kubectl_flags: flags.connection.for_suggestions(),
        user_flags: flags.connection.for_same_user(),
        workload: None,
    }
}

fn now_in_whole_seconds() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_second(now.as_second()).unwrap_or(now)
}
