//! Versions and their constraints, as Masterminds/semver reads them.

use std::cmp::Ordering;
use std::rc::Rc;

use semver::Version;

use super::{Function, Halt, IntType, Outcome, Value};
use crate::schema::regexp;

pub const FUNCTIONS: &[Function] = &[
    ("semver", 1..=1, |a| Ok(Value::Version(Rc::new((version(a[0].text()?)?, a[0].print()?))))),
    ("semverCompare", 2..=2, |a| satisfies(&version(a[1].text()?)?, a[0].text()?).map(Value::from)),
];

pub fn method((version, original): &(Version, String), name: &str, arguments: &[Value]) -> Outcome {
    let number = |number: u64| Value::Int(number as i64, IntType::Uint64);
    let order = |other: &(Version, String)| version.cmp_precedence(&other.0);
    Ok(match (name, arguments) {
        ("Major", []) => number(version.major),
        ("Minor", []) => number(version.minor),
        ("Patch", []) => number(version.patch),
        ("Prerelease", []) => version.pre.as_str().into(),
        ("Metadata", []) => version.build.as_str().into(),
        ("Original", []) => original.as_str().into(),
        ("String", []) => version.to_string().into(),
        ("Compare", [Value::Version(other)]) => (order(other) as i64).into(),
        ("LessThan", [Value::Version(other)]) => order(other).is_lt().into(),
        ("GreaterThan", [Value::Version(other)]) => order(other).is_gt().into(),
        ("Equal", [Value::Version(other)]) => order(other).is_eq().into(),
        _ => return Err(Halt::lacks(format!("the method {name} of a version"))),
    })
}

fn version(text: &str) -> Result<Version, Halt> {
    match Partial::parse(text) {
        Some(partial)
            if !text.split(['-', '+']).take(1).any(|numbers| numbers.contains(WILDCARDS)) =>
        {
            Ok(partial.version)
        }
        _ => Err(Halt::error("its template reads a version from text that is none")),
    }
}

const WILDCARDS: [char; 3] = ['x', 'X', '*'];

/// A version of which only the first numbers may be given, as in `v1.33` or `1.x`. The others are
/// 0.
struct Partial {
    version: Version,
    given: usize,
}

impl Partial {
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let parts = Vec::from_iter(numbers.split('.'));
        let given = parts.iter().take_while(|part| part.len() != 1 || !part.contains(WILDCARDS));
        let given: Vec<u64> = given
            .map(|part| part.parse().ok())
            .collect::<Option<_>>()
            .filter(|_| parts.len() <= 3)?;
        let [major, minor, patch] = [0, 1, 2].map(|at| given.get(at).copied().unwrap_or(0));
        Some(Self {
            version: format!("{major}.{minor}.{patch}{suffix}").parse().ok()?,
            given: given.len(),
        })
    }

    /// How `version` compares with this one in their first `count` numbers.
    fn lead(&self, version: &Version, count: usize) -> Ordering {
        numbers(version)[..count].cmp(&numbers(&self.version)[..count])
    }

    fn admits(&self, operator: &str, version: &Version) -> Option<bool> {
        let whole = version.cmp_precedence(&self.version);
        let as_given = if self.given == 3 { whole } else { self.lead(version, self.given) };
        let stays_within =
            |count: usize| whole.is_ge() && self.lead(version, count.min(self.given)).is_eq();
        let first_nonzero = numbers(&self.version).iter().position(|number| *number > 0);
        Some(match operator {
            "" | "=" => whole.is_ge() && as_given.is_eq(),
            ">=" | "=>" => whole.is_ge(),
            "<" => whole.is_lt(),
            _ if self.given == 0 => return None,
            "!=" => as_given.is_ne() || self.given == 2 && version.pre != self.version.pre,
            ">" => as_given.is_gt(),
            "<=" | "=<" => as_given.is_le(),
            "~" | "~>" => {
                stays_within(if first_nonzero.is_none() && self.given == 3 { 0 } else { 2 })
            }
            "^" => stays_within(first_nonzero.map_or(3, |at| at + 1)),
            _ => return None,
        })
    }
}

fn numbers(version: &Version) -> [u64; 3] {
    [version.major, version.minor, version.patch]
}

fn satisfies(version: &Version, constraint: &str) -> Result<bool, Halt> {
    let alternatives: Option<Vec<bool>> =
        constraint.split("||").map(|all| satisfies_all(version, all)).collect();
    alternatives
        .map(|met| met.contains(&true))
        .ok_or_else(|| Halt::lacks("this form of semverCompare"))
}

/// A prerelease satisfies only comparisons that name one. None where just some of them do: releases
/// differ there.
fn satisfies_all(version: &Version, comparisons: &str) -> Option<bool> {
    let comparisons = regexp::compile(r"(\S+)\s+-\s+(\S+)")?.replace_all(comparisons, ">=$1 <=$2");
    let comparisons = regexp::compile(r"([=<>~^])\s+")?.replace_all(&comparisons, "$1");
    let (mut is_met, mut with_prerelease) = (true, Vec::new());
    for comparison in comparisons.split([' ', ',', '\t']).filter(|it| !it.is_empty()) {
        let (operator, bound) = comparison.split_at(comparison.find(|c| !"=!<>~^".contains(c))?);
        let bound = Partial::parse(bound)?;
        is_met &= bound.admits(operator, version)?;
        with_prerelease.push(!bound.version.pre.is_empty());
    }
    let first = *with_prerelease.first().filter(|_| !comparisons.trim_end().ends_with(','))?;
    if !is_met || version.pre.is_empty() {
        return Some(is_met);
    }
    with_prerelease.iter().all(|it| *it == first).then_some(first)
}
