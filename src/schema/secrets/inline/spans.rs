//! Locates parts of a text, and replaces them with a blank.

use std::borrow::Cow;
use std::ops::Range;

pub const BLANK: &str = "***";

/// `text` with a blank in place of each of `secrets`. Secrets that overlap share one blank.
pub fn blanked(text: &str, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut blanked = String::new();
    let mut done_up_to = 0;
    for secret in secrets {
        if secret.start >= done_up_to {
            blanked.extend([&text[done_up_to..secret.start], BLANK]);
        }
        done_up_to = done_up_to.max(secret.end);
    }
    Cow::Owned(blanked + &text[done_up_to..])
}

/// Where `part`, which is a slice of `text`, starts in it.
pub fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}
