//! `lb_decoder_t` and its functions.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use super::StreamStatus;
use super::agent_event::AgentEventView;
use super::boundary::{Guarded, free_handle, guard_new, items, new_handle, null_argument, put, required, status_of};
use super::conversation_event::ConversationStreamEventView;
use super::event_box::{View, export, export_made};
use crate::decoder::{Decoder, Next};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::AgentEvent;

/// Turns the bytes of one stream into events. One thread at a time may use it.
pub struct DecoderHandle {
    decoder: Guarded<EitherDecoder>,
    error: Option<Error>,
}

/// C names its model only with the first `next`.
enum EitherDecoder {
    Conversation { decoder: Decoder, was_read: bool },
    Agent(Decoder<AgentEvent>),
}

/// Runs the same code on either.
macro_rules! on_either {
    ($either:expr, $decoder:ident => $body:expr) => {
        match $either {
            EitherDecoder::Conversation { decoder: $decoder, .. } => $body,
            EitherDecoder::Agent($decoder) => $body,
        }
    };
}

#[cold]
fn change_of_model() -> Error {
    Error::invalid_argument("a decoder keeps to the event model that it was first asked for")
}

/// Splits what a decoder or a client's stream has next into C's status, event and error.
#[inline]
pub(super) fn lower<V: View>(next: Next<V::Event>, event: &mut *mut V, error: &mut Option<Error>) -> StreamStatus {
    match next {
        Next::Event(decoded) => {
            *event = export(decoded);
            StreamStatus::Ok
        }
        Next::BadFrame(cause) => {
            *error = Some(cause);
            StreamStatus::BadFrame
        }
        Next::NeedInput => StreamStatus::NeedInput,
        Next::End => StreamStatus::End,
        Next::Truncated => {
            *error = Some(Error::truncated());
            StreamStatus::Truncated
        }
    }
}

/// # Safety
/// `handle` is NULL or a live decoder that no other thread uses.
#[inline]
unsafe fn call(
    handle: *mut DecoderHandle,
    body: impl FnOnce(&mut EitherDecoder, &mut Option<Error>) -> Result<StreamStatus, Error>,
) -> StreamStatus {
    // SAFETY: by this function's contract.
    let Some(handle) = (unsafe { handle.as_mut() }) else { return StreamStatus::InvalidArgument };
    handle.error = None;
    let result = handle.decoder.with(|decoder| body(decoder, &mut handle.error));
    result.unwrap_or_else(|error| status_of(handle.error.insert(error)))
}

/// # Safety
/// As for `call`, and `out` is NULL or writable.
#[inline]
unsafe fn next<V: View>(
    handle: *mut DecoderHandle,
    out: *mut *mut V,
    pick: impl FnOnce(&mut EitherDecoder) -> Option<&mut Decoder<V::Event>>,
) -> StreamStatus {
    let mut event = ptr::null_mut();
    let read = |either: &mut EitherDecoder, error: &mut Option<Error>| {
        if out.is_null() {
            return Err(null_argument("out"));
        }
        let decoder = pick(either).ok_or_else(change_of_model)?;
        if let Some(delta) = decoder.next_delta() {
            event = export_made(|| decoder.event_of(delta));
            return Ok(StreamStatus::Ok);
        }
        Ok(lower(decoder.next_queued(), &mut event, error))
    };
    // SAFETY: by this function's contract.
    unsafe {
        let status = call(handle, read);
        put(out, event);
        status
    }
}

/// # Safety
/// As for `call`.
unsafe fn set_limit(handle: *mut DecoderHandle, bytes: usize, set: impl FnOnce(&mut EitherDecoder)) -> StreamStatus {
    let checked = |either: &mut EitherDecoder, _: &mut _| {
        if bytes == 0 {
            return Err(Error::invalid_argument("a limit cannot be 0"));
        }
        set(either);
        Ok(StreamStatus::Ok)
    };
    // SAFETY: by this function's contract.
    unsafe { call(handle, checked) }
}

/// A decoder for one stream of an `lb_dialect_t`; NULL if there is no such dialect.
/// Free it with `lb_decoder_free`.
#[unsafe(no_mangle)]
pub extern "C" fn lb_decoder_new(dialect: u32) -> *mut DecoderHandle {
    guard_new(|| {
        let decoder = Decoder::new(Dialect::from_number(dialect)?);
        let decoder = Guarded::new(EitherDecoder::Conversation { decoder, was_read: false });
        Some(new_handle(DecoderHandle { decoder, error: None }))
    })
}

/// The stream's `lb_dialect_t`. A decoder that was made with `LB_DIALECT_AUTO` gives that until it
/// has read a frame that tells, and so does NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_dialect(decoder: *const DecoderHandle) -> u32 {
    // SAFETY: by the contract of the C API.
    let either = unsafe { decoder.as_ref() }.and_then(|handle| handle.decoder.get());
    either.map_or(Dialect::Auto, |either| on_either!(either, it => it.dialect())) as u32
}

/// The short name of an `lb_dialect_t`, such as "anthropic"; "" for an unknown number. The text is
/// static. The dialects are numbered from 0 without a gap, but for `LB_DIALECT_AUTO`.
#[unsafe(no_mangle)]
pub extern "C" fn lb_dialect_name(dialect: u32) -> *const c_char {
    Dialect::from_number(dialect).map_or(c"", |dialect| dialect.row().name).as_ptr()
}

