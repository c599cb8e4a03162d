//! Writes rskit's `AgentEvent` as one line of lbstream's rskit dialect. Copy it into your host.

use rskit_agent::AgentEvent;
use serde_json::{Value, json};

/// The event as JSON. Print it with a line end after it.
pub fn to_json(event: &AgentEvent) -> Value {
    match event {
        AgentEvent::TurnStart { turn } => json!({"type": "turn_start", "turn": turn}),
        // A `StreamEventRef` shows only its type's name. `stream_event` is for a host that has the fields.
        AgentEvent::LlmStreamEvent { event } => stream_event(json!({"type": "opaque", "name": event.event_type()})),
        AgentEvent::ToolExecuting { tool_use_id, name, input } => {
            json!({"type": "tool_executing", "tool_use_id": tool_use_id, "name": name, "input": input})
        }
        AgentEvent::ToolComplete { tool_use_id, name, result, error } => {
            json!({"type": "tool_complete", "tool_use_id": tool_use_id, "name": name, "result": result, "error": error})
        }
        AgentEvent::ContextCompacted { old_tokens, new_tokens } => {
            json!({"type": "context_compacted", "old_tokens": old_tokens, "new_tokens": new_tokens})
        }
        AgentEvent::TurnComplete { turn, message, usage } => {
            json!({"type": "turn_complete", "turn": turn, "message": message, "usage": usage})
        }
        AgentEvent::Complete { result } => json!({"type": "complete", "result": {
            "messages": result.messages,
            "final_message": result.final_message,
            "total_usage": result.total_usage,
            "turn_count": result.turn_count,
            "stop_reason": result.stop_reason,
        }}),
        _ => json!({"type": "unknown"}),
    }
}

/// Wraps one of the model's stream events, such as `{"type": "text.delta", "text": "Hi"}`.
pub fn stream_event(event: Value) -> Value {
    json!({"type": "llm_stream_event", "event": event})
}
