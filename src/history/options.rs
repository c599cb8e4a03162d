//! The options that every format understands.

use serde::{Deserialize, Serialize};

use crate::field::{Json, Text};
use crate::json::is_default;

/// How hard the model should think. It is a hint, which a format leaves out if it has no word for it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effort {
    /// As the model does unless it is told.
    #[default]
    Default = 0,
    /// Not at all.
    None = 1,
    /// A little.
    Low = 2,
    /// Between the two.
    Medium = 3,
    /// A lot.
    High = 4,
}

/// Whether the model must call a tool.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ToolChoice {
    /// It decides.
    #[default]
    Auto = 0,
    /// It must not.
    None = 1,
    /// It must call one of them.
    Required = 2,
    /// It must call the one that is named.
    Named = 3,
}

/// What is 0, empty or `None` is not set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Options {
    #[serde(skip_serializing_if = "is_default")]
    pub max_tokens: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub top_p: Option<f64>,
    pub stop_sequences: Vec<Text>,
    pub effort: Effort,
    #[serde(skip_serializing_if = "is_default")]
    pub thinking_budget: Option<u32>,
    pub tool_choice: ToolChoice,
    /// One for a named choice. A request that was read may allow several, in order of name, and only those are then offered.
    pub chosen_tools: Vec<Text>,
    pub has_single_calls: bool,
    pub has_strict_tools: bool,
    pub output_schema: Json,
    pub is_caching: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub wants_reasoning_summary: bool,
    /// These are set only in a run's copy. The first two are what a service has refused.
    #[serde(skip)]
    pub omits_thinking_text: bool,
    #[serde(skip)]
    pub has_loose_answer: bool,
    #[serde(skip)]
    pub is_unstored: bool,
}

/// What a format spells as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Setting {
    Model,
    Instructions,
    /// With the choice among them, and how they are called.
    Tools,
    MaxTokens,
    Temperature,
    TopP,
    StopSequences,
    Thinking,
    OutputSchema,
}

impl Setting {
    pub const ALL: [Self; 9] = [
        Self::Model,
        Self::Instructions,
        Self::Tools,
        Self::MaxTokens,
        Self::Temperature,
        Self::TopP,
        Self::StopSequences,
        Self::Thinking,
        Self::OutputSchema,
    ];
}

/// Anthropic demands a limit. A run lowers this one for a model that refuses it.
pub(super) const DEFAULT_MAX_TOKENS: u32 = 32_000;

impl Effort {
    /// As most formats spell it; "" for the default.
    pub(super) fn word(self) -> &'static str {
        ["", "none", "low", "medium", "high"][self as usize]
    }
}

impl Options {
    pub fn unset(&mut self, setting: Setting) {
        match setting {
            Setting::Model | Setting::Instructions => {}
            Setting::Tools => {
                (self.tool_choice, self.chosen_tools) = Default::default();
                (self.has_single_calls, self.has_strict_tools) = (false, false);
            }
            Setting::MaxTokens => self.max_tokens = None,
            Setting::Temperature => self.temperature = None,
            Setting::TopP => self.top_p = None,
            Setting::StopSequences => self.stop_sequences.clear(),
            Setting::Thinking => (self.effort, self.thinking_budget) = Default::default(),
            Setting::OutputSchema => self.output_schema = Json::default(),
        }
    }

    /// A named choice lifts the list of allowed tools.
    pub fn allows(&self, tool: &Text) -> bool {
        self.tool_choice == ToolChoice::Named
            || self.chosen_tools.is_empty()
            || self.chosen_tools.binary_search(tool).is_ok()
    }

    /// A tool that the program adds is not among those that a request that was read had forbidden.
    pub fn allow_too(&mut self, tool: Text) {
        if self.tool_choice == ToolChoice::Auto && !self.allows(&tool) {
            self.chosen_tools.insert(self.chosen_tools.partition_point(|name| *name < tool), tool);
        }
    }

    /// Whether to ask for the text of the thinking that an effort or a budget brings.
    pub fn shows_thinking(&self) -> bool {
        let thinks = self.thinking_budget.is_some() || !matches!(self.effort, Effort::Default | Effort::None);
        thinks && !self.omits_thinking_text
    }

    /// The tool of a named choice.
    pub fn chosen_tool(&self) -> &str {
        self.chosen_tools.first().map_or("", Text::as_str)
    }
}
