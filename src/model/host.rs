//! What a Machine's status says about the host that it runs on. It is only shown, since no
//! controller decides by it.

use serde::Deserialize;

use super::decode::section;
use super::machine::Machine;
use crate::tree::json::null_is_default;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Host {
    #[serde(deserialize_with = "null_is_default")]
    addresses: Vec<MachineAddress>,
    pub node_info: Option<NodeSystemInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MachineAddress {
    address: String,
}

#[derive(Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSystemInfo {
    pub os_image: String,
    pub kernel_version: String,
    pub container_runtime_version: String,
}

impl Host {
    pub fn of(machine: &Machine) -> Self {
        section("status", &machine.object.sections.status).unwrap_or_default()
    }

    /// The host's IP addresses and names, each once.
    pub fn addresses(self) -> Vec<String> {
        let mut addresses = Vec::new();
        for MachineAddress { address } in self.addresses {
            if !address.is_empty() && !addresses.contains(&address) {
                addresses.push(address);
            }
        }
        addresses
    }
}
