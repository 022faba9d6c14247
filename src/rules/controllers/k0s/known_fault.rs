//! k0smotron v2.0.0 compares a Machine's annotation without converting it. Upstream:
//! `hasControllerConfigChanged` in that release's `helper.go`.

use serde_json::Value;

use crate::analysis::{Code, Finding};
use crate::model::Machine;
use crate::rules::controllers::interface::Pass;
use crate::schema::providers::k0s::CONFIG_COPY;
use crate::schema::providers::{Provider, ProviderBehavior};
use crate::words;

pub fn unconverted_annotations(pass: Pass) -> Option<Finding> {
    let Pass { cx, group, .. } = pass;
    let installed = cx.installed(Provider::K0s);
    if !installed.has(ProviderBehavior::ServesV1beta2)
        || installed.may_have(ProviderBehavior::ConvertsOldCopies)
    {
        return None;
    }
    let mut names = Vec::new();
    for machine in &group.machines {
        if has_v1beta1_annotation(machine) {
            names.push(machine.name());
        }
    }
    if names.is_empty() {
        return None;
    }
    let message = format!(
        "{} {} a known fault (k0sproject/k0smotron#1478): k0smotron {} replaces a Machine whose \
         annotation has no provisioner, although nobody edited it. It is fixed in {}.",
        words::list(&names),
        words::agree(names.len(), "shows", "show"),
        installed.releases,
        Provider::K0s.since(ProviderBehavior::ConvertsOldCopies)?,
    );
    Some(Finding::of_group(Code::KnownFault, group, message).extent(names.len()))
}

/// Only v1beta2 has the field `provisioner`.
fn has_v1beta1_annotation(machine: &Machine) -> bool {
    let Some(text) = machine.meta.annotation(CONFIG_COPY) else { return false };
    let Ok(config) = serde_json::from_str::<Value>(text) else { return false };
    config.get("provisioner").is_none()
}
