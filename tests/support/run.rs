//! Runs the built binary, or another program, and reads what it printed.

use super::world::name;
use serde_json::Value;
use std::ffi::OsStr;
use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

pub const BINARY: &str = env!("CARGO_BIN_EXE_kubectl-capi-explain");
/// Against a hang, and no measure of speed.
const DEADLINE: Duration = Duration::from_secs(180);

pub struct Run {
    pub command: Command,
    /// None keeps standard input open.
    input: Option<Vec<u8>>,
}

impl Run {
    /// The tool. `words` are split at spaces.
    pub fn new(words: &str) -> Self {
        Self::program(BINARY, words)
    }

    /// Nothing of the user's environment can lead it to a cluster or a proxy.
    pub fn program(program: impl AsRef<OsStr>, words: &str) -> Self {
        let mut command = Command::new(program);
        command
            .args(words.split_whitespace())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", env!("CARGO_TARGET_TMPDIR")).env("TERM", "xterm");
        Self { command, input: Some(Vec::new()) }
    }

    pub fn arg(mut self, word: impl AsRef<OsStr>) -> Self {
        self.command.arg(word);
        self
    }

    pub fn env(mut self, variable: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(variable, value);
        self
    }

    pub fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: Some(input.into()), ..self }
    }

    pub fn keep_input_open(self) -> Self {
        Self { input: None, ..self }
    }

    pub fn start(mut self) -> Running {
        let mut child = self
            .command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        if let Some(input) = self.input {
            let mut stdin = child.stdin.take().unwrap();
            std::thread::spawn(move || stdin.write_all(&input));
        }
        Running {
            stdout: Stream::new(child.stdout.take().unwrap()),
            stderr: Stream::new(child.stderr.take().unwrap()),
            child,
        }
    }

    pub fn finish(self) -> Outcome {
        self.start().finish()
    }
}

/// Polls until `look` finds something.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < DEADLINE, "gave up waiting for {what}");
        std::thread::sleep(
            (start.elapsed() / 10).clamp(Duration::from_millis(2), Duration::from_millis(200)),
        );
    }
}

pub struct Stream {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Stream {
    fn new(mut pipe: impl Read + Send + 'static) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let (sink, mut chunk) = (bytes.clone(), vec![0; 1 << 16]);
        let reader = std::thread::spawn(move || {
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                sink.lock().unwrap().extend_from_slice(&chunk[..length]);
            }
        });
        Self { bytes, reader }
    }

    pub fn so_far(&self) -> String {
        String::from_utf8_lossy(&self.bytes.lock().unwrap()).into_owned()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        eventually(text, || {
            (self.reader.is_finished() || self.so_far().contains(text)).then_some(())
        });
        assert_says(&self.so_far(), &[text]);
    }

    fn whole(&self) -> String {
        eventually("the output to end", || self.reader.is_finished().then(|| self.so_far()))
    }
}

pub struct Running {
    pub child: Child,
    pub stdout: Stream,
    pub stderr: Stream,
}

