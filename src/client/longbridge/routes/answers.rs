//! The answers with which an interrupted run goes on.

use std::collections::BTreeMap;

use crate::error::Error;
use crate::event::Interrupt;
use crate::field::List;
use crate::transcript::questions::open_questions;
use crate::transcript::{OpenQuestion, OpenQuestionKind};

/// Collects the user's answers under the keys that the service expects. It answers nothing by itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Answers {
    questions: List<Box<OpenQuestion>>,
    pub(super) by_key: BTreeMap<String, BTreeMap<String, String>>,
}

impl Answers {
    /// No answers yet to what `interrupt` asks.
    pub fn new(interrupt: &Interrupt) -> Self {
        Self { questions: open_questions(interrupt), by_key: BTreeMap::new() }
    }

    /// What to ask the user. The other methods take an index into this.
    pub fn questions(&self) -> &[Box<OpenQuestion>] {
        &self.questions
    }

    /// Answers a question with option labels or free text. Only `multi_select` allows several.
    pub fn choose(&mut self, index: usize, choices: &[&str]) -> Result<(), Error> {
        let asked = self.asked(index, OpenQuestionKind::Question)?;
        if choices.len() != 1 && (choices.is_empty() || !asked.multi_select) {
            return Err(Error::invalid_argument(format!("question {index} cannot take {} choices", choices.len())));
        }
        self.set(&asked.key, &asked.question, &choices.join(", "));
        Ok(())
    }

    /// Passes on the user's yes or no to an authorization.
    pub fn authorize(&mut self, index: usize, allowed: bool) -> Result<(), Error> {
        let asked = self.asked(index, OpenQuestionKind::Authorization)?;
        self.set(&asked.key, "authorized", &allowed.to_string());
        Ok(())
    }

    /// Sets one answer directly, as for the open questions of a loaded transcript.
    pub fn set(&mut self, key: &str, question: &str, answer: &str) {
        self.by_key.entry(key.into()).or_default().insert(question.into(), answer.into());
    }

    fn asked(&self, index: usize, kind: OpenQuestionKind) -> Result<OpenQuestion, Error> {
        let Some(asked) = self.questions.get(index) else {
            return Err(Error::invalid_argument(format!("there is no question {index}")));
        };
        if asked.kind != kind {
            let message = format!("question {index} is of the kind {:?}, not {kind:?}", asked.kind);
            return Err(Error::invalid_argument(message));
        }
        Ok(OpenQuestion::clone(asked))
    }
}
