//! Synthetic streams, each at a scale.

pub fn deltas(scale: usize) -> String {
    let delta =
        |n| format!("data:{{\"event\":\"message\",\"data\":{{\"text\":\"word {n}\",\"started_at\":{}}}}}\n\n", n / 14);
    (0..2000 * scale).map(delta).collect()
}

pub fn huge_frame(scale: usize) -> String {
    let text = "row \\\"1\\\"\\n".repeat(10_000 * scale);
    format!("data:{{\"event\":\"node_tool_use_finished\",\"data\":{{\"outputs\":{{\"text\":\"{text}\"}}}}}}\n\n")
}

/// All steps start before any ends, the worst case for pairing them.
pub fn steps(scale: usize) -> String {
    let step = |end, n| format!("data:{{\"event\":\"node_tool_use_{end}\",\"data\":{{\"tool_use_id\":\"{n}\"}}}}\n\n");
    ["started", "finished"].iter().flat_map(|end| (0..500 * scale).map(move |n| step(end, n))).collect()
}

pub fn endless_frame(scale: usize) -> String {
    format!("data:{}", "x".repeat(2_000_000 * scale))
}

/// One frame, and then many of another.
fn one_then_many(first: &str, repeated: &str, scale: usize) -> String {
    format!("{first}\n{}", format!("{repeated}\n").repeat(200 * scale))
}

fn long_value(scale: usize) -> String {
    "x".repeat(10_000 * scale)
}

/// The id stays within its limit at every scale.
pub fn call_id_then_fragments(scale: usize) -> String {
    let chunk = |call: &str| format!(r#"{{"choices":[{{"delta":{{"tool_calls":[{{"index":0,{call}}}]}}}}]}}"#);
    let start = chunk(&format!(r#""id":"{}","function":{{"name":"f"}}"#, "x".repeat(600 * scale)));
    one_then_many(&start, &chunk(r#""function":{"arguments":"word "}"#), scale)
}

pub fn tool_name_then_starts(scale: usize) -> String {
    let start = |name: &str| {
        format!(r#"{{"event":"node_tool_use_started","data":{{"tool_use_id":"a","tool_name":"{name}"}}}}"#)
    };
    one_then_many(&start(&long_value(scale)), &start(""), scale)
}

/// In talos, since Longbridge refuses so long an id.
pub fn chat_id_then_restarts(scale: usize) -> String {
    let start = format!(r#"{{"type":"turn_start","chat_uid":"{}"}}"#, long_value(scale));
    one_then_many(&start, r#"{"type":"stream_restarted"}"#, scale)
}

pub fn empty_outcomes_after(first: &str, scale: usize) -> String {
    let outcome = r#"{"event":"workflow_finished","data":{"status":"succeeded"}}"#;
    one_then_many(&first.replace('~', &long_value(scale)), outcome, scale)
}

pub fn chat_id_then_outcomes(scale: usize) -> String {
    empty_outcomes_after(r#"{"event":"chat_started","data":{"chat_uid":"~"}}"#, scale)
}

pub fn items_then_bad_endings(scale: usize) -> String {
    let item = r#"{"type":"response.output_item.added","item":{"type":"message"}}"#;
    let ending = r#"{"type":"response.completed","response":{"output":0}}"#;
    [item, ending].map(|frame| format!("{frame}\n").repeat(100 * scale)).concat()
}

/// Each marker is cut between two deltas.
pub fn marked_answer(scale: usize) -> String {
    let delta = |text: String| format!("{{\"event\":\"message\",\"data\":{{\"text\":\"{text}\"}}}}\n");
    let sentence = |n| delta(format!("Word {n} [cita")) + &delta(format!("tion {}]. ", n % 50));
    (0..500 * scale).map(sentence).collect()
}

/// Each citation counts characters from the start of the text, and names its end.
pub fn citations_in_a_long_text(scale: usize) -> String {
    let chars = 5000 * scale;
    let chunk = |delta: String| format!(r#"{{"choices":[{{"delta":{{{delta}}}}}]}}"#);
    let citation = format!(r#"{{"url":"u","start_index":{},"end_index":{chars}}}"#, chars - 9);
    let text = chunk(format!(r#""content":"{}""#, "é".repeat(chars)));
    one_then_many(&text, &chunk(format!(r#""annotations":[{{"url_citation":{citation}}}]"#)), scale)
}

fn array(text: &str, count: usize) -> String {
    let element = format!(r#"{{"candidates":[{{"content":{{"parts":[{{"text":"{text}"}}]}}}}]}}"#);
    format!("[{}]", vec![element; count].join(",\r\n"))
}

pub fn long_array(scale: usize) -> String {
    array("word ", 1000 * scale)
}

pub fn huge_element(scale: usize) -> String {
    array(&"row {1} ".repeat(10_000 * scale), 1)
}

fn binary_frame(text: &str) -> Vec<u8> {
    let headers = b"\x0b:event-type\x07\0\x11contentBlockDelta";
    let payload = format!(r#"{{"contentBlockIndex":0,"delta":{{"text":"{text}"}}}}"#);
    let mut bytes = [16 + headers.len() + payload.len(), headers.len()].map(|len| (len as u32).to_be_bytes()).concat();
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes.extend([headers, payload.as_bytes()].concat());
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes
}

pub fn binary_deltas(scale: usize) -> Vec<u8> {
    binary_frame("word ").repeat(1000 * scale)
}

pub fn huge_binary_frame(scale: usize) -> Vec<u8> {
    binary_frame(&"row {1} ".repeat(10_000 * scale))
}

pub fn arguments(scale: usize) -> String {
    format!(r#"{{"path":"a.txt","content":"{}"}}"#, "row \\\"1\\\"\\n".repeat(2000 * scale))
}

pub fn blank_lines(scale: usize) -> String {
    "data: \n".repeat(10_000 * scale)
}

pub fn long_request(scale: usize) -> String {
    let list = |item: &str| {
        (0..200 * scale).map(|number| item.replace('@', &number.to_string())).collect::<Vec<_>>().join(",")
    };
    let tools = list(r#"{"type":"function","function":{"name":"f@"}}"#);
    let turns = list(concat!(
        r#"{"role":"assistant","tool_calls":[{"id":"c@","function":{"name":"f@","arguments":"{}"}}]},"#,
        r#"{"role":"tool","tool_call_id":"c@","content":"48"}"#
    ));
    format!(r#"{{"tools":[{tools}],"messages":[{turns}]}}"#)
}
