//! Where a transcript's run stands, and every way in which that changes.

use serde::{Deserialize, Serialize};

use crate::event::TranscriptStatus;
use TranscriptStatus::{Failed, Incomplete, Interrupted, Running, Stopped, Succeeded};

#[derive(Clone, Copy)]
pub(super) struct RunState {
    pub status: TranscriptStatus,
    /// Whatever comes next belongs to another stream, and so may resume an interrupt.
    pub stream_ended: bool,
    pub next_reply: NextReply,
}

/// What the next reply will be to this run.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum NextReply {
    #[default]
    NewRun,
    /// It goes on with this run, if the present reply ends well.
    MayContinue,
    /// It goes on with this run, if the present reply pauses for its questions.
    AnswersQuestions,
    Continues,
    /// It stands in for a reply that was taken back, unless that one goes on in its own stream.
    Replaces,
}

/// What can change the state. All but the last are explained in `Input`.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    ReplyStart,
    TurnStart,
    SignOfLife,
    ReplyDue,
    Question,
    TurnRestart,
    ProviderError,
    RoundFailure,
    Outcome(TranscriptStatus),
    /// The program called `finish`.
    StreamEnd,
}

/// What a change means for the rest of the view.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    None,
    /// The run goes on: its questions are answered, and its answer may grow.
    Resumes,
    /// The reply is over: open steps are unfinished, and held text is shown.
    Settles,
}

impl RunState {
    #[inline]
    pub fn change(&mut self, cause: Cause) -> Effect {
        let continues = self.next_reply == NextReply::Continues;
        let is_paused = matches!(self.status, Interrupted | Incomplete);
        match cause {
            Cause::ReplyStart => self.resume(),
            Cause::SignOfLife if self.stream_ended && is_paused && !continues => self.resume(),
            Cause::SignOfLife if self.next_reply == NextReply::Replaces => self.resume(),
            Cause::SignOfLife => Effect::None,
            Cause::TurnRestart => {
                self.status = Running;
                self.next_reply = if continues { NextReply::Continues } else { NextReply::Replaces };
                Effect::Resumes
            }
            Cause::Question => {
                if self.status == Running && self.next_reply == NextReply::NewRun {
                    self.next_reply = NextReply::AnswersQuestions;
                }
                Effect::None
            }
            Cause::TurnStart => {
                self.next_reply = NextReply::NewRun;
                Effect::None
            }
            Cause::ReplyDue => {
                self.expect_reply();
                Effect::None
            }

            // An error withdraws a provider's question. A Longbridge interrupt stands whatever follows in its stream.
            Cause::ProviderError if self.status == Interrupted && continues => {
                self.next_reply = NextReply::NewRun;
                self.settle(Failed)
            }
            Cause::ProviderError => Effect::None,
            Cause::RoundFailure if self.status == Interrupted => Effect::None,
            Cause::RoundFailure => self.settle(Failed),
            Cause::Outcome(_) if self.status == Interrupted => self.settle(Interrupted),
            Cause::Outcome(status) => self.settle(status),

            Cause::StreamEnd => {
                let brought_nothing = std::mem::replace(&mut self.stream_ended, true);
                match self.status {
                    // The reply ended well, and the run only waits for the next.
                    Running if continues && !brought_nothing => Effect::None,
                    Running => self.settle(Incomplete),
                    status => self.settle(status),
                }
            }
        }
    }

    fn resume(&mut self) -> Effect {
        *self = Self { status: Running, stream_ended: false, next_reply: NextReply::NewRun };
        Effect::Resumes
    }

    fn expect_reply(&mut self) {
        match (self.status, self.next_reply) {
            (Running, NextReply::NewRun | NextReply::AnswersQuestions) => self.next_reply = NextReply::MayContinue,
            (Succeeded | Stopped, _) => {
                self.status = Running;
                self.next_reply = NextReply::Continues;
            }
            _ => {}
        }
    }

    fn settle(&mut self, status: TranscriptStatus) -> Effect {
        self.status = status;
        match (status, self.next_reply) {
            (_, NextReply::NewRun) => {}
            // The next reply never began, so asking again still continues the run.
            (Failed | Incomplete, NextReply::Continues | NextReply::Replaces) => {}
            (Interrupted, _) => self.next_reply = NextReply::Continues,
            (Succeeded | Stopped, NextReply::MayContinue | NextReply::Continues) => self.expect_reply(),
            _ => self.next_reply = NextReply::NewRun,
        }
        Effect::Settles
    }
}
