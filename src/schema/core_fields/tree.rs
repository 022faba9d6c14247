//! The names of a struct's fields, and the structs that both API versions share.

/// The fields of one struct, or of each element of a list of structs.
pub struct FieldTree {
    /// The names of the fields below which nothing is checked, separated by spaces.
    leaves: &'static str,
    branches: &'static [(&'static str, FieldTree)],
}

impl FieldTree {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.leaves.split_whitespace().chain(self.branches.iter().map(|(name, _)| *name))
    }

    pub fn branch(&self, name: &str) -> Option<&'static Self> {
        self.branches.iter().find(|(own, _)| *own == name).map(|(_, tree)| tree)
    }
}

pub const fn tree(
    leaves: &'static str,
    branches: &'static [(&'static str, FieldTree)],
) -> FieldTree {
    FieldTree { leaves, branches }
}

pub const fn leaves(names: &'static str) -> FieldTree {
    tree(names, &[])
}

pub const METADATA: FieldTree = leaves("annotations labels");
pub const NAMING: FieldTree = leaves("template");
pub const GATE: FieldTree = leaves("conditionType polarity");
pub const TAINT: FieldTree = leaves("effect key propagation value");
pub const ENDPOINT: FieldTree = leaves("host port");
pub const SELECTOR: FieldTree =
    tree("matchLabels", &[("matchExpressions", leaves("key operator values"))]);
pub const NETWORK: FieldTree = tree(
    "apiServerPort serviceDomain",
    &[("pods", leaves("cidrBlocks")), ("services", leaves("cidrBlocks"))],
);
pub const KCP_STRATEGY: FieldTree = tree("type", &[("rollingUpdate", leaves("maxSurge"))]);
pub const UPGRADE: FieldTree = tree("", &[("external", leaves("generateUpgradePlanExtension"))]);
pub const VARIABLE_SCHEMA: FieldTree = leaves("openAPIV3Schema");

const MATCH_RESOURCES: FieldTree = tree(
    "controlPlane infrastructureCluster",
    &[("machineDeploymentClass", leaves("names")), ("machinePoolClass", leaves("names"))],
);
pub const PATCH_DEFINITION: FieldTree = tree(
    "",
    &[
        ("jsonPatches", tree("op path value", &[("valueFrom", leaves("template variable"))])),
        ("selector", tree("apiVersion kind", &[("matchResources", MATCH_RESOURCES)])),
    ],
);
