//! Drives the C ABI as a C program would. The library turns a panic into a status, so each
//! status is checked; the address sanitizer watches the rest.

use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::null_mut;

use lbstream::Dialect;

type Handle = *mut c_void;
type FromJson = unsafe extern "C" fn(*const u8, usize, *mut Handle, *mut Handle) -> u32;
type ToJson = unsafe extern "C" fn(Handle) -> *mut c_char;

const OK: u32 = 0;
const NEED_INPUT: u32 = 1;
const END: u32 = 2;
const BAD_FRAME: u32 = 3;
const TRUNCATED: u32 = 4;
const FAILED: u32 = 7;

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
    fn lb_transcript_to_json(transcript: Handle) -> *mut c_char;
    fn lb_transcript_from_json(json: *const u8, len: usize, out: *mut Handle, error: *mut Handle) -> u32;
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

/// The object's JSON, after checking that it reads back to the same.
///
/// # Safety
/// `object` is live, and the three functions are those of its type.
unsafe fn stable_json(
    object: Handle,
    to_json: ToJson,
    from_json: FromJson,
    free: unsafe extern "C" fn(Handle),
) -> CString {
    // SAFETY: by this function's contract.
    unsafe {
        let json_of = |object| {
            let string = to_json(object);
            assert!(!string.is_null());
            (CStr::from_ptr(string).to_owned(), lb_string_free(string)).0
        };
        let (json, mut again) = (json_of(object), null_mut());
        assert_eq!(from_json(json.as_ptr().cast(), json.count_bytes(), &mut again, null_mut()), OK, "{json:?}");
        assert_eq!(json_of(again), json);
        free(again);
        json
    }
}

/// Decodes `bytes` into the transcript, and frees that. Gives all that came of it, as text.
///
/// # Safety
/// `transcript` is live.
unsafe fn run(dialect: Dialect, model: &Model, bytes: &[u8], piece: usize, transcript: Handle) -> Vec<CString> {
    let mut seen = Vec::new();
    // SAFETY: each handle is used as the header says, and freed once.
    unsafe {
        let decoder = lb_decoder_new(dialect as u32);
        // Small limits are within the fuzzer's reach.
        if bytes.len() % 4 == 1 {
            assert_eq!((lb_decoder_set_frame_limit(decoder, 300), lb_decoder_set_gather_limit(decoder, 600)), (OK, OK));
        }
        for part in bytes.chunks(piece).map(Some).chain([None]) {
            assert_eq!(
                part.map_or_else(
                    || lb_decoder_finish(decoder),
                    |part| lb_decoder_feed(decoder, part.as_ptr(), part.len())
                ),
                OK
            );
            loop {
                let mut event = null_mut();
                match (model.next)(decoder, &mut event) {
                    OK => {
                        seen.push(stable_json(event, model.to_json, model.from_json, model.free));
                        seen.push(CStr::from_ptr((model.raw_json)(event)).to_owned());
                        assert_eq!((model.push)(transcript, event), OK);
                        (model.free)(event);
                    }
                    BAD_FRAME => {
                        let message = CStr::from_ptr(lb_stream_error_message(lb_decoder_error(decoder)));
                        assert!(!message.is_empty() && !message.to_str().unwrap().contains(char::is_control));
                        seen.push(message.to_owned());
                        assert_eq!(lb_transcript_push_bad_frame(transcript), OK);
                    }
                    NEED_INPUT if part.is_some() => break,
                    END if part.is_none() => break seen.push(c"end".into()),
                    TRUNCATED if part.is_none() => break,
                    status => panic!("status {status}"),
                }
            }
        }
        assert_eq!(lb_transcript_finish(transcript), OK);
        seen.push(stable_json(transcript, lb_transcript_to_json, lb_transcript_from_json, lb_transcript_free));
        lb_transcript_free(transcript);
        lb_decoder_free(decoder);
    }
    seen
}

/// Any bytes give the same in one piece and in many. Their length picks the model and the cuts.
pub fn decode(dialect: Dialect, bytes: &[u8]) {
    let model = &MODELS[bytes.len() / 4 % 2];
    // SAFETY: the transcript is new.
    let [whole, cut] = [usize::MAX, 1 + bytes.len() % 61]
        .map(|piece| unsafe { run(dialect, model, bytes, piece, lb_transcript_new()) });
    assert_eq!(whole, cut);
}

/// Any bytes are refused, or load as a transcript that takes further events.
pub fn load_transcript(bytes: &[u8]) {
    let mut transcript = null_mut();
    // SAFETY: the bytes outlive the call, and the transcript is used only if it was made.
    unsafe {
        match lb_transcript_from_json(bytes.as_ptr(), bytes.len(), &mut transcript, null_mut()) {
            OK => drop(run(
                Dialect::Longbridge,
                &MODELS[0],
                include_bytes!("../../samples/longbridge-resumed.sse"),
                4096,
                transcript,
            )),
            status => assert_eq!(status, FAILED),
        }
    }
}
