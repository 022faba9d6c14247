//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use terminal_size::{Height, Width, terminal_size_of};

use crate::render::for_terminal;
use crate::words;

const ERROR: u8 = 2;
const INTERRUPTED: i32 = 130;
const SECOND: Duration = Duration::from_secs(1);

/// How many lines of status stand on the terminal, to be erased before anything else is written.
static DRAWN: Mutex<usize> = Mutex::new(0);

/// `COLUMNS` holds for a pipe too.
pub fn width() -> Option<usize> {
    let asked = std::env::var("COLUMNS")
        .ok()
        .and_then(|columns| columns.parse().ok())
        .filter(|columns| *columns > 0);
    asked.or_else(|| terminal_size_of(io::stdout()).map(|(Width(columns), _)| columns.into()))
}

/// A reader that has seen enough is no error, and does not change the exit code.
pub fn print(text: &str) -> Result<()> {
    write_output(text).map(drop)
}

/// Returns whether the output is still being read.
pub fn print_lines(lines: &[String]) -> Result<bool> {
    draw(&[]);
    write_output(&String::from_iter(lines.iter().map(|line| for_terminal(line) + "\n")))
}

fn write_output(text: &str) -> Result<bool> {
    // Only colour needs the stream that strips it, so a fleet's JSON is spared that pass.
    let mut out: Box<dyn Write> =
        if text.contains('\x1b') { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(error).context("cannot write the output"),
    }
}

/// Replaces all that the terminal shows with as much of `page` as fits, from its first line on.
pub fn fill_screen(page: &str) -> Result<()> {
    let (columns, rows) = size_or_default(terminal_size_of(io::stdout()));
    // The last rows are for the remark on what was cut, and for the cursor.
    let mut rows_left = rows.saturating_sub(2);
    let (mut shown, mut lines) = (String::new(), page.lines());
    while let Some(line) = lines.next() {
        // A command is never broken, so the terminal spreads it over several rows.
        let needed = textwrap::core::display_width(line).div_ceil(columns.max(1)).max(1);
        if needed > rows_left {
            shown += &format!("… and {}\n", words::count(1 + lines.count(), "more line"));
            break;
        }
        rows_left -= needed;
        shown += line;
        shown.push('\n');
    }
    erase_on_interrupt();
    draw(&[]);
    // `NO_COLOR` takes away colour, and not the cursor's moves.
    write!(anstream::AutoStream::always(io::stdout()), "\x1b[H\x1b[J").ok();
    print(&shown)
}

/// One line on standard error.
pub fn say(line: &str) {
    draw(&[]);
    writeln!(io::stderr(), "{}", for_terminal(line)).ok();
}

pub fn error(error: &anyhow::Error) -> u8 {
    say(&format!("error: {error:#}"));
    ERROR
}

/// Help, the version, or a mistake in the flags.
pub fn usage(usage: &clap::Error) -> ExitCode {
    if !usage.use_stderr() {
        usage.print().ok();
        return ExitCode::SUCCESS;
    }
    usage.render().to_string().lines().for_each(say);
    ERROR.into()
}

/// Of standard error.
pub fn can_redraw() -> bool {
    io::stderr().is_terminal() && !is_terminal_dumb()
}

pub fn can_redraw_output() -> bool {
    io::stdout().is_terminal() && !is_terminal_dumb()
}

fn is_terminal_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// Replaces the status on the terminal. Lines are broken here and not by the terminal, since each
/// has to be counted to be erased.
pub fn draw(lines: &[String]) {
    let Ok(mut drawn) = DRAWN.lock() else { return };
    if *drawn == 0 && lines.is_empty() {
        return;
    }
    erase_on_interrupt();
    let (columns, rows) = size_or_default(terminal_size_of(io::stderr()));
    // The rest is room for the terminal's own `^C`.
    let wrapping = textwrap::Options::new(columns.saturating_sub(3).max(3))
        .subsequent_indent("  ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut shown = Vec::new();
    for line in lines {
        shown.extend(textwrap::wrap(&for_terminal(line), &wrapping).into_iter().map(String::from));
    }
    shown.truncate(rows.saturating_sub(1).max(1));
    let up = "\x1b[A".repeat(drawn.saturating_sub(1));
    write!(anstream::AutoStream::always(io::stderr()), "\r{up}\x1b[J{}", shown.join("\n")).ok();
    *drawn = shown.len();
}

/// Columns and rows.
fn size_or_default(size: Option<(Width, Height)>) -> (usize, usize) {
    size.map_or((80, 24), |(Width(columns), Height(rows))| (columns.into(), rows.into()))
}

/// On a thread of its own, so that Ctrl-C also ends a long computation.
fn erase_on_interrupt() {
    static LISTENER: Once = Once::new();
    LISTENER.call_once(|| {
        std::thread::spawn(|| {
            if super::block_on(async { Ok(tokio::signal::ctrl_c().await?) }).is_ok() {
                draw(&[]);
                std::process::exit(INTERRUPTED);
            }
        });
    });
}

/// After a second, and until it is dropped, says on a terminal what is being waited for.
pub struct Progress(tokio::task::JoinHandle<()>);

impl Progress {
    pub fn start(what: String) -> Self {
        let start = Instant::now();
        Self(tokio::spawn(async move {
            while can_redraw() {
                tokio::time::sleep(SECOND).await;
                draw(&[format!("{what} ({}s)", start.elapsed().as_secs())]);
            }
        }))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.abort();
        draw(&[]);
    }
}
