//! The annotations by which the cluster autoscaler is given a group's replicas.

use schemars::JsonSchema;
use serde::Serialize;

use super::keys;

pub const MAX_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "AutoscalerRange")]
pub struct Range {
    pub min: usize,
    pub max: usize,
}

/// It takes both annotations.
pub fn range<'a>(annotation: impl Fn(&str) -> Option<&'a str>) -> Option<Range> {
    let size = |key| annotation(key)?.parse::<u32>().ok().map(|size| size as usize);
    Some(Range { min: size(keys::AUTOSCALER_MIN_SIZE)?, max: size(MAX_SIZE)? })
        .filter(|it| it.min <= it.max)
}
