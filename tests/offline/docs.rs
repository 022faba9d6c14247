//! The manual says what the tool does.

use crate::support::project;
use crate::support::run::{Run, assert_says, each, text};

#[test]
fn the_readme_shows_what_its_examples_print() {
    let readme = std::fs::read_to_string(project("README.md")).unwrap();
    let examples: Vec<&str> = readme
        .split("```console\n$ kubectl capi-explain ")
        .skip(1)
        .map(|it| it.split("```").next().unwrap())
        .collect();
    assert!(!examples.is_empty());
    for (words, shown) in examples.iter().map(|example| example.split_once('\n').unwrap()) {
        let mut run = Run::new(words);
        run.command.current_dir(project(""));
        let [printed, shown] = [&run.finish().success(), shown]
            .map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
        assert_says(&printed, &[&shown]);
    }
}

#[test]
fn every_reason_cause_and_health_state_is_explained() {
    let read = |file| std::fs::read_to_string(project(file)).unwrap();
    let (schema, page): (serde_json::Value, _) =
        (serde_json::from_str(&read("docs/report.schema.json")).unwrap(), read("docs/codes.md"));
    for list in ["ReasonCode", "Cause", "HealthState"] {
        let rows: Vec<String> = each(&schema["$defs"][list], "enum")
            .map(|code| format!("| `{}` |", text(code)))
            .collect();
        assert!(!rows.is_empty());
        assert_says(&page, &rows.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

#[test]
fn help_explains_a_code_and_still_a_command() {
    let help = |topic: &str| Run::new(&format!("help {topic}")).finish();
    assert_says(&help("kubelet-behind").success(), &["three minors", "Upgrade the group first."]);
    assert_eq!(help("(drain)").success(), help("drain").success());
    assert_eq!(help("plan").success(), Run::new("plan --help").finish().success());
    assert_says(&help("").success(), &["Usage: kubectl capi-explain"]);
    help("drian").assert_error(&["did you mean drain?"]);
}
