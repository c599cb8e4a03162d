//! What the last turn waits for: the results of its calls, and the answers to its questions.

use super::conversation::Entry;
use super::part::ToolOutput;
use super::{History, format};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::event::{InputRequiredPayload, ToolCall};
use crate::field::Json;

impl History {
    /// The last turn's first call without a result, at or after `call_index`, with its index.
    /// A turn that is still streaming, or was left out, has none.
    pub fn next_call(&self, call_index: usize) -> Option<(usize, &ToolCall)> {
        let mut calls = self.ended_turn()?.calls.iter().enumerate().skip(call_index);
        calls.find(|(_, call)| call.result().is_none()).map(|(index, call)| (index, &*call.request))
    }

    /// The id of the last turn's `tool_call` number `call_index`, from 0. It is the provider's where that
    /// is new, and else made up. No other call of this history has it, and none of the last 256 that were dropped had.
    pub fn call_id(&self, call_index: usize) -> Option<&str> {
        Some(&self.latest_turn()?.calls.get(call_index)?.id)
    }

    /// Gives the result of the last turn's `tool_call` number `call_index`, from 0, in any order.
    pub fn add_tool_result(
        &mut self,
        call_index: usize,
        content: impl AsRef<[u8]>,
        is_error: bool,
    ) -> Result<(), Error> {
        self.set_result(call_index, ToolOutput::of_text(content, is_error))
    }

    /// Gives the result of the last turn's call with this [id](Self::call_id). One that comes too late,
    /// when the chat has gone on without its call, is refused.
    pub fn add_tool_output(&mut self, call_id: &str, output: impl Into<ToolOutput>) -> Result<(), Error> {
        let index = self.conversation.call_ids.call_index_of(call_id);
        let index = index.filter(|&index| self.call_id(index) == Some(call_id));
        let refusal = || Error::invalid_argument(format!("the last turn has no call with the id \"{call_id}\""));
        self.set_result(index.ok_or_else(refusal)?, output.into())
    }

    fn set_result(&mut self, call_index: usize, output: ToolOutput) -> Result<(), Error> {
        let no_call = || Error::invalid_argument(format!("the last turn has no call {call_index}"));
        let turn = self.latest_turn_mut().ok_or_else(no_call)?;
        let is_from_responses = turn.came_in(Dialect::OpenaiResponses);
        let call = turn.calls.get_mut(call_index).ok_or_else(no_call)?;
        if call.result().is_some() {
            let name = &call.request.name;
            return Err(Error::invalid_argument(format!("call {call_index}, to `{name}`, already has a result")));
        }
        if is_from_responses {
            format::check_result(&call.request.name, &output)?;
        }
        call.set_result(output);
        Ok(())
    }

    /// As [`next_call`](Self::next_call), for the last turn's `input_required` events without an answer.
    pub fn next_question(&self, question_index: usize) -> Option<(usize, &InputRequiredPayload)> {
        let mut questions = self.ended_turn()?.questions.iter().enumerate().skip(question_index);
        questions.find(|(_, question)| question.answer.is_none()).map(|(index, question)| (index, &*question.request))
    }

    /// Answers the last turn's `input_required` number `question_index`, from 0, with yes or no.
    pub fn add_approval(&mut self, question_index: usize, approved: bool) -> Result<(), Error> {
        self.add_answer(question_index, if approved { r#"{"approved":true}"# } else { r#"{"approved":false}"# })
    }

    /// Answers it with any JSON, as an AG-UI interrupt may ask; "" declines to answer.
    pub fn add_answer(&mut self, question_index: usize, answer_json: &str) -> Result<(), Error> {
        let answer = if answer_json.is_empty() { Some(Json::default()) } else { Json::new(answer_json) };
        let answer = answer.ok_or_else(|| Error::invalid_argument("the answer is not JSON"))?;
        let turn = self.latest_turn_mut().filter(|turn| question_index < turn.questions.len());
        let turn =
            turn.ok_or_else(|| Error::invalid_argument(format!("the last turn has no question {question_index}")))?;
        if turn.came_in(Dialect::OpenaiResponses) && format::approval_in(&answer).is_none() {
            return Err(Error::invalid_argument("an approval of Responses can only be given or denied"));
        }
        let question = &mut turn.questions[question_index];
        if question.answer.is_some() {
            return Err(Error::invalid_argument(format!("question {question_index} already has an answer")));
        }
        question.answer = Some(answer);
        Ok(())
    }

    /// Gives each call that waits an error result that says `why`, and declines each question.
    pub(crate) fn close_last_turn(&mut self, why: &str) {
        if !self.conversation.last_turn().is_some_and(Entry::waits) {
            return;
        }
        let Some(turn) = self.conversation.last_turn_mut() else { return };
        for call in &mut turn.calls {
            call.close(why);
        }
        for question in &mut turn.questions {
            question.answer.get_or_insert_default();
        }
    }

    fn ended_turn(&self) -> Option<&Entry> {
        if self.reply.open.is_some() { None } else { self.conversation.last_turn() }
    }

    /// A program may run a tool as soon as its call comes, so this may be the open turn.
    fn latest_turn(&self) -> Option<&Entry> {
        self.reply.open.as_ref().or_else(|| self.conversation.last_turn())
    }

    fn latest_turn_mut(&mut self) -> Option<&mut Entry> {
        self.reply.open.as_mut().or_else(|| self.conversation.last_turn_mut())
    }
}
