//! `action.yml` and the GitLab job, run as their runners would run them, against a scripted forge.

use crate::forge::{FORK_TOKEN, Forge, RELEASE, TOKEN};
use crate::support::checkout::{Arrangement, Checkout, as_plain_files};
use crate::support::git_ops::repository;
use crate::support::run::{BINARY, Outcome, Run, assert_says, each, text};
use crate::support::world::*;
use crate::support::{project, write};
use serde_json::{Value, json};

pub struct PullRequest {
    pub checkout: Checkout,
    pub forge: Forge,
}

fn yaml(file: &str) -> Value {
    serde_yaml::from_slice(&std::fs::read(project(file)).unwrap()).unwrap()
}

impl PullRequest {
    pub fn new(arrange: Arrangement, main: &World) -> Self {
        let checkout = Checkout::new(arrange, main);
        let forge = Forge::start(checkout.folder.path().join("dist"));
        Self { checkout, forge }
    }

    fn of_plain_files() -> Self {
        Self::new(as_plain_files, &repository())
    }

    /// Runs `script` in a new clone of one commit, which is all that a runner checks out.
    fn job(&self, script: &str) -> Run {
        self.checkout.sh("rm -rf ../job && git clone -q --depth 1 file://$PWD ../job");
        let mut run = self.checkout.shell(script);
        run.command.current_dir(self.checkout.folder.path().join("job"));
        run
    }

    /// The one step of the Action, with these inputs. The binary is the one under test.
    pub fn action(&self, inputs: &Value) -> Run {
        let (action, folder) = (yaml("action.yml"), &self.checkout.folder);
        for name in inputs.as_object().unwrap().keys() {
            assert!(action["inputs"][name].is_object(), "the Action has no input {name}");
        }
        let step = &action["runs"]["steps"][0];
        let mut run = self.job(text(&step["run"]));
        for (variable, expression) in step["env"].as_object().unwrap() {
            let expression = text(expression).trim_matches(['$', '{', '}', ' ']);
            let value = match expression.split_once('.').unwrap() {
                ("github", "action_repository") => "tools/explain",
                ("inputs", name) if inputs[name].is_string() => text(&inputs[name]),
                ("inputs", "binary") => BINARY,
                ("inputs", "token") => TOKEN,
                ("inputs", name) => text(&action["inputs"][name]["default"]),
                _ => panic!("{expression} is not scripted"),
            };
            run = run.env(variable, value);
        }
        let event = json!({"pull_request": {"number": 7}}).to_string();
        run.env("GITHUB_ACTION_PATH", project(""))
            .env("GITHUB_API_URL", &self.forge.url)
            .env("GITHUB_SERVER_URL", &self.forge.url)
            .env("GITHUB_REPOSITORY", "platform/fleet")
            .env("GITHUB_WORKFLOW", "clusters")
            .env("GITHUB_JOB", "plan")
            .env("GITHUB_BASE_REF", "main")
            .env("GITHUB_EVENT_NAME", "pull_request")
            .env("GITHUB_EVENT_PATH", write(folder, "event.json", event))
            .env("GITHUB_STEP_SUMMARY", write(folder, "summary", ""))
            .env("GITHUB_OUTPUT", write(folder, "outputs", ""))
    }

    fn run_action(&self) -> Outcome {
        self.action(&json!({"paths": "clusters"})).finish()
    }

    fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.checkout.folder.path().join(file)).unwrap()
    }

    /// Makes the release that the forge serves, and gives the archive's name and checksum. A script
    /// that runs the binary stands for it, since packing the binary takes long.
    fn release(&self) -> (String, String) {
        let folder = &self.checkout.folder;
        let binary = write(folder, "binary", format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"));
        let package = Run::program(project(".ci/package"), &format!("{}{RELEASE}", self.forge.url));
        let package = package.env("BINARY", binary).env("DIST", folder.path().join("dist"));
        let name = package.finish().success().trim_end().rsplit('/').next().unwrap().to_owned();
        let manifest: Value = serde_yaml::from_str(&self.read("dist/krew-manifest.yaml")).unwrap();
        (name, text(&manifest["spec"]["platforms"][0]["sha256"]).to_owned())
    }

    fn run_gitlab_job(&self, token: &str) -> Outcome {
        let job = &yaml("examples/gitlab-ci.yaml")["capi-explain"];
        let mut run = self.job(&Vec::from_iter(each(job, "script").map(text)).join("\n"));
        for (variable, value) in job["variables"].as_object().unwrap() {
            run = run.env(variable, text(value));
        }
        let (archive, checksum) = self.release();
        run.env("GATE_ARCHIVE", format!("{}{RELEASE}/{archive}", self.forge.url))
            .env("GATE_SHA256", checksum)
            .env("GATE_TOKEN", token)
            .env("GITLAB_CI", "true")
            .env("CI_API_V4_URL", &self.forge.url)
            .env("CI_JOB_NAME", "capi-explain")
            .env("CI_MERGE_REQUEST_PROJECT_ID", "3")
            .env("CI_MERGE_REQUEST_IID", "7")
            .env("CI_MERGE_REQUEST_DIFF_BASE_SHA", self.checkout.sh("git rev-parse main").trim())
            .finish()
    }

    /// A first comment, an update by a failed gate, and another by an error.
    fn assert_keeps_one_comment(&self, run: impl Fn() -> Outcome) {
        self.checkout.commit(&repository().set(KCP, API_FLAG, "90"));
        run().success();
        assert_says(
            &self.forge.only_comment(),
            &["The gate passed", "3 Machines would be replaced"],
        );

        self.checkout.commit(&repository().remove(MD));
        assert_eq!(run().code, 1);
        let allow = "--allow removed=MachineDeployment/prod-md";
        assert_says(&self.forge.only_comment(), &["The gate failed", allow]);

        self.checkout.commit(&repository().set(MD, "spec.replicas", "many"));
        assert_eq!(run().code, 2);
        assert_says(&self.forge.only_comment(), &["No plan was made", "spec.replicas"]);
    }
}

