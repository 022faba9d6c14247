//! k0smotron v2.0.0 compares a Machine's annotation without converting it. Upstream:
//! `hasControllerConfigChanged` in that release's `helper.go`.

use serde_json::Value;

use crate::analysis::{Code, Finding};
use crate::model::Machine;
use crate::rules::controllers::interface::Pass;
use crate::schema::providers::k0s::CONFIG_COPY;
use crate::schema::providers::{Provider, ProviderBehavior};
use crate::words;

pub fn unconverted_copies(Pass { cx, group, .. }: Pass) -> Option<Finding> {
    let installed = cx.installed(Provider::K0s);
    if !installed.has(ProviderBehavior::ServesV1beta2)
        || installed.may_have(ProviderBehavior::ConvertsOldCopies)
    {
        return None;
    }
    let affected = group.machines.iter().filter(|machine| has_copy_in_v1beta1(machine));
    let names: Vec<&str> = affected.map(|machine| machine.name()).collect();
    if names.is_empty() {
        return None;
    }
    let says = format!(
        "{} {} a known fault (k0sproject/k0smotron#1478): k0smotron {} replaces a Machine whose \
         annotation has no provisioner, although nobody edited it. It is fixed in {}.",
        words::list(&names),
        words::agree(names.len(), "shows", "show"),
        installed.releases,
        Provider::K0s.since(ProviderBehavior::ConvertsOldCopies)?,
    );
    Some(Finding::of_group(Code::KnownFault, group, says).extent(names.len()))
}

fn has_copy_in_v1beta1(machine: &Machine) -> bool {
    let copy = machine.meta.annotation(CONFIG_COPY).map(serde_json::from_str::<Value>);
    matches!(copy, Some(Ok(copy)) if copy.get("provisioner").is_none())
}
