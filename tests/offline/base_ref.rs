//! `plan --base-ref`, on real Git repositories.

use crate::support::checkout::{Checkout, as_plain_files};
use crate::support::git_ops::repository;
use crate::support::run::{Outcome, assert_says};
use crate::support::world::*;

fn checkout() -> Checkout {
    Checkout::new(as_plain_files, &repository())
}

fn plan(checkout: &Checkout, words: &str) -> Outcome {
    checkout.shell(&format!("kubectl-capi-explain plan --fail-on unsafe {words}")).finish()
}

#[track_caller]
fn assert_stopped(outcome: Outcome, parts: &[&str]) {
    assert_eq!(outcome.code, 1, "{outcome:?}");
    assert_says(&outcome.stdout, parts);
}

#[test]
fn the_base_is_the_merge_base_and_not_the_tip() {
    let checkout = checkout();
    checkout.sh("git switch -q main");
    checkout.commit(&repository().set(KCP, API_FLAG, "90"));
    checkout.sh("git switch -q change");
    assert_says(&plan(&checkout, "--base-ref main -f clusters").success(), &["nothing changes"]);

    checkout.commit(&repository().remove(MD));
    assert_stopped(
        plan(&checkout, "--base-ref main -f clusters"),
        &[
            "0 Machines would be replaced, 2 deleted",
            "is no longer in the manifests (clusters/prod.yaml)",
        ],
    );
}

#[test]
fn uncommitted_edits_are_planned_and_nothing_is_written() {
    let checkout = checkout();
    checkout.write("README.md", "Staged\n");
    checkout.sh("git config core.splitIndex true && git add README.md");
    as_plain_files(&checkout.root(), &repository().set(KCP, API_FLAG, "90"));
    let all_files = "find .. -type f ! -name kubeconfig -exec cksum {} + | sort";
    let before = checkout.sh(all_files);
    let printed = plan(&checkout, "--base-ref origin/main -f clusters").success();
    assert_says(&printed, &["3 Machines would be replaced"]);
    assert_eq!(checkout.sh(all_files), before);
}

#[test]
fn every_way_to_name_the_files_gives_the_same_plan() {
    let checkout = checkout();
    checkout.sh("git switch -q main && ln -s clusters linked && ln -s repo ../elsewhere
        echo 'clusters export-ignore' > .gitattributes
        git add -A && git commit -q -m link && git switch -q -C change");
    checkout.commit(&repository().remove(MD));
    for path in [
        "./clusters/",
        "clusters/prod.yaml",
        "'clusters/*.yaml'",
        "linked",
        "$PWD/clusters",
        "../elsewhere/clusters",
    ] {
        assert_stopped(plan(&checkout, &format!("--base-ref main -f {path}")), &["2 deleted"]);
    }
    let below = "cd clusters && kubectl-capi-explain plan --base-ref main -f .";
    assert_says(&checkout.sh(below), &["2 deleted"]);
}

#[test]
fn a_path_that_one_side_lacks_is_an_empty_revision() {
    let checkout = checkout();
    checkout.write("edge/all.yaml", repository().moved("edge", "lisbon").yaml());
    let added = plan(&checkout, "--base-ref main -f clusters,edge").success();
    assert_says(&added, &["1 Cluster would be created"]);

    checkout.sh("git rm -rq clusters");
    assert_stopped(plan(&checkout, "--base-ref main -f clusters"), &["1 Cluster would be deleted"]);
    plan(&checkout, "--base-ref main -f clustres").assert_error(&["neither here nor"]);
}

#[test]
fn files_that_no_revision_can_have_are_refused() {
    let checkout = checkout();
    checkout.sh("cp -r clusters rendered && cp -r clusters .. && echo rendered > .gitignore");
    plan(&checkout, "--base-ref main -f rendered").assert_error(&["Git ignores rendered"]);
    plan(&checkout, "--base-ref main -f ../clusters").assert_error(&["outside the Git repository"]);
    plan(&checkout, "--base-ref main -f -").assert_error(&["standard input"]);
    let outside = "cd .. && kubectl-capi-explain plan --base-ref main -f clusters";
    checkout.shell(outside).finish().assert_error(&["needs a Git work tree"]);
}

#[test]
fn a_submodule_is_read_as_it_was() {
    let (inner, outer) = (checkout(), checkout());
    let add = format!("submodule add -q {} fleet", inner.root().display());
    outer.sh(&format!("git -c protocol.file.allow=always {add} && git commit -q -m add"));
    outer.write("fleet/clusters/prod.yaml", repository().remove(MD).yaml());
    assert_stopped(plan(&outer, "--base-ref HEAD -f fleet/clusters"), &["2 deleted"]);
}

#[test]
fn a_shallow_clone_is_told_what_to_fetch() {
    let checkout = checkout();
    checkout.commit(&repository().set(KCP, API_FLAG, "90"));
    let plan = "kubectl-capi-explain plan --base-ref origin/main -f clusters";
    for (name, flag) in [("one", "--single-branch"), ("all", "--no-single-branch")] {
        checkout.sh(&format!("git clone -q --depth 1 {flag} file://$PWD ../{name}"));
        let refusal = checkout.shell(&format!("cd ../{name} && {plan}")).finish();
        refusal.assert_error(&["shallow"]);
        let advice = refusal.stderr.split(" with ").last().unwrap().split(" (").next().unwrap();
        let printed = checkout.sh(&format!("cd ../{name} && {advice} && {plan}"));
        assert_says(&printed, &["3 Machines would be replaced"]);
    }
}

#[test]
fn the_name_of_a_revision_stays_text() {
    let checkout = checkout();
    for name in ["--output=made", "--all", "$(touch made)", "main; touch made"] {
        plan(&checkout, &format!("-f clusters --base-ref='{name}'"))
            .assert_error(&["knows no commit", name]);
    }
    assert_eq!(checkout.sh("git status --porcelain"), "");
}
