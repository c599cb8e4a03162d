//! The providers' words for why a turn ended.

use crate::event::{Proof, StopReason, Verdict};
use crate::field::Text;

/// Every provider's words, in lower case. Gateways pass one provider's on in another's dialect.
const WORDS: [(StopReason, &str); 6] = [
    (StopReason::EndTurn, "end_turn stop stop_sequence eos eos_token complete"),
    (StopReason::ToolUse, "tool_use tool_calls function_call"),
    (
        StopReason::MaxTokens,
        "max_tokens length max_output_tokens model_context_window_exceeded model_length continuation",
    ),
    (
        StopReason::Refusal,
        "refusal content_filter content_filtered sensitive guardrail_intervened safety recitation blocklist \
         prohibited_content spii image_safety image_prohibited_content image_recitation model_armor escalation \
         pup_limited_disabled",
    ),
    (
        StopReason::Error,
        "error network_error insufficient_system_resource schema_enforcement_failed malformed_function_call \
         malformed_response unexpected_tool_call missing_thought_signature malformed_model_output malformed_tool_use",
    ),
    (StopReason::Limit, "too_many_tool_calls"),
];

/// A stop reason, and the provider's own word for it.
#[derive(Clone, Default)]
pub(crate) struct Stop {
    pub reason: StopReason,
    pub word: Text,
}

/// Whether a turn with this word for its end was ended by the model itself, whatever became of its calls.
pub(crate) fn is_good_ending(word: &Text) -> bool {
    *word == "completed" || matches!(Stop::named(word.clone()).verdict(), Verdict::Whole | Verdict::Unexplained)
}

impl Stop {
    pub fn named(word: Text) -> Self {
        let has_word = |words: &str| {
            words.as_bytes().split(|&byte| byte == b' ').any(|known| known.eq_ignore_ascii_case(word.as_bytes()))
        };
        let reason = WORDS.iter().find(|row| has_word(row.1)).map_or(StopReason::Other, |row| row.0);
        Self { reason, word }
    }

    pub fn verdict(&self) -> Verdict {
        Verdict::of_stop(self.reason, &self.word)
    }

    pub fn is_stated(&self) -> bool {
        self.verdict() != Verdict::Unexplained
    }

    pub(super) fn proof(&self) -> Proof {
        self.verdict().proof()
    }
}
