//! Writes to standard output and standard error, and keeps a status at the bottom of a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use anstream::AutoStream;
use anyhow::{Context, Result};
use terminal_size::{Height, Width, terminal_size_of};

use super::runtime;
use crate::render::for_terminal;
use crate::words;

/// Shells report this exit code for a program that Ctrl-C ended.
const INTERRUPTED: i32 = 130;

const CURSOR_TO_TOP: &str = "\x1b[H";
const CURSOR_UP: &str = "\x1b[A";
const ERASE_BELOW: &str = "\x1b[J";

/// How many rows of status are on the terminal. They are erased before anything else is written.
static STATUS_ROWS: Mutex<usize> = Mutex::new(0);

/// Whether the program at the other end of standard output is still reading.
#[derive(PartialEq, Eq)]
pub enum Pipe {
    Open,
    Closed,
}

/// Writes to standard output. A closed pipe is no error, and does not change the exit code.
pub fn print(text: &str) -> Result<()> {
    write_output(text)?;
    Ok(())
}

/// Writes lines that may hold text from a cluster to standard output.
pub fn print_lines(lines: &[String]) -> Result<Pipe> {
    erase_status();
    let mut text = String::new();
    for line in lines {
        text += &for_terminal(line);
        text.push('\n');
    }
    write_output(&text)
}

fn write_output(text: &str) -> Result<Pipe> {
    // anstream scans all text to strip its colour, which a fleet's JSON can do without.
    let mut out: Box<dyn Write> =
        if text.contains('\x1b') { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Ok(()) => Ok(Pipe::Open),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Pipe::Closed),
        Err(error) => Err(error).context("cannot write the output"),
    }
}

/// Writes one line to standard error.
pub fn say(line: &str) {
    erase_status();
    writeln!(io::stderr(), "{}", for_terminal(line)).ok();
}

/// The width that text has to fit. `COLUMNS` sets it for a pipe too.
pub fn width() -> Option<usize> {
    if let Ok(variable) = std::env::var("COLUMNS")
        && let Ok(columns @ 1..) = variable.parse::<usize>()
    {
        return Some(columns);
    }
    let (Width(columns), _) = terminal_size_of(io::stdout())?;
    Some(columns.into())
}

pub fn can_draw_status() -> bool {
    io::stderr().is_terminal() && !is_terminal_dumb()
}

pub fn can_fill_screen() -> bool {
    io::stdout().is_terminal() && !is_terminal_dumb()
}

fn is_terminal_dumb() -> bool {
    std::env::var_os("TERM") == Some("dumb".into())
}

/// Replaces all that the terminal shows with as much of `page` as fits, from its first line on.
pub fn fill_screen(page: &str) -> Result<()> {
    let (columns, rows) = columns_and_rows(terminal_size_of(io::stdout()));
    // The last two rows are for the count of the lines that were cut, and for the cursor.
    let mut rows_left = rows.saturating_sub(2);
    let mut shown = String::new();
    let mut lines = page.lines();
    while let Some(line) = lines.next() {
        // A page never breaks a command, so the terminal may spread a line over several rows.
        let rows_needed = textwrap::core::display_width(line).div_ceil(columns.max(1)).max(1);
        if rows_needed > rows_left {
            shown += &format!("… and {}\n", words::count(1 + lines.count(), "more line"));
            break;
        }
        rows_left -= rows_needed;
        shown += line;
        shown.push('\n');
    }
    erase_status_on_interrupt();
    erase_status();
    // `NO_COLOR` turns off colour, and must not strip the codes that move the cursor.
    write!(AutoStream::always(io::stdout()), "{CURSOR_TO_TOP}{ERASE_BELOW}").ok();
    print(&shown)
}

/// Replaces the status on standard error. Long lines are broken here and not by the terminal,
/// because each row has to be counted to be erased.
pub fn draw_status(lines: &[&str]) {
    let Ok(mut status_rows) = STATUS_ROWS.lock() else { return };
    if *status_rows == 0 && lines.is_empty() {
        return;
    }
    erase_status_on_interrupt();
    let (columns, rows) = columns_and_rows(terminal_size_of(io::stderr()));
    // Three columns stay free for the `^C` that the terminal echoes.
    let wrapping = textwrap::Options::new(columns.saturating_sub(3).max(3))
        .subsequent_indent("  ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut shown = Vec::new();
    for line in lines {
        shown.extend(textwrap::wrap(&for_terminal(line), &wrapping).into_iter().map(String::from));
    }
    shown.truncate(rows.saturating_sub(1).max(1));
    let up = CURSOR_UP.repeat(status_rows.saturating_sub(1));
    write!(AutoStream::always(io::stderr()), "\r{up}{ERASE_BELOW}{}", shown.join("\n")).ok();
    *status_rows = shown.len();
}

fn erase_status() {
    draw_status(&[]);
}

fn columns_and_rows(size: Option<(Width, Height)>) -> (usize, usize) {
    match size {
        Some((Width(columns), Height(rows))) => (columns.into(), rows.into()),
        None => (80, 24),
    }
}

fn erase_status_on_interrupt() {
    static LISTENER: Once = Once::new();
    // The listener has a thread of its own, so that Ctrl-C also ends a long computation.
    LISTENER.call_once(|| {
        std::thread::spawn(exit_on_interrupt);
    });
}

fn exit_on_interrupt() {
    if runtime::block_on(async { Ok(tokio::signal::ctrl_c().await?) }).is_ok() {
        erase_status();
        std::process::exit(INTERRUPTED);
    }
}

/// Shows on a terminal what is taking time, from one second after its start until it is dropped.
pub struct ProgressLine(tokio::task::JoinHandle<()>);

impl ProgressLine {
    pub fn start(activity: String) -> Self {
        let start = Instant::now();
        Self(tokio::spawn(async move {
            while can_draw_status() {
                tokio::time::sleep(Duration::from_secs(1)).await;
                draw_status(&[&format!("{activity} ({}s)", start.elapsed().as_secs())]);
            }
        }))
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        self.0.abort();
        erase_status();
    }
}