impl Running {
    pub fn type_in(&mut self, keys: &str) {
        self.child.stdin.as_ref().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub fn finish(mut self) -> Outcome {
        let status = eventually("the program to end", || self.child.try_wait().unwrap());
        Outcome {
            code: status.code().unwrap_or(-1),
            stdout: self.stdout.whole(),
            stderr: self.stderr.whole(),
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

#[derive(Debug)]
pub struct Outcome {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

impl Outcome {
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn report(self) -> Report {
        Report(serde_json::from_str(&self.success()).unwrap())
    }

    /// Exit 2 with no report, and one line that holds each of `parts`.
    #[track_caller]
    pub fn assert_error(&self, parts: &[&str]) {
        assert_eq!(
            (self.code, self.stdout.as_str(), self.stderr.lines().count()),
            (2, "", 1),
            "{}",
            self.stderr
        );
        assert_says(&self.stderr, parts);
    }
}

#[derive(Debug, PartialEq)]
pub struct Report(pub Value);

pub fn each<'a>(value: &'a Value, field: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value[field].as_array().into_iter().flatten()
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Report {
    pub fn groups(&self) -> impl Iterator<Item = &Value> {
        each(&self.0, "clusters").flat_map(|cluster| each(cluster, "groups"))
    }

    pub fn machines(&self) -> impl Iterator<Item = &Value> {
        self.groups().flat_map(|group| each(group, "machines"))
    }

    pub fn findings(&self) -> impl Iterator<Item = &Value> {
        each(&self.0, "findings")
            .chain(each(&self.0, "clusters").flat_map(|cluster| each(cluster, "findings")))
    }

    #[track_caller]
    pub fn group(&self, selector: &str) -> &Value {
        self.groups()
            .find(|group| group["name"] == name(selector))
            .unwrap_or_else(|| panic!("no {selector} in {:#}", self.0))
    }

    #[track_caller]
    pub fn machine(&self, selector: &str) -> &Value {
        self.machines()
            .find(|it| it["name"] == name(selector))
            .unwrap_or_else(|| panic!("no {selector} in {:#}", self.0))
    }

    /// `up-to-date`, `outdated: CODE, CODE` or `unknown: CAUSE`.
    #[track_caller]
    pub fn verdict(&self, selector: &str) -> String {
        verdict(self.machine(selector))
    }

    /// The different verdicts of all Machines, in the report's order.
    pub fn verdicts(&self) -> Vec<String> {
        let mut verdicts: Vec<String> = self.machines().map(verdict).collect();
        verdicts.dedup();
        verdicts
    }

    pub fn changes(&self, selector: &str) -> Vec<&Value> {
        each(self.machine(selector), "reasons").flat_map(|reason| each(reason, "changes")).collect()
    }

    pub fn paths(&self, selector: &str) -> Vec<&str> {
        self.changes(selector).iter().map(|change| text(&change["path"])).collect()
    }

    /// The codes of the findings of a category or a severity.
    pub fn codes(&self, sort: &str) -> Vec<&str> {
        self.findings()
            .filter(|it| it["category"] == sort || it["severity"] == sort)
            .map(|it| text(&it["code"]))
            .collect()
    }

    /// The blockers that have a known cause. Where no controller runs, work that nothing holds up
    /// is `stalled` too.
    pub fn causes(&self) -> Vec<&str> {
        self.codes("blocker").into_iter().filter(|code| *code != "stalled").collect()
    }

    #[track_caller]
    pub fn finding(&self, code: &str) -> &Value {
        let all: Vec<&Value> = self.findings().collect();
        all.iter()
            .find(|finding| finding["code"] == code)
            .unwrap_or_else(|| panic!("no {code} in {all:#?}"))
    }

    /// The finding's message or its next step holds each of `parts`.
    #[track_caller]
    pub fn assert_finds(&self, code: &str, parts: &[&str]) {
        let finding = self.finding(code);
        assert_says(&format!("{}\n{}", text(&finding["message"]), text(&finding["next"])), parts);
    }

    /// What keeps the first Cluster from being finished.
    pub fn unfinished(&self) -> String {
        Vec::from_iter(each(&self.0["clusters"][0], "unfinished").map(text)).join("; ")
    }

    /// `PATH: EFFECT` for each edit.
    pub fn edits(&self) -> Vec<String> {
        let edits =
            self.groups().chain(each(&self.0, "clusters")).flat_map(|holder| each(holder, "edits"));
        edits.map(|edit| format!("{}: {}", text(&edit["path"]), text(&edit["effect"]))).collect()
    }
}

pub fn verdict(machine: &Value) -> String {
    let causes: Vec<&str> = each(machine, "reasons")
        .map(|it| &it["code"])
        .chain(machine.get("cause"))
        .map(text)
        .collect();
    format!("{}: {}", text(&machine["verdict"]), causes.join(", "))
        .trim_end_matches(": ")
        .to_owned()
}
