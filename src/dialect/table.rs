//! The table of dialects. All else that must know each of them reads it.

use std::ffi::CStr;
use std::fmt;
use std::str::FromStr;

use super::coding::{CodingReader, acp, claude_code, codex};
use super::provider::{Protocol, ProviderReader, Undecided};
use super::reader::Reader;
use super::{ag_ui, anthropic, bedrock, gemini, longbridge, ollama, openai, responses, rskit, talos};
use crate::error::Error;
use crate::event::{AgentEvent, ConversationStreamEvent};
use crate::frame::Framing;
use crate::json::value::Object;

/// The kinds of stream that a decoder reads. More may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The Longbridge AI Agent stream.
    Longbridge = 0,
    /// The `AgentEvent` of talos-core, as that crate serialises it.
    Talos = 1,
    /// The `AgentEvent` of rskit-agent, as the adapter in the docs writes it.
    Rskit = 2,
    /// Anthropic Messages.
    Anthropic = 3,
    /// OpenAI Chat Completions, and the servers that imitate it.
    OpenaiChat = 4,
    /// OpenAI Responses.
    OpenaiResponses = 5,
    /// Google Gemini's `streamGenerateContent`, as Server-Sent Events or as a JSON array.
    Gemini = 6,
    /// Ollama's `/api/chat` and `/api/generate`.
    Ollama = 7,
    /// Amazon Bedrock ConverseStream.
    Bedrock = 8,
    /// The AG-UI protocol of agent frameworks.
    AgUi = 9,
    /// Claude Code, with `--output-format stream-json`.
    ClaudeCode = 10,
    /// Codex, from `codex exec --json`.
    Codex = 11,
    /// The agent's side of the Agent Client Protocol.
    Acp = 12,
    /// Whichever of the others the stream turns out to be.
    Auto = 255,
}

pub(crate) struct Row {
    pub dialect: Dialect,
    pub name: &'static CStr,
    /// What messages call one of its streams.
    pub title: &'static str,
    pub framings: &'static [Framing],
    pub reader: NewReader,
    /// Whether a frame, with this `type` or none, bears the dialect's marks.
    pub claims: fn(&Object, &str) -> bool,
    /// An error is a frame of its own, so one tells this dialect from another that opens alike.
    pub has_error_frames: bool,
}

/// Makes a reader of the dialect's own model. A bridge gives the other.
pub(crate) enum NewReader {
    Conversation(fn() -> Box<dyn Reader<ConversationStreamEvent>>),
    /// Takes the dialect's name.
    Agent(fn(&'static str) -> Box<dyn Reader<AgentEvent>>),
}

/// A provider is read under the shared rules for endings, errors and tool calls.
const fn provider<P: Protocol + Default + 'static>() -> NewReader {
    NewReader::Agent(|name| Box::new(ProviderReader::new(name, || Box::<P>::default())))
}

const fn framework<R: Reader<AgentEvent> + Default + 'static>() -> NewReader {
    NewReader::Agent(|_| Box::<R>::default())
}

/// Whatever a server sends, people save its frames in any of these.
const TEXT: &[Framing] = &[Framing::EventStream, Framing::Lines, Framing::Array];
/// Only `Auto` finds the array, since a named dialect of these reads lines from the first byte.
const PRINTED: &[Framing] = &[Framing::Lines, Framing::Array];

