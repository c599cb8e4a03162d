//! Reads a conversation event from its envelope: `{"event": NAME, "workflow_run_id": ID, "data": {…}}`.

use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess};
use serde::{Deserialize, Deserializer};

use crate::error::Error;
use crate::event::{ConversationStreamEvent, ConversationStreamEventKind as Kind, Interrupt, WorkflowEnd};
use crate::event::{KindNames, Meaning, OtherPayload, untagged};
use crate::field::{Json, Text};
use crate::json::lenient;

/// Gives the event and its run id.
pub(crate) fn read(json: &str) -> Result<(ConversationStreamEvent, Text), Error> {
    let envelope: Envelope = lenient::read(json).map_err(|error| name_the_event(json, error))?;
    if envelope.name.is_empty() {
        return Err(untagged(json, "a Longbridge envelope, which has an `event` key"));
    }
    let mut event = match envelope.event {
        Some(event) => event,
        None => read_data(&envelope.name, &envelope.early_data)?,
    };
    match &mut event {
        ConversationStreamEvent::PlanChanged(plan) => plan.tool_name = envelope.tool_name,
        ConversationStreamEvent::WorkflowFinished(outcome)
        | ConversationStreamEvent::HumanInteractionRequired(outcome) => {
            outcome.chat_uid = envelope.chat_uid;
            outcome.message_id = envelope.message_id;
            outcome.answer = outcome.answer.or(&envelope.answer).clone();
        }
        ConversationStreamEvent::Other(other) if envelope.opaque == "true" => other.meaning = Meaning::Opaque,
        _ => {}
    }
    Ok((event, envelope.run_id))
}

/// Reads `data` as the payload of the event `name`.
pub(crate) fn read_data(name: &Text, data: &Json) -> Result<ConversationStreamEvent, Error> {
    let data = if data.is_empty() { "null" } else { data };
    lenient::read_with(data, PayloadOf(name)).map_err(|error| error.within(format_args!("event `{name}`")))
}

/// The envelope's `data` as it was sent, with the keys that no payload has.
pub(crate) fn data_of(json: &str) -> Json {
    lenient::read::<Outline>(json).unwrap_or_default().data
}

fn name_the_event(json: &str, error: Error) -> Error {
    match lenient::read::<Outline>(json) {
        Ok(Outline { event, .. }) if !event.is_empty() => error.within(format_args!("event `{event}`")),
        _ => error,
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outline {
    event: Text,
    data: Json,
}

#[derive(Default)]
struct Envelope {
    name: Text,
    run_id: Text,
    /// Read in the same pass when the name came first, as the service sends it.
    event: Option<ConversationStreamEvent>,
    /// Kept for a second pass when it came before the name.
    early_data: Json,
    tool_name: Text,
    /// The rest are our own additions, so that a stored event loses nothing.
    chat_uid: Text,
    message_id: Text,
    answer: Text,
    opaque: Json,
}

/// The names of the keys below. The fast path lets the values of all others vary.
pub(crate) const KEYS: &[&str] =
    &["event", "workflow_run_id", "data", "tool_name", "chat_uid", "message_id", "answer", "opaque"];

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum EnvelopeKey {
    Event,
    WorkflowRunId,
    Data,
    ToolName,
    ChatUid,
    MessageId,
    Answer,
    Opaque,
    #[serde(other)]
    Unknown,
}

impl<'de> Deserialize<'de> for Envelope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("Envelope", &[], Envelope::default())
    }
}

