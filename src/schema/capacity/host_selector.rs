//! The selectors by which a Machine picks its host. Beside Kubernetes' own operators, Metal3 and
//! Hetzner have those of `k8s.io/apimachinery/pkg/selection`.

use std::cmp::Ordering;

use serde::Deserialize;

use crate::schema::selector::Labels;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HostSelector {
    match_labels: Labels,
    match_expressions: Vec<HostRequirement>,
}

#[derive(Clone, Debug, Deserialize)]
struct HostRequirement {
    key: String,
    operator: HostOperator,
    #[serde(default)]
    values: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum HostOperator {
    #[serde(alias = "In", alias = "=", alias = "==")]
    In,
    #[serde(alias = "NotIn", alias = "!=")]
    NotIn,
    #[serde(alias = "Exists")]
    Exists,
    #[serde(rename = "!", alias = "DoesNotExist")]
    DoesNotExist,
    #[serde(rename = "gt", alias = "Gt")]
    GreaterThan,
    #[serde(rename = "lt", alias = "Lt")]
    LessThan,
}

impl HostSelector {
    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.is_met_by(labels))
    }
}

impl HostRequirement {
    fn is_met_by(&self, labels: &Labels) -> bool {
        let Some(value) = labels.get(&self.key) else {
            return matches!(self.operator, HostOperator::NotIn | HostOperator::DoesNotExist);
        };
        match self.operator {
            HostOperator::In => self.values.contains(value),
            HostOperator::NotIn => !self.values.contains(value),
            HostOperator::Exists => true,
            HostOperator::DoesNotExist => false,
            HostOperator::GreaterThan => self.compare(value) == Some(Ordering::Greater),
            HostOperator::LessThan => self.compare(value) == Some(Ordering::Less),
        }
    }

    /// Compares a label's value with the requirement's first value, if both are integers.
    fn compare(&self, value: &str) -> Option<Ordering> {
        let bound: i64 = self.values.first()?.parse().ok()?;
        Some(value.parse::<i64>().ok()?.cmp(&bound))
    }
}
