//! Parses JSON into the model's types, or says which field is wrong. It never quotes a value, which
//! may be secret.

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_path_to_error::Segment;

use crate::tree::path::{Path, Step};

/// A field, and what it must be.
pub type WrongField = (Path, String);

/// One of `metadata`, `spec` and `status`. An absent one is empty.
pub fn section<T: DeserializeOwned + Default>(name: &str, json: &[u8]) -> Result<T, String> {
    if json.is_empty() {
        return Ok(T::default());
    }
    // Tracking the path is slow, so it is done only once there is an error to explain.
    serde_json::from_slice(json).or_else(|_| {
        let value = serde_json::from_slice(json).map_err(|error| format!("{name}: {error}"))?;
        traced(name, &value).map_err(|(path, fault)| format!("{path}: {fault}"))
    })
}

pub fn traced<T: DeserializeOwned>(section: &str, value: &Value) -> Result<T, WrongField> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let mut path = Path::dotted(section);
        for segment in error.path() {
            match segment {
                Segment::Seq { index } => path.0.push(Step::Index(*index)),
                Segment::Map { key } => path.0.push(path.entry(key)),
                Segment::Enum { .. } | Segment::Unknown => {}
            }
        }
        (path, demand(error.inner()))
    })
}

/// serde tells what it expected only in its text, so the test below pins each form.
fn demand(error: &serde_json::Error) -> String {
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
    match message.rsplit_once("expected ").map(|(_, wanted)| wanted) {
        Some("u32" | "i64") => "must be a whole number, not below 0".to_owned(),
        Some("a sequence") => "must be a list".to_owned(),
        Some(wanted) if wanted.starts_with("struct ") || wanted == "a map" => {
            "must be an object".to_owned()
        }
        Some(wanted) => format!("must be {wanted}"),
        None => "is not valid".to_owned(),
    }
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
            (json!({"replicas": "s3cr3t"}), "spec.replicas must be a whole number, not below 0"),
            (json!({"replicas": -1}), "spec.replicas must be a whole number, not below 0"),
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
            let (path, demand) = traced::<GroupSpec>("spec", &spec).unwrap_err();
            assert_eq!(format!("{path} {demand}"), expected);
        }
        let (_, demand) = traced::<DrainBehavior>("behavior", &json!("s3cr3t")).unwrap_err();
        assert_eq!(demand, "must be one of `Drain`, `Skip`, `WaitCompleted`");
    }
}
