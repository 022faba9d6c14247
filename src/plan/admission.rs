//! Whether the API server takes each edit of a proposal: the version rules of the webhooks, a flag given twice, and
//! machine templates.

use std::collections::HashSet;
use std::fmt;

use super::proposal::{self, ObjectEdit, Proposal};
use crate::analysis::{Code, Finding, Key, Subject};
use crate::model::{Cluster, ClusterId, Fleet};
use crate::rules::{self, Options};
use crate::schema::kinds::{self, Api};
use crate::schema::references::Reference;
use crate::schema::release::{Behavior, Release};
use crate::schema::version::{self, Version};
use crate::schema::{keys, kubeadm, roles};
use crate::store::{Gap, Lookup, Store};
use crate::tree::json;

pub struct Admitted<'a> {
    pub edit: &'a ObjectEdit,
    pub admission: Admission,
}

pub enum Admission {
    Accepted,
    /// A step over several minors, which only a ClusterClass that was not seen can allow.
    DependsOnClass(Gap),
    /// On a route, which can wait until the refusal has passed.
    Later(Refusal),
    Refused(Refusal),
    /// On a route on which another edit is refused.
    NotMade,
    /// It is stored, and the topology controller writes it back.
    Reverted,
}

#[derive(Hash)]
pub enum Refusal {
    RepeatedFlag(String),
    ImmutableTemplate,
    NotAVersion(String),
    SkipsMinor { old: String, new: String },
    SkipsMinorWithoutPlan { old: String, new: String },
    ClassMissing,
    NotInClass(String),
    Downgrade(String),
    HookPending,
    UpgradeUnfinished { version: String, group: Reference },
}

/// The store with all that the server takes, and what it says to each edit.
pub fn admit<'a>(fleet: &Fleet, options: &Options, proposal: &'a Proposal) -> (Store, Vec<Admitted<'a>>) {
    // A Cluster is checked against the ClusterClass that comes with it.
    let mut store = fleet.store.clone();
    proposal.created.iter().for_each(|object| store.insert(object.clone()));
    for class in proposal.edits.iter().filter(|edit| edit.live.kind == kinds::CLUSTER_CLASS) {
        store.insert(class.live.with(&class.after));
    }
    let webhooks = Webhooks {
        fleet,
        store: &store,
        release: options.installation.core.releases.max,
        is_step_by_step: proposal.goes_step_by_step(),
    };
    let mut admitted: Vec<Admitted> =
        proposal.edits.iter().map(|edit| Admitted { edit, admission: webhooks.admission(edit) }).collect();
    if proposal.goes_step_by_step() {
        give_up_refused_routes(&mut admitted);
    }
    for Admitted { edit, .. } in admitted.iter().filter(|it| it.admission.lasts()) {
        store.insert(edit.live.with(&edit.after));
    }
    (store, admitted)
}

fn give_up_refused_routes(admitted: &mut [Admitted]) {
    let refused = admitted.iter().filter(|it| it.admission.is_refused());
    let clusters: HashSet<&Option<ClusterId>> = refused.map(|it| &it.edit.cluster).collect();
    for other in admitted.iter_mut().filter(|it| clusters.contains(&it.edit.cluster) && !it.admission.is_refused()) {
        other.admission = Admission::NotMade;
    }
}

struct Webhooks<'a> {
    fleet: &'a Fleet<'a>,
    store: &'a Store,
    release: Release,
    /// No step skips a minor then, and the operator chooses a patch that the target lacks.
    is_step_by_step: bool,
}

