//! Amazon Bedrock ConverseStream. The model is named in the URL.

use super::messages::alternating;
use super::outline::{AnsweredCall, AnsweredTurn, Outline, is_blank, named};
use crate::error::Error;
use crate::history::conversation::{Tool, UserPart};
use crate::json::write::ObjectWriter;

pub(super) fn request<'a>(
    outline: &'a Outline<'a>,
    settings: &mut ObjectWriter<'a>,
) -> Result<ObjectWriter<'a>, Error> {
    let messages = alternating(outline, user_block, model_blocks, result_block);
    let mut request = ObjectWriter::new();
    if !outline.instructions.is_empty() {
        request = request.list("system", [text_block(outline.instructions)]);
    }
    let tools = outline.all_tools(tool_spec);
    if !tools.is_empty() {
        let config = ObjectWriter::new().list("tools", tools);
        // `toolChoice` lives beside the tools, and setting it must not remove them.
        if let Some(chosen) = settings.object_at("toolConfig") {
            settings.set("toolConfig", chosen.or_defaults(config.clone()).into());
        }
        request = request.object("toolConfig", config);
    }
    Ok(request.list("messages", messages))
}

fn tool_spec<'a>(tool: &'a Tool) -> ObjectWriter<'a> {
    let spec = named(ObjectWriter::new(), tool).object("inputSchema", ObjectWriter::new().json("json", &tool.schema));
    ObjectWriter::new().object("toolSpec", spec)
}

fn text_block<'a>(text: &'a str) -> ObjectWriter<'a> {
    ObjectWriter::new().text("text", text)
}

fn user_block<'a>(part: &'a UserPart) -> ObjectWriter<'a> {
    match part {
        UserPart::Text(text) => text_block(text),
        UserPart::Image { mime_type, base64 } => {
            let image = ObjectWriter::new()
                .text("format", mime_type.trim_start_matches("image/"))
                .object("source", ObjectWriter::new().text("bytes", base64));
            ObjectWriter::new().object("image", image)
        }
    }
}

fn model_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    native_blocks(turn).unwrap_or_else(|| neutral_blocks(turn))
}

fn native_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Option<Vec<ObjectWriter<'a>>> {
    let mut blocks = turn.native_object()?.objects_at("content")?;
    let is_call =
        |block: &ObjectWriter| block.object_at("toolUse").is_some_and(|call| call.text_at("type") != "server_tool_use");
    for (block, call) in turn.pair(&mut blocks, &is_call)? {
        block.set("toolUse", block.object_at("toolUse")?.text("toolUseId", &call.id).into());
    }
    // The API refuses blank text, and Claude a message that ends in reasoning.
    blocks.retain(|block| !block.has("text") || !is_blank(&block.text_at("text")));
    while blocks.pop_if(|block| block.has("reasoningContent")).is_some() {}
    Some(blocks)
}

fn neutral_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    let mut blocks = Vec::new();
    if !is_blank(turn.text) {
        blocks.push(text_block(turn.text));
    }
    for call in &turn.calls {
        let tool_use = ObjectWriter::new().text("toolUseId", &call.id).text("name", call.name);
        blocks.push(ObjectWriter::new().object("toolUse", tool_use.json("input", call.arguments())));
    }
    blocks
}

fn result_block<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let result = ObjectWriter::new()
        .text("toolUseId", &call.id)
        .list("content", [text_block(call.visible_result())])
        .text_if_any("status", if call.result.is_error { "error" } else { "" });
    ObjectWriter::new().object("toolResult", result)
}
