//! What the fold takes. Both event models are lowered into this.

use super::questions::OpenQuestion;
use super::view::{Source, Step};
use crate::event::{
    ChatParent, CitationPayload, HumanInteraction, MediaPayload, ReasoningBlock, ToolDetails, TranscriptStatus, Usage,
};
use crate::field::{Json, List, Text};

/// One thing that happened in a run.
pub(super) enum Input<'a> {
    /// A reply began. It opens a run, or goes on with this one.
    ReplyStart {
        chat_uid: &'a Text,
        message_id: &'a Text,
        is_plain_text: bool,
    },
    /// A further call to the model began within the reply.
    TurnStart,
    /// The run is at work. A resumed Longbridge run need not say so in any other way.
    SignOfLife,
    /// The run comes again from its start.
    Restart,
    /// The last reply is taken back, and will come again.
    TurnRestart,

    Query(&'a Text),
    MaskedQuery(&'a Text),
    Title(&'a Text),
    /// The last run of a chat that succeeded.
    Parent(&'a ChatParent),
    Plan(&'a Json),

    Answer(&'a Text),
    Reasoning(&'a Text),
    Thinking(bool),
    Stage {
        title: &'a Text,
        finished_title: &'a Text,
    },
    ReasoningBlocks(&'a [ReasoningBlock]),
    Source(Source),
    Citation(&'a CitationPayload),
    File(&'a MediaPayload),

    /// A step began or ended that somebody else runs.
    Step(Step),
    /// The model left a call to the program.
    OfferedCall(Step),
    /// `parent` stands in if its start never came.
    ChildStep {
        parent: Step,
        child: Step,
    },
    /// What the step with this id says of how far it has come.
    Progress(&'a Text, &'a Text),
    /// More about the step with this id.
    Details(&'a Text, &'a ToolDetails),
    /// The program has a result for the model, so another reply is due.
    ReplyDue,
    /// A provider has a question. If it pauses the run for that, the answer brings another reply.
    /// With it is the id of the call that waits.
    Question(&'a HumanInteraction, &'a Text),
    /// The question with this id has its answer.
    Answered(&'a Text),

    TurnUsage(&'a Usage),
    /// The total of one reply.
    ReplyUsage(&'a Usage),
    /// What a reply had used when it failed, its earlier turns included.
    UsageAtError(&'a Usage),
    /// The words of an error, which by themselves end nothing.
    ErrorText {
        code: i32,
        message: &'a Text,
    },
    /// An error came that withdraws a provider's questions.
    ProviderError,
    /// The round failed, though its outcome may not say so.
    RoundFailure,
    Outcome(Outcome<'a>),
}

/// How a reply ended. What is empty or 0 leaves the view as it is.
pub(super) struct Outcome<'a> {
    pub status: TranscriptStatus,
    pub chat_uid: &'a Text,
    pub message_id: &'a Text,
    /// The reply's text, said again.
    pub answer: &'a Text,
    pub elapsed_time: f64,
    pub further_questions: &'a List<Text>,
    pub open_questions: Option<List<Box<OpenQuestion>>>,
}
