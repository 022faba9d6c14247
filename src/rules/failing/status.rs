//! Extracts from one object's status the parts that say that something is wrong.

use jiff::Timestamp;

use crate::model::{Condition, Meta, ProviderObject, Resource, Status};
use crate::schema::conditions::{self, Summarized};
use crate::schema::references::Reference;

pub struct FailingStatus {
    pub object: Reference,
    pub created: Option<Timestamp>,
    /// The object's `failureMessage`, which has no time.
    pub failure: Option<String>,
    /// The object's failing conditions, the most specific first.
    pub conditions: Vec<Condition>,
}

impl FailingStatus {
    pub fn of<S>(resource: &Resource<S>) -> Self {
        let mut failing = Self::new(resource.reference(), &resource.meta, &resource.status);
        if let Some(refusal) = resource.rejecting_condition()
            && failing.conditions.iter().all(|condition| condition.name != refusal.name)
        {
            failing.conditions.insert(0, refusal.clone());
        }
        failing
    }

    pub fn of_provider_object(object: &ProviderObject) -> Self {
        Self::new(object.reference(), &object.meta, &object.status())
    }

    fn new(object: Reference, meta: &Meta, status: &Status) -> Self {
        let mut conditions =
            Vec::from_iter(status.failing_conditions(meta.generation).into_iter().cloned());
        conditions.sort_by_key(generality);
        Self { object, created: meta.created, failure: status.failure.clone(), conditions }
    }

    /// Whether a provider's `Ready` or `Available` only repeats another condition of the object.
    /// A provider may also put the cause itself there.
    pub fn is_repeated_by(&self, summary: &Condition) -> bool {
        if self.failure.is_some() && summary.message.is_empty() {
            return true;
        }
        let mut earlier = self.conditions.iter().take_while(|other| other.name != summary.name);
        earlier.any(|other| {
            summary.only_relays_others()
                || summary.reason == other.reason
                || summary.message.contains(&other.text())
        })
    }
}

/// Ranks a condition by how much it sums up. One that sums up no other has rank 0.
fn generality(condition: &Condition) -> u8 {
    match (conditions::summarized_by(&condition.name), condition.name.as_str()) {
        (None, _) => 0,
        (Some(Summarized::Node), conditions::NODE_HEALTHY) => 2,
        (Some(Summarized::Everything), conditions::READY) => 3,
        (Some(Summarized::Everything), _) => 4,
        (Some(_), _) => 1,
    }
}
