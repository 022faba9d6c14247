//! Where the objects come from, and which of them the flags ask about.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use super::args::{GlobalFlags, Subject};
use super::server::Query;
use super::target::Sort;
use super::{lookup, names};
use crate::analysis::{Analysis, Focus};
use crate::class;
use crate::model::{Fleet, installation};
use crate::report::{Report, Secrets};
use crate::rules::{self, Depth, Options, Unknowns};
use crate::source::dump::{self, Dump};
use crate::source::files::{self, Folders};
use crate::source::live::kubeconfig::{self, Target};
use crate::source::live::{Session, Wants};
use crate::store::{Object, Scope, Store};

pub const DEFAULT_NAMESPACE: &str = "default";

pub struct Input<'a> {
    pub flags: &'a GlobalFlags,
    pub origin: Origin,
    /// Objects in which a name is looked for too.
    pub earlier: Option<&'a Store>,
}

pub enum Origin {
    Files(Box<Dump>),
    Server(Box<Target>),
}

pub struct Reading {
    pub store: Store,
    pub options: Options,
    /// With the Cluster that the subject turned out to be in.
    pub scope: Scope,
    pub focus: Option<Focus>,
    /// Where reading took one.
    pub analysis: Option<Analysis>,
    /// For further reads. None where the objects are from files.
    pub session: Option<Arc<Session>>,
}

impl Reading {
    pub fn fleet(&self) -> Fleet<'_> {
        Fleet::new(&self.store, &self.scope)
    }

    /// Changes the scope. The analysis is kept if the new scope covers the same Clusters.
    pub fn set_namespaces(&mut self, namespaces: Option<BTreeSet<String>>) {
        if self.scope.namespaces == namespaces {
            return;
        }
        let scope = Scope { namespaces, ..self.scope.clone() };
        if self.analysis.is_some() {
            let (old, new) = (self.fleet(), Fleet::new(&self.store, &scope));
            let same_strays = old.strays.len() == new.strays.len()
                && old.strays.iter().all(|stray| scope.has_namespace(&stray.namespace));
            if !same_strays || !old.ids().eq(new.ids()) {
                self.analysis = None;
            }
        }
        self.scope = scope;
    }

    pub fn take_analysis(&mut self) -> Analysis {
        let anew = || {
            rules::analyse(&Fleet::new(&self.store, &self.scope), &self.options, &Unknowns::new())
        };
        self.analysis.take().unwrap_or_else(anew)
    }
}

impl<'a> Input<'a> {
    /// Reads the files, or the kubeconfig. No connection is made yet.
    pub fn open(flags: &'a GlobalFlags) -> Result<Self> {
        let origin = match flags.from.is_empty() {
            true => Origin::Server(kubeconfig::target(&flags.connection)?.into()),
            false => Origin::Files(load(&flags.from, flags)?.into()),
        };
        Ok(Self { flags, origin, earlier: None })
    }

    /// The namespace that `-n` or the context names.
    pub fn namespace(&self) -> Option<&str> {
        let own = if let Origin::Server(target) = &self.origin {
            Some(target.namespace.as_str())
        } else {
            None
        };
        self.flags.named_namespace().or(own)
    }

    pub fn scope(&self, subject: &Subject) -> Scope {
        let namespace = self.namespace().filter(|_| !self.flags.is_everywhere());
        let cluster = subject.target.as_ref().filter(|target| target.may_be(Sort::Cluster));
        Scope {
            namespaces: namespace.map(|name| [name.to_owned()].into()),
            cluster: cluster.map(|target| target.name.clone()),
            selector: self.flags.selector.clone(),
        }
    }

    /// `scope` has the namespaces in which to look for the subject.
    pub async fn read(&self, subject: &Subject, scope: Scope, wants: &Wants) -> Result<Reading> {
        lookup::about(self, subject, scope, async |scope, focus| {
            let (store, options, analysis, session) = match &self.origin {
                Origin::Server(target) => {
                    let (judged, session) =
                        Query { target, flags: self.flags, scope: &scope, wants }
                            .read_and_judge()
                            .await?;
                    (judged.store, judged.options, Some(judged.analysis), Some(session))
                }
                Origin::Files(dump) => {
                    names::check(&dump.store, &scope)?;
                    let options = Options {
                        depth: depth(wants),
                        ..options(self.flags, &dump.store, dump.taken_at)
                    };
                    (dump.store.clone(), options, None, None)
                }
            };
            Ok(Reading { store, options, scope, focus, analysis, session })
        })
        .await
    }
}

/// Exported objects, or a snapshot.
pub fn load(paths: &[PathBuf], flags: &GlobalFlags) -> Result<Dump> {
    dump::load(
        &files::read(paths, Folders::Recursive)?,
        flags.named_namespace().unwrap_or(DEFAULT_NAMESPACE),
    )
}

pub fn depth(wants: &Wants) -> Depth {
    if wants.parts { Depth::Everything } else { Depth::Versions }
}

pub fn options(flags: &GlobalFlags, store: &Store, taken_at: Option<Timestamp>) -> Options {
    let now = Timestamp::now();
    Options {
        now: flags
            .at
            .or(taken_at)
            .unwrap_or(Timestamp::from_second(now.as_second()).unwrap_or(now)),
        installation: installation::detect(store, flags.capi_version),
        depth: Depth::Everything,
        stall_after: flags.stall_after,
        kubectl_flags: flags.connection.for_suggestions(),
        user_flags: flags.connection.for_same_user(),
        workload: None,
    }
}

/// Makes a report in which the secrets among `objects` are masked. `--show-secrets` masks nothing,
/// and so also skips the search for them.
pub fn with_secrets<'a>(
    flags: &GlobalFlags,
    objects: impl Iterator<Item = &'a Object>,
    make_report: impl FnOnce(Secrets) -> Report,
) -> Report {
    if flags.show_secrets {
        return make_report(Secrets::Shown);
    }
    make_report(Secrets::Masked(&class::secrets::known(objects)))
}
