//! Expands `${VAR}` as Flux does, which supports a small part of the shell's syntax. Upstream:
//! Flux's `envsubst` package.

use std::collections::HashMap;

/// How deep a default may hold further variables.
const MOST_NESTED: usize = 8;
/// Kubernetes stores no larger object, so no larger text is worked out.
const LONGEST_TEXT: usize = 3 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    /// `$$`, which stands for `$`.
    EscapedDollar,
    /// `${…}`, with its braces.
    Expression(&'a str),
}

/// The variables of one Kustomization.
#[derive(Default)]
pub struct Variables {
    /// A variable whose value is not known maps to None.
    pub values: HashMap<String, Option<String>>,
    /// A source of variables was not seen, so any other variable may have a value too.
    pub may_have_more: bool,
}

pub fn pieces(mut text: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let length = if text.starts_with("$$") {
            pieces.push(Piece::EscapedDollar);
            2
        } else if text.starts_with("${") {
            let length = expression_length(text);
            pieces.push(Piece::Expression(&text[..length]));
            length
        } else {
            let next_dollar = text.match_indices('$').find(|(at, _)| *at > 0);
            let length = next_dollar.map_or(text.len(), |(at, _)| at);
            pieces.push(Piece::Text(&text[..length]));
            length
        };
        text = &text[length..];
    }
    pieces
}

/// An expression that is never closed takes the rest of the text.
fn expression_length(text: &str) -> usize {
    let mut depth = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'{' if text[..at].ends_with('$') => depth += 1,
            b'}' if depth == 1 => return at + 1,
            b'}' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

/// Splits an expression into the variable's name, and the operation that follows it inside the
/// braces.
pub fn split(expression: &str) -> Option<(&str, &str)> {
    let inner = expression.strip_prefix("${")?.strip_suffix('}')?;
    let end = inner.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(inner.len());
    if end == 0 { None } else { Some(inner.split_at(end)) }
}

impl Variables {
    /// Returns None where the text has a variable whose value is not known, or an operation that is
    /// not supported. The names of the variables that were read are added to `used`.
    pub fn expand(&self, text: &str, used: &mut Vec<String>) -> Option<String> {
        self.expand_nested(text, MOST_NESTED, used)
    }

    fn expand_nested(&self, text: &str, depth: usize, used: &mut Vec<String>) -> Option<String> {
        let mut expanded = String::new();
        for piece in pieces(text) {
            match piece {
                Piece::Text(text) => expanded.push_str(text),
                Piece::EscapedDollar => expanded.push('$'),
                Piece::Expression(expression) => {
                    expanded += &self.evaluate(expression, depth.checked_sub(1)?, used)?;
                }
            }
            if expanded.len() > LONGEST_TEXT {
                return None;
            }
        }
        Some(expanded)
    }

    fn evaluate(&self, expression: &str, depth: usize, used: &mut Vec<String>) -> Option<String> {
        let (name, operation) = split(expression)?;
        let value = match self.values.get(name) {
            Some(value) => value.as_deref()?,
            None if self.may_have_more => return None,
            None => "",
        };
        used.push(name.to_owned());
        if let Some(default) =
            [":=", ":-", "="].iter().find_map(|sign| operation.strip_prefix(sign))
        {
            if value.is_empty() {
                return self.expand_nested(default, depth, used);
            }
            return Some(value.to_owned());
        }
        match operation {
            "" => Some(value.to_owned()),
            "^^" => Some(value.to_uppercase()),
            ",," => Some(value.to_lowercase()),
            _ if operation.starts_with(':') => substring(value, operation),
            _ => replaced(value, operation),
        }
    }
}

/// Evaluates `:START` and `:START:LENGTH`, which count bytes.
fn substring(value: &str, operation: &str) -> Option<String> {
    let bounds = operation.strip_prefix(':')?;
    let (start, length) = match bounds.split_once(':') {
        Some((start, length)) => (start, length.parse().ok()?),
        None => (bounds, value.len()),
    };
    let rest = value.get(value.len().min(start.parse().ok()?)..)?;
    Some(rest.get(..rest.len().min(length))?.to_owned())
}

/// Evaluates `/OLD/NEW`, which replaces the first match, and `//OLD/NEW`, which replaces all. Both
/// parts must be plain text.
fn replaced(value: &str, operation: &str) -> Option<String> {
    let (arguments, count) = match operation.strip_prefix("//") {
        Some(arguments) => (arguments, usize::MAX),
        None => (operation.strip_prefix('/')?, 1),
    };
    let (old, new) = arguments.split_once('/')?;
    let is_plain =
        !old.is_empty() && !old.starts_with(['#', '%']) && !arguments.contains(['$', '\\']);
    let is_bounded = value.len().saturating_mul(new.len()) <= LONGEST_TEXT;
    if !is_plain || !is_bounded {
        return None;
    }
    Some(value.replacen(old, new, count))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_is_expanded_only_where_every_part_is_known() {
        let values = [("V", Some("v1.33.1")), ("EMPTY", Some("")), ("SECRET", None)];
        let values = values.map(|(name, value)| (name.to_owned(), value.map(str::to_owned)));
        let variables = Variables { values: values.into(), may_have_more: false };
        for (text, expected) in [
            ("é ${V} $V $", Some("é v1.33.1 $V $")),
            ("$${V} $$ $$${V}", Some("${V} $ $v1.33.1")),
            ("a${UNSET}b", Some("ab")),
            ("${V:=a} ${EMPTY:=a} ${UNSET:-${V}}", Some("v1.33.1 a v1.33.1")),
            ("${V:1} ${V:1:4} ${V:99}", Some("1.33.1 1.33 ")),
            ("${V/./-} ${V//./-} ${V^^}", Some("v1-33.1 v1-33-1 V1.33.1")),
            ("${SECRET}", None),
            ("${V%.*}", None),
            ("${V", None),
            (&("${A:=".repeat(999) + &"}".repeat(999)), None),
        ] {
            assert_eq!(variables.expand(text, &mut Vec::new()).as_deref(), expected, "{text}");
        }
        let incomplete = Variables { may_have_more: true, ..variables };
        assert_eq!(incomplete.expand("${UNSET:=a}", &mut Vec::new()), None);
    }
}
