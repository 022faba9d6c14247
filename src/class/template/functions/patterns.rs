//! The functions that take a regular expression.

use std::rc::Rc;

use regex::{NoExpand, Regex, Replacer};

use super::row::{CallResult, Function, check_size, count_limit, row};
use crate::class::template::error::TemplateError;
use crate::class::template::value::{GoValue, ListType};
use crate::schema::regexp;

/// Where a function takes both, the pattern is its first argument and the text its second.
pub const FUNCTIONS: &[Function] = &[
    row("regexMatch", 2..=2, |args| Ok(compile(&args[0])?.is_match(args[1].text()?).into())),
    row("regexFind", 2..=2, find),
    row("regexFindAll", 3..=3, find_all),
    row("regexReplaceAll", 3..=3, |args| replace_all(args, args[2].text()?)),
    row("regexReplaceAllLiteral", 3..=3, |args| replace_all(args, NoExpand(args[2].text()?))),
    row("regexSplit", 3..=3, split),
    row("regexQuoteMeta", 1..=1, |args| Ok(quote_meta(args[0].text()?).into())),
];

fn compile(pattern: &GoValue) -> Result<Rc<Regex>, TemplateError> {
    regexp::compile(pattern.text()?)
        .ok_or_else(|| TemplateError::unsupported("an invalid or unusual regular expression"))
}

fn find(arguments: &[GoValue]) -> CallResult {
    let (pattern, text) = (compile(&arguments[0])?, arguments[1].text()?);
    Ok(pattern.find(text).map_or("", |found| found.as_str()).into())
}

fn find_all(arguments: &[GoValue]) -> CallResult {
    let (pattern, text) = (compile(&arguments[0])?, arguments[1].text()?);
    let matches = pattern.find_iter(text).take(count_limit(&arguments[2])?);
    let texts = matches.map(|found| found.as_str().into()).collect();
    Ok(GoValue::list_or_nil(ListType::Strings, texts))
}

fn replace_all(arguments: &[GoValue], replacement: impl Replacer) -> CallResult {
    let text = arguments[1].text()?;
    // At worst, the pattern matches before each byte and at the end.
    check_size(text.len() + 1, arguments[2].len()?)?;
    Ok(compile(&arguments[0])?.replace_all(text, replacement).as_ref().into())
}

fn split(arguments: &[GoValue]) -> CallResult {
    let (pattern, text) = (compile(&arguments[0])?, arguments[1].text()?);
    let most_parts = count_limit(&arguments[2])?;
    if pattern.find_iter(text).any(|found| found.is_empty()) {
        return Err(TemplateError::unsupported("regexSplit at an empty match"));
    }
    let parts = pattern.splitn(text, most_parts).map(GoValue::from).collect();
    Ok(GoValue::list_or_nil(ListType::Strings, parts))
}

fn quote_meta(text: &str) -> String {
    let mut quoted = String::new();
    for c in text.chars() {
        if r"\.+*?()|[]{}^$".contains(c) {
            quoted.push('\\');
        }
        quoted.push(c);
    }
    quoted
}
