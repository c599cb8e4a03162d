//! What a Rust name becomes in C and in C++.

use std::collections::HashMap;

/// The C name of each Rust type.
pub type CNames = HashMap<String, String>;

/// `FooBar` and `FooBarHandle` become `lb_foo_bar_t`. `cbindgen.toml` lists the exceptions.
pub fn c_type(rust_name: &str) -> String {
    format!("lb_{}_t", snake_case(rust_name.strip_suffix("Handle").unwrap_or(rust_name)))
}

/// `Tool` of `lb_step_kind_t` becomes `LB_STEP_TOOL`.
pub fn c_enumerator(c_type: &str, variant: &str) -> String {
    let prefix = match c_type {
        "lb_stream_status_t" => "lb_stream",
        "lb_conversation_stream_event_type_t" => "lb_conversation_event",
        _ => c_type.trim_end_matches("_t").trim_end_matches("_kind"),
    };
    format!("{prefix}_{}", snake_case(variant)).to_uppercase()
}

pub fn cpp_type(rust_name: &str) -> &str {
    match rust_name {
        "AgentEventView" => "AgentEvent",
        "ConversationStreamEventView" => "ConversationStreamEvent",
        "SubagentView" => "SubagentPayload",
        "ErrorKind" => "StreamErrorKind",
        _ => rust_name,
    }
}

pub fn cpp_enumerator(rust_type: &str, variant: &str) -> String {
    match rust_type {
        // As the official SDK spells them.
        "Language" => snake_case(variant).to_uppercase(),
        _ => variant.to_owned(),
    }
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}
