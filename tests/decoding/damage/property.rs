//! Repeats, drops or swaps one frame of a good stream. The result must be the original or not be whole,
//! and must offer no other call, wherever the protocol can show the damage. The fuzzer uses this too.

use lbstream::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Damage {
    Repeat,
    Drop,
    /// With the frame after it.
    Swap,
}

pub const DAMAGES: [Damage; 3] = [Damage::Repeat, Damage::Drop, Damage::Swap];

#[derive(Debug, Default)]
struct Reading {
    text: String,
    /// The name and arguments of each call for the program. Their order means nothing.
    calls: Vec<(String, String)>,
    has_invalid_call: bool,
    is_whole: bool,
    /// What each frame brought.
    frames: Vec<Brought>,
}

#[derive(Clone, Debug, Default)]
struct Brought {
    text: bool,
    /// Text that a gateway could have trimmed from its later copy.
    white_space: bool,
    arguments: bool,
    /// A whole call, and whether it has an id.
    whole_call: Option<bool>,
    result: bool,
}

fn read(dialect: Dialect, frames: &[&[u8]]) -> Reading {
    let (mut decoder, mut transcript) = (Decoder::<AgentEvent>::new(dialect), Transcript::new());
    let mut reading = Reading::default();
    let mut has_bad_frame = false;
    for frame in frames.iter().map(Some).chain([None]) {
        match frame {
            Some(bytes) => decoder.feed(bytes).unwrap(),
            None => decoder.finish(),
        }
        let mut brought = Brought::default();
        for item in decoder.events() {
            match item {
                Ok(decoded) => {
                    transcript.push_agent_event(&decoded);
                    note(&decoded, &mut brought, &mut reading);
                }
                Err(_) => has_bad_frame = true,
            }
        }
        let json = String::from_utf8_lossy(frame.map_or(&[], |bytes| bytes));
        brought.arguments |= json.contains("\"partialArgs\"");
        if dialect == Dialect::Gemini && json.contains("\"functionCall\"") && !json.contains("\"willContinue\"") {
            brought.whole_call = brought.whole_call.or(Some(false));
        }
        if matches!(dialect, Dialect::OpenaiChat | Dialect::Ollama) && json.contains("\"name\"") {
            brought.whole_call = Some(json.contains("\"id\":") && !json.contains("\"id\":\"\""));
        }
        if json.contains("TOOL_CALL_CHUNK") && json.contains("toolCallName") {
            brought.whole_call = Some(true);
        }
        reading.frames.push(brought);
    }
    transcript.finish();
    let has_ended_well =
        matches!(transcript.view().status, TranscriptStatus::Succeeded | TranscriptStatus::Interrupted);
    reading.is_whole = has_ended_well && !has_bad_frame && decoder.next_event() == Next::End;
    reading.calls.sort();
    reading
}

fn note(decoded: &Decoded<AgentEvent>, brought: &mut Brought, reading: &mut Reading) {
    match &decoded.event {
        AgentEvent::TextDelta(piece) => {
            brought.text = true;
            brought.white_space = piece.delta.trim().is_empty();
            reading.text += &piece.delta;
        }
        AgentEvent::ToolCallDelta(_) => brought.arguments = true,
        AgentEvent::ToolCall(it) => {
            let arguments = serde_json::from_str::<serde_json::Value>(&it.call.input_json);
            let arguments = arguments.map_or_else(|_| it.call.input_json.to_string(), |value| value.to_string());
            reading.calls.push((it.call.name.to_string(), arguments));
            if decoded.raw_json.contains("\"functionCall\"") {
                brought.whole_call = Some(!it.call.id.is_empty());
            }
        }
        AgentEvent::ToolResult(_) => brought.result = true,
        AgentEvent::Other(other) => reading.has_invalid_call |= other.name == "invalid_tool_call",
        _ => {}
    }
}

