//! Keeps text from a cluster or a user from acting as anything but text.

use std::sync::LazyLock;

use regex::Regex;

/// Returns the text as one line, with terminal controls and commands to a CI runner escaped.
pub fn for_terminal(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if is_terminal_control(character) {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    without_runner_commands(line)
}

/// Whether the character moves the cursor, starts an escape sequence, or reorders the text around
/// it.
pub fn is_terminal_control(character: char) -> bool {
    let is_line_separator = matches!(character, '\u{2028}' | '\u{2029}');
    let sets_direction = matches!(
        character,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    character.is_control() || is_line_separator || sets_direction
}

/// A CI runner obeys `##[name]` or `##vso[name]` anywhere in a line of a job's output, and
/// `::name::` at the start of one. Colour codes may be stripped before it reads the line.
pub fn without_runner_commands(text: String) -> String {
    static LEADING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^((?:\s|\x1b\[[0-9;]*m)*):(:.*::)").expect("the pattern is fixed")
    });
    if !text.contains("##") && !text.contains("::") {
        return text;
    }
    let text = text.replace("##[", r"##\u{5b}").replace("##vso[", r"##vso\u{5b}");
    LEADING.replace_all(&text, r"${1}\u{3a}${2}").into_owned()
}

/// Escapes prose for a Markdown page. It uses entities because, unlike backslashes, they also work
/// inside HTML and tables.
pub fn for_markdown(text: &str) -> String {
    let text = for_terminal(text.trim());
    let leading_digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let mut prose = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        let (before, after) = (&text[..index], &text[index + character.len_utf8()..]);
        let starts_block = match character {
            '-' | '+' | '=' => index == 0 && !after.is_empty(),
            // GitLab takes such a line for a quick action, such as /merge.
            '/' => index == 0,
            '.' | ')' => index == leading_digits && index > 0,
            _ => false,
        };
        if is_part_of_link(before, character, after) {
            // GitHub and GitLab look for links after they have decoded entities, so an invisible
            // word joiner has to break the link up.
            prose += &format!("&#{};&#8288;", character as u32);
        } else if starts_block || "\\`*_[]<>&|~$!".contains(character) {
            prose += &format!("&#{};", character as u32);
        } else {
            prose.push(character);
        }
    }
    prose
}

/// Whether GitHub or GitLab would make a link, a mention or an emoji of `character` and what
/// follows it.
fn is_part_of_link(before: &str, character: char, after: &str) -> bool {
    let next = after.chars().next().unwrap_or(' ');
    match character {
        '@' | '#' => true,
        // With these, GitLab refers to merge requests, milestones, epics, labels and snippets.
        '!' | '%' | '&' | '~' | '$' => next.is_alphanumeric() || next == '"',
        // A colon can be part of a URL, an emoji, or a GitLab reference such as [issue:1].
        ':' => is_word_character(next) || "/+-\"".contains(next),
        '.' => last_word(before).to_ascii_lowercase().ends_with("www"),
        '-' => is_issue_key(last_word(before), next),
        _ => character.is_ascii_hexdigit() && starts_commit_hash(before, after),
    }
}

/// Recognizes GH-2, and the keys of advisories and issue trackers, such as CVE-2026-1 or OPS-7.
fn is_issue_key(prefix: &str, after_dash: char) -> bool {
    let is_tracker = prefix.len() > 1
        && prefix.starts_with(|first: char| first.is_ascii_uppercase())
        && !prefix.contains(|letter: char| letter.is_ascii_lowercase());
    let is_numbered = after_dash.is_ascii_digit();
    prefix == "GHSA" || (is_numbered && (is_tracker || prefix.eq_ignore_ascii_case("gh")))
}

/// Whether a hex digit between these two texts starts a commit's hash. A hash inside a longer name
/// makes no link, and stays whole so that the name can be copied.
fn starts_commit_hash(before: &str, after: &str) -> bool {
    if before.ends_with(is_name_character) {
        return false;
    }
    let rest = after.split(|character| !is_name_character(character)).next().unwrap_or_default();
    rest.len() >= 6 && rest.chars().all(|digit| digit.is_ascii_hexdigit())
}

fn last_word(text: &str) -> &str {
    &text[text.trim_end_matches(is_word_character).len()..]
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_name_character(character: char) -> bool {
    is_word_character(character) || character == '-'
}

/// Marks text as code within a line. Neither GitHub nor GitLab makes a link in code, so the text
/// can be copied as it stands.
pub fn code_span(text: &str) -> String {
    let text = for_terminal(text);
    match longest_run_of_backticks(&text) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// Makes a code block that nothing in `lines` can close.
pub fn fenced(language: &str, lines: &[String]) -> String {
    let body = Vec::from_iter(lines.iter().map(|line| for_terminal(line))).join("\n");
    let fence = "`".repeat(longest_run_of_backticks(&body).max(2) + 1);
    format!("{fence}{language}\n{body}\n{fence}")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|character| character != '`').map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_gets_one_line_with_no_controls() {
        for (text, line) in [
            ("a é → b", "a é → b"),
            ("a\nb\tc", r"a\nb\tc"),
            ("a ##[error]b", r"a ##\u{5b}error]b"),
            (" ::error::b", r" \u{3a}:error::b"),
            ("::1 and a ## b[0]", "::1 and a ## b[0]"),
            ("\x1b[2J", r"\u{1b}[2J"),
            ("a\u{202e}b", r"a\u{202e}b"),
        ] {
            assert_eq!(for_terminal(text), line);
        }
    }

    #[test]
    fn markdown_gets_no_markup_link_or_list() {
        for (text, prose) in [
            ("prod-cp has v1.32.3.", "prod-cp has v1.32.3."),
            ("*a* <b> |", "&#42;a&#42; &#60;b&#62; &#124;"),
            ("@all #1", "&#64;&#8288;all &#35;&#8288;1"),
            ("x://y www.z", "x&#58;&#8288;//y www&#46;&#8288;z"),
            ("- a", "&#45; a"),
            ("1. a", "1&#46; a"),
            ("-", "-"),
        ] {
            assert_eq!(for_markdown(text), prose);
        }
    }

    #[test]
    fn a_fence_is_longer_than_any_inside_it() {
        assert_eq!(fenced("sh", &["a".to_owned()]), "```sh\na\n```");
        assert_eq!(fenced("", &["````".to_owned()]), "`````\n````\n`````");
    }
}
