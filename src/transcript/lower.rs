//! Lowers the events of either model into the fold's input.

use super::fold::Fold;
use super::input::{Input, Outcome};
use super::questions::open_questions;
use super::view::{Step, StepKind, StepStatus};
use crate::bridge::{AgentRun, Role};
use crate::event::{
    AgentEvent, ConversationResponse, ConversationStreamEvent, DelegateKind, Meaning, MessagePayload, MessageRole,
    OtherPayload, SUBAGENT_NAME, ToolDetails, ToolResultPayload, Verdict, step_failed,
};
use crate::field::{Json, Text};

pub(super) fn conversation_event(event: &ConversationStreamEvent, fold: &mut Fold) {
    use ConversationStreamEvent as Event;
    match event {
        Event::ChatStarted(start) => {
            fold.take(Input::ReplyStart {
                chat_uid: &start.chat_uid,
                message_id: &start.message_id,
                is_plain_text: start.is_plain_text,
            });
            fold.take(Input::ErrorText { code: 0, message: start.error_message.or(&start.error) });
        }
        Event::ChatFinished(end) => {
            if let Some(message) = end.failure() {
                fold.take(Input::ErrorText { code: 0, message });
                fold.take(Input::RoundFailure);
            }
        }
        Event::ChatTitleUpdated(update) => fold.take(Input::Title(&update.title)),
        Event::Other(other) => other_event(other, fold),
        Event::Ping => {}
        work => {
            fold.take(Input::SignOfLife);
            conversation_work(work, fold);
        }
    }
}

fn conversation_work(event: &ConversationStreamEvent, fold: &mut Fold) {
    use ConversationStreamEvent as Event;
    match event {
        Event::Message(it) => message(it, fold),
        Event::WorkflowStarted(start) => fold.take(Input::Query(&start.inputs.query)),
        Event::QueryMasked(it) => fold.take(Input::MaskedQuery(&it.masked_query)),
        Event::ThinkingStarted(_) => fold.take(Input::Thinking(true)),
        Event::ThinkingFinished(_) => fold.take(Input::Thinking(false)),
        Event::PlanChanged(plan) => fold.take(Input::Plan(&plan.outputs_json)),
        Event::HumanInteractionRequired(it) if event.outcome().is_none() => {
            for asked in it.interrupt.iter().flat_map(|interrupt| &interrupt.interactions) {
                fold.take(Input::Question(asked, &asked.tool_call_id));
            }
        }
        Event::WorkflowFinished(it) | Event::HumanInteractionRequired(it) => outcome(it, fold),
        _ => {
            if let Some(step) = reported_step(event) {
                fold.take(step);
            }
            describe(event.call_details(), fold);
        }
    }
}

fn message(message: &MessagePayload, fold: &mut Fold) {
    for reference in &message.references() {
        fold.take(Input::Source(reference.into()));
    }
    match message.role() {
        MessageRole::Answer => fold.take(Input::Answer(&message.text)),
        MessageRole::Reasoning => fold.take(Input::Reasoning(&message.text)),
        MessageRole::Stage => {
            fold.take(Input::Stage { title: &message.stage_title, finished_title: &message.stage_finished_title });
        }
        MessageRole::Unknown => {}
    }
}

fn outcome(outcome: &ConversationResponse, fold: &mut Fold) {
    for reference in &outcome.references {
        fold.take(Input::Source(reference.into()));
    }
    if let Some(error) = &outcome.error {
        fold.take(Input::ErrorText { code: error.code, message: &error.message });
    }
    fold.take(Input::Outcome(Outcome {
        status: Verdict::of_status(outcome.status).transcript_status(),
        chat_uid: &outcome.chat_uid,
        message_id: &outcome.message_id,
        answer: &outcome.answer,
        elapsed_time: outcome.elapsed_time,
        further_questions: &outcome.further_questions,
        open_questions: outcome.interrupt.as_deref().map(open_questions),
    }));
}

fn other_event(other: &OtherPayload, fold: &mut Fold) {
    match &other.meaning {
        Meaning::Conversation(event) => conversation_event(event, fold),
        Meaning::Agent(event) => {
            agent_remark(event, fold);
            describe(event.call_details(), fold);
        }
        Meaning::Usage(usage) => fold.take(Input::TurnUsage(usage)),
        Meaning::StreamRestarted => fold.take(Input::Restart),
        Meaning::TurnRestarted => fold.take(Input::TurnRestart),
        Meaning::ChatParent(parent) => fold.take(Input::Parent(parent)),
        Meaning::Answered(id) => fold.take(Input::Answered(id)),
        Meaning::Details(call) => fold.take(Input::Details(&call.tool_use_id, &call.details)),
        Meaning::Unmarked | Meaning::Opaque | Meaning::UnreadableCall(_) => {}
    }
}

