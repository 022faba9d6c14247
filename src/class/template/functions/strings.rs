//! The functions on text and on file paths.

use super::row::{ANY, CallResult, Function, check_size, count_limit, print_non_nil, row};
use crate::class::template::error::TemplateError;
use crate::class::template::printf::{printf, quote};
use crate::class::template::value::{GoMap, GoValue, ListType, print_each};
use crate::schema::regexp;

pub const FUNCTIONS: &[Function] = &[
    row("print", 0..=ANY, |args| Ok(sprint(args)?.into())),
    row("println", 0..=ANY, |args| Ok((print_each(args)?.join(" ") + "\n").into())),
    row("printf", 1..=ANY, |args| Ok(printf(args[0].text()?, &args[1..])?.into())),
    row("toString", 1..=1, |args| Ok(args[0].print()?.into())),
    row("cat", 0..=ANY, |args| Ok(print_non_nil(args)?.join(" ").into())),
    row("quote", 0..=ANY, in_double_quotes),
    row("squote", 0..=ANY, in_single_quotes),
    row("upper", 1..=1, |args| change_case(args[0].text()?, char::to_uppercase)),
    row("lower", 1..=1, |args| change_case(args[0].text()?, char::to_lowercase)),
    row("title", 1..=1, |args| title_case(ascii_text(&args[0], "title")?)),
    row("snakecase", 1..=1, |args| join_lowercase_words(args[0].text()?, "_")),
    row("kebabcase", 1..=1, |args| join_lowercase_words(args[0].text()?, "-")),
    row("camelcase", 1..=1, |args| camel_case(ascii_text(&args[0], "camelcase")?)),
    row("trim", 1..=1, |args| Ok(args[0].text()?.trim().into())),
    row("trimAll", 2..=2, trim_all),
    row("trimall", 2..=2, trim_all),
    row("trimPrefix", 2..=2, |args| trim_prefix(args[1].text()?, args[0].text()?)),
    row("trimSuffix", 2..=2, |args| trim_suffix(args[1].text()?, args[0].text()?)),
    row("nospace", 1..=1, |args| without_spaces(ascii_text(&args[0], "nospace")?)),
    row("contains", 2..=2, |args| Ok(args[1].text()?.contains(args[0].text()?).into())),
    row("hasPrefix", 2..=2, |args| Ok(args[1].text()?.starts_with(args[0].text()?).into())),
    row("hasSuffix", 2..=2, |args| Ok(args[1].text()?.ends_with(args[0].text()?).into())),
    row("replace", 3..=3, |args| {
        Ok(replace(args[2].text()?, args[0].text()?, args[1].text()?)?.into())
    }),
    row("repeat", 2..=2, |args| Ok(repeat(args[1].text()?, args[0].int()?)?.into())),
    row("indent", 2..=2, |args| Ok(indent(&args[1], args[0].int()?)?.into())),
    row("nindent", 2..=2, |args| Ok(format!("\n{}", indent(&args[1], args[0].int()?)?).into())),
    row("trunc", 2..=2, |args| truncate(args[1].text()?, args[0].int()?)),
    row("substr", 3..=3, |args| substring(args[2].text()?, args[0].int()?, args[1].int()?)),
    row("plural", 3..=3, |args| plural(args[0].text()?, args[1].text()?, args[2].int()?)),
    row("splitList", 2..=2, |args| split_to_list(args[1].text()?, args[0].text()?)),
    row("split", 2..=2, |args| split_to_map(args[1].text()?, args[0].text()?, usize::MAX)),
    row("splitn", 3..=3, |args| {
        split_to_map(args[2].text()?, args[0].text()?, count_limit(&args[1])?)
    }),
    row("base", 1..=1, |args| Ok(base_name(args[0].text()?).into())),
    row("dir", 1..=1, |args| directory(args[0].text()?)),
    row("ext", 1..=1, |args| Ok(extension(args[0].text()?).into())),
    row("isAbs", 1..=1, |args| Ok(args[0].text()?.starts_with('/').into())),
];

const WORD_SEPARATORS: [char; 3] = [' ', '-', '_'];

/// Go's `fmt.Sprint`, which puts a space between two values of which neither is a string.
pub fn sprint(values: &[GoValue]) -> Result<String, TemplateError> {
    let mut output = String::new();
    let mut follows_other_type = false;
    for value in values {
        let is_string = matches!(value, GoValue::Text(_));
        if follows_other_type && !is_string {
            output.push(' ');
        }
        output += &value.print()?;
        follows_other_type = !is_string;
    }
    Ok(output)
}

fn in_double_quotes(values: &[GoValue]) -> CallResult {
    let mut quoted = Vec::new();
    for text in print_non_nil(values)? {
        quoted.push(quote(&text)?);
    }
    Ok(quoted.join(" ").into())
}

fn in_single_quotes(values: &[GoValue]) -> CallResult {
    let quoted = Vec::from_iter(print_non_nil(values)?.iter().map(|text| format!("'{text}'")));
    Ok(quoted.join(" ").into())
}

/// The argument of a `function` that is implemented for ASCII only.
fn ascii_text<'a>(value: &'a GoValue, function: &str) -> Result<&'a str, TemplateError> {
    let text = value.text()?;
    if !text.is_ascii() {
        return Err(TemplateError::Unsupported(format!("{function} on text that is not ASCII")));
    }
    Ok(text)
}

/// Go maps each character to exactly one, while Rust may map it to several.
fn change_case<I: ExactSizeIterator<Item = char>>(text: &str, map: fn(char) -> I) -> CallResult {
    if text.chars().any(|c| map(c).len() > 1) {
        return Err(TemplateError::unsupported("upper or lower on a letter that becomes several"));
    }
    Ok(String::from_iter(text.chars().flat_map(map)).into())
}

