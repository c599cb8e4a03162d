//! Events as stored JSON. Only here does an `other` turn back into an event by its name.
//!
//! A bridge passes an event without a counterpart on as an `other` under that event's name, and so
//! it is stored. An `other` that a server sent under such a name is marked `"opaque": true`.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};

use super::{agent, envelope, write_envelope};
use crate::error::Error;
use crate::event::{
    AgentErrorPayload, AgentEvent, AgentEventKind, CHAT_PARENT, ChatStartedPayload, ConversationStatus,
    ConversationStreamEvent, ConversationStreamEventKind, Decoded, Delta, DeltaPayload, EventModel,
    InputAnsweredPayload, KindNames, Meaning, OtherPayload, STREAM_RESTARTED, StopReason, TURN_RESTARTED,
    TurnStartPayload, USAGE_BEFORE_CUT, Usage,
};
use crate::field::{Json, Text};
use crate::json::lenient;

/// What the JSON of an agent event may have beside the event.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Marks {
    /// Only there if the dialect and the event disagree.
    ends_run: Option<bool>,
    opaque: Json,
    /// On an `other` that has crossed both bridges, and so stands for an event of its own model.
    agent_event: Json,
}

/// Applies the marks in `json` to the event that was read from it. Gives whether it ends its run.
pub(crate) fn apply_marks(event: &mut AgentEvent, json: &str) -> Result<bool, Error> {
    let marks: Marks = lenient::read(json)?;
    if let AgentEvent::Other(other) = event {
        if marks.opaque == "true" {
            other.meaning = Meaning::Opaque;
        } else if marks.agent_event == "true" {
            restore_agent_event(other);
        } else {
            restore_conversation_event(other);
            restore_news(other);
        }
    }
    Ok(marks.ends_run.unwrap_or_else(|| event.ends_run()))
}

/// Reads an envelope, which may be the service's or a stored one. Gives the event and its run id.
pub(crate) fn read_envelope(json: &str) -> Result<(ConversationStreamEvent, Text), Error> {
    let (mut event, run_id) = envelope::read(json)?;
    if let ConversationStreamEvent::Other(other) = &mut event {
        restore_agent_event(other);
        restore_news(other);
    }
    Ok((event, run_id))
}

fn restore_conversation_event(other: &mut OtherPayload) {
    if !matches!(other.meaning, Meaning::Unmarked) || !is_conversation_name(&other.name) {
        return;
    }
    // The first release marked nothing, but it kept a server's whole frame, with its `type`.
    if names_itself(other) {
        return;
    }
    if let Ok(event) = envelope::read_data(&other.name, &other.data_json) {
        *other = OtherPayload::for_conversation_event(event, other.data_json.clone());
    }
}

fn restore_agent_event(other: &mut OtherPayload) {
    if !matches!(other.meaning, Meaning::Unmarked) || AgentEventKind::named(&other.name).is_none() {
        return;
    }
    // Each level of wrapping is read again, so there may be only so many.
    if names_itself(other)
        && !is_wrapped_twice(other)
        && let Ok(decoded) = AgentEvent::read(&other.data_json)
    {
        *other = OtherPayload::for_agent_event(decoded.event, other.data_json.clone());
    }
}

fn restore_news(other: &mut OtherPayload) {
    if matches!(other.meaning, Meaning::Unmarked)
        && let Some(news) = news_in(other)
    {
        other.meaning = news;
    }
}

/// What the library says, or once said, in an `other` of this name.
fn news_in(other: &OtherPayload) -> Option<Meaning> {
    let data = &other.data_json;
    Some(match &*other.name {
        STREAM_RESTARTED => Meaning::StreamRestarted,
        TURN_RESTARTED => Meaning::TurnRestarted,
        CHAT_PARENT => Meaning::ChatParent(Arc::new(lenient::read(data).unwrap_or_default())),
        "input_answered" => Meaning::Answered(lenient::read::<InputAnsweredPayload>(data).unwrap_or_default().id),
        "lbstream_tool_details" => Meaning::Details(Arc::new(lenient::read(data).unwrap_or_default())),
        _ => Meaning::Usage(Box::new(usage_in(other)?)),
    })
}

/// The counts, if `other` has both the name and the form that the library gives them.
fn usage_in(other: &OtherPayload) -> Option<Usage> {
    let has_own_keys = || ["cache_write_tokens", "reasoning_tokens"].iter().all(|key| other.data_json.contains(key));
    if other.name != USAGE_BEFORE_CUT || !has_own_keys() || names_itself(other) {
        return None;
    }
    lenient::read(&other.data_json).ok()
}

fn is_wrapped_twice(other: &OtherPayload) -> bool {
    other.name == "other" && lenient::read::<OtherPayload>(&other.data_json).is_ok_and(|inner| inner.name == "other")
}

fn names_itself(other: &OtherPayload) -> bool {
    agent::type_of(&other.data_json, "").is_ok_and(|name| name == other.name)
}

fn is_conversation_name(name: &str) -> bool {
    ConversationStreamEventKind::named(name).is_some_and(|kind| kind != ConversationStreamEventKind::Other)
}

