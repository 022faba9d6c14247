//! When a request is sent again.

use std::sync::Mutex;
use std::time::Duration;

use tokio::time::Instant;

use super::fault::{Retry, Setback};
use super::read::Importance;

/// How long after the first of a run of failures requests are still repeated.
const WINDOW: Duration = Duration::from_secs(15);
/// The limit for a failure other than a 429.
const MOST_REPEATS: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
/// An optional request is repeated once, and only if that is this soon.
const OPTIONAL_PAUSE: Duration = Duration::from_secs(1);

/// Shared by all requests, so that many failing lists take no longer than one.
#[derive(Default)]
pub struct Retries {
    failures: RetryWindow,
    throttling: RetryWindow,
}

/// When a run of failures began.
#[derive(Default)]
struct RetryWindow(Mutex<Option<Instant>>);

impl Retries {
    /// How long to wait, if a request that was repeated so often is to be sent once more.
    pub fn pause(
        &self,
        importance: Importance,
        repeats: u32,
        setback: &Setback,
    ) -> Option<Duration> {
        let retry_after = setback.fault.retry_after();
        let backoff = LONGEST_PAUSE.min(FIRST_PAUSE * 2u32.saturating_pow(repeats));
        let pause = backoff.max(retry_after);
        match (setback.retry, importance) {
            (Retry::Never, _) => None,
            (_, Importance::Optional) => (repeats == 0 && pause <= OPTIONAL_PAUSE).then_some(pause),
            (Retry::AFewTimes, Importance::Essential) => {
                (repeats < MOST_REPEATS && pause <= self.failures.time_left()).then_some(pause)
            }
            (Retry::WhileThrottled, Importance::Essential) => {
                let left = self.throttling.time_left();
                if left.is_zero() || retry_after > left {
                    return None;
                }
                // The last attempt is made as the window ends.
                Some(pause.min(left))
            }
        }
    }

    /// A repeat that succeeds ends the run of failures.
    pub fn note_success(&self, repeats: u32) {
        if repeats > 0 {
            self.failures.close();
            self.throttling.close();
        }
    }
}

impl RetryWindow {
    /// Opens the window, if it is not open yet.
    fn time_left(&self) -> Duration {
        let Ok(mut opened) = self.0.lock() else { return Duration::ZERO };
        WINDOW.saturating_sub(opened.get_or_insert_with(Instant::now).elapsed())
    }

    fn close(&self) {
        if let Ok(mut opened) = self.0.lock() {
            *opened = None;
        }
    }
}
