//! Repeats a request that the service cannot have acted on.

use super::timeouts::{Timeout, Timeouts};
use crate::client::call::{CallActivity, CancelHandle};
use crate::error::Error;

/// What one try came to.
pub(crate) enum Attempt<T> {
    Done(T),
    /// Worth repeating after a wait, in which the call shows `activity`, unless there have been `most_retries`.
    TryLater {
        error: Error,
        activity: CallActivity,
        most_retries: u32,
    },
    /// The cause was put right, as by a new token.
    TryNow,
}

/// An error from `attempt` is final.
pub(crate) async fn with_retries<T, Try: Future<Output = Result<Attempt<T>, Error>>>(
    timeouts: &Timeouts,
    handle: &CancelHandle,
    mut attempt: impl FnMut() -> Try,
) -> Result<T, Error> {
    let longest = timeouts.get(Timeout::LongestRetryDelay);
    let mut backoff = timeouts.get(Timeout::RetryDelay).min(longest);
    let mut retried = 0;
    loop {
        let (error, activity, most_retries) = match attempt().await? {
            Attempt::Done(result) => return Ok(result),
            Attempt::TryLater { error, activity, most_retries } => (error, activity, most_retries),
            Attempt::TryNow => continue,
        };
        let wait = error.retry_after().unwrap_or(backoff);
        if retried >= most_retries || wait > longest {
            return Err(error);
        }
        log::warn!("call {}: retry {} of {most_retries} in {wait:?}, after: {error}", handle.number(), retried + 1);
        // The jitter keeps calls that were refused together from coming back together.
        handle.pause(activity, wait + backoff.mul_f64(fastrand::f64() / 4.0)).await?;
        handle.report_normal().await?;
        backoff = (backoff * 2).min(longest);
        retried += 1;
    }
}
