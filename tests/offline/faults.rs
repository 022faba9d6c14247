//! A server on a bad day. Each fault ends in a right report or in one clear line.

use crate::scripted::{Reply, Request, Scripted};
use crate::support::run::{Outcome, Run, assert_says, text};
use crate::support::server::{free_port, plural};
use crate::support::terminal::in_terminal;
use crate::support::world::{CP, WORKER, name, steady};
use serde_json::{Value, json};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

const WEBHOOK: &str = "conversion webhook for bootstrap.cluster.x-k8s.io/v1beta1, Kind=KubeadmConfig failed: connection refused";

fn against(script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static) -> Outcome {
    Scripted::start(script).tool("-o json").finish()
}

#[track_caller]
fn assert_whole(outcome: Outcome) {
    let report = outcome.report();
    assert_eq!(
        (report.machines().count(), report.verdicts(), report.codes("notice")),
        (5, vec!["up-to-date".to_owned()], vec![])
    );
}

#[test]
fn a_fault_of_the_whole_server_is_one_line() {
    against(|_| Some(Reply::Status(401, "", "Unauthorized"))).assert_error(&["401", "log in"]);
    against(|_| Some(Reply::Status(403, "", "forbidden")))
        .assert_error(&["403", "may not list clusters.cluster.x-k8s.io"]);
    against(|_| Some(Reply::Status(404, "", "not found")))
        .assert_error(&["does not serve Cluster API"]);
    against(|_| Some(Reply::Status(503, "", "shutting down")))
        .assert_error(&["503", "shutting down"]);
    against(|_| Some(Reply::Status(429, "Retry-After: 3600\r\n", "too many requests")))
        .assert_error(&["429"]);
    against(|_| Some(Reply::Page(200))).assert_error(&["HTML page", "proxy"]);
    against(|_| Some(Reply::Page(502))).assert_error(&["HTML page", "502"]);
    against(|_| Some(Reply::CutOff)).assert_error(&["lost the connection"]);
}

#[test]
fn no_server_is_one_line() {
    Run::new("").finish().assert_error(&["no kubeconfig", "--from"]);
    let closed = format!("https://127.0.0.1:{}", free_port());
    Run::new("--insecure-skip-tls-verify --server").arg(&closed).finish().assert_error(&[
        "cannot reach",
        &closed,
        "refused",
    ]);
}

#[test]
fn a_passing_fault_is_outlasted() {
    let faults: [fn() -> Reply; 4] = [
        || Reply::Status(429, "Retry-After: 1\r\n", "too many requests"),
        || Reply::Status(503, "", "starting"),
        || Reply::Status(500, "", WEBHOOK),
        || Reply::CutOff,
    ];
    faults
        .into_iter()
        .for_each(|fault| assert_whole(against(move |request| (request.repeats == 0).then(fault))));
}

#[test]
fn a_kind_that_cannot_be_listed_costs_only_what_depends_on_it() {
    for (code, message, told) in
        [(500, WEBHOOK, "conversion webhook"), (403, "forbidden", "may not list kubeadmconfigs")]
    {
        let report = against(move |request| {
            request.is_for("kubeadmconfigs").then_some(Reply::Status(code, "", message))
        })
        .report();
        assert_eq!(
            [report.verdict(CP[0]), report.verdict(WORKER[0])],
            ["unknown: unreadable", "up-to-date"]
        );
        report.assert_finds("unreadable", &[told]);
    }
}

#[test]
fn a_warning_of_the_server_is_passed_on_once() {
    let outcome = against(|request| {
        let is_optional = request.is_for("deployments") || request.is_for("machinepools");
        is_optional.then_some(Reply::Status(
            404,
            "Warning: 299 - \"this version is deprecated\"\r\n",
            "",
        ))
    });
    assert_eq!(outcome.stderr, "Warning: this version is deprecated\n");
    assert_whole(outcome);
}

#[test]
fn pages_are_followed_and_an_expired_list_starts_over() {
    assert_whole(against(|request| match (request.url.contains("continue="), request.repeats) {
        _ if !request.is_for("machines") => None,
        // The first page of the expired list holds a Machine that is gone by the second try.
        (false, 0) => Some(Reply::List(
            vec![
                serde_json::from_str(&request.items[0].to_string().replace("2f7qb", "ghost"))
                    .unwrap(),
            ],
            "next",
        )),
        (true, 0) => Some(Reply::Status(410, "", "The provided continue parameter is too old")),
        (false, _) => Some(Reply::List(request.items[..2].to_vec(), "next")),
        (true, _) => Some(Reply::List(request.items[2..].to_vec(), "")),
    }));
}

