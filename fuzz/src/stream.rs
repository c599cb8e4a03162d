//! What must hold for any bytes that are given to a decoder.

use std::fmt::Debug;

use lbstream::{
    AgentEvent, ConversationStreamEvent, Decoded, Decoder, Dialect, Error, History, Model, Next, Transcript,
};
use serde_json::value::RawValue;

use crate::framing::{self, Framing};
use crate::options::{Check, Options, SMALL_FRAME_LIMIT, SMALL_GATHER_LIMIT};
use crate::{c_api, damage, documents};

/// Each line of the input is a frame.
pub fn frames(dialect: Dialect, input: &[u8]) {
    let Some((options, lines)) = Options::split_off(input) else { return };
    Trial { dialect, options, lines, stream: options.framing.wrap(lines) }.check();
}

/// The input is a binary stream, whose checksums are mostly mended so that its headers are read.
pub fn binary(input: &[u8]) {
    let Some((options, bytes)) = Options::split_off(input) else { return };
    let mut stream = bytes.to_vec();
    if options.framing != Framing::Unchanged {
        framing::mend_checksums(&mut stream);
    }
    let dialect = if options.framing == Framing::Array { Dialect::Auto } else { Dialect::Bedrock };
    Trial { dialect, options: Options { framing: Framing::Unchanged, ..options }, lines: bytes, stream }.check();
}

struct Trial<'a> {
    dialect: Dialect,
    options: Options,
    lines: &'a [u8],
    stream: Vec<u8>,
}

struct Run<E> {
    outputs: Vec<Result<Decoded<E>, Error>>,
    is_whole: bool,
    dialect: Dialect,
    fast_frames: u64,
}

impl Trial<'_> {
    fn check(&self) {
        if self.options.gives_agent_events {
            self.check_in::<AgentEvent>()
        } else {
            self.check_in::<ConversationStreamEvent>()
        }
    }

    fn check_in<E: Event>(&self) {
        let mut run = None;
        let peak = allocation_counter::measure(|| run = Some(self.decode::<E>(&self.stream, usize::MAX))).bytes_max;
        // A line of two bytes may cost a bad frame with its message, and all of them are kept here.
        assert!(peak < (16 << 10) + 512 * self.stream.len() as u64, "{peak} bytes were held at once");
        let run = run.expect("it was measured");
        run.check_outputs();
        match self.options.check {
            Check::Cutting => {
                let cut = self.decode::<E>(&self.stream, 1 + self.options.number % 61);
                assert_eq!((run.outputs, run.is_whole), (cut.outputs, cut.is_whole), "whole, and in pieces");
            }
            Check::GeneralPath => self.compare_with_general_path(&run),
            Check::EventJson => run.check_event_json(self.options.number),
            Check::Transcript => run.check_transcript(self.options.number),
            Check::History => run.check_history(),
            Check::Damage => damage::check(self.dialect, self.lines),
            Check::CApi => assert_eq!(c_api::decode(self.dialect, self.options, &self.stream), run.outputs.len()),
        }
    }

    fn decode<E: Event>(&self, stream: &[u8], piece: usize) -> Run<E> {
        let mut decoder = Decoder::<E>::new(self.dialect);
        if self.options.has_small_limits {
            decoder.set_frame_limit(SMALL_FRAME_LIMIT);
            decoder.set_gather_limit(SMALL_GATHER_LIMIT);
        }
        decoder
            .set_think_tags(self.options.number % 8 == 7 && !matches!(self.options.check, Check::CApi))
            .expect("it was not fed");
        let mut outputs = Vec::new();
        for bytes in stream.chunks(piece) {
            decoder.feed(bytes).expect("the input is not finished");
            outputs.extend(decoder.events());
        }
        decoder.finish();
        outputs.extend(decoder.events());
        let is_whole = decoder.next_event() == Next::End;
        Run { outputs, is_whole, dialect: decoder.dialect(), fast_frames: decoder.fast_frames() }
    }

    fn compare_with_general_path<E: Event>(&self, run: &Run<E>) {
        let is_padded = self.options.framing == Framing::Binary;
        // Padding could take a frame over a small limit.
        if run.fast_frames == 0 || (is_padded && self.options.has_small_limits) {
            return;
        }
        let Some(stream) = self.options.framing.wrap_for_general_path(self.lines) else { return };
        let general = self.decode::<E>(&stream, usize::MAX);
        if is_padded && run.dialect != Dialect::Bedrock {
            return;
        }
        assert!(general.fast_frames == 0 || is_padded);
        assert_eq!((general.is_whole, general.outputs.len()), (run.is_whole, run.outputs.len()));
        for pair in run.outputs.iter().zip(&general.outputs) {
            // The padding shows wherever a frame is quoted or passed on.
            match pair {
                (Ok(fast), Ok(general)) if is_padded => {
                    let text = |decoded: &Decoded<E>| decoded.to_json().replace(' ', "");
                    assert!(fast.event == general.event || text(fast) == text(general), "{fast:?} {general:?}");
                }
                (Err(fast), Err(general)) if is_padded => assert_eq!(fast.kind(), general.kind()),
                (fast, general) => assert_eq!(fast, general, "the fast path, and the general one"),
            }
        }
    }
}

