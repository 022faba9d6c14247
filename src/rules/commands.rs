//! Builds the commands that findings suggest. Every word is quoted, so that no text from a cluster
//! takes effect in a shell.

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

/// Builds the command that asks the server whether the user whom `flags` name has `right`.
pub fn can_i(flags: &[String], right: &Right) -> String {
    let resource = right.kind.resource();
    let mut words = vec!["auth", "can-i", right.verb.name(), resource.trim_start_matches('-')];
    match &right.namespace {
        Some(namespace) => words.extend(["-n", namespace]),
        None => words.push("-A"),
    }
    with_flags(flags, words)
}

fn with_flags<'a>(flags: &'a [String], words: impl IntoIterator<Item = &'a str>) -> String {
    let mut command = "kubectl".to_owned();
    for word in flags.iter().map(String::as_str).chain(words) {
        command.push(' ');
        command += &quoted(word);
    }
    command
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
    /// Builds `kubectl -n NAMESPACE VERB KIND NAME REST…`.
    pub fn command(self, verb: &str, object: &Reference, rest: &[&str]) -> String {
        // The resource has its API group, since other projects also have kinds called Cluster,
        // Machine and MachineSet.
        let resource = object.kind.resource();
        let joined = format!("{resource}/{}", object.name);
        let mut words = vec!["-n", &self.cluster.namespace, verb];
        // kubectl would take a word that starts with a dash for a flag.
        if object.name.starts_with('-') || resource.starts_with('-') {
            words.push(joined.trim_start_matches('-'));
        } else {
            words.extend([resource.as_str(), &object.name]);
        }
        words.extend(rest);
        kubectl(self.options, words)
    }

    pub fn describe(self, object: &Reference) -> String {
        self.command("describe", object, &[])
    }

    /// Builds `kubectl edit`. An edit of a generated object would not last, so the command then
    /// edits the object that it is generated from.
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

    /// Builds the command that shows the log of `controller`. For an unknown provider, it can only
    /// list the Pods of all providers.
    pub fn controller_log(self, controller: ControllerKind) -> String {
        let provider = self.cluster.control_plane().and_then(Group::provider).map(Provider::facts);
        match (controller, provider) {
            (ControllerKind::KubeadmControlPlane, _) => {
                self.provider_log(&["control-plane-kubeadm"], "capi-kubeadm-control-plane-system")
            }
            (ControllerKind::OtherControlPlane, Some(provider)) => {
                self.provider_log(provider.labels, provider.namespace)
            }
            (
                ControllerKind::OtherControlPlane
                | ControllerKind::OtherOwner
                | ControllerKind::Pool,
                _,
            ) => kubectl(self.options, ["get", "pods", "-A", "-l", keys::PROVIDER]),
            _ => self.provider_log(&["cluster-api"], "capi-system"),
        }
    }

    /// `labels` are the values that the provider label may have. The first of them and
    /// `default_namespace` apply where the objects do not show the installed controller.
    fn provider_log(self, labels: &[&str], default_namespace: &str) -> String {
        let (mut label, mut namespace) = (labels[0], default_namespace);
        for &candidate in labels {
            if let Some(installed_in) = self.cluster.controller_namespace(candidate) {
                (label, namespace) = (candidate, installed_in);
                break;
            }
        }
        let selector = format!("{}={label}", keys::PROVIDER);
        kubectl(self.options, ["-n", namespace, "logs", "-l", &selector, "--tail=200"])
    }

    /// Builds `kubectl WORDS…` for the workload cluster. Its kubeconfig is piped in, so that it is
    /// never shown or saved.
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