#[test]
fn an_object_is_looked_for_twice_before_it_is_missing() {
    assert_whole(against(|request| {
        (request.is_for("kubeadmconfigs") && request.repeats == 0).then(|| Reply::List(vec![], ""))
    }));
    let report =
        against(|request| request.is_for("kubeadmconfigs").then(|| Reply::List(vec![], "")))
            .report();
    assert_eq!(report.codes("notice"), ["assumed-match"]);
}

#[test]
fn a_broken_aggregated_api_is_never_asked_and_eight_requests_are_the_most_at_once() {
    let server = Scripted::start(|request| {
        std::thread::sleep(Duration::from_millis(100));
        request.url.contains("metrics").then_some(Reply::Silence)
    });
    assert_whole(server.tool("rollout prod -o json").finish());
    assert!(server.most_in_flight() <= 8 && server.requests().len() > 8);
    assert!(
        server
            .requests()
            .iter()
            .all(|url| url == "/apis" || url.contains("limit=") && !url.contains("resourceVersion"))
    );
}

#[test]
fn silence_ends_but_a_list_that_is_still_arriving_does_not() {
    let arriving = Scripted::start(|request| {
        request.is_for("machines").then_some(Reply::Slow(8, Duration::from_secs(3)))
    });
    let (arriving, silent) =
        (arriving.tool("-o json").start(), Scripted::start(|_| Some(Reply::Silence)));
    silent.tool("--request-timeout 1s").finish().assert_error(&["--request-timeout of 1s"]);
    silent.tool("").finish().assert_error(&["no answer for 20s"]);
    assert_whole(arriving.finish());
}

#[test]
fn a_terminal_shows_progress_and_is_left_clean_by_ctrl_c() {
    let server = Scripted::start(|_| Some(Reply::Silence));
    let mut running = in_terminal(server.tool("")).start();
    running.stdout.wait_for("(2s)");
    running.type_in("\x03");
    let outcome = running.finish();
    assert_says(&outcome.stdout, &["Reading from http://127.0.0.1"]);
    assert!(outcome.code == 130 && outcome.stdout.ends_with("\r\x1b[J"), "{outcome:?}");
}

#[test]
fn an_address_without_a_scheme_is_plain_http_and_gets_no_token() {
    let server = Scripted::start(|request| {
        request.has_credentials.then_some(Reply::Status(400, "", "in the clear"))
    });
    assert_whole(
        Run::new("-A -o json --token s3cr3t -s")
            .arg(server.url.trim_start_matches("http://"))
            .finish(),
    );
}

#[test]
fn plain_http_carries_the_whole_impersonation() {
    let server = Scripted::start(|request| {
        (request.impersonations != 4).then_some(Reply::Status(400, "", "in part"))
    });
    assert_whole(
        Run::new("-A -o json --as a --as-group b --as-uid c --as-user-extra d=e -s")
            .arg(&server.url)
            .finish(),
    );
}

#[test]
fn a_list_that_only_adds_detail_ends_no_run_and_holds_no_wait() {
    let faults: [fn() -> Reply; 8] = [
        || Reply::Status(500, "", WEBHOOK),
        || Reply::Status(429, "Retry-After: 10\r\n", "too many requests"),
        || Reply::Status(401, "", "Unauthorized"),
        || Reply::Page(403),
        || Reply::Page(200),
        || Reply::Status(200, "", "no list"),
        || Reply::CutOff,
        || Reply::Silence,
    ];
    let runs = faults.map(|fault| {
        let server = Scripted::start(move |request| {
            if ["deployments", "providers", "customresourcedefinitions"]
                .iter()
                .any(|kind| request.is_for(kind))
            {
                return Some(fault());
            }
            request.url.contains("watch=true").then_some(Reply::Slow(1, Duration::from_secs(15)))
        });
        (server.tool("rollout --wait --timeout 1m --fail-on outdated -o json").start(), server)
    });
    for (run, server) in runs {
        assert_eq!(run.finish().report().verdicts(), ["up-to-date"]);
        assert!(server.requests().iter().filter(|url| url.contains("/deployments?")).count() <= 2);
    }
}

