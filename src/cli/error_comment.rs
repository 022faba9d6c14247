//! With `plan -o markdown` an error is a comment too. Otherwise a job would post nothing, and the
//! result of an earlier run would stay on the pull request.

use std::ffi::OsString;

use super::console;
use crate::render;

/// Goes by the bare words, since a mistake in the flags is such an error too.
pub fn is_asked_for(words: &[OsString]) -> bool {
    let is_one_word = |word: &OsString| {
        ["-omarkdown", "-o=markdown", "--output=markdown"].iter().any(|flag| word == flag)
    };
    let is_two_words =
        |pair: &[OsString]| (pair[0] == "-o" || pair[0] == "--output") && pair[1] == "markdown";
    words.iter().any(|word| word == "plan")
        && (words.iter().any(is_one_word) || words.windows(2).any(is_two_words))
}

/// The error also goes to standard error, so a failure to print it here loses nothing.
pub fn print(error: &str) {
    console::print(&render::error_comment(error.trim_start_matches("error: "))).ok();
}
