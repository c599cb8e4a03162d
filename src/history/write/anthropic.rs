//! Anthropic Messages.

use super::messages::alternating;
use super::outline::{AnsweredCall, AnsweredTurn, Outline, is_blank, named};
use crate::error::Error;
use crate::history::conversation::UserPart;
use crate::json::write::ObjectWriter;

/// The API demands a limit, and every model allows this one.
const DEFAULT_MAX_TOKENS: &str = "4096";

pub(super) fn request<'a>(outline: &'a Outline<'a>, _: &mut ObjectWriter<'a>) -> Result<ObjectWriter<'a>, Error> {
    let messages = alternating(outline, user_block, model_blocks, result_block);
    Ok(ObjectWriter::new()
        .text_if_any("model", outline.model)
        .json("max_tokens", DEFAULT_MAX_TOKENS)
        .json("stream", "true")
        .text_if_any("system", outline.instructions)
        .list_if_any(
            "tools",
            outline.all_tools(|tool| named(ObjectWriter::new(), tool).json("input_schema", &tool.schema)),
        )
        .list("messages", messages))
}

fn text_block<'a>(text: &'a str) -> ObjectWriter<'a> {
    ObjectWriter::of_type("text").text("text", text)
}

fn user_block<'a>(part: &'a UserPart) -> ObjectWriter<'a> {
    match part {
        UserPart::Text(text) => text_block(text),
        UserPart::Image { mime_type, base64 } => {
            let source = ObjectWriter::of_type("base64").text("media_type", mime_type).text("data", base64);
            ObjectWriter::of_type("image").object("source", source)
        }
    }
}

fn model_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    native_blocks(turn).unwrap_or_else(|| neutral_blocks(turn))
}

fn native_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Option<Vec<ObjectWriter<'a>>> {
    let mut blocks = turn.native_object()?.objects_at("content")?;
    for (block, call) in turn.pair(&mut blocks, &|block| block.text_at("type") == "tool_use")? {
        block.set_text("id", &call.id);
    }
    // The API refuses blank text, and a message that ends in thinking, as one that ran out of tokens may.
    blocks.retain(|block| block.text_at("type") != "text" || !is_blank(&block.text_at("text")));
    while blocks.pop_if(|block| block.text_at("type").ends_with("thinking")).is_some() {}
    Some(blocks)
}

fn neutral_blocks<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    let mut blocks = Vec::new();
    if !is_blank(turn.text) {
        blocks.push(text_block(turn.text));
    }
    for call in &turn.calls {
        let block = ObjectWriter::of_type("tool_use").text("id", &call.id).text("name", call.name);
        blocks.push(block.json("input", call.arguments()));
    }
    blocks
}

fn result_block<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let block = ObjectWriter::of_type("tool_result").text("tool_use_id", &call.id);
    if call.result.is_error {
        block.text("content", call.visible_result()).json("is_error", "true")
    } else {
        block.text("content", &call.result.content)
    }
}
