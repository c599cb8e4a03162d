//! Reads a request of Anthropic Messages.

use crate::error::Error;
use crate::field::Text;
use crate::history::file::MessageFile;
use crate::history::format::import::{
    Import, UserBlock, bad_value, each, each_of, output_of, parts_of, text_part, unknown_role,
};
use crate::history::options::ToolChoice;
use crate::history::part::Part;
use crate::json::value::Object;

pub(crate) fn request(body: &Object, import: &mut Import) -> Result<(), Error> {
    import.instruct(&parts_of(body.get("system"), part).map_err(|error| error.within("system"))?);
    each(body, "messages", |sent| message(sent, import))?;
    each_of(body.get("tools").list()?, "tools", |tool| {
        if tool.has("input_schema") {
            return import.tool(tool, tool.get("input_schema").raw(), Some(tool));
        }
        import.provider_tool(tool.value().json());
        Ok(())
    })?;
    import.sampling(["max_tokens", "temperature", "top_p", "stop_sequences"].map(|key| body.get(key)))?;
    let format = body.object("output_config")?.get("format").or(body.get("output_format"));
    import.output_schema(format.object()?.get("schema").raw());
    let (thinking, config) = (body.get("thinking").object_or_empty(), body.object("output_config")?);
    import.thinking(
        &if thinking.str("type") == "disabled" { thinking.str("type") } else { config.str("effort") },
        Some(thinking.get("budget_tokens")),
    );
    let choice = body.object("tool_choice")?;
    match &*choice.str("type") {
        "none" => import.options().tool_choice = ToolChoice::None,
        "any" | "tool" => import.require_call(vec![choice.text("name")]),
        _ => {}
    }
    import.options().has_single_calls = choice.get("disable_parallel_tool_use").is_true();
    Ok(())
}

fn message(sent: &Object, import: &mut Import) -> Result<(), Error> {
    let content = sent.get("content");
    match &*sent.str("role") {
        "system" => import.system_message(parts_of(content, part)?, sent),
        "user" if content.is_string() => import.user_message(parts_of(content, part)?, sent.value().json()),
        "user" => {
            let mut blocks = Vec::new();
            each(sent, "content", |block| user_block(block).map(|read| blocks.push((block.value().raw(), read))))?;
            import.user_blocks(sent, "content", blocks)?;
        }
        "assistant" => {
            import.model_message(sent);
            if content.is_string() {
                import.model_part(Part::Text(content.text()));
            } else {
                each(sent, "content", |block| model_block(block, import))?;
            }
        }
        role => return Err(unknown_role(role)),
    }
    Ok(())
}

fn type_of(block: &Object) -> Result<Text, Error> {
    Some(block.text("type")).filter(|name| !name.is_empty()).ok_or_else(|| bad_value("the block has no `type`"))
}

fn model_block(block: &Object, import: &mut Import) -> Result<(), Error> {
    import.signature(block.get("signature"));
    match &*type_of(block)? {
        "text" => import.model_part(Part::Text(block.text("text"))),
        "thinking" => import.model_part(Part::Reasoning(block.text("thinking"))),
        "tool_use" => import.call(block.text("id"), block.text("name"), block.get("input"))?,
        "compaction" => import.model_part(Part::Foreign("compaction".into())),
        _ => {}
    }
    Ok(())
}

fn user_block(block: &Object) -> Result<UserBlock, Error> {
    if block.str("type") != "tool_result" {
        return Ok(part(block)?.map_or(UserBlock::Nothing, UserBlock::Part));
    }
    let output = output_of(parts_of(block.get("content"), result_part)?, block.get("is_error").is_true());
    Ok(UserBlock::Result { id: block.text("tool_use_id"), name: Text::default(), output })
}

/// Another model can read a search result or a tool's reference as its JSON.
fn result_part(block: &Object) -> Result<Option<Part>, Error> {
    if matches!(&*block.str("type"), "search_result" | "tool_reference") {
        Ok(text_part(block.value()))
    } else {
        part(block)
    }
}

fn part(block: &Object) -> Result<Option<Part>, Error> {
    let (kind, source) = (type_of(block)?, block.get("source").object_or_empty());
    let file = match (&*kind, &*source.str("type")) {
        ("text", _) => return Ok(text_part(block.get("text"))),
        ("image" | "document", "base64") => MessageFile::of_base64(&source.str("media_type"), &source.str("data")),
        ("image", "url") => MessageFile::at("image/*", &source.str("url")),
        ("document", "url") => MessageFile::at("application/pdf", &source.str("url")),
        ("document", "text") => MessageFile::of_text(&source.str("data")),
        ("image" | "document", other) => {
            return Ok(Some(Part::Foreign(format!("{kind} with a {other} source").into())));
        }
        _ => return Ok(Some(Part::Foreign(kind))),
    };
    Ok(Some(Part::File(file.named(block.text("title")))))
}
