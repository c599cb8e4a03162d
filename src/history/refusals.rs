//! Tells from a service's refusal what a request can do without, and writes the request without it.

use super::History;
use super::concessions::Concessions;
use super::conversation::Conversation;
use super::format::{Looseness, can_be_strict};
use super::options::{DEFAULT_MAX_TOKENS, Effort, Setting};
use crate::dialect::Dialect;
use crate::event::{AgentErrorPayload, ErrorCause};

/// Every model allows this many.
const LOWEST_MAX_TOKENS: u32 = 4096;

/// A request that was refused.
pub(crate) struct Refusal<'a> {
    pub sent: &'a History,
    pub dialect: Dialect,
    pub error: &'a AgentErrorPayload,
    /// The run checks each call against its tool's own schema.
    pub may_loosen_schemas: bool,
}

impl Concessions {
    /// Gives up one more thing that may have caused the refusal, and names it.
    pub(crate) fn concede(&mut self, refusal: &Refusal) -> Option<&'static str> {
        let Refusal { error, dialect, .. } = *refusal;
        let (sent, options) = (&refusal.sent.conversation, &refusal.sent.conversation.options);
        if matches!(error.cause, ErrorCause::Auth | ErrorCause::Quota | ErrorCause::RateLimit | ErrorCause::Network) {
            return None;
        }
        let words = format!("{} {}", error.code, error.message).to_ascii_lowercase();
        let says = |marks: &[&str]| marks.iter().any(|mark| words.contains(mark));
        let is_invalid = error.cause == ErrorCause::InvalidRequest;

        let has_own_limit = dialect == Dialect::Anthropic && options.max_tokens == self.max_tokens;
        let limit =
            options.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS.saturating_add(options.thinking_budget.unwrap_or(0)));
        if has_own_limit
            && limit > LOWEST_MAX_TOKENS
            && says(&["max_tokens", "max tokens", "maxtokens", "output tokens"])
            && !says(&["budget"])
        {
            self.max_tokens = Some(lower_limit(limit, &words));
            return Some("a part of the library's own limit on tokens");
        }
        let has_signatures = sent.sent().any(|(_, entry)| {
            entry.is_turn() && (entry.native.is_some() || !entry.imported.is_empty() || !entry.signed.is_empty())
        });
        if is_invalid && has_signatures && says(&["signature", "encrypted", "cannot be modified"]) {
            self.signatures_before = sent.next_serial;
            return Some("the reasoning of earlier turns");
        }
        if is_invalid && says(&["think", "thought", "reasoning", "effort", "adaptive"]) {
            if asks_for_thinking_text(sent, dialect) && (!says(&["effort", "budget", "level"]) || says(&["adaptive"])) {
                self.omits_thinking_text = true;
                return Some("the text of the thinking");
            }
            if options.effort != Effort::Default || options.thinking_budget.is_some() {
                self.omits_thinking_hint = true;
                return Some("the effort or the thinking budget");
            }
        }
        let is_strict = matches!(dialect, Dialect::OpenaiChat | Dialect::OpenaiResponses) && !options.has_loose_answer;
        if is_invalid
            && is_strict
            && says(&["strict", "response_format", "text.format"])
            && can_be_strict(&options.output_schema)
        {
            self.has_loose_answer = true;
            return Some("strictness about the answer's schema");
        }
        let is_about_schema =
            says(&["schema", "parameters", "grammar", "$ref"]) && !says(&["response_format", "text.format"]);
        if refusal.may_loosen_schemas && is_about_schema && !sent.tools.all().is_empty() && !self.has_open_schemas {
            (self.has_open_schemas, self.has_plain_schemas) = (self.has_plain_schemas, true);
            return Some("keywords of the tools' schemas");
        }
        // Services refuse a file in many words, so any refusal of a request that has one counts.
        let is_about_files = says(&["image", "multimodal", "vision", "audio", "pdf"]);
        let question = sent.question_index();
        let has_files = sent.sent().any(|(index, entry)| Some(index) != question && entry.files().next().is_some());
        if has_files
            && (is_invalid || is_about_files || error.http_status == 413)
            && self.files_before < sent.next_serial
        {
            self.files_before = if is_about_files && says(&["support"]) { u64::MAX } else { sent.next_serial };
            return Some("the files of results and of earlier messages");
        }
        None
    }

    pub(super) fn apply_to(&self, sent: &mut Conversation) {
        let options = &mut sent.options;
        options.max_tokens = options.max_tokens.or(self.max_tokens);
        (options.omits_thinking_text, options.has_loose_answer) = (self.omits_thinking_text, self.has_loose_answer);
        if self.omits_thinking_hint {
            options.unset(Setting::Thinking);
            sent.note_change(Setting::Thinking);
        }
        let question = sent.question_index();
        sent.put_notes_for_files(|index, entry, _| entry.serial < self.files_before && Some(index) != question);
        let signed = sent.sent().filter(|(_, entry)| entry.serial < self.signatures_before);
        for index in signed.map(|(index, _)| index).collect::<Vec<_>>() {
            sent.entries[index].forget_provider();
        }
    }

    pub(super) fn looseness(&self) -> Looseness {
        match (self.has_open_schemas, self.has_plain_schemas) {
            (true, _) => Looseness::Open,
            (false, true) => Looseness::Plain,
            (false, false) => Looseness::Mended,
        }
    }
}

/// The highest number below the limit that the refusal names, or else a quarter of the limit.
fn lower_limit(limit: u32, words: &str) -> u32 {
    // Where the input is counted too, its numbers are no limit on the output.
    let numbers = words.split(|letter: char| !letter.is_ascii_digit()).filter(|_| !words.contains("context"));
    let named = numbers.filter_map(|digits| digits.parse().ok()).filter(|number| (1024..limit).contains(number)).max();
    named.unwrap_or((limit / 4).max(LOWEST_MAX_TOKENS))
}

fn asks_for_thinking_text(sent: &Conversation, dialect: Dialect) -> bool {
    let options = &sent.options;
    match dialect {
        Dialect::Anthropic | Dialect::Bedrock => options.shows_thinking() && options.thinking_budget.is_none(),
        Dialect::Gemini => options.shows_thinking(),
        Dialect::OpenaiResponses => options.wants_reasoning_summary && !options.omits_thinking_text,
        _ => false,
    }
}
