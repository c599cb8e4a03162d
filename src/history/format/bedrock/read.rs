//! Reads a request of Bedrock's Converse.

use crate::error::Error;
use crate::field::Text;
use crate::history::file::MessageFile;
use crate::history::format::import::{
    Import, UserBlock, bad_value, each, each_of, output_of, parts_of, text_part, unknown_role,
};
use crate::history::format::openai::read::audio_type;
use crate::history::part::Part;
use crate::json::value::Object;

pub(crate) fn request(body: &Object, import: &mut Import) -> Result<(), Error> {
    import.instruct(&parts_of(body.get("system"), part).map_err(|error| error.within("system"))?);
    each(body, "messages", |sent| message(sent, import))?;
    let config = body.object("toolConfig")?;
    each_of(config.get("tools").list()?, "tools", |tool| {
        let spec = tool.object("toolSpec")?;
        if tool.has("toolSpec") {
            return import.tool(&spec, spec.object("inputSchema")?.get("json").raw(), Some(tool));
        }
        import.provider_tool(tool.value().json());
        Ok(())
    })?;
    let choice = config.object("toolChoice")?;
    if choice.has("any") || choice.has("tool") {
        import.require_call(vec![choice.object("tool")?.text("name")]);
    }
    let structure = body.object("outputConfig")?.object("textFormat")?.object("structure")?;
    import.output_schema(&structure.object("jsonSchema")?.str("schema"));
    let inference = body.object("inferenceConfig")?;
    import.sampling(["maxTokens", "temperature", "topP", "stopSequences"].map(|key| inference.get(key)))
}

fn message(sent: &Object, import: &mut Import) -> Result<(), Error> {
    match &*sent.str("role") {
        "system" => import.system_message(parts_of(sent.get("content"), part)?, sent),
        "user" => {
            let mut blocks = Vec::new();
            each(sent, "content", |block| user_block(block).map(|read| blocks.push((block.value().raw(), read))))?;
            import.user_blocks(sent, "content", blocks)?;
        }
        "assistant" => {
            import.model_message(sent);
            each(sent, "content", |block| model_block(block, import))?;
        }
        role => return Err(unknown_role(role)),
    }
    Ok(())
}

fn model_block(block: &Object, import: &mut Import) -> Result<(), Error> {
    let call = block.object("toolUse")?;
    if block.has("toolUse") && call.str("type") != "server_tool_use" {
        return import.call(call.text("toolUseId"), call.text("name"), call.get("input"));
    }
    import.model_part(Part::Reasoning(block.object("reasoningContent")?.object("reasoningText")?.text("text")));
    import.model_part(Part::Text(block.text("text")));
    for cited in block.object("citationsContent")?.get("content").objects()? {
        import.model_part(Part::Text(cited.text("text")));
    }
    Ok(())
}

fn user_block(block: &Object) -> Result<UserBlock, Error> {
    if !block.has("toolResult") {
        return Ok(part(block)?.map_or(UserBlock::Nothing, UserBlock::Part));
    }
    let result = block.object("toolResult")?;
    let output = output_of(parts_of(result.get("content"), part)?, result.str("status") == "error");
    Ok(UserBlock::Result { id: result.text("toolUseId"), name: Text::default(), output })
}

fn part(block: &Object) -> Result<Option<Part>, Error> {
    if block.has("type") {
        return Err(bad_value("a block of this format has no `type`"));
    }
    let guarded = block.object("guardContent")?.object("text")?.get("text");
    let text = block.get("text").or(block.get("json")).or(block.get("searchResult")).or(guarded);
    if text.is_present() || block.has("text") || block.has("json") || block.has("cachePoint") {
        return Ok(text_part(text));
    }
    let Some(kind) = ["image", "document", "audio", "video"].into_iter().find(|&kind| block.has(kind)) else {
        return Ok(block.members().next().map(|(key, _)| Part::Foreign(key.into())));
    };
    let sent = block.object(kind)?;
    let (source, mime_type) = (sent.object("source")?, type_of(kind, &sent.str("format")));
    let file = if source.has("bytes") {
        MessageFile::of_base64(&mime_type, &source.str("bytes"))
    } else if source.has("s3Location") {
        MessageFile::at(&mime_type, &source.object("s3Location")?.str("uri"))
    } else if source.has("text") {
        MessageFile::of_text(&source.str("text"))
    } else {
        return Ok(Some(Part::Foreign(kind.into())));
    };
    Ok(Some(Part::File(file.named(sent.text("name")))))
}

fn type_of(kind: &str, format: &str) -> String {
    match (kind, format) {
        ("audio", _) => audio_type(format),
        ("video", "mov") => "video/quicktime".into(),
        ("document", "txt") => "text/plain".into(),
        ("document", "md") => "text/markdown".into(),
        ("document", "csv" | "html") => format!("text/{format}"),
        ("document", _) => format!("application/{format}"),
        _ => format!("{kind}/{format}"),
    }
}
