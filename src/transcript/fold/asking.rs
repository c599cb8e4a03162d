//! The questions of a run that goes on while it waits for their answers.

use super::Fold;
use crate::event::{HumanInteraction, TranscriptStatus};
use crate::field::{List, Text};
use crate::transcript::state::Cause;

/// Each step is compared with all of them. Further ones are shown only if the run pauses.
const MOST_OPEN_QUESTIONS: usize = 256;

impl Fold {
    pub(super) fn open_question(&mut self, request: &HumanInteraction, call_id: &Text) {
        self.change(Cause::Question);
        if self.view.status == TranscriptStatus::Running && self.view.open_questions.len() < MOST_OPEN_QUESTIONS {
            self.view.open_questions.push(Box::new(request.into()));
            self.progress.waiting_calls.push(call_id.clone());
        }
    }

    pub(super) fn close_question(&mut self, id: &Text) {
        self.close_questions_that(|key, _| key == id);
    }

    /// A call that runs or has ended waits no longer.
    pub(super) fn close_questions_about(&mut self, call_id: &Text) {
        self.close_questions_that(|_, waiting| !waiting.is_empty() && waiting == call_id);
    }

    pub(super) fn close_questions_of_run(&mut self) {
        self.close_questions_that(|_, _| true);
    }

    fn close_questions_that(&mut self, is_closed: impl Fn(&Text, &Text) -> bool) {
        let pairs = || self.view.open_questions.iter().zip(&self.progress.waiting_calls);
        if pairs().any(|(question, call_id)| is_closed(&question.key, call_id)) {
            let open = pairs().filter(|(question, call_id)| !is_closed(&question.key, call_id));
            let (questions, calls): (List<_>, List<_>) =
                open.map(|(question, id)| (question.clone(), id.clone())).unzip();
            (self.view.open_questions, self.progress.waiting_calls) = (questions, calls);
        }
    }
}
