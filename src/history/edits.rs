//! Adds messages, changes them, and takes them back.

use super::call::CallStage;
use super::conversation::{Entry, EntryState, HistoryRole};
use super::file::MessageFile;
use super::part::{Part, as_text};
use super::reply::ReplyFold;
use super::{History, object_argument};
use crate::error::Error;
use crate::event::{StopReason, ToolCall};
use crate::field::{Json, Text};

impl History {
    /// Adds text to the user's next message. Blank text is refused, as providers refuse it.
    pub fn add_user_text(&mut self, text: impl AsRef<[u8]>) -> Result<(), Error> {
        self.add_user_part(Part::Text(not_blank(text.as_ref(), "the user's text")?))
    }

    /// Adds a file to the user's next message: an image, a PDF, a text document in UTF-8, audio or video.
    /// `name` may be "". A format that cannot carry the file says so in [`request`](Self::request).
    pub fn add_user_file(&mut self, mime_type: &str, bytes: &[u8], name: &str) -> Result<(), Error> {
        self.add_user_part(Part::File(MessageFile::of_bytes(mime_type, bytes, name)?))
    }

    /// Adds a file that the provider fetches. The library never does.
    pub fn add_user_file_url(&mut self, mime_type: &str, url: &str, name: &str) -> Result<(), Error> {
        self.add_user_part(Part::File(MessageFile::of_url(mime_type, url, name)?))
    }

    fn add_user_part(&mut self, part: Part) -> Result<(), Error> {
        self.refuse_open_turn()?;
        // The program can still answer the calls that it was given itself.
        let last = self.conversation.entries.last();
        if last.is_some_and(|turn| turn.waits() && turn.calls.iter().any(|call| call.stage != CallStage::Offered)) {
            self.close_last_turn("The user asked something else");
        }
        match self.conversation.last_mut() {
            Some(last) if last.is_users() && last.state == EntryState::Usual => last.parts.push(part),
            _ => self.conversation.push(Entry { parts: vec![part], ..Entry::of(HistoryRole::User) }),
        }
        Ok(())
    }

    /// Adds text as if the model had said it, as for an example.
    pub fn add_model_text(&mut self, text: impl AsRef<[u8]>) -> Result<(), Error> {
        let text = not_blank(text.as_ref(), "the model's text")?;
        self.open_example()?;
        self.conversation.last_mut().expect("an example is open").append_text(&text);
        Ok(())
    }

    /// Adds a call as if the model had made it. It then waits for its result, as any other does.
    pub fn add_model_call(&mut self, name: &str, arguments_json: &str) -> Result<(), Error> {
        if name.is_empty() {
            return Err(Error::invalid_argument("a call needs a name"));
        }
        let arguments_json = if arguments_json.is_empty() { "{}" } else { arguments_json };
        let call = ToolCall {
            name: name.into(),
            input_json: object_argument(arguments_json, "the arguments")?,
            ..Default::default()
        };
        self.open_example()?;
        let last = self.conversation.entries.len() - 1;
        let example = &mut self.conversation.entries[last];
        example.add_call(call, &mut self.conversation.call_ids);
        example.calls.last_mut().expect("a call was added").stage = CallStage::Unstarted;
        example.origin.stop_reason = StopReason::ToolUse;
        Ok(())
    }

    /// An example takes further parts until the first of its results has come.
    fn open_example(&mut self) -> Result<(), Error> {
        self.refuse_open_turn()?;
        let last = self.conversation.entries.last();
        if last.is_some_and(|it| it.state == EntryState::Example && it.calls.iter().all(|call| call.result().is_none()))
        {
            return Ok(());
        }
        if self.conversation.last_turn().is_some_and(Entry::waits) {
            return Err(Error::invalid_argument("the last turn still waits for a result or an answer"));
        }
        let mut example = Entry { state: EntryState::Example, ..Entry::of(HistoryRole::Model) };
        example.origin.stop_reason = StopReason::EndTurn;
        self.reply = ReplyFold::default();
        self.conversation.push(example);
        Ok(())
    }