#[test]
fn a_redirect_is_followed() {
    let redirect =
        |to: &str, request: &Request| Some(Reply::Redirect(format!("{to}{}", request.url)));
    assert_whole(against(
        move |request| if request.repeats == 0 { redirect("", request) } else { None },
    ));
    let (open, closed) =
        (Scripted::start(|_| None), Scripted::start(|_| Some(Reply::Status(401, "", ""))));
    assert_whole(against(move |request| redirect(&open.url, request)));
    against(move |request| redirect(&closed.url, request)).assert_error(&[
        "redirects to",
        "never taken",
        "401",
    ]);
    against(move |request| redirect("", request)).assert_error(&["redirects 10 times"]);
}

#[test]
fn the_path_of_the_servers_address_is_kept() {
    let server = Scripted::start(|_| None);
    Run::new("versions -A -s").arg(format!("{}/k8s/local/", server.url)).finish().success();
    assert!(server.requests().iter().all(|url| url.starts_with("/k8s/local/apis")));
}

#[test]
fn verbosity_prints_each_request_and_no_credential() {
    let server = Scripted::start(|_| None);
    let run = |level: &str| {
        Run::new(&format!("-A {level} -s {}", server.url.replace("//", "//ann:s3cr3t@"))).finish()
    };
    let printed = run("-v=6").stderr;
    server
        .requests()
        .iter()
        .for_each(|url| assert_says(&printed, &[&format!("GET {}{url} 200 OK in ", server.url)]));
    assert!(printed.lines().count() > 8 && !printed.contains("s3cr3t"));
    assert_eq!(run("--v 0").stderr, "");
}

#[test]
fn a_warning_is_an_error_on_request() {
    let server = Scripted::start(|request| {
        request.is_for("machinepools").then_some(Reply::Status(
            404,
            "Warning: 299 - \"deprecated\"\r\n",
            "",
        ))
    });
    server
        .tool("--warnings-as-errors")
        .finish()
        .assert_error(&["--warnings-as-errors", "deprecated"]);
    assert_whole(server.tool("--warnings-as-errors=false -o json").finish());
}

fn lists_of_machines(server: &Scripted) -> usize {
    server
        .requests()
        .iter()
        .filter(|url| url.contains("/machines?") && url.contains("limit="))
        .count()
}

#[test]
fn lists_that_do_not_fit_are_read_again_before_a_gate_gives_up() {
    let faults: [fn(&Request) -> Reply; 2] = [
        |request| Reply::List(request.items[..4].to_vec(), ""),
        |_| Reply::Status(404, "", "not found"),
    ];
    for fault in faults {
        let gate = |faulty_reads: usize| {
            let server = Scripted::start(move |request| {
                (request.is_for("machines") && request.repeats < faulty_reads)
                    .then(|| fault(request))
            });
            (server.tool("--fail-on outdated -o json").finish(), lists_of_machines(&server))
        };
        assert_eq!(gate(0).1, 1);
        assert_whole(gate(2).0);
        let (outcome, _) = gate(usize::MAX);
        assert_eq!(outcome.code, 2);
        assert_says(&outcome.stdout, &["\"unreadable\""]);
    }
}

#[test]
fn a_fleet_passes_although_another_cluster_is_in_mid_change_at_each_read() {
    let fleet = steady().and(steady().moved("other", "prod"));
    let server = Scripted::start(move |request| {
        let moving = ["steady", "other"][request.repeats % 2];
        let is_late = |it: &Value| {
            it["metadata"]["namespace"] == moving && it["metadata"]["name"] == name(WORKER[0])
        };
        let listed = fleet.items.iter().filter(|it| request.is_for(&plural(text(&it["kind"]))));
        let items: Vec<Value> =
            listed.filter(|it| it["kind"] != "Machine" || !is_late(it)).cloned().collect();
        (!items.is_empty()).then_some(Reply::List(items, ""))
    });
    assert_eq!(server.tool("--fail-on outdated -o json").finish().report().machines().count(), 10);
    assert_eq!(lists_of_machines(&server), 2);
}

/// Watches stay open, and tell of nothing.
fn with_quiet_watches(
    script: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static,
) -> Scripted {
    Scripted::start(move |request| match request.url.contains("watch=true") {
        true => Some(Reply::Slow(1, Duration::from_secs(60))),
        false => script(request),
    })
}

