//! The second table: the words that a name may end in, each with the spelling of its values.

use std::sync::LazyLock;

use regex::Regex;

use super::shapes;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Spelling {
    /// One line without `=`, `@`, `?`, `://`, quotes or options.
    Name,
    Hosts,
    Digits,
    /// An absolute path.
    Path,
    /// `a=b,c<d`
    Pairs,
}

/// Words in the singular. A word that is missing here costs readability, and never a leak.
#[rustfmt::skip]
const WORDS: &[(Spelling, &[&str])] = &[
    (Spelling::Name, &[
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
    (Spelling::Hosts, &[
        "host", "hostname", "server", "nameserver", "endpoint", "address", "addresse", "san",
        "dns",
    ]),
    (Spelling::Digits, &[
        "port", "count", "replica", "generation", "second", "minute", "day", "timeout",
        "interval", "ttl", "memory", "cpu", "core", "byte", "mb", "mib", "gb", "gib", "iops",
        "throughput", "mtu", "vlan", "limit", "max", "min", "qps", "burst", "inflight",
        "permission",
    ]),
    (Spelling::Path, &["path", "file", "dir", "directory", "socket", "shell"]),
    (Spelling::Pairs, &["gate", "label", "taint", "selector", "reserved", "hard", "soft"]),
];

/// These say nothing of a value, so the word before them counts: `subnetID` is a subnet.
const PASSED_OVER: &[&str] = &["id", "uuid", "url", "value", "default"];

/// A credential wherever they stand in a name.
#[rustfmt::skip]
const CREDENTIAL_STEMS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "apikey",
    "accesskey", "privatekey", "connectionstring", "regcode", "registrationcode", "activationcode",
    "accesscode", "joincode", "recoverycode", "unlockcode", "sessionid",
];

/// A credential as a whole word.
#[rustfmt::skip]
const CREDENTIAL_WORDS: &[&str] = &[
    "auth", "bearer", "community", "cookie", "cred", "dsn", "hmac", "jwt", "kek", "licence",
    "license", "mnemonic", "otp", "pat", "pin", "protected", "salt", "sas", "seed", "sensitive",
    "sig", "signature", "totp",
];

/// A credential as a word or the end of one, as in `authkey` and `rootpw`.
const CREDENTIAL_ENDINGS: &[&str] = &["key", "pass", "pwd", "pw", "psk", "creds", "basicauth"];

/// A row of the table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KnownWord {
    pub text: &'static str,
    spelling: Spelling,
}

impl KnownWord {
    /// Whether `text` is spelt as this word's values are.
    pub fn admits(self, text: &str) -> bool {
        static HOST: LazyLock<Regex> = LazyLock::new(|| whole(r"[A-Za-z0-9*.-]+(?::\d{1,5})?"));
        static PAIR: LazyLock<Regex> = LazyLock::new(|| whole(r"[\w./:-]+(?:[=<][\w.%:-]*)?"));
        let text = shapes::with_actions_filled(text.trim());
        let mut parts = text.split(',').map(str::trim);
        match self.spelling {
            Spelling::Name => is_name(&text),
            Spelling::Hosts => parts.all(|part| HOST.is_match(part) || shapes::is_harmless(part)),
            Spelling::Digits => text.bytes().all(|byte| byte.is_ascii_digit()),
            Spelling::Path => text.starts_with('/') && !text.contains(' ') && is_name(&text),
            Spelling::Pairs => !text.contains("://") && parts.all(|part| PAIR.is_match(part)),
        }
    }
}

fn whole(pattern: &str) -> Regex {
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
        let name = name.replace("iB", "ib");
        let runs = name.split(|c: char| !c.is_ascii_alphabetic());
        Self(runs.flat_map(camel_words).map(str::to_ascii_lowercase).collect())
    }

    /// The known word that the name ends in. A name such as `id` goes by `above`, which is the word
    /// of the name above it.
    pub fn known_word(&self, above: Option<KnownWord>) -> Option<KnownWord> {
        if self.0.is_empty() {
            return None;
        }
        let Some(last) = self.0.iter().rfind(|word| find(word, PASSED_OVER).is_none()) else {
            return above;
        };
        WORDS
            .iter()
            .find_map(|&(spelling, words)| Some(KnownWord { text: find(last, words)?, spelling }))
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
        self.ends_in(&["authorization"])
            || self.has_credential_word() && self.known_word(None).is_none() && !self.is_reference()
    }

    /// Whether the name means a credential even in a sentence, where `auth` or `key` need not.
    pub fn is_unmistakable(&self) -> bool {
        self.has_credential_stem()
            || self.ends_in(&["pwd", "psk"])
            || self.0.len() > 1 && has_ending(&self.0.concat(), &["key", "pass"])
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

/// `kmsAPIKeyIDs` is `kms`, `API`, `Key` and `IDs`.
fn camel_words(letters: &str) -> Vec<&str> {
    let is_upper = |at: usize| letters.as_bytes().get(at).is_none_or(u8::is_ascii_uppercase);
    let (mut words, mut start) = (Vec::new(), 0);
    for at in 1..letters.len() {
        let follows_acronym = !is_upper(at + 1) && &letters[at + 1..] != "s";
        if is_upper(at) && (!is_upper(at - 1) || follows_acronym) {
            words.push(&letters[start..at]);
            start = at;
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
            assert_eq!(NameWords::of(name).known_word(None).map(|it| it.text), word, "{name}");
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