/// What may differ unseen. Each case is listed in docs/dialects.md, under "Where damage cannot be seen".
#[derive(Default)]
struct Unseen {
    text: bool,
    calls: bool,
    /// An end marker with no stop reason before it shows that a call of `{}` is whole.
    empty_call: bool,
    ending: bool,
}

fn unseen(dialect: Dialect, damage: Damage, frames: &[&[u8]], at: usize, original: &Reading) -> Unseen {
    let (this, next) = (&original.frames[at], &original.frames[at + 1]);
    let both = |has: fn(&Brought) -> bool| has(this) && (damage != Damage::Swap || has(next));
    // Only Responses says its text and arguments again.
    let has_no_copy = dialect != Dialect::OpenaiResponses;
    let json = String::from_utf8_lossy(frames[at]);
    let is_dropped = damage == Damage::Drop;
    let is_framework = matches!(dialect, Dialect::Longbridge | Dialect::Talos | Dialect::Rskit);
    let is_coding_agent = matches!(dialect, Dialect::ClaudeCode | Dialect::Codex | Dialect::Acp);
    let has_stop_reason =
        ["\"stop_reason\"", "\"finish_reason\"", "\"incomplete\""].iter().any(|key| json.contains(key));
    let loses_or_adds_call = match damage {
        Damage::Drop => this.whole_call.is_some() || (dialect == Dialect::AgUi && this.result),
        Damage::Repeat => this.whole_call == Some(false),
        // Only the last call before a token limit is in doubt.
        Damage::Swap => !original.is_whole && (this.whole_call.is_some() || next.whole_call.is_some()),
    };
    Unseen {
        text: is_framework
            || is_coding_agent
            || (has_no_copy && both(|it| it.text))
            || this.white_space
            || next.white_space,
        calls: is_framework || loses_or_adds_call || (has_no_copy && both(|it| it.arguments)),
        empty_call: damage == Damage::Swap && has_stop_reason && at + 2 == frames.len(),
        ending: is_framework
            || (is_dropped && (has_stop_reason || json.contains("\"error\"") || json.contains("RUN_ERROR"))),
    }
}

/// A good stream, cut into its frames.
pub struct Trial<'a> {
    dialect: Dialect,
    frames: Vec<&'a [u8]>,
    original: Reading,
}

impl<'a> Trial<'a> {
    pub fn new(dialect: Dialect, frames: Vec<&'a [u8]>) -> Self {
        Self { dialect, original: read(dialect, &frames), frames }
    }

    /// What is wrong once frame number `at` has this damage.
    pub fn fault(&self, damage: Damage, at: usize) -> Option<String> {
        let mut frames = self.frames.clone();
        match damage {
            Damage::Repeat => frames.insert(at, frames[at]),
            Damage::Drop => drop(frames.remove(at)),
            Damage::Swap if at + 1 == frames.len() => return None,
            Damage::Swap => frames.swap(at, at + 1),
        }
        let (original, damaged) = (&self.original, read(self.dialect, &frames));
        let unseen = unseen(self.dialect, damage, &self.frames, at, original);
        let count = |calls: &[(String, String)], call| calls.iter().filter(|other| *other == call).count();
        let mut in_sight = damaged.calls.iter().filter(|(_, arguments)| !unseen.empty_call || arguments != "{}");
        let has_wrong_call = in_sight.any(|it| count(&damaged.calls, it) > count(&original.calls, it));
        let fault = if has_wrong_call && !unseen.calls && (original.is_whole || !unseen.ending) {
            "offers another call"
        } else if !damaged.is_whole {
            return None;
        } else if !original.is_whole && !unseen.ending {
            "is whole"
        } else if original.is_whole && damaged.text != original.text && !unseen.text {
            "is whole with another text"
        } else if original.is_whole && damaged.calls != original.calls && !unseen.calls && !damaged.has_invalid_call {
            "is whole without a call"
        } else {
            return None;
        };
        let frame: String = String::from_utf8_lossy(self.frames[at]).escape_debug().take(300).collect();
        Some(format!("{damage:?} of frame {at} {fault}: {frame}"))
    }
}
