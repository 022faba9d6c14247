//! The formats of a string that Kubernetes checks. Kubernetes: `strfmt` in kube-openapi.

use std::net::Ipv6Addr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::schema::{regexp, units};

const HEX: &str = "[0-9a-f]";
const PLAIN_HOST: &str = r"([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.){1,3}[a-z]{2,63}";
const PLAIN_PATH: &str = r"(/[\w.~:@+,=/-]*)?(\?[\w.~:@+,=&/-]*)?";

/// Returns `None` where it cannot be decided. For a format with an intricate grammar, only the
/// plain spellings are known to pass.
pub fn has_format(text: &str, format: &str) -> Option<bool> {
    match format.replace('-', "").as_str() {
        "ipv4" => Some(is_ipv4(text) || (text.contains('.') && is_ipv6(text))),
        "ipv6" => Some(is_ipv6(text)),
        "cidr" => Some(is_cidr(text)),
        "uuid" => Some(is_uuid(text, HEX, HEX)),
        "uuid3" => Some(is_uuid(text, "3", HEX)),
        "uuid4" => Some(is_uuid(text, "4", "[89ab]")),
        "uuid5" => Some(is_uuid(text, "5", "[89ab]")),
        "bsonobjectid" => Some(matches_whole(text, &format!("{HEX}{{24}}"))),
        "hexcolor" => Some(matches_whole(text, &format!("#?({HEX}{{3}}|{HEX}{{6}})"))),
        "date" => Some(text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok()),
        "datetime" => Some(text.parse::<jiff::Timestamp>().is_ok()),

        "uri" if !text.starts_with('/') && !text.contains(':') => Some(false),
        "uri" => passes_if_plain(
            text,
            &format!(r"([a-z][a-z0-9+.-]*://[\w.-]+(:\d+)?|/){PLAIN_PATH}|/[\w./-]+"),
        ),
        "email" if !text.contains('@') => Some(false),
        "email" => passes_if_plain(text, &format!(r"[\w+-]+(\.[\w+-]+)*@{PLAIN_HOST}")),
        "hostname" if text.is_empty() || text.contains([' ', '/', ':', '_']) => Some(false),
        "hostname" => passes_if_plain(text, &format!("[a-z0-9]{{1,63}}|{PLAIN_HOST}")),
        "mac" => passes_if_plain(text, &format!("{HEX}{{2}}(:{HEX}{{2}}){{5}}")),
        "byte" if !text.is_empty() && STANDARD.decode(text).is_ok() => Some(true),
        "duration" if units::parse_duration(text).is_some() => Some(true),
        "byte" | "duration" => None,
        "isbn" | "isbn10" | "isbn13" | "creditcard" | "ssn" | "rgbcolor" | "k8sshortname"
        | "k8slongname" => None,
        // Kubernetes ignores every other format.
        _ => Some(true),
    }
}

/// A text that is not spelt in the `plain` way may still be valid, so it stays undecided.
fn passes_if_plain(text: &str, plain: &str) -> Option<bool> {
    if matches_whole(text, plain) { Some(true) } else { None }
}

fn matches_whole(text: &str, pattern: &str) -> bool {
    regexp::compile(&format!("(?i-u)^(?:{pattern})$")).is_some_and(|regex| regex.is_match(text))
}

fn is_uuid(text: &str, version: &str, variant: &str) -> bool {
    let pattern =
        format!("{HEX}{{8}}-?{HEX}{{4}}-?{version}{HEX}{{3}}-?{variant}{HEX}{{3}}-?{HEX}{{12}}");
    matches_whole(text, &pattern)
}

/// Kubernetes allows leading zeros.
fn is_ipv4(text: &str) -> bool {
    text.split('.').count() == 4 && text.split('.').all(|part| part.parse::<u8>().is_ok())
}

fn is_ipv6(text: &str) -> bool {
    text.parse::<Ipv6Addr>().is_ok()
}

fn is_cidr(text: &str) -> bool {
    let Some((address, bits)) = text.split_once('/') else { return false };
    let Ok(bits) = bits.parse::<u8>() else { return false };
    (is_ipv4(address) && bits <= 32) || (is_ipv6(address) && bits <= 128)
}
