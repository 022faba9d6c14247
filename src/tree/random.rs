//! Text that a generator made, and no person: tokens, keys and password hashes.

/// How the tokens of well-known issuers start. `eyJ` is a JWT.
const TOKEN_PREFIXES: &[&str] = &[
    "eyJ",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "glrt-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "ASIA",
    "AIza",
    "ya29.",
    "hvs.",
    "tskey-",
    "sk_live_",
    "dckr_pat_",
    "dop_v1_",
    "AGE-SECRET-KEY-",
];
const SHORTEST_TOKEN: usize = 16;

const PASSWORD_HASH_PREFIXES: &[&str] = &[
    "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$7$", "$y$", "$gy$", "$apr1$", "$argon2",
    "$pbkdf2", "{SSHA}",
];

/// Words after which hexadecimal digits are a checksum or an identifier.
const HEX_LABELS: &[&str] =
    &["sha", "md", "checksum", "digest", "hash", "commit", "id", "eui", "naa", "wwn"];
/// The digits of `ami-0123456789abcdef0`.
const LONGEST_CLOUD_ID: usize = 17;

/// For each letter from a to z, those that often follow it in English words and in identifiers.
const FOLLOWERS: [&str; 26] = [
    "bcdgiklmnprstuvwxyz",
    "aeilorsuy",
    "acehiklortu",
    "abdeimorsu",
    "acdefglmnpqrstuvwxy",
    "aefilorstu",
    "aehilnorsu",
    "aeiotu",
    "abcdefglmnoprstvz",
    "aeos",
    "aeisu",
    "adeilostuy",
    "abeimopsu",
    "acdefgiklnostuvy",
    "abcdfgiklmnoprstuvwx",
    "aehiloprstu",
    "u",
    "acdegikmnorstuvy",
    "acehikloprstuy",
    "acehiloprstuwy",
    "abcdeilmnprst",
    "aeimo",
    "aehinos",
    "eipt",
    "mnps",
    "aeiou",
];

/// Whether some part of `text` looks generated. Checksums, cloud identifiers and host names do not
/// count.
pub fn is_in(text: &str) -> bool {
    tokens(text).next().is_some() || text.split([' ', ',', ';', '"', '\'']).any(is_in_word)
}

/// The parts of `text` whose shape alone says that they are a token or a password hash.
pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_graphic() || "\"'`=:,;()[]<>".contains(c));
    words.filter(|word| is_issued_token(word) || is_bootstrap_token(word) || is_password_hash(word))
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_issued_token(word: &str) -> bool {
    word.len() >= SHORTEST_TOKEN && TOKEN_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

/// Six letters or digits, a dot, and sixteen more.
fn is_bootstrap_token(word: &str) -> bool {
    let is_part =
        |part: &str| part.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    word.len() == 23
        && word
            .split_once('.')
            .is_some_and(|(id, secret)| id.len() == 6 && is_part(id) && is_part(secret))
        && word.contains(|c: char| c.is_ascii_digit())
}

fn is_password_hash(word: &str) -> bool {
    word.starts_with(['$', '{'])
        && PASSWORD_HASH_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
}

fn is_in_word(word: &str) -> bool {
    if is_padded_base64(word) {
        return true;
    }
    // Hexadecimal digits in a path name an image or a resource, but in the address of a webhook
    // they are its key.
    let path_start = if word.contains("hook") { None } else { word.find('/') };
    let path = path_start.map_or(0..0, |start| start..word.find('?').unwrap_or(word.len()));
    let segments = word.split(['/', ':', '@', '=']).filter(|segment| !is_dotted_name(segment));
    segments.flat_map(|segment| segment.split(|c: char| !c.is_ascii_alphanumeric())).any(|run| {
        let start = offset(word, run);
        let digits = run.strip_prefix("0x").unwrap_or(run);
        if is_hex(digits) {
            return !path.contains(&start) && is_hex_key(&word[..start], digits);
        }
        is_gibberish(run) && !is_network_interface(run)
    })
}

/// Where `part`, which is a slice of `text`, starts in it.
pub fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn is_padded_base64(word: &str) -> bool {
    let digits = word.trim_end_matches('=');
    (1..=2).contains(&(word.len() - digits.len()))
        && word.len() >= 8
        && word.len().is_multiple_of(4)
        && digits.contains(|c: char| c.is_ascii_uppercase())
        && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(&byte))
}

