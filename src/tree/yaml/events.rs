//! The parser's events, each with its line.

use serde_saphyr::granit_parser::{
    ErrorKind, Event, Parser, ScalarStyle, ScanError, Span, options,
};

use super::error::Error;

pub type Located<'a> = (Event<'a>, usize);

pub struct Events<'a>(Box<dyn Iterator<Item = Result<Located<'a>, Error>> + 'a>);

impl<'a> Events<'a> {
    pub fn of(yaml: &'a str) -> Self {
        let mut lines_so_far = 0;
        // Files that were joined keep their byte order marks, which the parser takes only at the
        // start.
        Self(Box::new(yaml.split("\n\u{feff}").flat_map(move |file| {
            let lines_before = lines_so_far;
            lines_so_far += file.matches('\n').count() + 1;
            events_of_file(file, lines_before)
        })))
    }

    /// The first event of the next document.
    pub fn next_document(&mut self) -> Result<Option<Located<'a>>, Error> {
        while let Some((event, line)) = self.0.next().transpose()? {
            if event.is_node() {
                return Ok(Some((event, line)));
            }
        }
        Ok(None)
    }

    /// The first event of the next key, value or element, or none at the end of the collection.
    pub fn next_child(&mut self) -> Result<Option<Located<'a>>, Error> {
        Ok(self.0.next().transpose()?.filter(|(event, _)| event.is_node()))
    }
}

fn events_of_file(
    file: &str,
    lines_before: usize,
) -> impl Iterator<Item = Result<Located<'_>, Error>> {
    let parser = Parser::new_from_str_with_options(file, options! { emit_comments: false });
    parser.map(move |event| match event {
        Ok((event, span)) => {
            Ok((without_added_break(event, &span, file), lines_before + span.start.line()))
        }
        Err(error) => Err(syntax_error(&error, lines_before + error.marker().line())),
    })
}

/// The parser ends a block scalar with a line break even where the text ends without one. kubectl
/// does not.
fn without_added_break<'a>(mut event: Event<'a>, span: &Span, text: &str) -> Event<'a> {
    if let Event::Scalar(value, ScalarStyle::Literal | ScalarStyle::Folded, ..) = &mut event
        && span.end.byte_offset() == Some(text.len())
        && let Some(unbroken) = value.strip_suffix('\n')
        && !text.trim_end_matches(' ').ends_with('\n')
    {
        *value = unbroken.to_owned().into();
    }
    event
}

fn syntax_error(error: &ScanError, line: usize) -> Error {
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => Error::TooDeep { line },
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => {
            Error::Invalid { line, why: "a lone - inside brackets needs quotes".to_owned() }
        }
        _ => Error::Invalid { line, why: error.info() },
    }
}