impl<'de> de::Visitor<'de> for Envelope {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an envelope")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(key) = map.next_key()? {
            match key {
                EnvelopeKey::Event if !self.name.is_empty() => return Err(de::Error::duplicate_field("event")),
                EnvelopeKey::Event => self.name = map.next_value()?,
                EnvelopeKey::Data if self.name.is_empty() => self.early_data = map.next_value()?,
                EnvelopeKey::Data => self.event = Some(map.next_value_seed(PayloadOf(&self.name))?),
                EnvelopeKey::WorkflowRunId => self.run_id = map.next_value()?,
                EnvelopeKey::ToolName => self.tool_name = map.next_value()?,
                EnvelopeKey::ChatUid => self.chat_uid = map.next_value()?,
                EnvelopeKey::MessageId => self.message_id = map.next_value()?,
                EnvelopeKey::Answer => self.answer = map.next_value()?,
                EnvelopeKey::Opaque => self.opaque = map.next_value()?,
                EnvelopeKey::Unknown => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        Ok(self)
    }
}

#[derive(Clone, Copy)]
struct PayloadOf<'a>(&'a Text);

impl<'de> DeserializeSeed<'de> for PayloadOf<'_> {
    type Value = ConversationStreamEvent;

    fn deserialize<D: Deserializer<'de>>(self, data: D) -> Result<ConversationStreamEvent, D::Error> {
        Ok(match Kind::named(self.0).unwrap_or(Kind::Other) {
            Kind::ChatStarted => ConversationStreamEvent::ChatStarted(Deserialize::deserialize(data)?),
            Kind::WorkflowStarted => ConversationStreamEvent::WorkflowStarted(Deserialize::deserialize(data)?),
            Kind::Message => ConversationStreamEvent::Message(Deserialize::deserialize(data)?),
            Kind::ThinkingStarted => ConversationStreamEvent::ThinkingStarted(Deserialize::deserialize(data)?),
            Kind::ThinkingFinished => ConversationStreamEvent::ThinkingFinished(Deserialize::deserialize(data)?),
            Kind::NodeToolUseStarted => ConversationStreamEvent::NodeToolUseStarted(Deserialize::deserialize(data)?),
            Kind::NodeToolUseFinished => ConversationStreamEvent::NodeToolUseFinished(Deserialize::deserialize(data)?),
            Kind::SubagentStarted => ConversationStreamEvent::SubagentStarted(Deserialize::deserialize(data)?),
            Kind::SubagentProgress => ConversationStreamEvent::SubagentProgress(Deserialize::deserialize(data)?),
            Kind::SubagentFinished => ConversationStreamEvent::SubagentFinished(Deserialize::deserialize(data)?),
            Kind::AgentToolStarted => ConversationStreamEvent::AgentToolStarted(Deserialize::deserialize(data)?),
            Kind::AgentToolProgress => ConversationStreamEvent::AgentToolProgress(Deserialize::deserialize(data)?),
            Kind::AgentToolFinished => ConversationStreamEvent::AgentToolFinished(Deserialize::deserialize(data)?),
            Kind::QueryMasked => ConversationStreamEvent::QueryMasked(Deserialize::deserialize(data)?),
            Kind::PlanChanged => ConversationStreamEvent::PlanChanged(Deserialize::deserialize(data)?),
            Kind::ContextCompressStarted => {
                ConversationStreamEvent::ContextCompressStarted(Deserialize::deserialize(data)?)
            }
            Kind::ContextCompressFinished => {
                ConversationStreamEvent::ContextCompressFinished(Deserialize::deserialize(data)?)
            }
            Kind::ChatFinished => ConversationStreamEvent::ChatFinished(Deserialize::deserialize(data)?),
            Kind::ChatTitleUpdated => ConversationStreamEvent::ChatTitleUpdated(Deserialize::deserialize(data)?),
            Kind::HumanInteractionRequired => {
                ConversationStreamEvent::HumanInteractionRequired(Interrupt::deserialize(data)?.into())
            }
            Kind::WorkflowFinished => ConversationStreamEvent::WorkflowFinished(WorkflowEnd::deserialize(data)?.into()),
            Kind::Ping => IgnoredAny::deserialize(data).map(|_| ConversationStreamEvent::Ping)?,
            Kind::Other => ConversationStreamEvent::Other(OtherPayload {
                name: self.0.clone(),
                data_json: Json::deserialize(data)?,
                meaning: Meaning::Unmarked,
            }),
        })
    }
}
