//! What a change makes of the objects that a Cluster's class renders.

mod causes;

use std::collections::{HashMap, HashSet};

use crate::analysis::{Code, Finding, Severity, Subject};
use crate::apiserver::Operation;
use crate::class::rotation::{self, Outcome, Written};
use crate::class::{Blueprint, Obstacle};
use crate::model::{Cluster, ControllerKind, Group};
use crate::plan::proposal::Proposal;
use crate::plan::reach::Reached;
use crate::rules::Options;
use crate::schema::installation::Installation;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::store::Store;
use crate::words;
use causes::builtin;

#[derive(Default)]
pub struct Rendering {
    /// Without the groups that stay as they are.
    pub groups: HashMap<Reference, Result<Written, Obstacle>>,
    /// Those that a MachineDeployment gets from another or an edited worker class.
    pub failure_domains: HashMap<Reference, Option<String>>,
    /// The controller fails after the change, and writes nothing.
    pub failure: Option<Obstacle>,
    pub findings: Vec<Finding>,
}

/// `cluster` is in the store after the change.
pub fn render(
    cluster: &Cluster,
    reached: &[Reached],
    before: &Store,
    options: &Options,
    proposal: &Proposal,
) -> Rendering {
    let is_touched = !reached.is_empty()
        || proposal.writes.iter().any(|it| it.operation == Operation::Create)
        || proposal.releases.is_some();
    let blueprint = |store, installation: Installation| {
        let object = Store::get(store, &kinds::CLUSTER, &cluster.namespace, &cluster.name)
            .filter(|_| is_touched)?;
        Blueprint::of(store, object, installation.core.releases.max)
    };
    let old = blueprint(before, options.installation);
    match old.zip(blueprint(cluster.store(), proposal.installation(options.installation))) {
        Some((Ok(old), Ok(new))) => match rotation::outcome(cluster, &old, &new) {
            Ok(outcome) => Rendering {
                failure_domains: failure_domains(cluster, &old, &new),
                ..Rendering::of(cluster, outcome)
            },
            Err(failure) => Rendering::failing(cluster, failure),
        },
        Some((Err(unseen), new)) => Rendering::without_class(cluster, reached, unseen, new.is_ok()),
        Some((_, Err(unseen))) => Rendering::without_class(cluster, reached, unseen, true),
        None => Rendering::default(),
    }
}

fn failure_domains(
    cluster: &Cluster,
    old: &Blueprint,
    new: &Blueprint,
) -> HashMap<Reference, Option<String>> {
    let changed = |group: &Group| {
        let [was, is] =
            [old, new].map(|blueprint| blueprint.failure_domain(group, cluster.topology()?));
        Some((group.reference.clone(), is.filter(|is| was.as_ref() != Some(is))?))
    };
    cluster
        .workers()
        .filter(|group| group.controller == ControllerKind::Deployment)
        .filter_map(changed)
        .collect()
}

impl Rendering {
    fn of(cluster: &Cluster, Outcome { groups, unchecked }: Outcome) -> Self {
        let endless = groups.iter().filter_map(|(group, written)| {
            let patch = written.as_ref().ok()?.endless.as_ref()?;
            let says = format!(
                "The patch {patch} writes a template's name back into it. Each new copy has another name, so the Machines of {} would be replaced for ever.",
                group.reference
            );
            Some(Finding::of_group(Code::EndlessRotation, group, says).keyed(patch))
        });
        let mut findings = Vec::from_iter(endless);
        if !unchecked.is_empty() {
            let says = format!(
                "The CEL rules of {} were not checked, and may refuse the change.",
                words::list(&unchecked)
            );
            let finding = Finding::new(Code::NotPredicted, Subject::Cluster, says)
                .about(&cluster.reference());
            findings.push(finding.keyed(unchecked).severity(Severity::Info));
        }
        let groups =
            groups.into_iter().map(|(group, written)| (group.reference.clone(), written)).collect();
        Self { groups, findings, ..Self::default() }
    }

    fn failing(cluster: &Cluster, failure: Obstacle) -> Self {
        let says = format!(
            "The change would be stored, and then the Cluster could no longer be rendered: {failure}. The topology controller would apply nothing to it until that is put right."
        );
        let finding = Finding::new(Code::Unrenderable, Subject::Cluster, says)
            .about(&cluster.reference())
            .keyed(&failure);
        Self { failure: Some(failure), findings: vec![finding], ..Self::default() }
    }

    /// Whatever a patch could read leaves its groups open. So does a class that is seen on one side
    /// only.
    fn without_class(
        cluster: &Cluster,
        reached: &[Reached],
        unseen: Obstacle,
        is_replaced: bool,
    ) -> Self {
        let (mut is_for_all, mut named) = (is_replaced, HashSet::new());
        for edit in reached.iter().filter(|edit| edit.admitted.admission.is_stored()) {
            is_for_all |= edit.groups.is_empty() && builtin(edit).is_some();
            let readers = edit
                .groups
                .iter()
                .filter(|(_, target)| target.awaits_rendering() || builtin(edit).is_some());
            named.extend(readers.map(|(group, _)| group));
        }
        let open = cluster
            .groups
            .iter()
            .filter(|it| it.is_in_topology() && (is_for_all || named.contains(&it.reference)));
        Self {
            groups: open.map(|group| (group.reference.clone(), Err(unseen.clone()))).collect(),
            ..Self::default()
        }
    }
}
