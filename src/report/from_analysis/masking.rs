//! Every changed value, and every text that may quote an object, enters a report through here.

use std::fmt::Display;

use serde_json::Value;

use super::causes;
use super::lines::{line_diff, lines_of, size};
use crate::analysis::{self, Fragment, Rendered, Sentence};
use crate::report::Change;
use crate::schema::secrets;
use crate::tree::diff::{Difference, Op};
use crate::tree::path::{Path, Step};

const MASKED: &str = "***";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrets {
    Masked,
    Shown,
}

#[derive(Clone, Copy)]
pub struct Wording<'a> {
    pub secrets: Secrets,
    /// The name of the Cluster at hand. Empty outside any.
    pub cluster: &'a str,
}

impl Wording<'_> {
    /// Messages quote conditions, and a provider's error may hold a credential.
    pub fn text(self, text: impl Display) -> String {
        match self.secrets {
            Secrets::Masked => secrets::redact(&text.to_string()).into_owned(),
            Secrets::Shown => text.to_string(),
        }
    }

    pub fn sentence(self, sentence: &Sentence) -> String {
        let words = |fragment: &Fragment| match fragment {
            Fragment::Words(words) => self.text(words),
            Fragment::Quote { sensitivity, path, value } => {
                let is_masked = self.secrets == Secrets::Masked
                    && sensitivity.is_secret(path, &value.as_str().into());
                if is_masked { MASKED.to_owned() } else { value.clone() }
            }
        };
        sentence.0.iter().map(words).collect()
    }

    pub fn change(self, change: &analysis::Change) -> Change {
        let Difference { path, op, from, to, index, .. } = &change.difference;
        let Rendered { via, secret_below, is_drawn_name } = change.rendered.clone();
        let secret_below = secret_below.filter(|_| self.secrets == Secrets::Masked);
        let masked = secret_below.is_some()
            || self.secrets == Secrets::Masked && change.sensitivity.hides(&change.difference);
        let path = &shown(path, secret_below);
        let [old, new] = [from, to].map(|value| value.as_ref().map(lines_of).unwrap_or_default());
        let is_diffed = *op != Op::Reorder && (masked || old.len() > 1 || new.len() > 1);
        let lines = if is_diffed { line_diff(&old, &new) } else { Vec::new() };
        let size = (masked && is_diffed).then(|| size(*op, &lines));
        let [from, to]: [Option<Value>; 2] =
            if masked { [None, None] } else { [from.clone(), to.clone()] };
        Change {
            cause: causes::of_change(
                self.cluster,
                (path, op, &size, &via),
                if is_drawn_name { [&None; 2] } else { [&from, &to] },
            ),
            path: path.to_string(),
            op: *op,
            from,
            to,
            index: *index,
            masked,
            size,
            lines: if masked { Vec::new() } else { lines },
            only: change.only,
            note: change.note.map(str::to_owned),
            manager: change.writer.clone(),
            via,
            is_drawn_name,
        }
    }
}

/// With one mask for all its steps from `secret_below` on.
fn shown(path: &Path, secret_below: Option<usize>) -> Path {
    match secret_below.filter(|depth| *depth < path.0.len()) {
        Some(depth) => Path([&path.0[..depth], &[Step::Key(MASKED.to_owned())]].concat()),
        None => path.clone(),
    }
}
