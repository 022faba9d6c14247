//! Handles variables whose values are not among the manifests. The stored object has the values
//! that Flux substituted last time, and Flux may or may not substitute the same next time.

use serde_json::Value;

use super::envsubst::{self, Piece};
use crate::analysis::PlanKind;
use crate::apiserver::{Manifest, manifest};
use crate::schema::convert;
use crate::tree::diff::Difference;
use crate::tree::path::{Path, Step};

/// Returns the manifest with the stored text in each field whose own text may expand to that, and
/// the fields in which a variable decides whether it does. Returns None where there is no such
/// field.
pub fn keep_stored_texts(
    manifest: &Manifest,
    stored: &Value,
    kind: PlanKind,
) -> Option<(Manifest, Vec<Difference>)> {
    if manifest.flux.as_ref().is_some_and(|build| build.is_substituted) {
        return None;
    }
    let mut stored = stored.clone();
    if let Some(api) = manifest.object.api() {
        convert::object(&manifest.object.kind, &mut stored, api, None);
    }
    let mut texts =
        UnresolvedTexts { is_stored_as_written: kind == PlanKind::Base, unknown: Vec::new() };
    let mut value = manifest.value.clone();
    texts.visit(&mut Path::default(), &mut value, &stored);
    if value == manifest.value {
        return None;
    }
    Some((Manifest { value, ..manifest.clone() }, texts.unknown))
}

struct UnresolvedTexts {
    /// The stored object was made from a base, whose variables were not substituted either.
    is_stored_as_written: bool,
    unknown: Vec<Difference>,
}

impl UnresolvedTexts {
    fn visit(&mut self, path: &mut Path, value: &mut Value, stored: &Value) {
        match value {
            Value::Object(fields) => {
                for (name, field) in fields {
                    path.within(path.entry(name), |path| self.visit(path, field, &stored[name]));
                }
            }
            Value::Array(list) => {
                let counterparts = manifest::counterparts(path, list, Some(stored));
                for (at, (step, mut counterpart)) in counterparts.into_iter().enumerate() {
                    // A name with a variable in it matches no stored name, so the position decides.
                    let has_variable = matches!(&step, Step::Key(name) if name.contains('$'));
                    if counterpart.is_none() && has_variable {
                        counterpart = stored.get(at);
                    }
                    if let Some(stored) = counterpart {
                        path.within(step, |path| self.visit(path, &mut list[at], stored));
                    }
                }
            }
            Value::String(written) => {
                if let Some(stored) = stored.as_str() {
                    self.compare(path, written, stored);
                }
            }
            _ => {}
        }
    }

    fn compare(&mut self, path: &Path, written: &mut String, stored: &str) {
        if written == stored {
            return;
        }
        let was_variable = self.is_stored_as_written && may_turn_into(stored, written);
        if !may_turn_into(written, stored) && !was_variable {
            return;
        }
        if was_variable || expressions(written).next().is_some() {
            self.unknown.push(Difference::new(path.clone(), None, Some(written.as_str().into())));
        }
        stored.clone_into(written);
    }
}

fn expressions(text: &str) -> impl Iterator<Item = &str> {
    envsubst::pieces(text).into_iter().filter_map(|piece| match piece {
        Piece::Expression(expression) => Some(expression),
        Piece::Text(_) | Piece::EscapedDollar => None,
    })
}

/// Whether some values of its variables make `written` into `text`.
fn may_turn_into(written: &str, text: &str) -> bool {
    // A text that still has the first variable was not substituted, so the variable is a shell's.
    if expressions(written).next().is_some_and(|first| text.contains(first)) {
        return false;
    }
    // The stored text must have the fixed parts that lie before, between and after the variables.
    let (mut parts, mut last) = (Vec::new(), String::new());
    for piece in envsubst::pieces(written) {
        match piece {
            Piece::Text(text) => last.push_str(text),
            Piece::EscapedDollar => last.push('$'),
            Piece::Expression(_) => parts.push(std::mem::take(&mut last)),
        }
    }
    let Some((first, middle)) = parts.split_first() else { return last == text };
    let Some(mut rest) = text.strip_prefix(first) else { return false };
    for part in middle {
        let Some((_, after)) = rest.split_once(part) else { return false };
        rest = after;
    }
    rest.ends_with(&last)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_may_turn_into_what_fits_around_its_variables() {
        for (written, text, expected) in [
            ("api.${DOMAIN}", "api.example.com", true),
            ("api.${DOMAIN}", "www.example.com", false),
            ("${A}-${B}-x", "1-2-x", true),
            ("a${A}a", "a", false),
            ("echo $${HOME}", "echo ${HOME}", true),
            ("echo $${HOME}", "echo /root", false),
            ("echo ${HOME}", "echo ${HOME} again", false),
            ("plain", "other", false),
        ] {
            assert_eq!(may_turn_into(written, text), expected, "{written} and {text}");
        }
    }
}
