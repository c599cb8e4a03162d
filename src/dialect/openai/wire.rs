//! The chunks of OpenAI Chat Completions, in which any member may be absent.

use serde::Deserialize;

use crate::error::Error;
use crate::event::Usage;
use crate::field::{Json, Text};
use crate::json::lenient;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Chunk {
    pub id: Text,
    pub model: Text,
    pub object: Text,
    pub choices: Option<Vec<Choice>>,
    pub usage: Option<ChunkUsage>,
    pub error: Json,
    pub moderation: Json,
    /// No chunk has these two; other dialects' frames do.
    pub r#type: Text,
    pub event: Text,
}

/// The choices again, each as it was sent.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct RawChoices {
    pub choices: Vec<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Choice {
    pub index: u64,
    pub delta: Option<ChoiceDelta>,
    pub finish_reason: Text,
    /// Where a reply that is not a chat stream has its text.
    pub message: Json,
    pub text: Text,
    pub error: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ChoiceDelta {
    content: Json,
    refusal: Text,
    reasoning_content: Text,
    reasoning: Text,
    pub tool_calls: Vec<CallFragment>,
    /// The older form of a single tool call.
    pub function_call: Option<FunctionFragment>,
    annotations: Json,
    audio: Json,
    reasoning_details: Json,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Channel {
    Text,
    Reasoning,
    Refusal,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContentPart {
    r#type: Text,
    text: Text,
    /// A string, or a list of text parts.
    thinking: Json,
}

impl ChoiceDelta {
    /// The delta's texts, without the empty ones.
    pub fn texts(&self) -> Result<Vec<(Channel, Text)>, Error> {
        let mut texts = vec![(Channel::Reasoning, self.reasoning_content.or(&self.reasoning).clone())];
        for part in parts(&self.content).map_err(|error| error.within("in `content`"))? {
            if part.r#type == "thinking" {
                texts.extend(parts(&part.thinking)?.into_iter().map(|inner| (Channel::Reasoning, inner.text)));
                texts.push((Channel::Reasoning, part.text));
            } else {
                texts.push((Channel::Text, part.text));
            }
        }
        texts.push((Channel::Refusal, self.refusal.clone()));
        texts.retain(|(_, text)| !text.is_empty());
        Ok(texts)
    }

    /// The members that carry something, but have no counterpart.
    pub fn extras(&self) -> impl Iterator<Item = (&'static str, &Json)> {
        let has_odd_parts = self.content.starts_with('[')
            && parts(&self.content)
                .is_ok_and(|all| all.iter().any(|part| !matches!(&*part.r#type, "text" | "thinking")));
        // Beside reasoning text the details only repeat it. Alone, they carry a signature.
        let details_are_news = self.reasoning.is_empty() && self.reasoning_content.is_empty();
        [
            ("content", &self.content, has_odd_parts),
            ("annotations", &self.annotations, true),
            ("audio", &self.audio, true),
            ("reasoning_details", &self.reasoning_details, details_are_news),
        ]
        .into_iter()
        .filter(|(_, json, wanted)| *wanted && !json.is_blank())
        .map(|(name, json, _)| (name, json))
    }

    /// Whether replacing the delta's one text could change nothing else.
    pub fn is_plain(&self) -> bool {
        let one_reasoning = self.reasoning.is_empty() || self.reasoning_content.is_empty();
        let no_calls = self.tool_calls.is_empty() && self.function_call.is_none();
        one_reasoning && no_calls && self.reasoning_details.is_blank() && self.extras().next().is_none()
    }
}

fn parts(content: &Json) -> Result<Vec<ContentPart>, Error> {
    if content.starts_with('[') {
        return lenient::read(content);
    }
    Ok(vec![ContentPart { text: lenient::read_value(content)?, ..Default::default() }])
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct CallFragment {
    pub index: Option<i64>,
    pub id: Text,
    pub function: FunctionFragment,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct FunctionFragment {
    pub name: Text,
    pub arguments: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct ChunkUsage {
    prompt_tokens: u64,
    completion_tokens: u64,
    prompt_tokens_details: TokenDetails,
    completion_tokens_details: TokenDetails,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TokenDetails {
    cached_tokens: u64,
    cache_write_tokens: u64,
    reasoning_tokens: u64,
}

impl From<ChunkUsage> for Usage {
    fn from(usage: ChunkUsage) -> Self {
        Self {
            input_tokens: usage.prompt_tokens,
            output_tokens: usage.completion_tokens,
            cache_read_tokens: usage.prompt_tokens_details.cached_tokens,
            cache_write_tokens: usage.prompt_tokens_details.cache_write_tokens,
            reasoning_tokens: usage.completion_tokens_details.reasoning_tokens,
            ..Default::default()
        }
    }
}
