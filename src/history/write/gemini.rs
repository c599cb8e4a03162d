//! Google Gemini. The URL names the model, and asks for a stream.

use super::messages::Messages;
use super::source::{AnsweredCall, AnsweredTurn, Message, Source, named};
use crate::error::Error;
use crate::history::conversation::{Part, Tool};
use crate::history::object::Object;

/// Gemini 3 refuses a turn whose first call is unsigned. This is Google's stand-in for a call
/// that another model made.
const STAND_IN_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn request(source: &mut Source) -> Result<Object, Error> {
    let mut contents = Messages::default();
    for (_, message) in &source.messages {
        match message {
            // Apart, since the results' content must have just one part for each call.
            Message::User(parts) => contents.add_apart("user", parts.iter().map(user_part).collect()),
            Message::Model(turn) => {
                contents.add("model", native_parts(turn).unwrap_or_else(|| neutral_parts(turn)));
                contents.add("user", turn.calls.iter().map(result_part).collect());
            }
        }
    }
    let mut request = Object::new();
    if !source.instructions.is_empty() {
        let instruction = Object::new().with_list("parts", &[text_part(source.instructions)]);
        request = request.with_object("systemInstruction", instruction);
    }
    Ok(request.with_list_if_any("tools", &tools(source)).with_list("contents", &contents.into_objects("parts")))
}

fn tools(source: &Source) -> Vec<Object> {
    let mut tools = Vec::new();
    if !source.tools.is_empty() {
        // `parameters` would take only a subset of JSON Schema.
        let declare = |tool: &Tool| named(Object::new(), tool).with_json("parametersJsonSchema", &tool.schema);
        let functions: Vec<_> = source.tools.iter().map(declare).collect();
        tools.push(Object::new().with_list("functionDeclarations", &functions));
    }
    tools.extend_from_slice(&source.provider_tools);
    tools
}

fn text_part(text: &str) -> Object {
    Object::new().with_text("text", text)
}

fn user_part(part: &Part) -> Object {
    match part {
        Part::Text(text) => text_part(text),
        Part::Image { mime_type, base64 } => {
            let image = Object::new().with_text("mimeType", mime_type).with_text("data", base64);
            Object::new().with_object("inlineData", image)
        }
    }
}

fn native_parts(turn: &AnsweredTurn) -> Option<Vec<Object>> {
    let mut parts = turn.native_object()?.objects("parts")?;
    turn.pair(&mut parts, &|part| part.get("functionCall").is_some())?;
    Some(parts)
}

fn neutral_parts(turn: &AnsweredTurn) -> Vec<Object> {
    let mut parts = Vec::new();
    if !turn.text.is_empty() {
        parts.push(text_part(turn.text));
    }
    for (index, call) in turn.calls.iter().enumerate() {
        let part = Object::new().with_object("functionCall", identify(call).with_json("args", &call.arguments()));
        parts.push(if index == 0 { part.with_text("thoughtSignature", STAND_IN_SIGNATURE) } else { part });
    }
    parts
}

fn identify(call: &AnsweredCall) -> Object {
    Object::new().with_text_if_any("id", &call.id).with_text("name", call.name)
}

fn result_part(call: &AnsweredCall) -> Object {
    let key = if call.result.is_error { "error" } else { "output" };
    let response = Object::new().with_text(key, &call.result.content);
    Object::new().with_object("functionResponse", identify(call).with_object("response", response))
}
