//! Reads a request of Chat Completions.

use crate::error::Error;
use crate::field::Text;
use crate::history::file::MessageFile;
use crate::history::format::import::{Import, bad_value, each, each_of, output_of, parts_of, text_part, unknown_role};
use crate::history::options::ToolChoice;
use crate::history::part::Part;
use crate::json::value::{Object, Value};

pub(crate) fn request(body: &Object, import: &mut Import) -> Result<(), Error> {
    each(body, "messages", |sent| message(sent, parts_in, import))?;
    tools(body, import)?;
    each_of(body.get("functions").list()?, "functions", |it| import.tool(it, it.get("parameters").raw(), None))?;
    let limit = body.get("max_completion_tokens").or(body.get("max_tokens"));
    import.sampling([limit, body.get("temperature"), body.get("top_p"), body.get("stop")])?;
    import.output_schema(body.object("response_format")?.object("json_schema")?.get("schema").raw());
    let reasoning = body.get("reasoning").object_or_empty();
    import.thinking(&body.get("reasoning_effort").or(reasoning.get("effort")).str(), Some(reasoning.get("max_tokens")));
    tool_choice(body, body.get("tool_choice").or(body.get("function_call")), import)
}

/// Ollama defines its tools in this way too.
pub(crate) fn tools(body: &Object, import: &mut Import) -> Result<(), Error> {
    each_of(body.get("tools").list()?, "tools", |tool| {
        let function = tool.object("function")?;
        if tool.has("function") {
            return import.tool(&function, function.get("parameters").raw(), Some(tool));
        }
        import.provider_tool(tool.value().json());
        Ok(())
    })
}

/// Responses has nearly the same, with one level less.
pub(crate) fn tool_choice(body: &Object, choice: Value, import: &mut Import) -> Result<(), Error> {
    import.options().has_single_calls = body.get("parallel_tool_calls").raw() == "false";
    let name_of = |tool: &Object| tool.get("function").object_or_empty().get("name").or(tool.get("name")).text();
    let object = choice.object_or_empty();
    let allowed = object.get("allowed_tools").or(choice).object_or_empty();
    let allowed_names = || allowed.get("tools").objects().map(|tools| tools.iter().map(name_of).collect());
    match &*choice.str() {
        "none" => import.options().tool_choice = ToolChoice::None,
        "required" | "any" => import.require_call(Vec::new()),
        _ if allowed.str("mode") == "required" => import.require_call(allowed_names()?),
        _ if allowed.str("mode") == "auto" => import.allow_only(allowed_names()?),
        _ if !name_of(&object).is_empty() => import.require_call(vec![name_of(&object)]),
        _ => {}
    }
    Ok(())
}

/// Ollama's messages differ only in how they hold their parts.
pub(crate) fn message(
    sent: &Object,
    parts_in: fn(&Object) -> Result<Vec<Part>, Error>,
    import: &mut Import,
) -> Result<(), Error> {
    let parts = parts_in(sent)?;
    match &*sent.str("role") {
        "system" | "developer" => import.system_message(parts, sent),
        "user" => import.user_message(parts, sent.value().json()),
        "tool" | "function" => {
            let (id, name) = (sent.text("tool_call_id"), sent.get("tool_name").or(sent.get("name")).text());
            import.result(id, name, output_of(parts, false))?;
            import.keep_with_turn(sent.value().json());
        }
        "assistant" => {
            import.model_message(sent);
            let reasoning = sent.get("reasoning_content").or(sent.get("reasoning")).or(sent.get("thinking"));
            import.model_part(Part::Reasoning(reasoning.text()));
            parts.into_iter().filter(|part| !matches!(part, Part::Foreign(_))).for_each(|part| import.model_part(part));
            calls(sent, import)?;
        }
        role => return Err(unknown_role(role)),
    }
    Ok(())
}

fn calls(message: &Object, import: &mut Import) -> Result<(), Error> {
    if message.has("function_call") {
        let function = message.object("function_call")?;
        import.call(Text::default(), function.text("name"), function.get("arguments"))?;
    }
    each_of(message.get("tool_calls").list()?, "tool_calls", |call| {
        let function = call.object("function")?;
        if call.has("function") {
            return import.call(call.text("id"), function.text("name"), function.get("arguments"));
        }
        import.native_call(
            Some(call.text("id")).filter(|id| !id.is_empty()).ok_or_else(|| bad_value("the call has no `function`"))?,
        );
        Ok(())
    })
}

fn parts_in(message: &Object) -> Result<Vec<Part>, Error> {
    parts_of(message.get("content"), part)
}

fn part(sent: &Object) -> Result<Option<Part>, Error> {
    let (image, audio, file) = (sent.get("image_url"), sent.object("input_audio")?, sent.object("file")?);
    let file = match &*sent.str("type") {
        "" => return Err(bad_value("the part has no `type`")),
        "text" => return Ok(text_part(sent.get("text"))),
        "image_url" => MessageFile::at("image/*", &image.object_or_empty().get("url").or(image).str()),
        "input_audio" => MessageFile::of_base64(&audio_type(&audio.str("format")), &audio.str("data")),
        "file" if file.has("file_data") => file_data(&file.str("file_data")).named(file.text("filename")),
        "file" => return Ok(Some(Part::Foreign("file_id".into()))),
        other => return Ok(Some(Part::Foreign(other.into()))),
    };
    Ok(Some(Part::File(file)))
}

pub(crate) fn audio_type(format: &str) -> String {
    format!("audio/{}", if format == "mp3" { "mpeg" } else { format })
}

/// A URL, or else bare base64.
pub(crate) fn file_data(data: &str) -> MessageFile {
    if data.contains(':') {
        MessageFile::at("application/pdf", data)
    } else {
        MessageFile::of_base64("application/pdf", data)
    }
}
