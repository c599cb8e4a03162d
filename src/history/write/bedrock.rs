//! Amazon Bedrock ConverseStream. The model is named in the URL.

use super::messages::alternating;
use super::source::{AnsweredCall, AnsweredTurn, Source, is_blank, named};
use crate::error::Error;
use crate::history::conversation::{Part, Tool};
use crate::history::object::Object;

pub(super) fn request(source: &mut Source) -> Result<Object, Error> {
    let messages = alternating(source, user_block, model_blocks, result_block);
    let mut request = Object::new();
    if !source.instructions.is_empty() {
        request = request.with_list("system", &[text_block(source.instructions)]);
    }
    let tools = source.all_tools(tool_spec);
    if !tools.is_empty() {
        let config = Object::new().with_list("tools", &tools);
        // `toolChoice` lives beside the tools, and setting it must not remove them.
        if let Some(chosen) = source.settings.object("toolConfig") {
            source.settings.set("toolConfig", &chosen.or_defaults(config.clone()).to_json());
        }
        request = request.with_object("toolConfig", config);
    }
    Ok(request.with_list("messages", &messages))
}

fn tool_spec(tool: &Tool) -> Object {
    let spec = named(Object::new(), tool).with_object("inputSchema", Object::new().with_json("json", &tool.schema));
    Object::new().with_object("toolSpec", spec)
}

fn text_block(text: &str) -> Object {
    Object::new().with_text("text", text)
}

fn user_block(part: &Part) -> Object {
    match part {
        Part::Text(text) => text_block(text),
        Part::Image { mime_type, base64 } => {
            let image = Object::new()
                .with_text("format", mime_type.trim_start_matches("image/"))
                .with_object("source", Object::new().with_text("bytes", base64));
            Object::new().with_object("image", image)
        }
    }
}

fn model_blocks(turn: &AnsweredTurn) -> Vec<Object> {
    native_blocks(turn).unwrap_or_else(|| neutral_blocks(turn))
}

fn native_blocks(turn: &AnsweredTurn) -> Option<Vec<Object>> {
    let mut blocks = turn.native_object()?.objects("content")?;
    let is_call = |block: &Object| block.object("toolUse").is_some_and(|call| call.text("type") != "server_tool_use");
    for (block, call) in turn.pair(&mut blocks, &is_call)? {
        block.set("toolUse", &block.object("toolUse")?.with_text("toolUseId", &call.id).to_json());
    }
    // The API refuses blank text, and Claude a message that ends in reasoning.
    blocks.retain(|block| block.get("text").is_none() || !is_blank(&block.text("text")));
    while blocks.pop_if(|block| block.get("reasoningContent").is_some()).is_some() {}
    Some(blocks)
}

fn neutral_blocks(turn: &AnsweredTurn) -> Vec<Object> {
    let mut blocks = Vec::new();
    if !is_blank(turn.text) {
        blocks.push(text_block(turn.text));
    }
    for call in &turn.calls {
        let tool_use = Object::new().with_text("toolUseId", &call.id).with_text("name", call.name);
        blocks.push(Object::new().with_object("toolUse", tool_use.with_json("input", &call.arguments())));
    }
    blocks
}

fn result_block(call: &AnsweredCall) -> Object {
    let result = Object::new()
        .with_text("toolUseId", &call.id)
        .with_list("content", &[text_block(call.visible_result())])
        .with_text_if_any("status", if call.result.is_error { "error" } else { "" });
    Object::new().with_object("toolResult", result)
}
