//! Durations, quantities and percentages as Kubernetes writes them.

use std::fmt;

use jiff::SignedDuration;
use serde::Deserialize;

/// A Go duration such as `1h30m`.
pub fn parse_duration(text: &str) -> Option<SignedDuration> {
    if text == "0" { Some(SignedDuration::ZERO) } else { text.parse().ok() }
}

pub fn format_duration(duration: SignedDuration) -> String {
    format!("{duration:#}").replace(' ', "")
}

/// The value of a quantity such as `500m` or `1Mi`.
pub fn parse_quantity(text: &str) -> Option<f64> {
    if let Ok(plain) = text.parse() {
        return Some(plain);
    }
    let (digits, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic())?);
    Some(digits.parse::<f64>().ok()? * factor_of(unit)?)
}

fn factor_of(unit: &str) -> Option<f64> {
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
    if let Some(position) = binary.iter().position(|known| *known == unit) {
        return Some(1024f64.powi(position as i32 + 1));
    }
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
    let position = decimal.iter().position(|known| *known == unit)?;
    Some(1000f64.powi(position as i32 - 3))
}

/// A count, or a percentage of some total.
#[derive(Clone, Debug, PartialEq, Hash, Deserialize)]
#[serde(untagged, expecting = "expected a number or a percentage")]
pub enum IntOrPercent {
    Count(u32),
    Text(String),
}

impl IntOrPercent {
    pub fn percent(&self) -> Option<u32> {
        if let Self::Text(text) = self { text.strip_suffix('%')?.parse().ok() } else { None }
    }

    /// The amount as a plain number; any percentage is 0.
    pub fn count(&self) -> usize {
        match self {
            Self::Count(count) => *count as usize,
            Self::Text(text) => text.parse::<u32>().unwrap_or(0) as usize,
        }
    }

    pub fn rounded_down(&self, total: usize) -> usize {
        match self.percent() {
            Some(percent) => total.saturating_mul(percent as usize) / 100,
            None => self.count(),
        }
    }

    pub fn rounded_up(&self, total: usize) -> usize {
        match self.percent() {
            Some(percent) => total.saturating_mul(percent as usize).div_ceil(100),
            None => self.count(),
        }
    }
}

impl fmt::Display for IntOrPercent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Count(count) => count.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_duration_is_read_as_go_reads_it() {
        for (text, seconds) in [
            ("0", Some(0)),
            ("90s", Some(90)),
            ("1h30m", Some(5400)),
            ("1.5m", Some(90)),
            ("5", None),
            ("", None),
        ] {
            assert_eq!(
                parse_duration(text).map(|duration| duration.as_secs()),
                seconds,
                "{text:?}"
            );
        }
        assert_eq!(format_duration(SignedDuration::from_secs(5401)), "1h30m1s");
    }

    #[test]
    fn a_quantity_has_a_binary_or_a_decimal_unit() {
        for (text, value) in [
            ("2", Some(2.0)),
            ("500m", Some(0.5)),
            ("1Mi", Some(1_048_576.0)),
            ("3k", Some(3e3)),
            ("1e3", Some(1e3)),
            ("1Kb", None),
            ("Mi", None),
        ] {
            assert_eq!(parse_quantity(text), value, "{text:?}");
        }
    }

    #[test]
    fn a_percentage_is_rounded_either_way_and_a_count_is_not() {
        let text = |text: &str| IntOrPercent::Text(text.to_owned());
        for (amount, of_three) in [
            (IntOrPercent::Count(7), [7, 7]),
            (text("2"), [2, 2]),
            (text("40%"), [1, 2]),
            (text("100%"), [3, 3]),
            (text("0%"), [0, 0]),
        ] {
            assert_eq!([amount.rounded_down(3), amount.rounded_up(3)], of_three, "{amount}");
        }
    }
}
