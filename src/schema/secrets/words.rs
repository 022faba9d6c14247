//! The tables of words in a field's name: those that make a value harmless, and those that make it
//! a credential.
//!
//! A name that ends in a known word, such as `instanceType`, says what its value is. The value is
//! shown if it is spelt as such values are.

use std::sync::LazyLock;

use regex::Regex;

use super::shapes;

/// How the values under a known word are spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ValueSpelling {
    /// One line without `=`, `@`, `?`, `://`, quotes or flags.
    Name,
    /// Host names or addresses, separated by commas.
    Hosts,
    Digits,
    /// An absolute path.
    Path,
    /// Pairs such as `a=b,c<d`.
    Pairs,
}

/// The known words are in the singular, or rather the plural without its `s`, as in `addresse`. If
/// one is missing, a harmless value is masked, but nothing leaks.
#[rustfmt::skip]
const KNOWN_WORDS: &[(ValueSpelling, &[&str])] = &[
    (ValueSpelling::Name, &[
        // What a machine is made from.
        "image", "ami", "template", "version", "tag", "repository", "registry", "checksum",
        "digest", "thumbprint", "sku", "offer", "publisher", "gallery", "channel", "os", "arch",
        "architecture", "distribution", "variant", "platform", "family",
        // How large it is, and where.
        "type", "size", "flavor", "flavour", "offering", "model", "tier", "class", "tenancy",
        "zone", "region", "location", "domain", "datacenter", "datastore", "folder", "pool",
        "project", "environment", "network", "subnet", "vpc", "bridge", "interface", "storage",
        "disk", "volume", "device", "partition", "filesystem",
        // What it refers to.
        "name", "namespace", "kind", "cluster", "machine", "node", "group", "role", "profile",
        "owner", "provider", "claim", "prefix", "hook",
        // One of a few choices.
        "format", "encoding", "algorithm", "mode", "policy", "strategy", "method", "protocol",
        "level", "effect", "operator", "op", "polarity", "state", "status", "phase", "reason",
        "plugin", "component", "controller", "suite", "error", "cni", "driver", "snapshotter",
        // The settings of a log.
        "maxage", "maxbackup", "maxsize",
    ]),
    (ValueSpelling::Hosts, &[
        "host", "hostname", "server", "nameserver", "endpoint", "address", "addresse", "san",
        "dns",
    ]),
    (ValueSpelling::Digits, &[
        "port", "count", "replica", "generation", "second", "minute", "day", "timeout",
        "interval", "ttl", "memory", "cpu", "core", "byte", "mb", "mib", "gb", "gib", "iops",
        "throughput", "mtu", "vlan", "limit", "max", "min", "qps", "burst", "inflight",
        "permission",
    ]),
    (ValueSpelling::Path, &["path", "file", "dir", "directory", "socket", "shell"]),
    (ValueSpelling::Pairs, &["gate", "label", "taint", "selector", "reserved", "hard", "soft"]),
];

/// These say nothing of a value, so the word before them counts: `subnetID` is a subnet.
const NEUTRAL_WORDS: &[&str] = &["id", "uuid", "url", "value", "default"];

/// A name that contains one of these anywhere is the name of a credential.
#[rustfmt::skip]
const CREDENTIAL_STEMS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "apikey",
    "accesskey", "privatekey", "connectionstring", "regcode", "registrationcode", "activationcode",
    "accesscode", "joincode", "recoverycode", "unlockcode", "sessionid",
];

/// These mark a credential only as a whole word of the name.
#[rustfmt::skip]
const CREDENTIAL_WORDS: &[&str] = &[
    "auth", "bearer", "community", "cookie", "cred", "dsn", "hmac", "jwt", "kek", "licence",
    "license", "mnemonic", "otp", "pat", "pin", "protected", "salt", "sas", "seed", "sensitive",
    "sig", "signature", "totp",
];

/// These mark a credential as a word or as the end of one, as in `authkey` and `rootpw`.
const CREDENTIAL_ENDINGS: &[&str] = &["key", "pass", "pwd", "pw", "psk", "creds", "basicauth"];

/// One of `KNOWN_WORDS`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownWord {
    pub text: &'static str,
    spelling: ValueSpelling,
}

impl KnownWord {
    /// Whether `text` is spelt as this word's values are.
    pub fn admits(self, text: &str) -> bool {
        static HOST: LazyLock<Regex> =
            LazyLock::new(|| matching_whole_text(r"[A-Za-z0-9*.-]+(?::\d{1,5})?"));
        static PAIR: LazyLock<Regex> =
            LazyLock::new(|| matching_whole_text(r"[\w./:-]+(?:[=<][\w.%:-]*)?"));
        let text = shapes::with_plain_actions_replaced(text.trim());
        let mut parts = text.split(',').map(str::trim);
        match self.spelling {
            ValueSpelling::Name => is_name(&text),
            ValueSpelling::Hosts => {
                parts.all(|part| HOST.is_match(part) || shapes::is_harmless(part))
            }
            ValueSpelling::Digits => text.bytes().all(|byte| byte.is_ascii_digit()),
            ValueSpelling::Path => text.starts_with('/') && !text.contains(' ') && is_name(&text),
            ValueSpelling::Pairs => !text.contains("://") && parts.all(|part| PAIR.is_match(part)),
        }
    }
}

fn matching_whole_text(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u)^{pattern}$")).expect("the pattern is fixed")
}

fn is_name(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || " _-.,:/+*()${}".contains(c))
        && !["://", ": ", " -", "$("].iter().any(|syntax| text.contains(syntax))
}

/// The words of a name in kebab-case, snake_case, camelCase or capitals.
pub struct NameWords(Vec<String>);

