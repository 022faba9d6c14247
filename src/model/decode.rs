//! Parses JSON into the model's types, or says which field is wrong. It never quotes a value, which
//! may be secret.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::tree::path::{Path, Step};

/// The path of a field, and a phrase that says what it must be.
pub type WrongField = (Path, String);

/// Parses an object's `metadata`, `spec` or `status`. An absent section is empty.
pub fn section<T: DeserializeOwned + Default>(name: &str, json: &[u8]) -> Result<T, String> {
    if json.is_empty() {
        return Ok(T::default());
    }
    if let Ok(parsed) = serde_json::from_slice(json) {
        return Ok(parsed);
    }
    // Tracking the path is slow, so it is done only once there is an error to explain.
    let value = serde_json::from_slice(json).map_err(|error| format!("{name}: {error}"))?;
    with_error_path(name, &value).map_err(|(path, requirement)| format!("{path}: {requirement}"))
}

/// Parses `value`, which is an object's `section`, and names the wrong field if that fails.
pub fn with_error_path<T: DeserializeOwned>(section: &str, value: &Value) -> Result<T, WrongField> {
    let error = match serde_path_to_error::deserialize(value) {
        Ok(parsed) => return Ok(parsed),
        Err(error) => error,
    };
    let mut path = Path::dotted(section);
    for segment in error.path() {
        match segment {
            Segment::Seq { index } => path.0.push(Step::Index(*index)),
            Segment::Map { key } => path.0.push(path.entry(key)),
            Segment::Enum { .. } | Segment::Unknown => {}
        }
    }
    Err((path, requirement(error.inner())))
}

/// serde says what it expected only in the text of its error, so the test below pins each form.
fn requirement(error: &serde_json::Error) -> String {
    let message = error.to_string();
    if message.starts_with("missing field") {
        return message;
    }
    if message.starts_with("failed to parse")
        || message.starts_with("failed to find")
        || message.contains("datetime")
    {
        return "must be an RFC 3339 time".to_owned();
    }
    let Some((_, expected)) = message.rsplit_once("expected ") else {
        return "is not valid".to_owned();
    };
    let expected = match expected {
        "u32" | "i64" => "a whole number, 0 or more",
        "a sequence" => "a list",
        "a map" => "an object",
        _ if expected.starts_with("struct ") => "an object",
        _ => expected,
    };
    format!("must be {expected}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::DrainBehavior;
    use crate::model::GroupSpec;

    #[test]
    fn a_wrong_field_is_named_with_what_belongs_there_and_without_its_value() {
        for (spec, expected) in [
            (json!({"replicas": "s3cr3t"}), "spec.replicas must be a whole number, 0 or more"),
            (json!({"replicas": -1}), "spec.replicas must be a whole number, 0 or more"),
            (json!({"paused": "s3cr3t"}), "spec.paused must be a boolean"),
            (json!({"version": 1.3}), "spec.version must be a string"),
            (json!({"rollout": "s3cr3t"}), "spec.rollout must be an object"),
            (
                json!({"rollout": {"after": "s3cr3t"}}),
                "spec.rollout.after must be an RFC 3339 time",
            ),
            (
                json!({"rollout": {"after": "2026-12-25"}}),
                "spec.rollout.after must be an RFC 3339 time",
            ),
            (json!({"rollout": {"after": 7}}), "spec.rollout.after must be a timestamp string"),
            (
                json!({"template": {"spec": {"taints": "s3cr3t"}}}),
                "spec.template.spec.taints must be a list",
            ),
        ] {
            let (path, requirement) = with_error_path::<GroupSpec>("spec", &spec).unwrap_err();
            assert_eq!(format!("{path} {requirement}"), expected);
        }
        let (_, requirement) =
            with_error_path::<DrainBehavior>("behavior", &json!("s3cr3t")).unwrap_err();
        assert_eq!(requirement, "must be one of `Drain`, `Skip`, `WaitCompleted`");
    }
}
