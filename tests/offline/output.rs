//! What reaches a terminal, a pipe, a Markdown page and a shell.

use crate::blockers::surging;
use crate::support::run::{BINARY, Run, assert_says, text};
use crate::support::terminal::in_terminal;
use crate::support::world::*;
use crate::support::write;
use serde_json::{Value, json};
use std::process::Stdio;

const HOSTILE: &str = "\x1b[2J\x1b]0;t\x07\r\u{9b}\u{202e}<img src=x> [a](b) @all #1 www.localhost `$(touch pwned)`';|\n```\n# h";

fn hostile() -> World {
    (surging(20).condition("DevMachine/prod-cp-surge", "Ready=False/Failed", HOSTILE, 1).set(
        KCP,
        API_FLAG,
        HOSTILE.replace('\n', " "),
    ))
    .replace("prod-cp-surge", json!(HOSTILE).to_string().trim_matches('"'))
}

#[test]
fn no_format_lets_a_control_character_through() {
    for words in [
        "",
        "rollout -o wide",
        "remediation",
        "-o json",
        "-o yaml",
        "-o markdown",
        "--show-secrets",
        "snapshot",
    ] {
        let printed = hostile().text(words);
        assert_says(&printed, &["pwned"]);
        assert!(
            !printed.contains(|c: char| c != '\n' && c.is_control() || c == '\u{202e}'),
            "{words}: {printed:?}"
        );
    }
    let typed = Run::new("--from").arg(HOSTILE).finish();
    typed.assert_error(&["\\u{1b}[2J"]);
}

#[test]
fn json_and_yaml_hold_the_same_unchanged_text() {
    let json = hostile().report();
    assert_eq!(json.machine(HOSTILE)["name"], HOSTILE);
    assert_eq!(serde_yaml::from_str::<Value>(&hostile().text("-o yaml")).unwrap(), json.0);
}

#[test]
fn yaml_quotes_what_kubectl_would_read_as_another_type() {
    for value in [
        "yes",
        "Off",
        "1_000",
        "0644",
        "1:30",
        "2026-12-25",
        "a\u{2028}b",
        "say \"\\x01",
        "\u{1} \"\u{1}",
    ] {
        let world = steady().set(KCP, API_FLAG, value);
        let yaml = world.text("-o yaml --show-secrets");
        assert_says(&yaml, &[" to: \"", "\nat: \""]);
        assert_eq!(serde_yaml::from_str::<Value>(&yaml).unwrap(), world.ask("--show-secrets").0);
    }
}

#[test]
fn markdown_from_a_cluster_stays_text() {
    let page = hostile().text("-o markdown");
    let (mut fence, mut prose) = (None, String::new());
    for line in page.lines() {
        let ticks = line.len() - line.trim_start_matches('`').len();
        match fence {
            None if ticks >= 3 => fence = Some(ticks),
            None => prose += line,
            Some(length) if ticks >= length => fence = None,
            Some(_) => {}
        }
    }
    assert_eq!(fence, None);
    assert_says(&prose, &["pwned"]);
    for active in ["<img", "[a]", "@all", "www.", "`", " # h"] {
        assert!(!prose.contains(active), "{active} in {prose}");
    }
}

