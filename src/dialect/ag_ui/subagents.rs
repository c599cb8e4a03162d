//! The start and the end of an AG-UI subagent.

use crate::dialect::provider::{Out, error_in};
use crate::dialect::subagents::Subagents;
use crate::event::{
    AgentEvent, CompletePayload, DelegateKind, RunResult, StopReason, ToolExecutingPayload, ToolResult,
    ToolResultPayload, TurnStartPayload,
};
use crate::field::Text;
use crate::json::value::Object;
use crate::json::write::ObjectWriter;

pub(super) struct Child {
    /// Set if no call has started it, so that it is given as a call of this name.
    own_call: Option<Text>,
}

/// False if the event is about no subagent that can be followed.
pub(super) fn follow(name: &str, event: &Object, all: &mut Subagents<Child>, out: &mut Out) -> bool {
    let followed = if name == "SUBAGENT_STARTED" { start(event, all, out) } else { end(name, event, all, out) };
    followed.is_some()
}

fn start(event: &Object, all: &mut Subagents<Child>, out: &mut Out) -> Option<()> {
    let (id, parent_call) = (event.text("subagentRunId"), event.text("parentToolCallId"));
    let own_call = parent_call.is_empty().then(|| event.str("name").chars().take(256).collect::<String>().into());
    let child = all.add(&id, &event.str("parentSubagentRunId"), parent_call.or(&id), Child { own_call })?;
    if let Some(name) = child.reader.own_call.clone() {
        let input_json = ObjectWriter::new().text_if_any("description", event.str("description")).finish();
        let call = ToolExecutingPayload {
            tool_use_id: id.clone(),
            name,
            input_json,
            details: None,
            delegate: DelegateKind::Subagent,
        };
        child.tell_parent(AgentEvent::ToolExecuting(call), out);
    }
    child.read(out, |_, out| {
        out.emit(AgentEvent::TurnStart(TurnStartPayload { id, is_plain_text: true, ..Default::default() }))
    });
    Some(())
}

fn end(name: &str, event: &Object, all: &mut Subagents<Child>, out: &mut Out) -> Option<()> {
    let id = event.text("subagentRunId");
    let mut child = all.remove(&id)?;
    let (is_error, is_suspended) =
        (name == "SUBAGENT_ERROR", event.get("outcome").object_or_empty().str("type") == "suspended");
    let content = event.text(if is_error { "message" } else { "result" });
    let last = if is_error {
        AgentEvent::Error(error_in(event.value()).into_payload())
    } else {
        let stop_reason = if is_suspended { StopReason::Interrupted } else { StopReason::EndTurn };
        AgentEvent::Complete(CompletePayload {
            result: Box::new(RunResult { stop_reason, answer: content.clone(), ..Default::default() }),
        })
    };
    child.read(out, |_, out| out.emit(last));
    if let Some(name) = child.reader.own_call.clone().filter(|_| !is_suspended) {
        let result = Box::new(ToolResult { tool_use_id: id, content, is_error });
        child.tell_parent(AgentEvent::ToolResult(ToolResultPayload { result, name, ..Default::default() }), out);
    }
    Some(())
}
