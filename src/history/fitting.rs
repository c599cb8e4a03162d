//! Changes to the copy of a chat that is sent. The chat itself keeps every file and every word.

use super::call::CallStage;
use super::conversation::{Conversation, Entry};
use super::file::MessageFile;
use super::part::{Part, ToolOutput};

const ROOM_FOR_NOTE: usize = 100;

impl Conversation {
    /// `is_refused` is given a file with its entry and that entry's index.
    pub fn put_notes_for_files(&mut self, is_refused: impl Fn(usize, &Entry, &MessageFile) -> bool) {
        let mut changed = Vec::new();
        for (index, entry) in self.sent().filter(|&(index, it)| it.files().any(|file| is_refused(index, it, file))) {
            let replace = |parts: &mut Vec<Part>| {
                for part in parts {
                    if let Some(file) = part.file().filter(|file| is_refused(index, entry, file)) {
                        *part = note_for(file);
                    }
                }
            };
            let mut copy = with_results(entry, |result| replace(&mut result.parts));
            replace(&mut copy.parts);
            changed.push((index, copy));
        }
        changed.into_iter().for_each(|(index, entry)| self.entries[index] = entry);
    }

    pub fn cut_results(&mut self) {
        let cut = |(index, entry): (usize, &Entry)| {
            let limit = entry.result_limit?;
            Some((index, with_results(entry, |result| result.cut_to(limit))))
        };
        self.sent()
            .filter_map(cut)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|(index, entry)| self.entries[index] = entry);
    }
}

fn with_results(entry: &Entry, change: impl Fn(&mut ToolOutput)) -> Entry {
    let mut copy = Entry { imported: Vec::new(), ..entry.clone() };
    // These two take nothing but their own kind of result.
    for call in copy.calls.iter_mut().filter(|it| !matches!(&*it.request.name, "computer_call" | "tool_search_call")) {
        if let Some(mut result) = call.result().cloned() {
            change(&mut result);
            call.stage = if call.was_answered_late() { CallStage::AnsweredLate } else { call.stage };
            (call.given, call.late) = (Some(result), None);
        }
    }
    copy
}

pub(super) fn note_for(file: &MessageFile) -> Part {
    let name = if file.name.is_empty() { String::new() } else { format!(" ({})", file.name) };
    Part::Text(format!("[A file of the type {}{name} was left out.]", file.mime_type).into())
}

impl ToolOutput {
    /// Leaves out the middle of its text, and its text documents, until it has at most `limit` bytes.
    pub(super) fn cut_to(&mut self, limit: usize) {
        if self.text_len() <= limit {
            return;
        }
        let text = self.parts.iter().filter_map(Part::as_words).collect::<Vec<_>>().join("\n\n");
        let is_boundary = |&at: &usize| text.is_char_boundary(at);
        let half = limit.min(text.len()).saturating_sub(ROOM_FOR_NOTE) / 2;
        let head = (0..=half).rfind(is_boundary).unwrap_or(0);
        let tail = (text.len() - half..=text.len()).find(is_boundary).unwrap_or(text.len());
        let note = format!("\n\n[{} bytes are left out here, since the result is too long.]\n\n", tail - head);
        let cut = Part::Text([&text[..head], &note, &text[tail..]].concat().into());
        self.parts.retain(|part| part.words_len() == 0);
        self.parts.insert(0, cut);
    }

    pub(super) fn text_len(&self) -> usize {
        self.parts.iter().map(Part::words_len).sum()
    }
}
