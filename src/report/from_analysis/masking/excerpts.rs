//! Finds what can be shown of a masked change: where it is, and the words in it that are harmless.

use std::sync::LazyLock;

use regex::Regex;
use similar::{DiffTag, TextDiff};

use crate::schema::secrets;

const MOST_EXCERPTS: usize = 20;

/// The file of a machine image has one of these extensions, which that of a compressor may follow.
const IMAGE_EXTENSIONS: &[&str] =
    &["qcow2", "img", "raw", "iso", "ova", "vmdk", "vhd", "vhdx", "tar"];

/// Whether the words that differ may be shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ChangedWords {
    ShownIfHarmless,
    /// The text holds a password, which may have any shape.
    Hidden,
}

impl ChangedWords {
    fn between(self, old_line: &str, new_line: &str) -> Option<String> {
        match self {
            Self::ShownIfHarmless => differing_words(old_line, new_line),
            Self::Hidden => None,
        }
    }
}

/// Gives `line 12: 1.7.20 → 1.7.22` for each line that differs, and the numbers of the lines that
/// are added or removed.
pub fn of_lines(old: &[String], new: &[String], changed_words: ChangedWords) -> Vec<String> {
    match (old, new) {
        ([], _) | (_, []) => return Vec::new(),
        ([old], [new]) => return Vec::from_iter(changed_words.between(old, new)),
        _ => {}
    }
    let old: Vec<&str> = old.iter().map(String::as_str).collect();
    let new: Vec<&str> = new.iter().map(String::as_str).collect();
    let mut excerpts = Vec::new();
    for operation in TextDiff::from_slices(&old, &new).ops() {
        let (tag, before, after) = operation.as_tag_tuple();
        match tag {
            DiffTag::Equal => {}
            DiffTag::Delete => excerpts.push(format!("{} removed", line_numbers(before))),
            DiffTag::Insert => excerpts.push(format!("{} added", line_numbers(after))),
            DiffTag::Replace if before.len() != after.len() => {
                excerpts.push(format!("{} changed", line_numbers(after)));
            }
            DiffTag::Replace => {
                for (old_index, new_index) in before.zip(after).take(MOST_EXCERPTS) {
                    excerpts.push(match changed_words.between(old[old_index], new[new_index]) {
                        Some(words) => format!("line {}: {words}", new_index + 1),
                        None => format!("line {} changed", new_index + 1),
                    });
                }
            }
        }
    }
    excerpts.truncate(MOST_EXCERPTS);
    excerpts
}

/// Returns only the host and the file of a machine image's URL, since its login, its folders and
/// its query may hold a key.
pub fn of_image_url(url: &str) -> Option<String> {
    static URL: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?-u)^[a-z0-9+]+://([A-Za-z0-9.-]+(?::\d{1,5})?)/(?:[!-~]*/)?([\w.+-]+)$";
        Regex::new(pattern).expect("the pattern is fixed")
    });
    let (scheme, rest) = url.split(['?', '#']).next()?.split_once("://")?;
    // A password may hold `?` or `#`, and then nothing before those is known to be the host.
    if url.matches('@').count() != rest.matches('@').count() {
        return None;
    }
    let without_login = format!("{scheme}://{}", rest.rsplit('@').next()?);
    let (_, [host, file]) = URL.captures(&without_login)?.extract();
    let is_image = file.split('.').skip(1).any(|extension| IMAGE_EXTENSIONS.contains(&extension));
    if is_image { Some(format!("{host}/…/{file}")) } else { None }
}

fn line_numbers(lines: std::ops::Range<usize>) -> String {
    match lines.len() {
        1 => format!("line {}", lines.end),
        _ => format!("lines {} to {}", lines.start + 1, lines.end),
    }
}

/// Gives `a → b` for each pair of words in which two lines differ, but only if all are harmless.
fn differing_words(old: &str, new: &str) -> Option<String> {
    let old: Vec<&str> = old.split(is_word_separator).collect();
    let new: Vec<&str> = new.split(is_word_separator).collect();
    if old.len() != new.len() {
        return None;
    }
    let mut pairs = Vec::new();
    for (old, new) in old.into_iter().zip(new) {
        if old == new {
            continue;
        }
        if secrets::is_harmless(old) && secrets::is_harmless(new) {
            pairs.push((old, new));
        } else {
            pairs.extend(differing_versions(old, new)?);
        }
    }
    let mut shown = Vec::new();
    for (old, new) in pairs {
        let pair = format!("{old} → {new}");
        if !shown.contains(&pair) && shown.len() < MOST_EXCERPTS {
            shown.push(pair);
        }
    }
    if shown.is_empty() { None } else { Some(shown.join(", ")) }
}

fn is_word_separator(character: char) -> bool {
    character.is_whitespace() || "\"'=,;()[]{}".contains(character)
}

/// Returns the versions in which two words differ, such as those in a download's address, or None
/// if the words differ in anything else.
fn differing_versions<'a>(old: &'a str, new: &'a str) -> Option<Vec<(&'a str, &'a str)>> {
    static VERSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]+(?:\.[0-9]+)+").expect("the pattern is fixed"));
    if !VERSION.split(old).eq(VERSION.split(new)) {
        return None;
    }
    let mut pairs = Vec::new();
    for (old, new) in VERSION.find_iter(old).zip(VERSION.find_iter(new)) {
        let (old, new) = (old.as_str(), new.as_str());
        if old == new {
            continue;
        }
        if !secrets::is_harmless(old) || !secrets::is_harmless(new) {
            return None;
        }
        pairs.push((old, new));
    }
    Some(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_shown_only_if_all_that_differ_are_harmless() {
        for (old, new, shown) in [
            ("V=1.7.20", "V=1.7.22", Some("1.7.20 → 1.7.22")),
            ("get a/v1.7.20/c-1.7.20.tgz", "get a/v1.7.22/c-1.7.22.tgz", Some("1.7.20 → 1.7.22")),
            (
                "sleep 5; ping 10.0.0.1",
                "sleep 9; ping 10.0.0.2",
                Some("5 → 9, 10.0.0.1 → 10.0.0.2"),
            ),
            ("V=1.7.20 T=maple", "V=1.7.22 T=birch", None),
            ("key AB-123-CD", "key AB-124-CD", None),
            ("pin 12345678.1", "pin 87654321.1", None),
            ("run", "run --fast", None),
        ] {
            assert_eq!(differing_words(old, new).as_deref(), shown, "{old}");
        }
    }

    #[test]
    fn an_images_url_keeps_only_its_host_and_its_file() {
        for (url, shown) in [
            ("https://bot:maple@a.example/p/maple/u.qcow2?k=maple", Some("a.example/…/u.qcow2")),
            ("http://a.example:8080/u-1.2.raw.gz", Some("a.example:8080/…/u-1.2.raw.gz")),
            ("https://a.example/maple", None),
            ("https://maple/x.img?@a.example/u.img", None),
        ] {
            assert_eq!(of_image_url(url).as_deref(), shown, "{url}");
        }
    }
}
