//! An interrupt as a flat list of things to ask.

use serde::{Deserialize, Serialize};

use crate::event::{HumanInteraction, Interrupt, Question, QuestionOption};
use crate::field::{Json, List, Text};

/// How an open question is answered. More kinds may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OpenQuestionKind {
    /// With one or more of its options, or with free text.
    #[default]
    Question = 0,
    /// With the user's yes or no to running a tool.
    Authorization = 1,
    /// Only in an official Longbridge app, as a trade password is.
    OfficialApp = 2,
}

/// One thing to ask the user before a run can go on.
#[repr(C)]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OpenQuestion {
    /// How it is answered.
    pub kind: OpenQuestionKind,
    /// The key to answer under.
    pub key: Text,
    /// The question; for an authorization, what the provider asks, if anything.
    pub question: Text,
    /// The choices; none for a free answer.
    pub options: List<QuestionOption>,
    /// Whether several may be chosen.
    pub multi_select: bool,
    /// The service's word for what is needed.
    pub interaction_type: Text,
    /// The tool that waits.
    pub tool_name: Text,
    /// The arguments that it would run with, as JSON; "" for a question.
    #[serde(rename = "tool_args")]
    pub tool_args_json: Json,
}

impl From<&HumanInteraction> for OpenQuestion {
    /// For the question of a run that goes on, which shows its options also if it is an authorization.
    fn from(interaction: &HumanInteraction) -> Self {
        let Question { options, multi_select, .. } = interaction.questions.first().cloned().unwrap_or_default();
        Self { options, multi_select, ..questions_of(interaction).pop().unwrap_or_default() }
    }
}

const OFFICIAL_APP_TYPES: [&str; 4] = ["trade_password", "connector_reauth", "openapi_reauth", "data_authorization"];

/// Each question repeats its interaction's names, so without a limit their size could be quadratic.
const MOST_REPEATED_BYTES: usize = 64 << 10;

fn repeated_bytes(it: &HumanInteraction) -> usize {
    let names = it.interrupt_id.or(&it.tool_call_id).len() + it.interaction_type.len() + it.tool_name.len();
    names.saturating_mul(it.questions.len())
}

pub(crate) fn open_questions(interrupt: &Interrupt) -> List<Box<OpenQuestion>> {
    if !interrupt.interactions.is_empty() {
        return interrupt.interactions.iter().flat_map(questions_of).map(Box::new).collect();
    }
    let (tool_call_id, questions) = (interrupt.tool_call_id.clone(), interrupt.questions.clone());
    let older_form = HumanInteraction { tool_call_id, questions, ..Default::default() };
    questions_of(&older_form).into_iter().filter(|open| open.kind == OpenQuestionKind::Question).map(Box::new).collect()
}

fn questions_of(interaction: &HumanInteraction) -> Vec<OpenQuestion> {
    let kind = match interaction.interaction_type.as_str() {
        "authorization" => OpenQuestionKind::Authorization,
        name if OFFICIAL_APP_TYPES.contains(&name) || interaction.questions.is_empty() => OpenQuestionKind::OfficialApp,
        _ if repeated_bytes(interaction) > MOST_REPEATED_BYTES => OpenQuestionKind::OfficialApp,
        _ => OpenQuestionKind::Question,
    };
    let common = OpenQuestion {
        kind,
        key: interaction.interrupt_id.or(&interaction.tool_call_id).clone(),
        interaction_type: interaction.interaction_type.clone(),
        tool_name: interaction.tool_name.clone(),
        ..Default::default()
    };
    if kind != OpenQuestionKind::Question {
        let asked = interaction.questions.first().filter(|_| kind == OpenQuestionKind::Authorization);
        let question = asked.map(|asked| asked.question.clone()).unwrap_or_default();
        return vec![OpenQuestion { question, tool_args_json: interaction.tool_args_json.clone(), ..common }];
    }
    let each = interaction.questions.iter().map(|asked| OpenQuestion {
        question: asked.question.clone(),
        options: asked.options.iter().map(with_label).collect(),
        multi_select: asked.multi_select,
        ..common.clone()
    });
    each.collect()
}

/// An option often has only a description, which is then the answer to send.
fn with_label(option: &QuestionOption) -> QuestionOption {
    QuestionOption { label: option.label.or(&option.description).clone(), description: option.description.clone() }
}
