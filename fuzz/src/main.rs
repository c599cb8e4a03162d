//! One fuzzer for every target; `FUZZ_TARGET` names it. Without that variable the program writes
//! the seeds, and lists the targets. `fuzz/run` does both.

#![no_main]

mod c_api;
mod damage;
mod documents;
mod encoding;
mod framing;
mod options;
mod schemas;
mod seeds;
mod stream;
#[path = "../../tests/decoding/support.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod support;
#[path = "../../tests/decoding/wire.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod wire;

use std::sync::OnceLock;

use lbstream::Dialect;

#[derive(Clone, Copy)]
enum Target {
    Stream(Dialect),
    /// The bytes of Bedrock's framing itself.
    Binary,
    Transcript,
    History,
    Request,
    Lookups,
    /// Replies that are not streamed.
    Replies,
    Encoders,
    Schemas,
    /// The C++ parser of typed tools.
    Typed,
}

impl Target {
    fn all() -> impl Iterator<Item = Self> {
        let streams = Dialect::ALL.iter().copied().chain([Dialect::Auto]).map(Self::Stream);
        let documents = [Self::Transcript, Self::History, Self::Request, Self::Lookups, Self::Schemas, Self::Typed];
        streams.chain([Self::Binary, Self::Replies, Self::Encoders]).chain(documents)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Stream(dialect) => dialect.name(),
            Self::Binary => "binary",
            Self::Transcript => "transcript",
            Self::History => "history",
            Self::Request => "request",
            Self::Lookups => "lookups",
            Self::Replies => "replies",
            Self::Encoders => "encoders",
            Self::Schemas => "schemas",
            Self::Typed => "typed",
        }
    }

    fn run(self, input: &[u8]) {
        match self {
            Self::Stream(dialect) => stream::frames(dialect, input),
            Self::Binary => stream::binary(input),
            Self::Replies => stream::frames(Dialect::Auto, input),
            Self::Encoders => encoding::check(input),
            Self::Schemas => schemas::mend_and_check(input),
            Self::Typed => schemas::read_in_cpp(input),
            Self::Transcript => documents::transcript(&String::from_utf8_lossy(input)),
            Self::History => documents::history(&String::from_utf8_lossy(input)),
            Self::Request => documents::request(&String::from_utf8_lossy(input)),
            Self::Lookups => documents::lookups(&String::from_utf8_lossy(input)),
        }
    }
}

fn target() -> Target {
    static TARGET: OnceLock<Target> = OnceLock::new();
    *TARGET.get_or_init(|| {
        let Ok(name) = std::env::var("FUZZ_TARGET") else {
            for target in Target::all() {
                seeds::write(target).expect("the seeds cannot be written");
                println!("{}", target.name());
            }
            std::process::exit(0);
        };
        Target::all().find(|target| target.name() == name).expect("there is no such target")
    })
}

libfuzzer_sys::fuzz_target!(init: { target(); }, |input: &[u8]| target().run(input));