#[test]
fn wait_stays_on_a_gap_until_it_closes() {
    for code in [403, 404] {
        let refusing = |reads: usize| {
            with_quiet_watches(move |request| {
                (request.is_for("kubeadmconfigs") && request.repeats < reads)
                    .then_some(Reply::Status(code, "", ""))
            })
        };
        assert_whole(refusing(2).tool("rollout --wait -o json").finish());
        let outcome = refusing(usize::MAX).tool("rollout --wait --timeout 4s").finish();
        assert_eq!(outcome.code, 1, "{outcome:?}");
        assert_says(&outcome.stderr, &["Missing information", "kubeadmconfigs"]);
    }
}

#[test]
fn wait_outlasts_an_outage_at_its_start_but_not_its_timeout() {
    let starting = with_quiet_watches(|request| {
        let code = [404, 403].get(request.repeats)?;
        Some(Reply::Status(*code, "", "starting"))
    });
    assert_whole(starting.tool("rollout --wait -o json").finish());
    let refusing = Scripted::start(|_| Some(Reply::Status(403, "", "forbidden")));
    refusing.tool("rollout --wait").finish().assert_error(&["may not list"]);

    let silent = Scripted::start(|_| Some(Reply::Silence));
    silent
        .tool("rollout --wait --timeout 1s --request-timeout 1h")
        .finish()
        .assert_error(&["--timeout ran out"]);
    let slow = with_quiet_watches(|_| Some(Reply::Slow(1, Duration::from_millis(200))));
    assert_whole(slow.tool("rollout --wait --timeout 0 -o json").finish());
}

#[test]
fn a_terminal_shows_no_progress_between_printed_requests() {
    let server = Scripted::start(|request| {
        request.is_for("machines").then_some(Reply::Slow(1, Duration::from_secs(2)))
    });
    let printed = in_terminal(server.tool("-v=6")).finish().success();
    assert!(printed.contains("GET http") && !printed.contains("Reading from"), "{printed}");
}

/// Refuses each watch of one kind, and keeps the other watches open. `list` may answer its lists.
fn refusing_watches_of(
    plural: &'static str,
    refusal: fn() -> Reply,
    list: fn(&Request) -> Option<Reply>,
) -> Scripted {
    Scripted::start(move |request| {
        match (request.is_for(plural), request.url.contains("watch=true")) {
            (true, true) => Some(refusal()),
            (true, false) => list(request),
            (false, true) => Some(Reply::Slow(1, Duration::from_secs(60))),
            (false, false) => None,
        }
    })
}

/// How many requests were for the kind, after checking that no other request was sent twice.
#[track_caller]
fn repeated_requests(server: &Scripted, plural: &str) -> usize {
    let (own, mut others): (Vec<String>, Vec<String>) =
        server.requests().into_iter().partition(|url| url.contains(&format!("/{plural}?")));
    others.retain(|url| url != "/apis");
    others.sort();
    assert!(others.windows(2).all(|pair| pair[0] != pair[1]), "{others:#?}");
    own.len()
}

fn error_event() -> Reply {
    let status = json!({"kind": "Status", "code": 500, "message": WEBHOOK});
    Reply::Text(200, format!("{}\n", json!({"type": "ERROR", "object": status})))
}

#[test]
fn a_refused_watch_is_explained_and_only_its_kind_is_listed_at_a_slow_pace() {
    type WatchAnswer = fn() -> Reply;
    let refusals: [(WatchAnswer, &str); 7] = [
        (|| Reply::Status(429, "Retry-After: 1\r\n", "storage is initializing"), "initializing"),
        (|| Reply::Status(500, "", WEBHOOK), "conversion webhook"),
        (error_event, "conversion webhook"),
        (|| Reply::Status(410, "", "too old resource version"), "too old"),
        (|| Reply::Status(403, "", "cannot watch resource"), "cannot watch resource"),
        (|| Reply::Text(200, String::new()), "ends the watch at once"),
        (|| Reply::Page(502), "HTML page"),
    ];
    let mut runs = Vec::new();
    for (refusal, reason) in refusals {
        let server = refusing_watches_of("kubeadmconfigs", refusal, |_| None);
        let run = server.tool("rollout --wait --for-version 1.99.0 --timeout 12s").start();
        runs.push((server, run, reason));
    }
    for (server, run, reason) in runs {
        let outcome = run.finish();
        assert_eq!(outcome.code, 1, "{outcome:?}");
        assert_says(&outcome.stderr, &["Cannot watch kubeadmconfigs", reason]);
        // A list and a watch at the start, and again after 1, 3 and 7 seconds.
        let requests = repeated_requests(&server, "kubeadmconfigs");
        assert!((4..=8).contains(&requests), "{reason}: {requests}");
    }
}

