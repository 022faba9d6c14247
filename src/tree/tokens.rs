//! Tokens and password hashes whose issuers give them a shape of their own.

/// How the tokens of well-known issuers start. `eyJ` is a JWT.
#[rustfmt::skip]
const TOKEN_PREFIXES: &[&str] = &[
    "eyJ", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "glrt-", "xoxb-", "xoxp-",
    "AKIA", "ASIA", "AIza", "ya29.", "hvs.", "tskey-", "sk_live_", "dckr_pat_", "dop_v1_",
    "AGE-SECRET-KEY-",
];
const SHORTEST_TOKEN: usize = 16;

const PASSWORD_HASH_PREFIXES: &[&str] = &[
    "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$7$", "$y$", "$gy$", "$apr1$", "$argon2",
    "$pbkdf2", "{SSHA}",
];

/// The parts of `text` whose shape alone says that they are a token or a password hash.
pub fn find(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_graphic() || "\"'`=:,;()[]<>".contains(c));
    words.filter(|word| is_issued_token(word) || is_bootstrap_token(word) || is_password_hash(word))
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
