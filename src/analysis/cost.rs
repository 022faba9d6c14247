//! What a rollout takes: replacements, extra Machines and time.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::words;

/// What a plan's replacements would take, or what the rest of a rollout takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    /// A Machine counts once for each step that replaces it.
    pub replacements: usize,
    /// How many Machines of a group are replaced at a time. It is absent where a provider decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_once: Option<usize>,
    /// How many Machines the group has above its replicas at the peak.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extra_machines: Option<usize>,
    /// The estimated duration. It is absent where no earlier replacement could be measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u64>,
    /// `seconds` is a lower bound.
    pub at_least: bool,
}

/// How fast a group rolls out, and when, however many Machines it has to replace.
#[derive(Clone, Copy, Debug, Default)]
pub struct RolloutPace {
    /// This is None where a provider decides how to roll out.
    pub limits: Option<RollingLimits>,
    pub replacement_time: Option<ReplacementTime>,
    pub turn: RolloutTurn,
}

/// A group's `maxSurge` and `maxUnavailable`, as numbers of Machines.
#[derive(Clone, Copy, Debug)]
pub struct RollingLimits {
    pub surge: usize,
    pub unavailable: usize,
}

/// The seconds that one replacement takes.
#[derive(Clone, Copy, Debug)]
pub enum ReplacementTime {
    /// The time from the creation of one Machine to that of the next, drain and deletion included.
    Whole(u64),
    /// The time that a Machine takes to start. It stands in where no rollout was seen.
    StartUp(u64),
}

/// When a group rolls out, relative to the other groups of its Cluster.
#[derive(Clone, Copy, Debug, Default)]
pub enum RolloutTurn {
    #[default]
    Now,
    /// The group follows those that roll out now. `concurrency` such groups go at a time.
    Later { concurrency: usize },
}

impl RollingLimits {
    pub fn at_once(self) -> usize {
        self.surge.saturating_add(self.unavailable).max(1)
    }
}

impl Cost {
    /// Returns `about 40m` or `at least 2h30m`, or None where nothing was measured.
    pub fn time(&self) -> Option<String> {
        let seconds = self.seconds?;
        let precision = match seconds {
            ..120 => 1,
            120..3_600 => 60,
            3_600..18_000 => 600,
            _ => 3_600,
        };
        // A lower bound is never rounded up.
        let (qualifier, half) =
            if self.at_least { ("at least", 0) } else { ("about", precision / 2) };
        let rounded = seconds.saturating_add(half) / precision * precision;
        Some(match (rounded / 3_600, rounded % 3_600 / 60) {
            _ if precision == 1 => format!("{qualifier} {rounded}s"),
            (0, minutes) => format!("{qualifier} {minutes}m"),
            (hours, 0) => format!("{qualifier} {hours}h"),
            (hours, minutes) => format!("{qualifier} {hours}h{minutes}m"),
        })
    }
}

/// A cost reads `8 replacements, 2 at a time, about 40m`.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&words::count(self.replacements, "replacement"))?;
        if let Some(at_once) = self.at_once
            && self.replacements > 1
        {
            write!(f, ", {at_once} at a time")?;
        }
        match self.time() {
            Some(time) => write!(f, ", {time}"),
            None => Ok(()),
        }
    }
}
