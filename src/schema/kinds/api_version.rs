//! The parts of an `apiVersion`, and the two versions of Cluster API's own kinds.

use kube::core::Version;

pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

pub fn version_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or(api_version, |(_, version)| version)
}

/// Whether Cluster API no longer serves its own kinds in this version.
pub fn is_retired(api_version: &str) -> bool {
    version_of(api_version).starts_with("v1alpha")
}

/// Orders API versions as Kubernetes does: alpha, then beta, then stable.
pub fn version_rank(version: &str) -> impl Ord + use<> {
    Version::parse(version).priority()
}

/// The two layouts of Cluster API's own kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Api {
    V1beta1,
    #[default]
    V1beta2,
}

impl Api {
    pub fn of(api_version: &str) -> Option<Self> {
        [Self::V1beta1, Self::V1beta2].into_iter().find(|api| api.name() == version_of(api_version))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::V1beta1 => "v1beta1",
            Self::V1beta2 => "v1beta2",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_rank_as_in_kubernetes() {
        let rising = ["é", "v1alpha4", "v1beta1", "v1beta2", "v1beta10", "v2beta1", "v1", "v2"];
        assert!(rising.map(version_rank).is_sorted_by(|earlier, later| earlier < later));
    }
}