impl Webhooks<'_> {
    fn admission(&self, edit: &ObjectEdit) -> Admission {
        let outcome = match &edit.cluster {
            Some(id) if edit.live.kind == kinds::CLUSTER => {
                self.topology_version(edit, &self.fleet.cluster_in(self.store, id))
            }
            _ => self.object(edit),
        };
        match outcome {
            Err(refusal) if self.is_step_by_step && refusal.passes_in_time() => Admission::Later(refusal),
            Err(refusal) => Admission::Refused(refusal),
            Ok(Admission::Accepted) if edit.is_reverted => Admission::Reverted,
            Ok(admission) => admission,
        }
    }

    /// Upstream: `validateVersion` in the control plane's `kubeadmcontrolplane.go`, and `validate` of each worker kind.
    fn object(&self, edit: &ObjectEdit) -> Result<Admission, Refusal> {
        let kind = &edit.live.kind;
        if let Some(flag) = repeated_flag(edit) {
            return Err(Refusal::RepeatedFlag(flag.to_owned()));
        }
        let mut certain = edit.fields.iter().filter(|field| field.uncertainty.is_none());
        if roles::is_machine_template(kind) && certain.any(|field| field.difference.path.is_under("spec.template.spec"))
        {
            return Err(Refusal::ImmutableTemplate);
        }
        let field = if *kind == kinds::KCP { "spec.version" } else { "spec.template.spec.version" };
        let Some((old, new)) = changed_version(edit, field) else { return Ok(Admission::Accepted) };
        if kind.is_upstream() {
            self.syntax(new)?;
        }
        if *kind == kinds::KCP
            && let Some(old) = old
            && self.skips_minor(old, new)
        {
            return Err(Refusal::SkipsMinor { old: old.to_owned(), new: new.to_owned() });
        }
        Ok(Admission::Accepted)
    }

    /// Upstream: `validateTopology` and `ValidateClusterForClusterClass` in `core/webhooks/admission/cluster.go`.
    fn topology_version(&self, edit: &ObjectEdit, cluster: &Cluster) -> Result<Admission, Refusal> {
        let Some((old, new)) = changed_version(edit, "spec.topology.version") else { return Ok(Admission::Accepted) };
        self.syntax(new)?;
        let (class, may_chain) = (cluster.class(), self.release.has(Behavior::ChainedUpgrades));
        let Some(old) = old else { return Ok(Admission::Accepted) };
        if class.is_missing() {
            return Err(Refusal::ClassMissing);
        }
        let listed = class.found().map_or(&[][..], |class| &class.spec.kubernetes_versions);
        if may_chain && !listed.is_empty() && !listed.iter().any(|version| version == new) {
            return Err(Refusal::NotInClass(new.to_owned()));
        }
        if edit.after["metadata"]["annotations"].get(keys::DISABLE_VERSION_CHECK).is_some() {
            return Ok(Admission::Accepted);
        }

        // Upstream: `validateTopologyVersionUpdate`.
        if Version::parse(new) < Version::parse(old) {
            return Err(Refusal::Downgrade(old.to_owned()));
        }
        let admission = match (self.skips_minor(old, new), class) {
            (false, _) => Admission::Accepted,
            (true, Lookup::Found(class)) if may_chain && class.spec.plans_upgrades() => Admission::Accepted,
            (true, Lookup::Unknown(gap)) if may_chain => Admission::DependsOnClass(gap),
            (true, _) => return Err(Refusal::SkipsMinorWithoutPlan { old: old.to_owned(), new: new.to_owned() }),
        };
        if may_chain && cluster.resource().is_some_and(|it| it.meta.has_pending_hook(keys::AFTER_CLUSTER_UPGRADE)) {
            return Err(Refusal::HookPending);
        }
        self.last_upgrade_is_finished(cluster, old, new)?;
        Ok(admission)
    }

    /// Upstream: `validateTopologyControlPlaneVersion`, and its like for workers.
    fn last_upgrade_is_finished(&self, cluster: &Cluster, old: &str, new: &str) -> Result<(), Refusal> {
        let minor = |text| Version::parse(text).map(|version| version.minor);
        if minor(old) == minor(new) && !self.release.has(Behavior::RefusesAnyChangeInUpgrade) {
            return Ok(());
        }
        let mut managed = cluster.groups.iter().filter(|group| group.is_in_topology());
        match managed.find(|group| group.desired_version().is_some_and(|has| has != old) || rules::is_upgrading(group))
        {
            Some(group) => Err(Refusal::UpgradeUnfinished { version: old.to_owned(), group: group.reference.clone() }),
            None => Ok(()),
        }
    }

    fn syntax(&self, version: &str) -> Result<(), Refusal> {
        if self.is_step_by_step || version::has_patch(version) {
            Ok(())
        } else {
            Err(Refusal::NotAVersion(version.to_owned()))
        }
    }

    fn skips_minor(&self, old: &str, new: &str) -> bool {
        let versions = Version::parse(old).zip(Version::parse(new));
        !self.is_step_by_step && versions.is_some_and(|(old, new)| (new.major, new.minor) > (old.major, old.minor + 1))
    }
}

