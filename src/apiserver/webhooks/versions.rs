//! What several webhooks ask of a Kubernetes version.

use super::request::AdmissionRequest;
use crate::apiserver::refusal::Refusal;
use crate::schema::release::Behavior;
use crate::schema::version::Version;
use crate::tree::opaque;

/// The version at `field` has three numbers. The defaulter has put its `v` in front.
pub fn validate_syntax(request: &AdmissionRequest, field: &str) -> Result<(), Refusal> {
    let Some(text) = request.text(field) else { return Ok(()) };
    if request.is_step_by_step || opaque::is_placeholder(text) {
        return Ok(());
    }
    let bare = text.strip_prefix('v').unwrap_or(text);
    let is_valid = if request.release.has(Behavior::StrictVersions) {
        semver::Version::parse(bare).is_ok()
    } else {
        starts_with_three_numbers(bare)
    };
    if is_valid { Ok(()) } else { Err(Refusal::NotAVersion(text.to_owned())) }
}

/// Upstream: `KubeSemver` in `util/version/version.go` of the older releases, which takes all that
/// follows the patch's first digit for a suffix.
pub fn starts_with_three_numbers(text: &str) -> bool {
    let [major, minor, rest] = text.splitn(3, '.').collect::<Vec<_>>()[..] else { return false };
    let is_number =
        |digits: &str| digits.parse::<u64>().is_ok_and(|number| number.to_string() == digits);
    is_number(major)
        && is_number(minor)
        && rest.starts_with(|first: char| first.is_ascii_digit())
        && rest.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
}

/// A control plane may not skip a minor. Upstream: `validateVersion` in `kubeadmcontrolplane.go`.
pub fn validate_step(request: &AdmissionRequest) -> Result<(), Refusal> {
    if let Some(old) = request.old_text("spec.version")
        && let Some(new) = request.text("spec.version")
        && skips_minor(request, old, new)
    {
        return Err(Refusal::SkipsMinor { old: old.to_owned(), new: new.to_owned() });
    }
    Ok(())
}

pub fn skips_minor(request: &AdmissionRequest, old: &str, new: &str) -> bool {
    let (Some(old), Some(new)) = (Version::parse(old), Version::parse(new)) else { return false };
    !request.is_step_by_step && (new.major, new.minor) > (old.major, old.minor + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn older_releases_take_any_suffix_after_three_numbers() {
        for (text, is_valid) in [
            ("1.32.5", true),
            ("1.32.05", true),
            ("1.32.5_a+b", true),
            ("1.032.5", false),
            ("1.32", false),
            ("1.32.x", false),
            ("1.32.5 ", false),
            ("V1.32.5", false),
        ] {
            assert_eq!(starts_with_three_numbers(text), is_valid, "{text}");
        }
    }
}