/// Agent events need their `run` to say what they are to it, and what it comes to.
pub(super) fn agent_event(event: &AgentEvent, ends_run: bool, run: &mut AgentRun, fold: &mut Fold) {
    // The result of a call from a reply that is over. The run would take it for part of the next.
    if fold.has_stream_ended() && matches!(event, AgentEvent::ToolResult(_)) {
        return agent_remark(event, fold);
    }
    let followed = run.follow(event, ends_run);
    let mut work = |input: Input| {
        fold.take(Input::SignOfLife);
        fold.take(input);
    };
    if let Some(is_thinking) = followed.is_thinking {
        work(Input::Thinking(is_thinking));
    }
    match (followed.role, event) {
        (Role::Outside, _) => agent_remark(event, fold),
        (Role::Opening, AgentEvent::TurnStart(start)) => {
            fold.take(Input::ReplyStart {
                chat_uid: &start.chat_uid,
                message_id: &start.id,
                is_plain_text: start.is_plain_text,
            });
        }
        (Role::NewCall { .. }, AgentEvent::ToolCall(it)) => {
            work(Input::OfferedCall(started(&it.call.id, &it.call.name, &it.call.input_json)));
        }
        (Role::NewCall { .. }, AgentEvent::ToolExecuting(it)) => {
            let kind = match it.delegate {
                DelegateKind::Plain => StepKind::Tool,
                DelegateKind::Subagent => StepKind::Subagent,
                DelegateKind::Agent => StepKind::Agent,
            };
            work(Input::Step(Step { kind, ..started(&it.tool_use_id, &it.name, &it.input_json) }));
        }
        (_, AgentEvent::TextDelta(piece)) => work(Input::Answer(&piece.delta)),
        (_, AgentEvent::ThinkingDelta(piece)) => work(Input::Reasoning(&piece.delta)),
        (_, AgentEvent::ToolResult(result)) => work(Input::Step(finished(result))),
        (_, AgentEvent::PlanUpdated(plan)) => work(Input::Plan(&Json::of(&plan.entries))),
        (_, AgentEvent::Subagent(it)) => {
            if let Some(call) = run.follow_child(it) {
                let parent = Step { kind: StepKind::Subagent, id: it.tool_use_id.clone(), ..Step::default() };
                work(Input::ChildStep { parent, child: child_step(&call.name, &call.arguments, call.status, 0) });
            }
        }
        (_, AgentEvent::ContextCompacted(_) | AgentEvent::ContextCompacting) => fold.take(Input::SignOfLife),
        _ => agent_remark(event, fold),
    }
    describe(event.call_details(), fold);
    if followed.ends_run {
        fold.take(Input::SignOfLife);
        outcome(&run.conclude(event), fold);
    }
}

/// These count wherever they come: in a run, after it, or inside an `other` that a bridge made.
fn agent_remark(event: &AgentEvent, fold: &mut Fold) {
    match event {
        AgentEvent::TurnStart(_) => fold.take(Input::TurnStart),
        AgentEvent::Error(error) => {
            fold.take(Input::ErrorText { code: error.code.parse().unwrap_or(0), message: &error.message });
            fold.take(Input::UsageAtError(&error.usage));
            fold.take(Input::ProviderError);
        }
        AgentEvent::TurnEnd(end) => fold.take(Input::TurnUsage(&end.usage)),
        AgentEvent::Complete(end) => fold.take(Input::ReplyUsage(&end.result.total_usage)),
        AgentEvent::ReasoningComplete(done) => fold.take(Input::ReasoningBlocks(&done.blocks)),
        AgentEvent::Citation(citation) => fold.take(Input::Citation(citation)),
        AgentEvent::Media(file) => fold.take(Input::File(file)),
        AgentEvent::InputRequired(request) => fold.take(Input::Question(&request.into(), &request.tool_use_id)),
        AgentEvent::ToolProgress(it) => fold.take(Input::Progress(&it.tool_use_id, &it.text)),
        AgentEvent::InputAnswered(answered) => fold.take(Input::Answered(&answered.id)),
        AgentEvent::ToolResult(result) => {
            fold.take(Input::Step(finished(result)));
            fold.take(Input::ReplyDue);
        }
        AgentEvent::Other(other) => other_event(other, fold),
        _ => {}
    }
}

