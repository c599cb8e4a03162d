//! Google Gemini. The URL names the model, and asks for a stream.

use super::messages::Messages;
use super::outline::{AnsweredCall, AnsweredTurn, Message, Outline, named};
use crate::error::Error;
use crate::history::conversation::{Tool, UserPart};
use crate::json::write::ObjectWriter;

/// Gemini 3 refuses a turn whose first call is unsigned. This is Google's stand-in for a call
/// that another model made.
const STAND_IN_SIGNATURE: &str = "skip_thought_signature_validator";

pub(super) fn request<'a>(outline: &'a Outline<'a>, _: &mut ObjectWriter<'a>) -> Result<ObjectWriter<'a>, Error> {
    let mut contents = Messages::default();
    for (_, message) in &outline.messages {
        match message {
            // Apart, since the results' content must have just one part for each call.
            Message::User(parts) => contents.add_apart("user", parts.iter().map(user_part).collect()),
            Message::Model(turn) => {
                contents.add("model", native_parts(turn).unwrap_or_else(|| neutral_parts(turn)));
                contents.add("user", turn.calls.iter().map(result_part).collect());
            }
        }
    }
    let mut request = ObjectWriter::new();
    if !outline.instructions.is_empty() {
        let instruction = ObjectWriter::new().list("parts", [text_part(outline.instructions)]);
        request = request.object("systemInstruction", instruction);
    }
    Ok(request.list_if_any("tools", tools(outline)).list("contents", contents.into_objects("parts")))
}

fn tools<'a>(outline: &'a Outline<'a>) -> Vec<ObjectWriter<'a>> {
    let mut tools = Vec::new();
    if !outline.tools.is_empty() {
        // `parameters` would take only a subset of JSON Schema.
        let declare = |tool: &'a Tool| named(ObjectWriter::new(), tool).json("parametersJsonSchema", &tool.schema);
        let functions: Vec<_> = outline.tools.iter().map(declare).collect();
        tools.push(ObjectWriter::new().list("functionDeclarations", functions));
    }
    tools.extend_from_slice(&outline.provider_tools);
    tools
}

fn text_part<'a>(text: &'a str) -> ObjectWriter<'a> {
    ObjectWriter::new().text("text", text)
}

fn user_part<'a>(part: &'a UserPart) -> ObjectWriter<'a> {
    match part {
        UserPart::Text(text) => text_part(text),
        UserPart::Image { mime_type, base64 } => {
            let image = ObjectWriter::new().text("mimeType", mime_type).text("data", base64);
            ObjectWriter::new().object("inlineData", image)
        }
    }
}

fn native_parts<'a>(turn: &'a AnsweredTurn<'a>) -> Option<Vec<ObjectWriter<'a>>> {
    let mut parts = turn.native_object()?.objects_at("parts")?;
    turn.pair(&mut parts, &|part| part.has("functionCall"))?;
    Some(parts)
}

fn neutral_parts<'a>(turn: &'a AnsweredTurn<'a>) -> Vec<ObjectWriter<'a>> {
    let mut parts = Vec::new();
    if !turn.text.is_empty() {
        parts.push(text_part(turn.text));
    }
    for (index, call) in turn.calls.iter().enumerate() {
        let part = ObjectWriter::new().object("functionCall", identify(call).json("args", call.arguments()));
        parts.push(if index == 0 { part.text("thoughtSignature", STAND_IN_SIGNATURE) } else { part });
    }
    parts
}

fn identify<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    ObjectWriter::new().text_if_any("id", &call.id).text("name", call.name)
}

fn result_part<'a>(call: &'a AnsweredCall<'a>) -> ObjectWriter<'a> {
    let key = if call.result.is_error { "error" } else { "output" };
    let response = ObjectWriter::new().text(key, &call.result.content);
    ObjectWriter::new().object("functionResponse", identify(call).object("response", response))
}
