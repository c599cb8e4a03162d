//! A prompt's open permission requests. The session adds them, and the program answers them from any thread.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::message;
use crate::client::program::Pipe;
use crate::error::Error;
use crate::event::{InputOption, InputOptionKind, InputRequiredPayload};
use crate::field::{Json, List, Text};
use crate::runtime::waiting::lock;
use crate::stream::{Steering, steering_refusal};

const MOST_OPEN: usize = 256;
/// Of its id and options, in bytes.
const LARGEST_QUESTION: usize = 32 << 10;

#[derive(Clone)]
pub(super) struct Questions {
    pipe: Pipe,
    open: Arc<Mutex<HashMap<Text, Question>>>,
}

struct Question {
    request_id: Json,
    options: List<Box<InputOption>>,
}

impl Questions {
    pub fn new(pipe: Pipe) -> Self {
        Self { pipe, open: Arc::default() }
    }

    /// False if its id is taken, since the answer to one question must never go to another, or if it passes a limit.
    pub fn add(&self, request_id: &Json, asked: &InputRequiredPayload) -> bool {
        let mut open = lock(&self.open);
        let options = asked.options.iter().map(|it| size_of::<InputOption>() + it.id.len() + it.label.len());
        let is_small = asked.id.len() + options.sum::<usize>() <= LARGEST_QUESTION;
        let is_new = !open.contains_key(&asked.id) && open.len() < MOST_OPEN && is_small;
        if is_new {
            open.insert(asked.id.clone(), Question { request_id: request_id.clone(), options: asked.options.clone() });
        }
        is_new
    }

    pub fn answer(&self, id: &str, steering: Steering) -> Result<(), Error> {
        let mut open = lock(&self.open);
        let Question { request_id, options } = open.get(id).ok_or_else(|| steering_refusal("question", id))?;
        let option = match steering {
            Steering::Approval(is_approved) => {
                let kind = if is_approved { InputOptionKind::AllowOnce } else { InputOptionKind::RejectOnce };
                let refusal =
                    || Error::invalid_argument("no option holds for this call alone; answer with one of them");
                options.iter().find(|option| option.kind == kind).ok_or_else(refusal)?
            }
            Steering::Answer(text) => {
                let by_label = || options.iter().find(|option| option.label == text);
                let found = options.iter().find(|option| option.id == text).or_else(by_label);
                found.ok_or_else(|| Error::invalid_argument(format!("the question has no option \"{text}\"")))?
            }
            Steering::Output(_) => {
                return Err(Error::invalid_argument("the agent runs its own tools, and takes no results"));
            }
        };
        self.pipe.reply(message::answer(request_id, Some(&option.id)));
        open.remove(id);
        Ok(())
    }

    pub fn cancel_all(&self) {
        for (_, question) in lock(&self.open).drain() {
            self.pipe.reply(message::answer(&question.request_id, None));
        }
    }
}