#[test]
fn wait_finishes_without_a_watch_but_only_on_a_newer_list() {
    let settled = refusing_watches_of("machines", error_event, |_| None);
    assert_whole(settled.tool("rollout --wait -o json").finish());
    assert!(lists_of_machines(&settled) > 1);

    let changed = refusing_watches_of("machines", error_event, |request| {
        (request.repeats > 0).then(|| Reply::List(request.items[..4].to_vec(), ""))
    });
    let failing = refusing_watches_of("machines", error_event, |request| {
        (request.repeats > 0).then_some(Reply::Status(400, "", "no more lists"))
    });
    for (server, told) in [(changed, "Not finished"), (failing, "no more lists")] {
        let outcome = server.tool("rollout --wait --timeout 5s").finish();
        assert_eq!(outcome.code, 1, "{outcome:?}");
        assert_says(&outcome.stderr, &[told]);
    }
}

#[test]
fn wait_sends_nothing_for_as_long_as_retry_after_asks() {
    let busy = || Reply::Status(429, "Retry-After: 600\r\n", "too many requests");
    let server = refusing_watches_of("machines", busy, |_| None);
    let outcome = server.tool("rollout --wait --timeout 4s").finish();
    assert_eq!((outcome.code, repeated_requests(&server, "machines")), (1, 2), "{outcome:?}");

    let server = Scripted::start(move |request| request.is_for("clusters").then(busy));
    assert_eq!(server.tool("rollout --wait --timeout 4s").finish().code, 2);
    assert_eq!(repeated_requests(&server, "clusters"), 1);
}

#[test]
fn wait_lists_only_the_kind_again_whose_list_fails() {
    let server = with_quiet_watches(|request| {
        request.is_for("kubeadmconfigs").then_some(Reply::Status(400, "", WEBHOOK))
    });
    let outcome = server.tool("rollout --wait --timeout 6s").finish();
    assert_says(&outcome.stderr, &["Not finished", "conversion webhook"]);
    assert!((2..=3).contains(&repeated_requests(&server, "kubeadmconfigs")));
}

#[test]
fn a_429_is_outlasted_for_fifteen_seconds_and_no_longer() {
    let throttling = |headers: &'static str, lasts: Duration| {
        let start = OnceLock::new();
        Scripted::start(move |request| {
            let is_throttled =
                request.is_for("clusters") && start.get_or_init(Instant::now).elapsed() < lasts;
            is_throttled.then_some(Reply::Status(429, headers, "too many requests"))
        })
    };
    let passing = ["Retry-After: 1\r\n", ""]
        .map(|headers| throttling(headers, Duration::from_secs(12)).tool("-o json").start());
    throttling("", Duration::MAX).tool("").finish().assert_error(&["429", "too many requests"]);
    for run in passing {
        assert_whole(run.finish());
    }
}

#[test]
fn an_error_keeps_the_servers_words_and_the_path_of_its_address() {
    let refusals: [fn(u16) -> Reply; 2] = [
        |code| Reply::Status(code, "", "cluster c-7 is not yours"),
        |code| Reply::Text(code, "cluster c-7\nis not yours\n".to_owned()),
    ];
    for refusal in refusals {
        for code in [400, 401, 403, 404, 501] {
            let address = Scripted::start(move |_| Some(refusal(code))).url + "/k8s/clusters/c-7";
            let outcome = Run::new("-A -s").arg(&address).finish();
            outcome.assert_error(&[&address, &code.to_string(), "cluster c-7 is not yours"]);
        }
    }
}

#[test]
fn a_403_for_a_kind_that_is_not_installed_is_no_missing_right() {
    let forbidding = |plural: &'static str| {
        let server = Scripted::start(move |request| {
            request.is_for(plural).then_some(Reply::Status(403, "", "forbidden"))
        });
        server.tool("--fail-on outdated -o json").finish()
    };
    assert_whole(forbidding("machinepools"));
    assert_eq!(forbidding("machinesets").code, 2);
}
