//! "Did it end well?" is decided here, for the decoder, the bridges, the transcript and the history.

use serde::{Deserialize, Serialize};

use super::agent::{StopReason, TurnEndPayload};
use super::conversation::ConversationStatus;

/// How a turn or a run ended. Only what is known to be a whole answer counts as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// The model has answered, or waits for the results of its calls.
    Whole,
    /// The stream ended properly, and gave no reason at all, as some servers do.
    Unexplained,
    /// It waits for a person.
    Paused,
    /// It stopped early, or for a reason that is not known.
    Short,
    Cancelled,
    /// A frame was lost, so it may have a hole.
    Damaged,
    /// There was an error, or a refusal.
    Failed,
}

/// How well an ending shows that the model had finished its calls.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Proof {
    None,
    EndMarker,
    WholeAnswer,
}

impl Verdict {
    /// For the reason that a run gives.
    pub fn of(reason: StopReason) -> Self {
        match reason {
            StopReason::EndTurn | StopReason::ToolUse => Self::Whole,
            StopReason::Interrupted => Self::Paused,
            StopReason::MaxTokens | StopReason::Limit | StopReason::Other => Self::Short,
            StopReason::Cancelled => Self::Cancelled,
            StopReason::Refusal | StopReason::Error => Self::Failed,
        }
    }

    /// For the reason that a turn gives, beside the source's own `word` for it.
    pub fn of_stop(reason: StopReason, word: &str) -> Self {
        if reason == StopReason::Other && word.is_empty() { Self::Unexplained } else { Self::of(reason) }
    }

    /// For a turn that offered `calls` calls. One that stops for tools and offers none gave no answer.
    pub fn of_turn(end: &TurnEndPayload, calls: usize) -> Self {
        if end.stop_reason == StopReason::ToolUse && calls == 0 {
            return Self::Short;
        }
        Self::of_stop(end.stop_reason, &end.raw_stop_reason)
    }

    /// For the outcome of a conversation.
    pub fn of_status(status: ConversationStatus) -> Self {
        match status {
            ConversationStatus::Succeeded => Self::Whole,
            ConversationStatus::Interrupted => Self::Paused,
            ConversationStatus::Stopped => Self::Cancelled,
            ConversationStatus::Failed => Self::Failed,
        }
    }

    /// The verdict once it is known that a frame was lost.
    pub fn with_lost_frame(self) -> Self {
        if self == Self::Failed { self } else { Self::Damaged }
    }

    /// The one table: what each verdict is called by those who report it.
    #[rustfmt::skip]
    fn row(self) -> (Proof, StopReason, ConversationStatus, TranscriptStatus, HistoryOutcome) {
        use {ConversationStatus as Run, HistoryOutcome as Kept, StopReason as Reason, TranscriptStatus as Shown};
        match self {
            Self::Whole       => (Proof::WholeAnswer, Reason::EndTurn,     Run::Succeeded,   Shown::Succeeded,   Kept::Whole),
            Self::Unexplained => (Proof::EndMarker,   Reason::EndTurn,     Run::Succeeded,   Shown::Succeeded,   Kept::Whole),
            Self::Paused      => (Proof::WholeAnswer, Reason::Interrupted, Run::Interrupted, Shown::Interrupted, Kept::Whole),
            Self::Short       => (Proof::None,        Reason::Other,       Run::Stopped,     Shown::Stopped,     Kept::Stopped),
            Self::Cancelled   => (Proof::None,        Reason::Cancelled,   Run::Stopped,     Shown::Stopped,     Kept::Incomplete),
            Self::Damaged     => (Proof::None,        Reason::Error,       Run::Failed,      Shown::Failed,      Kept::Incomplete),
            Self::Failed      => (Proof::None,        Reason::Error,       Run::Failed,      Shown::Failed,      Kept::Failed),
        }
    }

    pub fn proof(self) -> Proof {
        self.row().0
    }

    pub fn stop_reason(self) -> StopReason {
        self.row().1
    }

    pub fn conversation_status(self) -> ConversationStatus {
        self.row().2
    }

    pub fn transcript_status(self) -> TranscriptStatus {
        self.row().3
    }

    pub fn history_outcome(self) -> HistoryOutcome {
        self.row().4
    }
}

/// Where a run stands.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TranscriptStatus {
    /// It has not ended.
    #[default]
    Running = 0,
    /// The answer is whole.
    Succeeded = 1,
    /// It waits for answers to the open questions.
    Interrupted = 2,
    /// It failed; any answer is partial.
    Failed = 3,
    /// It was stopped early; any answer is partial.
    Stopped = 4,
    /// The stream ended before the run did; any answer is partial.
    Incomplete = 5,
}

/// What became of the last turn of a reply. More outcomes may be added.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HistoryOutcome {
    /// It is whole, and was kept.
    Whole = 0,
    /// The model stopped early, as when tokens run out. Its text and its whole calls were kept.
    Stopped = 1,
    /// The stream was empty, cut off or cancelled, or lost a frame. The turn was left out.
    #[default]
    Incomplete = 2,
    /// The provider reported an error, or refused. The turn was left out.
    Failed = 3,
}
