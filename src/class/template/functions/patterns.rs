//! Regular expressions.

use std::rc::Rc;

use regex::{NoExpand, Regex, Replacer};

use super::{Function, Halt, ListType, Outcome, Value, fits};
use crate::schema::regexp;

pub const FUNCTIONS: &[Function] = &[
    ("regexMatch", 2..=2, |a| Ok(compile(&a[0])?.is_match(a[1].text()?).into())),
    ("regexFind", 2..=2, |a| {
        Ok(compile(&a[0])?.find(a[1].text()?).map_or("", |found| found.as_str()).into())
    }),
    ("regexFindAll", 3..=3, |a| find_all(&*compile(&a[0])?, a[1].text()?, most(&a[2])?)),
    ("regexReplaceAll", 3..=3, |a| replace_all(a, a[2].text()?)),
    ("regexReplaceAllLiteral", 3..=3, |a| replace_all(a, NoExpand(a[2].text()?))),
    ("regexSplit", 3..=3, |a| split(&*compile(&a[0])?, a[1].text()?, most(&a[2])?)),
    ("regexQuoteMeta", 1..=1, |a| Ok(quote_meta(a[0].text()?).into())),
];

fn compile(pattern: &Value) -> Result<Rc<Regex>, Halt> {
    regexp::compile(pattern.text()?).ok_or_else(|| Halt::lacks("a regular expression"))
}

/// A negative count is no limit.
fn most(count: &Value) -> Result<usize, Halt> {
    Ok(usize::try_from(count.int()?).unwrap_or(usize::MAX))
}

fn find_all(pattern: &Regex, text: &str, most: usize) -> Outcome {
    Ok(Value::list_or_nil(
        ListType::Strings,
        pattern.find_iter(text).take(most).map(|found| found.as_str().into()).collect(),
    ))
}

fn replace_all(arguments: &[Value], replacement: impl Replacer) -> Outcome {
    let text = arguments[1].text()?;
    fits(text.len() + 1, arguments[2].len()?)?;
    Ok(compile(&arguments[0])?.replace_all(text, replacement).as_ref().into())
}

fn split(pattern: &Regex, text: &str, most: usize) -> Outcome {
    if pattern.find_iter(text).any(|found| found.is_empty()) {
        return Err(Halt::lacks("regexSplit at an empty match"));
    }
    Ok(Value::list_or_nil(ListType::Strings, pattern.splitn(text, most).map(Value::from).collect()))
}

fn quote_meta(text: &str) -> String {
    text.chars()
        .flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c]))
        .collect()
}
