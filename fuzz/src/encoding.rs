//! Whatever is decoded, encoded and decoded again keeps its meaning, and what was not whole never comes back whole.

use lbstream::{AgentEvent, Decoded, Decoder, Dialect, Encoder, Error, StopReason};
use serde_json::Value;

use crate::options::Options;

pub const FORMATS: [Dialect; 6] = [
    Dialect::OpenaiChat,
    Dialect::OpenaiResponses,
    Dialect::Anthropic,
    Dialect::Gemini,
    Dialect::Ollama,
    Dialect::AgUi,
];

type Item = Result<Decoded<AgentEvent>, Error>;

#[derive(Debug, Default, PartialEq)]
struct Content {
    text: String,
    thinking: String,
    calls: Vec<(String, Option<Value>)>,
}

#[derive(Default)]
struct Meaning {
    content: Content,
    has_failed: bool,
    ending: Option<StopReason>,
    /// It has something that a format tells in other words, such as a file, a second turn, or a tool that was run.
    is_retold: bool,
}

impl Meaning {
    fn of(items: &[Item]) -> Self {
        let mut meaning = Self { has_failed: items.iter().any(Result::is_err), ..Self::default() };
        items.iter().flatten().for_each(|decoded| meaning.add(&decoded.event));
        meaning
    }

    fn add(&mut self, event: &AgentEvent) {
        match event {
            AgentEvent::TurnStart(_) => {
                self.is_retold |= self.content != Content::default();
                self.ending = None;
            }
            AgentEvent::TextDelta(piece) => self.content.text += &piece.delta,
            AgentEvent::ThinkingDelta(piece) => self.content.thinking += &piece.delta,
            AgentEvent::ToolCall(offer) => {
                let arguments: Option<Value> = serde_json::from_str(&offer.call.input_json).ok();
                self.is_retold |= offer.takes_free_text || !arguments.as_ref().is_some_and(Value::is_object);
                self.is_retold |= offer.call.name.is_empty();
                self.content.calls.push((offer.call.name.to_string(), arguments));
            }
            AgentEvent::TurnEnd(end) => self.ending = Some(end.stop_reason),
            AgentEvent::Complete(end) => {
                self.ending = Some(end.result.stop_reason);
                self.is_retold |= *end.result.answer != self.content.text;
            }
            AgentEvent::Error(_) => self.has_failed = true,
            AgentEvent::Media(_) | AgentEvent::ToolExecuting(_) | AgentEvent::ToolResult(_) => self.is_retold = true,
            _ => {}
        }
    }

    fn says_it_is_whole(&self) -> bool {
        !self.has_failed && matches!(self.ending, Some(StopReason::EndTurn | StopReason::ToolUse))
    }

    fn is_known_to_be_cut(&self) -> bool {
        use StopReason::{Cancelled, Limit, MaxTokens, Refusal};
        self.has_failed || matches!(self.ending, None | Some(MaxTokens | Limit | Refusal | Cancelled))
    }
}

pub fn decode(dialect: Dialect, http_status: u16, bytes: &[u8]) -> Vec<Item> {
    let mut decoder = Decoder::new(dialect);
    decoder.set_http_status(http_status).expect("it was not fed");
    decoder.feed(bytes).expect("the input is not finished");
    decoder.finish();
    decoder.events().collect()
}

/// Gives the HTTP status and the body.
pub fn encode(items: &[Item], format: Dialect, is_streamed: bool) -> (u16, String) {
    let mut encoder = Encoder::new(format, None).expect("it is a format");
    encoder.set_streaming(is_streamed || format == Dialect::AgUi).expect("nothing is written yet");
    for item in items {
        match item {
            Ok(decoded) => encoder.push(decoded),
            Err(_) => encoder.push_bad_frame(),
        }
    }
    encoder.finish();
    (encoder.http_status(), encoder.take().into())
}

pub fn check(input: &[u8]) {
    let Some((options, lines)) = Options::split_off(input) else { return };
    let format = FORMATS[options.number % FORMATS.len()];
    let items = decode(Dialect::Auto, 200, &options.framing.wrap(lines));
    let (status, written) = encode(&items, format, options.gives_agent_events);
    let items_again = decode(format, status, written.as_bytes());
    assert!(items_again.iter().all(Result::is_ok), "{written}\n{items_again:?}");

    let (source, again) = (Meaning::of(&items), Meaning::of(&items_again));
    if again.says_it_is_whole() {
        assert!(!source.is_known_to_be_cut(), "{written}\n{items:?}");
        if !source.is_retold {
            assert_eq!(again.content, source.content, "{written}");
        }
    }
}
