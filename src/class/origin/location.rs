//! Where in a template a patch writes, and how that relates to the path of a difference.
//!
//! A location is the list of field names that lead from the template's `spec.template.spec` to what
//! is written. It ends at the first list, because an index means nothing once the list changes.

use serde_json::Value;

use crate::schema::secrets::scalars;
use crate::tree::path::{Path, Step};
use crate::tree::{json, lists};

/// A template has the spec of the objects that are made from it at this path.
const TEMPLATE_CONTENT: [&str; 3] = ["spec", "template", "spec"];

/// The location of the field at `path`, which starts at the top of a template.
pub fn of_path(path: &Path) -> Vec<String> {
    below_template_content(path.0.iter().filter_map(Step::name).map(str::to_owned).collect())
}

/// The location that a JSON patch with this `pointer` writes to, and what stands there if the patch
/// writes `value`. That is None where the patch removes something, or writes inside a list element.
pub fn of_pointer(pointer: &str, value: Option<&Value>) -> (Vec<String>, Option<Value>) {
    let segments = Vec::from_iter(pointer.split('/').skip(1));
    let first_index = segments.iter().position(|segment| is_index(segment));
    let (names, from_index) = segments.split_at(first_index.unwrap_or(segments.len()));
    let written = match (value, from_index) {
        (None | Some(Value::Null), _) => None,
        (Some(value), []) => Some(value.clone()),
        (Some(element), [_index]) => Some(Value::Array(vec![element.clone()])),
        (Some(_), _) => None,
    };
    let names = names.iter().map(|name| name.replace("~1", "/").replace("~0", "~"));
    (below_template_content(names.collect()), written)
}

fn is_index(segment: &str) -> bool {
    segment == "-" || segment.parse::<usize>().is_ok()
}

fn below_template_content(mut names: Vec<String>) -> Vec<String> {
    let pairs = TEMPLATE_CONTENT.iter().zip(&names);
    let prefix_length = pairs.take_while(|(expected, name)| *expected == name).count();
    names.split_off(prefix_length)
}

/// If `location` is above, at or below `path`, returns the steps of `path` that go on below it.
/// `path` is one in a template, or in the config of a control plane.
pub fn steps_below<'a>(location: &[String], path: &'a Path) -> Option<&'a [Step]> {
    let pairs = TEMPLATE_CONTENT.iter().zip(&path.0);
    let prefix_length = pairs.take_while(|(expected, step)| step.name() == Some(expected)).count();
    let steps = &path.0[prefix_length..];
    let location = match location {
        [first, in_config @ ..] if first == "kubeadmConfigSpec" => in_config,
        _ => location,
    };
    for (name, step) in location.iter().zip(steps) {
        if step.name().is_some_and(|step_name| !is_same_field(name, step_name)) {
            return None;
        }
    }
    Some(steps.get(location.len()..).unwrap_or_default())
}

/// What `value` holds at `steps`. The search ends early at an index or a scalar, since the path of
/// a command-line flag ends at its list element and not at its `value`.
pub fn value_at<'a>(value: &'a Value, steps: &[Step]) -> Option<&'a Value> {
    let [step, rest @ ..] = steps else { return Some(value) };
    let Some(name) = step.name() else { return Some(value) };
    match value {
        Value::Object(fields) => {
            for (field_name, field) in fields {
                if is_same_field(field_name, name)
                    && let Some(found) = value_at(field, rest)
                {
                    return Some(found);
                }
            }
            None
        }
        Value::Array(elements) => {
            for element in elements {
                if scalars(element).iter().any(|scalar| *scalar == lists::unnumbered(name))
                    && let Some(found) = value_at(element, rest)
                {
                    return Some(found);
                }
            }
            None
        }
        _ => Some(value),
    }
}

/// The init and the join configuration count as one field. The first Machine of a control plane is
/// reported to differ in its init configuration, whichever of the two was edited.
fn is_same_field(left: &str, right: &str) -> bool {
    const INIT_AND_JOIN: [&str; 2] = ["initConfiguration", "joinConfiguration"];
    left == right || (INIT_AND_JOIN.contains(&left) && INIT_AND_JOIN.contains(&right))
}

/// What stands at `location` in `spec`, which is that of a template or of an object made from one.
pub fn values_in<'a>(spec: &'a Value, location: &[String]) -> Vec<&'a Value> {
    let content = json::get(spec, "template.spec").unwrap_or(spec);
    let mut found = Vec::from_iter(follow(content, location));
    // A Machine's own config has at its top what a control plane has in `kubeadmConfigSpec`.
    if let [first, in_config @ ..] = location
        && first.ends_with("ConfigSpec")
    {
        found.extend(follow(content, in_config));
    }
    found
}

fn follow<'a>(mut value: &'a Value, names: &[String]) -> Option<&'a Value> {
    for name in names {
        value = value.get(name)?;
    }
    Some(value)
}
