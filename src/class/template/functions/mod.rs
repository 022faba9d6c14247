//! The functions that a template can call: Go's own, and sprig's `HermeticTxtFuncMap`. Each subject
//! has a file with its rows.

mod cost;
mod encodings;
mod lists;
mod logic;
mod maps;
mod numbers;
mod patterns;
mod row;
mod strings;
mod versions;

use std::collections::HashMap;
use std::sync::LazyLock;

use super::error::TemplateError;
use super::value::GoValue;
use crate::tree::budget::Budget;
use row::{CallResult, Function};

pub use versions::call_method;

const SUBJECTS: [&[Function]; 8] = [
    encodings::FUNCTIONS,
    lists::FUNCTIONS,
    logic::FUNCTIONS,
    maps::FUNCTIONS,
    numbers::FUNCTIONS,
    patterns::FUNCTIONS,
    strings::FUNCTIONS,
    versions::FUNCTIONS,
];

/// Each of these has a twin, such as `mustAppend`, that differs only in how it fails.
#[rustfmt::skip]
const WITH_MUST_TWIN: &[&str] = &[
    "append", "compact", "deepCopy", "first", "fromJson", "has", "initial", "last", "merge",
    "mergeOverwrite", "prepend", "regexFind", "regexFindAll", "regexMatch", "regexReplaceAll",
    "regexReplaceAllLiteral", "regexSplit", "rest", "reverse", "slice", "toJson", "toPrettyJson",
    "toRawJson", "uniq", "without",
];

/// These give another result each time, so no plan can predict it.
#[rustfmt::skip]
const UNREPEATABLE: &[&str] = &[
    "ago", "bcrypt", "durationRound", "encryptAES", "genCA", "genCAWithKey", "genPrivateKey",
    "genSelfSignedCert", "genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
    "htpasswd", "randInt", "shuffle",
];

/// These exist in the topology controller, and are not implemented here.
#[rustfmt::skip]
const UNSUPPORTED: &[&str] = &[
    "abbrev", "abbrevboth", "b32dec", "b32enc", "buildCustomCert", "call", "chunk", "clean",
    "decryptAES", "derivePassword", "duration", "hello", "initials", "mustChunk", "mustDateModify",
    "mustToDate", "must_date_modify", "osBase", "osClean", "osDir", "osExt", "osIsAbs", "seq",
    "swapcase", "toDate", "toDecimal", "typeIsLike", "unixEpoch", "untitle", "urlJoin", "wrap",
    "wrapWith",
];

/// `arguments_size` is the size of all `arguments`, which the caller has paid for once.
pub fn call(
    name: &str,
    arguments: &[GoValue],
    arguments_size: usize,
    budget: &Budget,
) -> CallResult {
    let Some(function) = find(name) else {
        if UNREPEATABLE.contains(&name) {
            return Err(TemplateError::Unrepeatable(name.to_owned()));
        }
        return Err(TemplateError::unsupported(name));
    };
    cost::pay_for_worst_case(function.name, arguments, arguments_size, budget)?;
    if !function.arity.contains(&arguments.len()) {
        let reason = format!("its Go template calls {name} with the wrong number of arguments");
        return Err(TemplateError::Invalid(reason));
    }
    (function.body)(arguments)
}

/// Whether the topology controller has such a function.
pub fn exists(name: &str) -> bool {
    // `and` and `or` have no row, because they decide which of their operands are evaluated.
    find(name).is_some()
        || matches!(name, "and" | "or")
        || UNREPEATABLE.contains(&name)
        || UNSUPPORTED.contains(&name)
}

fn find(name: &str) -> Option<&'static Function> {
    static BY_NAME: LazyLock<HashMap<String, &Function>> = LazyLock::new(index_by_name);
    BY_NAME.get(name).copied()
}

fn index_by_name() -> HashMap<String, &'static Function> {
    let mut by_name = HashMap::new();
    for function in SUBJECTS.into_iter().flatten() {
        by_name.insert(function.name.to_owned(), function);
        if WITH_MUST_TWIN.contains(&function.name) {
            let (initial, rest) = function.name.split_at(1);
            by_name.insert(format!("must{}{rest}", initial.to_uppercase()), function);
        }
    }
    by_name
}
