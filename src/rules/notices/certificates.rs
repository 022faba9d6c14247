//! Reports control plane certificates that are about to expire. Upstream: `ShouldRolloutBefore` in
//! `util/collections/machine_filters.go` renews them only where `certificatesExpiryDays` is set.

use jiff::{SignedDuration, Timestamp};

use crate::analysis::{Code, Finding, MachineAnalysis, Severity};
use crate::model::{ControllerKind, Machine};
use crate::rules::controllers::interface::{AssessedMachines, Pass};
use crate::rules::shared::rollout_after;
use crate::schema::keys;
use crate::words;

const WARNING_DAYS: i64 = 30;
const ERROR_DAYS: i64 = 7;
const EXPIRY_DAYS_FIELD: &str = "spec.rollout.before.certificatesExpiryDays";
const RENEW_BY_HAND: &str =
    "run `kubeadm certs renew all` on each control plane Node and restart its static Pods";

/// Whether a rollout of the control plane could renew the certificates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rollouts {
    Run,
    /// The control plane is paused or blocked.
    Held,
}

pub fn finding(pass: Pass, assessed: AssessedMachines, rollouts: Rollouts) -> Option<Finding> {
    let Pass { cx, group, owner, .. } = pass;
    let at_risk = machines_at_risk(pass, assessed, rollouts);
    let (expiry, first) = *at_risk.first()?;

    let machines = at_risk.iter().map(|(_, machine)| machine);
    let names = words::list(
        machines.map(|machine| format!("{}{}", machine.name(), machine.node_in_brackets())),
    );
    let of_first = if at_risk.len() > 1 { "the first " } else { "" };
    let span = words::span(expiry.duration_since(cx.now()).abs());
    let expires = format!(
        "The control plane's certificates expire on {names}, {of_first}in {span} ({expiry})"
    );
    let mut suggests_setting = false;
    let message = if expiry <= cx.now() {
        format!(
            "The control plane's certificates expired on {names}, {of_first}{span} ago. No \
             rollout can renew them now: {RENEW_BY_HAND}. Then remove the annotation {} from the \
             KubeadmConfigs, to have the date read again.",
            keys::CERTIFICATES_EXPIRY,
        )
    } else if rollouts == Rollouts::Held {
        format!(
            "{expires}, and no rollout can run. Unpause or unblock the control plane, or \
             {RENEW_BY_HAND}."
        )
    } else if group.controller != ControllerKind::KubeadmControlPlane
        || is_short_lived(first, expiry)
    {
        format!(
            "{expires}, and nothing is known to renew them. Replace these Machines before then."
        )
    } else {
        suggests_setting = true;
        format!(
            "{expires}, and nothing will renew them. Setting {} to {WARNING_DAYS} replaces these \
             Machines now, and later ones before they expire.",
            owner.field_name(EXPIRY_DAYS_FIELD)
        )
    };

    let severity =
        if is_within(pass, expiry, ERROR_DAYS) { Severity::Error } else { Severity::Warning };
    let finding = Finding::of_group(Code::CertificatesExpire, group, message)
        .severity(severity)
        .extent(at_risk.len());
    if !suggests_setting {
        return Some(finding);
    }
    Some(rollout_after::by_setting(pass, finding, EXPIRY_DAYS_FIELD, WARNING_DAYS.into()))
}

/// Lists the Machines whose certificates expire soon and are not renewed in time, soonest first.
fn machines_at_risk<'a>(
    pass: Pass,
    assessed: AssessedMachines<'a>,
    rollouts: Rollouts,
) -> Vec<(Timestamp, &'a Machine)> {
    let mut at_risk = Vec::new();
    for (machine, analysis) in assessed.machines() {
        let Some(expiry) = machine.status.certificates_expire else { continue };
        if machine.is_deleting() || !is_within(pass, expiry, WARNING_DAYS) {
            continue;
        }
        let can_roll = expiry > pass.cx.now() && rollouts == Rollouts::Run;
        if !can_roll || !is_renewed(pass, analysis, expiry) {
            at_risk.push((expiry, machine));
        }
    }
    at_risk.sort_by_key(|(expiry, machine)| (*expiry, machine.name()));
    at_risk
}

fn is_within(pass: Pass, expiry: Timestamp, days: i64) -> bool {
    expiry.duration_since(pass.cx.now()) <= SignedDuration::from_hours(24 * days)
}

fn is_renewed(Pass { cx, owner, .. }: Pass, analysis: &MachineAnalysis, expiry: Timestamp) -> bool {
    let rollout = &owner.spec.rollout;
    analysis.replaced_by.is_some()
        || rollout.before.certificates_expiry_days.is_some_and(|days| days > 0)
        || rollout.after.is_some_and(|after| (cx.now()..expiry).contains(&after))
}

/// If certificates last no longer than the suggested setting, it would make each new Machine
/// outdated at once.
fn is_short_lived(machine: &Machine, expiry: Timestamp) -> bool {
    machine.meta.created.is_some_and(|made| {
        expiry.duration_since(made) <= SignedDuration::from_hours(24 * WARNING_DAYS)
    })
}
