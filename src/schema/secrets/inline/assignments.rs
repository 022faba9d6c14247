//! `password=…`, `"token": "…"` and `--secret …`: a name and its value within one line.

use super::offset;
use crate::schema::secrets::shapes;
use crate::schema::secrets::words::NameWords;

const QUOTES: [char; 3] = ['"', '\'', '\\'];

/// In the middle of a sentence, a shorter value is taken for a code such as `x509`.
const SHORTEST_TOKEN: usize = 10;

struct Assignment<'a> {
    form: Form,
    /// The text before the name.
    before: &'a str,
    name: &'a str,
    /// The text from the value on.
    rest: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// `name=value`
    Equals,
    /// `"name": value`
    Json,
    /// `name: value`, which a sentence has too.
    Yaml,
    /// `--name value`
    Option,
}

/// The values that are credentials even if `text` is a sentence.
pub fn credentials(text: &str) -> impl Iterator<Item = &str> {
    // What a credential holds is not searched again, which keeps the search linear.
    let mut searched = 0;
    assignments(text).filter_map(move |assignment| {
        let start = offset(text, assignment.rest);
        if start < searched || !assignment.is_no_sentence() || !assignment.names_credential() {
            return None;
        }
        let value = assignment.value();
        searched = start + value.len();
        (!is_harmless(value)).then_some(value)
    })
}

fn is_taint(value: &str) -> bool {
    [":NoSchedule", ":PreferNoSchedule", ":NoExecute"].iter().any(|effect| value.ends_with(effect))
}

fn assignments(text: &str) -> impl Iterator<Item = Assignment<'_>> {
    let signs = text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'=' | b':' | b'-'));
    signs.filter_map(|(at, sign)| match sign {
        b'-' => Assignment::of_option(&text[..at], &text[at..]),
        _ => Assignment::around(&text[..at], sign, &text[at + 1..]),
    })
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.')
}

/// A harmless shape, a variable to fill in, or the start of an object, whose fields are judged in
/// their turn.
fn is_harmless(value: &str) -> bool {
    shapes::is_harmless(value)
        || is_taint(value)
        || value.starts_with(['$', '<', '{', '['])
        || matches!(value, "Bearer" | "Basic")
}

impl<'a> Assignment<'a> {
    fn around(left: &'a str, sign: u8, right: &'a str) -> Option<Self> {
        let spaced = left.trim_end_matches(' ');
        let unquoted = spaced.trim_end_matches(QUOTES);
        let form = match sign {
            b'=' => Form::Equals,
            b':' if unquoted.len() < spaced.len() => Form::Json,
            b':' if right.starts_with([' ', '"', '\'']) => Form::Yaml,
            _ => return None,
        };
        let before = unquoted.trim_end_matches(is_in_name);
        // After `token= ` comes the next word, and no value.
        let rest = if form == Form::Equals && spaced.len() == left.len() {
            right
        } else {
            right.trim_start_matches(' ')
        };
        Some(Self { form, before, name: &unquoted[before.len()..], rest })
    }

    fn of_option(before: &'a str, option: &'a str) -> Option<Self> {
        if !option.starts_with("--") || before.ends_with(is_in_name) {
            return None;
        }
        let after = option.trim_start_matches(is_in_name);
        let rest =
            after.trim_start_matches(QUOTES).strip_prefix([' ', ','])?.trim_start_matches(' ');
        let name = &option[..option.len() - after.len()];
        (!rest.trim_start_matches(QUOTES).starts_with('-')).then_some(Self {
            form: Form::Option,
            before,
            name,
            rest,
        })
    }

    /// In JSON and YAML, `key` alone is that of a label or a taint.
    fn names_credential(&self) -> bool {
        let signs_url = self.name == "code" && self.before.ends_with(['?', '&']);
        signs_url
            || (self.name != "key" || self.form == Form::Equals)
                && NameWords::of(self.name).names_credential()
    }

    fn is_no_sentence(&self) -> bool {
        match self.form {
            Form::Equals => true,
            // `Secret "prod-token": not found` and `Get "https://host/token": EOF` are sentences.
            Form::Json => {
                self.before.ends_with(QUOTES)
                    && (self.starts_entry() || self.rest.starts_with(QUOTES))
            }
            Form::Yaml => self.is_yaml() && NameWords::of(self.name).is_unmistakable(),
            Form::Option => !self.name.ends_with('s') && !is_word(self.value()),
        }
    }

    /// "failed to get token: timeout" has neither the start of an entry, nor a value that is more
    /// than a word.
    fn is_yaml(&self) -> bool {
        let value = self.value();
        let after = &self.rest[offset(self.rest, value) + value.len()..];
        let is_whole =
            after.is_empty() || after.starts_with(['\n', ',', '}']) || after.starts_with(QUOTES);
        if self.starts_entry() {
            return is_whole;
        }
        let names_object =
            self.name.trim_end_matches('s').eq_ignore_ascii_case("secret") || value.contains('/');
        !names_object && !is_word(value) && (is_whole || value.len() >= SHORTEST_TOKEN)
    }

    fn starts_entry(&self) -> bool {
        let before = self.before.trim_end_matches(QUOTES);
        let is_quoted = before.len() < self.before.len();
        let before = before.trim_end_matches([' ', '-']);
        before.is_empty()
            || before.ends_with(['\n', '{', ','])
            || is_quoted && self.form == Form::Yaml
    }

    /// Without its quotes.
    fn value(&self) -> &'a str {
        if let Some(quoted) = self.rest.strip_prefix("\\\"") {
            return quoted.split("\\\"").next().unwrap_or_default();
        }
        if let Some(quoted) = self.rest.strip_prefix('\'') {
            return quoted.split('\'').next().unwrap_or_default();
        }
        if let Some(quoted) = self.rest.strip_prefix('"') {
            let mut ends = quoted.match_indices('"').map(|(at, _)| &quoted[..at]);
            return ends.find(|value| !value.ends_with('\\')).unwrap_or(quoted);
        }
        let ends = |c: char| c.is_whitespace() || "\"'`,;&}".contains(c);
        self.rest.split(ends).next().unwrap_or_default().trim_end_matches([':', ')'])
    }
}

/// A word or a number, as a sentence has them.
fn is_word(text: &str) -> bool {
    let text = text.trim_end_matches('.');
    text.chars().all(char::is_alphabetic) || text.len() <= 3
}
