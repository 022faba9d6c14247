//! Commands to suggest. Every word is quoted, so nothing from a cluster takes effect in a shell.

use super::context::{Context, Options};
use crate::model::{ControllerKind, Group};
use crate::schema::keys;
use crate::schema::kinds::{self, GroupKind};
use crate::schema::providers::Provider;
use crate::schema::references::Reference;
use crate::store::Right;

pub fn kubectl<'a>(options: &'a Options, words: impl IntoIterator<Item = &'a str>) -> String {
    with_flags(&options.kubectl_flags, words)
}

/// Asks the server whether the user that `flags` name has a right.
pub fn can_i(flags: &[String], right: &Right) -> String {
    let resource = right.kind.resource();
    let place = right.namespace.as_deref().map_or(vec!["-A"], |namespace| vec!["-n", namespace]);
    with_flags(
        flags,
        ["auth", "can-i", right.verb.name(), resource.trim_start_matches('-')]
            .into_iter()
            .chain(place),
    )
}

fn with_flags<'a>(flags: &'a [String], words: impl IntoIterator<Item = &'a str>) -> String {
    let flags = flags.iter().map(String::as_str);
    ["kubectl"].into_iter().chain(flags).chain(words).map(quoted).collect::<Vec<_>>().join(" ")
}

pub fn quoted(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=,:".contains(c))
    {
        return word.to_owned();
    }
    // A terminal acts on control characters even between quotes, and no valid name has one.
    let printable: String = word
        .chars()
        .map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c })
        .collect();
    format!("'{}'", printable.replace('\'', r"'\''"))
}

impl Context<'_> {
    /// `kubectl -n NAMESPACE VERB KIND NAME REST…`
    pub fn command(self, verb: &str, object: &Reference, rest: &[&str]) -> String {
        // Other projects also have kinds called Cluster, Machine and MachineSet.
        let resource = object.kind.resource();
        let joined = format!("{resource}/{}", object.name);
        let target = match object.name.starts_with('-') || resource.starts_with('-') {
            true => vec![joined.trim_start_matches('-')],
            false => vec![resource.as_str(), &object.name],
        };
        let start = ["-n", &self.cluster.namespace, verb];
        kubectl(self.options, start.into_iter().chain(target).chain(rest.iter().copied()))
    }

    pub fn describe(self, object: &Reference) -> String {
        self.command("describe", object, &[])
    }

    /// An edit of a generated object would not last, so this opens its source.
    pub fn edit(self, object: &Reference) -> String {
        let is_generated = object.kind == kinds::MACHINE_DEPLOYMENT
            || self.cluster.control_plane().is_some_and(|group| group.reference == *object);
        if is_generated && let Some(source) = self.cluster.generated_from() {
            return self.command("edit", &source, &[]);
        }
        self.command("edit", object, &[])
    }

    pub fn patch(self, object: &Reference, patch: &serde_json::Value) -> String {
        self.command("patch", object, &["--type=merge", "-p", &patch.to_string()])
    }

    pub fn remove_annotation(self, object: &Reference, key: &str) -> String {
        self.command("annotate", object, &[&format!("{key}-")])
    }

    /// The log of the controller that manages such a group. Of an unknown provider's, only the Pods
    /// can be listed.
    pub fn controller_log(self, controller: ControllerKind) -> String {
        let provider = self.cluster.control_plane().and_then(Group::provider).map(Provider::facts);
        let (labels, usual): (&[&str], _) = match (controller, provider) {
            (ControllerKind::KubeadmControlPlane, _) => {
                (&["control-plane-kubeadm"], "capi-kubeadm-control-plane-system")
            }
            (ControllerKind::OtherControlPlane, Some(provider)) => {
                (provider.labels, provider.namespace)
            }
            (
                ControllerKind::OtherControlPlane
                | ControllerKind::OtherOwner
                | ControllerKind::Pool,
                _,
            ) => {
                return kubectl(self.options, ["get", "pods", "-A", "-l", keys::PROVIDER]);
            }
            _ => (&["cluster-api"], "capi-system"),
        };
        let found = labels
            .iter()
            .find_map(|label| Some((*label, self.cluster.controller_namespace(label)?)));
        let (label, namespace) = found.unwrap_or((labels[0], usual));
        kubectl(
            self.options,
            ["-n", namespace, "logs", "-l", &format!("{}={label}", keys::PROVIDER), "--tail=200"],
        )
    }

    /// `kubectl WORDS…` in the workload cluster, whose kubeconfig is piped in and so never shown or
    /// saved.
    pub fn in_workload_cluster(self, words: &[&str]) -> String {
        let secret = format!("secret/{}-kubeconfig", self.cluster.name);
        let get = [
            "-n",
            &self.cluster.namespace,
            "get",
            &secret,
            "-o",
            "go-template={{.data.value|base64decode}}",
        ];
        let run = with_flags(&[], ["--kubeconfig", "/dev/stdin"].iter().chain(words).copied());
        format!("{} | {run}", kubectl(self.options, get))
    }

    pub fn list(self, kind: &GroupKind) -> String {
        kubectl(
            self.options,
            ["-n", &self.cluster.namespace, "get", kind.resource().trim_start_matches('-')],
        )
    }
}
