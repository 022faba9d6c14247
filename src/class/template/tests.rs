//! Tests of whole templates, against Go's answers and against the limits.

use serde_json::{Value, json};

use super::{GoTemplate, TemplateError};
use crate::tree::budget::Budget;

fn render(text: &str, data: &Value) -> Result<String, TemplateError> {
    GoTemplate::from(text.to_owned()).render(data, &Budget::default())
}

/// The answers are those of Go 1.26's `text/template` with the hermetic functions of sprig 3.3.0.
/// Null is an error.
#[test]
fn a_template_gives_what_go_gives() {
    let recorded =
        std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/go-templates.json"))
            .unwrap();
    let recorded: Value = serde_json::from_slice(&recorded).unwrap();
    let mut wrong = Vec::new();
    for (text, answer) in recorded["answers"].as_object().unwrap() {
        let rendered = render(text, &recorded["data"]);
        let is_same = match &rendered {
            Ok(output) => answer == output,
            Err(error) => error.stops_controller() && answer.is_null(),
        };
        if !is_same {
            wrong.push(format!("{text} gives {rendered:?}, and in Go {answer}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_function_that_cannot_be_predicted_is_named() {
    for (text, words) in [
        ("{{ wrap 3 .text }}", "uses wrap, which this tool does not"),
        ("{{ randInt 1 9 }}", "uses randInt, which gives another result"),
        ("{{ keys .map | join \",\" }}", "uses keys without sortAlpha"),
        ("{{ range values .map | uniq }}{{ end }}", "uses values without sortAlpha"),
        ("{{ printf \"%#v\" .map }}", "printf"),
        ("{{ semverCompare \">=1.2.0-0 <2\" \"1.3.0-rc.1\" }}", "semverCompare"),
    ] {
        let error = render(text, &json!({"text": "a b", "map": {"a": 1, "b": 2}})).unwrap_err();
        assert!(!error.stops_controller() && error.to_string().contains(words), "{text}: {error}");
    }
}

#[test]
fn steps_and_sizes_are_bounded() {
    for text in [
        "{{ range 1000000000000 }}{{ end }}",
        "{{ range until 9000 }}{{ range until 9000 }}{{ end }}{{ end }}",
        "{{ until 1000000000 }}",
        "{{ regexFindAll \".*[^A-Z]|[A-Z]\" (repeat 400000 \"A\") -1 }}",
        "{{ range until 500 }}{{ regexMatch (print .) \"a\" }}{{ end }}",
        "{{ trimAll (repeat 100000 \"a\") (repeat 100000 \"b\") }}",
        "{{ split \",\" (repeat 1000000 \",\") }}",
        "{{ repeat 1000000000 \"ab\" }}",
        "{{ indent 1000000000 \"a\" }}",
        "{{ $a := repeat 100000 \"a\" }}{{ replace \"a\" $a $a }}",
        "{{ $a := list 1 }}{{ range 60 }}{{ $a = list $a $a }}{{ end }}",
        "{{ $a := dict }}{{ $_ := set $a \"self\" $a }}",
        "{{ $a := dict }}{{ range 5000 }}{{ $b := dict }}\
         {{ $_ := set $a \"k\" $b }}{{ $a = $b }}{{ end }}",
        "{{ define \"t\" }}{{ template \"t\" }}{{ template \"t\" }}{{ end }}{{ template \"t\" }}",
    ] {
        assert_eq!(render(text, &json!({})), Err(TemplateError::OverLimit), "{text}");
    }
}

#[test]
fn the_variables_read_are_paths_from_the_top() {
    for (text, expected) in [
        ("{{ .a.b }}{{ if .c }}{{ .d }}{{ end }}", &["a.b", "c", "d"][..]),
        ("{{ with .a }}{{ .inner }}{{ $.b }}{{ else }}{{ .c }}{{ end }}", &["a", "b", "c"]),
        ("{{ index . \"with-dash\" }}{{ (semver .v).Minor }}", &["v", "with-dash"]),
        ("{{ define \"t\" }}{{ $.inner }}{{ end }}{{ template \"t\" .a }}", &["a"]),
        ("{{ toJson . }}", &[""]),
    ] {
        let template = GoTemplate::from(text.to_owned());
        assert_eq!(
            Vec::from_iter(template.variables_read().unwrap().iter().map(ToString::to_string)),
            expected,
            "{text}"
        );
    }
}
