//! A turn's calls and questions, and what became of each.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::part::ToolOutput;
use crate::event::{InputRequiredPayload, ToolCall};
use crate::field::{Json, Text};

#[derive(Clone, Debug)]
pub(super) struct KeptCall {
    /// Unique in the history. `request` has the id that was sent.
    pub id: Text,
    /// Shared, so that it stays where C was told it is when a result is added to a copy of its turn.
    pub request: Arc<ToolCall>,
    pub stage: CallStage,
    pub given: Option<ToolOutput>,
    pub late: Option<LateResult>,
}

/// Whether a call without a result can have had an effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum CallStage {
    /// The program has it, and may have run it.
    #[default]
    Offered,
    Unstarted,
    /// A run has started it.
    Started,
    /// Its result took the place of a note that the model may have read.
    AnsweredLate,
}

/// Where a tool leaves a result that its run no longer waits for. Every copy of the history sees it.
#[derive(Clone, Debug, Default)]
pub(crate) struct LateResult(Arc<OnceLock<ToolOutput>>);

/// An `input_required`.
#[derive(Clone, Debug)]
pub(super) struct KeptQuestion {
    pub request: Arc<InputRequiredPayload>,
    /// Empty JSON if the person declined to answer.
    pub answer: Option<Json>,
}

static LATE_RESULTS: AtomicUsize = AtomicUsize::new(0);

impl LateResult {
    pub fn set(&self, output: ToolOutput) {
        _ = self.0.set(output);
        LATE_RESULTS.fetch_add(1, Ordering::Release);
    }

    /// It changes when a view of some history may have become stale.
    #[cfg(feature = "c-api")]
    pub fn count() -> usize {
        LATE_RESULTS.load(Ordering::Acquire)
    }
}

impl KeptCall {
    pub fn new(id: Text, request: ToolCall) -> Self {
        Self { id, request: Arc::new(request), stage: CallStage::Offered, given: None, late: None }
    }

    pub fn result(&self) -> Option<&ToolOutput> {
        self.late_result().or(self.given.as_ref())
    }

    fn late_result(&self) -> Option<&ToolOutput> {
        self.late.as_ref()?.0.get()
    }

    pub fn was_answered_late(&self) -> bool {
        self.stage == CallStage::AnsweredLate || self.late_result().is_some()
    }

    pub fn set_result(&mut self, output: ToolOutput) {
        (self.given, self.late, self.stage) = (Some(output), None, CallStage::Offered);
    }

    /// Tells the model why the call has no result. `why` is a sentence without its full stop.
    pub fn close(&mut self, why: &str) {
        if self.given.is_none() {
            let words = match self.stage {
                CallStage::Unstarted => format!("{why}, so this call was not run."),
                _ => format!("{why}. This call may have taken effect, but its result is not known."),
            };
            self.given = Some(ToolOutput::of_text(words, true));
        }
    }
}
