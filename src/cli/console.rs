//! Standard output and standard error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use terminal_size::{Width, terminal_size_of};

use crate::render::for_terminal;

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
    // Only colour needs the stream that strips it, so a fleet's JSON is spared that pass.
    let mut out: Box<dyn Write> =
        if text.contains('\x1b') { Box::new(anstream::stdout()) } else { Box::new(io::stdout()) };
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write the output"),
    }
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

pub fn can_redraw() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Replaces the status on the terminal. Each line is cut to fit, since a wrapped one could not be
/// erased.
pub fn draw(lines: &[String]) {
    let Ok(mut drawn) = DRAWN.lock() else { return };
    if *drawn == 0 && lines.is_empty() {
        return;
    }
    erase_on_interrupt();
    let (room, height) =
        terminal_size_of(io::stderr()).map_or((80, 24), |(width, height)| (width.0, height.0));
    let fitted = |line: &String| {
        let mut used = 0;
        let fits = |character: &char| {
            used += textwrap::core::display_width(character.encode_utf8(&mut [0; 4]));
            // The rest is room for the terminal's own `^C`.
            used + 3 <= usize::from(room)
        };
        for_terminal(line).chars().take_while(fits).collect::<String>()
    };
    let shown: Vec<String> =
        lines.iter().take(usize::from(height).saturating_sub(1).max(1)).map(fitted).collect();
    let up = "\x1b[A".repeat(drawn.saturating_sub(1));
    write!(anstream::AutoStream::always(io::stderr()), "\r{up}\x1b[J{}", shown.join("\n")).ok();
    *drawn = shown.len();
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