#[test]
fn the_action_keeps_one_comment_and_exits_as_the_gate_does() {
    let request = PullRequest::of_plain_files();
    request.assert_keeps_one_comment(|| request.run_action());
    assert_says(&request.read("outputs"), &["result=error\n"]);
}

#[test]
fn the_gitlab_job_does_the_same() {
    let request = PullRequest::of_plain_files();
    request.assert_keeps_one_comment(|| request.run_gitlab_job(TOKEN));
}

#[test]
fn a_failed_gate_is_annotated_and_passes_once_it_is_allowed() {
    let request = PullRequest::of_plain_files();
    request.checkout.commit(&repository().remove(MD));
    let annotation = "\n::error file=clusters/prod.yaml,title=capi-explain%3A removed::steady/prod";
    assert_says(&request.run_action().stdout, &[annotation]);
    assert_says(&request.read("summary"), &["The gate failed"]);
    assert_says(&request.read("outputs"), &["result=failed\n"]);

    let allowed = json!({"paths": "clusters\n", "allow": "skew removed=md/prod-md\n"});
    assert!(!request.action(&allowed).finish().success().contains("::error"));
    assert_says(&request.forge.only_comment(), &["The gate passed", "**allowed**"]);
    let outputs = request.read("outputs");
    let report = outputs.lines().find_map(|line| line.strip_prefix("report=")).unwrap();
    assert_says(&request.read(report), &["\"passed\": true"]);
}

#[test]
fn a_fork_gets_the_plan_without_a_comment() {
    let request = PullRequest::of_plain_files();
    let as_fork = json!({"paths": "clusters", "token": FORK_TOKEN});
    assert_says(&request.action(&as_fork).finish().success(), &["::warning", "summary"]);

    request.checkout.commit(&repository().remove(MD));
    assert_eq!(request.action(&as_fork).finish().code, 1);
    assert_says(&request.read("summary"), &["The gate failed"]);
    assert_eq!(request.run_gitlab_job("").code, 1);
    assert_says(&request.read("job/capi-explain/plan.md"), &["The gate failed"]);
    assert_eq!(request.forge.comments(), [""; 0]);
}

#[test]
fn only_the_jobs_own_comment_is_updated_on_whichever_page_it_is() {
    let (other, request) = (PullRequest::of_plain_files(), PullRequest::of_plain_files());
    other.run_action().success();
    let quoted = other.forge.only_comment();
    for _ in 0..130 {
        request.forge.add_comment_of_a_person(&quoted);
    }
    request.action(&json!({"paths": "clusters", "key": "edge"})).finish().success();
    request.run_action().success();
    request.checkout.commit(&repository().remove(MD));
    request.run_action();

    let comments = request.forge.comments();
    let failed = comments.iter().position(|comment| comment.contains("The gate failed"));
    assert_eq!((comments.len(), failed), (132, Some(131)));
}

#[test]
fn the_action_installs_its_release_only_with_the_right_checksum() {
    let request = PullRequest::of_plain_files();
    let install = |sha256: &str| {
        request.action(&json!({"paths": "clusters", "binary": "", "sha256": sha256})).finish().code
    };
    assert_eq!(install(""), 2);
    assert_says(&request.forge.only_comment(), &["could not be downloaded"]);

    let (archive, checksum) = request.release();
    assert_eq!([install(""), install(&checksum), install("0123")], [0, 0, 2]);
    request.checkout.sh(&format!("echo more >> ../dist/{archive}"));
    assert_eq!(install(""), 2);
    assert_says(&request.forge.only_comment(), &["wrong checksum"]);
}

#[test]
fn a_job_that_cannot_plan_replaces_an_old_result() {
    let request = PullRequest::of_plain_files();
    let renders = json!({"render": "test -z \"${GATE_TOKEN:-}\"; cat clusters/*"});
    for (inputs, event, cause) in [
        (json!({"render": "echo private >&2; false | cat"}), "pull_request", "command failed"),
        (json!({}), "pull_request", "Give paths"),
        (json!({"paths": "clusters", "allow": "remvoed"}), "pull_request", "did you mean removed"),
        (json!({"paths": "clusters"}), "pull_request_target", "run this on pull_request"),
    ] {
        request.action(&renders).finish().success();
        assert_eq!(request.action(&inputs).env("GITHUB_EVENT_NAME", event).finish().code, 2);
        let comment = request.forge.only_comment();
        assert_says(&comment, &["No plan was made", cause]);
        assert!(!comment.contains("private"), "{comment}");
    }
}

#[test]
fn the_script_passes_shellcheck() {
    Run::program("shellcheck", "").arg(project(".ci/pull-request-gate")).finish().success();
}
