//! The `NAME` on the command line, which stands for a Cluster or for one part of it.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Debug)]
pub struct TargetName {
    /// Only the form `NAMESPACE/CLUSTER` has a namespace.
    pub namespace: Option<String>,
    /// A bare name has no kind, and may be of any.
    pub kind: Option<TargetKind>,
    pub name: String,
}

impl TargetName {
    pub fn may_be(&self, kind: TargetKind) -> bool {
        self.kind.is_none() || self.kind == Some(kind)
    }
}

impl FromStr for TargetName {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut target = Self { namespace: None, kind: None, name: text.to_owned() };
        if let Some((prefix, name)) = text.split_once('/') {
            target.name = name.to_owned();
            target.kind = TargetKind::parse(prefix);
            if target.kind.is_none() {
                target.namespace = Some(prefix.to_owned());
                target.kind = Some(TargetKind::Cluster);
            }
        }
        if target.name.is_empty() || target.namespace.as_deref() == Some("") {
            return Err("the name is empty");
        }
        let is_provider_id = target.kind == Some(TargetKind::Node) && target.name.contains("://");
        if target.name.contains('/') && !is_provider_id {
            return Err(
                "give NAME, KIND/NAME or NAMESPACE/CLUSTER; the namespace of KIND/NAME goes in -n",
            );
        }
        Ok(target)
    }
}

impl fmt::Display for TargetName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.namespace, self.kind) {
            (Some(namespace), _) => write!(f, "{namespace}/{}", self.name),
            (None, Some(kind)) => write!(f, "{}/{}", kind.prefix(), self.name),
            (None, None) => f.write_str(&self.name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TargetKind {
    Cluster,
    /// The control plane may be of any provider.
    ControlPlane,
    MachineDeployment,
    MachinePool,
    Machine,
    Node,
}

impl TargetKind {
    pub const ALL: [Self; 6] = [
        Self::Cluster,
        Self::ControlPlane,
        Self::MachineDeployment,
        Self::MachinePool,
        Self::Machine,
        Self::Node,
    ];

    /// Takes what kubectl takes: a kind in any case, its plural or its short name, each with or
    /// without the API group after a dot.
    pub fn parse(text: &str) -> Option<Self> {
        let resource = text.split('.').next()?.to_lowercase();
        let singular = resource.strip_suffix('s').unwrap_or(&resource);
        // `eu-controlplanes` is a namespace, and `rke2controlplanes` is a kind.
        if let Some(provider) = singular.strip_suffix("controlplane")
            && provider.ends_with(char::is_alphanumeric)
        {
            return Some(Self::ControlPlane);
        }
        match (resource.as_str(), singular) {
            ("cl", _) | (_, "cluster") => Some(Self::Cluster),
            ("kcp", _) => Some(Self::ControlPlane),
            ("md", _) | (_, "machinedeployment") => Some(Self::MachineDeployment),
            ("mp", _) | (_, "machinepool") => Some(Self::MachinePool),
            ("ma", _) | (_, "machine") => Some(Self::Machine),
            ("no", _) | (_, "node") => Some(Self::Node),
            _ => None,
        }
    }

    /// What a sentence calls an object of this kind.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Cluster => "Cluster",
            Self::ControlPlane => "control plane",
            Self::MachineDeployment => "MachineDeployment",
            Self::MachinePool => "MachinePool",
            Self::Machine => "Machine",
            Self::Node => "Node",
        }
    }

    /// What stands before the `/` in a name that is suggested to the user.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Cluster => "cluster",
            Self::ControlPlane => "kcp",
            Self::MachineDeployment => "md",
            Self::MachinePool => "mp",
            Self::Machine => "machine",
            Self::Node => "node",
        }
    }

    /// Where objects of several kinds share a name, the bare name means the one of the lowest rank.
    pub fn rank(self) -> u8 {
        match self {
            Self::Cluster => 0,
            Self::ControlPlane | Self::MachineDeployment | Self::MachinePool => 1,
            Self::Machine => 2,
            Self::Node => 3,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::TargetKind::*;
    use super::*;

    #[test]
    fn a_kind_is_spelt_as_for_kubectl_and_any_other_prefix_is_a_namespace() {
        for (text, namespace, kind) in [
            ("a", None, None),
            ("Machine/a", None, Some(Machine)),
            ("machines.cluster.x-k8s.io/a", None, Some(Machine)),
            ("machinedeployments.v1beta2.cluster.x-k8s.io/a", None, Some(MachineDeployment)),
            ("kubeadmcontrolplanes/a", None, Some(ControlPlane)),
            ("rke2controlplanes.controlplane.cluster.x-k8s.io/a", None, Some(ControlPlane)),
            ("eu-controlplanes/a", Some("eu-controlplanes"), Some(Cluster)),
            ("no/a", None, Some(Node)),
            ("mp/a", None, Some(MachinePool)),
            ("cluster.cluster.x-k8s.io/a", None, Some(Cluster)),
            ("fleet/a", Some("fleet"), Some(Cluster)),
        ] {
            let target: TargetName = text.parse().unwrap();
            assert_eq!(target.namespace.as_deref(), namespace, "{text}");
            assert_eq!((target.kind, target.name.as_str()), (kind, "a"), "{text}");
        }
    }

    #[test]
    fn a_name_with_an_empty_part_or_with_three_is_refused() {
        for text in ["", "md/", "/a", "fleet/md/a"] {
            assert!(text.parse::<TargetName>().is_err(), "{text}");
        }
    }

    #[test]
    fn each_kind_parses_as_messages_print_it() {
        for kind in TargetKind::ALL {
            let full_name = if kind == ControlPlane { "KubeadmControlPlane" } else { kind.noun() };
            assert_eq!(TargetKind::parse(full_name), Some(kind));
            assert_eq!(TargetKind::parse(kind.prefix()), Some(kind));
        }
    }
}
