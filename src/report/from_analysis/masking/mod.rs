//! Masks what may be secret. Every changed value, and every text that may quote an object, enters a
//! report through here.

mod excerpts;

use std::fmt::Display;

use super::causes;
use super::lines::{line_diff, lines_of, size_of_diff};
use crate::analysis::{self, ClassOrigin, Fragment, Sentence};
use crate::report::change::Change;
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
pub struct Masker<'a> {
    pub secrets: Secrets<'a>,
    /// The name of the Cluster whose report is being made. It is empty outside any Cluster.
    pub cluster: &'a str,
}

/// How much of a change a report leaves out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hidden {
    Nothing,
    /// The values are left out, apart from the words in them that are harmless.
    Values,
    /// The values are left out entirely, and so is the path after its first `safe_steps` steps.
    Password {
        safe_steps: usize,
    },
}

impl Masker<'_> {
    /// Messages quote conditions, and a provider's error may hold a secret.
    pub fn text(self, text: impl Display) -> String {
        match self.secrets {
            Secrets::Masked(known) => known.quotes.blank(&text.to_string()).into_owned(),
            Secrets::Shown => text.to_string(),
        }
    }

    pub fn optional_text(self, text: &Option<impl Display>) -> Option<String> {
        Some(self.text(text.as_ref()?))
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
        let ClassOrigin { via, is_generated_name, .. } = change.class_origin.clone();
        let hidden = self.hidden(change);
        let masked = hidden != Hidden::Nothing;

        let (mut lines, mut size, mut excerpts) = (Vec::new(), None, Vec::new());
        if *op != Op::Reorder {
            let old = from.as_ref().map(lines_of).unwrap_or_default();
            let new = to.as_ref().map(lines_of).unwrap_or_default();
            if masked {
                size = Some(size_of_diff(*op, &line_diff(&old, &new)));
                excerpts = safe_excerpts(change, hidden, &old, &new);
            } else if old.len() > 1 || new.len() > 1 {
                lines = line_diff(&old, &new);
            }
        }

        let path = safe_path(path, hidden);
        let (from, to) = if masked { (None, None) } else { (from.clone(), to.clone()) };
        // A generated name differs in every Cluster, so it is no part of the cause.
        let values = if is_generated_name { [&None, &None] } else { [&from, &to] };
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
            only: change.cosmetic,
            note: change.note.map(str::to_owned),
            manager: change.writer.clone(),
            via,
            is_generated_name,
        }
    }

    fn hidden(self, change: &analysis::Change) -> Hidden {
        let Secrets::Masked(known) = self.secrets else { return Hidden::Nothing };
        let analysis::Change { difference, sensitivity, class_origin: rendered, .. } = change;
        if let Some(safe_steps) = rendered.secret_below {
            return Hidden::Password { safe_steps };
        }
        if *sensitivity == Sensitivity::Core && known.passwords.appear_in(difference) {
            return Hidden::Password { safe_steps: difference.path.0.len() };
        }
        if !sensitivity.has_secret_in(difference) {
            return Hidden::Nothing;
        }
        if sensitivity.places(difference).iter().any(|place| place.is_password()) {
            return Hidden::Password { safe_steps: difference.path.0.len() };
        }
        Hidden::Values
    }
}

/// Returns what can be shown in place of the masked lines `old` and `new`.
fn safe_excerpts(
    change: &analysis::Change,
    hidden: Hidden,
    old: &[String],
    new: &[String],
) -> Vec<String> {
    if let Hidden::Password { .. } = hidden {
        return excerpts::of_lines(old, new, ChangedWords::Hidden);
    }
    if let Some(urls) = image_urls(change) {
        return vec![urls];
    }
    excerpts::of_lines(old, new, ChangedWords::ShownIfHarmless)
}

/// Returns the host and the file of an image's old and new URL, if such a URL is what changes.
fn image_urls(change: &analysis::Change) -> Option<String> {
    let difference = &change.difference;
    if !change.sensitivity.places(difference).iter().all(|place| place.holds_image()) {
        return None;
    }
    let mut urls = Vec::new();
    for value in difference.from.iter().chain(&difference.to) {
        urls.push(excerpts::of_image_url(value.as_str()?)?);
    }
    urls.dedup();
    Some(urls.join(" → "))
}

/// Puts one mask in place of all the steps of the path that may be made of a password.
fn safe_path(path: &Path, hidden: Hidden) -> Path {
    match hidden {
        Hidden::Password { safe_steps } if safe_steps < path.0.len() => {
            Path([&path.0[..safe_steps], &[Step::Key(MASKED.to_owned())]].concat())
        }
        _ => path.clone(),
    }
}