pub(crate) const DIALECTS: [Row; 13] = [
    Row {
        dialect: Dialect::Longbridge,
        name: c"longbridge",
        title: "a Longbridge stream",
        framings: TEXT,
        reader: NewReader::Conversation(|| Box::<longbridge::Longbridge>::default()),
        claims: longbridge::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::Talos,
        name: c"talos",
        title: "a talos stream",
        framings: TEXT,
        reader: framework::<talos::Talos>(),
        claims: talos::claims,
        has_error_frames: true,
    },
    Row {
        dialect: Dialect::Rskit,
        name: c"rskit",
        title: "an rskit stream",
        framings: TEXT,
        reader: framework::<rskit::Rskit>(),
        claims: rskit::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::Anthropic,
        name: c"anthropic",
        title: "an Anthropic stream",
        framings: TEXT,
        reader: provider::<anthropic::Anthropic>(),
        claims: anthropic::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::OpenaiChat,
        name: c"openai",
        title: "an OpenAI Chat Completions stream",
        framings: TEXT,
        reader: provider::<openai::OpenaiChat>(),
        claims: openai::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::OpenaiResponses,
        name: c"responses",
        title: "an OpenAI Responses stream",
        framings: TEXT,
        reader: provider::<responses::Responses>(),
        claims: responses::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::Gemini,
        name: c"gemini",
        title: "a Gemini stream",
        framings: TEXT,
        reader: provider::<gemini::Gemini>(),
        claims: gemini::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::Ollama,
        name: c"ollama",
        title: "an Ollama stream",
        framings: TEXT,
        reader: provider::<ollama::Ollama>(),
        claims: ollama::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::Bedrock,
        name: c"bedrock",
        title: "a Bedrock stream",
        framings: &[Framing::Binary, Framing::Lines],
        reader: provider::<bedrock::Bedrock>(),
        claims: bedrock::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::AgUi,
        name: c"ag-ui",
        title: "an AG-UI stream",
        framings: TEXT,
        reader: provider::<ag_ui::AgUi>(),
        claims: ag_ui::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::ClaudeCode,
        name: c"claude-code",
        title: "a Claude Code stream",
        framings: PRINTED,
        reader: framework::<CodingReader<claude_code::ClaudeCode>>(),
        claims: claude_code::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::Codex,
        name: c"codex",
        title: "a Codex stream",
        framings: PRINTED,
        reader: framework::<CodingReader<codex::Codex>>(),
        claims: codex::claims,
        has_error_frames: false,
    },
    Row {
        dialect: Dialect::Acp,
        name: c"acp",
        title: "an ACP stream",
        framings: PRINTED,
        reader: framework::<CodingReader<acp::Acp>>(),
        claims: acp::claims,
        has_error_frames: false,
    },
];

/// Its reader stands in until a frame tells, and knows only errors.
const AUTO: Row = Row {
    dialect: Dialect::Auto,
    name: c"auto",
    title: "a stream",
    framings: TEXT,
    reader: provider::<Undecided>(),
    claims: |_, _| false,
    has_error_frames: false,
};

fn rows() -> impl Iterator<Item = &'static Row> {
    DIALECTS.iter().chain([&AUTO])
}

impl Dialect {
    /// Every dialect that a stream can have, which `Auto` is not.
    pub const ALL: &[Self] = &{
        let mut all = [Self::Auto; DIALECTS.len()];
        let mut index = 0;
        while index < all.len() {
            all[index] = DIALECTS[index].dialect;
            index += 1;
        }
        all
    };

    /// The dialect's short name, such as "anthropic".
    pub fn name(self) -> &'static str {
        self.row().name.to_str().unwrap_or_default()
    }

    /// The dialect with this short name, in any case.
    pub fn from_name(name: &str) -> Option<Self> {
        rows().find(|row| row.name.to_bytes().eq_ignore_ascii_case(name.as_bytes())).map(|row| row.dialect)
    }

    /// The dialect with this number in C.
    pub fn from_number(number: u32) -> Option<Self> {
        rows().map(|row| row.dialect).find(|&dialect| dialect as u32 == number)
    }

    pub(crate) fn row(self) -> &'static Row {
        DIALECTS.get(self as usize).unwrap_or(&AUTO)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Dialect {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::from_name(name).ok_or_else(|| {
            let known: Vec<_> = rows().map(|row| row.dialect.name()).collect();
            Error::invalid_argument(format!("there is no dialect `{name}`; there are {}", known.join(", ")))
        })
    }
}
