//! Go's regular expressions. They differ from Rust's in `\d` and its kin, which are ASCII, and
//! within brackets.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::Regex;

/// A template can make patterns without end, so only so many are kept.
const MOST_KEPT: usize = 128;

/// None if it is not a pattern here, which does not prove that it is none in Go.
pub fn compile(pattern: &str) -> Option<Rc<Regex>> {
    type ByPattern = HashMap<String, Option<Rc<Regex>>>;
    thread_local!(static COMPILED: RefCell<ByPattern> = RefCell::default());
    COMPILED.with_borrow_mut(|compiled| {
        if compiled.len() > MOST_KEPT {
            compiled.clear();
        }
        compiled
            .entry(pattern.to_owned())
            .or_insert_with(|| Regex::new(&translate(pattern)).ok().map(Rc::new))
            .clone()
    })
}

fn translate(pattern: &str) -> String {
    let (mut translated, mut rest, mut is_in_brackets) = (String::new(), pattern, false);
    while let Some(token) = first_token(rest, is_in_brackets) {
        rest = &rest[token.len()..];
        translated += match token {
            r"\d" => "[0-9]",
            r"\D" => "[^0-9]",
            r"\w" => "[0-9A-Za-z_]",
            r"\W" => "[^0-9A-Za-z_]",
            r"\s" => r"[\t\n\f\r ]",
            r"\S" => r"[^\t\n\f\r ]",
            r"\b" => r"(?-u:\b)",
            r"\<" | r"\>" => &token[1..],
            "[" if is_in_brackets => r"\[",
            "&" => r"\&",
            "~" => r"\~",
            _ => token,
        };
        is_in_brackets = token.starts_with('[') || is_in_brackets && token != "]";
    }
    translated
}

/// A character, an escape, a class such as `[:alpha:]`, or an opening bracket with the `]` that it
/// may start with.
fn first_token(pattern: &str, is_in_brackets: bool) -> Option<&str> {
    let characters = |count| pattern.chars().take(count).map(char::len_utf8).sum();
    let length = match pattern.as_bytes() {
        [] => return None,
        [b'[', b':', ..] if is_in_brackets => pattern.find(":]").map_or(1, |at| at + 2),
        [b'[', b'^', b']', ..] if !is_in_brackets => 3,
        [b'[', b']', ..] if !is_in_brackets => 2,
        [b'\\', ..] => characters(2),
        _ => characters(1),
    };
    Some(&pattern[..length])
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pattern_means_what_it_does_in_go() {
        for (pattern, text, matches) in [
            (r"^\d+$", "12", true),
            (r"^\d+$", "١٢", false),
            (r"^[\w.-]+$", "a_b.c-d", true),
            (r"^[^\s]+$", "a b", false),
            (r"^[a[]+$", "a[", true),
            (r"^[]a]+$", "a]", true),
            (r"^[a&&b]+$", "a&", true),
            (r"^[[:alpha:]~~]+$", "a~", true),
            (r"\<a\>", "<a>", true),
        ] {
            assert_eq!(
                super::compile(pattern).unwrap().is_match(text),
                matches,
                "{pattern} on {text}"
            );
        }
    }
}
