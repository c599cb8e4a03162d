use lbstream::*;
use serde_json::{Value, json};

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

    /// One member, by its JSON Pointer, of each event of one kind.
    pub fn each(&self, kind: &str, pointer: &str) -> Value {
        self.all(kind).iter().map(|event| event.pointer(pointer).cloned().unwrap_or_default()).collect()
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

impl Run<AgentEvent> {
    fn joined(&self, kind: &str) -> String {
        self.all(kind).iter().map(|event| event["delta"].as_str().unwrap()).collect()
    }

    pub fn text(&self) -> String {
        self.joined("text_delta")
    }

    pub fn thinking(&self) -> String {
        self.joined("thinking_delta")
    }

    /// The name and the arguments of each call that is offered.
    pub fn calls(&self) -> Value {
        self.all("tool_call").iter().map(|event| json!([event["call"]["name"], event["call"]["input"]])).collect()
    }

    /// The data of the `other` events with this name.
    pub fn others(&self, name: &str) -> Vec<Value> {
        self.all("other").iter().filter(|event| event["name"] == name).map(|event| event["data"].clone()).collect()
    }

    /// The `reason` of the only call that is reported as invalid.
    pub fn why_invalid(&self) -> String {
        let invalid = self.others("invalid_tool_call");
        assert_eq!(invalid.len(), 1, "{}", self.outline());
        invalid[0]["reason"].as_str().unwrap().to_owned()
    }

    pub fn stop_reason(&self) -> Value {
        self.one("turn_end")["stop_reason"].clone()
    }

    pub fn message(&self) -> Value {
        self.one("turn_end")["message"].clone()
    }

    /// Each citation's URL, and the text in its span.
    pub fn cited(&self) -> Value {
        let text = self.text();
        let place = |number: &Value| number.as_u64().unwrap() as usize;
        self.all("citation").iter().map(|it| json!([it["url"], text[place(&it["start"])..place(&it["end"])]])).collect()
    }
}

/// A model whose events a transcript takes.
pub trait Foldable: Model + PartialEq + std::fmt::Debug {
    fn push(transcript: &mut Transcript, decoded: &Decoded<Self>);
}

impl Foldable for ConversationStreamEvent {
    fn push(transcript: &mut Transcript, decoded: &Decoded<Self>) {
        transcript.push(&decoded.event);
    }
}

impl Foldable for AgentEvent {
    fn push(transcript: &mut Transcript, decoded: &Decoded<Self>) {
        transcript.push_agent_event(decoded);
    }
}

pub fn push_items<E: Foldable>(transcript: &mut Transcript, items: &[Result<Decoded<E>, Error>]) {
    for item in items {
        match item {
            Ok(decoded) => E::push(transcript, decoded),
            Err(_) => transcript.push_bad_frame(),
        }
    }
}

impl<E: Foldable> Run<E> {
    pub fn transcript(&self) -> Transcript {
        let mut transcript = Transcript::new();
        push_items(&mut transcript, &self.items);
        transcript.finish();
        transcript
    }

    /// The run after each event was written as JSON and read back.
    pub fn stored(&self) -> Self {
        let reread = |decoded: Decoded<E>| Decoded::from_json(&decoded.to_json()).unwrap();
        Self { items: self.items.iter().cloned().map(|item| item.map(reread)).collect(), whole: self.whole }
    }
}

/// The stream folded from conversation events, and from agent events.
pub fn in_both_models(dialect: Dialect, bytes: impl AsRef<[u8]>) -> [Transcript; 2] {
    [
        decode::<ConversationStreamEvent>(dialect, &bytes).transcript(),
        decode::<AgentEvent>(dialect, &bytes).transcript(),
    ]
}

/// What the stream shows, which must be the same in both models, and from live and from stored events.
#[track_caller]
pub fn shown(dialect: Dialect, bytes: impl AsRef<[u8]>) -> TranscriptView {
    let (conversation, agent) =
        (decode::<ConversationStreamEvent>(dialect, &bytes), decode::<AgentEvent>(dialect, &bytes));
    let live = conversation.transcript();
    assert_eq!(conversation.stored().transcript(), live, "{dialect}: stored conversation events");
    assert_eq!(agent.transcript(), live, "{dialect}: agent events");
    assert_eq!(agent.stored().transcript(), live, "{dialect}: stored agent events");
    live.view().clone()
}

pub fn reloaded(transcript: &Transcript) -> Transcript {
    Transcript::from_json(&transcript.to_json()).unwrap()
}

/// The view as far as saving keeps it: its own JSON, and what is rebuilt on loading.
pub fn without_reasoning(transcript: &Transcript) -> (String, List<Box<AnswerPart>>, Text) {
    let view = transcript.view();
    (serde_json::to_string(view).unwrap(), view.parts.clone(), view.parent_message_id.clone())
}
