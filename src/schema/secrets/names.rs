//! What a name says about the value that it stands for, in any spelling.

/// Ordered by how much care the value needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    Unknown,
    /// `secretRef`: it points at another object.
    Reference,
    /// `instanceType`: it describes something, even beside a credential.
    Attribute,
    /// `checksum`: its value may look random.
    Identifier,
    /// `tokenFile`: it describes a credential, and is none.
    AboutCredential,
    /// `env`: a plain word by itself, but what it holds is never plain.
    Environment,
    Credential,
    /// `preKubeadmCommands`: it can hold anything.
    NeverPlain,
}

/// A credential wherever they stand in a name.
#[rustfmt::skip]
const CREDENTIAL_STEMS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "secret", "token", "credential", "apikey", "accesskey",
    "privatekey", "connectionstring", "regcode", "registrationcode", "activationcode", "accesscode", "joincode",
    "recoverycode", "unlockcode", "sessionid",
];

/// A credential as a whole word.
#[rustfmt::skip]
const CREDENTIAL_WORDS: &[&str] = &[
    "auth", "authorization", "bearer", "community", "cookie", "cred", "dsn", "hmac", "jwt", "kek", "licence",
    "license", "mnemonic", "otp", "pat", "pin", "salt", "sas", "seed", "sensitive", "sig", "signature", "totp",
];

/// A credential as a word or the end of one, as in `authkey` and `rootpw`.
const CREDENTIAL_ENDINGS: &[&str] = &["key", "pass", "pwd", "pw", "psk", "creds", "basicauth"];

/// Words that hold one of the above by chance.
const LOOKALIKES: &[&str] =
    &["bypass", "compass", "hotkey", "monkey", "turkey", "turnkey", "nopasswd", "passwordless"];

/// Ends of names that give the name of a key or a Secret, or its public half.
#[rustfmt::skip]
const PUBLIC_ENDINGS: &[&str] = &[
    "sshkey", "publickey", "pubkey", "authorizedkey", "keypair", "kmskey", "topologykey", "labelkey", "taintkey",
    "tagkey", "annotationkey", "existingsecret", "imagepullsecret", "credentialsecret", "credentialssecret",
    "tlssecret", "certsecret", "configsecret", "datasecret", "secretname", "keyname", "certhashes", "failuredomain",
];

/// Last words of names that describe.
#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "address", "algorithm", "arn", "audience", "backend", "claim", "class", "count", "date", "day", "dir", "directory",
    "duration", "effect", "enabled", "encoding", "endpoint", "expiration", "expire", "expiry", "file", "filename",
    "flavor", "flavour", "format", "from", "gb", "generation", "gib", "group", "host", "image", "interval", "issuer",
    "kind", "length", "level", "limit", "location", "lun", "method", "mib", "minute", "mode", "name", "namespace",
    "op", "operator", "owner", "path", "period", "permission", "policy", "port", "prefix", "project", "provider",
    "region", "replica", "repository", "role", "scope", "second", "server", "size", "store", "strategy", "tag", "tier",
    "time", "timeout", "ttl", "type", "uri", "url", "usage", "version", "zone",
];

const IDENTIFIERS: &[&str] =
    &["id", "uid", "uuid", "guid", "ocid", "serial", "wwn", "commit", "revision"];
const CHECKSUMS: &[&str] =
    &["checksum", "digest", "fingerprint", "hash", "hashes", "md", "sha", "shasum", "thumbprint"];

const ENVIRONMENT_ENDINGS: &[&str] =
    &["envvar", "environment", "environmentvariable", "envvariable", "extraenv"];

/// Never plain as a whole word.
const FREE_TEXT_WORDS: &[&str] = &["command", "cmd", "script", "header", "protected"];

#[rustfmt::skip]
const FREE_TEXT_ENDINGS: &[&str] = &[
    "content", "userdata", "customdata", "vendordata", "cloudconfigdata", "additionalconfig", "runcmd", "bootcmd",
    "extraopt", "mountopt", "mountoption", "fsoption", "filesystemoption", "enabledif",
];

/// Never plain as a whole name.
const FREE_TEXT_NAMES: &[&str] =
    &["mounts", "exec", "inline", "stringdata", "secrets", "passwords", "tokens"];

impl Meaning {
    pub fn of(name: &str) -> Self {
        let name = Name::new(name);
        if name.ends_in_word(&["ref", "reference"]) || name.is(&["infrastructuretemplate"]) {
            return Self::Reference;
        }
        // The API server's `requestheader-*` flags name headers, and hold none.
        if name.ends_with(PUBLIC_ENDINGS) && !name.has_word(&["private"])
            || name.has_word(&["requestheader"])
        {
            return Self::Attribute;
        }
        if name.ends_in_word(ATTRIBUTES) {
            return if name.suggests_credential() {
                Self::AboutCredential
            } else {
                Self::Attribute
            };
        }
        if name.is_free_text() {
            return Self::NeverPlain;
        }
        if name.ends_in_word(IDENTIFIERS) && !name.has_stem() {
            return Self::Identifier;
        }
        if name.suggests_credential() {
            return Self::Credential;
        }
        if name.ends_in_word(&["env"]) || name.ends_with(ENVIRONMENT_ENDINGS) {
            return Self::Environment;
        }
        if name.has_word(CHECKSUMS) { Self::Identifier } else { Self::Unknown }
    }
}

