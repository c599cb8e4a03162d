//! The items that answer the calls and the questions of a turn.

use crate::error::Error;
use crate::field::Json;
use crate::history::call::KeptQuestion;
use crate::history::file::{FileKind, MessageFile};
use crate::history::format::turn::AnsweredCall;
use crate::history::part::ToolOutput;
use crate::json::write::{Draft, ObjectWriter, objects};

/// Whether `answer` approves; `None` if it says neither yes nor no. No answer is a no.
pub(in crate::history) fn approval_in(answer: &Json) -> Option<bool> {
    if answer.is_empty() { Some(false) } else { ObjectWriter::parse(answer).ok()?.json_at("approved").parse().ok() }
}

pub(super) fn approval_item(question: &KeptQuestion) -> ObjectWriter<'_> {
    let approve = question.answer.as_ref().and_then(approval_in) == Some(true);
    ObjectWriter::of_type("mcp_approval_response")
        .text("approval_request_id", &question.request.id)
        .json("approve", approve.to_string())
        .text_if_any(
            "reason",
            ObjectWriter::copy_of(question.answer.as_deref().unwrap_or_default(), &[]).text_at("reason"),
        )
}

/// Two types of call take no free text as their result. A call without a name is named by its type.
pub(in crate::history) fn check_result(call_type: &str, result: &ToolOutput) -> Result<(), Error> {
    let expected = match call_type {
        "computer_call" if screenshot(result).is_none() => "a screenshot, or its URL",
        "tool_search_call" if !result.is_error && objects(&result.text()).is_none() => "a JSON array of tools",
        _ => return Ok(()),
    };
    Err(Error::invalid_argument(format!("the result of a `{call_type}` must be {expected}")))
}

/// A computer's call that was never run has no screenshot, and its own output item can say nothing else.
pub(super) fn has_no_form(call_type: &str, result: &ToolOutput) -> bool {
    call_type == "computer_call" && result.is_error && screenshot(result).is_none()
}

fn screenshot(result: &ToolOutput) -> Option<Draft<'_>> {
    let image = result.files().find(|file| file.kind() == FileKind::Image).map(|file| file.address());
    image.or_else(|| {
        Some(result.text()).filter(|url| url.starts_with("data:image/") || url.starts_with("https://")).map(Draft::Text)
    })
}

/// Each type of call has an output item of its own. `sent` is the call's item.
pub(super) fn output_item<'a>(call: &'a AnsweredCall<'a>, sent: &ObjectWriter<'a>) -> Result<ObjectWriter<'a>, Error> {
    let call_type = sent.text_at("type");
    check_result(&call_type, call.result)?;
    let takes_files = matches!(&*call_type, "function_call" | "custom_tool_call" | "computer_call");
    if !takes_files && call.files().next().is_some() {
        return Err(Error::invalid_argument(format!("the result of a `{call_type}` cannot carry a file")));
    }
    let (content, is_error) = (call.result.text(), call.result.is_error);
    let item = ObjectWriter::new().text("type", format!("{call_type}_output")).text("call_id", &call.id);
    let item = item.json("caller", sent.json_at("caller"));
    Ok(match &*call_type {
        "apply_patch_call" => {
            item.text("status", if is_error { "failed" } else { "completed" }).text("output", content)
        }
        "computer_call" => {
            let image = screenshot(call.result).unwrap_or(Draft::Text(content));
            let checks =
                if call.result.acknowledges_safety_checks { sent.json_at("pending_safety_checks") } else { "" };
            item.object("output", ObjectWriter::of_type("computer_screenshot").with("image_url", image))
                .json("acknowledged_safety_checks", checks)
        }
        "shell_call" => {
            let (stdout, stderr, exit_code) =
                if is_error { ("".into(), content, "1") } else { (content, "".into(), "0") };
            let outcome = ObjectWriter::of_type("exit").json("exit_code", exit_code);
            let output = ObjectWriter::new().text("stdout", stdout).text("stderr", stderr);
            item.list("output", [output.object("outcome", outcome)])
        }
        "tool_search_call" => {
            let tools =
                if objects(&content).is_some() { Json::from_valid(content.trim()).into() } else { String::from("[]") };
            item.text("type", "tool_search_output").text("execution", "client").json("tools", tools)
        }
        // `local_shell_call` too: OpenAI's types say `id` for its output, but its clients send `call_id`.
        _ => item.with("output", plain_output(call)),
    })
}

fn plain_output<'a>(call: &'a AnsweredCall<'a>) -> Draft<'a> {
    let Some(parts) = call.parts_with_files() else { return Draft::Text(call.marked_result()) };
    let text_part = |text: &'a str| ObjectWriter::of_type("input_text").text("text", text);
    let parts = parts.filter_map(|part| part.text().map(|text| text_part(text)).or_else(|| part.file().map(file_part)));
    Draft::list(call.result.is_error.then(|| text_part("Error:")).into_iter().chain(parts))
}

pub(super) fn file_part(file: &MessageFile) -> ObjectWriter<'_> {
    match file.kind() {
        FileKind::Image => {
            ObjectWriter::of_type("input_image").with("image_url", file.address()).text("detail", "auto")
        }
        FileKind::Audio => ObjectWriter::of_type("input_audio").with("audio_url", file.address()),
        _ if !file.has_bytes() => ObjectWriter::of_type("input_file").text("file_url", &file.url),
        _ => ObjectWriter::of_type("input_file")
            .text("filename", file.name_or_made_up())
            .with("file_data", file.address()),
    }
}