#[test]
fn a_suggested_command_passes_a_name_as_one_word() {
    let report = hostile().ask("rollout --context a;b");
    let folder = tempfile::tempdir().unwrap();
    let script = format!(
        "kubectl() {{ printf '%s\\n' \"$@\"; }}; {}",
        text(&report.finding("machine-not-ready")["next"])
    );
    let mut shell = Run::program("sh", "-c").arg(script);
    shell.command.current_dir(&folder);
    let words = shell.finish().success();
    assert_eq!((words.lines().count(), words.lines().next()), (7, Some("--context=a;b")));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

fn mixed_fleet() -> World {
    let cluster = |at: usize| match at % 20 {
        0 => steady().control_plane_at("v1.35.2").workers_at("v1.36.0"),
        1 => surging(40 + at as i64),
        2..=5 => steady().rolled(KCP, "spec.version", "v1.33.1").just_now(KCP),
        6 => steady().replace("KubeadmControlPlane", "OtherControlPlane"),
        _ => steady().control_plane_at("v1.35.2").workers_at("v1.35.2"),
    };
    (0..200)
        .map(|at| cluster(at).moved(&format!("team-{}", at / 10), &format!("site{at:03}")))
        .reduce(World::and)
        .unwrap()
}

#[test]
fn a_fleet_reads_well_in_eighty_columns() {
    let (folder, world) = (tempfile::tempdir().unwrap(), mixed_fleet());
    let words = format!(
        "-A --at {} --from {}",
        world.at,
        write(&folder, "fleet.json", world.list().to_string())
    );
    let screen =
        in_terminal(Run::new(&words).env("NO_COLOR", "1")).finish().success().replace('\r', "");
    assert!(
        screen.lines().all(|line| line.chars().count() <= 80 || line.contains("Next: ")),
        "{screen}"
    );
    insta::assert_snapshot!(screen);
}

#[test]
fn colour_is_only_for_a_terminal_and_says_nothing_of_its_own() {
    let (folder, world) = (tempfile::tempdir().unwrap(), surging(20).workers_at("v1.33.0"));
    let words = format!(
        "-o wide --at {} --from {}",
        world.at,
        write(&folder, "dump.json", world.list().to_string())
    );
    let coloured = in_terminal(Run::new(&words)).finish().success();
    let plain = in_terminal(Run::new(&words).env("NO_COLOR", "1")).finish().success();
    assert!(
        coloured.contains('\x1b')
            && !plain.contains('\x1b')
            && !Run::new(&words).finish().success().contains('\x1b')
    );
    assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), plain);
    assert!(
        plain.lines().all(|line| line.chars().count() <= 80 || line.contains("Next: ")),
        "{plain}"
    );
}

#[test]
fn a_closed_pipe_ends_quietly_and_keeps_the_exit_code() {
    let folder = tempfile::tempdir().unwrap();
    let dump = write(&folder, "dump.json", steady().flag_changed().list().to_string());
    for (flags, code) in
        [(&["-o", "json"], 0), (&["--fail-on", "outdated"], 1), (&["rollout", "--help"], 0)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = std::process::Command::new(BINARY)
            .args(["--from", &dump])
            .args(flags)
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(code), vec![]));
    }
}

#[test]
fn no_command_breaks_a_long_name_or_runs_over_the_columns() {
    let long = "payments-production-eu-central-1-primary";
    let (folder, world) =
        (tempfile::tempdir().unwrap(), surging(40).workers_at("v1.33.0").moved(long, long));
    let fleet = world.clone().and(steady().rolling_workers());
    let from = format!(
        "--at {} --from {}",
        world.at,
        write(&folder, "dump.json", fleet.list().to_string())
    );
    let machine = format!("machine/{long}-cp-qcgc8");
    for words in [
        "",
        "-o wide",
        "rollout",
        "versions",
        "versions -o wide",
        "remediation",
        "history",
        "plan --to-version v1.34.1",
        &machine,
    ] {
        let [narrow, wide] = ["80", "200"].map(|columns| {
            Run::new(&format!("{words} {from}")).env("COLUMNS", columns).finish().success()
        });
        for (screen, columns) in [(&narrow, 80), (&wide, 200)] {
            let is_whole =
                |line: &str| line.contains("Next: ") || line.split_whitespace().count() <= 2;
            assert!(
                screen.lines().all(|line| line.chars().count() <= columns || is_whole(line)),
                "{words}:\n{screen}"
            );
        }
        let known: Vec<&str> = wide.split_whitespace().collect();
        assert!(narrow.split_whitespace().all(|word| known.contains(&word)), "{words}:\n{narrow}");
    }
}

#[test]
fn a_table_without_rows_is_left_out() {
    let lone = steady().manifests(&[CLUSTER]).set(CLUSTER, "spec", serde_json::json!({})).yaml();
    for format in ["wide", "markdown"] {
        let printed = Run::new(&format!("versions prod --from - -o {format}"))
            .env("COLUMNS", "80")
            .input(lone.clone())
            .finish()
            .success();
        assert!(printed.contains("prod") && !printed.contains("|  |"), "{printed}");
    }
}
