//! JSON, Base64, digests and escapes.

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest;

use super::super::printf::hex;
use super::strings::print;
use super::{ANY, Entries, Function, Halt, Outcome, Value};
use crate::schema::regexp;

pub const FUNCTIONS: &[Function] = &[
    ("toJson", 1..=1, |a| Ok(escape(&a[0].to_json()?.to_string(), "<>&\u{2028}\u{2029}"))),
    ("toPrettyJson", 1..=1, |a| {
        Ok(escape(&format!("{:#}", a[0].to_json()?), "<>&\u{2028}\u{2029}"))
    }),
    ("toRawJson", 1..=1, |a| Ok(escape(&a[0].to_json()?.to_string(), "\u{2028}\u{2029}"))),
    ("fromJson", 1..=1, |a| from_json(a[0].text()?)),
    ("b64enc", 1..=1, |a| Ok(BASE64_STANDARD.encode(a[0].text()?).into())),
    ("b64dec", 1..=1, |a| from_base64(a[0].text()?)),
    ("sha1sum", 1..=1, |a| sum(&digest::SHA1_FOR_LEGACY_USE_ONLY, &a[0])),
    ("sha256sum", 1..=1, |a| sum(&digest::SHA256, &a[0])),
    ("sha512sum", 1..=1, |a| sum(&digest::SHA512, &a[0])),
    ("adler32sum", 1..=1, |a| Ok(adler32(a[0].text()?).to_string().into())),
    ("html", 0..=ANY, |a| Ok(gotmpl::html_escape(&to_escape(a)?).into())),
    ("js", 0..=ANY, |a| Ok(gotmpl::js_escape(&to_escape(a)?).into())),
    ("urlquery", 0..=ANY, |a| Ok(gotmpl::url_encode(&to_escape(a)?).into())),
    ("urlParse", 1..=1, |a| parse_url(a[0].text()?)),
];

fn escape(json: &str, characters: &str) -> Value {
    characters
        .chars()
        .fold(json.to_owned(), |json, c| json.replace(c, &format!("\\u{:04x}", u32::from(c))))
        .into()
}

fn from_json(text: &str) -> Outcome {
    let json: serde_json::Value =
        serde_json::from_str(text).map_err(|_| Halt::lacks("fromJson on invalid JSON"))?;
    Ok(Value::from(&json))
}

/// Sprig gives the words of Go's error in place of a result.
fn from_base64(text: &str) -> Outcome {
    let decoded = BASE64_STANDARD
        .decode(text.replace(['\r', '\n'], ""))
        .ok()
        .and_then(|it| String::from_utf8(it).ok());
    decoded.map(Value::from).ok_or_else(|| Halt::lacks("b64dec on anything but encoded text"))
}

fn sum(algorithm: &'static digest::Algorithm, value: &Value) -> Outcome {
    Ok(hex(digest::digest(algorithm, value.text()?.as_bytes()).as_ref()).into())
}

fn adler32(text: &str) -> u32 {
    const MODULUS: u32 = 65_521;
    let add = |(low, high), byte| {
        ((low + u32::from(byte)) % MODULUS, (high + low + u32::from(byte)) % MODULUS)
    };
    let (low, high) = text.bytes().fold((1, 0), add);
    high << 16 | low
}

fn to_escape(values: &[Value]) -> Result<String, Halt> {
    print(&Vec::from_iter(
        values.iter().map(|it| if *it == Value::Nil { "<no value>".into() } else { it.clone() }),
    ))
}

fn parse_url(text: &str) -> Outcome {
    const PLAIN_URL: &str = r"^(?:(?P<scheme>[a-z]+)://(?P<host>(?P<hostname>[\w.-]+)(?::\d+)?))?(?P<path>(?:/[\w.~-]+)*/?|[\w.-]+)(?:\?(?P<query>[\w=&.-]*))?$";
    let parts = regexp::compile(PLAIN_URL).and_then(|url| url.captures(text));
    let parts = parts
        .ok_or_else(|| Halt::lacks("urlParse on a URL with a login, a fragment or an escape"))?;
    let names = ["scheme", "host", "hostname", "path", "query", "opaque", "fragment", "userinfo"];
    let entry =
        |name: &str| (name.to_owned(), parts.name(name).map_or("", |part| part.as_str()).into());
    Ok(Entries::from(names.map(entry)).into())
}
