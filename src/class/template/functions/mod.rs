//! The functions of a template: Go's own, and sprig's `HermeticTxtFuncMap`. Each file has the rows
//! for one subject.

mod cost;
mod encodings;
mod lists;
mod logic;
mod maps;
mod numbers;
mod patterns;
mod strings;
mod versions;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::Halt;
use super::value::{Entries, IntType, ListType, Value};

use crate::tree::budget::LARGEST_OBJECT;

pub use cost::pay_beyond_size;
pub use versions::method;

type Outcome = Result<Value, Halt>;
/// A name, how many arguments it takes, and what it makes of them.
type Function = (&'static str, RangeInclusive<usize>, fn(&[Value]) -> Outcome);

const ANY: usize = usize::MAX;

static TABLE: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| {
    let subjects = [
        encodings::FUNCTIONS,
        lists::FUNCTIONS,
        logic::FUNCTIONS,
        maps::FUNCTIONS,
        numbers::FUNCTIONS,
        patterns::FUNCTIONS,
        strings::FUNCTIONS,
        versions::FUNCTIONS,
    ];
    subjects.into_iter().flatten().map(|function| (function.0, function)).collect()
});

/// Each of these has a twin, such as `mustAppend`, that differs only in how it fails.
const WITH_MUST: &str = "append compact deepCopy first fromJson has initial last merge mergeOverwrite prepend regexFind \
    regexFindAll regexMatch regexReplaceAll regexReplaceAllLiteral regexSplit rest reverse slice toJson toPrettyJson \
    toRawJson uniq without";

const UNREPEATABLE: &str = "ago bcrypt durationRound encryptAES genCA genCAWithKey genPrivateKey genSelfSignedCert \
    genSelfSignedCertWithKey genSignedCert genSignedCertWithKey htpasswd randInt shuffle";

const LACKING: &str = "abbrev abbrevboth b32dec b32enc buildCustomCert call chunk clean decryptAES derivePassword \
    duration hello initials mustChunk mustDateModify mustToDate must_date_modify osBase osClean osDir osExt osIsAbs seq \
    swapcase toDate toDecimal typeIsLike unixEpoch untitle urlJoin wrap wrapWith";

pub fn exists(name: &str) -> bool {
    find(name).is_some()
        || [UNREPEATABLE, LACKING, "and or"].iter().any(|names| is_among(names, name))
}

pub fn call(name: &str, arguments: &[Value]) -> Outcome {
    match find(name) {
        Some((_, count, function)) if count.contains(&arguments.len()) => function(arguments),
        Some(_) => {
            Err(Halt::error(format!("its template gives {name} the wrong number of arguments")))
        }
        None if is_among(UNREPEATABLE, name) => Err(Halt::Unrepeatable(name.to_owned())),
        None => Err(Halt::lacks(name)),
    }
}

fn find(name: &str) -> Option<&'static Function> {
    let twin = || {
        WITH_MUST
            .split(' ')
            .find(|it| name == format!("must{}{}", it[..1].to_uppercase(), &it[1..]))
    };
    TABLE.get(name).or_else(|| TABLE.get(twin()?)).copied()
}

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

/// For a function whose result can be far larger than its arguments, before it is made.
fn fits(count: usize, size: usize) -> Result<(), Halt> {
    if count.saturating_mul(size) > LARGEST_OBJECT { Err(Halt::OverLimit) } else { Ok(()) }
}

/// Each value as text, without the missing ones.
fn printed(values: &[Value]) -> Result<Vec<String>, Halt> {
    values.iter().filter(|value| **value != Value::Nil).map(Value::print).collect()
}
