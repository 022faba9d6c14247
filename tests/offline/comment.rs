//! The plan as a pull request comment.

use crate::support::git_ops::*;
use crate::support::project;
use crate::support::run::{Run, assert_says};
use crate::support::world::*;

const WORKER_VERSION: &str = "spec.template.spec.version";

fn comment(base: &World, next: &World, flags: &str) -> String {
    base.run_change_to(next, &format!("-o markdown {flags}")).stdout
}

fn first_line(comment: &str) -> &str {
    comment.lines().next().unwrap()
}

fn unfolded(comment: &str) -> &str {
    comment.split("<details>").next().unwrap()
}

fn workers_ahead() -> World {
    repository().set(MD, WORKER_VERSION, "v1.33.0")
}

/// The repository, with more MachineDeployments.
fn with_pools(count: usize) -> World {
    let mut world = repository();
    for at in 0..count {
        world = world.copy(MD, "\"name\":\"prod-md\"", &format!("\"name\":\"pool-{at}\""));
    }
    world
}

#[test]
fn the_first_line_has_the_result_and_the_allow_that_accepts_it() {
    let base = with_pools(1);
    let one_reason = base.clone().remove("MachineDeployment/pool-0");
    for (next, why) in
        [(&one_reason, "pool-0 would be deleted"), (&workers_ahead(), "skew, blocker and removed")]
    {
        let failed = comment(&base, next, "--fail-on unsafe");
        assert_says(first_line(&failed), &["**The gate failed.**", why]);
        let allow = first_line(&failed).split('`').nth(1).unwrap();
        let passed = comment(&base, next, &format!("--fail-on unsafe {allow}"));
        assert_says(first_line(&passed), &["**The gate passed**", allow]);
        assert_says(unfolded(&passed), &["**allowed**"]);
    }
    assert!(comment(&base, &one_reason, "").starts_with("Plan: "));
}

#[test]
fn an_edit_that_reaches_several_groups_is_one_reason() {
    let mut run = Run::new("plan --base before.yaml -f after.yaml -o markdown --fail-on unsafe");
    run.command.current_dir(project("examples/class"));
    let printed = run.finish().stdout;
    assert_eq!(printed.matches("The effect of spec.topology.variables").count(), 1, "{printed}");
}

#[test]
fn the_table_names_the_variable_that_replaces_machines() {
    let mut run =
        Run::new("plan --base class.yaml,before.yaml -f class.yaml,after.yaml -o markdown");
    run.command.current_dir(project("examples/class"));
    assert_says(&run.finish().success(), &["| bootstrap template (variable maxPods) |"]);
}

#[test]
fn a_gap_offers_no_allow() {
    let printed = comment(&repository(), &workers_ahead(), "--fail-on unsafe -l no=such");
    assert_says(first_line(&printed), &["cannot pass", "No --allow accepts"]);
    assert!(!printed.contains("No plan was made"), "{printed}");
}

#[test]
fn an_error_is_told_once_and_never_folded() {
    let message = "newer than";
    for flags in ["", "--fail-on unsafe", "--fail-on removed"] {
        let printed = comment(&repository(), &workers_ahead(), flags);
        assert_says(unfolded(&printed), &[message]);
        assert_eq!(printed.matches(message).count(), 1, "{printed}");
    }
}

#[test]
fn a_note_is_folded() {
    let renamed = repository().replace("prod-md-1", "prod-md-2");
    let printed = comment(&repository(), &renamed, "");
    assert_says(&printed, &["(avoidable)"]);
    assert!(!unfolded(&printed).contains("(avoidable)"), "{printed}");
}

#[test]
fn labels_that_replace_nothing_are_one_line() {
    let base = with_pools(3).label("*/*", "helm.sh/chart", "cluster-1.0.0");
    let next = base.clone().label("*/*", "helm.sh/chart", "cluster-1.0.1");
    let printed = comment(&base, &next, "");
    assert_says(&printed, &[&format!("{} changes (helm.sh/chart)", base.items.len())]);
    assert_eq!(printed.matches("helm.sh/chart").count(), 1, "{printed}");
    assert!(!printed.contains("pool-1"), "{printed}");

    let paused = next.annotate(MD, "cluster.x-k8s.io/paused", "true");
    assert_says(&comment(&base, &paused, ""), &["annotations[cluster.x-k8s.io/paused]"]);
}

#[test]
fn a_long_comment_loses_harmless_edits_before_replacements_and_errors() {
    let base = with_pools(400);
    let timeout = "spec.template.spec.deletion.nodeDrainTimeoutSeconds";
    let next = base.clone().set("MachineDeployment/pool-*", timeout, 600).set(
        "MachineDeployment/pool-99",
        WORKER_VERSION,
        "v1.33.0",
    );
    let printed = comment(&base, &next, "");
    assert!(printed.len() < 65_000);
    assert_says(unfolded(&printed), &["newer than"]);
    assert_says(&printed, &["\"v1.32.3\" → \"v1.33.0\"", "Drift and rollouts under way"]);
    let left_out = printed.lines().last().unwrap();
    assert_says(left_out, &["Left out to fit a comment", "that would replace nothing"]);
    assert!(!left_out.contains("changed fields") && !left_out.contains("error"), "{left_out}");
    assert_eq!(printed.matches("<details>").count(), printed.matches("</details>").count());
}

#[test]
fn an_error_is_a_comment_too() {
    for (words, cause) in [
        ("plan --base absent -f absent -o markdown", "cannot read absent"),
        ("plan --base a -f b --fail-on unsfe --output=markdown", "did you mean unsafe?"),
    ] {
        let outcome = Run::new(words).finish();
        assert_eq!(outcome.code, 2);
        assert_says(first_line(&outcome.stdout), &["No plan was made", cause]);
        assert_says(&outcome.stderr, &[cause]);
    }
    Run::new("plan --base absent -f absent -o json").finish().assert_error(&["absent"]);
}

#[test]
fn no_value_becomes_a_link_or_a_mention() {
    let joiner = "&#8288;";
    for value in
        ["GH-2", "gh-2", "!3", "%4", "&5", "~bug", "$6", "#7", "@all", "OPS-8", ":tada:", "3f2a1bc"]
    {
        let error = Run::new("plan -o markdown --base").arg(value).arg("-f").arg(value).finish();
        assert_says(&error.stdout, &[joiner]);
        assert!(!error.stdout.replace("&#", "").contains(value), "{}", error.stdout);
    }
    for value in ["high-2", "prod-md-5d8f7c9b4-x", "40%", "v1.33.0"] {
        let error = Run::new(&format!("plan -o markdown --base {value} -f {value}")).finish();
        assert_says(&error.stdout, &[value]);
    }
}
