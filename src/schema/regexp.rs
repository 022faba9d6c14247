//! Go's regular expressions. They differ from Rust's in `\d` and its kin, which are ASCII, and
//! within brackets.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use regex_automata::nfa::thompson::NFA;

use crate::tree::budget::{Budget, OverBudget};

/// A template can make patterns without end, so a budget covers only so many.
const MAX_PATTERNS: usize = 400;
/// The most bytes of one compiled pattern, and of the states that its searches remember.
const MAX_BYTES: usize = 512 << 10;

/// A pattern from a ClusterClass, whose cost is known.
pub struct Pattern {
    pub regex: Rc<Regex>,
    states: usize,
}

impl Pattern {
    /// Compiles the pattern, and charges `budget` the first time. Returns `None` for one that does
    /// not compile here, although it still might in Go.
    pub fn new(pattern: &str, budget: &Budget) -> Result<Option<Rc<Self>>, OverBudget> {
        let mut paid = budget.patterns.lock().map_err(|_| OverBudget)?;
        if paid.contains(pattern) {
            return Ok(Self::cached(pattern));
        }
        // Unicode classes and case folding take far longer to compile than anything else.
        let without_plain_groups = pattern.replace("(?:", "");
        let is_slow = [r"\p", r"\P", "(?"].iter().any(|sign| without_plain_groups.contains(sign));
        let work = pattern.len().saturating_mul(if is_slow { 20_000 } else { 200 });
        budget.spend(if paid.len() < MAX_PATTERNS { work } else { usize::MAX })?;
        paid.insert(pattern.to_owned());
        let compiled = Self::cached(pattern);
        budget.keep(compiled.as_ref().map_or(MAX_BYTES, |compiled| compiled.states * 128))?;
        Ok(compiled)
    }

    /// At worst, a search is in every state at every byte, and copies the groups each time.
    pub fn work_of_search(&self, length: usize) -> usize {
        let per_byte = self.states * (2 + self.regex.captures_len() / 4);
        per_byte.saturating_mul(length + 1)
    }

    fn cached(pattern: &str) -> Option<Rc<Self>> {
        type ByText = HashMap<String, Option<Rc<Pattern>>>;
        thread_local!(static COMPILED: RefCell<ByText> = RefCell::default());
        COMPILED.with_borrow_mut(|compiled| {
            if compiled.len() > 2 * MAX_PATTERNS {
                compiled.clear();
            }
            let entry = compiled.entry(pattern.to_owned());
            entry.or_insert_with(|| Self::compile(&translate(pattern)).map(Rc::new)).clone()
        })
    }

    fn compile(pattern: &str) -> Option<Self> {
        let config = NFA::config().nfa_size_limit(Some(MAX_BYTES));
        let states = NFA::compiler().configure(config).build(pattern).ok()?.states().len();
        let regex = RegexBuilder::new(pattern).dfa_size_limit(MAX_BYTES).build().ok()?;
        Some(Self { regex: regex.into(), states })
    }
}

/// Compiles one of the tool's own patterns, or one that a budget has already been charged for.
pub fn compile(pattern: &str) -> Option<Rc<Regex>> {
    Some(Pattern::cached(pattern)?.regex.clone())
}

/// Rewrites a Go pattern so that it means the same in Rust.
fn translate(pattern: &str) -> String {
    let mut translated = String::new();
    let mut rest = pattern;
    let mut is_in_brackets = false;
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
        is_in_brackets = token.starts_with('[') || (is_in_brackets && token != "]");
    }
    translated
}

/// A character, an escape, a class such as `[:alpha:]`, or an opening bracket with the `]` that it
/// may start with.
fn first_token(pattern: &str, is_in_brackets: bool) -> Option<&str> {
    let length = match pattern.as_bytes() {
        [] => return None,
        [b'[', b':', ..] if is_in_brackets => pattern.find(":]").map_or(1, |end| end + 2),
        [b'[', b'^', b']', ..] if !is_in_brackets => 3,
        [b'[', b']', ..] if !is_in_brackets => 2,
        [b'\\', ..] => length_of_first_chars(pattern, 2),
        _ => length_of_first_chars(pattern, 1),
    };
    Some(&pattern[..length])
}

fn length_of_first_chars(text: &str, count: usize) -> usize {
    text.chars().take(count).map(char::len_utf8).sum()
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