impl NameWords {
    pub fn of(name: &str) -> Self {
        // A unit such as `MiB` is one word.
        let name = name.replace("iB", "ib");
        let runs = name.split(|c: char| !c.is_ascii_alphabetic());
        Self(runs.flat_map(camel_words).map(str::to_ascii_lowercase).collect())
    }

    /// The known word that the name ends in. A name of only neutral words, such as `id`, takes
    /// `of_parent`, which is the known word of the field that contains it.
    pub fn known_word(&self, of_parent: Option<KnownWord>) -> Option<KnownWord> {
        if self.0.is_empty() {
            return None;
        }
        let Some(last) = self.0.iter().rfind(|word| find(word, NEUTRAL_WORDS).is_none()) else {
            return of_parent;
        };
        for &(spelling, words) in KNOWN_WORDS {
            if let Some(text) = find(last, words) {
                return Some(KnownWord { text, spelling });
            }
        }
        None
    }

    pub fn has_credential_word(&self) -> bool {
        self.has_credential_stem()
            || self.0.iter().any(|word| {
                find(word, CREDENTIAL_WORDS).is_some() || has_ending(word, CREDENTIAL_ENDINGS)
            })
    }

    /// Whether the name is that of a credential itself. `secretName` and `secretRef` only point at
    /// one.
    pub fn names_credential(&self) -> bool {
        if self.ends_in(&["authorization"]) {
            return true;
        }
        self.has_credential_word() && self.known_word(None).is_none() && !self.is_reference()
    }

    /// Whether the name means a credential even in a sentence, where `auth` or `key` need not.
    pub fn is_credential_even_in_prose(&self) -> bool {
        self.has_credential_stem()
            || self.ends_in(&["pwd", "psk"])
            || (self.0.len() > 1 && has_ending(&self.0.concat(), &["key", "pass"]))
    }

    pub fn is_reference(&self) -> bool {
        self.ends_in(&["ref", "reference"]) || self.0 == ["infrastructure", "template"]
    }

    /// Whether an object of this name, if it has a `name`, points at a Secret or a ConfigMap.
    pub fn may_select_key(&self) -> bool {
        self.ends_in(&["secret", "map", "selector", "from"])
    }

    fn has_credential_stem(&self) -> bool {
        let joined = self.0.concat();
        CREDENTIAL_STEMS.iter().any(|stem| joined.contains(stem))
    }

    fn ends_in(&self, words: &[&'static str]) -> bool {
        self.0.last().is_some_and(|last| find(last, words).is_some())
    }
}

/// The one of `words` that `word` is, in the singular or the plural.
fn find(word: &str, words: &[&'static str]) -> Option<&'static str> {
    let singular = word.strip_suffix('s').unwrap_or(word);
    words.iter().copied().find(|known| *known == word || *known == singular)
}

fn has_ending(word: &str, endings: &[&str]) -> bool {
    let singular = word.strip_suffix('s').unwrap_or(word);
    endings.iter().any(|ending| word.ends_with(ending) || singular.ends_with(ending))
}

/// Splits `kmsAPIKeyIDs` into `kms`, `API`, `Key` and `IDs`. `letters` are all ASCII.
fn camel_words(letters: &str) -> Vec<&str> {
    let bytes = letters.as_bytes();
    let mut words = Vec::new();
    let mut start = 0;
    for index in 1..bytes.len() {
        // The last of several capitals starts a word, unless only the `s` of a plural follows.
        let rest = &letters[index + 1..];
        let precedes_lower_case = rest.starts_with(char::is_lowercase) && rest != "s";
        let follows_lower_case = bytes[index - 1].is_ascii_lowercase();
        if bytes[index].is_ascii_uppercase() && (follows_lower_case || precedes_lower_case) {
            words.push(&letters[start..index]);
            start = index;
        }
    }
    if !letters.is_empty() {
        words.push(&letters[start..]);
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_ends_in_the_same_word_in_any_spelling() {
        for (name, word) in [
            ("instanceType", Some("type")),
            ("WORKER_IMAGE", Some("image")),
            ("feature-gates", Some("gate")),
            ("subnetIDs", Some("subnet")),
            ("memoryMiB", Some("mib")),
            ("numCPUs", Some("cpu")),
            ("activationId", None),
            ("prototype", None),
            ("größe", None),
        ] {
            assert_eq!(NameWords::of(name).known_word(None).map(|word| word.text), word, "{name}");
        }
    }

    #[test]
    fn a_word_admits_only_its_own_spelling() {
        for (name, admitted, other) in [
            ("image", "ubuntu-{{ .version }}", "bot:maple@registry.example/a"),
            ("network", "VM Network 2", "sshpass -p maple"),
            ("template", "/dc/vm/ubuntu", "{login: maple}"),
            ("host", "db.example:5432", "bot:maple"),
            ("mountPath", "/data/etcd", "maple"),
            ("port", "30443", "maple"),
            ("eviction-hard", "memory.available<5%,a=b", "a=https://b.example/maple"),
        ] {
            let word = NameWords::of(name).known_word(None).unwrap();
            assert!(word.admits(admitted) && !word.admits(other), "{name}");
        }
    }

    #[test]
    fn a_credential_is_known_in_any_spelling() {
        for name in "authkey psk authPass workspaceKey APIKey DB_PASSWORD2 secret_id".split(' ') {
            assert!(NameWords::of(name).names_credential(), "{name}");
        }
        for name in "keyboard author passthrough secretName secretKeyRef tokenTTL".split(' ') {
            assert!(!NameWords::of(name).names_credential(), "{name}");
        }
    }
}