fn title_case(text: &str) -> CallResult {
    let words = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
    Ok(String::from_iter(words.map(capitalised)).into())
}

/// `word` is ASCII, and not empty.
fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// Only plain words are supported. Sprig has many more rules for digits, symbols and runs of
/// capitals.
fn join_lowercase_words(text: &str, separator: &str) -> CallResult {
    if let Some(plain_words) = regexp::compile(r"^(?:[A-Z]?[a-z]+|[ _-]|[.,:/]+\b)*$")
        && plain_words.is_match(text)
        && let Some(word_boundary) = regexp::compile("([a-z])([A-Z])")
    {
        let spaced = word_boundary.replace_all(text, "$1 $2");
        return Ok(spaced.replace(WORD_SEPARATORS, separator).to_lowercase().into());
    }
    Err(TemplateError::unsupported("snakecase or kebabcase on anything but plain words"))
}

/// Sprig keeps the separators at either end of the text.
fn camel_case(text: &str) -> CallResult {
    if text.is_empty() {
        return Ok(text.into());
    }
    let words = text.trim_matches(WORD_SEPARATORS);
    let mut joined = String::new();
    for word in words.split(WORD_SEPARATORS) {
        let has_second_capital = word.as_bytes().get(1).is_some_and(u8::is_ascii_uppercase);
        if word.is_empty() || has_second_capital || word.contains(char::is_whitespace) {
            return Err(TemplateError::unsupported("camelcase on anything but plain words"));
        }
        joined += &capitalised(word);
    }
    Ok(text.replacen(words, &joined, 1).into())
}

fn trim_all(arguments: &[GoValue]) -> CallResult {
    let (unwanted, text) = (arguments[0].text()?, arguments[1].text()?);
    Ok(text.trim_matches(|c| unwanted.contains(c)).into())
}

fn trim_prefix(text: &str, prefix: &str) -> CallResult {
    Ok(text.strip_prefix(prefix).unwrap_or(text).into())
}

fn trim_suffix(text: &str, suffix: &str) -> CallResult {
    Ok(text.strip_suffix(suffix).unwrap_or(text).into())
}

fn without_spaces(text: &str) -> CallResult {
    Ok(text.replace(char::is_whitespace, "").into())
}

fn replace(text: &str, old: &str, new: &str) -> Result<String, TemplateError> {
    check_size(text.matches(old).count(), new.len())?;
    Ok(text.replace(old, new))
}

fn repeat(text: &str, count: i64) -> Result<String, TemplateError> {
    let Ok(count) = usize::try_from(count) else {
        return Err(TemplateError::invalid(
            "its Go template repeats or indents by a negative count",
        ));
    };
    check_size(count, text.len())?;
    Ok(text.repeat(count))
}

fn indent(lines: &GoValue, width: i64) -> Result<String, TemplateError> {
    let spaces = repeat(" ", width)?;
    let indented = replace(lines.text()?, "\n", &format!("\n{spaces}"))?;
    Ok(spaces + &indented)
}

/// A negative length keeps the end of the text.
fn truncate(text: &str, length: i64) -> CallResult {
    let text_length = text.len() as i64;
    if length < 0 {
        substring(text, (text_length + length).max(0), text_length)
    } else {
        substring(text, 0, length)
    }
}

/// Sprig forgives either a negative start or an end that is out of range, but not both.
fn substring(text: &str, mut start: i64, mut end: i64) -> CallResult {
    let text_length = text.len() as i64;
    if start < 0 {
        start = 0;
    } else if end < 0 || end > text_length {
        end = text_length;
    }
    if start > end || end > text_length {
        return Err(TemplateError::invalid(
            "its Go template takes a substring that is out of range",
        ));
    }
    match text.get(start as usize..end as usize) {
        Some(part) => Ok(part.into()),
        None => Err(TemplateError::unsupported("substr or trunc inside a multi-byte character")),
    }
}

fn plural(one: &str, many: &str, count: i64) -> CallResult {
    Ok(if count == 1 { one } else { many }.into())
}

fn split_to_list(text: &str, separator: &str) -> CallResult {
    Ok(GoValue::list_of(ListType::Strings, split(text, separator, usize::MAX)?))
}

/// The parts get the keys `_0`, `_1` and so on.
fn split_to_map(text: &str, separator: &str, most_parts: usize) -> CallResult {
    let mut entries = GoMap::new();
    for (index, part) in split(text, separator, most_parts)?.into_iter().enumerate() {
        entries.insert(format!("_{index}"), part.into());
    }
    Ok(entries.into())
}

fn split<'a>(
    text: &'a str,
    separator: &str,
    most_parts: usize,
) -> Result<Vec<&'a str>, TemplateError> {
    if separator.is_empty() {
        return Err(TemplateError::unsupported("split with an empty separator"));
    }
    Ok(text.splitn(most_parts, separator).collect())
}

fn base_name(path: &str) -> &str {
    if path.is_empty() {
        return ".";
    }
    path.rsplit('/').find(|name| !name.is_empty()).unwrap_or("/")
}

fn directory(path: &str) -> CallResult {
    let Some((parent, _)) = path.rsplit_once('/') else { return Ok(".".into()) };
    let names = Vec::from_iter(parent.split('/').filter(|name| !matches!(*name, "" | ".")));
    if names.contains(&"..") {
        return Err(TemplateError::unsupported("dir on a path with .."));
    }
    if path.starts_with('/') {
        return Ok(format!("/{}", names.join("/")).into());
    }
    Ok(if names.is_empty() { ".".into() } else { names.join("/").into() })
}

fn extension(path: &str) -> &str {
    match path.rfind(['.', '/']) {
        Some(start) if path[start..].starts_with('.') => &path[start..],
        _ => "",
    }
}