/// A host name, or an Oracle Cloud identifier.
fn is_dotted_name(segment: &str) -> bool {
    let is_top_domain = |label: &str| {
        (2..=9).contains(&label.len()) && label.bytes().all(|b| b.is_ascii_lowercase())
    };
    let is_host = segment
        .rsplit_once('.')
        .is_some_and(|(rest, top)| rest.contains('.') && is_top_domain(top));
    is_host || segment.starts_with("ocid1.")
}

fn is_hex_key(before: &str, digits: &str) -> bool {
    if digits.len() < SHORTEST_TOKEN || digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let label = before
        .trim_end_matches([':', '=', '-', '.'])
        .trim_end_matches(|c: char| c.is_ascii_digit());
    let label = label.rsplit(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    let is_cloud_id = before.ends_with('-') && digits.len() <= LONGEST_CLOUD_ID;
    !is_cloud_id && !HEX_LABELS.iter().any(|known| label.eq_ignore_ascii_case(known))
}

/// Whether many neighbours in a long run of letters and digits are pairs that words and numbers do
/// not have.
fn is_gibberish(run: &str) -> bool {
    let classes = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
    let has_every_class =
        || classes.iter().all(|is_of_class| run.as_bytes().iter().any(is_of_class));
    let is_long = run.len() >= 12 || run.len() >= 10 && has_every_class();
    if !is_long {
        return false;
    }
    let usual_pairs =
        run.as_bytes().windows(2).filter(|pair| is_usual_pair(pair[0], pair[1])).count();
    let least_percent = if run.len() < SHORTEST_TOKEN { 50 } else { 60 };
    100 * usual_pairs < least_percent * (run.len() - 1)
}

fn is_network_interface(run: &str) -> bool {
    run.len() < SHORTEST_TOKEN
        && ["enp", "ens", "enx", "enP"].iter().any(|prefix| run.starts_with(prefix))
}

fn is_usual_pair(first: u8, second: u8) -> bool {
    if first.is_ascii_digit() {
        return second.is_ascii_digit();
    }
    let starts_word = first.is_ascii_lowercase() && second.is_ascii_uppercase();
    let followers = FOLLOWERS[usize::from(first.to_ascii_lowercase() - b'a')];
    !starts_word && followers.as_bytes().contains(&second.to_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_text_is_told_from_names() {
        let generated = [
            "q7Zr2LxV9wKd",
            "u8k2zq0x7vj4m1wd",
            "aHVudGVyMg==",
            "9f86d081884c7d659a2feaa0c55ad015",
            "abcdef.0123456789abcdef",
            "$6$salt$maple",
            "eyJhbGciOiJub25lIn0.e30.",
            "https://hooks.example/9f86d081884c7d659a2feaa0c55ad015",
            "https://files.example/a?x=9f86d081884c7d659a2feaa0c55ad015",
        ];
        let names = [
            "",
            "größe-über-alles",
            "Standard_NC24ads_A100_v4",
            "RotateKubeletServerCertificate=true,IPv6DualStack=true",
            "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256",
            "ami-0a1b2c3d4e5f67890",
            "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c",
            "sha256:9f86d081884c7d659a2feaa0c55ad015",
            "factory.example/installer/9f86d081884c7d659a2feaa0c55ad015:v1.9.1",
            "u8k2zq0x7vj4m1wd.elb.example",
            "123456789012345678",
        ];
        generated.iter().for_each(|text| assert!(is_in(text), "{text}"));
        names.iter().for_each(|text| assert!(!is_in(text), "{text}"));
    }
}
