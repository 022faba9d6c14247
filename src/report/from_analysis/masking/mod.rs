//! Every changed value, and every text that may quote an object, enters a report through here.

mod excerpts;

use std::fmt::Display;

use super::causes;
use super::lines::{line_diff, lines_of, size_of_diff};
use crate::analysis::{self, Fragment, Rendered, Sentence};
use crate::report::Change;
use crate::schema::secrets::{KnownSecrets, Sensitivity};
use crate::tree::diff::{Difference, Op};
use crate::tree::path::{Path, Step};
use excerpts::ChangedWords;

const MASKED: &str = "***";

#[derive(Clone, Copy)]
pub enum Secrets<'a> {
    Masked(&'a KnownSecrets),
    Shown,
}

#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub secrets: Secrets<'a>,
    /// The name of the Cluster at hand. Empty outside any.
    pub cluster: &'a str,
}

/// How much of a change a report leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hidden {
    Nothing,
    /// Its values, apart from the words in them that are harmless.
    Values,
    /// All of its values, and the steps of its path beyond so many.
    Password {
        safe_steps: usize,
    },
}

impl Wording<'_> {
    /// Messages quote conditions, and a provider's error may hold a secret.
    pub fn text(self, text: impl Display) -> String {
        match self.secrets {
            Secrets::Masked(known) => known.quotes.blank(&text.to_string()).into_owned(),
            Secrets::Shown => text.to_string(),
        }
    }

    pub fn sentence(self, sentence: &Sentence) -> String {
        let mut text = String::new();
        for fragment in &sentence.0 {
            match fragment {
                Fragment::Words(words) => text += &self.text(words),
                Fragment::Quote { sensitivity, path, value } => {
                    let is_masked = matches!(self.secrets, Secrets::Masked(_))
                        && sensitivity.is_secret(path, &value.as_str().into());
                    text += if is_masked { MASKED } else { value };
                }
            }
        }
        text
    }

    pub fn change(self, change: &analysis::Change) -> Change {
        let Difference { path, op, from, to, index, .. } = &change.difference;
        let Rendered { via, is_drawn_name, .. } = change.rendered.clone();
        let hidden = self.hidden(change);
        let masked = hidden != Hidden::Nothing;
        let [old, new] = [from, to].map(|value| value.as_ref().map(lines_of).unwrap_or_default());
        let (mut lines, mut size, mut excerpts) = (Vec::new(), None, Vec::new());
        if *op != Op::Reorder && masked {
            size = Some(size_of_diff(*op, &line_diff(&old, &new)));
            excerpts = match hidden {
                Hidden::Password { .. } => excerpts::of_lines(&old, &new, ChangedWords::Hidden),
                _ => image_urls(change).unwrap_or_else(|| {
                    excerpts::of_lines(&old, &new, ChangedWords::ShownIfHarmless)
                }),
            };
        } else if *op != Op::Reorder && (old.len() > 1 || new.len() > 1) {
            lines = line_diff(&old, &new);
        }
        let path = shown(path, hidden);
        let [from, to] = if masked { [None, None] } else { [from.clone(), to.clone()] };
        let values = if is_drawn_name { [&None; 2] } else { [&from, &to] };
        Change {
            cause: causes::of_change(self.cluster, (&path, op, &size, &excerpts, &via), values),
            path: path.to_string(),
            op: *op,
            from,
            to,
            index: *index,
            masked,
            size,
            excerpts,
            lines,
            only: change.only,
            note: change.note.map(str::to_owned),
            manager: change.writer.clone(),
            via,
            is_drawn_name,
        }
    }

    fn hidden(self, change: &analysis::Change) -> Hidden {
        let Secrets::Masked(known) = self.secrets else { return Hidden::Nothing };
        let analysis::Change { difference, sensitivity, rendered, .. } = change;
        if let Some(safe_steps) = rendered.secret_below {
            return Hidden::Password { safe_steps };
        }
        if *sensitivity == Sensitivity::Core && known.passwords.are_in(difference) {
            return Hidden::Password { safe_steps: difference.path.0.len() };
        }
        if !sensitivity.hides(difference) {
            return Hidden::Nothing;
        }
        if sensitivity.places(difference).iter().any(|place| place.is_password()) {
            return Hidden::Password { safe_steps: difference.path.0.len() };
        }
        Hidden::Values
    }
}

/// The hosts and files of an image's old and new URL, if that is what changes.
fn image_urls(change: &analysis::Change) -> Option<Vec<String>> {
    let difference = &change.difference;
    if !change.sensitivity.places(difference).iter().all(|place| place.holds_image()) {
        return None;
    }
    let mut urls = Vec::new();
    for value in [&difference.from, &difference.to].into_iter().flatten() {
        urls.push(excerpts::of_image_url(value.as_str()?)?);
    }
    urls.dedup();
    Some(vec![urls.join(" → ")])
}

/// With one mask for all the steps that may be made of a password.
fn shown(path: &Path, hidden: Hidden) -> Path {
    match hidden {
        Hidden::Password { safe_steps } if safe_steps < path.0.len() => {
            Path([&path.0[..safe_steps], &[Step::Key(MASKED.to_owned())]].concat())
        }
        _ => path.clone(),
    }
}
