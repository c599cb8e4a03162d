//! A call that another agent works on, as Longbridge tells it: of a subagent, or of an agent tool.

use super::agent_run::ChildCall;
use crate::event::{
    AgentToolFinishedPayload, AgentToolProgressPayload, AgentToolStartedPayload, ConversationStreamEvent, DelegateKind,
    NodeToolUseFinishedPayload, NodeToolUseStartedPayload, SubagentFinishedPayload, SubagentOutputs,
    SubagentProgressPayload, SubagentStartedPayload,
};
use crate::field::{Json, Text};

pub(super) fn start(call: NodeToolUseStartedPayload, kind: DelegateKind) -> ConversationStreamEvent {
    match kind {
        DelegateKind::Plain => ConversationStreamEvent::NodeToolUseStarted(call),
        DelegateKind::Subagent => ConversationStreamEvent::SubagentStarted(SubagentStartedPayload {
            tool_use_id: call.tool_use_id,
            goal: call.details.map(|details| details.title).unwrap_or_default().or(&call.tool_name).clone(),
            prompt: call.tool_args,
            subagent_id: call.tool_func_name,
            tools_json: Json::empty_list(),
            ..Default::default()
        }),
        DelegateKind::Agent => ConversationStreamEvent::AgentToolStarted(AgentToolStartedPayload {
            tool_use_id: call.tool_use_id,
            agent_tool_name: call.tool_func_name,
            tool_name: call.tool_name,
            tool_args: call.tool_args,
            ..Default::default()
        }),
    }
}

/// `parent_name` and `kind` are of the call that the agent works on.
pub(super) fn progress(
    parent_id: Text,
    parent_name: Text,
    kind: DelegateKind,
    call: ChildCall,
) -> ConversationStreamEvent {
    if kind == DelegateKind::Agent {
        return ConversationStreamEvent::AgentToolProgress(AgentToolProgressPayload {
            parent_tool_call_id: parent_id,
            agent_tool_name: parent_name,
            inner_tool_name: call.name,
            inner_tool_args: call.arguments,
            status: call.status.into(),
            ..Default::default()
        });
    }
    ConversationStreamEvent::SubagentProgress(SubagentProgressPayload {
        parent_tool_call_id: parent_id,
        subagent_tool_name: call.name,
        subagent_tool_args: call.arguments,
        subagent_status: call.status.into(),
        ..Default::default()
    })
}

pub(super) fn end(call: NodeToolUseFinishedPayload, kind: DelegateKind) -> ConversationStreamEvent {
    match kind {
        DelegateKind::Plain => ConversationStreamEvent::NodeToolUseFinished(call),
        DelegateKind::Subagent => ConversationStreamEvent::SubagentFinished(SubagentFinishedPayload {
            tool_use_id: call.tool_use_id,
            status: call.status,
            error: call.error,
            outputs: Box::new(SubagentOutputs {
                goal: call.tool_name,
                result: call.outputs.text,
                ..Default::default()
            }),
            ..Default::default()
        }),
        DelegateKind::Agent => ConversationStreamEvent::AgentToolFinished(AgentToolFinishedPayload {
            tool_use_id: call.tool_use_id,
            agent_tool_name: call.tool_func_name,
            status: call.status,
            error: call.error,
            tool_args: call.tool_args,
            outputs_json: if call.outputs.text.is_empty() { Json::default() } else { Json::of(&call.outputs.text) },
            ..Default::default()
        }),
    }
}
