//! What a scalar means to kubectl: YAML 1.1 as `resolve` in go-yaml v2 reads it, and then made into
//! JSON.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use serde_saphyr::granit_parser::{ScalarStyle, Tag};

pub enum Scalar {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
}

impl Scalar {
    /// None where the text is not what its tag says.
    pub fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Option<Self> {
        let Some(tag) = tag else {
            return Some(if style == ScalarStyle::Plain {
                Self::plain(text)
            } else {
                Self::Text(text.to_owned())
            });
        };
        match (tag.suffix_in_namespace("tag:yaml.org,2002:").as_deref(), Self::plain(text)) {
            (Some("null"), scalar @ Self::Null)
            | (Some("bool"), scalar @ Self::Bool(_))
            | (Some("int" | "float"), scalar @ Self::Integer(_))
            | (Some("float"), scalar @ Self::Float(_)) => Some(scalar),
            (Some("null" | "bool" | "int" | "float"), _) => None,
            (Some("binary"), _) => {
                let bytes = BASE64_STANDARD.decode(text.replace(['\r', '\n'], "")).ok()?;
                Some(Self::Text(String::from_utf8_lossy(&bytes).into_owned()))
            }
            _ => Some(Self::Text(text.to_owned())),
        }
    }

    fn plain(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
                Self::Bool(true)
            }
            "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off"
            | "OFF" => Self::Bool(false),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Self::Float(f64::INFINITY),
            "-.inf" | "-.Inf" | "-.INF" => Self::Float(f64::NEG_INFINITY),
            ".nan" | ".NaN" | ".NAN" => Self::Float(f64::NAN),
            _ => Self::number(text).unwrap_or_else(|| Self::Text(text.to_owned())),
        }
    }

    fn number(text: &str) -> Option<Self> {
        if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c))
            || text.starts_with("._")
        {
            return None;
        }
        let digits = text.replace('_', "");
        if let Some(integer) = integer(&digits) {
            return Some(Self::Integer(integer));
        }
        // What is out of range stays text, such as the commit 12e4567.
        let float: f64 = digits.parse().ok()?;
        float.is_finite().then_some(Self::Float(float))
    }

    /// None for infinity and NaN, which JSON lacks.
    pub fn into_json(self) -> Option<String> {
        match self {
            Self::Null => Some("null".to_owned()),
            Self::Bool(truth) => Some(truth.to_string()),
            Self::Integer(integer) => Some(integer.to_string()),
            // kubectl sends `3.0` as `3`.
            Self::Float(float) if float.fract() == 0.0 && float.abs() < 1e18 => {
                Some((float as i64).to_string())
            }
            Self::Float(float) => float.is_finite().then(|| Value::from(float).to_string()),
            Self::Text(text) => Some(Value::from(text).to_string()),
        }
    }

    /// As `convertToJSONableObject` in sigs.k8s.io/yaml spells a key. None for null, which it
    /// refuses.
    pub fn into_key(self) -> Option<String> {
        match self {
            Self::Null => None,
            Self::Bool(_) | Self::Integer(_) => self.into_json(),
            Self::Float(float) => Some(float_key(float as f32)),
            Self::Text(text) => Some(text),
        }
    }
}

/// As Go's `ParseInt` and `ParseUint` with base 0, for which `0644` is octal.
fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    if digits.starts_with('+') {
        return None;
    }
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    let integer = if text.starts_with('-') { -size } else { size };
    (integer >= i64::MIN.into()).then_some(integer)
}

/// Go's shortest `%g`.
fn float_key(float: f32) -> String {
    let scientific = format!("{float:e}");
    let parts = scientific
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)));
    match parts {
        Some((_, -4..=5)) => float.to_string(),
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => scientific.replace("inf", ".inf").replace("NaN", ".nan"),
    }
}
