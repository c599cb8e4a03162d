//! Reads an event through what bindgen has made of the header. `.ci/bindings` builds it.

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod c {
    include!(env!("BINDINGS"));
}

fn main() {
    let frame = "{\"message\":{\"content\":\"Hello\"},\"done\":true}\n";
    let mut text = String::new();
    // SAFETY: each pointer is the library's own, and is read before it is freed.
    unsafe {
        let decoder = c::lb_decoder_new(c::lb_dialect_t_LB_DIALECT_OLLAMA);
        c::lb_decoder_feed(decoder, frame.as_ptr().cast(), frame.len() as _);
        let mut event = std::ptr::null_mut();
        while c::lb_decoder_next_agent_event(decoder, &mut event) == c::lb_stream_status_t_LB_STREAM_OK {
            if let Some(piece) = (*event).text_delta.as_ref() {
                text += &std::ffi::CStr::from_ptr(piece.delta).to_string_lossy();
            }
            c::lb_agent_event_free(event);
        }
        c::lb_decoder_free(decoder);
    }
    assert_eq!(text, "Hello");
}
