//! When a request is sent again.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::reads::Importance;

/// How long after the first of a run of failures requests are still repeated.
const WINDOW: Duration = Duration::from_secs(15);
const MOST: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
/// An optional request is repeated once, and only if that is this soon.
const OPTIONAL_PAUSE: Duration = Duration::from_secs(1);

/// Shared by all requests, so that many failing lists take no longer than one.
#[derive(Default)]
pub struct Retries {
    failing_since: Mutex<Option<Instant>>,
}

impl Retries {
    /// How long to wait, if the request is to be repeated once more. The server `asked` for a
    /// pause.
    pub fn pause(&self, importance: Importance, repeats: u32, asked: Duration) -> Option<Duration> {
        let pause = asked.max(FIRST_PAUSE * 2u32.pow(repeats));
        let is_worth_it = match importance {
            Importance::Essential => repeats < MOST && self.is_in_window(pause),
            Importance::Optional => repeats == 0 && pause <= OPTIONAL_PAUSE,
        };
        is_worth_it.then_some(pause)
    }

    /// A repeat that succeeds ends the run of failures.
    pub fn note_success(&self, repeats: u32) {
        if let (1.., Ok(mut since)) = (repeats, self.failing_since.lock()) {
            *since = None;
        }
    }

    fn is_in_window(&self, pause: Duration) -> bool {
        let Ok(mut since) = self.failing_since.lock() else { return false };
        since.get_or_insert_with(Instant::now).elapsed() + pause <= WINDOW
    }
}
