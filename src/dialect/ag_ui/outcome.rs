//! The end of an AG-UI run, where it shows which calls are the caller's.

use std::collections::HashSet;

use super::entities::Entities;
use crate::dialect::provider::{Flaw, Out, Stop, Turn};
use crate::error::Error;
use crate::event::{AgentEvent, CompletePayload, InputRequiredPayload, RunResult, StopReason, Usage};
use crate::field::Text;
use crate::json::value::{Object, Value};
use crate::json::write::ObjectWriter;

pub(super) fn finish_run(
    event: &Object,
    thread_id: &str,
    entities: &Entities,
    custom_interrupt: Option<InputRequiredPayload>,
    turn: &mut Turn,
    out: &mut Out,
) -> Result<(), Error> {
    // Drafts of the protocol had the outcome as a plain word.
    let stated = event.get("outcome");
    let outcome = stated.object_or_empty();
    let word = if stated.is_object() { outcome.text("type") } else { stated.text() };
    let (interrupts, pending) = (outcome.get("interrupts").objects()?, outcome.get("pendingToolCallIds"));
    let pending_ids: HashSet<Text> = pending.list()?.into_iter().map(Value::text).collect();
    turn.usage = usage(event.get("usage"))?;
    let reason = match word.as_str() {
        "" | "success" => StopReason::EndTurn,
        "interrupt" => StopReason::Interrupted,
        "cancelled" => StopReason::Cancelled,
        _ => StopReason::Other,
    };
    turn.stop = Stop { reason, word };
    for interrupt in &interrupts {
        ask(interrupt, entities, turn, out);
    }
    if let Some(request) = custom_interrupt.filter(|_| reason == StopReason::EndTurn) {
        turn.stop.reason = StopReason::Interrupted;
        for part_index in 0..turn.parts().len() {
            turn.refuse_call(part_index, Flaw::AwaitsPerson, out);
        }
        out.emit(AgentEvent::InputRequired(request));
    }
    let mut has_pending_call = pending_ids.iter().any(|id| entities.call_with_id(id).is_none());
    for part_index in 0..turn.parts().len() {
        let Some(call) = turn.unsettled_call(part_index) else { continue };
        if !pending_ids.is_empty() && !pending_ids.contains(&call.id) {
            turn.refuse_call(part_index, Flaw::NotLeftToCaller, out);
        } else {
            has_pending_call = true;
        }
    }
    turn.set_has_callers_call(has_pending_call);
    turn.wind_up(out);
    let message = |turn: &Turn| {
        ObjectWriter::new().text("threadId", thread_id).list("messages", entities.messages(turn)).finish()
    };
    let end = turn.close(&message, out);
    let result = Box::new(RunResult {
        final_message_json: event.get("result").json(),
        total_usage: end.usage.clone(),
        turn_count: 1,
        stop_reason: end.stop_reason,
        ..Default::default()
    });
    out.emit(AgentEvent::TurnEnd(end));
    out.end_run(AgentEvent::Complete(CompletePayload { result }));
    Ok(())
}

/// A call that an interrupt names waits for a person, and is then the server's to run.
fn ask(interrupt: &Object, entities: &Entities, turn: &mut Turn, out: &mut Out) {
    let mut request = InputRequiredPayload {
        id: interrupt.text("id"),
        message: interrupt.get("message").or(interrupt.get("reason")).text(),
        data_json: interrupt.value().json(),
        ..Default::default()
    };
    if let Some(call) =
        entities.call_with_id(&interrupt.str("toolCallId")).and_then(|part_index| turn.unsettled_call(part_index))
    {
        request.tool_name = call.name.clone();
        request.input_json = call.leave_to_server();
    }
    if turn.take_entry(0, out) {
        out.emit(AgentEvent::InputRequired(request));
    }
}

/// There is an entry for each model that the run used.
pub(super) fn usage(entries: Value) -> Result<Usage, Error> {
    let mut total = Usage::default();
    for counts in if entries.is_object() { vec![entries.object()?] } else { entries.objects()? } {
        total.add(&Usage {
            input_tokens: counts.count("inputTokens")?,
            output_tokens: counts.count("outputTokens")?,
            cache_read_tokens: counts.count("cachedInputTokens")?,
            cache_write_tokens: counts.count("cacheWriteInputTokens")?,
            reasoning_tokens: counts.count("reasoningTokens")?,
            ..Default::default()
        });
    }
    Ok(total.all_included())
}
