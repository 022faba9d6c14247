//! A JSON patch's value is judged as the place that its path names.

use super::names::Meaning;
use super::place::Place;
use crate::tree::surroundings::Fields;

/// The place that `field` is written to, if it is the value of a patch. `root` is the object that
/// is patched.
pub fn target(root: Place, field: &str, siblings: &Fields) -> Option<Place> {
    if !matches!(field, "value" | "valueFrom") || !siblings.contains_key("op") {
        return None;
    }
    let pointer = siblings.get("path")?.as_str()?;
    let segments = pointer.split('/').filter(|segment| !segment.is_empty());
    Some(segments.clone().zip([""].into_iter().chain(segments)).fold(root, follow))
}

fn follow(place: Place, (segment, before): (&str, &str)) -> Place {
    if is_index(segment) {
        return place.element();
    }
    // The name of this flag or variable is not in the patch, so it may be any.
    if segment == "value" && is_index(before) {
        return place.named(Meaning::Credential);
    }
    place.field(&segment.replace("~1", "/").replace("~0", "~"), &Fields::new())
}

fn is_index(segment: &str) -> bool {
    segment == "-" || segment.parse::<usize>().is_ok()
}