/// Writes the `lb_dialect_t` with this short name to `*out`. False if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_dialect_from_name(name: *const c_char, out: *mut u32) -> bool {
    if name.is_null() || out.is_null() {
        return false;
    }
    // SAFETY: by the contract of the C API.
    let Some(dialect) = Dialect::from_name(&unsafe { CStr::from_ptr(name) }.to_string_lossy()) else { return false };
    // SAFETY: by the contract of the C API.
    unsafe { put(out, dialect as u32) };
    true
}

/// Frees a decoder. The events that it gave stay valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_free(decoder: *mut DecoderHandle) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(decoder) }
}

/// Sets how many bytes of data one frame may have. The default is 16 MiB; 0 is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_set_frame_limit(decoder: *mut DecoderHandle, bytes: usize) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set_limit(decoder, bytes, |either| on_either!(either, it => it.set_frame_limit(bytes))) }
}

/// Sets how many bytes may be gathered across frames: of a turn's calls, reasoning and message, and
/// of answer text and open calls in a run that is read through a bridge. The default is 16 MiB;
/// 0 is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_set_gather_limit(decoder: *mut DecoderHandle, bytes: usize) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set_limit(decoder, bytes, |either| on_either!(either, it => it.set_gather_limit(bytes))) }
}

/// Has a `<think>…</think>` at the start of a turn's text read as reasoning, as local models send it.
/// It is off by default, and is refused once the decoder has been fed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_set_think_tags(decoder: *mut DecoderHandle, on: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { call(decoder, |either, _| on_either!(either, it => it.set_think_tags(on)).map(|()| StreamStatus::Ok)) }
}

/// Tells the reply's HTTP status, before its body is fed. From 300 on, the body is read as one `error`
/// event, whatever it holds. A further status forgets the headers so far, as after a redirect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_set_http_status(decoder: *mut DecoderHandle, status: u16) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        call(decoder, |either, _| on_either!(either, it => it.set_http_status(status)).map(|()| StreamStatus::Ok))
    }
}

/// Tells one of the reply's headers. An `error` event takes its request id and its wait from them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_add_http_header(
    decoder: *mut DecoderHandle,
    name: *const c_char,
    value: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        call(decoder, |either, _| {
            let (name, value) = (required(name, "name")?, required(value, "value")?);
            on_either!(either, it => it.add_http_header(&name, &value));
            Ok(StreamStatus::Ok)
        })
    }
}

/// Copies `len` more bytes of the stream, cut anywhere. The copy is held until `next` reads it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_feed(
    decoder: *mut DecoderHandle,
    bytes: *const c_void,
    len: usize,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        call(decoder, |either, _| {
            let bytes = items(bytes.cast::<u8>(), len, "bytes")?;
            on_either!(either, it => it.feed(bytes)).map(|()| StreamStatus::Ok)
        })
    }
}

/// Says that no more input will come. Drain the decoder once more afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_finish(decoder: *mut DecoderHandle) -> StreamStatus {
    let finish = |either: &mut EitherDecoder, _: &mut _| {
        on_either!(either, it => it.finish());
        Ok(StreamStatus::Ok)
    };
    // SAFETY: by the contract of the C API.
    unsafe { call(decoder, finish) }
}

/// Gives the next conversation event, which the caller frees.
///
/// After each `feed`, and after `finish`, call it until it returns neither `LB_STREAM_OK` nor
/// `LB_STREAM_BAD_FRAME`. `*out` is NULL unless the status is `LB_STREAM_OK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_next(
    decoder: *mut DecoderHandle,
    out: *mut *mut ConversationStreamEventView,
) -> StreamStatus {
    fn conversation(either: &mut EitherDecoder) -> Option<&mut Decoder> {
        let EitherDecoder::Conversation { decoder, was_read } = either else { return None };
        *was_read = true;
        Some(decoder)
    }
    // SAFETY: by the contract of the C API.
    unsafe { next(decoder, out, conversation) }
}

/// As `lb_decoder_next`, for agent events. A decoder keeps to the one of the two that is called first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_next_agent_event(
    decoder: *mut DecoderHandle,
    out: *mut *mut AgentEventView,
) -> StreamStatus {
    fn agent(either: &mut EitherDecoder) -> Option<&mut Decoder<AgentEvent>> {
        if let EitherDecoder::Conversation { decoder, was_read: false } = either {
            *either = EitherDecoder::Agent(decoder.switch_model());
        }
        if let EitherDecoder::Agent(decoder) = either { Some(decoder) } else { None }
    }
    // SAFETY: by the contract of the C API.
    unsafe { next(decoder, out, agent) }
}

/// Why the last call gave a bad frame, a truncated run or a failure; NULL if it gave none.
/// The decoder owns it, until the next other call on the decoder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_decoder_error(decoder: *const DecoderHandle) -> *const Error {
    // SAFETY: by the contract of the C API.
    unsafe { decoder.as_ref() }.and_then(|handle| handle.error.as_ref()).map_or(ptr::null(), ptr::from_ref)
}
