//! Keeps text from a cluster or a user from acting as anything but text.

use std::sync::LazyLock;

use regex::Regex;

/// Whether the character moves the cursor, starts an escape sequence, or reorders the text around
/// it.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// One line, with each active character and each command to a CI runner spelt out.
pub fn for_terminal(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if is_active(character) {
            line.extend(character.escape_default())
        } else {
            line.push(character)
        }
    }
    without_runner_commands(line)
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

/// Prose for a Markdown page. Entities are used because, unlike backslashes, they also hold inside
/// HTML and tables.
pub fn for_markdown(text: &str) -> String {
    let text = for_terminal(text.trim());
    let digits = text.len() - text.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    let mut prose = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_linking = is_part_of_link(before, character, after);
        let starts_block = match character {
            '-' | '+' | '=' => at == 0 && !after.is_empty(),
            // GitLab takes such a line for a quick action, such as /merge.
            '/' => at == 0,
            '.' | ')' => at == digits && at > 0,
            _ => false,
        };
        if is_linking || starts_block || "\\`*_[]<>&|~$!".contains(character) {
            prose += &format!("&#{};", character as u32);
        } else {
            prose.push(character);
        }
        // A forge finds links after it has decoded entities; a word joiner parts them.
        prose += if is_linking { "&#8288;" } else { "" };
    }
    prose
}

/// Whether GitHub or GitLab would make a link, a mention or an emoji of `character` and what
/// follows it.
fn is_part_of_link(before: &str, character: char, after: &str) -> bool {
    let is_in_word = |it: char| it.is_ascii_alphanumeric() || it == '_';
    let word_before = || before.rsplit(|it| !is_in_word(it)).next().unwrap_or_default();
    match character {
        '@' | '#' => true,
        // GitLab's merge requests, milestones, epics, labels and snippets.
        '!' | '%' | '&' | '~' | '$' => {
            after.starts_with(|it: char| it.is_alphanumeric() || it == '"')
        }
        // An address, an emoji, or one of GitLab's references in words, such as [issue:1].
        ':' => after.starts_with(|it: char| is_in_word(it) || "/+-\"".contains(it)),
        '.' => word_before().to_ascii_lowercase().ends_with("www"),
        // GH-2, and the keys of advisories and issue trackers, such as CVE-2026-1 or OPS-7.
        '-' => {
            let key = word_before();
            let is_tracker = key.len() > 1
                && key.starts_with(|it: char| it.is_ascii_uppercase())
                && !key.contains(|it: char| it.is_ascii_lowercase());
            let is_numbered = after.starts_with(|it: char| it.is_ascii_digit());
            key == "GHSA" || is_numbered && (is_tracker || key.eq_ignore_ascii_case("gh"))
        }
        // A commit's hash. Inside a longer name it stays whole, so that the name can be copied.
        _ if character.is_ascii_hexdigit() => {
            let is_in_name = |it: char| is_in_word(it) || it == '-';
            if before.ends_with(is_in_name) {
                return false;
            }
            let rest = after.split(|it| !is_in_name(it)).next().unwrap_or_default();
            rest.len() >= 6 && rest.chars().all(|it| it.is_ascii_hexdigit())
        }
        _ => false,
    }
}

/// Code within a line. No forge makes a link in it, so it can be copied as it stands.
pub fn code_span(text: &str) -> String {
    let text = for_terminal(text);
    match longest_run_of_backticks(&text) {
        0 => format!("`{text}`"),
        longest => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}

/// A code block that nothing in `lines` can close.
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
    fn a_terminal_gets_one_line_with_nothing_active() {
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
