//! OpenAI Responses.

use std::collections::HashSet;

use super::outline::{AnsweredCall, AnsweredTurn, Message, Outline, data_url, named, user_message};
use crate::error::Error;
use crate::field::{Json, Text};
use crate::history::conversation::{CallResult, Tool, UserPart};
use crate::json::write::{ObjectWriter, objects};

pub(super) fn request<'a>(
    outline: &'a Outline<'a>,
    settings: &mut ObjectWriter<'a>,
) -> Result<ObjectWriter<'a>, Error> {
    let is_stored = settings.json_at("store") != "false";
    let mut input = Vec::new();
    for (_, message) in &outline.messages {
        match message {
            Message::User(parts) => input.push(user_message(message_of("user"), parts, user_part)),
            Message::Model(turn) => {
                let (mut items, call_types) = native_items(turn).unwrap_or_else(|| neutral_items(turn));
                if !is_stored {
                    drop_stored_reasoning(&mut items);
                }
                input.append(&mut items);
                for (call, call_type) in turn.calls.iter().zip(&call_types) {
                    input.push(output_item(call, call_type)?);
                }
                input.extend(turn.answers.iter().map(approval_item));
            }
        }
    }
    Ok(ObjectWriter::new()
        .text_if_any("model", outline.model)
        .json("stream", "true")
        .text_if_any("instructions", outline.instructions)
        .list_if_any("tools", outline.all_tools(function_tool))
        .list("input", input))
}

/// Whether `answer` approves; `None` if it says neither yes nor no. No answer is a no.
pub(in crate::history) fn approval_in(answer: &Json) -> Option<bool> {
    if answer.is_empty() { Some(false) } else { ObjectWriter::parse(answer).ok()?.json_at("approved").parse().ok() }
}

fn function_tool<'a>(tool: &'a Tool) -> ObjectWriter<'a> {
    // Strict is the default here, and would make every optional argument a required one.
    named(ObjectWriter::of_type("function"), tool).json("parameters", &tool.schema).json("strict", "false")
}

fn message_of<'a>(role: &'a str) -> ObjectWriter<'a> {
    ObjectWriter::of_type("message").text("role", role)
}

fn user_part<'a>(part: &'a UserPart) -> ObjectWriter<'a> {
    match part {
        UserPart::Text(text) => ObjectWriter::of_type("input_text").text("text", text),
        UserPart::Image { mime_type, base64 } => {
            ObjectWriter::of_type("input_image").text("image_url", data_url(mime_type, base64)).text("detail", "auto")
        }
    }
}

/// The turn's items, and the type of each call's item.
fn native_items<'a>(turn: &'a AnsweredTurn<'a>) -> Option<(Vec<ObjectWriter<'a>>, Vec<Text>)> {
    let mut items = objects(turn.native?)?;
    // A hosted shell's calls look like the program's, but were not offered.
    let offered: HashSet<&str> = turn.calls.iter().map(|call| call.sent_id).collect();
    let is_call = |item: &ObjectWriter| match &*item.text_at("type") {
        "function_call" => true,
        other => other.ends_with("_call") && item.has("call_id") && offered.contains(&*item.text_at("call_id")),
    };
    let mut call_types = Vec::new();
    for (item, call) in turn.pair(&mut items, &is_call)? {
        item.set_text("call_id", &call.id);
        call_types.push(Text::from(&*item.text_at("type")));
    }
    Some((items, call_types))
}

fn neutral_items<'a>(turn: &'a AnsweredTurn<'a>) -> (Vec<ObjectWriter<'a>>, Vec<Text>) {
    let mut items = Vec::new();
    if !turn.text.is_empty() {
        items.push(message_of("assistant").text("content", turn.text));
    }
    for call in &turn.calls {
        let item = ObjectWriter::of_type("function_call").text("call_id", &call.id).text("name", call.name);
        items.push(item.text("arguments", call.arguments()));
    }
    (items, vec!["function_call".into(); turn.calls.len()])
}

/// Reasoning that is only an id cannot be looked up if nothing is stored. It goes, and so do the
/// ids by which the items after it would ask for it.
fn drop_stored_reasoning(items: &mut Vec<ObjectWriter>) {
    let count = items.len();
    let has_content = |item: &ObjectWriter| item.objects_at("content").is_some_and(|content| !content.is_empty());
    items.retain(|item| item.text_at("type") != "reasoning" || item.has("encrypted_content") || has_content(item));
    if items.len() == count {
        return;
    }
    for item in items {
        if matches!(&*item.text_at("type"), "message" | "function_call" | "custom_tool_call") {
            item.remove("id");
        }
    }
}

/// Two types of call take no free text as their result. A call without a name is named by its type.
pub(in crate::history) fn check_result(call_type: &str, result: &CallResult) -> Result<(), Error> {
    let is_url = result.content.starts_with("data:image/") || result.content.starts_with("https://");
    let expected = match call_type {
        "computer_call" if !is_url => "the URL of a screenshot",
        "tool_search_call" if !result.is_error && objects(&result.content).is_none() => "a JSON array of tools",
        _ => return Ok(()),
    };
    Err(Error::invalid_argument(format!("the result of a `{call_type}` must be {expected}")))
}

/// Each type of call has an output item of its own.
fn output_item<'a>(call: &'a AnsweredCall<'a>, call_type: &str) -> Result<ObjectWriter<'a>, Error> {
    check_result(call_type, call.result)?;
    let (content, is_error) = (call.result.content.as_str(), call.result.is_error);
    let item = ObjectWriter::new().text("type", format!("{call_type}_output")).text("call_id", &call.id);
    Ok(match call_type {
        "apply_patch_call" => {
            item.text("status", if is_error { "failed" } else { "completed" }).text("output", content)
        }
        "computer_call" => {
            item.object("output", ObjectWriter::of_type("computer_screenshot").text("image_url", content))
        }
        "shell_call" => {
            let (stdout, stderr, exit_code) = if is_error { ("", content, "1") } else { (content, "", "0") };
            let outcome = ObjectWriter::of_type("exit").json("exit_code", exit_code);
            let output = ObjectWriter::new().text("stdout", stdout).text("stderr", stderr);
            item.list("output", [output.object("outcome", outcome)])
        }
        "tool_search_call" => item
            .text("type", "tool_search_output")
            .text("execution", "client")
            .list("tools", objects(content).unwrap_or_default()),
        // `local_shell_call` too: OpenAI's types say `id` for its output, but its clients send `call_id`.
        _ => item.text("output", call.marked_result()),
    })
}

fn approval_item<'a>((id, answer): &'a (&'a str, &'a Json)) -> ObjectWriter<'a> {
    let approve = approval_in(answer) == Some(true);
    ObjectWriter::of_type("mcp_approval_response").text("approval_request_id", *id).json("approve", approve.to_string())
}
