//! The formats of a string that Kubernetes checks. Kubernetes: `strfmt` in kube-openapi.

use std::net::Ipv6Addr;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::schema::{regexp, units};

const HEX: &str = "[0-9a-f]";
const PLAIN_HOST: &str = r"([a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?\.){1,3}[a-z]{2,63}";
const PLAIN_PATH: &str = r"(/[\w.~:@+,=/-]*)?(\?[\w.~:@+,=&/-]*)?";

/// None where it cannot be decided. Of a format with an intricate grammar, only the plain
/// spellings are known to pass.
pub fn has_format(text: &str, format: &str) -> Option<bool> {
    let is = |pattern: &str| {
        regexp::compile(&format!("(?i-u)^(?:{pattern})$")).is_some_and(|it| it.is_match(text))
    };
    let is_uuid = |version: &str, variant: &str| {
        is(&format!(
            "{HEX}{{8}}-?{HEX}{{4}}-?{version}{HEX}{{3}}-?{variant}{HEX}{{3}}-?{HEX}{{12}}"
        ))
    };
    match format.replace('-', "").as_str() {
        "ipv4" => Some(is_ipv4(text) || (text.contains('.') && is_ipv6(text))),
        "ipv6" => Some(is_ipv6(text)),
        "cidr" => Some(is_cidr(text)),
        "uuid" => Some(is_uuid(HEX, HEX)),
        "uuid3" => Some(is_uuid("3", HEX)),
        "uuid4" => Some(is_uuid("4", "[89ab]")),
        "uuid5" => Some(is_uuid("5", "[89ab]")),
        "bsonobjectid" => Some(is(&format!("{HEX}{{24}}"))),
        "hexcolor" => Some(is(&format!("#?({HEX}{{3}}|{HEX}{{6}})"))),
        "date" => Some(text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok()),
        "datetime" => Some(text.parse::<jiff::Timestamp>().is_ok()),

        "uri" if !text.starts_with('/') && !text.contains(':') => Some(false),
        "uri" => is(&format!(r"([a-z][a-z0-9+.-]*://[\w.-]+(:\d+)?|/){PLAIN_PATH}|/[\w./-]+"))
            .then_some(true),
        "email" if !text.contains('@') => Some(false),
        "email" => is(&format!(r"[\w+-]+(\.[\w+-]+)*@{PLAIN_HOST}")).then_some(true),
        "hostname" if text.is_empty() || text.contains([' ', '/', ':', '_']) => Some(false),
        "hostname" => is(&format!("[a-z0-9]{{1,63}}|{PLAIN_HOST}")).then_some(true),
        "mac" => is(&format!("{HEX}{{2}}(:{HEX}{{2}}){{5}}")).then_some(true),
        "byte" => (!text.is_empty() && STANDARD.decode(text).is_ok()).then_some(true),
        "duration" => units::parse_duration(text).map(|_| true),
        "isbn" | "isbn10" | "isbn13" | "creditcard" | "ssn" | "rgbcolor" | "k8sshortname"
        | "k8slongname" => None,
        // Kubernetes ignores every other format.
        _ => Some(true),
    }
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
