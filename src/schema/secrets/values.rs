//! What the text of a value says about it, wherever it stands.

use super::names::Meaning;
use super::{inline, siblings};
use crate::tree::{opaque, random};

/// Values that switch something on or off.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "true", "false", "unknown", "yes", "no", "on", "off", "enabled", "disabled", "required", "optional", "none", "null",
    "auto", "always", "never",
];

/// How the path of a file starts. It says where a credential is kept.
const FOLDERS: &[&str] =
    &["/etc/", "/var/", "/run/", "/opt/", "/usr/", "/home/", "/root/", "/mnt/", "/srv/", "/tmp/"];

/// How the name of a cloud resource or a device starts. The rest of it is often generated.
const RESOURCES: &[&str] = &["arn:", "alias/", "projects/", "/subscriptions/", "/dev/"];

/// Parts of the addresses that chat services hand out, which let anyone post.
const WEBHOOKS: &[&str] = &["://hooks.", "/api/webhooks/", "/webhookb2/"];

/// How a public SSH key starts, as text and in base64.
const PUBLIC_KEYS: &[&str] =
    &["ssh-rsa ", "ssh-ed25519 ", "ssh-dss ", "ecdsa-sha2-", "sk-ssh-", "c3NoLXJzYS", "c3NoLWVk"];

const SHELL_SYNTAX: &[&str] = &[" && ", " || ", " | ", " > ", " >> ", "$(", "`"];

/// Whether `text`, under a name of this meaning, is one line that holds no credential and does not
/// look like one.
pub fn is_plain(text: &str, meaning: Meaning) -> bool {
    let text = text.trim();
    if text.contains(['\n', '\r']) || text.contains("PRIVATE KEY") || opaque::of(text).is_some() {
        return false;
    }
    let is_webhook = WEBHOOKS.iter().any(|part| text.contains(part));
    if is_webhook || is_command(text) || is_strong_password(text) || inline::is_in_value(text) {
        return false;
    }
    let may_look_random = match meaning {
        Meaning::Identifier => true,
        Meaning::Attribute => random::is_hex(text),
        _ => false,
    };
    may_look_random
        || starts_with_one_of(text, PUBLIC_KEYS)
        || starts_with_one_of(text, RESOURCES)
        || !random::is_in(text)
}

/// Whether `text` cannot be the credential that its name suggests.
pub fn is_no_credential(text: &str) -> bool {
    SWITCHES.iter().any(|switch| text.eq_ignore_ascii_case(switch))
        || starts_with_one_of(text, FOLDERS)
        || starts_with_one_of(text, RESOURCES)
}

fn starts_with_one_of(text: &str, table: &[&str]) -> bool {
    table.iter().any(|start| text.starts_with(start))
}

/// A program with an option, or a line of shell. Other flags alone are none, and nor is a Go
/// template's pipeline.
fn is_command(text: &str) -> bool {
    let is_option = |word: &str| {
        word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic)
    };
    let has_option = !text.starts_with('-') && text.split(' ').any(is_option);
    let has_login = text
        .split(' ')
        .rev()
        .skip(1)
        .any(|word| word == "--user" || siblings::SECRET_OPTIONS.contains(&word));
    has_option
        || has_login
        || !text.contains("{{") && SHELL_SYNTAX.iter().any(|syntax| text.contains(syntax))
}

/// One word of letters, digits, and signs that no name has.
fn is_strong_password(text: &str) -> bool {
    text.len() >= 8
        && text.contains(['!', '#', '$', '%', '^', '&', '*'])
        && text.contains(|c: char| c.is_ascii_digit())
        && text.contains(|c: char| c.is_ascii_uppercase())
        && text.contains(|c: char| c.is_ascii_lowercase())
        && !text.contains([' ', '/', '=', ',', '<', '{', '[', '\\'])
}