    /// Replaces the text of the user's message with this index in the [`view`](Self::view), and drops all
    /// that follows it. Its files stay.
    pub fn edit_user_text(&mut self, message_index: usize, text: impl AsRef<[u8]>) -> Result<(), Error> {
        self.refuse_open_turn()?;
        let text = not_blank(text.as_ref(), "the user's text")?;
        let old = self.conversation.entries.get(message_index).filter(|entry| entry.is_users()).cloned();
        let old = old.ok_or_else(|| Error::invalid_argument(format!("message {message_index} is not the user's")))?;
        if let Some(Part::Foreign(name)) = old.parts.iter().find(|part| matches!(part, Part::Foreign(_))) {
            return Err(Error::invalid_argument(format!("an edit would lose the message's `{name}`")));
        }
        let place = old.parts.iter().position(|part| part.text().is_some()).unwrap_or(0);
        let mut parts: Vec<_> = old.parts.iter().filter(|part| part.text().is_none()).cloned().collect();
        parts.insert(place, Part::Text(text));
        self.drop_from(message_index);
        self.conversation.push(Entry { parts, data: old.data.clone(), ..Entry::of(HistoryRole::User) });
        Ok(())
    }

    /// Drops all that follows the user's last message, so that the next request asks again.
    pub fn drop_reply(&mut self) -> Result<(), Error> {
        self.refuse_open_turn()?;
        let question = self.conversation.question_index();
        self.drop_from(question.ok_or_else(|| Error::invalid_argument("the user has asked nothing"))? + 1);
        if let Some(question) = self.conversation.last_mut() {
            question.state = EntryState::Asked;
        }
        Ok(())
    }

    /// Takes back the newest exchange, as after a message that no provider will accept.
    pub fn drop_newest(&mut self) -> Result<(), Error> {
        self.refuse_open_turn()?;
        let start = self.conversation.exchange_starts().next_back();
        self.drop_from(start.ok_or_else(|| Error::invalid_argument("the history is empty"))?);
        Ok(())
    }

    fn drop_from(&mut self, index: usize) {
        // No later event may take the turn before it for the one that just ended.
        self.reply = ReplyFold::default();
        self.conversation.truncate(index);
    }

    /// How many exchanges there are. Each is a message of the user and all that follows until the next.
    pub fn num_exchanges(&self) -> usize {
        self.conversation.exchange_starts().count()
    }

    /// Drops the `count` oldest exchanges, but never the newest, and says how many went. A summary of them goes too.
    pub fn drop_oldest(&mut self, count: usize) -> usize {
        let (dropped, len) = self.oldest(count);
        self.conversation.remove(0..len);

        dropped
    }

    /// Leaves the `count` oldest exchanges out of requests, but never the newest, and says how many that is.
    /// They stay readable. `summary` is sent in their place, unless it is "". A count of 0 sends all again.
    pub fn leave_out_oldest(&mut self, count: usize, summary: impl AsRef<[u8]>) -> usize {
        let (left_out, len) = self.oldest(count);
        self.conversation.leave_out(len, if left_out == 0 { Text::default() } else { as_text(summary.as_ref()) });
        left_out
    }

    /// How many exchanges the `count` oldest are, short of the newest, and how many entries they have.
    fn oldest(&self, count: usize) -> (usize, usize) {
        self.conversation.exchange_starts().enumerate().take(count.saturating_add(1)).last().unwrap_or_default()
    }

    /// Forgets the signatures and reasoning of all turns so far. Call it before going on with another provider
    /// of the same dialect, unless a [`Provider`](crate::Provider) writes the requests. A change of dialect needs no call.
    pub fn change_provider(&mut self) -> Result<(), Error> {
        self.refuse_open_turn()?;
        self.conversation.change_each(Entry::forget_provider);
        Ok(())
    }

    /// Keeps JSON of the program's own with the chat, such as its title; "" for none. It is saved, but never sent.
    pub fn set_data(&mut self, json: &str) -> Result<(), Error> {
        self.conversation.data = own_json(json)?;
        Ok(())
    }

    /// The same for the message with this index in the [`view`](Self::view).
    pub fn set_message_data(&mut self, message_index: usize, json: &str) -> Result<(), Error> {
        let entry = self.conversation.entries.get_mut(message_index);
        let entry = entry.ok_or_else(|| Error::invalid_argument(format!("there is no message {message_index}")))?;
        entry.data = own_json(json)?;
        Ok(())
    }
}

fn not_blank(bytes: &[u8], what: &str) -> Result<Text, Error> {
    let text = as_text(bytes);
    if text.trim().is_empty() { Err(Error::invalid_argument(format!("{what} is blank"))) } else { Ok(text) }
}

fn own_json(json: &str) -> Result<Json, Error> {
    let json = json.trim_start_matches('\u{FEFF}');
    if json.is_empty() {
        Ok(Json::default())
    } else {
        Json::new(json).ok_or_else(|| Error::invalid_argument("the data is not JSON"))
    }
}
