//! Drives the C ABI as a C program would. The library turns a panic into a status, so each
//! status is checked; the address sanitizer watches the rest.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use lbstream::Dialect;

use crate::options::{Options, SMALL_FRAME_LIMIT, SMALL_GATHER_LIMIT};

type Handle = *mut c_void;
type FromJson = unsafe extern "C" fn(*const u8, usize, *mut Handle, *mut Handle) -> u32;
type ToJson = unsafe extern "C" fn(Handle) -> *mut c_char;

const OK: u32 = 0;
const END: u32 = 2;
const BAD_FRAME: u32 = 3;
const TRUNCATED: u32 = 4;

unsafe extern "C" {
    fn lb_decoder_new(dialect: u32) -> Handle;
    fn lb_decoder_set_frame_limit(decoder: Handle, bytes: usize) -> u32;
    fn lb_decoder_set_gather_limit(decoder: Handle, bytes: usize) -> u32;
    fn lb_decoder_feed(decoder: Handle, bytes: *const u8, len: usize) -> u32;
    fn lb_decoder_finish(decoder: Handle) -> u32;
    fn lb_decoder_next(decoder: Handle, out: *mut Handle) -> u32;
    fn lb_decoder_next_agent_event(decoder: Handle, out: *mut Handle) -> u32;
    fn lb_decoder_error(decoder: Handle) -> Handle;
    fn lb_decoder_free(decoder: Handle);
    fn lb_stream_error_message(error: Handle) -> *const c_char;
    fn lb_string_free(string: *mut c_char);

    fn lb_conversation_stream_event_to_json(event: Handle) -> *mut c_char;
    fn lb_conversation_stream_event_from_json(json: *const u8, len: usize, out: *mut Handle, error: *mut Handle)
    -> u32;
    fn lb_conversation_stream_event_raw_json(event: Handle) -> *const c_char;
    fn lb_conversation_stream_event_free(event: Handle);
    fn lb_agent_event_to_json(event: Handle) -> *mut c_char;
    fn lb_agent_event_from_json(json: *const u8, len: usize, out: *mut Handle, error: *mut Handle) -> u32;
    fn lb_agent_event_raw_json(event: Handle) -> *const c_char;
    fn lb_agent_event_free(event: Handle);

    fn lb_transcript_new() -> Handle;
    fn lb_transcript_push(transcript: Handle, event: Handle) -> u32;
    fn lb_transcript_push_agent_event(transcript: Handle, event: Handle) -> u32;
    fn lb_transcript_push_bad_frame(transcript: Handle) -> u32;
    fn lb_transcript_finish(transcript: Handle) -> u32;
    fn lb_transcript_free(transcript: Handle);
}

struct Model {
    next: unsafe extern "C" fn(Handle, *mut Handle) -> u32,
    to_json: ToJson,
    from_json: FromJson,
    raw_json: unsafe extern "C" fn(Handle) -> *const c_char,
    push: unsafe extern "C" fn(Handle, Handle) -> u32,
    free: unsafe extern "C" fn(Handle),
}

const MODELS: [Model; 2] = [
    Model {
        next: lb_decoder_next,
        to_json: lb_conversation_stream_event_to_json,
        from_json: lb_conversation_stream_event_from_json,
        raw_json: lb_conversation_stream_event_raw_json,
        push: lb_transcript_push,
        free: lb_conversation_stream_event_free,
    },
    Model {
        next: lb_decoder_next_agent_event,
        to_json: lb_agent_event_to_json,
        from_json: lb_agent_event_from_json,
        raw_json: lb_agent_event_raw_json,
        push: lb_transcript_push_agent_event,
        free: lb_agent_event_free,
    },
];

/// # Safety
/// `event` is a live event of `model`.
unsafe fn write_and_read(model: &Model, event: Handle) {
    let mut again = null_mut();
    // SAFETY: by this function's contract; the string and the copy are each freed once.
    unsafe {
        let json = (model.to_json)(event);
        assert_eq!((model.from_json)(json.cast(), CStr::from_ptr(json).count_bytes(), &mut again, null_mut()), OK);
        lb_string_free(json);
        (model.free)(again);
    }
}

/// Decodes `bytes` into a transcript. Gives how many events and bad frames there were.
pub fn decode(dialect: Dialect, options: Options, bytes: &[u8]) -> usize {
    let model = &MODELS[usize::from(options.gives_agent_events)];
    let mut count = 0;
    // SAFETY: each handle is used as the header says, and freed once.
    unsafe {
        let (decoder, transcript) = (lb_decoder_new(dialect as u32), lb_transcript_new());
        if options.has_small_limits {
            assert_eq!(lb_decoder_set_frame_limit(decoder, SMALL_FRAME_LIMIT), OK);
            assert_eq!(lb_decoder_set_gather_limit(decoder, SMALL_GATHER_LIMIT), OK);
        }
        assert_eq!(lb_decoder_feed(decoder, bytes.as_ptr(), bytes.len()), OK);
        assert_eq!(lb_decoder_finish(decoder), OK);
        loop {
            let mut event = null_mut();
            match (model.next)(decoder, &mut event) {
                OK => {
                    if count == options.number % 8 {
                        write_and_read(model, event);
                    }
                    assert!(CStr::from_ptr((model.raw_json)(event)).to_str().is_ok());
                    assert_eq!((model.push)(transcript, event), OK);
                    (model.free)(event);
                }
                BAD_FRAME => {
                    assert!(!CStr::from_ptr(lb_stream_error_message(lb_decoder_error(decoder))).is_empty());
                    assert_eq!(lb_transcript_push_bad_frame(transcript), OK);
                }
                END | TRUNCATED => break,
                status => panic!("status {status}"),
            }
            count += 1;
        }
        assert_eq!(lb_transcript_finish(transcript), OK);
        lb_transcript_free(transcript);
        lb_decoder_free(decoder);
    }
    count
}
