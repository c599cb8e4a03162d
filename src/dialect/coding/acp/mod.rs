//! The agent's side of the Agent Client Protocol, version 1.

mod run;

use run::Run;
#[cfg(feature = "client")]
pub(crate) use run::commands_in;
pub(crate) use run::context_in;

use super::prompt::Prompt;
use super::{CodingAgent, named, with_models_cause};
use crate::dialect::provider::error_in;
use crate::dialect::reader::{Read, expected};
use crate::dialect::sink::Out;
use crate::dialect::subagents::Subagents;
use crate::error::Error;
use crate::event::{
    AgentErrorPayload, AgentEvent, DelegateKind, ErrorCause, StopReason, ToolExecutingPayload, ToolResult,
    ToolResultPayload, Usage,
};
use crate::json::value::{Object, Value};
use crate::json::write::ObjectWriter;

/// What a subagent's call is named, since the protocol has no call for it.
const SUBAGENT: &str = "subagent";
const AUTH_REQUIRED: &str = "-32000";

pub(crate) fn claims(frame: &Object, _: &str) -> bool {
    let result = frame.get("result").object_or_empty();
    result.has("protocolVersion") || result.has("stopReason") || frame.str("method").starts_with("session/")
}

#[derive(Default)]
pub(crate) struct Acp {
    /// Between the result of `initialize` and the next response, updates replay a loaded session.
    is_replaying: bool,
    last_response: Option<i64>,
    /// Clients count upward, so the open run's prompt has the id after this one.
    response_before_run: Option<i64>,
    run: Run,
    subagents: Subagents<(Run, Prompt)>,
    /// In US dollars.
    session_cost: f64,
    cost_before_run: f64,
}

impl CodingAgent for Acp {
    fn read(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<Read, Error> {
        if !prompt.is_open {
            self.response_before_run = self.last_response;
        }
        match &*frame.str("method") {
            "session/update" => self.read_update(&frame.object("params")?, prompt, out)?,
            "session/request_permission" => self.run.ask(frame.text("id"), &frame.object("params")?, prompt, out)?,
            "" if frame.has("error") || frame.has("result") || frame.has("id") => {
                self.read_response(frame, prompt, out)?
            }
            "" if frame.has("type") => return Ok(Read::Unknown(frame.text("type"))),
            "" => return Err(expected("a message of JSON-RPC, which has a `method`, a `result` or an `error`")),
            method => out.pass_frame_on(method),
        }
        if !prompt.is_open {
            (self.run, self.subagents) = Default::default();
        }
        Ok(Read::Other)
    }
}

impl Acp {
    fn read_response(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let (id, result) = (frame.get("id").raw().parse::<i64>().ok(), frame.get("result").object_or_empty());
        self.is_replaying = result.has("protocolVersion");
        if self.is_replaying {
            prompt.cut_off(out);
            (self.last_response, prompt.start.chat_uid, self.session_cost, self.cost_before_run) = Default::default();
        }
        self.last_response = self.last_response.max(id);
        let is_of_later_request =
            id.zip(self.response_before_run).is_some_and(|(id, before)| id > before.saturating_add(1));
        if frame.has("error") && !(prompt.is_open && is_of_later_request) {
            prompt.fail(error_of(frame.get("error")), out);
        } else if result.has("stopReason") {
            let cost = (self.session_cost - self.cost_before_run).max(0.0);
            self.cost_before_run = self.session_cost;
            let usage = Usage { cost, ..usage(&result.object("usage")?)? };
            prompt.complete(stop_reason(result.get("stopReason")), result.text("stopReason"), usage, 0.0, out);
        } else {
            prompt.start.chat_uid = result.text("sessionId").or(&prompt.start.chat_uid).clone();
            out.pass_frame_on("response");
        }
        Ok(())
    }

    fn read_update(&mut self, params: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
        let (update, session) = (params.object("update")?, params.text("sessionId"));
        prompt.start.chat_uid = prompt.start.chat_uid.or(&session).clone();
        let (is_own, kind) = (session.is_empty() || session == prompt.start.chat_uid, update.str("sessionUpdate"));
        if is_own && kind == "usage_update" {
            self.note_cost(&update);
        }
        match self.subagents.get(&session) {
            _ if self.is_replaying && !matches!(&*kind, "usage_update" | "available_commands_update") => {
                out.pass_frame_on(&kind)
            }
            None if !is_own => out.pass_frame_on(&kind),
            _ if kind == "subagent_update" => self.follow_subagent(&update, &session, prompt, out),
            Some(child) => child.read(out, |(run, prompt), out| run.read_update(&update, prompt, out))?,
            None => self.run.read_update(&update, prompt, out)?,
        }
        Ok(())
    }

