//! The password of a URL or a DSN, and the token of an `Authorization` header.

/// Before a colon and an address, these say what sort of account it is.
const ACCOUNT_PREFIXES: &[&str] = &["mailto", "oidc", "system", "serviceAccount", "group", "arn"];

/// What follows "Bearer" in a sentence.
const AFTER_BEARER: &[&str] =
    &["token", "tokens", "auth", "authentication", "authorization", "header", "scheme"];

const WORD_ENDS: [char; 7] = [' ', '\n', '\t', '"', '\'', '`', '\\'];

pub fn passwords(text: &str) -> impl Iterator<Item = &str> {
    let searched = if text.contains('@') { text } else { "" };
    searched.split(WORD_ENDS).flat_map(passwords_in_word)
}

fn passwords_in_word(word: &str) -> impl Iterator<Item = &str> {
    let mut parts = word.split("://");
    let first = parts.next().unwrap_or_default();
    dsn_password(first)
        .into_iter()
        .chain(parts.filter_map(move |address| url_password(first, address)))
}

/// Of `user:password@host`, or of Oracle's `user/password@host:port`.
fn dsn_password(dsn: &str) -> Option<&str> {
    let login = login(dsn)?;
    if login.contains(':') {
        return password(login);
    }
    let (_, password) = login.split_once('/')?;
    (dsn[login.len()..].contains(':') && !password.contains(['/', '='])).then_some(password)
}

/// Without a password, the user of a URL is a token.
fn url_password<'a>(scheme: &str, address: &'a str) -> Option<&'a str> {
    let login = login(address)?;
    if login.contains(':') {
        return password(login);
    }
    (!scheme.ends_with("ssh") && !login.contains(['/', '?', '#'])).then_some(login)
}

/// What stands before the host. An image's digest is no host.
fn login(address: &str) -> Option<&str> {
    let (login, host) = address.rsplit_once('@')?;
    (!host.is_empty() && !host.starts_with("sha256:") && !host.starts_with("sha512:"))
        .then_some(login)
}

fn password(login: &str) -> Option<&str> {
    let (before, password) = login.split_once(':')?;
    let user = before.rsplit(['=', ',', '(']).next().unwrap_or_default();
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    (!is_port && !user.contains('/') && !ACCOUNT_PREFIXES.contains(&user)).then_some(password)
}

pub fn bearer_tokens(text: &str) -> impl Iterator<Item = &str> {
    let after = |scheme: &'static str| text.split(scheme).skip(1).map(first_word);
    let is_prose = |word: &str| {
        AFTER_BEARER.iter().any(|it| word.eq_ignore_ascii_case(it)) || word.ends_with("realm=")
    };
    let is_no_word = |word: &&str| !word.chars().all(char::is_alphabetic);
    (after("Bearer ").chain(after("bearer ").filter(is_no_word)))
        .chain(after("uthorization: Basic "))
        .chain(after("uthorization: token "))
        .filter(move |word| !is_prose(word) && !word.starts_with(['$', '<']))
}

fn first_word(text: &str) -> &str {
    text.split(WORD_ENDS)
        .next()
        .unwrap_or_default()
        .trim_end_matches([',', '.', ';', ':', ')', ']', '}'])
}
