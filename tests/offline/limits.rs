//! Small inputs that ask for endless work, and values that a CI runner would obey.

use crate::support::class::*;
use crate::support::run::{BINARY, Report, Run};
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};

/// Plans the class of `next` with 512 MiB of memory.
fn plan_under_cap(next: &World, words: &str) -> Report {
    let (live, folder) = (rendered(), tempfile::tempdir().unwrap());
    let change = write(&folder, "change.json", next.manifests(&[CLASS]).list().to_string());
    let mut run = Run::program("sh", "-c").arg(r#"ulimit -d 524288 && exec "$0" "$@""#).arg(BINARY);
    for word in format!("plan --from - -o json --at {} {words} -f", live.at).split_whitespace() {
        run = run.arg(word);
    }
    run.arg(change).env("RAYON_NUM_THREADS", "2").input(live.list().to_string()).finish().report()
}

fn with_templates(count: usize, template: &str) -> World {
    let mut world = rendered();
    for number in 0..count {
        let name = format!("extra{number}");
        world = world.patch(&name, MACHINE_TEMPLATE, &name, json!({"template": template}));
    }
    world
}

/// Each level is a list whose default has `width` elements, each of which gets the next level.
fn with_nested_defaults(levels: usize, width: usize) -> World {
    let mut schema = json!({"type": "string", "default": "a"});
    for _ in 0..levels {
        let items = json!({"type": "object", "properties": {"a": schema}});
        schema = json!({"type": "array", "default": vec![json!({}); width], "items": items});
    }
    let definition =
        json!({"name": "deep", "required": false, "schema": {"openAPIV3Schema": schema}});
    with_templates(1, "a").set(CLASS, "spec.variables.+", definition)
}

#[track_caller]
fn assert_limit(within: &World, beyond: &World) {
    let verdict = plan_under_cap(within, "").verdict(WORKER[0]);
    assert_eq!(verdict, "outdated: infrastructure-template");
    let report = plan_under_cap(beyond, "");
    assert_eq!(report.verdict(WORKER[0]), "unknown: not-predicted");
    assert_eq!(report.codes("error"), [""; 0]);
    assert!(report.0.to_string().contains("than this tool allows"), "{:#}", report.0);
}

#[test]
fn a_search_that_takes_the_square_of_its_text_is_unknown() {
    let search = |length: usize| {
        let call = format!(r#"regexFindAll ".*[^A-Z]|[A-Z]" (repeat {length} "A") -1"#);
        with_templates(1, &format!("{{{{ len ({call}) }}}}"))
    };
    assert_limit(&search(400), &search(400_000));
}

#[test]
fn a_hundred_patches_of_a_megabyte_are_unknown() {
    let patches = |size: usize| with_templates(100, &format!(r#"{{{{ repeat {size} "a" }}}}"#));
    assert_limit(&patches(1000), &patches(1_000_000));
}

#[test]
fn patches_that_are_each_within_the_limits_share_one_budget() {
    let template = r#"{{ $_ := trimAll (repeat 4000 "a") (repeat 4000 "b") }}a"#;
    assert_limit(&with_templates(1, template), &with_templates(20, template));
}

#[test]
fn defaults_that_multiply_are_unknown() {
    assert_limit(&with_nested_defaults(2, 10), &with_nested_defaults(10, 10));
}

#[test]
fn a_deep_template_is_unknown_and_no_syntax_error() {
    let nested = |depth| format!("{}a{}", "{{if 1}}".repeat(depth), "{{end}}".repeat(depth));
    assert_limit(&with_templates(1, &nested(50)), &with_templates(1, &nested(110)));
    let chain = |length| format!("{{{{if 1}}}}a{}{{{{end}}}}", "{{else if 0}}".repeat(length));
    assert_limit(&with_templates(1, &chain(300)), &with_templates(1, &chain(700)));
    let report = plan_under_cap(&with_templates(1, &chain(50_000)), "");
    assert!(!report.0.to_string().contains("syntax error"));
}

#[test]
fn text_after_a_templates_first_value_is_ignored() {
    let report = plan_under_cap(&with_templates(1, r#""a "b""#), "--show-secrets");
    let values: Vec<&Value> = report.changes(WORKER[0]).iter().map(|it| &it["to"]).collect();
    assert!(values.contains(&&json!("a ")), "{values:?}");
}

#[test]
fn no_line_is_a_command_to_a_ci_runner() {
    let value = format!("##[warning]a {}", "::error::b ".repeat(15));
    let flag = "spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs.0.value";
    let world = steady().set(KCP, flag, value.as_str());
    for format in ["", "-o wide", "-o markdown", "-o json", "-o yaml"] {
        let words = format!("rollout --show-secrets --from - --at {} {format}", world.at);
        let run = Run::new(&words).env("COLUMNS", "60").input(world.list().to_string());
        let printed = run.finish().success();
        assert!(printed.contains("warning]a") && !printed.contains("##["), "{printed}");
        assert!(printed.lines().all(|line| !line.trim_start().starts_with("::")), "{printed}");
    }
    assert!(world.ask("rollout --show-secrets").changes(CP[0]).iter().any(|it| it["to"] == value));
}

#[test]
fn from_1_10_the_crd_refuses_a_long_template_or_condition() {
    let condition = |length: usize| {
        with_templates(1, "a").set(CLASS, "spec.patches.2.enabledIf", format!("{:length$}", "true"))
    };
    let template = |length: usize| with_templates(1, &"é".repeat(length));
    for (within, beyond) in [(template(10_240), template(10_241)), (condition(256), condition(257))]
    {
        let is_refused =
            |next, release| plan_under_cap(next, release).codes("error").contains(&"refused");
        assert!(!is_refused(&within, "") && is_refused(&beyond, ""));
        assert!(!is_refused(&beyond, "--capi-version v1.9.0"));
    }
}
