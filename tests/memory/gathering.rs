//! However long a turn goes on, what it holds stays near the gather limit.

use allocation_counter::measure;
use lbstream::*;

use crate::support::{Templates, drain, filled, framed};

const GATHER_LIMIT: usize = 100_000;
const REPEATS: usize = 100;

fn assert_bounded<E: Model>(dialect: Dialect, input: &[u8], what: &str) {
    let mut kept = None;
    let counts = measure(|| {
        let decoder = kept.insert(Decoder::<E>::new(dialect));
        decoder.set_gather_limit(GATHER_LIMIT);
        drain(decoder, input);
    });
    assert!(counts.bytes_current < 6 * GATHER_LIMIT as i64, "{dialect} holds {} bytes: {what}", counts.bytes_current);
}

/// `frames`, again and again, with `#` counting up.
fn repeated(frame: &str) -> Vec<u8> {
    let frame = filled(frame, 30, &"x".repeat(8000));
    (0..REPEATS).flat_map(|n| framed(&frame.replace('#', &n.to_string()))).collect()
}

#[test]
fn any_frame_may_be_repeated() {
    for templates in Templates::all() {
        for template in &templates.tried {
            let input = [templates.opening.clone(), repeated(&template.replace('~', "#~"))].concat();
            assert_bounded::<ConversationStreamEvent>(templates.dialect, &input, template);
        }
    }
}

fn fragment(members: &str) -> String {
    format!(r#"{{"choices":[{{"delta":{{"tool_calls":[{{{members}}}]}}}}]}}"#)
}

#[test]
fn ids_that_come_late_are_counted() {
    let starts = repeated(&fragment(r#""index":#,"function":{"name":"f"}"#));
    let ids = repeated(&fragment(r##""index":#,"id":"#~""##));
    assert_bounded::<AgentEvent>(Dialect::OpenaiChat, &[starts, ids].concat(), "late ids");

    let item = |step, id| {
        let item = format!(r#"{{"type":"shell_call","call_id":"{id}"}}"#);
        repeated(&format!(r#"{{"type":"response.output_item.{step}","output_index":#,"item":{item}}}"#))
    };
    assert_bounded::<AgentEvent>(
        Dialect::OpenaiResponses,
        &[item("added", "#"), item("done", "#~")].concat(),
        "new ids",
    );
}

#[test]
fn the_fragments_of_an_oversized_call_are_not_kept() {
    let start = framed(&fragment(r#""index":0,"function":{"name":"f"}"#));
    let id = framed(&fragment(&format!(r#""index":0,"id":"{}""#, "x".repeat(70_000))));
    let arguments = repeated(&fragment(r#""index":0,"function":{"arguments":"~"}"#));
    assert_bounded::<AgentEvent>(Dialect::OpenaiChat, &[start, id, arguments].concat(), "an oversized call");
}
