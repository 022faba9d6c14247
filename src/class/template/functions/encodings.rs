//! The functions for JSON, Base64, digests, escapes and URLs.

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest;

use super::row::{ANY, CallResult, Function, row};
use super::strings::sprint;
use crate::class::template::error::TemplateError;
use crate::class::template::printf::hex;
use crate::class::template::value::{GoMap, GoValue};
use crate::schema::regexp;

pub const FUNCTIONS: &[Function] = &[
    row("toJson", 1..=1, |args| escape_json(args[0].to_json()?.to_string(), ESCAPED_IN_JSON)),
    row("toPrettyJson", 1..=1, |args| {
        escape_json(format!("{:#}", args[0].to_json()?), ESCAPED_IN_JSON)
    }),
    row("toRawJson", 1..=1, |args| escape_json(args[0].to_json()?.to_string(), ESCAPED_IN_RAW)),
    row("fromJson", 1..=1, |args| from_json(args[0].text()?)),
    row("b64enc", 1..=1, |args| Ok(BASE64_STANDARD.encode(args[0].text()?).into())),
    row("b64dec", 1..=1, |args| from_base64(args[0].text()?)),
    row("sha1sum", 1..=1, |args| hex_digest(&digest::SHA1_FOR_LEGACY_USE_ONLY, &args[0])),
    row("sha256sum", 1..=1, |args| hex_digest(&digest::SHA256, &args[0])),
    row("sha512sum", 1..=1, |args| hex_digest(&digest::SHA512, &args[0])),
    row("adler32sum", 1..=1, |args| Ok(adler32(args[0].text()?).to_string().into())),
    row("html", 0..=ANY, |args| Ok(gotmpl::html_escape(&text_to_escape(args)?).into())),
    row("js", 0..=ANY, |args| Ok(gotmpl::js_escape(&text_to_escape(args)?).into())),
    row("urlquery", 0..=ANY, |args| Ok(gotmpl::url_encode(&text_to_escape(args)?).into())),
    row("urlParse", 1..=1, |args| parse_url(args[0].text()?)),
];

/// Go's JSON encoder escapes these characters, and serde does not.
const ESCAPED_IN_JSON: &str = "<>&\u{2028}\u{2029}";
/// `toRawJson` turns off only the escapes that are meant for HTML.
const ESCAPED_IN_RAW: &str = "\u{2028}\u{2029}";

fn escape_json(mut json: String, characters: &str) -> CallResult {
    for c in characters.chars() {
        json = json.replace(c, &format!("\\u{:04x}", u32::from(c)));
    }
    Ok(json.into())
}

fn from_json(text: &str) -> CallResult {
    match serde_json::from_str::<serde_json::Value>(text) {
        Ok(json) => Ok(GoValue::from(&json)),
        Err(_) => Err(TemplateError::unsupported("fromJson on invalid JSON")),
    }
}

/// For invalid input, sprig returns the text of Go's error as the result, which is not imitated.
fn from_base64(text: &str) -> CallResult {
    if let Ok(bytes) = BASE64_STANDARD.decode(text.replace(['\r', '\n'], ""))
        && let Ok(decoded) = String::from_utf8(bytes)
    {
        return Ok(decoded.into());
    }
    Err(TemplateError::unsupported("b64dec on invalid Base64 or on binary data"))
}

fn hex_digest(algorithm: &'static digest::Algorithm, value: &GoValue) -> CallResult {
    Ok(hex(digest::digest(algorithm, value.text()?.as_bytes()).as_ref()).into())
}

fn adler32(text: &str) -> u32 {
    const MODULUS: u32 = 65_521;
    let (mut low, mut high) = (1, 0);
    for byte in text.bytes() {
        low = (low + u32::from(byte)) % MODULUS;
        high = (high + low) % MODULUS;
    }
    (high << 16) | low
}

/// Go's escaping functions print their arguments first, with `<no value>` for a missing one.
fn text_to_escape(arguments: &[GoValue]) -> Result<String, TemplateError> {
    let mut values = arguments.to_vec();
    for value in &mut values {
        if *value == GoValue::Nil {
            *value = "<no value>".into();
        }
    }
    sprint(&values)
}

fn parse_url(text: &str) -> CallResult {
    const PLAIN_URL: &str = concat!(
        r"^(?:(?P<scheme>[a-z]+)://(?P<host>(?P<hostname>[\w.-]+)(?::\d+)?))?",
        r"(?P<path>(?:/[\w.~-]+)*/?|[\w.-]+)",
        r"(?:\?(?P<query>[\w=&.-]*))?$",
    );
    let Some(parts) = regexp::compile(PLAIN_URL).and_then(|url| url.captures(text)) else {
        return Err(TemplateError::unsupported(
            "urlParse on a URL with a login, a fragment or an escape",
        ));
    };
    let mut entries = GoMap::new();
    for name in ["scheme", "host", "hostname", "path", "query", "opaque", "fragment", "userinfo"] {
        entries.insert(name.to_owned(), parts.name(name).map_or("", |part| part.as_str()).into());
    }
    Ok(entries.into())
}
