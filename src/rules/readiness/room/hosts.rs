//! Works out a group's claim on the hosts of a bare metal provider: which hosts its new Machines
//! can take, and which its old Machines give back. `shortage.rs` compares the claims of all groups.

use std::collections::BTreeSet;

use serde_json::Value;

use super::claim::{Claimant, HostStock, RoomClaim, Stock, StockId};
use super::inventory::ProviderHosts;
use super::turnover::Turnover;
use crate::analysis::ReplacedBy;
use crate::model::Machine;
use crate::rules::commands;
use crate::rules::context::Context;
use crate::rules::readiness::work::{self, GroupWork, MissingInput};
use crate::schema::capacity::hosts::{keeps_freed_hosts, name_in_reservation};
use crate::schema::kinds;
use crate::schema::references::Reference;

const HOSTS_PER_MACHINE: usize = 1;

/// `template` is the spec of the group's infrastructure template.
pub fn claim<'a>(
    work: GroupWork,
    template: &Value,
    hosts: &'a ProviderHosts,
) -> Result<RoomClaim<'a>, MissingInput> {
    let (cx, group, provider) = (work.cx, &work.group.reference, hosts.provider);
    let namespace = &cx.cluster.namespace;
    // The scope has the hosts that a Machine of this namespace can choose from.
    let scope = hosts.scope(namespace).ok_or(MissingInput)?;
    if scope.has_unreadable {
        return Err(MissingInput);
    }
    // The template selects among those hosts, as Metal3's `hostSelector` does.
    let choice = (provider.read_choice)(&template["template"]["spec"]).ok_or(MissingInput)?;

    let own_reservation = name_in_reservation(&group.name, &group.kind);
    let (mut free, mut reserved) = (BTreeSet::new(), 0);
    for &index in &scope.unheld {
        let host = hosts.host(index);
        let is_available = host.reserved_for.as_ref().is_none_or(|name| *name == own_reservation);
        if host.is_usable && is_available && choice.matches(host) {
            free.insert(index);
            reserved += usize::from(host.reserved_for.is_some());
        }
    }

    let (mut turnover, mut released) = (Turnover::new(work, HOSTS_PER_MACHINE)?, Vec::new());
    for (machine, analysis) in work.machines() {
        let infrastructure = machine.spec.infrastructure_ref.as_ref().ok_or(MissingInput)?;
        match hosts.held_by(namespace, &infrastructure.name) {
            Some(index) => {
                let host = hosts.host(index);
                let is_reusable = host.is_usable && choice.matches(host);
                turnover.add_placed(machine, analysis, usize::from(is_reusable));
                let is_going = machine.is_deleting()
                    || work::is_replaced(&analysis.judgement)
                    || analysis.replaced_by == Some(ReplacedBy::HealthCheck);
                if is_going && host.is_usable && !keeps_its_host(cx, machine, template) {
                    released.push(index);
                }
            }
            None if machine.is_deleting() => {}
            // A Machine of another provider needs none of these hosts, and gives none back.
            None if infrastructure.kind.kind != provider.machine_kind => {
                turnover.add_placed(machine, analysis, 0);
            }
            // The Machine runs on a host that was not read, so there may be free ones too.
            None if machine.has_joined() => return Err(MissingInput),
            None => turnover.add_waiting(machine),
        }
    }

    let resource = kinds::resource_of_follow_up(&provider.host);
    let namespace_flags: &[&str] =
        if provider.spans_namespaces { &["-A"] } else { &["-n", namespace] };
    let arguments =
        ["get", &resource, "--show-labels"].into_iter().chain(namespace_flags.iter().copied());
    Ok(RoomClaim {
        claimant: Claimant::of(work),
        stock_id: StockId {
            namespace: hosts.scope_name(namespace).to_owned(),
            // The stock is all hosts of the kind, so the reference has no name.
            object: Reference::new(&provider.host, ""),
        },
        stock: Stock::Hosts(HostStock { hosts, scope, choice, free, reserved, released }),
        turnover,
        show_stock_command: commands::kubectl(cx.options, arguments),
    })
}

/// Whether the Machine's host stays reserved for its group once it is freed. The template that the
/// Machine was made from decides. If that is gone, the new template stands in.
fn keeps_its_host(cx: Context, machine: &Machine, new_template: &Value) -> bool {
    if let Some(infrastructure) = machine.infrastructure.found()
        && let Some(origin) = infrastructure.cloned_from()
        && let Some(template) = cx.cluster.provider_object_as_last_seen(&origin).found()
        && let Ok(spec) = template.spec()
    {
        return keeps_freed_hosts(&spec);
    }
    keeps_freed_hosts(new_template)
}