impl<E: Event> Run<E> {
    fn check_outputs(&self) {
        // The frameworks run their tools themselves, and vouch for the calls.
        let is_provider = !matches!(self.dialect, Dialect::Longbridge | Dialect::Talos | Dialect::Rskit);
        for output in &self.outputs {
            match output {
                Ok(decoded) => {
                    if let Some(input) = decoded.event.offered_input().filter(|_| is_provider) {
                        let is_object = serde_json::from_str::<&RawValue>(input).is_ok() && input.starts_with('{');
                        assert!(is_object, "a call is offered with {input}");
                    }
                }
                Err(error) => documents::check_message(error),
            }
        }
    }

    fn check_event_json(&self, number: usize) {
        let Some(Ok(decoded)) = self.outputs.get(number % self.outputs.len().max(1)) else { return };
        let json = decoded.to_json();
        let again = Decoded::<E>::from_json(&json).unwrap_or_else(|error| panic!("{error}: {json}"));
        assert_eq!(again.to_json(), json);
    }

    /// A transcript that is saved and loaded on the way ends as one that was not.
    fn check_transcript(&self, number: usize) {
        let push_all = |transcript: &mut Transcript, outputs: &[Result<Decoded<E>, Error>]| {
            for output in outputs {
                match output {
                    Ok(decoded) => E::push(decoded, transcript),
                    Err(_) => transcript.push_bad_frame(),
                }
            }
        };
        let (early, late) = self.outputs.split_at(number % (self.outputs.len() + 1));
        let mut live = Transcript::new();
        push_all(&mut live, early);
        if number % 5 == 4 {
            live.restart_turn();
        }
        let saved = live.to_json();
        let mut loaded = Transcript::from_json(&saved).unwrap_or_else(|error| panic!("{error}: {saved}"));
        for transcript in [&mut live, &mut loaded] {
            push_all(transcript, late);
            transcript.finish();
        }
        assert_eq!(live.to_json(), loaded.to_json(), "saved as {saved}");
        assert_eq!(live.view().parts, loaded.view().parts, "saved as {saved}");
    }

    fn check_history(&self) {
        if !self.outputs.iter().flatten().any(|decoded| E::as_agent_event(decoded).is_some()) {
            return;
        }
        let mut history = History::new();
        history.add_user_text("Hello").expect("it is not blank");
        for output in &self.outputs {
            match output.as_ref().map(E::as_agent_event) {
                Ok(Some(decoded)) => history.push_agent_event(decoded),
                _ => history.push_bad_frame(),
            }
        }
        history.finish();
        documents::check_request(&mut history, self.dialect);
    }
}

/// What the checks need of either model.
trait Event: Model + Debug + PartialEq {
    fn offered_input(&self) -> Option<&str>;
    fn push(decoded: &Decoded<Self>, transcript: &mut Transcript);
    fn as_agent_event(decoded: &Decoded<Self>) -> Option<&Decoded<AgentEvent>>;
}

impl Event for AgentEvent {
    fn offered_input(&self) -> Option<&str> {
        let Self::ToolCall(offer) = self else { return None };
        Some(&offer.call.input_json)
    }

    fn push(decoded: &Decoded<Self>, transcript: &mut Transcript) {
        transcript.push_agent_event(decoded);
    }

    fn as_agent_event(decoded: &Decoded<Self>) -> Option<&Decoded<AgentEvent>> {
        Some(decoded)
    }
}

impl Event for ConversationStreamEvent {
    fn offered_input(&self) -> Option<&str> {
        let Self::NodeToolUseStarted(start) = self else { return None };
        (start.call_number > 0).then_some(&start.tool_args)
    }

    fn push(decoded: &Decoded<Self>, transcript: &mut Transcript) {
        transcript.push(&decoded.event);
    }

    fn as_agent_event(_: &Decoded<Self>) -> Option<&Decoded<AgentEvent>> {
        None
    }
}