/// Adds the mark, if `other` would else gain a meaning when it is read.
fn with_opaque_mark(json: Json, other: &OtherPayload, has_known_name: bool) -> Json {
    if matches!(other.meaning, Meaning::Opaque) && (has_known_name || news_in(other).is_some()) {
        return with_flag(&json, "opaque", true);
    }
    json
}

fn with_flag(object: &Json, key: &str, value: bool) -> Json {
    let members = object.strip_suffix('}').expect("an event is an object");
    Json::from_valid(&format!(r#"{members},"{key}":{value}}}"#))
}

/// An agent event's JSON, without a word on its run.
pub(crate) fn agent_json(event: &AgentEvent) -> Json {
    match event {
        AgentEvent::Other(other) if matches!(other.meaning, Meaning::Agent(_)) => {
            with_flag(&Json::of(event), "agent_event", true)
        }
        AgentEvent::Other(other) => with_opaque_mark(Json::of(event), other, is_conversation_name(&other.name)),
        _ => Json::of(event),
    }
}

impl EventModel for AgentEvent {
    #[inline(always)]
    fn of_delta(delta: Delta) -> Self {
        match delta {
            Delta::Text(delta) => Self::TextDelta(DeltaPayload { delta }),
            Delta::Thinking(delta) => Self::ThinkingDelta(DeltaPayload { delta }),
            Delta::Arguments(piece) => Self::ToolCallDelta(piece),
            Delta::Message(_) => unreachable!("a message among agent events"),
        }
    }

    fn opens_run(&self) -> bool {
        matches!(self, Self::TurnStart(_))
    }

    fn missing_opening(&self) -> Option<Self> {
        match self {
            Self::TextDelta(_) | Self::ThinkingDelta(_) => Some(Self::TurnStart(TurnStartPayload::default())),
            _ => None,
        }
    }

    fn ends_run(&self) -> bool {
        match self {
            Self::TurnEnd(end) => end.stop_reason != StopReason::ToolUse,
            _ => matches!(self, Self::Error(_) | Self::Complete(_)),
        }
    }

    fn opaque(name: Text, data_json: Json) -> Self {
        Self::Other(OtherPayload::opaque(name, data_json))
    }

    fn is_whole_answer(&self) -> Option<bool> {
        match self {
            Self::Complete(end) => Some(end.result.stop_reason == StopReason::EndTurn),
            Self::Error(_) => Some(false),
            _ => None,
        }
    }

    fn as_error(&mut self) -> Option<&mut AgentErrorPayload> {
        if let Self::Error(error) = self { Some(error) } else { None }
    }

    fn read(json: &str) -> Result<Decoded<Self>, Error> {
        let mut event = agent::payload(&agent::type_of(json, "an agent event")?, json)?;
        let ends_run = apply_marks(&mut event, json)?;
        Ok(Decoded { ends_run, ..event.into() })
    }

    fn write(decoded: &Decoded<Self>) -> Json {
        let json = agent_json(&decoded.event);
        if decoded.ends_run == decoded.event.ends_run() { json } else { with_flag(&json, "ends_run", decoded.ends_run) }
    }
}

impl EventModel for ConversationStreamEvent {
    #[inline(always)]
    fn of_delta(delta: Delta) -> Self {
        let Delta::Message(message) = delta else { unreachable!("an agent's delta among Longbridge's events") };
        Self::Message(message)
    }

    fn opens_run(&self) -> bool {
        matches!(self, Self::ChatStarted(_))
    }

    fn missing_opening(&self) -> Option<Self> {
        match self {
            Self::Message(_) => Some(Self::ChatStarted(ChatStartedPayload::default())),
            _ => None,
        }
    }

    fn ends_run(&self) -> bool {
        self.outcome().is_some() || matches!(self, Self::ChatFinished(end) if end.failure().is_some())
    }

    fn opaque(name: Text, data_json: Json) -> Self {
        Self::Other(OtherPayload::opaque(name, data_json))
    }

    fn is_whole_answer(&self) -> Option<bool> {
        self.ends_run().then(|| self.outcome().is_some_and(|it| it.status == ConversationStatus::Succeeded))
    }

    fn read(json: &str) -> Result<Decoded<Self>, Error> {
        read_envelope(json).map(|(event, run_id)| Decoded { run_id, ..event.into() })
    }

    fn write(decoded: &Decoded<Self>) -> Json {
        let json = write_envelope::envelope(&decoded.event, &decoded.run_id);
        match &decoded.event {
            Self::Other(other) => with_opaque_mark(json, other, AgentEventKind::named(&other.name).is_some()),
            _ => json,
        }
    }
}

/// Works with serde_json only, as the JSON fields need its raw values.
impl<'de> Deserialize<'de> for AgentEvent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&Json::deserialize(deserializer)?).map(|decoded| decoded.event).map_err(de::Error::custom)
    }
}

/// Works with serde_json only, as the JSON fields need its raw values.
impl<'de> Deserialize<'de> for ConversationStreamEvent {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(&Json::deserialize(deserializer)?).map(|decoded| decoded.event).map_err(de::Error::custom)
    }
}
