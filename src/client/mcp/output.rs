//! A call's arguments and its result, between our types and those of `rmcp`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ResourceContents};
use serde_json::Value;

use crate::history::ToolOutput;

/// From here on a float cannot hold every whole number.
const EXACT_IN_FLOAT: f64 = (1u64 << 53) as f64;

/// The error is for the model. An integer that does not fit 64 bits would reach the server as another number.
pub(super) fn arguments_of(input: &str) -> Result<JsonObject, &'static str> {
    let arguments: JsonObject = serde_json::from_str(input).map_err(|_| "The arguments must be a JSON object.")?;
    if arguments.values().any(has_rounded_number) {
        return Err("A number in the arguments is too large to be passed on exactly.");
    }
    Ok(arguments)
}

fn has_rounded_number(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64() && number.as_f64().is_some_and(|it| it.abs() > EXACT_IN_FLOAT),
        Value::Array(items) => items.iter().any(has_rounded_number),
        Value::Object(members) => members.values().any(has_rounded_number),
        _ => false,
    }
}

pub(super) fn output_of(result: CallToolResult) -> ToolOutput {
    let mut output = ToolOutput::new(result.is_error == Some(true));
    if let Some(structured) = result.structured_content.filter(|_| result.content.is_empty()) {
        output.add_text(structured.to_string());
        if has_rounded_number(&structured) {
            output.add_text("[Numbers of this size may have been rounded.]");
        }
    }
    for block in result.content {
        match block {
            ContentBlock::Text(text) => output.add_text(text.text),
            ContentBlock::Image(image) => add_file(&mut output, &image.mime_type, &image.data),
            ContentBlock::Audio(audio) => add_file(&mut output, &audio.mime_type, &audio.data),
            ContentBlock::ResourceLink(link) => output.add_text(format!("{}: {}", link.name, link.uri)),
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { text, .. } => output.add_text(text),
                ResourceContents::BlobResourceContents { mime_type, blob, .. } => {
                    add_file(&mut output, &mime_type.unwrap_or_default(), &blob)
                }
                _ => output.add_text(UNREAD),
            },
            _ => output.add_text(UNREAD),
        }
    }
    output
}

const UNREAD: &str = "[A part of the result could not be read.]";

fn add_file(output: &mut ToolOutput, mime_type: &str, base64: &str) {
    let bytes = BASE64_STANDARD.decode(base64.replace(['\r', '\n'], "")).unwrap_or_default();
    if output.add_file(mime_type, &bytes, "").is_err() {
        output.add_text(UNREAD);
    }
}
