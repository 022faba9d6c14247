//! `rollout --watch`, while a recorded rollout is moved by hand.

use crate::support::run::{Run, Running, assert_says, eventually};
use crate::support::server::Server;
use crate::support::terminal::in_terminal;
use crate::support::world::*;

const CLEAR: &str = "\x1b[H\x1b[J";

/// Waits until the last whole screen that the terminal has shown holds `text`.
#[track_caller]
fn screen_with(terminal: &Running, text: &str) -> String {
    eventually(text, || {
        let output = terminal.stdout.so_far();
        output.rsplit(CLEAR).nth(1).filter(|screen| screen.contains(text)).map(str::to_owned)
    })
}

#[test]
fn a_terminal_has_the_current_report_and_a_pipe_a_line_for_each_change() {
    let [before, pending, rolling, after] =
        ["before", "pending", "rolling", "after"].map(|stage| recorded("api-server-flag", stage));
    let server = Server::with(&before);
    let watch = || server.tool("rollout prod -A --watch --stall-after 100000h");
    let mut terminal = in_terminal(watch().env("NO_COLOR", "1")).start();
    let pipe = watch().start();
    terminal.stdout.wait_for("Machines up to date");
    pipe.stdout.wait_for("prod: healthy\n");
    assert!(!pipe.stdout.so_far().contains("Machine"));

    server.advance(&before, &pending);
    terminal.stdout.wait_for("Machines will be replaced");
    pipe.stdout.wait_for("is outdated (kubeadm config)\n");

    server.advance(&pending, &rolling);
    let screen = screen_with(&terminal, "1 starting, 3 waiting");
    assert!(screen.lines().count() < 24, "{screen}");
    pipe.stdout.wait_for("is up to date; ");

    server.advance(&rolling, &after);
    eventually("the Cluster to be healthy again", || {
        (pipe.stdout.so_far().matches("prod: healthy\n").count() > 1).then_some(())
    });
    let log = pipe.stdout.so_far();
    assert_says(&log, &["prod: rolling: 3 Machines outdated", "has gone\n"]);
    assert!(!log.contains('\x1b'), "{log}");
    eventually("the last report", || {
        let output = terminal.stdout.so_far();
        let last = output.rsplit(CLEAR).next()?;
        (last.contains("Machines up to date") && !last.contains("replaced")).then_some(())
    });

    assert!(terminal.is_running());
    terminal.type_in("\x03");
    assert_eq!(terminal.finish().code, 130);
}

#[test]
fn flags_that_need_an_end_or_a_file_are_refused() {
    for (flags, complaint) in [
        ("--from dump.yaml", "--from"),
        ("--fail-on blocker", "--fail-on"),
        ("-o json", "only be wide"),
    ] {
        Run::new(&format!("rollout --watch {flags}")).finish().assert_error(&[complaint]);
    }
}