/// Whether an object of this name, if it has a `name`, points at a Secret or a ConfigMap.
pub fn may_select_key(name: &str) -> bool {
    let ends_with = |ending: &&str| {
        let start = name.len().saturating_sub(ending.len());
        name.as_bytes()[start..].eq_ignore_ascii_case(ending.as_bytes())
    };
    ["secret", "configmap", "selector", "from"].iter().any(ends_with)
}

/// Whether the name means a credential and nothing else, which `auth` or `key` in a sentence need
/// not.
pub fn is_unmistakable(name: &str) -> bool {
    let name = Name::new(name);
    name.has_stem()
        || name.ends_in_word(&["pwd", "psk"])
        || name.words.len() > 1 && name.ends_with(&["key", "pass"])
}

/// A name in kebab-case, snake_case, camelCase or capitals. Its words match a table in the singular
/// or the plural.
struct Name {
    words: Vec<String>,
    joined: String,
}

impl Name {
    fn new(name: &str) -> Self {
        let runs = name.split(|c: char| !c.is_ascii_alphabetic());
        let mut words: Vec<String> =
            runs.flat_map(camel_words).map(str::to_ascii_lowercase).collect();
        words.retain(|word| !LOOKALIKES.contains(&word.as_str()));
        Self { joined: words.concat(), words }
    }

    fn suggests_credential(&self) -> bool {
        self.has_stem()
            || self.has_word(CREDENTIAL_WORDS)
            || self.words.iter().any(|word| ends_with_one_of(word, CREDENTIAL_ENDINGS))
    }

    fn is_free_text(&self) -> bool {
        self.has_word(FREE_TEXT_WORDS)
            || self.ends_with(FREE_TEXT_ENDINGS)
            || self.is(FREE_TEXT_NAMES)
    }

    fn has_stem(&self) -> bool {
        CREDENTIAL_STEMS.iter().any(|stem| self.joined.contains(stem))
    }

    fn has_word(&self, table: &[&str]) -> bool {
        self.words.iter().any(|word| is_one_of(word, table))
    }

    fn ends_in_word(&self, table: &[&str]) -> bool {
        self.words.last().is_some_and(|word| is_one_of(word, table))
    }

    fn ends_with(&self, table: &[&str]) -> bool {
        ends_with_one_of(&self.joined, table)
    }

    fn is(&self, table: &[&str]) -> bool {
        is_one_of(&self.joined, table)
    }
}

fn is_one_of(word: &str, table: &[&str]) -> bool {
    table.contains(&word)
        || word.strip_suffix('s').is_some_and(|singular| table.contains(&singular))
}

fn ends_with_one_of(word: &str, table: &[&str]) -> bool {
    let singular = word.strip_suffix('s').unwrap_or(word);
    table.iter().any(|ending| word.ends_with(ending) || singular.ends_with(ending))
}

/// `kmsAPIKeyIDs` is `kms`, `API`, `Key` and `IDs`.
fn camel_words(letters: &str) -> Vec<&str> {
    let is_upper = |at: usize| letters.as_bytes().get(at).is_none_or(u8::is_ascii_uppercase);
    let ends_acronym = |at: usize| !is_upper(at + 1) && &letters[at + 1..] != "s";
    let starts =
        (1..letters.len()).filter(|at| is_upper(*at) && (!is_upper(at - 1) || ends_acronym(*at)));
    let bounds: Vec<usize> = [0].into_iter().chain(starts).chain([letters.len()]).collect();
    bounds
        .windows(2)
        .map(|pair| &letters[pair[0]..pair[1]])
        .filter(|word| !word.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_the_same_in_any_spelling() {
        let rows = [
            (
                Meaning::Credential,
                "authkey psk authPass workspaceKey APIKey DB_PASSWORD2 rootpw secret_id passwordHash",
            ),
            (Meaning::AboutCredential, "token-auth-file authorization-mode tokenTTL authURL"),
            (
                Meaning::Attribute,
                "instanceType sshKeyName secretName sshAuthorizedKeys requestheader-group-headers",
            ),
            (Meaning::Identifier, "subnetIDs kmsKeyId checksum/config sha256"),
            (Meaning::Reference, "secretKeyRef identityRef"),
            (Meaning::Environment, "env extraEnvs proxyEnvVars"),
            (
                Meaning::NeverPlain,
                "preRKE2Commands protectedSettings httpHeaders user-data extraOpts enabledIf",
            ),
            (Meaning::Unknown, "keyboard bypass author passthrough description extraMounts größe"),
        ];
        for (meaning, names) in rows {
            names.split(' ').for_each(|name| assert_eq!(Meaning::of(name), meaning, "{name}"));
        }
    }
}
