//! The options, as each format spells them.

use lbstream::{Dialect, Effort, History, ToolChoice};
use serde_json::{Value, json};

use crate::support::*;

const REFUSED: &str = "refused";
const LEFT_OUT: &str = "left out";

fn with_tool() -> History {
    let mut history = asked("Go.");
    history.add_tool("quote", "", "").unwrap();
    history
}

/// Each of `expected` is "POINTER=JSON", or one of the two words above, in the order of `MODEL_FORMATS`.
fn check(set: impl Fn(&mut History), expected: [&str; 6]) {
    let mut history = with_tool();
    set(&mut history);
    let history = History::from_json(&history.to_json()).unwrap();
    for (&dialect, expected) in MODEL_FORMATS.iter().zip(expected) {
        match expected.split_once('=') {
            Some((pointer, json)) => {
                let body = request(&history, dialect);
                assert_eq!(body.pointer(pointer), Some(&serde_json::from_str(json).unwrap()), "{body}");
            }
            None if expected == LEFT_OUT => assert_eq!(request(&history, dialect), request(&with_tool(), dialect)),
            None => assert!(history.request(dialect, "").unwrap_err().message().contains("cannot carry"), "{dialect}"),
        }
    }
}

#[test]
fn sampling_is_written_as_it_was_set() {
    check(
        |it| it.set_max_tokens(9),
        [
            "/max_tokens=9",
            "/max_completion_tokens=9",
            "/max_output_tokens=9",
            "/generationConfig/maxOutputTokens=9",
            "/options/num_predict=9",
            "/inferenceConfig/maxTokens=9",
        ],
    );
    check(
        |it| it.set_temperature(7.1).unwrap(),
        [
            "/temperature=7.1",
            "/temperature=7.1",
            "/temperature=7.1",
            "/generationConfig/temperature=7.1",
            "/options/temperature=7.1",
            "/inferenceConfig/temperature=7.1",
        ],
    );
    check(
        |it| it.set_top_p(0.3).unwrap(),
        [
            "/top_p=0.3",
            "/top_p=0.3",
            "/top_p=0.3",
            "/generationConfig/topP=0.3",
            "/options/top_p=0.3",
            "/inferenceConfig/topP=0.3",
        ],
    );
    check(
        |it| it.add_stop_sequence("x").unwrap(),
        [
            r#"/stop_sequences=["x"]"#,
            r#"/stop=["x"]"#,
            REFUSED,
            r#"/generationConfig/stopSequences=["x"]"#,
            r#"/options/stop=["x"]"#,
            r#"/inferenceConfig/stopSequences=["x"]"#,
        ],
    );
}

#[test]
fn effort_and_a_budget_are_hints() {
    check(
        |it| it.set_effort(Effort::Low),
        [
            r#"/output_config/effort="low""#,
            r#"/reasoning_effort="low""#,
            r#"/reasoning/effort="low""#,
            r#"/generationConfig/thinkingConfig/thinkingLevel="LOW""#,
            r#"/think="low""#,
            r#"/outputConfig/effort="low""#,
        ],
    );
    check(
        |it| it.set_thinking_budget(5000),
        [
            "/max_tokens=37000",
            LEFT_OUT,
            LEFT_OUT,
            "/generationConfig/thinkingConfig/thinkingBudget=5000",
            LEFT_OUT,
            "/additionalModelRequestFields/thinking/budget_tokens=5000",
        ],
    );
}

#[test]
fn how_tools_are_called_is_said_or_refused() {
    check(
        |it| it.set_tool_choice(ToolChoice::Named, "quote").unwrap(),
        [
            r#"/tool_choice={"type":"tool","name":"quote"}"#,
            r#"/tool_choice/function/name="quote""#,
            r#"/tool_choice/name="quote""#,
            r#"/toolConfig/functionCallingConfig/allowedFunctionNames=["quote"]"#,
            REFUSED,
            r#"/toolConfig/toolChoice/tool/name="quote""#,
        ],
    );
    check(
        |it| it.set_parallel_calls(false),
        [
            "/tool_choice/disable_parallel_tool_use=true",
            "/parallel_tool_calls=false",
            "/parallel_tool_calls=false",
            REFUSED,
            REFUSED,
            REFUSED,
        ],
    );
    check(
        |it| it.set_strict_tools(true),
        [
            "/tools/0/strict=true",
            "/tools/0/function/strict=true",
            "/tools/0/strict=true",
            r#"/toolConfig/functionCallingConfig/mode="VALIDATED""#,
            REFUSED,
            "/toolConfig/tools/0/toolSpec/strict=true",
        ],
    );
    let mut history = with_tool();
    history.set_tool_choice(ToolChoice::None, "").unwrap();
    for dialect in [Dialect::Ollama, Dialect::Bedrock] {
        assert!(!history.request(dialect, "").unwrap().contains("quote"));
    }
}

#[test]
fn a_schema_for_the_answer_has_its_place() {
    check(
        |it| it.set_output_schema(r#"{"a":1}"#).unwrap(),
        [
            "/output_config/format/schema/a=1",
            "/response_format/json_schema/schema/a=1",
            "/text/format/schema/a=1",
            "/generationConfig/responseJsonSchema/a=1",
            "/format/a=1",
            r#"/outputConfig/textFormat/structure/jsonSchema/schema="{\"a\":1}""#,
        ],
    );
}

#[test]
fn cache_marks_follow_a_tool_loop_and_are_never_more_than_four() {
    for (dialect, mark) in [(Dialect::Anthropic, "cache_control"), (Dialect::Bedrock, "cachePoint")] {
        let mut history = with_tool();
        history.set_instructions("Be brief.");
        history.set_caching(true);
        (0..5).for_each(|_| signed_reply(&mut history, dialect, ""));
        let marked: Vec<_> = messages(&history, dialect).iter().map(|it| it.to_string().contains(mark)).collect();
        assert_eq!(marked[7..], [false, true, false, true]);
        assert_eq!(history.request(dialect, "").unwrap().matches(mark).count(), 3);
    }
}

#[test]
fn the_callers_settings_win_at_every_depth() {
    let mut history = with_tool();
    history.set_max_tokens(9);
    history.set_temperature(1.0).unwrap();
    history.set_effort(Effort::High);
    let settings = json!({"generationConfig": {"temperature": null, "thinkingConfig": {"includeThoughts": true}}});
    let body: Value = serde_json::from_str(&history.request(Dialect::Gemini, &settings.to_string()).unwrap()).unwrap();
    let thinking = json!({"includeThoughts": true, "thinkingLevel": "HIGH"});
    assert_eq!(body["generationConfig"], json!({"maxOutputTokens": 9, "thinkingConfig": thinking}));
}

#[test]
fn a_setter_refuses_nonsense_and_changes_nothing() {
    let mut history = with_tool();
    let before = history.to_json();
    assert!(history.set_temperature(f64::NAN).is_err() && history.set_top_p(f64::INFINITY).is_err());
    assert!(history.set_output_schema("{").is_err() && history.set_tool_choice(ToolChoice::Named, "").is_err());
    history.set_max_tokens(9);
    history.clear_options();
    assert_eq!(history.to_json(), before);
}