fn describe(call: Option<(&Text, &ToolDetails)>, fold: &mut Fold) {
    if let Some((id, details)) = call {
        fold.take(Input::Details(id, details));
    }
}

fn started(id: &Text, name: &Text, input: &Json) -> Step {
    Step::running(StepKind::Tool, id, name, name, input.text())
}

fn finished(done: &ToolResultPayload) -> Step {
    let (result, none) = (&done.result, &Text::default());
    let (error, content) = if result.is_error { (&result.content, none) } else { (none, &result.content) };
    let step = started(&result.tool_use_id, &done.name, &Json::default());
    step.ended(result.is_error, error, content.or(done.output_json.text()), 0.0)
}

fn child_step(name: &Text, arguments: &Text, status: &str, milliseconds: i64) -> Step {
    let none = &Text::default();
    let step = Step::running(StepKind::Tool, none, name, none, arguments);
    if status == "running" {
        step
    } else {
        step.ended(step_failed(status, none), none, none, milliseconds as f64 / 1000.0)
    }
}

fn reported_step(event: &ConversationStreamEvent) -> Option<Input<'_>> {
    let none = &Text::default();
    let subagent = |id, goal, prompt| Step::running(StepKind::Subagent, id, &SUBAGENT_NAME.into(), goal, prompt);
    Some(match event {
        ConversationStreamEvent::NodeToolUseStarted(it) => {
            let (name, title) = (it.tool_func_name.or(&it.tool_name), it.tips.or(&it.tool_name));
            let step = Step::running(StepKind::Tool, &it.tool_use_id, name, title, &it.tool_args);
            if it.call_number > 0 { Input::OfferedCall(step) } else { Input::Step(step) }
        }
        ConversationStreamEvent::NodeToolUseFinished(it) => {
            let (name, title) = (it.tool_func_name.or(&it.tool_name), it.tips.or(&it.tool_name));
            let step = Step::running(StepKind::Tool, &it.tool_use_id, name, title, &it.tool_args);
            let result = it.outputs.text.or(it.outputs.data_json.text());
            Input::Step(step.ended(step_failed(&it.status, &it.error), &it.error, result, it.elapsed_time))
        }
        ConversationStreamEvent::SubagentStarted(it) => Input::Step(subagent(&it.tool_use_id, &it.goal, &it.prompt)),
        ConversationStreamEvent::SubagentProgress(it) => Input::ChildStep {
            parent: subagent(&it.parent_tool_call_id, none, none),
            child: child_step(
                &it.subagent_tool_name,
                &it.subagent_tool_args,
                &it.subagent_status,
                it.subagent_duration_ms,
            ),
        },
        ConversationStreamEvent::SubagentFinished(it) => {
            let step = subagent(&it.tool_use_id, &it.outputs.goal, none);
            Input::Step(step.ended(step_failed(&it.status, &it.error), &it.error, &it.outputs.result, it.elapsed_time))
        }
        ConversationStreamEvent::AgentToolStarted(it) => {
            let (name, title) = (it.agent_tool_name.or(&it.tool_name), it.title.or(&it.tips).or(&it.tool_name));
            Input::Step(Step::running(StepKind::Agent, &it.tool_use_id, name, title, &it.tool_args))
        }
        ConversationStreamEvent::AgentToolProgress(it) => Input::ChildStep {
            parent: Step::running(StepKind::Agent, &it.parent_tool_call_id, &it.agent_tool_name, none, none),
            child: child_step(&it.inner_tool_name, &it.inner_tool_args, &it.status, it.duration_ms),
        },
        ConversationStreamEvent::AgentToolFinished(it) => {
            let step = Step::running(StepKind::Agent, &it.tool_use_id, &it.agent_tool_name, &it.tips, &it.tool_args);
            Input::Step(step.ended(
                step_failed(&it.status, &it.error),
                &it.error,
                &serde_json::from_str(&it.outputs_json).unwrap_or_else(|_| it.outputs_json.text().clone()),
                it.elapsed_time,
            ))
        }
        _ => return None,
    })
}

impl Step {
    fn running(kind: StepKind, id: &Text, name: &Text, title: &Text, arguments: &Text) -> Self {
        let (id, name, title, arguments) = (id.clone(), name.clone(), title.clone(), arguments.clone());
        Self { kind, id, name, title, arguments, ..Self::default() }
    }

    fn ended(self, has_failed: bool, error: &Text, result: &Text, elapsed_time: f64) -> Self {
        let status = if has_failed { StepStatus::Failed } else { StepStatus::Succeeded };
        Self { status, error: error.clone(), result: result.clone(), elapsed_time, ..self }
    }
}