    fn note_cost(&mut self, update: &Object) {
        let context = context_in(update);
        if context.currency == "USD" {
            self.session_cost = context.cost;
        }
        if self.is_replaying {
            self.cost_before_run = self.session_cost;
        }
    }

    /// A subagent's work is one call of its parent's, from when it is announced or woken until it is idle.
    fn follow_subagent(&mut self, update: &Object, parent: &str, prompt: &mut Prompt, out: &mut Out) {
        let (id, state) = (update.text("sessionId"), update.get("state").object_or_empty());
        let is_idle = state.str("state") == "idle";
        if is_idle && let Some(mut child) = self.subagents.remove(&id) {
            let word = state.text("stopReason");
            let reason = if word.is_empty() { StopReason::EndTurn } else { stop_reason(state.get("stopReason")) };
            let is_error = reason != StopReason::EndTurn;
            let content = if is_error {
                format!("The agent stopped with `{word}`.").into()
            } else {
                child.reader.1.last_message().clone()
            };
            child.read(out, |(_, prompt), out| prompt.complete(reason, word, Usage::default(), 0.0, out));
            let result = Box::new(ToolResult { tool_use_id: id, content, is_error });
            return child.tell_parent(
                AgentEvent::ToolResult(ToolResultPayload { result, name: SUBAGENT.into(), ..Default::default() }),
                out,
            );
        }
        let may_begin = !is_idle && id != prompt.start.chat_uid && (prompt.is_open || !out.run_ended);
        let Some(child) = may_begin.then(|| self.subagents.add(&id, parent, &id, Default::default())).flatten() else {
            return out.pass_frame_on("subagent_update");
        };
        prompt.open(out);
        let input = ObjectWriter::new()
            .text_if_any("title", update.str("title"))
            .text_if_any("description", update.str("description"));
        let call = ToolExecutingPayload {
            tool_use_id: id,
            name: SUBAGENT.into(),
            input_json: input.finish(),
            details: None,
            delegate: DelegateKind::Subagent,
        };
        child.tell_parent(AgentEvent::ToolExecuting(call), out);
    }
}

fn stop_reason(word: Value) -> StopReason {
    match named(word) {
        _ if word.str() == "max_turn_requests" => StopReason::Limit,
        StopReason::ToolUse | StopReason::Interrupted => StopReason::Other,
        reason => reason,
    }
}

/// The `error` of a response. Its message is often only "Internal error", with the cause in `data`.
pub(crate) fn error_of(error: Value) -> AgentErrorPayload {
    let mut failure = error_in(error);
    let data = error.object_or_empty().get("data");
    let more = data.object_or_empty().get("details").or(data.object_or_empty().get("message")).or(data);
    if more.is_string() && !failure.error.message.contains(&*more.str()) {
        failure.error.message = format!("{}: {}", failure.error.message, more.str()).into();
    }
    let mut error = with_models_cause(failure);
    if error.code == AUTH_REQUIRED {
        error.cause = ErrorCause::Auth;
    }
    error
}

/// Agents disagree on whether the cached tokens and the thoughts are counted apart. `totalTokens` tells.
fn usage(counts: &Object) -> Result<Usage, Error> {
    let mut usage = Usage {
        input_tokens: counts.count("inputTokens")?,
        output_tokens: counts.count("outputTokens")?,
        cache_read_tokens: counts.count("cachedReadTokens")?,
        cache_write_tokens: counts.count("cachedWriteTokens")?,
        reasoning_tokens: counts.count("thoughtTokens")?,
        ..Default::default()
    }
    .all_included();
    let mut room = counts.count("totalTokens")?.saturating_sub(usage.input_tokens).saturating_sub(usage.output_tokens);
    let cached = usage.cache_read_tokens.saturating_add(usage.cache_write_tokens);
    if cached <= room {
        usage.total_input_tokens += cached;
        room -= cached;
    }
    if usage.reasoning_tokens <= room {
        usage.total_output_tokens += usage.reasoning_tokens;
    }
    Ok(usage)
}
