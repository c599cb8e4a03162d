//! OpenAI Responses.

use std::collections::HashSet;

use super::source::{AnsweredCall, AnsweredTurn, Message, Source, data_url, named, user_message};
use crate::error::Error;
use crate::field::{Json, Text};
use crate::history::conversation::{Output, Part, Tool};
use crate::history::object::{Object, objects};

pub(super) fn request(source: &mut Source) -> Result<Object, Error> {
    let is_stored = source.settings.get("store") != Some("false");
    let mut input = Vec::new();
    for (_, message) in &source.messages {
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
    Ok(Object::new()
        .with_text_if_any("model", source.model)
        .with_json("stream", "true")
        .with_text_if_any("instructions", source.instructions)
        .with_list_if_any("tools", &source.all_tools(function_tool))
        .with_list("input", &input))
}

/// Whether `answer` approves; `None` if it says neither yes nor no. No answer is a no.
pub(in crate::history) fn approval_in(answer: &Json) -> Option<bool> {
    if answer.is_empty() { Some(false) } else { Object::parse(answer).ok()?.get("approved")?.parse().ok() }
}

fn function_tool(tool: &Tool) -> Object {
    // Strict is the default here, and would make every optional argument a required one.
    named(Object::of_type("function"), tool).with_json("parameters", &tool.schema).with_json("strict", "false")
}

fn message_of(role: &str) -> Object {
    Object::of_type("message").with_text("role", role)
}

fn user_part(part: &Part) -> Object {
    match part {
        Part::Text(text) => Object::of_type("input_text").with_text("text", text),
        Part::Image { mime_type, base64 } => Object::of_type("input_image")
            .with_text("image_url", &data_url(mime_type, base64))
            .with_text("detail", "auto"),
    }
}

/// The turn's items, and the type of each call's item.
fn native_items(turn: &AnsweredTurn) -> Option<(Vec<Object>, Vec<Text>)> {
    let mut items = objects(turn.native?)?;
    // A hosted shell's calls look like the program's, but were not offered.
    let offered: HashSet<Text> = turn.calls.iter().map(|call| call.sent_id.into()).collect();
    let is_call = |item: &Object| match item.text("type").as_str() {
        "function_call" => true,
        other => other.ends_with("_call") && item.get("call_id").is_some() && offered.contains(&item.text("call_id")),
    };
    let mut call_types = Vec::new();
    for (item, call) in turn.pair(&mut items, &is_call)? {
        item.set_text("call_id", &call.id);
        call_types.push(item.text("type"));
    }
    Some((items, call_types))
}

fn neutral_items(turn: &AnsweredTurn) -> (Vec<Object>, Vec<Text>) {
    let mut items = Vec::new();
    if !turn.text.is_empty() {
        items.push(message_of("assistant").with_text("content", turn.text));
    }
    for call in &turn.calls {
        let item = Object::of_type("function_call").with_text("call_id", &call.id).with_text("name", call.name);
        items.push(item.with_text("arguments", &call.arguments()));
    }
    (items, vec!["function_call".into(); turn.calls.len()])
}

/// Reasoning that is only an id cannot be looked up if nothing is stored. It goes, and so do the
/// ids by which the items after it would ask for it.
fn drop_stored_reasoning(items: &mut Vec<Object>) {
    let count = items.len();
    let has_content = |item: &Object| item.objects("content").is_some_and(|content| !content.is_empty());
    items.retain(|item| {
        item.text("type") != "reasoning" || item.get("encrypted_content").is_some() || has_content(item)
    });
    if items.len() == count {
        return;
    }
    for item in items {
        if matches!(item.text("type").as_str(), "message" | "function_call" | "custom_tool_call") {
            item.remove("id");
        }
    }
}

/// Two types of call take no free text as their result. A call without a name is named by its type.
pub(in crate::history) fn check_result(call_type: &str, result: &Output) -> Result<(), Error> {
    let is_url = result.content.starts_with("data:image/") || result.content.starts_with("https://");
    let expected = match call_type {
        "computer_call" if !is_url => "the URL of a screenshot",
        "tool_search_call" if !result.is_error && objects(&result.content).is_none() => "a JSON array of tools",
        _ => return Ok(()),
    };
    Err(Error::invalid_argument(format!("the result of a `{call_type}` must be {expected}")))
}

/// Each type of call has an output item of its own.
fn output_item(call: &AnsweredCall, call_type: &str) -> Result<Object, Error> {
    check_result(call_type, call.result)?;
    let (content, is_error) = (call.result.content.as_str(), call.result.is_error);
    let item = Object::of_type(&format!("{call_type}_output")).with_text("call_id", &call.id);
    Ok(match call_type {
        "apply_patch_call" => {
            item.with_text("status", if is_error { "failed" } else { "completed" }).with_text("output", content)
        }
        "computer_call" => {
            item.with_object("output", Object::of_type("computer_screenshot").with_text("image_url", content))
        }
        "shell_call" => {
            let (stdout, stderr, exit_code) = if is_error { ("", content, "1") } else { (content, "", "0") };
            let outcome = Object::of_type("exit").with_json("exit_code", exit_code);
            let output = Object::new().with_text("stdout", stdout).with_text("stderr", stderr);
            item.with_list("output", &[output.with_object("outcome", outcome)])
        }
        "tool_search_call" => item
            .with_text("type", "tool_search_output")
            .with_text("execution", "client")
            .with_list("tools", &objects(content).unwrap_or_default()),
        // `local_shell_call` too: OpenAI's types say `id` for its output, but its clients send `call_id`.
        _ => item.with_text("output", &call.marked_result()),
    })
}

fn approval_item((id, answer): &(&str, &Json)) -> Object {
    let approve = approval_in(answer) == Some(true);
    Object::of_type("mcp_approval_response")
        .with_text("approval_request_id", id)
        .with_json("approve", &approve.to_string())
}
