//! Anthropic Messages.

use super::messages::alternating;
use super::source::{AnsweredCall, AnsweredTurn, Source, is_blank, named};
use crate::error::Error;
use crate::history::conversation::Part;
use crate::history::object::Object;

/// The API demands a limit, and every model allows this one.
const DEFAULT_MAX_TOKENS: &str = "4096";

pub(super) fn request(source: &mut Source) -> Result<Object, Error> {
    let messages = alternating(source, user_block, model_blocks, result_block);
    Ok(Object::new()
        .with_text_if_any("model", source.model)
        .with_json("max_tokens", DEFAULT_MAX_TOKENS)
        .with_json("stream", "true")
        .with_text_if_any("system", source.instructions)
        .with_list_if_any(
            "tools",
            &source.all_tools(|tool| named(Object::new(), tool).with_json("input_schema", &tool.schema)),
        )
        .with_list("messages", &messages))
}

fn text_block(text: &str) -> Object {
    Object::of_type("text").with_text("text", text)
}

fn user_block(part: &Part) -> Object {
    match part {
        Part::Text(text) => text_block(text),
        Part::Image { mime_type, base64 } => {
            let source = Object::of_type("base64").with_text("media_type", mime_type).with_text("data", base64);
            Object::of_type("image").with_object("source", source)
        }
    }
}

fn model_blocks(turn: &AnsweredTurn) -> Vec<Object> {
    native_blocks(turn).unwrap_or_else(|| neutral_blocks(turn))
}

fn native_blocks(turn: &AnsweredTurn) -> Option<Vec<Object>> {
    let mut blocks = turn.native_object()?.objects("content")?;
    for (block, call) in turn.pair(&mut blocks, &|block| block.text("type") == "tool_use")? {
        block.set_text("id", &call.id);
    }
    // The API refuses blank text, and a message that ends in thinking, as one that ran out of tokens may.
    blocks.retain(|block| block.text("type") != "text" || !is_blank(&block.text("text")));
    while blocks.pop_if(|block| block.text("type").ends_with("thinking")).is_some() {}
    Some(blocks)
}

fn neutral_blocks(turn: &AnsweredTurn) -> Vec<Object> {
    let mut blocks = Vec::new();
    if !is_blank(turn.text) {
        blocks.push(text_block(turn.text));
    }
    for call in &turn.calls {
        let block = Object::of_type("tool_use").with_text("id", &call.id).with_text("name", call.name);
        blocks.push(block.with_json("input", &call.arguments()));
    }
    blocks
}

fn result_block(call: &AnsweredCall) -> Object {
    let block = Object::of_type("tool_result").with_text("tool_use_id", &call.id);
    if call.result.is_error {
        block.with_text("content", call.visible_result()).with_json("is_error", "true")
    } else {
        block.with_text("content", &call.result.content)
    }
}