fn changed_version<'a>(edit: &'a ObjectEdit, field: &str) -> Option<(Option<&'a str>, &'a str)> {
    let (old, new) = (json::text(&edit.before, field), json::text(&edit.after, field)?);
    (old != Some(new)).then_some((old, new))
}

/// A rule of the v1beta2 CRDs.
fn repeated_flag(edit: &ObjectEdit) -> Option<&str> {
    let is_v1beta2 = json::text(&edit.after, "apiVersion").and_then(Api::of) == Some(Api::V1beta2);
    if !is_v1beta2 || edit.fields.iter().any(|field| field.uncertainty.is_some()) {
        return None;
    }
    kubeadm::convert::repeated_flag(proposal::config_in(&edit.live, &edit.after)?.1)
}

impl Admission {
    pub fn lasts(&self) -> bool {
        matches!(self, Self::Accepted | Self::DependsOnClass(_) | Self::Later(_))
    }

    pub fn is_refused(&self) -> bool {
        matches!(self, Self::Refused(_))
    }
}

impl Admitted<'_> {
    pub fn finding(&self, subject: Subject) -> Option<Finding> {
        let object = self.edit.live.reference();
        let (code, key, says) = match &self.admission {
            Admission::Accepted | Admission::NotMade => return None,
            Admission::Refused(why) => {
                (Code::Refused, why.key(), format!("The change to {object} would be refused: {why}."))
            }
            Admission::Later(why) => {
                (Code::Prerequisite, why.key(), format!("{object} takes no new version yet: {why}."))
            }
            Admission::DependsOnClass(gap) => (
                Code::NotPredicted,
                Key::of(gap),
                format!(
                    "The change to {object} skips a minor, and is refused unless its ClusterClass plans chained upgrades. That is not known: {gap}."
                ),
            ),
            Admission::Reverted => (
                Code::TopologyReverts,
                Key::default(),
                format!(
                    "{object} belongs to the Cluster's topology, so the edit will be reverted. Change the Cluster or its ClusterClass."
                ),
            ),
        };
        Some(Finding::new(code, subject, says).about(&object).keyed(key))
    }
}

impl Refusal {
    fn passes_in_time(&self) -> bool {
        matches!(self, Self::HookPending | Self::UpgradeUnfinished { .. })
    }

    fn key(&self) -> Key {
        if let Self::UpgradeUnfinished { version, group } = self {
            Key::of((version, &group.kind))
        } else {
            Key::of(self)
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::RepeatedFlag(flag) => write!(
                f,
                "the flag {flag} would be in its list twice; if the manifest has it once, another field manager owns the old value"
            ),
            Self::ImmutableTemplate => {
                f.write_str("most providers accept no edit to the spec of a machine template. Give it a new name")
            }
            Self::NotAVersion(version) => write!(f, "{version} is not a version of three numbers"),
            Self::SkipsMinor { old, new } => write!(f, "{new} is more than one minor above {old}"),
            Self::SkipsMinorWithoutPlan { old, new } => {
                write!(f, "{new} is more than one minor above {old}, and the ClusterClass plans no chained upgrade")
            }
            Self::ClassMissing => f.write_str("its ClusterClass does not exist"),
            Self::NotInClass(version) => write!(f, "{version} is not among the kubernetesVersions of the ClusterClass"),
            Self::Downgrade(old) => write!(f, "a topology cannot be downgraded from {old}"),
            Self::HookPending => f.write_str("the AfterClusterUpgrade hook of the last upgrade is still pending"),
            Self::UpgradeUnfinished { version, group } => {
                write!(f, "the upgrade to {version} is not finished on {group}")
            }
        }
    }
}
