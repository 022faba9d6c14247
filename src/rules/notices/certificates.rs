//! Control plane certificates that run out. Upstream: `ShouldRolloutBefore` in
//! `util/collections/machine_filters.go` renews them only where `certificatesExpiryDays` is set.

use jiff::{SignedDuration, Timestamp};

use crate::analysis::{Code, Finding, MachineAnalysis, Severity};
use crate::model::{ControllerKind, Machine};
use crate::rules::controllers::interface::{Assessed, Pass};
use crate::rules::shared::rollout_after;
use crate::schema::keys;
use crate::words;

const WARNING_DAYS: i64 = 30;
const ERROR_DAYS: i64 = 7;
const RENEW_BY_HAND: &str =
    "run `kubeadm certs renew all` on each control plane Node and restart its static Pods";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rollouts {
    Run,
    /// The control plane is paused or blocked.
    Held,
}

pub fn finding(
    pass @ Pass { cx, group, owner, .. }: Pass,
    assessed: Assessed,
    rollouts: Rollouts,
) -> Option<Finding> {
    let at_risk = assessed.machines().filter_map(|(machine, analysis)| {
        let expiry = machine
            .status
            .certificates_expire
            .filter(|expiry| is_within(pass, *expiry, WARNING_DAYS))?;
        let is_safe =
            expiry > cx.now() && rollouts == Rollouts::Run && is_renewed(pass, analysis, expiry);
        (!is_safe && !machine.is_deleting()).then_some((expiry, machine))
    });
    let mut at_risk: Vec<(Timestamp, &Machine)> = at_risk.collect();
    at_risk.sort_by_key(|(expiry, machine)| (*expiry, machine.name()));
    let (expiry, first) = *at_risk.first()?;

    let names = words::list(
        at_risk.iter().map(|(_, it)| format!("{}{}", it.name(), it.node_in_brackets())),
    );
    let (of_first, left) =
        (if at_risk.len() > 1 { "the first " } else { "" }, expiry.duration_since(cx.now()));
    let finding = |says: String| {
        let severity =
            if is_within(pass, expiry, ERROR_DAYS) { Severity::Error } else { Severity::Warning };
        Finding::of_group(Code::CertificatesExpire, group, says)
            .severity(severity)
            .extent(at_risk.len())
    };
    if expiry <= cx.now() {
        return Some(finding(format!(
            "The control plane's certificates have run out on {names}, {of_first}{} ago. No rollout can renew them now: \
             {RENEW_BY_HAND}. Then remove the annotation {} from the KubeadmConfigs, to have the date read again.",
            words::span(left.abs()),
            keys::CERTIFICATES_EXPIRY,
        )));
    }
    let fact = format!(
        "The control plane's certificates expire on {names}, {of_first}in {} ({expiry})",
        words::span(left)
    );
    if rollouts == Rollouts::Held {
        return Some(finding(format!(
            "{fact}, and no rollout can run. Clear what holds it, or {RENEW_BY_HAND}."
        )));
    }
    if group.controller != ControllerKind::KubeadmControlPlane || is_short_lived(first, expiry) {
        return Some(finding(format!(
            "{fact}, and nothing is known to renew them. Replace these Machines before then."
        )));
    }
    let field = "spec.rollout.before.certificatesExpiryDays";
    let name = owner.field_name(field);
    let says = format!(
        "{fact}, and nothing will renew them. Setting {name} to {WARNING_DAYS} replaces these \
         Machines, and later ones in time."
    );
    Some(rollout_after::by_setting(pass, finding(says), field, WARNING_DAYS.into()))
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

/// With the suggested setting, each new Machine would be outdated at once.
fn is_short_lived(machine: &Machine, expiry: Timestamp) -> bool {
    machine.meta.created.is_some_and(|made| {
        expiry.duration_since(made) <= SignedDuration::from_hours(24 * WARNING_DAYS)
    })
}
