//! The pauses between attempts that go on for as long as a wait does.

use std::time::Duration;

use tokio::time::Instant;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// After this long without a failure, the pauses start over.
const CALM: Duration = Duration::from_secs(60);

/// Each pause is twice the one before. As in client-go's `NewExponentialBackoffManager`, only time
/// resets that, so a server that fails again right after each success is not asked any faster.
#[derive(Default)]
pub struct Backoff {
    /// The last pause, and when it ended.
    last: Option<(Duration, Instant)>,
}

impl Backoff {
    /// The pause after one more failure, which is never shorter than the server's `Retry-After`.
    pub fn next_pause(&mut self, retry_after: Duration) -> Duration {
        let own = match self.last {
            Some((pause, ended)) if ended.elapsed() < CALM => LONGEST_PAUSE.min(pause * 2),
            _ => FIRST_PAUSE,
        };
        let pause = own.max(retry_after);
        self.last = Some((own, Instant::now() + pause));
        pause
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_a_limit_and_yield_to_the_server() {
        let mut backoff = Backoff::default();
        let pauses = [0, 0, 40, 0, 0, 0]
            .map(|retry_after| backoff.next_pause(Duration::from_secs(retry_after)).as_secs());
        assert_eq!(pauses, [1, 2, 40, 8, 15, 15]);
    }
}
