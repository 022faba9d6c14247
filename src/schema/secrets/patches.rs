//! A JSON patch's value is judged as the place that its path names.

use super::names::Meaning;
use super::place::Place;
use crate::tree::surroundings::Fields;

/// The place that `field` is written to, if it is the value of a patch. `root` is the object that is patched.
pub fn target(root: Place, field: &str, siblings: &Fields) -> Option<Place> {
    if !matches!(field, "value" | "valueFrom") || !siblings.contains_key("op") {
        return None;
    }
    let pointer = siblings.get("path")?.as_str()?;
    let (mut place, mut is_element) = (root, false);
    for segment in pointer.split('/').filter(|segment| !segment.is_empty()) {
        place = match segment {
            index if is_index(index) => place.element(),
            // The name of this flag or variable is not in the patch, so it may be any.
            "value" if is_element => place.named(Meaning::Credential),
            name => place.field(&name.replace("~1", "/").replace("~0", "~"), &Fields::new()),
        };
        is_element = is_index(segment);
    }
    Some(place)
}

fn is_index(segment: &str) -> bool {
    segment == "-" || segment.bytes().all(|byte| byte.is_ascii_digit())
}
