//! What each type of output item gives once it is done.

use crate::dialect::provider::{Body, Flaw, Out, Runner, Turn, are_no_arguments};
use crate::event::{AgentEvent, InputRequiredPayload, MediaPayload, ReasoningBlockKind, ToolResult};
use crate::field::{Json, Text};
use crate::json::value::Object;
use crate::json::write::ObjectWriter;

/// xAI reports what it looks up on X by itself as custom tool calls with these names.
const XAI_TOOLS: [&str; 5] =
    ["x_keyword_search", "x_semantic_search", "x_user_search", "x_thread_fetch", "view_x_video"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ItemKind {
    Message,
    Reasoning,
    Function,
    /// The caller's, with free text for input.
    Custom,
    /// The caller's, of a built-in type such as `computer_call`.
    Action,
    ShellOutput,
    ServerTool,
    Approval,
    Compaction,
    Unknown,
}

impl ItemKind {
    pub fn of(item: &Object) -> Self {
        match &*item.str("type") {
            "message" => Self::Message,
            "reasoning" => Self::Reasoning,
            "function_call" => Self::Function,
            "custom_tool_call" if XAI_TOOLS.contains(&&*item.str("name")) => Self::ServerTool,
            "custom_tool_call" => Self::Custom,
            "computer_call" | "local_shell_call" | "shell_call" | "apply_patch_call" => Self::Action,
            name if item.str("execution") == "client" && !name.ends_with("_output") => Self::Action,
            "shell_call_output" => Self::ShellOutput,
            "web_search_call" | "file_search_call" | "code_interpreter_call" | "image_generation_call" => {
                Self::ServerTool
            }
            "mcp_call" | "mcp_list_tools" | "tool_search_call" => Self::ServerTool,
            "mcp_approval_request" => Self::Approval,
            "compaction" => Self::Compaction,
            _ => Self::Unknown,
        }
    }
}

pub(super) fn reasoning(part_index: usize, text: Text, encrypted: Text, turn: &mut Turn, out: &mut Out) {
    let fits = turn.take(text.len() + encrypted.len(), "the turn's reasoning", out);
    let part = turn.part(part_index);
    part.is_closed = true;
    part.is_void = !fits || (text.is_empty() && encrypted.is_empty());
    let Body::Reasoning(block) = &mut part.body else { return };
    if part.is_void {
        return;
    }
    if text.is_empty() {
        block.kind = ReasoningBlockKind::Redacted;
        block.data = encrypted;
    } else if encrypted.is_empty() {
        block.kind = ReasoningBlockKind::Plain;
    } else {
        block.signature = Some(encrypted);
    }
    block.text = text;
    part.give_signature("responses", out);
}

/// The done item has the whole call again, and some servers change its id there.
pub(super) fn call(
    kind: ItemKind,
    part_index: usize,
    item: &Object,
    may_be_whole: bool,
    has_stray_arguments: bool,
    turn: &mut Turn,
    out: &mut Out,
) {
    let (id, name) = (item.text("call_id"), item.get("name").or(item.get("type")).text());
    let arguments = match kind {
        ItemKind::Function => item.text("arguments"),
        ItemKind::Custom => item.text("input"),
        _ => ObjectWriter::copy_of(item.value().raw(), &["type", "id", "call_id", "status"]).finish().text().clone(),
    };
    if !turn.take(2 * id.len() + name.len(), "the turn's tool calls", out) {
        return turn.refuse_call(part_index, Flaw::TooLarge, out);
    }
    // Arguments that were streamed are never replaced by none.
    let are_none = are_no_arguments(&arguments);
    if !are_none || turn.unsettled_call(part_index).is_some_and(|call| call.arguments().is_empty()) {
        let may_lack_arguments = are_none && (has_stray_arguments || turn.has_lost_frames());
        turn.restate_call(part_index, arguments, out);
        if may_lack_arguments {
            return turn.refuse_call(part_index, Flaw::LostFrame, out);
        }
    }
    let Some(call) = turn.unsettled_call(part_index) else { return };
    call.id = id.or(&call.id).clone();
    call.name = if kind == ItemKind::Action { name } else { item.text("name") };
    call.toolset = item.text("namespace").or(&call.toolset).clone();
    call.takes_free_text = kind == ItemKind::Custom;
    // Free text cannot show by itself that it is whole.
    call.is_proven = call.takes_free_text && item.str("status") == "completed";
    let is_whole = match &*item.str("status") {
        "completed" => true,
        "incomplete" => false,
        _ => may_be_whole,
    };
    if !is_whole {
        turn.refuse_call(part_index, Flaw::CutOff, out);
    } else if item.str("type") == "shell_call" {
        // Whether it is the caller's shows only at the end, when no output has come for it.
        call.is_stopped = true;
    } else {
        turn.stop_call(part_index, out);
    }
}

pub(super) fn shell_output(call_part: Option<usize>, item: &Object, turn: &mut Turn, out: &mut Out) {
    if let Some(part_index) = call_part
        && let Some(call) = turn.unsettled_call(part_index)
    {
        call.runner = Runner::Server;
        turn.complete_call(part_index, out);
    }
    let result = ToolResult { tool_use_id: item.text("call_id"), content: item.text("output"), is_error: false };
    turn.server_result(result, item.value().json(), out);
}

/// One item has both the input and the output.
pub(super) fn server_tool(item: &Object, turn: &mut Turn, out: &mut Out) {
    let (id, kind) = (item.text("id"), item.str("type"));
    let stated = item.get("arguments").or(item.get("action")).or(item.get("input"));
    let input = if stated.is_present() {
        Json::from_arguments(&stated.str())
    } else {
        let keys = ["code", "queries", "revised_prompt", "server_label"];
        keys.into_iter().fold(ObjectWriter::new(), |input, key| input.json(key, item.get(key).raw())).finish()
    };
    turn.server_runs(id.clone(), item.get("name").or(item.get("type")).text(), input, out);
    let error = item.get("error");
    let output =
        ["output", "outputs", "results", "tools"].into_iter().fold(error, |found, key| found.or(item.get(key)));
    let is_error = !error.is_blank() || matches!(&*item.str("status"), "failed" | "incomplete");
    let content = if output.is_blank() { Text::default() } else { output.text() };
    turn.server_result(ToolResult { tool_use_id: id, content, is_error }, item.value().json(), out);
    if kind == "image_generation_call" && !item.get("result").is_blank() {
        let format = item.str("output_format");
        let mime_type = match &*format {
            "" => "image/png".into(),
            "svg" => "image/svg+xml".into(),
            other => format!("image/{other}").into(),
        };
        out.emit(AgentEvent::Media(MediaPayload { mime_type, base64: item.text("result"), ..Default::default() }));
    }
}

pub(super) fn approval(item: &Object, out: &mut Out) {
    let tool_name = item.text("name");
    out.emit(AgentEvent::InputRequired(InputRequiredPayload {
        id: item.text("id"),
        message: format!("Allow {} to run {tool_name}?", item.str("server_label")).into(),
        tool_name,
        input_json: Json::from_arguments(&item.str("arguments")),
        data_json: item.value().json(),
        ..Default::default()
    }));
}

pub(super) fn other(kind: ItemKind, item: &Object, out: &mut Out) {
    let name = item.str("type");
    if kind == ItemKind::Compaction {
        out.emit(AgentEvent::ContextCompacted(Default::default()));
    } else {
        out.other(if name.is_empty() { "item" } else { &name }, item.value().json());
    }
}
