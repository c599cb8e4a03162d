//! Codex, from `codex exec --json`.

use super::prompt::{Given, Prompt};
use super::{CodingAgent, arguments, location, text_of_blocks, with_models_cause};
use crate::dialect::provider::error_in;
use crate::dialect::reader::{Read, expected};
use crate::dialect::sink::Out;
use crate::error::Error;
use crate::event::{
    AgentEvent, FileDiff, PlanEntry, PlanStatus, StopReason, ToolDetails, ToolExecutingPayload, ToolKind, ToolResult,
    ToolResultPayload, Usage,
};
use crate::field::Text;
use crate::json::value::Object;
use crate::json::write::ObjectWriter;

/// The members of a tool's item that are not its input.
const NOT_INPUT: [&str; 6] = ["id", "type", "status", "aggregated_output", "exit_code", "agents_states"];

pub(crate) fn claims(_: &Object, frame_type: &str) -> bool {
    matches!(frame_type, "thread.started" | "turn.started" | "turn.completed" | "turn.failed") || is_item(frame_type)
}

fn is_item(frame_type: &str) -> bool {
    matches!(frame_type, "item.started" | "item.updated" | "item.completed")
}

#[derive(Default)]
pub(crate) struct Codex;

impl CodingAgent for Codex {
    fn read(&mut self, frame: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<Read, Error> {
        let name = frame.str("type");
        match &*name {
            "" => return Err(expected("a Codex event, which has a `type` key")),
            "thread.started" => {
                prompt.cut_off(out);
                prompt.start.chat_uid = frame.text("thread_id");
                out.pass_frame_on(&name);
            }
            "turn.started" => {
                prompt.cut_off(out);
                prompt.open(out);
            }
            "turn.completed" => {
                prompt.complete(StopReason::EndTurn, "completed".into(), usage(&frame.object("usage")?)?, 0.0, out)
            }
            "turn.failed" => prompt.fail(with_models_cause(error_in(frame.get("error"))), out),
            // It also announces a retry, and only `turn.failed` says that the run is over.
            "error" => out.pass_frame_on(&name),
            _ if is_item(&name) => read_item(&name, &frame.object("item")?, prompt, out)?,
            _ => return Ok(Read::Unknown(frame.text("type"))),
        }
        Ok(Read::Other)
    }
}

fn read_item(frame_type: &str, item: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
    let is_completed = frame_type == "item.completed";
    match &*item.str("type") {
        kind @ ("agent_message" | "reasoning")
            if is_completed && prompt.is_new(Given::Message, &item.text("id"), out) =>
        {
            prompt.end_message();
            if kind == "reasoning" {
                prompt.add_thinking(item.text("text"), out)
            } else {
                prompt.add_text(item.text("text"), out)
            }
        }
        "todo_list" => {
            let entry = |task: &Object| {
                let status = if task.get("completed").is_true() { PlanStatus::Completed } else { PlanStatus::Pending };
                Box::new(PlanEntry { content: task.text("text"), status })
            };
            prompt.set_plan(item.get("items").objects()?.iter().map(entry).collect(), out);
        }
        "command_execution" | "file_change" | "web_search" | "collab_tool_call" | "mcp_tool_call" => {
            read_tool(frame_type, item, prompt, out)?;
        }
        _ => out.pass_frame_on(frame_type),
    }
    Ok(())
}

fn read_tool(frame_type: &str, item: &Object, prompt: &mut Prompt, out: &mut Out) -> Result<(), Error> {
    let (id, is_mcp) = (item.text("id"), item.str("type") == "mcp_tool_call");
    let name = item.text(if is_mcp { "tool" } else { "type" });
    let details = Some(Box::new(details(item)?));
    let result = item.get("result").object_or_empty();
    let content = item.get("aggregated_output").or(item.get("error").object_or_empty().get("message")).text();
    let content = content.or(&text_of_blocks(result.get("content"))?).clone();

    let is_new = prompt.is_new(Given::Call, &id, out);
    if is_new {
        let input_json = if is_mcp {
            arguments(item.get("arguments"))
        } else {
            ObjectWriter::copy_of(item.value().raw(), &NOT_INPUT).finish()
        };
        let call = ToolExecutingPayload {
            delegate: Default::default(),
            tool_use_id: id.clone(),
            name: name.clone(),
            input_json,
            details: details.clone(),
        };
        prompt.give(AgentEvent::ToolExecuting(call), out);
    }
    if frame_type == "item.completed" && prompt.is_new(Given::Result, &id, out) {
        let is_error = matches!(&*item.str("status"), "failed" | "declined");
        let (result, output_json) =
            (Box::new(ToolResult { tool_use_id: id, content, is_error }), item.get("result").json());
        prompt.give(
            AgentEvent::ToolResult(ToolResultPayload { fault: Text::default(), result, name, output_json, details }),
            out,
        );
    } else if !is_new {
        out.pass_frame_on(frame_type);
    }
    Ok(())
}

fn details(item: &Object) -> Result<ToolDetails, Error> {
    let (kind, title) = match &*item.str("type") {
        "command_execution" => (ToolKind::Execute, item.text("command")),
        "web_search" => (ToolKind::Fetch, item.text("query")),
        "file_change" => (ToolKind::Edit, Text::default()),
        _ => (ToolKind::Other, item.text("tool")),
    };
    let changes = item.get("changes").objects()?;
    let locations = changes.iter().filter_map(|change| location(change.get("path"), change.get("line"))).collect();
    let diffs = changes.iter().filter(|change| !change.get("diff").is_blank()).map(diff).collect();
    Ok(ToolDetails { title, kind, locations, diffs })
}

/// An update comes as a unified diff, and a new or deleted file as its text.
fn diff(change: &Object) -> Box<FileDiff> {
    let (patch, kind) =
        (change.str("diff"), change.get("kind").object_or_empty().get("type").or(change.get("kind")).str());
    let side = |sign: char, whole_if: &str| -> Text {
        if !patch.starts_with("@@") && !patch.contains("\n@@ -") {
            return if kind == whole_if { (*patch).into() } else { Text::default() };
        }
        let hunks = patch.split_inclusive('\n').skip_while(|line| !line.starts_with("@@"));
        hunks.filter_map(|line| line.strip_prefix([' ', sign])).collect::<String>().into()
    };
    Box::new(FileDiff { path: change.text("path"), old_text: side('-', "delete"), new_text: side('+', "add") })
}

fn usage(counts: &Object) -> Result<Usage, Error> {
    let usage = Usage {
        input_tokens: counts.count("input_tokens")?,
        output_tokens: counts.count("output_tokens")?,
        cache_read_tokens: counts.count("cached_input_tokens")?,
        cache_write_tokens: counts.count("cache_write_input_tokens")?,
        reasoning_tokens: counts.count("reasoning_output_tokens")?,
        ..Default::default()
    };
    Ok(usage.all_included())
}
