#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lbstream_fuzz::decode(lbstream::Dialect::Longbridge, bytes));
