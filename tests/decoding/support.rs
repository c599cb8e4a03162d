use lbstream::*;
use serde_json::Value;

pub const SAMPLES: [(Dialect, &str); 7] = [
    (Dialect::Longbridge, include_str!("../../samples/longbridge.sse")),
    (Dialect::Longbridge, include_str!("../../samples/longbridge-interrupt.sse")),
    (Dialect::Longbridge, include_str!("../../samples/longbridge-resumed.sse")),
    (Dialect::Talos, include_str!("../../samples/talos.jsonl")),
    (Dialect::Rskit, include_str!("../../samples/rskit.jsonl")),
    (Dialect::Anthropic, include_str!("../../samples/anthropic.sse")),
    (Dialect::OpenaiChat, include_str!("../../samples/openai.sse")),
];

pub const START: &str = r#"{"event":"chat_started","data":{"chat_uid":"c","message_id":7}}"#;
pub const DONE: &str = r#"{"event":"workflow_finished","data":{"status":"succeeded"}}"#;
pub const BROKEN: &str = r#"{"broken"#;

#[derive(Debug, PartialEq)]
pub struct Run<E> {
    pub items: Vec<Result<Decoded<E>, Error>>,
    pub whole: bool,
}

impl<E: Model> Run<E> {
    pub fn of<'a>(mut decoder: Decoder<E>, pieces: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut items = Vec::new();
        for piece in pieces.into_iter().map(Some).chain([None]) {
            match piece {
                Some(bytes) => decoder.feed(bytes).unwrap(),
                None => decoder.finish(),
            }
            loop {
                match decoder.next_event() {
                    Next::Event(decoded) => items.push(Ok(decoded)),
                    Next::BadFrame(error) => items.push(Err(error)),
                    Next::NeedInput => break,
                    last => {
                        assert!(piece.is_none(), "the stream ended before `finish`");
                        return Self { items, whole: matches!(last, Next::End) };
                    }
                }
            }
        }
        panic!("a finished decoder asked for input");
    }

    pub fn events(&self) -> Vec<E> {
        self.items.iter().flatten().map(|decoded| decoded.event.clone()).collect()
    }

    pub fn errors(&self) -> Vec<&Error> {
        self.items.iter().filter_map(|item| item.as_ref().err()).collect()
    }

    pub fn json(&self) -> Vec<Value> {
        self.items.iter().flatten().map(|decoded| serde_json::from_str(&decoded.to_json()).unwrap()).collect()
    }

    /// The JSON of the events of one kind.
    pub fn all(&self, kind: &str) -> Vec<Value> {
        self.json().into_iter().filter(|event| event["type"] == kind || event["event"] == kind).collect()
    }

    pub fn one(&self, kind: &str) -> Value {
        let [only] = self.all(kind).try_into().unwrap_or_else(|all| panic!("expected one {kind}, found {all:?}"));
        only
    }

    /// The kinds in order; an `other` by its name in brackets, and a bad frame as `!`.
    pub fn outline(&self) -> String {
        let word = |item: &Result<Decoded<E>, Error>| {
            let Ok(decoded) = item else { return "!".to_owned() };
            let event: Value = serde_json::from_str(&decoded.to_json()).unwrap();
            match event["type"].as_str().or(event["event"].as_str()).unwrap() {
                "other" if event["name"].is_string() => format!("({})", event["name"].as_str().unwrap()),
                kind => kind.to_owned(),
            }
        };
        self.items.iter().map(word).collect::<Vec<_>>().join(" ")
    }
}

pub fn decode<E: Model>(dialect: Dialect, bytes: impl AsRef<[u8]>) -> Run<E> {
    Run::of(Decoder::new(dialect), [bytes.as_ref()])
}

pub fn sse(frames: &[impl AsRef<str>]) -> String {
    frames.iter().map(|frame| format!("data: {}\n\n", frame.as_ref())).collect()
}

pub fn longbridge(frames: &[impl AsRef<str>]) -> Run<ConversationStreamEvent> {
    decode(Dialect::Longbridge, sse(frames))
}

pub fn agent(dialect: Dialect, frames: &[impl AsRef<str>]) -> Run<AgentEvent> {
    decode(dialect, sse(frames))
}

pub fn frame(event: &str, data: &str) -> String {
    format!(r#"{{"event":"{event}","data":{data}}}"#)
}

pub fn outcome(run: &Run<ConversationStreamEvent>) -> ConversationResponse {
    run.events().iter().rev().find_map(|event| event.outcome().cloned()).expect("an outcome")
}
