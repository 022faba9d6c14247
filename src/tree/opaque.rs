//! Values that stand in for others.

pub const MASKED_PREFIX: &str = "masked:";
pub const MASKED_DIGITS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    /// Replaced by `snapshot`. Two of one snapshot are equal exactly when their originals are.
    Masked,
    /// Encrypted by SOPS.
    Encrypted,
}

pub fn of(text: &str) -> Option<Opaque> {
    let is_digest = |digits: &str| digits.len() == MASKED_DIGITS && digits.bytes().all(|b| b.is_ascii_hexdigit());
    if text.strip_prefix(MASKED_PREFIX).is_some_and(is_digest) {
        return Some(Opaque::Masked);
    }
    (text.starts_with("ENC[") && text.trim_end().ends_with(']')).then_some(Opaque::Encrypted)
}

/// Whether a version or a name is not yet what the server would get. Elsewhere `${VAR}` is usually shell.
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
