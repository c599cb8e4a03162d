//! Reads a request of Responses.

use crate::error::Error;
use crate::field::{Json, Text};
use crate::history::file::MessageFile;
use crate::history::format::import::{Import, bad_value, each, each_of, output_of, parts_of, text_part, unknown_role};
use crate::history::format::openai::read::{audio_type, file_data, tool_choice};
use crate::history::format::turn::plain_name;
use crate::history::part::{Part, joined_text};
use crate::history::tools::Declared;
use crate::json::value::Object;
use crate::json::write::ObjectWriter;

pub(crate) fn request(body: &Object, import: &mut Import) -> Result<(), Error> {
    import.instruct(&parts_of(body.get("instructions"), part)?);
    let has_stored_calls = body.has("previous_response_id") || body.has("conversation");
    let input = body.get("input");
    if input.is_string() {
        import.user_message(parts_of(input, part)?, Json::default());
    } else if input.is_present() || !(has_stored_calls || body.has("prompt")) {
        each(body, "input", |sent| item(sent, has_stored_calls, import))?;
    }
    each_of(body.get("tools").list()?, "tools", |tool| {
        if tool.str("type") == "function" {
            return import.tool(tool, tool.get("parameters").raw(), Some(tool));
        }
        import.provider_tool(tool.value().json());
        if tool.str("type") == "namespace" {
            return each_of(tool.get("tools").list()?, "tools", |inner| stand_in(inner, Some(tool), import));
        }
        stand_in(tool, None, import)
    })?;
    import.thinking(&body.get("reasoning").object_or_empty().str("effort"), None);
    import.sampling(["max_output_tokens", "temperature", "top_p", "stop"].map(|key| body.get(key)))?;
    import.output_schema(body.object("text")?.object("format")?.get("schema").raw());
    tool_choice(body, body.get("tool_choice"), import)
}

const FREE_TEXT_SCHEMA: &str = r#"{"type":"object","properties":{"input":{"type":"string","description":"The tool's whole input, as plain text"}},"required":["input"]}"#;

fn stand_in(tool: &Object, group: Option<&Object>, import: &mut Import) -> Result<(), Error> {
    let (schema, takes_free_text) = match &*tool.str("type") {
        "function" => (tool.get("parameters").raw(), false),
        "custom" => (FREE_TEXT_SCHEMA, true),
        _ => return Ok(()),
    };
    let mut description = tool.str("description").into_owned();
    let format = tool.object("format")?;
    if format.has("definition") {
        description +=
            &format!("\n\nThe input must follow this {} grammar:\n{}", format.str("syntax"), format.str("definition"));
    }
    let (name, namespace) = (tool.text("name"), group.map(|group| group.text("name")).unwrap_or_default());
    import.stand_in(flat_name(&namespace, &name), &description, schema, Declared { name, namespace, takes_free_text })
}

/// The one name that a tool has in the formats without namespaces. It depends on no other tool.
fn flat_name(namespace: &str, name: &Text) -> Text {
    const LONGEST_STEM: usize = 55;
    if namespace.is_empty() {
        return name.clone();
    }
    let joined = format!("{}__{name}", namespace.trim_end_matches('_'));
    let plain = plain_name(&joined);
    if plain == joined {
        return joined.into();
    }
    format!("{}_{:08x}", &plain[..plain.len().min(LONGEST_STEM)], crc32fast::hash(joined.as_bytes())).into()
}

fn item(sent: &Object, has_stored_calls: bool, import: &mut Import) -> Result<(), Error> {
    let (kind, call_id) = (sent.str("type"), sent.text("call_id"));
    match &*kind {
        "" if sent.has("id") && !sent.has("role") => model_item(sent, "item_reference", import)?,
        "" | "message" => message(sent, import)?,
        // A server's own tool has its output among the model's items.
        _ if !kind.ends_with("_output") || (kind != "function_call_output" && !import.awaits(&call_id)) => {
            model_item(sent, &kind, import)?;
        }
        _ if has_stored_calls && !import.awaits(&call_id) => {
            import.user_message(vec![Part::Foreign((*kind).into())], sent.value().json());
        }
        _ if call_id.is_empty() => return Err(bad_value("the result has no `call_id`")),
        _ => {
            let has_parts = matches!(&*kind, "function_call_output" | "custom_tool_call_output");
            let parts = if has_parts { parts_of(sent.get("output"), part)? } else { Vec::new() };
            import.result(call_id, Text::default(), output_of(parts, false))?;
            import.keep_with_turn(sent.value().json());
        }
    }
    Ok(())
}

fn message(sent: &Object, import: &mut Import) -> Result<(), Error> {
    let parts = parts_of(sent.get("content"), part)?;
    match &*sent.str("role") {
        "system" | "developer" => import.system_message(parts, sent),
        "user" => import.user_message(parts, sent.value().json()),
        "assistant" => {
            import.model_message(sent);
            import.model_part(Part::Text(joined_text(&parts, "").as_ref().into()));
        }
        role => return Err(unknown_role(role)),
    }
    Ok(())
}

fn model_item(sent: &Object, kind: &str, import: &mut Import) -> Result<(), Error> {
    import.model_message(sent);
    let name = || flat_name(&sent.str("namespace"), &sent.text("name"));
    match kind {
        "function_call" => import.call(sent.text("call_id"), name(), sent.get("arguments"))?,
        "custom_tool_call" => {
            import.call_with(
                sent.text("call_id"),
                name(),
                ObjectWriter::new().text("input", sent.str("input")).finish(),
            )?;
        }
        "reasoning" => {
            import.signature(sent.get("encrypted_content"));
            let pieces = sent.get("summary").or(sent.get("content")).objects()?;
            import.model_part(Part::Reasoning(
                pieces.iter().map(|piece| piece.str("text")).collect::<Vec<_>>().join("\n\n").into(),
            ));
        }
        "compaction" | "item_reference" => import.model_part(Part::Foreign(kind.into())),
        _ if kind.ends_with("_call") && sent.has("call_id") => import.native_call(sent.text("call_id")),
        _ => {}
    }
    Ok(())
}

fn part(sent: &Object) -> Result<Option<Part>, Error> {
    let audio = sent.object("input_audio")?;
    let file = match &*sent.str("type") {
        "" => return Err(bad_value("the part has no `type`")),
        "input_text" | "output_text" | "text" => return Ok(text_part(sent.get("text"))),
        "input_image" if sent.has("image_url") => MessageFile::at("image/*", &sent.str("image_url")),
        "input_audio" if sent.has("audio_url") => MessageFile::at("audio/*", &sent.str("audio_url")),
        "input_audio" => MessageFile::of_base64(&audio_type(&audio.str("format")), &audio.str("data")),
        "input_file" if sent.has("file_data") || sent.has("file_url") => {
            file_data(&sent.get("file_data").or(sent.get("file_url")).str())
        }
        "input_image" | "input_file" => return Ok(Some(Part::Foreign("file_id".into()))),
        other => return Ok(Some(Part::Foreign(other.into()))),
    };
    Ok(Some(Part::File(file.named(sent.text("filename")))))
}
