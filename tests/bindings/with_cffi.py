"""usage: with_cffi.py PREPROCESSED_HEADER LIBRARY"""

import sys
from pathlib import Path

import cffi

ffi = cffi.FFI()
ffi.cdef(Path(sys.argv[1]).read_text())
lib = ffi.dlopen(sys.argv[2])

frame = b'{"message":{"content":"Hello"},"done":true}\n'
decoder, event = lib.lb_decoder_new(lib.LB_DIALECT_OLLAMA), ffi.new("lb_agent_event_t **")
lib.lb_decoder_feed(decoder, frame, len(frame))
text = b""
while lib.lb_decoder_next_agent_event(decoder, event) == lib.LB_STREAM_OK:
    if event[0].kind == lib.LB_AGENT_EVENT_TEXT_DELTA:
        text += ffi.string(event[0].text_delta.delta)
    lib.lb_agent_event_free(event[0])
lib.lb_decoder_free(decoder)
assert text == b"Hello", text
