//! Finds a credential's name with its value within one line, as in `password=…`, `"token": "…"` and
//! `--secret …`.

use super::spans::offset;
use crate::schema::secrets::shapes;
use crate::schema::secrets::words::NameWords;

/// A backslash counts too, since a quote may be escaped.
const QUOTES: [char; 3] = ['"', '\'', '\\'];

/// In the middle of a sentence, a shorter value is taken for a code such as `x509`.
const SHORTEST_TOKEN: usize = 10;

/// A piece of text that looks like a name with a value.
struct Assignment<'a> {
    syntax: AssignmentSyntax,
    /// The text before the name.
    before: &'a str,
    name: &'a str,
    /// The text from the start of the value on.
    rest: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum AssignmentSyntax {
    /// `name=value`
    Equals,
    /// `"name": value`
    Json,
    /// `name: value`, which a sentence may have too.
    Yaml,
    /// `--name value`
    Flag,
}

/// The values that are credentials even if `text` is a sentence.
pub fn credentials(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    // The inside of a credential is not searched again, which keeps the search linear.
    let mut searched_up_to = 0;
    for (index, byte) in text.bytes().enumerate() {
        let assignment = match byte {
            b'-' => Assignment::of_flag(&text[..index], &text[index..]),
            b'=' | b':' => Assignment::around(&text[..index], byte, &text[index + 1..]),
            _ => None,
        };
        let Some(assignment) = assignment else { continue };
        let start = offset(text, assignment.rest);
        if start < searched_up_to || assignment.may_be_prose() || !assignment.names_credential() {
            continue;
        }
        let value = assignment.value();
        searched_up_to = start + value.len();
        if !is_harmless(value) {
            found.push(value);
        }
    }
    found
}

/// A value is harmless by its shape, as a taint, as a placeholder, or as the scheme before a token.
/// So is the start of an object or a list, whose entries are judged in their turn.
fn is_harmless(value: &str) -> bool {
    shapes::is_harmless(value)
        || is_taint(value)
        || value.starts_with(['$', '<', '{', '['])
        || matches!(value, "Bearer" | "Basic")
}

fn is_taint(value: &str) -> bool {
    [":NoSchedule", ":PreferNoSchedule", ":NoExecute"].iter().any(|effect| value.ends_with(effect))
}

impl<'a> Assignment<'a> {
    /// Reads the text to the `left` and to the `right` of a `sign`, which is `=` or `:`.
    fn around(left: &'a str, sign: u8, right: &'a str) -> Option<Self> {
        let trimmed = left.trim_end_matches(' ');
        let unquoted = trimmed.trim_end_matches(QUOTES);
        let syntax = match sign {
            b'=' => AssignmentSyntax::Equals,
            b':' if unquoted.len() < trimmed.len() => AssignmentSyntax::Json,
            b':' if right.starts_with([' ', '"', '\'']) => AssignmentSyntax::Yaml,
            _ => return None,
        };
        let before = unquoted.trim_end_matches(is_name_character);
        // `token = a` has a value, but in `token= a` the value is empty and `a` is the next word.
        let rest = if syntax == AssignmentSyntax::Equals && !left.ends_with(' ') {
            right
        } else {
            right.trim_start_matches(' ')
        };
        Some(Self { syntax, before, name: &unquoted[before.len()..], rest })
    }

    /// Reads `--name value`, or `"--name", "value"`, at the start of `text`.
    fn of_flag(before: &'a str, text: &'a str) -> Option<Self> {
        if !text.starts_with("--") || before.ends_with(is_name_character) {
            return None;
        }
        let after_name = text.trim_start_matches(is_name_character);
        let name = &text[..text.len() - after_name.len()];
        let rest =
            after_name.trim_start_matches(QUOTES).strip_prefix([' ', ','])?.trim_start_matches(' ');
        let is_next_flag = rest.trim_start_matches(QUOTES).starts_with('-');
        if is_next_flag {
            return None;
        }
        Some(Self { syntax: AssignmentSyntax::Flag, before, name, rest })
    }

    fn names_credential(&self) -> bool {
        match self.name {
            // In the query of a URL, `code` is a signature or a one-time token.
            "code" if self.before.ends_with(['?', '&']) => true,
            // In JSON and YAML, `key` alone is that of a label or a taint.
            "key" if self.syntax != AssignmentSyntax::Equals => false,
            name => NameWords::of(name).names_credential(),
        }
    }

    /// Whether this may be a part of a sentence that only looks like an assignment.
    fn may_be_prose(&self) -> bool {
        match self.syntax {
            AssignmentSyntax::Equals => false,
            // `Secret "prod-token": not found` and `Get "https://host/token": EOF` are sentences.
            AssignmentSyntax::Json => {
                let is_json_entry = self.before.ends_with(QUOTES)
                    && (self.starts_entry() || self.rest.starts_with(QUOTES));
                !is_json_entry
            }
            AssignmentSyntax::Yaml => {
                !self.is_yaml_entry() || !NameWords::of(self.name).is_credential_even_in_prose()
            }
            // So are "--show-secrets prints them" and "the --token flag".
            AssignmentSyntax::Flag => self.name.ends_with('s') || is_plain_word(self.value()),
        }
    }

    /// "failed to get token: timeout" is no YAML, since its name does not start an entry and its
    /// value is a plain word.
    fn is_yaml_entry(&self) -> bool {
        let value = self.value();
        let after = &self.rest[offset(self.rest, value) + value.len()..];
        let ends_entry =
            after.is_empty() || after.starts_with(['\n', ',', '}']) || after.starts_with(QUOTES);
        if self.starts_entry() {
            return ends_entry;
        }
        let names_object =
            self.name.trim_end_matches('s').eq_ignore_ascii_case("secret") || value.contains('/');
        !names_object && !is_plain_word(value) && (ends_entry || value.len() >= SHORTEST_TOKEN)
    }

    /// Whether the name stands where an entry of a JSON or YAML map would start.
    fn starts_entry(&self) -> bool {
        let follows_quote = self.before.ends_with(QUOTES);
        let before = self.before.trim_end_matches(QUOTES).trim_end_matches([' ', '-']);
        before.is_empty()
            || before.ends_with(['\n', '{', ','])
            || (follows_quote && self.syntax == AssignmentSyntax::Yaml)
    }

    /// The value, without its quotes.
    fn value(&self) -> &'a str {
        for quote in ["\\\"", "'"] {
            if let Some(quoted) = self.rest.strip_prefix(quote) {
                return quoted.split(quote).next().unwrap_or_default();
            }
        }
        if let Some(quoted) = self.rest.strip_prefix('"') {
            for (end, _) in quoted.match_indices('"') {
                if !quoted[..end].ends_with('\\') {
                    return &quoted[..end];
                }
            }
            return quoted;
        }
        let unquoted = self.rest.split(ends_unquoted_value).next().unwrap_or_default();
        unquoted.trim_end_matches([':', ')'])
    }
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

fn ends_unquoted_value(c: char) -> bool {
    c.is_whitespace() || "\"'`,;&}".contains(c)
}

/// Whether `text` is a word or a short number, such as a sentence has.
fn is_plain_word(text: &str) -> bool {
    let text = text.trim_end_matches('.');
    text.chars().all(char::is_alphabetic) || text.len() <= 3
}
