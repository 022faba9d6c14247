//! Where the objects come from, and which of them the flags ask about.

use std::sync::Arc;

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::args::{GlobalFlags, Subject};
use super::console::{self, Progress};
use crate::model::{Fleet, installation};
use crate::report::{self, Report, Secrets};
use crate::rules::{self, Depth, Options, Unknowns};
use crate::source::dump::{self, Dump};
use crate::source::files::{self, Folders};
use crate::source::live::kubeconfig::{self, Target};
use crate::source::live::{Mirror, Prompts, Session, Wants};
use crate::store::{Scope, Store};
use crate::words;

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
        let (store, taken_at) = match self.origin {
            Origin::Server(target) => (read_server(&target, self.flags, scope, wants).await?.1.store(), None),
            Origin::Files(Dump { store, taken_at }) => {
                if is_name_unknown(&store, scope) {
                    return Err(unknown_cluster(scope, Fleet::new(&store, &Scope::default()).names()));
                }
                (store, taken_at)
            }
        };
        Ok(Reading { options: options(self.flags, &store, taken_at), store })
    }
}

pub fn options(flags: &GlobalFlags, store: &Store, taken_at: Option<Timestamp>) -> Options {
    let now = Timestamp::now();
    Options {
        now: flags.at.or(taken_at).unwrap_or(Timestamp::from_second(now.as_second()).unwrap_or(now)),
        installation: installation::detect(store, flags.capi_version),
        depth: Depth::Everything,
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

pub async fn read_server(
    target: &Target,
    flags: &GlobalFlags,
    scope: &Scope,
    wants: &Wants,
) -> Result<(Arc<Session>, Mirror)> {
    // A credential plugin may need the terminal, so progress is shown only once it is done.
    let session = Session::connect(target, flags.connection.request_timeout, Prompts::Allowed).await?;
    let progress = Progress::start(format!("Reading from {}", session.server()));
    let mirror = read_mirror(&session, flags, scope, wants).await?;
    if scope.cluster.is_some() && is_name_unknown(&mirror.store(), scope) {
        let mut known = session.cluster_names(None).await?;
        for namespace in scope.namespaces.iter().flatten().filter(|_| known.is_empty()).collect::<Vec<_>>() {
            known.extend(session.cluster_names(Some(namespace.clone())).await?);
        }
        return Err(unknown_cluster(scope, known));
    }
    drop(progress);
    session.take_warnings().for_each(|warning| console::say(&format!("Warning: {warning}")));
    Ok((session, mirror))
}

pub async fn read_mirror(session: &Arc<Session>, flags: &GlobalFlags, scope: &Scope, wants: &Wants) -> Result<Mirror> {
    let mut mirror = session.read(scope, wants).await?;
    if flags.capi_version.is_none() && !installation::is_stated(&mirror.store()) {
        session.read_other_release_sources(&mut mirror).await?;
    }
    Ok(mirror)
}

fn is_name_unknown(store: &Store, scope: &Scope) -> bool {
    scope.cluster.is_some() && Fleet::new(store, &Scope { selector: None, ..scope.clone() }).ids().next().is_none()
}

/// `known` has the namespace and name of each Cluster that could be seen.
fn unknown_cluster(scope: &Scope, mut known: Vec<(String, String)>) -> anyhow::Error {
    let wanted = scope.cluster.as_deref().unwrap_or_default();
    let distance = |name: &str| strsim::damerau_levenshtein(&wanted.to_lowercase(), name);
    known.sort_by_cached_key(|(namespace, name)| (distance(name), !scope.has_namespace(namespace)));
    let title = |(namespace, name): &(String, String)| match scope.has_namespace(namespace) {
        true => name.clone(),
        false => format!("{name} (-n {namespace})"),
    };
    let is_near = |(_, name): &&(String, String)| {
        distance(name) <= 2.max(wanted.len() / 4) || name.contains(wanted) || wanted.contains(name)
    };
    let near: Vec<String> = known.iter().filter(is_near).take(3).map(title).collect();
    let hint = match near.is_empty() {
        _ if known.is_empty() => String::new(),
        true => format!("; there {} {}", words::agree(known.len(), "is", "are"), words::list(known.iter().map(title))),
        false => format!("; did you mean {}?", near.join(" or ")),
    };
    let place =
        scope.namespaces.as_ref().map(|names| format!(" in namespace {}", words::list(names))).unwrap_or_default();
    anyhow!("no Cluster \"{wanted}\"{place}{hint}")
}
