//! Writes one reply in any provider's dialect, so that a shared rule is tested once for all of them.

use lbstream::Dialect::*;
use lbstream::*;
use serde_json::{Value, json};

use crate::support::*;

pub const CODING_AGENTS: [Dialect; 3] = [ClaudeCode, Codex, Acp];
pub const PROVIDERS: [Dialect; 7] = [Anthropic, OpenaiChat, OpenaiResponses, Gemini, Ollama, Bedrock, AgUi];
/// These send a call's arguments as pieces of text.
pub const STREAMING_CALLS: [Dialect; 5] = [Anthropic, OpenaiChat, OpenaiResponses, Bedrock, AgUi];

/// A Rust string cannot hold half a surrogate pair, so these stand in for the halves of 🌊.
pub const FIRST_HALF: &str = "\u{E000}";
pub const SECOND_HALF: &str = "\u{E001}";

pub fn text_header(name: &str, value: &str) -> Vec<u8> {
    [&[name.len() as u8], name.as_bytes(), &[7], &(value.len() as u16).to_be_bytes(), value.as_bytes()].concat()
}

pub fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_be_bytes());
    bytes
}

pub fn prelude(total_len: usize, headers_len: usize) -> Vec<u8> {
    with_checksum([(total_len as u32).to_be_bytes(), (headers_len as u32).to_be_bytes()].concat())
}

pub fn binary_frame(headers: &[u8], payload: &str) -> Vec<u8> {
    with_checksum([&prelude(16 + headers.len() + payload.len(), headers.len()), headers, payload.as_bytes()].concat())
}

pub fn event_headers(name: &str) -> Vec<u8> {
    let headers = [(":event-type", name), (":content-type", "application/json"), (":message-type", "event")];
    headers.iter().flat_map(|(name, value)| text_header(name, value)).collect()
}

/// The frames in the dialect's usual framing. A Bedrock frame is given as `{"TYPE":PAYLOAD}`.
pub fn stream(dialect: Dialect, frames: &[impl ToString]) -> Vec<u8> {
    let framed = |frame: String| match dialect {
        Bedrock => {
            let (name, payload) = frame[2..frame.len() - 1].split_once("\":").unwrap();
            binary_frame(&event_headers(name), payload)
        }
        Ollama | ClaudeCode | Codex | Acp => format!("{frame}\n").into_bytes(),
        _ => format!("data: {frame}\n\n").into_bytes(),
    };
    let escaped = |frame: String| frame.replace(FIRST_HALF, r"\ud83c").replace(SECOND_HALF, r"\udf0a");
    frames.iter().flat_map(|frame| framed(escaped(frame.to_string()))).collect()
}

pub fn unreadable_frame(dialect: Dialect) -> String {
    if dialect == Bedrock { format!(r#"{{"contentBlockDelta":{BROKEN}}}"#) } else { BROKEN.to_owned() }
}

pub fn chat_delta(delta: Value) -> Value {
    json!({"id": "r1", "model": "m", "choices": [{"index": 0, "delta": delta}]})
}

pub fn gemini_part(part: Value) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]})
}

pub fn ollama_message(message: Value) -> Value {
    json!({"model": "m", "message": message, "done": false})
}

pub fn bedrock_delta(block: usize, delta: Value) -> Value {
    json!({"contentBlockDelta": {"contentBlockIndex": block, "delta": delta}})
}

pub fn anthropic_delta(block: usize, delta: Value) -> Value {
    json!({"type": "content_block_delta", "index": block, "delta": delta})
}

pub fn responses_item(step: &str, index: usize, item: Value) -> Value {
    json!({"type": format!("response.output_item.{step}"), "output_index": index, "item": item})
}

#[derive(Clone)]
pub struct Reply {
    pub dialect: Dialect,
    pub frames: Vec<String>,
    /// The number of the block that is open, or comes next.
    block: usize,
}

