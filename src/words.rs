//! Counts, lists and spans of time in words.

use std::fmt::{self, Display};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

const MOST_LISTED: usize = 3;

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The word that agrees with `number`.
pub fn agree<'a>(number: usize, one: &'a str, several: &'a str) -> &'a str {
    if number == 1 { one } else { several }
}

/// `a, b, c and 4 more`.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    list_up_to(items, MOST_LISTED)
}

pub fn list_up_to<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    let last = match (items.next(), items.count()) {
        (None, _) if shown.len() < 2 => return shown.concat(),
        (None, _) => shown.pop().unwrap_or_default(),
        (Some(last), 0) => last.to_string(),
        (Some(_), more) => format!("{} more", more + 1),
    };
    format!("{} and {last}", shown.join(", "))
}

/// The start of a list and its length: all that [`list`] shows of it, for a list that many hold.
#[derive(Clone, Debug)]
pub struct Listed<T> {
    first: Vec<T>,
    length: usize,
}

impl<T> Listed<T> {
    pub fn new(items: impl Iterator<Item = T>, length: usize) -> Self {
        Self { first: items.take(MOST_LISTED + 1).collect(), length }
    }
}

impl<T: Display> Display for Listed<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.length == self.first.len() {
            return f.write_str(&list(&self.first));
        }
        let shown: Vec<String> = self.first.iter().take(MOST_LISTED).map(T::to_string).collect();
        write!(f, "{} and {} more", shown.join(", "), self.length - shown.len())
    }
}

/// `a, b or c`.
pub fn alternatives(items: &[&str]) -> String {
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// `3 blocked, 2 unknown`, without the counts that are zero.
pub fn tally<'a>(counts: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let mut phrases = Vec::new();
    for (count, what) in counts {
        if count > 0 {
            phrases.push(format!("{count} {what}"));
        }
    }
    phrases.join(", ")
}

/// The span in the largest unit of which it has at least two, so that rounding down loses little.
fn largest_unit(span: SignedDuration) -> (usize, &'static str) {
    let seconds = span.as_secs().max(0) as usize;
    for (size, unit) in [(86_400, "day"), (3_600, "hour"), (60, "minute")] {
        if seconds >= 2 * size {
            return (seconds / size, unit);
        }
    }
    (seconds, "second")
}

/// `14 days`.
pub fn span(span: SignedDuration) -> String {
    let (number, unit) = largest_unit(span);
    count(number, unit)
}

/// ` for 42 minutes`, where the span is known.
pub fn lasting(span: Option<SignedDuration>) -> String {
    span.map(|it| format!(" for {}", self::span(it))).unwrap_or_default()
}

/// `14d`, as kubectl prints an age.
pub fn age(since: Timestamp, now: Timestamp) -> String {
    let (number, unit) = largest_unit(now.duration_since(since));
    format!("{number}{}", &unit[..1])
}

/// How the JSON report spells an enum value.
pub fn code(value: impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(serde_json::Value::String(code)) => code,
        _ => String::new(),
    }
}

/// `not started`, for the code `not-started`.
pub fn phrase(value: impl Serialize) -> String {
    code(value).replace('-', " ")
}
