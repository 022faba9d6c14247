//! What release 0.1.0 masked in a snapshot. Its digests can stand for nothing else, so this must
//! never change.

use serde_json::Value;

use super::Sensitivity;
use crate::schema::keys;
use crate::tree::path::{Path, Step};

const LONG_TEXT: usize = 64;

pub fn masks(sensitivity: Sensitivity, path: &Path, leaf: &Value) -> bool {
    match leaf {
        Value::String(text) => !text.is_empty() && masks_text(sensitivity, path, text),
        Value::Number(number) => {
            sensitivity != Sensitivity::Kubeadm
                && masks_text(sensitivity, path, &number.to_string())
        }
        _ => false,
    }
}

fn masks_text(sensitivity: Sensitivity, path: &Path, text: &str) -> bool {
    if names_something(path, text) {
        return false;
    }
    if let Some(annotation @ [name, ..]) = path.after("annotations") {
        let name = name.name().unwrap_or_default();
        return keys::WHOLE_COPIES.contains(&name)
            || !is_bookkeeping(name) && looks_secret(annotation, text);
    }
    if path.is_under("metadata") {
        return false;
    }
    match sensitivity {
        Sensitivity::Kubeadm => is_kubeadm_secret(path, text),
        Sensitivity::Core => {
            let free_form = path.after("variables").or_else(|| path.after("jsonPatches"));
            free_form.is_some_and(|steps| looks_secret(steps, text))
        }
        Sensitivity::Foreign => looks_secret(&path.0, text),
    }
}

/// The key of a list element, or part of a reference: the report could not do without these.
fn names_something(path: &Path, text: &str) -> bool {
    match path.0.as_slice() {
        [.., Step::Key(key), Step::Field(field)] if matches!(field.as_str(), "name" | "path") => {
            key.strip_prefix(text).is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
        }
        [.., Step::Field(parent), Step::Field(field)] => {
            parent.ends_with("Ref")
                && matches!(
                    field.as_str(),
                    "name" | "namespace" | "kind" | "apiGroup" | "apiVersion"
                )
        }
        _ => false,
    }
}

/// Annotations that rules read, however long they are.
fn is_bookkeeping(annotation: &str) -> bool {
    let exact = [
        keys::REMEDIATION_FOR,
        keys::REMEDIATION_IN_PROGRESS,
        keys::PENDING_HOOKS,
        keys::SKIP_PREFLIGHT,
    ];
    let prefixes = [
        "cluster.x-k8s.io/",
        "in-place-updates.internal.",
        "meta.helm.sh/",
        keys::ARGO_TRACKING_ID,
    ];
    exact.contains(&annotation) || prefixes.iter().any(|prefix| annotation.starts_with(prefix))
}

fn is_kubeadm_secret(path: &Path, text: &str) -> bool {
    if let Some([flag, ..]) = path.after("extraArgs").or_else(|| path.after("kubeletExtraArgs")) {
        let is_name = path.last_field() == Some("name");
        let hides_credential = |flag: &str| suggests_credential(flag) && !names_a_file(flag, text);
        return !is_name
            && (flag.name().is_none_or(hides_credential)
                || text.contains('\n')
                || embeds_credential(text));
    }
    match path.fields().next_back().unwrap_or_default() {
        "content"
        | "additionalConfig"
        | "bootCommands"
        | "preKubeadmCommands"
        | "postKubeadmCommands" => true,
        "passwd" | "token" | "tlsBootstrapToken" | "mounts" | "extraOpts" | "args" | "proxyURL" => {
            true
        }
        "value" => path.has_field("extraEnvs") || path.has_field("env"),
        "endpoints" => text.contains('@'),
        _ => text.contains('\n') || path.has_field("authProvider") && path.has_field("config"),
    }
}

fn names_a_file(name: &str, text: &str) -> bool {
    text.starts_with('/')
        && words(name).last().is_some_and(|word| matches!(word.as_str(), "file" | "path" | "dir"))
}

fn looks_secret(steps: &[Step], text: &str) -> bool {
    let is_free_text = |name: &str| {
        let lower = name.to_lowercase();
        lower.ends_with("commands")
            || lower.ends_with("userdata")
            || matches!(
                lower.as_str(),
                "content" | "command" | "env" | "envs" | "extraenv" | "extraenvs" | "environment"
            )
    };
    text.len() >= LONG_TEXT
        || text.contains('\n')
        || embeds_credential(text)
        || steps
            .iter()
            .filter_map(Step::name)
            .any(|name| suggests_credential(name) || is_free_text(name))
}

/// `https://user:password@host`, or `password=…` among options.
fn embeds_credential(text: &str) -> bool {
    let has_user_info =
        |url: &str| url.split('/').next().is_some_and(|authority| authority.contains('@'));
    let assigns_one = |option: &str| {
        option.split_once('=').is_some_and(|(name, value)| {
            !matches!(value, "true" | "false") && suggests_credential(name)
        })
    };
    text.split("://").skip(1).any(has_user_info)
        || text.split([',', ' ', '&', '?', ';']).any(assigns_one)
}

fn suggests_credential(name: &str) -> bool {
    const ANYWHERE: [&str; 9] = [
        "password",
        "passwd",
        "passphrase",
        "secret",
        "token",
        "credential",
        "apikey",
        "accesskey",
        "privatekey",
    ];
    let lower = name.to_lowercase();
    ANYWHERE.iter().any(|hint| lower.contains(hint))
        || words(name).iter().any(|word| {
            matches!(word.as_str(), "key" | "pass" | "pwd" | "auth" | "creds" | "bearer")
        })
}

/// The words of a kebab-case, snake_case or camelCase name, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut after_lower = false;
    for letter in name.chars() {
        if after_lower && letter.is_uppercase() {
            spaced.push(' ');
        }
        after_lower = letter.is_lowercase();
        spaced.extend(letter.to_lowercase());
    }
    spaced
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}
