//! Reads an agent event from its JSON form.

use serde::Deserialize;

use crate::error::{Error, ErrorKind};
use crate::event::{AgentEvent, AgentEventKind as Kind, DEEPEST_SUBAGENT, KindNames, untagged};
use crate::field::{Json, Text};
use crate::json::lenient;

/// The `type` key of an object. `expected` says what the object should have been.
pub(crate) fn type_of(json: &str, expected: &str) -> Result<Text, Error> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Tag {
        r#type: Text,
    }
    let name = lenient::read::<Tag>(json)?.r#type;
    if name.is_empty() { Err(untagged(json, &format!("{expected}, which has a `type` key"))) } else { Ok(name) }
}

/// Reads the object whose `type` is `name`. A derived tagged enum would lose the raw JSON fields.
pub(crate) fn payload(name: &str, json: &str) -> Result<AgentEvent, Error> {
    match Kind::named(name) {
        Some(Kind::TurnStart) => lenient::read(json).map(AgentEvent::TurnStart),
        Some(Kind::TextDelta) => lenient::read(json).map(AgentEvent::TextDelta),
        Some(Kind::ThinkingDelta) => lenient::read(json).map(AgentEvent::ThinkingDelta),
        Some(Kind::ReasoningComplete) => lenient::read(json).map(AgentEvent::ReasoningComplete),
        Some(Kind::ToolCallStarted) => lenient::read(json).map(AgentEvent::ToolCallStarted),
        Some(Kind::ToolCallDelta) => lenient::read(json).map(AgentEvent::ToolCallDelta),
        Some(Kind::ToolCall) => lenient::read(json).map(AgentEvent::ToolCall),
        Some(Kind::ToolExecuting) => lenient::read(json).map(AgentEvent::ToolExecuting),
        Some(Kind::ToolResult) => lenient::read(json).map(AgentEvent::ToolResult),
        Some(Kind::ContextCompacted) => lenient::read(json).map(AgentEvent::ContextCompacted),
        Some(Kind::TurnEnd) => lenient::read(json).map(AgentEvent::TurnEnd),
        Some(Kind::Complete) => lenient::read(json).map(AgentEvent::Complete),
        Some(Kind::Error) => lenient::read(json).map(AgentEvent::Error),
        Some(Kind::Other) => lenient::read(json).map(AgentEvent::Other),
        Some(Kind::Citation) => lenient::read(json).map(AgentEvent::Citation),
        Some(Kind::Media) => lenient::read(json).map(AgentEvent::Media),
        Some(Kind::InputRequired) => lenient::read(json).map(AgentEvent::InputRequired),
        Some(Kind::PlanUpdated) => lenient::read(json).map(AgentEvent::PlanUpdated),
        Some(Kind::InputAnswered) => lenient::read(json).map(AgentEvent::InputAnswered),
        Some(Kind::ToolProgress) => lenient::read(json).map(AgentEvent::ToolProgress),
        Some(Kind::Subagent) => subagent(json),
        Some(Kind::Retrying) => lenient::read(json).map(AgentEvent::Retrying),
        Some(Kind::ContextUsed) => lenient::read(json).map(AgentEvent::ContextUsed),
        Some(Kind::CommandsUpdated) => lenient::read(json).map(AgentEvent::CommandsUpdated),
        Some(Kind::ContextCompacting) => Ok(AgentEvent::ContextCompacting),
        Some(Kind::ThinkingSigned) => lenient::read(json).map(AgentEvent::ThinkingSigned),
        None => lenient::read(json).map(|whole| AgentEvent::other(name, whole)),
    }
    .map_err(|error| error.within(format_args!("event `{name}`")))
}

fn subagent(json: &str) -> Result<AgentEvent, Error> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Wrapper {
        tool_use_id: Text,
        event: Json,
    }
    let (mut ids, mut wrapper) = (Vec::new(), lenient::read::<Wrapper>(json)?);
    while ids.len() <= DEEPEST_SUBAGENT as usize {
        ids.push(wrapper.tool_use_id);
        let name = type_of(&wrapper.event, "an agent event in `event`")?;
        if name != Kind::Subagent.name() {
            let innermost = payload(&name, &wrapper.event)?;
            return Ok(ids.into_iter().rfold(innermost, |event, id| AgentEvent::of_subagent(id, event)));
        }
        wrapper = lenient::read(&wrapper.event)?;
    }
    Err(Error::new(ErrorKind::Limit, format!("subagents are nested more than {DEEPEST_SUBAGENT} levels deep")))
}
