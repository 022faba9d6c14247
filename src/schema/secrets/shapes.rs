//! The table of shapes that no credential has. A value of such a shape is shown under any name.

use std::borrow::Cow;
use std::net::{IpAddr, SocketAddr};
use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// Each pattern has to match the whole text. UUIDs and bare hexadecimal are left out, since many
/// tokens look like them.
const SHAPES: &[&str] = &[
    // A switch.
    "(?i:true|false|unknown|yes|no|on|off|enabled|disabled|required|optional)",
    "(?i:none|null|auto|always|never)",
    // A bare flag.
    "--[a-z][a-z0-9]*(?:-[a-z0-9]+)*|-[A-Za-z]",
    // A small number, a quantity, a duration and a time.
    r"[-+]?\d{1,3}",
    r"\d{1,6}(?:\.\d{1,3})?(?:[kMGTP]|[KMGTP]i?B|[KMGTP]i|%|d)",
    r"(?:\d{1,6}(?:\.\d{1,3})?(?:h|m|s|ms|us|ns)){1,4}",
    r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d{1,9})?(?:Z|[-+]\d\d:\d\d))?",
    VERSION,
    // A URL without a login, a path or a query.
    r"[a-z][a-z0-9+]*://(?:[A-Za-z0-9.-]+|\[[0-9a-fA-F:]+\])(?::\d{1,5})?/?",
    // An image with a version, an image with a digest, and a digest.
    r"(?:[a-z0-9.-]+(?::\d{1,5})?/)?[a-z0-9._/-]+:v?\d{1,4}\.\d{1,4}(?:[.+_-][\w.+-]{1,40})?",
    r"(?:[a-z0-9.-]+(?::\d{1,5})?/)?[a-z0-9._/-]+(?::[\w.+-]+)?@sha256:[0-9a-f]{64}",
    "sha(?:256|512):[0-9a-f]{64,128}",
    // A path on a machine.
    r"(?:unix://)?/(?:etc|var|run|opt|usr|bin|sbin|lib|dev|sys|home|root|mnt|srv|tmp)(?:/[\w.-]*)*",
    // The id of a resource at AWS, Azure, Google or Oracle.
    r"arn:[a-z-]+:[a-z0-9-]+:[a-z0-9-]*:(?:\d{12}|aws)?:[\w./:+-]+",
    "(?:ami|subnet|sg|vpc|vol|snap|eni|lt|cr|i)-(?:[0-9a-f]{8}|[0-9a-f]{17})",
    r"/subscriptions/[0-9a-f-]{36}/(?i:resourceGroups|providers)/[\w./-]+",
    r"projects/[a-z0-9-]+/(?:global|regions|zones|locations)/[\w./-]+",
    r"ocid1\.[a-z0-9.-]+",
    // A public SSH key.
    r"(?:ssh|ecdsa|sk)-[a-z0-9@.-]+ AAAA[A-Za-z0-9+/]+=*(?: [\w@.-]+)?",
    // The usual rule of sudo.
    r"ALL ?= ?\([A-Za-z:]+\) (?:NOPASSWD: ?)?ALL",
    // A variable that a tool has yet to fill in.
    r"\$\{[A-Z_][A-Z0-9_]*\}",
];

const VERSION: &str = r"v?\d{1,4}(?:\.\d{1,4}){1,3}(?:[-+~][A-Za-z0-9.+-]{1,20})?|v\d{1,3}";

/// Matches an action of a Go template that cannot hold a secret, because it has nothing but names,
/// small numbers, empty strings and version constraints.
static PLAIN_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"[$.]?[A-Za-z_]\w*\b";
    let constraint = r#""(?:[<>=!~^ ,|]*v?\d{1,2}\.\d{1,2}(?:\.[0-9x]{1,2})?(?:-0)?)*""#;
    let action = format!(r"(?-u)\{{\{{(?:{name}|{constraint}|\d{{1,2}}\b|[-.$()|:= \n])*\}}\}}");
    Regex::new(&action).expect("the pattern is fixed")
});

/// Whether the whole of `text` has a shape that no credential has.
pub fn is_harmless(text: &str) -> bool {
    static TABLE: LazyLock<RegexSet> = LazyLock::new(|| {
        let whole = SHAPES.iter().map(|shape| format!("(?-u)^(?:{shape})$"));
        RegexSet::new(whole).expect("the patterns are fixed")
    });
    let text = text.trim();
    TABLE.is_match(text) || text.split(',').all(is_address) || is_template_without_literals(text)
}

/// `text` with a digit in place of each action of a Go template that cannot hold a secret.
pub fn with_plain_actions_replaced(text: &str) -> Cow<'_, str> {
    if text.contains("{{") { PLAIN_ACTION.replace_all(text, "0") } else { text.into() }
}

/// Whether `text` is an IP address, alone or with a port or a prefix length.
fn is_address(text: &str) -> bool {
    let text = text.trim();
    match text.split_once('/') {
        Some((address, length)) => {
            address.parse::<IpAddr>().is_ok() && length.parse::<u8>().is_ok()
        }
        None => text.parse::<IpAddr>().is_ok() || text.parse::<SocketAddr>().is_ok(),
    }
}

/// Whether `text` is a Go template that spells out no value. Around its actions, it may have only
/// quotes, and the `true` or `false` of an `enabledIf`.
fn is_template_without_literals(text: &str) -> bool {
    if !text.contains("{{") {
        return false;
    }
    let around = PLAIN_ACTION.replace_all(text, " ");
    around.split([' ', '\n', '"', '\'']).all(|word| matches!(word, "" | "true" | "false"))
}

#[cfg(test)]
mod tests {
    use super::is_harmless;

    #[test]
    fn a_shape_is_harmless_and_its_neighbour_is_not() {
        for (harmless, other) in [
            ("Enabled", "enabled-maple"),
            ("--enable-worker", "-pmaple"),
            ("-999", "4711"),
            ("512Mi", "12345678Mi"),
            ("8760h0m0s", "8760h0maple"),
            ("2026-12-25T10:00:00Z", "2026-12-25-maple"),
            ("v1.31.4+rke2r1", "1.31.maple"),
            ("10.0.0.0/8, fd00::1,10.1.2.3:6443", "10.0.0.1/maple"),
            ("https://get.example:8443/", "https://get.example/maple"),
            ("https://get.example", "https://maple@get.example"),
            ("https://get.example", "https://get.example?maple"),
            ("registry.example:5000/a/b:v1.2.3", "bot:12345678"),
            ("unix:///run/containerd/containerd.sock", "/q7Zr2LxV/9wKd"),
            ("/etc/a.yaml", "/etc/join.sh maple"),
            ("ami-0a1b2c3d4e5f67890", "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"),
            ("arn:aws:iam::123456789012:role/nodes", "arn:maple"),
            ("ssh-ed25519 AAAAC3NzaC1lZDI1NTE5 ops@laptop", "ssh-add maple"),
            ("{{ if .proxy.enabled }}true{{ end }}", "{{ if .proxy.enabled }}maple{{ end }}"),
            ("{{- and (ne .key \"\") (gt (len .zones) 0) -}}\n", "{{ eq .site \"walnut\" }}"),
            ("{{ semverCompare \">=1.33.0-0\" .version }}", "{{ eq (int .pin) 4711 }}"),
            ("'{{ .site }}'", "{{/* walnut */}}true"),
        ] {
            assert!(is_harmless(harmless), "{harmless}");
            assert!(!is_harmless(other), "{other}");
        }
    }
}
