//! Runs contenders in turn, and prints their medians.

use crate::network;
use crate::support::run::{BINARY, Run};
use crate::support::server::Server;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;
use wait4::Wait4;

const RUNS: usize = 7;
const RUNS_ON_FILES: usize = 3;
const STOPWATCH: &str = "--stopwatch";

/// The binary to time: the one that `BINARY` names, such as a release archive's, or else cargo's.
static TOOL: LazyLock<String> =
    LazyLock::new(|| std::env::var("BINARY").unwrap_or_else(|_| BINARY.to_owned()));

/// Not a number where it was not measured.
#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub mebibytes: f64,
}

const SKIPPED: Sample = Sample { seconds: f64::NAN, mebibytes: f64::NAN };

pub struct Contender {
    title: &'static str,
    work: Work,
    is_online: bool,
}

enum Work {
    Program(&'static str, String),
    Download(Vec<String>),
}

impl Contender {
    pub fn tool(title: &'static str, words: &str) -> Self {
        Self::peer(title, &TOOL, words)
    }

    pub fn peer(title: &'static str, program: &'static str, words: &str) -> Self {
        Self { title, work: Work::Program(program, words.to_owned()), is_online: true }
    }

    pub fn download(lists: Vec<String>) -> Self {
        Self { title: "only downloading", work: Work::Download(lists), is_online: true }
    }

    pub fn titled(self, title: &'static str) -> Self {
        Self { title, ..self }
    }

    pub fn offline(self) -> Self {
        Self { is_online: false, ..self }
    }

    fn run(&self, server: &Server, user: &str) -> Sample {
        match &self.work {
            Work::Download(lists) => {
                Sample { seconds: network::download(server, lists, user), ..SKIPPED }
            }
            Work::Program(program, words) => {
                let flag =
                    if *program == "clusterctl" { "--kubeconfig-context" } else { "--context" };
                let context = if self.is_online { format!("{flag}={user}") } else { String::new() };
                let run = server
                    .program(std::env::current_exe().unwrap(), STOPWATCH)
                    .arg(program)
                    .arg(format!("{words} {context}"));
                let figures = figures(run.env("CLUSTERCTL_DISABLE_VERSIONCHECK", "true"));
                if let [seconds, mebibytes, _] = figures[..] {
                    Sample { seconds, mebibytes }
                } else {
                    SKIPPED
                }
            }
        }
    }
}

/// A child's peak memory starts at its parent's, so each program is started by a fresh, small copy
/// of this one.
pub fn serve_as_stopwatch(words: &[String]) -> bool {
    let [first, program, words] = words else { return false };
    if first != STOPWATCH {
        return false;
    }
    let start = Instant::now();
    if let Ok(mut child) =
        Command::new(program).args(words.split_whitespace()).stdout(Stdio::null()).spawn()
    {
        let usage = child.wait4().unwrap();
        assert!(usage.status.success(), "{program} failed");
        let (seconds, cpu) = (
            start.elapsed().as_secs_f64(),
            (usage.rusage.utime + usage.rusage.stime).as_secs_f64(),
        );
        println!("{seconds} {} {cpu}", usage.rusage.maxrss as f64 / f64::from(1 << 20));
    }
    true
}

/// The seconds, the mebibytes and the seconds of CPU that the stopwatch prints.
fn figures(stopwatch: Run) -> Vec<f64> {
    stopwatch.finish().success().split_whitespace().map(|figure| figure.parse().unwrap()).collect()
}

/// The tool on files. Its time is that of the CPU, on all cores together.
pub fn cpu(words: &str) -> Sample {
    let run = |_| {
        figures(Run::program(std::env::current_exe().unwrap(), STOPWATCH).arg(&*TOOL).arg(words))
    };
    let runs: Vec<Vec<f64>> = (0..RUNS_ON_FILES).map(run).collect();
    Sample {
        seconds: median(runs.iter().map(|run| run[2])),
        mebibytes: median(runs.iter().map(|run| run[1])),
    }
}

fn median(figures: impl Iterator<Item = f64>) -> f64 {
    let mut figures: Vec<f64> = figures.collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// A first run of each warms it up and counts its requests; only that run is audited.
pub fn compare<const N: usize>(
    title: &str,
    server: &Server,
    contenders: [Contender; N],
) -> [Sample; N] {
    let requests =
        contenders.each_ref().map(|it| server.audit(|| _ = it.run(server, "audited")).len());
    let rounds: Vec<[Sample; N]> =
        (0..RUNS).map(|_| contenders.each_ref().map(|it| it.run(server, "admin"))).collect();
    println!("\n{title} (medians of {RUNS})");
    std::array::from_fn(|at| {
        let [seconds, mebibytes] = [|it: Sample| it.seconds, |it: Sample| it.mebibytes]
            .map(|of| median(rounds.iter().map(|round| of(round[at]))));
        let memory = if mebibytes.is_nan() { "-".to_owned() } else { format!("{mebibytes:.0}") };
        match seconds.is_nan() {
            true => println!("  {:36} skipped: not on the PATH", contenders[at].title),
            false => {
                println!(
                    "  {:36} {seconds:7.3} s {memory:>5} MiB {:4} requests",
                    contenders[at].title, requests[at]
                )
            }
        }
        Sample { seconds, mebibytes }
    })
}

pub fn ratio(title: &str, own: f64, other: f64, target: f64) {
    match own / other {
        ratio if ratio.is_nan() => println!("  {title:36} skipped"),
        ratio => {
            println!(
                "  {title:36} {ratio:7.2}   target {target}: {}",
                if ratio <= target { "met" } else { "MISSED" }
            )
        }
    }
}
