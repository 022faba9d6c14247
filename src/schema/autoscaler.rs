//! The annotations by which the cluster autoscaler is given a group's replicas.

use schemars::JsonSchema;
use serde::Serialize;

use super::keys;

pub const MAX_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "AutoscalerRange")]
pub struct AutoscalerRange {
    pub min: usize,
    pub max: usize,
}

/// Reads the range from an object's annotations. The autoscaler needs both of them.
pub fn range<'a>(annotation: impl Fn(&str) -> Option<&'a str>) -> Option<AutoscalerRange> {
    let min: u32 = annotation(keys::AUTOSCALER_MIN_SIZE)?.parse().ok()?;
    let max: u32 = annotation(MAX_SIZE)?.parse().ok()?;
    if min > max {
        return None;
    }
    Some(AutoscalerRange { min: min as usize, max: max as usize })
}
