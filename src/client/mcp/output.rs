//! A call's arguments and its result, between our types and those of `rmcp`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, ResourceContents};

use crate::history::ToolOutput;
use crate::secrets::Secrets;

/// The error is for the model. An integer that does not fit 64 bits would reach the server as another number.
pub(super) fn arguments_of(input: &str) -> Result<JsonObject, &'static str> {
    if has_huge_integer(input) {
        return Err("A number in the arguments is too large to be passed on exactly.");
    }
    serde_json::from_str(input).map_err(|_| "The arguments must be a JSON object.")
}

fn has_huge_integer(json: &str) -> bool {
    let without_escapes = json.replace("\\\\", "").replace("\\\"", "");
    let outside_strings = without_escapes.split('"').step_by(2);
    let words = outside_strings.flat_map(|part| part.split(|it: char| it.is_whitespace() || ",:[]{}".contains(it)));
    let mut integers =
        words.filter(|word| !word.is_empty() && word.bytes().all(|it| it.is_ascii_digit() || it == b'-'));
    integers.any(|digits| digits.parse::<i64>().is_err() && digits.parse::<u64>().is_err())
}

pub(super) fn output_of(result: CallToolResult, secrets: &Secrets) -> ToolOutput {
    let mut output = ToolOutput::new(result.is_error == Some(true));
    for block in result.content {
        match block {
            ContentBlock::Text(text) => output.add_text(secrets.hide_in_bytes(text.text.as_bytes())),
            ContentBlock::Image(image) => add_file(&mut output, &image.mime_type, &image.data),
            ContentBlock::Audio(audio) => add_file(&mut output, &audio.mime_type, &audio.data),
            ContentBlock::ResourceLink(link) => {
                output.add_text(secrets.hide_in_bytes(format!("{}: {}", link.name, link.uri).as_bytes()))
            }
            ContentBlock::Resource(embedded) => match embedded.resource {
                ResourceContents::TextResourceContents { text, .. } => {
                    output.add_text(secrets.hide_in_bytes(text.as_bytes()))
                }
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
