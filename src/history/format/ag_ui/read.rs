//! Reads AG-UI's `RunAgentInput`.

use crate::error::Error;
use crate::field::Text;
use crate::history::file::MessageFile;
use crate::history::format::import::{Import, bad_value, each, each_of, output_of, parts_of, text_part, unknown_role};
use crate::history::part::{Part, ToolOutput};
use crate::json::value::Object;

pub(crate) fn request(body: &Object, import: &mut Import) -> Result<(), Error> {
    each(body, "messages", |sent| message(sent, import))?;
    each_of(body.get("tools").list()?, "tools", |tool| import.tool(tool, tool.get("parameters").raw(), None))?;
    each_of(body.get("context").list()?, "context", |fact| {
        import.instruct(&[Part::Text(format!("{}: {}", fact.str("description"), fact.str("value")).into())]);
        Ok(())
    })?;
    each_of(body.get("resume").list()?, "resume", |answer| resume(answer, import))?;
    import.keep_only_neutral_form(body.text("threadId"));
    Ok(())
}

fn message(sent: &Object, import: &mut Import) -> Result<(), Error> {
    let content = sent.get("content");
    match &*sent.str("role") {
        // Neither is a part of the model's own chat.
        "activity" => {}
        _ if !sent.get("subagentRunId").is_blank() => {}
        "system" | "developer" => import.system_message(parts_of(content, part)?, sent),
        "user" => import.user_message(parts_of(content, part)?, sent.value().json()),
        "tool" => {
            let output = output_of(parts_of(content.or(sent.get("error")), part)?, !sent.get("error").is_blank());
            import.result(sent.text("toolCallId"), Text::default(), output)?;
        }
        "reasoning" => {
            import.model_message(sent);
            import.model_part(Part::Reasoning(content.text()));
            import.signature(sent.get("encryptedValue"));
        }
        "assistant" => {
            import.model_message(sent);
            import.model_part(Part::Text(content.text()));
            each_of(sent.get("toolCalls").list()?, "toolCalls", |call| {
                let function = call.object("function")?;
                import.call(call.text("id"), function.text("name"), function.get("arguments"))
            })?;
        }
        role => return Err(unknown_role(role)),
    }
    Ok(())
}

fn part(sent: &Object) -> Result<Option<Part>, Error> {
    let source = sent.object("source")?;
    let (mime_type, value) = (source.str("mimeType"), source.str("value"));
    Ok(match (&*sent.str("type"), &*source.str("type")) {
        ("", _) => return Err(bad_value("the part has no `type`")),
        ("text", _) => text_part(sent.get("text")),
        (_, "data") => Some(Part::File(MessageFile::of_base64(&mime_type, &value))),
        (kind, "url") if mime_type.is_empty() => Some(Part::File(MessageFile::at(&format!("{kind}/*"), &value))),
        (_, "url") => Some(Part::File(MessageFile::at(&mime_type, &value))),
        (kind, _) => Some(Part::Foreign(kind.into())),
    })
}

/// The interrupt for a run's approval has the id of its call.
fn resume(answer: &Object, import: &mut Import) -> Result<(), Error> {
    let (id, payload) = (answer.text("interruptId"), answer.get("payload"));
    if !import.awaits(&id) {
        return Ok(());
    }
    if answer.str("status") == "resolved" && payload.object_or_empty().get("approved").or(payload).is_true() {
        import.allow_call(id);
        return Ok(());
    }
    import.result(id, Text::default(), ToolOutput::error("The user did not allow this call."))
}
