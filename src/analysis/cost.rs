//! What a rollout takes: replacements, extra Machines and time.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::codes::Category;
use super::finding::Finding;
use super::group::GroupAnalysis;
use crate::words;

/// Of a plan, or of what a rollout has left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    /// A Machine counts once for each step that replaces it.
    pub replacements: usize,
    /// Of a group, unless its provider decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_once: Option<usize>,
    /// Above the group's replicas, at the peak.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_machines: Option<usize>,
    /// Absent where nothing was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u64>,
    /// `seconds` is a lower bound.
    pub at_least: bool,
}

/// How a group rolls, whatever it has to replace.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tempo {
    /// None where a provider decides.
    pub limits: Option<RollingLimits>,
    pub cycle: Option<Cycle>,
    pub turn: Turn,
}

/// How far a rollout may go above a group's replicas, and below them.
#[derive(Clone, Copy, Debug)]
pub struct RollingLimits {
    pub surge: usize,
    pub unavailable: usize,
}

/// The seconds that one replacement takes.
#[derive(Clone, Copy, Debug)]
pub enum Cycle {
    /// From the making of a Machine to that of the next, drain and deletion included.
    Whole(u64),
    /// No rollout was seen, but only how long a Machine takes to start.
    StartUp(u64),
}

/// When a group rolls, among those of its Cluster.
#[derive(Clone, Copy, Debug, Default)]
pub enum Turn {
    #[default]
    Now,
    /// After those that roll now, and so many groups at a time.
    Later { concurrency: usize },
}

impl RollingLimits {
    pub fn at_once(self) -> usize {
        self.surge.saturating_add(self.unavailable).max(1)
    }
}

impl Cost {
    /// `steps` has the replacements of each step. None where there are none.
    pub fn of_group(group: &GroupAnalysis, steps: &[usize], findings: &[Finding]) -> Option<Self> {
        let largest = steps.iter().copied().max().filter(|largest| *largest > 0)?;
        let mut cost = Self { replacements: steps.iter().sum(), ..Self::default() };
        let Some(limits) = group.tempo.limits else { return Some(cost) };
        cost.at_once = Some(limits.at_once().min(largest));
        cost.extra_machines = Some(limits.surge.min(largest));

        let Some(cycle) = group.tempo.cycle else { return Some(cost) };
        let (Cycle::Whole(seconds) | Cycle::StartUp(seconds)) = cycle;
        let rounds: usize = steps.iter().map(|step| step.div_ceil(limits.at_once())).sum();
        cost.seconds = Some(seconds.saturating_mul(rounds as u64));
        let is_blocked = findings.iter().any(|finding| {
            finding.category() == Category::Blocker
                && finding.subject.group().is_none_or(|held| *held == group.reference)
        });
        cost.at_least = matches!(cycle, Cycle::StartUp(_)) || group.hold.is_some() || is_blocked;
        Some(cost)
    }

    pub fn of_cluster(groups: &[GroupAnalysis]) -> Option<Self> {
        let mut total = Self::default();
        let (mut longest_now, mut longest_later, mut queue) = (0, 0, 0u64);
        for group in groups {
            let Some(cost) = group.cost else { continue };
            total.replacements += cost.replacements;
            total.at_least |= cost.at_least || cost.seconds.is_none();
            let seconds = cost.seconds.unwrap_or(0);
            match group.tempo.turn {
                Turn::Now => longest_now = longest_now.max(seconds),
                Turn::Later { concurrency } => {
                    longest_later = longest_later.max(seconds);
                    queue = queue.saturating_add(seconds / concurrency.max(1) as u64);
                }
            }
        }
        match longest_now.saturating_add(longest_later.max(queue)) {
            0 => total.at_least = false,
            seconds => total.seconds = Some(seconds),
        }
        (total.replacements > 0).then_some(total)
    }

    /// `about 40m` or `at least 2h30m`. None where nothing was measured.
    pub fn time(&self) -> Option<String> {
        let seconds = self.seconds?;
        let step = match seconds {
            ..120 => 1,
            120..3_600 => 60,
            3_600..18_000 => 600,
            _ => 3_600,
        };
        // A lower bound is never rounded up.
        let (word, nudge) = if self.at_least { ("at least", 0) } else { ("about", step / 2) };
        let rounded = seconds.saturating_add(nudge) / step * step;
        Some(match (rounded / 3_600, rounded % 3_600 / 60) {
            _ if step == 1 => format!("{word} {rounded}s"),
            (0, minutes) => format!("{word} {minutes}m"),
            (hours, 0) => format!("{word} {hours}h"),
            (hours, minutes) => format!("{word} {hours}h{minutes}m"),
        })
    }
}

/// `8 replacements, 2 at a time, about 40m`.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&words::count(self.replacements, "replacement"))?;
        if let Some(at_once) = self.at_once.filter(|_| self.replacements > 1) {
            write!(f, ", {at_once} at a time")?;
        }
        match self.time() {
            Some(time) => write!(f, ", {time}"),
            None => Ok(()),
        }
    }
}
