//! Finds a version that is raised without its machine image. The new Machines would then run the
//! old kubelet, or fail to join.

use serde_json::Value;

use super::attribution::affected::AttributedField;
use crate::analysis::{Code, Finding, ReasonCode, Subject};
use crate::model::Cluster;
use crate::rules::FieldRole;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::schema::version::Version;
use crate::tree::lists;
use crate::tree::path::Path;

pub fn findings(cluster: &Cluster, fields: &[AttributedField]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for field in fields.iter().filter(|field| field.is_stored()) {
        let mut groups = Vec::new();
        for (group, target) in &field.groups {
            if target.role() == Some(FieldRole::Compared(ReasonCode::Version)) {
                groups.push(group);
            }
        }
        if groups.is_empty() {
            continue;
        }
        let Some(raise) = VersionRaise::of(field) else { continue };
        if field.write().object.kind == kinds::CLUSTER {
            findings.extend(in_variables(cluster, &field.write().after, &raise));
            continue;
        }
        for group in groups {
            findings.extend(in_template(cluster, group, &raise));
        }
    }
    findings
}

/// A ClusterClass may pick the image by the version, so only a variable can be known to be stale.
fn in_variables(cluster: &Cluster, after: &Value, raise: &VersionRaise) -> Option<Finding> {
    let topology = &after["spec"]["topology"];
    let path = raise.find_stale(&mut Path::dotted("spec.topology"), topology, Some("variables"))?;
    Some(raise.finding(Subject::Cluster, &cluster.reference(), &path))
}

fn in_template(cluster: &Cluster, reference: &Reference, raise: &VersionRaise) -> Option<Finding> {
    let group = cluster.groups.iter().find(|group| group.reference == *reference)?;
    let template = group.spec()?.template.spec.infrastructure_ref.as_ref()?;
    let spec = cluster.provider_object(template).found()?.spec().ok()?;
    let path = raise.find_stale(&mut Path::dotted("spec"), &spec, None)?;
    Some(raise.finding(Subject::Group(reference.clone()), template, &path))
}

struct VersionRaise {
    old: Version,
    new: Version,
}

impl VersionRaise {
    fn of(field: &AttributedField) -> Option<Self> {
        let difference = &field.edit.difference;
        let old = Version::parse(difference.from.as_ref()?.as_str()?)?;
        let new = Version::parse(difference.to.as_ref()?.as_str()?)?;
        if old < new { Some(Self { old, new }) } else { None }
    }

    /// Returns the path of the first text in `value` that names the old version and not the new
    /// one. With `only_below`, only the texts below a field of that name count.
    fn find_stale(&self, path: &mut Path, value: &Value, only_below: Option<&str>) -> Option<Path> {
        match value {
            Value::Object(fields) => fields.iter().find_map(|(name, field)| {
                path.within(path.entry(name), |path| self.find_stale(path, field, only_below))
            }),
            Value::Array(list) => {
                for (step, element) in lists::steps(path, list).into_iter().zip(list) {
                    let found =
                        path.within(step, |path| self.find_stale(path, element, only_below));
                    if found.is_some() {
                        return found;
                    }
                }
                None
            }
            Value::String(text) => {
                let counts = only_below.is_none_or(|field| path.has_field(field));
                if counts && self.is_stale(text) { Some(path.clone()) } else { None }
            }
            _ => None,
        }
    }

    fn is_stale(&self, text: &str) -> bool {
        let named = versions_in(text);
        if named.iter().any(|version| version.agrees_with(self.new)) {
            return false;
        }
        if self.old.minor == self.new.minor {
            return named.contains(&self.old);
        }
        named.iter().any(|version| version.minor == self.old.minor)
    }

    fn finding(&self, subject: Subject, object: &Reference, path: &Path) -> Finding {
        let raised = subject.group().map_or("The topology".to_owned(), Reference::to_string);
        let new_version = match self.new.patch {
            Some(patch) => format!("v1.{}.{patch}", self.new.minor),
            None => format!("v1.{}", self.new.minor),
        };
        let message = format!(
            "{raised} would go to {new_version}, and {path} of {object} still names the old \
             version. New Machines would get that image, and with it the old kubelet and kubeadm."
        );
        Finding::new(Code::StaleImage, subject, message)
            .about(object)
            .with_values((self.old, self.new))
    }
}

/// Lists the Kubernetes versions in a name, spelt `v1.32.3`, `1-32-3` or `1.32`.
fn versions_in(text: &str) -> Vec<Version> {
    text.match_indices('1').filter_map(|(at, _)| version_at(text, at)).collect()
}

/// Reads the version that starts with the `1` at byte `at`. An IP address or a quantity is none.
fn version_at(text: &str, at: usize) -> Option<Version> {
    let (before, rest) = text.split_at(at);
    let separator = rest[1..].chars().next()?;
    let continues_number = ends_with_digit(before.strip_suffix('.').unwrap_or(before));
    if !".-_".contains(separator) || continues_number {
        return None;
    }
    let end = rest.find(|c: char| !c.is_ascii_digit() && c != separator).unwrap_or(rest.len());
    let (digits, after) = rest.split_at(end);
    let numbers: Vec<u32> = digits.split(separator).map_while(|part| part.parse().ok()).collect();
    let has_unit = ends_with_digit(digits) && after.starts_with(|c: char| c.is_ascii_alphabetic());
    match numbers[..] {
        [1, _] if has_unit => None,
        [1, _, _, _, ..] if separator == '.' => None,
        [1, minor, patch, ..] if patch < 100 => {
            Some(Version { major: 1, minor, patch: Some(patch) })
        }
        // A larger third number is no patch, but a date or a build.
        [1, minor, ..] => Some(Version { major: 1, minor, patch: None }),
        _ => None,
    }
}

fn ends_with_digit(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_stale_if_it_has_the_old_version_in_any_spelling() {
        for (text, new, is_stale) in [
            ("ubuntu-2204-kube-v1.32.3", "v1.33.1", true),
            ("ubuntu-2204-kube-v1.32.3", "v1.32.4", true),
            ("ubuntu-24.04-k8s-1-32-3-20260101", "v1.32.4", true),
            ("images/kube_1_32.qcow2", "v1.33.1", true),
            ("kindest/node:v1.32.0", "v1.33.1", true),
            ("kube-1.32", "v1.32.4", false),
            ("kube-v1.33.1", "v1.33.1", false),
            ("from-1.32.3-to-1.33.1", "v1.33.1", false),
            ("10.1.32.3", "v1.33.1", false),
            ("1.32.3.0/24", "v1.33.1", false),
            ("21.32.3", "v1.33.1", false),
            ("1.32Gi", "v1.33.1", false),
            ("ami-0132", "v1.33.1", false),
        ] {
            let [old, new] = ["v1.32.3", new].map(|text| Version::parse(text).unwrap());
            assert_eq!(VersionRaise { old, new }.is_stale(text), is_stale, "{text}");
        }
    }
}
