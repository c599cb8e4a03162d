//! Fetches a provider's list of models.

use super::transport::HttpTransport;
use crate::client::call::CancelHandle;
use crate::client::http::reply::HttpReply;
use crate::client::http::retry::{Attempt, with_retries};
use crate::client::http::timeouts::Timeout;
use crate::decoder::{DEFAULT_LIMIT, Decoder, Next};
use crate::dialect::Dialect;
use crate::error::{Error, ErrorKind};
use crate::event::{AgentErrorPayload, AgentEvent, Decoded, ErrorCause};
use crate::provider::models::{ModelsResponse, Page};
use crate::run::RunRules;
use crate::stream::CallActivity;
use crate::stream::error_behind;

/// No provider has that many, so its pages must be going round.
const MOST_PAGES: usize = 200;

pub(crate) async fn list(client: HttpTransport, handle: CancelHandle) -> Result<ModelsResponse, Error> {
    let (mut all, mut page) = (ModelsResponse::default(), Page::default());
    for _ in 0..MOST_PAGES {
        let (reply, body) =
            with_retries(&client.settings.connection.timeouts, &handle, || fetch(&client, &page, &handle)).await?;
        let next = client.provider.read_models(&page, &String::from_utf8_lossy(&body), &mut all);
        match next.map_err(|error| reply.describe(error.within("the list of models")))? {
            Some(next) if next == page => break,
            Some(next) => page = next,
            None => return Ok(all),
        }
    }
    Err(Error::new(ErrorKind::Limit, "the pages of the list of models do not end"))
}

async fn fetch(
    client: &HttpTransport,
    page: &Page,
    handle: &CancelHandle,
) -> Result<Attempt<(HttpReply, Vec<u8>)>, Error> {
    let later = |error, activity| Attempt::TryLater { error, activity, most_retries: RunRules::default().retries };
    let provider = client.with_current_key(false, handle).await?;
    let mut reply =
        match client.send_request(provider.models_request(page)?, &provider, Timeout::Request, handle.number()).await {
            Err(error) if error.kind() == ErrorKind::Network => return Ok(later(error, CallActivity::Reconnecting)),
            reply => reply?,
        };
    let body = tokio::time::timeout(client.settings.timeout(Timeout::Request), reply.read_body(DEFAULT_LIMIT)).await;
    let body = body.map_err(|_| Error::new(ErrorKind::Timeout, "the list of models did not come in time"))??;
    if reply.response.status().is_success() {
        return Ok(Attempt::Done((reply, body)));
    }
    let refusal = read_refusal(provider.dialect(), reply.response.status().as_u16(), &body);
    let error = reply.describe(error_behind(&refusal));
    match refusal.cause {
        ErrorCause::RateLimit => Ok(later(error, CallActivity::RateLimited)),
        ErrorCause::Unavailable => Ok(later(error, CallActivity::Reconnecting)),
        _ => Err(error),
    }
}

fn read_refusal(dialect: Dialect, status: u16, body: &[u8]) -> AgentErrorPayload {
    let mut decoder = Decoder::<AgentEvent>::new(dialect);
    _ = decoder.set_http_status(status.clamp(300, 599));
    _ = decoder.feed(body);
    decoder.finish();
    match decoder.next_event() {
        Next::Event(Decoded { event: AgentEvent::Error(error), .. }) => error,
        _ => AgentErrorPayload { message: format!("HTTP status {status}").into(), ..Default::default() },
    }
}
