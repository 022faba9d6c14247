//! Finds the password of a URL or a DSN, and the token of an `Authorization` header.

/// In `oidc:ann@corp.example`, the word before the colon is a sort of account, and no user name.
const ACCOUNT_PREFIXES: &[&str] = &["mailto", "oidc", "system", "serviceAccount", "group", "arn"];

/// These words follow "Bearer" in a sentence, and are no token.
const PROSE_AFTER_BEARER: &[&str] =
    &["token", "tokens", "auth", "authentication", "authorization", "header", "scheme"];

/// What may stand before a token. The header's name may start with either case.
const TOKEN_PREFIXES: [&str; 4] =
    ["Bearer ", "bearer ", "uthorization: Basic ", "uthorization: token "];

const WORD_ENDS: [char; 7] = [' ', '\n', '\t', '"', '\'', '`', '\\'];

pub fn passwords(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    if !text.contains('@') {
        return found;
    }
    for word in text.split(WORD_ENDS) {
        let mut parts = word.split("://");
        let scheme_or_dsn = parts.next().unwrap_or_default();
        found.extend(dsn_password(scheme_or_dsn));
        // One word may hold several URLs, as a list of proxies does.
        for address in parts {
            found.extend(url_password(scheme_or_dsn, address));
        }
    }
    found
}

/// The password in `user:password@host`, or in Oracle's `user/password@host:port`.
fn dsn_password(dsn: &str) -> Option<&str> {
    let (login, host) = split_login(dsn)?;
    if login.contains(':') {
        return password(login);
    }
    let (_, password) = login.split_once('/')?;
    if !host.contains(':') || password.contains(['/', '=']) {
        return None;
    }
    Some(password)
}

/// The password in the part of a URL after `://`. A user without a password is taken for a token,
/// except with SSH.
fn url_password<'a>(scheme: &str, address: &'a str) -> Option<&'a str> {
    let (login, _) = split_login(address)?;
    if login.contains(':') {
        return password(login);
    }
    if scheme.ends_with("ssh") || login.contains(['/', '?', '#']) {
        return None;
    }
    Some(login)
}

/// Splits `login@host`. An image's digest follows an `@` too, and is no host.
fn split_login(address: &str) -> Option<(&str, &str)> {
    let (login, host) = address.rsplit_once('@')?;
    if host.is_empty() || host.starts_with("sha256:") || host.starts_with("sha512:") {
        return None;
    }
    Some((login, host))
}

/// The password in `user:password`.
fn password(login: &str) -> Option<&str> {
    let (before, password) = login.split_once(':')?;
    let user = before.rsplit(['=', ',', '(']).next().unwrap_or_default();
    // In `host:6443/a@b`, the `@` is part of the path.
    let is_port = password.split_once('/').is_some_and(|(port, _)| port.parse::<u16>().is_ok());
    if is_port || user.contains('/') || ACCOUNT_PREFIXES.contains(&user) {
        return None;
    }
    Some(password)
}

pub fn authorization_tokens(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for prefix in TOKEN_PREFIXES {
        for word in text.split(prefix).skip(1).map(first_word) {
            let is_placeholder = word.starts_with(['$', '<']);
            if !is_placeholder && !is_prose(prefix, word) {
                found.push(word);
            }
        }
    }
    found
}

/// Whether `word`, which follows `prefix`, goes on with a sentence or a challenge. "bearer" in
/// lower case is so common in sentences that any plain word after it does.
fn is_prose(prefix: &str, word: &str) -> bool {
    PROSE_AFTER_BEARER.iter().any(|prose| word.eq_ignore_ascii_case(prose))
        || word.ends_with("realm=")
        || (prefix == "bearer " && word.chars().all(char::is_alphabetic))
}

fn first_word(text: &str) -> &str {
    let word = text.split(WORD_ENDS).next().unwrap_or_default();
    word.trim_end_matches([',', '.', ';', ':', ')', ']', '}'])
}
