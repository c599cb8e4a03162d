//! Follows one streamed run to its outcome, over as many connections as it takes.

mod as_agent_run;
mod delivered;
mod pulled;
mod reader;
mod recovery;
mod withheld;

use std::sync::Arc;

use super::routes::transport::{ApiRequest, Transport};
use super::routes::{RunAddress, RunRequest};
use super::wrapper::is_bad_request;
use crate::client::call::CancelHandle;
use crate::client::stream::Consumer;
use crate::error::{Error, ErrorKind};
use crate::event::ConversationResponse;
pub(super) use pulled::Pulled;
use reader::{Origin, ReplyEnd, RunReader};
use recovery::Recovery;

/// Starts or resumes a run.
pub(super) async fn start(
    transport: Arc<Transport>,
    request: RunRequest,
    consumer: Consumer,
    handle: CancelHandle,
) -> Result<ConversationResponse, Error> {
    let origin = if request.address.is_known() { Origin::Resumed } else { Origin::Asked };
    let mut run = RunReader::new(transport, request.address, origin, consumer, handle);
    run.untold_parent = request.parent_message_id;
    let result = send_and_follow(&mut run, &request.http).await;
    // A question that the service refused as it stood may have had the wrong parent.
    if result.as_ref().is_err_and(|error| error.kind() != ErrorKind::Cancelled && !is_bad_request(error)) {
        run.tell_parent();
        run.flush().await?;
    }
    result.map_err(|error| run.address.name_in(error))
}

/// Follows a run that is already there, from its beginning.
pub(super) async fn attach(
    transport: Arc<Transport>,
    address: RunAddress,
    consumer: Consumer,
    handle: CancelHandle,
) -> Result<ConversationResponse, Error> {
    let mut run = RunReader::new(transport, address, Origin::Attached, consumer, handle);
    let result = Recovery::new(&mut run).outcome().await;
    result.map_err(|error| run.address.name_in(error))
}

async fn send_and_follow(run: &mut RunReader, request: &ApiRequest) -> Result<ConversationResponse, Error> {
    let opened = run.transport.open_stream(request, &run.handle).await?;
    let cause = match run.read(opened).await? {
        ReplyEnd::Outcome(outcome) => return Ok(*outcome),
        ReplyEnd::Broken(cause) => cause,
        ReplyEnd::AtInterrupt { .. } => unreachable!("only a replay withholds an interrupt"),
    };
    if !run.recovers() || !run.address.is_known() {
        return Err(cause);
    }
    log::warn!("call {}: reconnecting, after: {cause}", run.handle.number());
    // Boxed, so that the many runs that never break do not carry its state.
    match Box::pin(Recovery::new(run).outcome()).await {
        Err(error) if error.kind() != ErrorKind::Cancelled => {
            Err(error.within(format_args!("{cause}; recovery failed")))
        }
        result => result,
    }
}
