//! Runs asynchronous work from synchronous code.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::Result;

pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A DNS lookup that hangs would keep an ordinary shutdown waiting.
    runtime.shutdown_background();
    outcome
}

/// Fails if `work` takes longer than `limit`, even if it blocks its thread.
pub fn block_on_at_most<T: Send + 'static>(
    limit: Duration,
    work: impl AsyncFnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = mpsc::channel();
    // The inner, shorter limit ends a credential plugin that is still running. The outer one covers
    // a file that is slow to read.
    thread::spawn(move || {
        let outcome = block_on(async { tokio::time::timeout(limit.mul_f32(0.9), work()).await? });
        sender.send(outcome).ok();
    });
    receiver.recv_timeout(limit)?
}
