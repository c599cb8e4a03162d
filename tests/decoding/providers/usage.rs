//! Counts stay as the source gives them, and the totals mean the same everywhere.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::wire::*;

fn counts(reply: Reply) -> Value {
    let usage = &reply.read().one("turn_end")["usage"];
    let keys = ["input", "output", "cache_read", "cache_write", "reasoning", "total_input", "total_output"];
    keys.iter().map(|key| usage[format!("{key}_tokens")].clone()).collect()
}

#[test]
fn totals_include_cached_and_reasoning_tokens() {
    let chat = json!({
        "prompt_tokens": 100, "completion_tokens": 30,
        "prompt_tokens_details": {"cached_tokens": 60}, "completion_tokens_details": {"reasoning_tokens": 20},
    });
    let anthropic = json!({
        "input_tokens": 35, "output_tokens": 30, "cache_read_input_tokens": 60, "cache_creation_input_tokens": 5,
    });
    let responses = json!({
        "input_tokens": 100, "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 5},
        "output_tokens": 30, "output_tokens_details": {"reasoning_tokens": 20},
    });
    let gemini = json!({
        "promptTokenCount": 90, "toolUsePromptTokenCount": 10, "cachedContentTokenCount": 60,
        "candidatesTokenCount": 10, "thoughtsTokenCount": 20,
    });
    let bedrock =
        json!({"inputTokens": 35, "outputTokens": 30, "cacheReadInputTokens": 60, "cacheWriteInputTokens": 5});
    let ag_ui = json!([
        {"inputTokens": 70, "outputTokens": 5, "cachedInputTokens": 60},
        {"inputTokens": 30, "outputTokens": 25, "cacheWriteInputTokens": 5, "reasoningTokens": 20},
    ]);
    for (dialect, sent, expected) in [
        (Anthropic, anthropic, [35, 30, 60, 5, 0, 100, 30]),
        (OpenaiChat, chat, [100, 30, 60, 0, 20, 100, 30]),
        (OpenaiResponses, responses, [100, 30, 60, 5, 20, 100, 30]),
        (Gemini, gemini, [90, 10, 60, 0, 20, 100, 30]),
        (Ollama, json!({"prompt_eval_count": 100, "eval_count": 30}), [100, 30, 0, 0, 0, 100, 30]),
        (Bedrock, bedrock, [35, 30, 60, 5, 0, 100, 30]),
        (AgUi, ag_ui, [100, 30, 60, 5, 20, 100, 30]),
    ] {
        let reply = Reply::new(dialect).say(&["Rain."]).end_using(sent);
        let usage: Box<Usage> = reply.shown().usage;
        assert_eq!((usage.total_input_tokens, usage.total_output_tokens), (100, 30), "{dialect}");
        assert_eq!(counts(reply), json!(expected), "{dialect}");
    }
}

#[test]
fn chat_servers_put_usage_in_three_places() {
    let usage = json!({"prompt_tokens": 8, "completion_tokens": 3, "num_cached_tokens": 2});
    for chunk in [
        json!({"choices": [], "usage": usage}),
        json!({"choices": [{"delta": {}, "usage": usage}]}),
        json!({"choices": [{"delta": {}}], "x_groq": {"usage": usage}}),
    ] {
        assert_eq!(counts(Reply::new(OpenaiChat).then(&chunk).end()), json!([8, 3, 2, 0, 0, 8, 3]), "{chunk}");
    }
}

#[test]
fn a_zero_does_not_replace_an_earlier_count() {
    let chat = Reply::new(OpenaiChat).then(json!({"choices": [], "usage": {"prompt_tokens": 8}}));
    let anthropic = Reply::new(Anthropic).then(json!({"type": "message_delta", "usage": {"input_tokens": 8}}));
    let expected = json!([8, 3, 0, 0, 0, 8, 3]);
    assert_eq!(counts(chat.end_using(json!({"prompt_tokens": 0, "completion_tokens": 3}))), expected);
    assert_eq!(counts(anthropic.end_using(json!({"input_tokens": 0, "output_tokens": 3}))), expected);
}

#[test]
fn gemini_usage_is_replaced_whole_but_not_by_one_without_counts() {
    let early = Reply::new(Gemini).then(json!({"usageMetadata": {"promptTokenCount": 9, "thoughtsTokenCount": 50}}));
    let reply = early.end_using(json!({"promptTokenCount": 8, "candidatesTokenCount": 3}));
    assert_eq!(
        counts(reply.then(json!({"usageMetadata": {"trafficType": "ON_DEMAND"}}))),
        json!([8, 3, 0, 0, 0, 8, 3])
    );
}

#[test]
fn all_of_anthropics_message_delta_reaches_the_caller() {
    let delta = json!({"stop_sequence": "FIN", "container": {"id": "box7"}, "stop_details": {"category": "cyber"}});
    let usage = json!({"server_tool_use": {"web_search_requests": 2}});
    let run = Reply::new(Anthropic).then(json!({"type": "message_delta", "delta": delta, "usage": usage})).end().read();
    let passed_on = run.each("other", "/data").to_string();
    for word in ["FIN", "box7", "cyber", "web_search_requests"] {
        assert!(passed_on.contains(word), "{word} is not in {passed_on}");
    }
}
