//! The answers with which an interrupted run goes on.

use std::collections::BTreeMap;

use crate::error::Error;
use crate::event::Interrupt;
use crate::field::List;
use crate::transcript::questions::open_questions;
use crate::transcript::{OpenQuestion, OpenQuestionKind, Transcript};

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

    /// No answers yet to the open questions of a transcript.
    pub fn from_transcript(transcript: &Transcript) -> Self {
        Self { questions: transcript.view().open_questions.clone(), by_key: BTreeMap::new() }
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

    /// Sets one answer directly.
    pub fn set(&mut self, key: &str, question: &str, answer: &str) {
        self.by_key.entry(key.into()).or_default().insert(question.into(), answer.into());
    }

    /// The answers that may be a trade password. The library never sends one, but `set` takes anything.
    pub(super) fn passwords(&self) -> Vec<String> {
        let names_one = |name: &str| ["password", "密码", "密碼"].iter().any(|word| name.to_lowercase().contains(word));
        let is_for_app =
            |key: &str| self.questions.iter().any(|it| it.kind == OpenQuestionKind::OfficialApp && it.key == key);
        let mut passwords = Vec::new();
        for (key, answers) in &self.by_key {
            let secret =
                answers.iter().filter(|(question, _)| names_one(question) || names_one(key) || is_for_app(key));
            passwords.extend(secret.map(|(_, answer)| answer.clone()));
        }
        passwords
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
