//! Shows on standard error what `--wait` and `--watch` are waiting for.

use std::collections::BTreeSet;

use crate::cli::console;
use crate::report::Key;

/// One thing that is being waited for.
pub struct StatusLine {
    /// The identity stays the same while the text only counts the minutes.
    pub identity: Key,
    pub text: String,
}

impl StatusLine {
    /// Makes a line for which any change of the text is news.
    pub fn new(text: String) -> Self {
        Self { identity: Key::of(&text), text }
    }
}

#[derive(Default)]
pub struct StatusDisplay {
    lines: Vec<StatusLine>,
}

impl StatusDisplay {
    /// A terminal has all lines redrawn. A log gets only those that are new.
    pub fn show(&mut self, lines: Vec<StatusLine>) {
        let earlier_lines = std::mem::replace(&mut self.lines, lines);
        if console::can_draw_status() {
            console::draw_status(&self.texts());
            return;
        }
        let logged: BTreeSet<Key> = earlier_lines.iter().map(|line| line.identity).collect();
        for line in &self.lines {
            if !logged.contains(&line.identity) {
                console::say(&line.text);
            }
        }
    }

    pub fn texts(&self) -> Vec<&str> {
        self.lines.iter().map(|line| line.text.as_str()).collect()
    }
}
