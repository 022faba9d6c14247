//! A version that is raised without its machine image. The new Machines then run the old kubelet,
//! or fail to join.

use serde_json::Value;

use super::attribution::reach::ReachedField;
use crate::analysis::{Code, Finding, ReasonCode, Subject};
use crate::model::Cluster;
use crate::rules::FieldRole;
use crate::schema::kinds;
use crate::schema::references::Reference;
use crate::schema::version::Version;
use crate::tree::lists;
use crate::tree::path::Path;

pub fn findings(cluster: &Cluster, fields: &[ReachedField]) -> Vec<Finding> {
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
        let Some(raise) = Raise::of(field) else { continue };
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
fn in_variables(cluster: &Cluster, after: &Value, raise: &Raise) -> Option<Finding> {
    let is_in_variable = |path: &Path| path.has_field("variables");
    let topology = &after["spec"]["topology"];
    let path = raise.find(&mut Path::dotted("spec.topology"), topology, &is_in_variable)?;
    Some(raise.finding(Subject::Cluster, &cluster.reference(), &path))
}

fn in_template(cluster: &Cluster, group: &Reference, raise: &Raise) -> Option<Finding> {
    let spec = cluster.groups.iter().find(|it| it.reference == *group)?.spec()?;
    let template = spec.template.spec.infrastructure_ref.as_ref()?;
    let path = raise.find(
        &mut Path::dotted("spec"),
        &cluster.provider_object(template).found()?.spec().ok()?,
        &|_| true,
    )?;
    Some(raise.finding(Subject::Group(group.clone()), template, &path))
}

struct Raise {
    old: Version,
    new: Version,
}

impl Raise {
    fn of(ReachedField { edit, .. }: &ReachedField) -> Option<Self> {
        let parse = |value: &Option<Value>| Version::parse(value.as_ref()?.as_str()?);
        let (old, new) = (parse(&edit.difference.from)?, parse(&edit.difference.to)?);
        (old < new).then_some(Self { old, new })
    }

    /// The first text below `value` that names the old version and not the new.
    fn find(
        &self,
        path: &mut Path,
        value: &Value,
        counts: &impl Fn(&Path) -> bool,
    ) -> Option<Path> {
        match value {
            Value::Object(fields) => fields.iter().find_map(|(name, it)| {
                path.within(path.entry(name), |path| self.find(path, it, counts))
            }),
            Value::Array(list) => (lists::steps(path, list).into_iter().zip(list))
                .find_map(|(step, it)| path.within(step, |path| self.find(path, it, counts))),
            Value::String(text) => (counts(path) && self.is_stale(text)).then(|| path.clone()),
            _ => None,
        }
    }

    fn is_stale(&self, text: &str) -> bool {
        let named = versions_in(text);
        let is_old = |it: &Version| {
            if self.old.minor == self.new.minor {
                *it == self.old
            } else {
                it.minor == self.old.minor
            }
        };
        named.iter().any(is_old) && !named.iter().any(|it| it.agrees_with(self.new))
    }

    fn finding(&self, subject: Subject, object: &Reference, path: &Path) -> Finding {
        let raised = subject.group().map_or("The topology".to_owned(), Reference::to_string);
        let says = format!(
            "{raised} goes to v1.{}, and {path} of {object} still names the old version. New Machines would get that \
             image, and with it the old kubelet and kubeadm.",
            self.new
                .patch
                .map_or(self.new.minor.to_string(), |patch| format!("{}.{patch}", self.new.minor)),
        );
        Finding::new(Code::StaleImage, subject, says).about(object).showing((self.old, self.new))
    }
}

/// The Kubernetes versions in a name, spelt `v1.32.3`, `1-32-3` or `1.32`. An address or a quantity
/// has none.
fn versions_in(text: &str) -> Vec<Version> {
    let version_at = |at: usize| {
        let (before, rest) = text.split_at(at);
        let separator = rest[1..].chars().next().filter(|it| ".-_".contains(*it))?;
        let continues_number = |before: &str| before.ends_with(|it: char| it.is_ascii_digit());
        if continues_number(before) || before.strip_suffix('.').is_some_and(continues_number) {
            return None;
        }
        let end =
            rest.find(|it: char| !it.is_ascii_digit() && it != separator).unwrap_or(rest.len());
        let numbers: Vec<u32> =
            rest[..end].split(separator).map_while(|digits| digits.parse().ok()).collect();
        let has_unit = continues_number(&rest[..end])
            && rest[end..].starts_with(|it: char| it.is_ascii_alphabetic());
        match numbers[..] {
            [1, _] if has_unit => None,
            [1, _, _, _, ..] if separator == '.' => None,
            [1, minor, ref rest @ ..] => Some(Version {
                major: 1,
                minor,
                patch: rest.first().copied().filter(|it| *it < 100),
            }),
            _ => None,
        }
    };
    text.match_indices('1').filter_map(|(at, _)| version_at(at)).collect()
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
            let [old, new] = ["v1.32.3", new].map(|it| Version::parse(it).unwrap());
            assert_eq!(Raise { old, new }.is_stale(text), is_stale, "{text}");
        }
    }
}
