//! How a chat that has grown too long is shortened: what a summary stands for, and which results are cut.

use std::fmt::Write;

use super::History;
use super::conversation::{Conversation, Entry, HistoryRole};
use super::fitting::note_for;
use super::part::Part;
use crate::field::Text;

/// Where a service gives no counts, so many bytes are taken for a token.
const BYTES_IN_A_TOKEN: u64 = 4;
/// About what an image costs, in bytes of text.
const WEIGHT_OF_A_FILE: usize = 4000;
/// A result is first cut to at most the one, and never to less than the other.
const LONGEST_CUT_RESULT: usize = 400_000;
const SHORTEST_CUT_RESULT: usize = 500;

/// The older part of a chat.
pub(crate) struct OlderPart {
    /// It ends before the entry with this index.
    end: usize,
    pub earlier_summary: Text,
    /// Its messages, with their calls and results, as plain text.
    pub text: String,
}

/// What a shortening changes, so that one which did not help can be taken back.
pub(crate) struct Unshortened(Conversation);

impl History {
    pub(crate) fn estimated_tokens(&self) -> u64 {
        let chat = &self.conversation;
        let tools = chat.tools.all().iter().map(|tool| tool.name.len() + tool.description.len() + tool.schema.len());
        let bytes = chat.instructions.len() + chat.summary.len() + tools.sum::<usize>() + chat.weight_from(0);
        (bytes as u64).div_ceil(BYTES_IN_A_TOKEN)
    }

    /// What the service counted for the last request, unless the chat was summarised since.
    pub(crate) fn last_input_tokens(&self) -> Option<u64> {
        let chat = &self.conversation;
        let turn = chat.last_turn().filter(|turn| chat.summarised_at.is_none_or(|serial| turn.serial >= serial))?;
        Some(turn.origin.usage.total_input_tokens)
    }

    /// All that a summary can stand for. `None` if there is nothing but the newest question and its newest turn.
    pub(crate) fn older_part(&self) -> Option<OlderPart> {
        let chat = &self.conversation;
        let question = chat.question_index().unwrap_or(0);
        let has_news_before = |end| chat.sent().any(|(index, _)| index < end && index != question);
        let mut end = chat.last_turn_index().unwrap_or(0);
        // The last answer stays beside a new question, unless it is what fills the context.
        let between = chat.weight_from(end).saturating_sub(chat.weight_from(question));
        if end < question && (!has_news_before(end) || between > chat.weight_from(0) / 2) {
            end = question;
        }
        let mut text = String::new();
        chat.sent().take_while(|&(index, _)| index < end).for_each(|(_, entry)| write_as_text(entry, &mut text));
        has_news_before(end).then(|| OlderPart { end, earlier_summary: chat.summary.clone(), text })
    }

    pub(crate) fn summarise(&mut self, part: &OlderPart, summary: Text) {
        let chat = &mut self.conversation;
        chat.leave_out(part.end, summary);
        chat.kept_question = chat.question_index().filter(|&index| index < part.end);
        chat.summarised_at = Some(chat.next_serial);
    }

    /// Whether one result has more than half of the request.
    pub(crate) fn has_crowding_result(&self) -> bool {
        let longest = self.conversation.longest_result();
        longest > 2 * SHORTEST_CUT_RESULT && longest as u64 > self.estimated_tokens() * BYTES_IN_A_TOKEN / 2
    }

    /// Has the longest results sent at half their length. False if none is long enough to matter.
    pub(crate) fn cut_longest_results(&mut self) -> bool {
        let chat = &mut self.conversation;
        let limit = (chat.longest_result() / 2).min(LONGEST_CUT_RESULT);
        if limit < SHORTEST_CUT_RESULT {
            return false;
        }
        let long = chat.sent().filter(|(_, entry)| result_lengths(entry).any(|len| len > limit));
        for index in long.map(|(index, _)| index).collect::<Vec<_>>() {
            chat.entries[index].result_limit = Some(limit);
        }
        true
    }

    pub(crate) fn unshortened(&self) -> Unshortened {
        Unshortened(self.conversation.clone())
    }

    /// No message has been added or dropped since.
    pub(crate) fn take_shortening_back(&mut self, Unshortened(before): Unshortened) {
        let chat = &mut self.conversation;
        for (index, entry) in before.sent() {
            chat.entries[index].result_limit = entry.result_limit;
        }
        chat.leave_out(before.left_out, before.summary);
        (chat.kept_question, chat.summarised_at) = (before.kept_question, before.summarised_at);
    }

    /// A chat of one question, with no tools and no options. `model` may be "" for this chat's.
    pub(crate) fn aside(&self, model: &Text, instructions: &str, question: String) -> Self {
        let mut chat = Conversation {
            id: self.conversation.id.clone(),
            model: model.or(&self.conversation.model).clone(),
            instructions: instructions.into(),
            ..Conversation::default()
        };
        chat.push(Entry { parts: vec![Part::Text(question.into())], ..Entry::of(HistoryRole::User) });
        Self { conversation: chat, reply: Default::default() }
    }
}

impl Conversation {
    /// About how many bytes are sent of the entries from this index on.
    fn weight_from(&self, start: usize) -> usize {
        let weight = |entry: &Entry| {
            let calls = entry.calls.iter().map(|call| call.request.name.len() + call.request.input_json.len());
            let texts = entry.parts.iter().map(Part::words_len).chain(calls).chain(result_lengths(entry));
            texts.sum::<usize>() + entry.files().count() * WEIGHT_OF_A_FILE
        };
        self.sent().filter(|&(index, _)| index >= start).map(|(_, entry)| weight(entry)).sum()
    }

    fn longest_result(&self) -> usize {
        self.sent().flat_map(|(_, entry)| result_lengths(entry)).max().unwrap_or(0)
    }
}

/// As they are sent.
fn result_lengths(entry: &Entry) -> impl Iterator<Item = usize> {
    let results = entry.calls.iter().filter_map(|call| call.result());
    results.map(|result| result.text_len().min(entry.result_limit.unwrap_or(usize::MAX)))
}

fn write_as_text(entry: &Entry, text: &mut String) {
    let write_parts = |label: &str, parts: &[Part], text: &mut String| {
        for part in parts {
            let note = part.file().map(note_for);
            if let Some(words) = part.as_words().or_else(|| note.as_ref()?.as_words()) {
                _ = write!(text, "[{label}] {words}\n\n");
            }
        }
    };
    write_parts(
        if entry.is_turn() {
            "Assistant"
        } else if entry.is_users() {
            "User"
        } else {
            "System"
        },
        &entry.parts,
        text,
    );
    for call in &entry.calls {
        _ = write!(text, "[Call of {}] {}\n\n", call.request.name, call.request.input_json);
        if let Some(mut result) = call.result().cloned() {
            result.cut_to(entry.result_limit.unwrap_or(LONGEST_CUT_RESULT));
            write_parts(if result.is_error { "Its error" } else { "Its result" }, &result.parts, text);
        }
    }
}
