//! The functions on versions and their constraints, which follow Masterminds/semver.

use std::cmp::Ordering;
use std::rc::Rc;

use semver::Version;

use super::row::{CallResult, Function, row};
use crate::class::template::error::TemplateError;
use crate::class::template::value::{GoValue, IntType, SprigVersion};
use crate::schema::regexp;

pub const FUNCTIONS: &[Function] = &[
    row("semver", 1..=1, |args| to_version(args[0].text()?)),
    row("semverCompare", 2..=2, |args| satisfies(&parse(args[1].text()?)?, args[0].text()?)),
];

const WILDCARDS: [char; 3] = ['x', 'X', '*'];

/// Calls a method of the result of `semver`, as in `(semver .version).Minor`.
pub fn call_method(receiver: &SprigVersion, name: &str, arguments: &[GoValue]) -> CallResult {
    let version = &receiver.parsed;
    let order = match arguments {
        [GoValue::Version(other)] => Some(version.cmp_precedence(&other.parsed)),
        _ => None,
    };
    Ok(match (name, arguments, order) {
        ("Major", [], _) => uint64(version.major),
        ("Minor", [], _) => uint64(version.minor),
        ("Patch", [], _) => uint64(version.patch),
        ("Prerelease", [], _) => version.pre.as_str().into(),
        ("Metadata", [], _) => version.build.as_str().into(),
        ("Original", [], _) => receiver.original.as_str().into(),
        ("String", [], _) => version.to_string().into(),
        ("Compare", _, Some(order)) => (order as i64).into(),
        ("LessThan", _, Some(order)) => order.is_lt().into(),
        ("GreaterThan", _, Some(order)) => order.is_gt().into(),
        ("Equal", _, Some(order)) => order.is_eq().into(),
        _ => return Err(TemplateError::Unsupported(format!("the method {name} of a version"))),
    })
}

fn uint64(number: u64) -> GoValue {
    GoValue::Int(number as i64, IntType::Uint64)
}

fn to_version(text: &str) -> CallResult {
    Ok(GoValue::Version(Rc::new(SprigVersion { parsed: parse(text)?, original: text.to_owned() })))
}

/// A version may leave out its last numbers, but only a constraint may have wildcards.
fn parse(text: &str) -> Result<Version, TemplateError> {
    let (numbers, _) = split_suffix(text);
    match PartialVersion::parse(text) {
        Some(partial) if !numbers.contains(WILDCARDS) => Ok(partial.version),
        _ => Err(TemplateError::invalid(
            "its Go template passes an invalid version to a semver function",
        )),
    }
}

/// Splits `1.2.3-rc.1+build` after its numbers.
fn split_suffix(text: &str) -> (&str, &str) {
    text.split_at(text.find(['-', '+']).unwrap_or(text.len()))
}

fn satisfies(version: &Version, constraint: &str) -> CallResult {
    let mut is_satisfied = false;
    for alternative in constraint.split("||") {
        let Some(is_met) = satisfies_all(version, alternative) else {
            return Err(TemplateError::unsupported("semverCompare with an unusual constraint"));
        };
        is_satisfied |= is_met;
    }
    Ok(is_satisfied.into())
}

/// Whether `version` meets all of `comparisons`, such as `>=1.2, <2`. The result is None for a form
/// that is not supported.
fn satisfies_all(version: &Version, comparisons: &str) -> Option<bool> {
    // A range `a - b` becomes two comparisons, and an operator is joined to its version.
    let comparisons = regexp::compile(r"(\S+)\s+-\s+(\S+)")?.replace_all(comparisons, ">=$1 <=$2");
    let comparisons = regexp::compile(r"([=<>~^])\s+")?.replace_all(&comparisons, "$1");

    let mut is_met = true;
    let (mut bounds, mut prerelease_bounds) = (0, 0);
    for comparison in comparisons.split([' ', ',', '\t']) {
        if comparison.is_empty() {
            continue;
        }
        let (operator, bound) = comparison.split_at(comparison.find(|c| !"=!<>~^".contains(c))?);
        let bound = PartialVersion::parse(bound)?;
        is_met &= bound.admits(operator, version)?;
        bounds += 1;
        if !bound.version.pre.is_empty() {
            prerelease_bounds += 1;
        }
    }
    if bounds == 0 || comparisons.trim_end().ends_with(',') {
        return None;
    }
    if !is_met || version.pre.is_empty() {
        return Some(is_met);
    }
    // A prerelease meets only comparisons that name a prerelease. Where just some of them do, the
    // library's releases give different answers.
    match prerelease_bounds {
        0 => Some(false),
        count if count == bounds => Some(true),
        _ => None,
    }
}

/// A version of which only the first numbers may be given, as in `v1.33` or `1.x`.
struct PartialVersion {
    /// The numbers that are not given are 0 here.
    version: Version,
    numbers_given: usize,
}

impl PartialVersion {
    fn parse(text: &str) -> Option<Self> {
        let (dotted, suffix) = split_suffix(text.strip_prefix('v').unwrap_or(text));
        if dotted.split('.').count() > 3 {
            return None;
        }
        let mut numbers = [0_u64; 3];
        let mut numbers_given = 0;
        for part in dotted.split('.') {
            if part.len() == 1 && part.contains(WILDCARDS) {
                break;
            }
            numbers[numbers_given] = part.parse().ok()?;
            numbers_given += 1;
        }
        let [major, minor, patch] = numbers;
        let version = format!("{major}.{minor}.{patch}{suffix}").parse().ok()?;
        Some(Self { version, numbers_given })
    }

    /// Whether `version` meets `operator` with this bound, or None if that is not supported.
    fn admits(&self, operator: &str, version: &Version) -> Option<bool> {
        let given = self.numbers_given;
        let full_order = version.cmp_precedence(&self.version);
        let given_order = if given == 3 { full_order } else { self.compare_first(given, version) };
        Some(match operator {
            "" | "=" => full_order.is_ge() && given_order.is_eq(),
            ">=" | "=>" => full_order.is_ge(),
            "<" => full_order.is_lt(),
            _ if given == 0 => return None,
            "!=" => given_order.is_ne() || (given == 2 && version.pre != self.version.pre),
            ">" => given_order.is_gt(),
            "<=" | "=<" => given_order.is_le(),
            // `~` fixes the major and the minor, except that `~0.0.0` admits any version.
            "~" | "~>" => {
                let fixed = if given == 3 && numbers(&self.version) == [0, 0, 0] { 0 } else { 2 };
                full_order.is_ge() && self.compare_first(given.min(fixed), version).is_eq()
            }
            // `^` fixes the numbers up to the first that is not 0.
            "^" => {
                let fixed = match numbers(&self.version) {
                    [0, 0, _] => 3,
                    [0, _, _] => 2,
                    _ => 1,
                };
                full_order.is_ge() && self.compare_first(given.min(fixed), version).is_eq()
            }
            _ => return None,
        })
    }

    /// How `version` compares with this one in their first `count` numbers.
    fn compare_first(&self, count: usize, version: &Version) -> Ordering {
        numbers(version)[..count].cmp(&numbers(&self.version)[..count])
    }
}

fn numbers(version: &Version) -> [u64; 3] {
    [version.major, version.minor, version.patch]
}
