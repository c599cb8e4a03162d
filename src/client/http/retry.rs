//! Repeats a request that the service cannot have acted on.

use super::timeouts::{Timeout, Timeouts};
use crate::backoff::{Backoff, with_jitter};
use crate::client::call::CancelHandle;
use crate::error::Error;
use crate::stream::CallActivity;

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
    let backoff = Backoff { first: timeouts.get(Timeout::RetryDelay), ceiling: longest, longest };
    let mut retried = 0;
    loop {
        let (error, activity, most_retries) = match attempt().await? {
            Attempt::Done(result) => return Ok(result),
            Attempt::TryLater { error, activity, most_retries } => (error, activity, most_retries),
            Attempt::TryNow => continue,
        };
        let Some(wait) = backoff.wait(retried, error.retry_after()).filter(|_| retried < most_retries) else {
            return Err(error);
        };
        log::warn!("call {}: retry {} of {most_retries} in {wait:?}, after: {error}", handle.number(), retried + 1);
        handle.pause(activity, with_jitter(wait)).await?;
        handle.report_normal().await?;
        retried += 1;
    }
}
