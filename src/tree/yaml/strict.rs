//! Respells the two forms that kubectl takes and YAML 1.2 forbids: a comment with no space before
//! it, and a lone dash inside brackets. Every line keeps its number.

use serde_saphyr::granit_parser::{ErrorKind, Parser, options};

/// Each form that is found costs another parse of its document. Past this many bytes in all, the
/// rest stay errors.
const REPARSE_LIMIT: usize = 32 << 20;

/// None where the text has neither form.
pub fn respell(yaml: &str) -> Option<String> {
    let mut allowance = REPARSE_LIMIT;
    let mut respelt = String::new();
    for document in documents(yaml) {
        let mut document = document.to_owned();
        while allowance > 0 && respell_first(&mut document) {
            allowance = allowance.saturating_sub(document.len());
        }
        respelt.push_str(&document);
    }
    (respelt.len() > yaml.len()).then_some(respelt)
}

/// Cuts a stream before each line that starts a document, without parsing it.
pub fn documents(yaml: &str) -> Vec<&str> {
    let mut documents = Vec::new();
    let (mut start, mut end) = (0, 0);
    for line in yaml.split_inclusive('\n') {
        if line.starts_with('\u{feff}') || line.split(char::is_whitespace).next() == Some("---") {
            documents.push(&yaml[start..end]);
            start = end;
        }
        end += line.len();
    }
    documents.push(&yaml[start..]);
    documents
}

/// The parser stops at the first such form, and tells where it is.
fn respell_first(document: &mut String) -> bool {
    let error = Parser::new_from_str_with_options(document, options! { emit_comments: false })
        .find_map(Result::err);
    let Some(error) = error else { return false };
    let (found, strict) = match error.kind() {
        ErrorKind::CommentNotSeparated => ("#", " #"),
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => ("-", "'-'"),
        _ => return false,
    };
    let Some((at, _)) = document.char_indices().nth(error.marker().index()) else { return false };
    if !document[at..].starts_with(found) {
        return false;
    }
    document.replace_range(at..=at, strict);
    true
}
