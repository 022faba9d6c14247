//! What a command is asked about: a Cluster, or one thing in it.

use std::str::FromStr;

#[derive(Clone, Debug)]
pub struct Target {
    /// That of `NAMESPACE/CLUSTER`.
    pub namespace: Option<String>,
    /// None for a bare name.
    pub sort: Option<Sort>,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Cluster,
    ControlPlane,
    Deployment,
    Pool,
    Machine,
    Node,
}

/// Each with its kind, and the spellings that kubectl has beside that and its plural. Messages use
/// the first.
static SORTS: [(Sort, &str, &[&str]); 6] = [
    (Sort::Cluster, "Cluster", &["cluster", "cl"]),
    (Sort::ControlPlane, "KubeadmControlPlane", &["kcp"]),
    (Sort::Deployment, "MachineDeployment", &["md"]),
    (Sort::Pool, "MachinePool", &["mp"]),
    (Sort::Machine, "Machine", &["machine", "ma"]),
    (Sort::Node, "Node", &["node", "no"]),
];

impl Sort {
    /// kubectl takes any case, and the API group after a dot. Any provider's control plane is of
    /// one sort.
    pub fn spelt(text: &str) -> Option<Self> {
        let resource = text.split('.').next()?.to_lowercase();
        let singular = resource.strip_suffix('s').unwrap_or(&resource);
        if singular
            .strip_suffix("controlplane")
            .is_some_and(|provider| provider.ends_with(char::is_alphanumeric))
        {
            return Some(Self::ControlPlane);
        }
        let is_it = |(_, kind, short): &&(Self, &str, &[&str])| {
            kind.eq_ignore_ascii_case(singular) || short.contains(&&*resource)
        };
        SORTS.iter().find(is_it).map(|(sort, ..)| *sort)
    }

    fn row(self) -> &'static (Self, &'static str, &'static [&'static str]) {
        let row = SORTS.iter().find(|(sort, ..)| *sort == self);
        row.unwrap_or(&SORTS[0])
    }

    pub fn kind(self) -> &'static str {
        self.row().1
    }

    pub fn prefix(self) -> &'static str {
        self.row().2[0]
    }

    pub fn all() -> impl Iterator<Item = Self> {
        SORTS.iter().map(|(sort, ..)| *sort)
    }

    /// A bare name is of the lowest that has it.
    pub fn rank(self) -> u8 {
        match self {
            Self::Cluster => 0,
            Self::ControlPlane | Self::Deployment | Self::Pool => 1,
            Self::Machine => 2,
            Self::Node => 3,
        }
    }
}

impl Target {
    pub fn may_be(&self, sort: Sort) -> bool {
        self.sort.is_none_or(|own| own == sort)
    }
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (namespace, sort, name) = match text.split_once('/') {
            None => (None, None, text),
            Some((start, name)) => match Sort::spelt(start) {
                Some(sort) => (None, Some(sort), name),
                None => (Some(start), Some(Sort::Cluster), name),
            },
        };
        if name.is_empty() || namespace == Some("") {
            return Err("the name is empty");
        }
        let is_provider_id = sort == Some(Sort::Node) && name.contains("://");
        if name.contains('/') && !is_provider_id {
            return Err(
                "give NAME, KIND/NAME or NAMESPACE/CLUSTER, and any other namespace with -n",
            );
        }
        Ok(Self { namespace: namespace.map(str::to_owned), sort, name: name.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_spelt_as_for_kubectl_and_any_other_start_is_a_namespace() {
        for (text, namespace, sort) in [
            ("a", None, None),
            ("Machine/a", None, Some(Sort::Machine)),
            ("machines.cluster.x-k8s.io/a", None, Some(Sort::Machine)),
            ("machinedeployments.v1beta2.cluster.x-k8s.io/a", None, Some(Sort::Deployment)),
            ("kubeadmcontrolplanes/a", None, Some(Sort::ControlPlane)),
            ("rke2controlplanes.controlplane.cluster.x-k8s.io/a", None, Some(Sort::ControlPlane)),
            ("eu-controlplanes/a", Some("eu-controlplanes"), Some(Sort::Cluster)),
            ("no/a", None, Some(Sort::Node)),
            ("mp/a", None, Some(Sort::Pool)),
            ("cluster.cluster.x-k8s.io/a", None, Some(Sort::Cluster)),
            ("fleet/a", Some("fleet"), Some(Sort::Cluster)),
        ] {
            let target: Target = text.parse().unwrap();
            assert_eq!(
                (target.namespace.as_deref(), target.sort, target.name.as_str()),
                (namespace, sort, "a")
            );
        }
        assert!(["", "md/", "/a", "fleet/md/a"].iter().all(|text| text.parse::<Target>().is_err()));
        assert!(Sort::all().all(|sort| Sort::spelt(sort.prefix()) == Some(sort)
            && Sort::spelt(sort.kind()) == Some(sort)));
    }
}