impl Reply {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, frames: Vec::new(), block: 0 }.then(match dialect {
            Anthropic => json!({"type": "message_start", "message": {"id": "r1", "model": "m"}}),
            OpenaiChat => chat_delta(json!({"role": "assistant"})),
            OpenaiResponses => json!({"type": "response.created", "response": {"id": "r1", "model": "m"}}),
            Gemini => json!({"responseId": "r1", "modelVersion": "m", "candidates": [{"content": {"role": "model"}}]}),
            Ollama => ollama_message(json!({"role": "assistant", "content": ""})),
            Bedrock => json!({"messageStart": {"role": "assistant"}}),
            AgUi => json!({"type": "RUN_STARTED", "threadId": "t1", "runId": "r1"}),
            _ => panic!("{dialect} is no provider"),
        })
    }

    pub fn then(mut self, frame: impl ToString) -> Self {
        self.frames.push(frame.to_string());
        self
    }

    /// Opens a block. Each argument is the block as one dialect announces it.
    fn open(self, anthropic: Value, responses: Value, ag_ui: Value) -> Self {
        let index = self.block;
        match self.dialect {
            Anthropic => self.then(json!({"type": "content_block_start", "index": index, "content_block": anthropic})),
            OpenaiResponses => self.then(responses_item("added", index, responses)),
            AgUi => self.then(ag_ui),
            _ => self,
        }
    }

    fn close(mut self, responses: Value, ag_ui: Value) -> Self {
        let index = self.block;
        self.block += 1;
        match self.dialect {
            Anthropic => self.then(json!({"type": "content_block_stop", "index": index})),
            OpenaiResponses => self.then(responses_item("done", index, responses)),
            Bedrock => self.then(json!({"contentBlockStop": {"contentBlockIndex": index}})),
            AgUi => self.then(ag_ui),
            _ => self,
        }
    }

    pub fn say(mut self, pieces: &[&str]) -> Self {
        let (index, id) = (self.block, format!("m{}", self.block));
        let start = json!({"type": "TEXT_MESSAGE_START", "messageId": id, "role": "assistant"});
        self = self.open(json!({"type": "text", "text": ""}), json!({"type": "message", "id": id}), start);
        for text in pieces {
            let delta = match self.dialect {
                Anthropic => anthropic_delta(index, json!({"type": "text_delta", "text": text})),
                OpenaiChat => chat_delta(json!({"content": text})),
                OpenaiResponses => json!({"type": "response.output_text.delta", "output_index": index, "delta": text}),
                Gemini => gemini_part(json!({"text": text})),
                Ollama => ollama_message(json!({"content": text})),
                Bedrock => bedrock_delta(index, json!({"text": text})),
                _ => json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": text}),
            };
            self = self.then(delta);
        }
        let item = json!({"type": "message", "id": id, "content": [{"type": "output_text", "text": pieces.concat()}]});
        self.close(item, json!({"type": "TEXT_MESSAGE_END", "messageId": id}))
    }

    pub fn think(mut self, pieces: &[&str]) -> Self {
        let (index, id) = (self.block, format!("m{}", self.block));
        let start = json!({"type": "REASONING_MESSAGE_START", "messageId": id});
        self = self.open(json!({"type": "thinking", "thinking": ""}), json!({"type": "reasoning", "id": id}), start);
        for text in pieces {
            let delta = match self.dialect {
                Anthropic => anthropic_delta(index, json!({"type": "thinking_delta", "thinking": text})),
                OpenaiChat => chat_delta(json!({"reasoning_content": text})),
                OpenaiResponses => {
                    json!({"type": "response.reasoning_summary_text.delta", "output_index": index, "delta": text})
                }
                Gemini => gemini_part(json!({"text": text, "thought": true})),
                Ollama => ollama_message(json!({"thinking": text})),
                Bedrock => bedrock_delta(index, json!({"reasoningContent": {"text": text}})),
                _ => json!({"type": "REASONING_MESSAGE_CONTENT", "messageId": id, "delta": text}),
            };
            self = self.then(delta);
        }
        let summary = json!([{"type": "summary_text", "text": pieces.concat()}]);
        let item = json!({"type": "reasoning", "id": id, "summary": summary});
        self.close(item, json!({"type": "REASONING_MESSAGE_END", "messageId": id}))
    }

    /// Starts a call and sends pieces of its arguments, but does not mark its end.
    pub fn begin_call(mut self, id: &str, name: &str, pieces: &[&str]) -> Self {
        let index = self.block;
        let fragment = |fragment: Value| chat_delta(json!({"tool_calls": [fragment]}));
        self = match self.dialect {
            OpenaiChat => self.then(fragment(json!({"index": index, "id": id, "function": {"name": name}}))),
            Bedrock => {
                let start = json!({"toolUse": {"toolUseId": id, "name": name}});
                self.then(json!({"contentBlockStart": {"contentBlockIndex": index, "start": start}}))
            }
            _ => self.open(
                json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": ""}),
                json!({"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": name}),
            ),
        };
        for text in pieces {
            let delta = match self.dialect {
                Anthropic => anthropic_delta(index, json!({"type": "input_json_delta", "partial_json": text})),
                OpenaiChat => fragment(json!({"index": index, "function": {"arguments": text}})),
                OpenaiResponses => {
                    json!({"type": "response.function_call_arguments.delta", "output_index": index, "delta": text})
                }
                Bedrock => bedrock_delta(index, json!({"toolUse": {"input": text}})),
                AgUi => json!({"type": "TOOL_CALL_ARGS", "toolCallId": id, "delta": text}),
                dialect => panic!("{dialect} sends a call whole"),
            };
            self = self.then(delta);
        }
        self
    }

    pub fn call(self, id: &str, name: &str, pieces: &[&str]) -> Self {
        let text = pieces.concat();
        let value = || serde_json::from_str::<Value>(if text.is_empty() { "{}" } else { &text }).unwrap();
        match self.dialect {
            Gemini => self.then(gemini_part(json!({"functionCall": {"id": id, "name": name, "args": value()}}))),
            Ollama => {
                let call = json!({"id": id, "function": {"name": name, "arguments": value()}});
                self.then(ollama_message(json!({"tool_calls": [call]})))
            }
            _ => self.begin_call(id, name, pieces).close(
                json!({"type": "function_call", "call_id": id, "name": name, "arguments": text}),
                json!({"type": "TOOL_CALL_END", "toolCallId": id}),
            ),
        }
    }

    /// Ends the reply with a stop reason, and with usage in the dialect's own form.
    pub fn end_with(self, word: &str, usage: Value) -> Self {
        match self.dialect {
            Anthropic => self
                .then(json!({"type": "message_delta", "delta": {"stop_reason": word}, "usage": usage}))
                .then(json!({"type": "message_stop"})),
            OpenaiChat => self
                .then(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": word}], "usage": usage}))
                .then("[DONE]"),
            OpenaiResponses if word == "completed" => {
                self.then(json!({"type": "response.completed", "response": {"status": word, "usage": usage}}))
            }
            OpenaiResponses => {
                let response = json!({"status": "incomplete", "incomplete_details": {"reason": word}, "usage": usage});
                self.then(json!({"type": "response.incomplete", "response": response}))
            }
            Gemini => self.then(json!({"candidates": [{"finishReason": word}], "usageMetadata": usage})),
            Ollama => {
                let mut line = usage;
                line["done"] = true.into();
                line["done_reason"] = word.into();
                self.then(line)
            }
            Bedrock => {
                self.then(json!({"messageStop": {"stopReason": word}})).then(json!({"metadata": {"usage": usage}}))
            }
            _ => self.then(json!({"type": "RUN_FINISHED", "outcome": {"type": word}, "usage": usage})),
        }
    }

    pub fn stop(self, word: &str) -> Self {
        self.end_with(word, Value::Null)
    }

    pub fn end_using(self, usage: Value) -> Self {
        let word = match self.dialect {
            Anthropic | Bedrock => "end_turn",
            OpenaiResponses => "completed",
            Gemini => "STOP",
            AgUi => "success",
            _ => "stop",
        };
        self.end_with(word, usage)
    }

    /// Ends it as a whole answer.
    pub fn end(self) -> Self {
        self.end_using(Value::Null)
    }

    /// Ends it before the model was done.
    pub fn end_early(self) -> Self {
        let word = match self.dialect {
            Anthropic | Bedrock => "max_tokens",
            OpenaiResponses => "max_output_tokens",
            Gemini => "MAX_TOKENS",
            AgUi => "cancelled",
            _ => "length",
        };
        self.stop(word)
    }

    pub fn bytes(&self) -> Vec<u8> {
        stream(self.dialect, &self.frames)
    }

    pub fn read(&self) -> Run<AgentEvent> {
        decode(self.dialect, self.bytes())
    }

    #[track_caller]
    pub fn shown(&self) -> TranscriptView {
        shown(self.dialect, self.bytes())
    }
}
