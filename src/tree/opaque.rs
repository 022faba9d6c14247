//! Values that stand in for others.

use serde_json::Value;

const MASKED_PREFIX: &str = "masked:";
const MASKED_DIGITS: usize = 32;
/// Digests without these first digits are from release f42745d, which masked some things whole
/// that rules read.
const RULE_DIGITS: &str = "00000002";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    /// Replaced by `snapshot`. Two of one snapshot are equal exactly when their originals are.
    Masked,
    /// Encrypted by SOPS.
    Encrypted,
}

pub fn of(text: &str) -> Option<Opaque> {
    let is_digest = |digits: &str| digits.len() == MASKED_DIGITS && is_hex(digits);
    if text.strip_prefix(MASKED_PREFIX).is_some_and(is_digest) {
        return Some(Opaque::Masked);
    }
    (text.starts_with("ENC[") && text.trim_end().ends_with(']')).then_some(Opaque::Encrypted)
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Whether `value` is opaque, or holds something that is.
pub fn is_in(value: &Value) -> bool {
    match value {
        Value::String(text) => of(text).is_some(),
        Value::Array(list) => list.iter().any(is_in),
        Value::Object(fields) => {
            fields.iter().any(|(name, field)| of(name).is_some() || is_in(field))
        }
        _ => false,
    }
}

/// What a snapshot holds in place of the value that has this digest.
pub fn masked(digest: &[u8]) -> String {
    let bytes = digest.iter().take((MASKED_DIGITS - RULE_DIGITS.len()) / 2);
    let digits: String = bytes.map(|byte| format!("{byte:02x}")).collect();
    format!("{MASKED_PREFIX}{RULE_DIGITS}{digits}")
}

/// `text` with each digest in it written as an encrypted value, which equals nothing for certain.
pub fn as_encrypted(text: &str) -> String {
    let mut parts = text.split(MASKED_PREFIX);
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |all, part| match part.split_at_checked(MASKED_DIGITS) {
        Some((digits, rest)) if is_hex(digits) => all + "ENC[" + digits + "]" + rest,
        _ => all + MASKED_PREFIX + part,
    })
}

pub fn is_masked_by_first_rule(text: &str) -> bool {
    of(text) == Some(Opaque::Masked) && !text[MASKED_PREFIX.len()..].starts_with(RULE_DIGITS)
}

/// Whether a version or a name is not yet what the server would get. Elsewhere `${VAR}` is usually
/// shell.
pub fn is_placeholder(text: &str) -> bool {
    text.contains("${") || of(text) == Some(Opaque::Encrypted)
}

/// Whether the placeholder `pattern` could turn out to be `name`.
pub fn could_become(pattern: &str, name: &str) -> bool {
    match (pattern.split_once("${"), pattern.rsplit_once('}')) {
        (Some((before, _)), Some((_, after))) => name.starts_with(before) && name.ends_with(after),
        _ => is_placeholder(pattern) || pattern == name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stand_in_is_known_by_its_whole_shape() {
        let digest = masked(&[0xab; 32]);
        let rows = [
            (digest.as_str(), Some(Opaque::Masked), false),
            ("masked:0123456789abcdef0123456789abcdef", Some(Opaque::Masked), true),
            ("masked:0123456789abcdef", None, false),
            ("masked:0123456789abcdef0123456789abcdeg", None, false),
            ("ENC[AES256_GCM,data:YQ==,type:str]\n", Some(Opaque::Encrypted), false),
            ("ENC[open", None, false),
            ("", None, false),
        ];
        for (text, opaque, is_of_first_rule) in rows {
            assert_eq!(
                (of(text), is_masked_by_first_rule(text)),
                (opaque, is_of_first_rule),
                "{text}"
            );
        }
    }

    #[test]
    fn a_placeholder_could_become_what_fits_around_it() {
        let rows = [
            ("prod", "prod", true),
            ("prod", "test", false),
            ("${NAME}-md", "prod-md", true),
            ("${NAME}-md", "prod-cp", false),
            ("a-${B}-${C}", "a-1-2", true),
            ("a-${B}", "b-1", false),
            ("ENC[a]", "prod", true),
        ];
        for (pattern, name, could) in rows {
            assert_eq!(could_become(pattern, name), could, "{pattern} and {name}");
        }
    }
}
