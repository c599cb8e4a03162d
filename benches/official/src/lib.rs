//! The official SDK's way, exported so that one C++ program times it beside the others.

use std::ffi::{CStr, c_char};
use std::hint::black_box;
use std::pin::pin;

use eventsource_stream::Eventsource;
use futures_util::{FutureExt, StreamExt, stream};
use longbridge::agent::{self, AgentContext};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Deserialize)]
struct Envelope {
    event: String,
    #[serde(default)]
    data: Value,
}

fn typed<T: DeserializeOwned>(data: Value) -> bool {
    black_box(serde_json::from_value::<T>(data)).is_ok()
}

fn read_frame(json: &str) -> bool {
    let Ok(Envelope { event, data }) = serde_json::from_str(json) else { return false };
    let read: fn(Value) -> bool = match event.as_str() {
        "message" => typed::<agent::MessagePayload>,
        "chat_started" => typed::<agent::ChatStartedPayload>,
        "workflow_started" => typed::<agent::WorkflowStartedPayload>,
        "thinking_started" => typed::<agent::ThinkingStartedPayload>,
        "thinking_finished" => typed::<agent::ThinkingFinishedPayload>,
        "node_tool_use_started" => typed::<agent::NodeToolUseStartedPayload>,
        "node_tool_use_finished" => typed::<agent::NodeToolUseFinishedPayload>,
        "chat_title_updated" => typed::<agent::ChatTitleUpdatedPayload>,
        "chat_finished" => typed::<agent::ChatFinishedPayload>,
        "workflow_finished" => typed::<agent::WorkflowFinishedPayload>,
        // Rarer kinds stay a `Value`, which only favours this peer.
        _ => return true,
    };
    read(data)
}

/// Decodes a stream that is fed `piece` bytes at a time, and gives the number of events.
///
/// # Safety
/// `bytes` points to `len` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn official_decode(bytes: *const u8, len: usize, piece: usize) -> usize {
    // SAFETY: by this function's contract.
    let bytes = unsafe { std::slice::from_raw_parts(bytes, len) };
    let frames = stream::iter(bytes.chunks(piece).map(Ok::<_, ()>)).eventsource();
    let count =
        frames.fold(0, async |count, frame| count + usize::from(frame.is_ok_and(|frame| read_frame(&frame.data))));
    count.now_or_never().expect("all input is at hand")
}

/// Asks one question with the SDK's client, and gives the number of events.
///
/// # Safety
/// `url` is NUL-terminated. `LONGBRIDGE_REGION` must be set, or the SDK asks the internet for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn official_converse(url: *const c_char) -> usize {
    // SAFETY: by this function's contract.
    let url = unsafe { CStr::from_ptr(url) }.to_string_lossy();
    let config = longbridge::Config::from_apikey("replay", "replay", "replay").http_url(url);
    tokio::runtime::Runtime::new().expect("a runtime").block_on(async {
        let context = AgentContext::new(config.into());
        let mut events = pin!(context.conversation_streamed("replay", "question", None, None).await.expect("a stream"));
        let mut count = 0;
        while let Some(event) = events.next().await {
            black_box(event.expect("an event"));
            count += 1;
        }
        count
    })
}
