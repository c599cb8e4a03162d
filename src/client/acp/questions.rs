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

    /// False if its id is taken, since the answer to one question must never go to another.
    pub fn add(&self, request_id: &Json, asked: &InputRequiredPayload) -> bool {
        let mut open = lock(&self.open);
        let is_new = !open.contains_key(&asked.id);
        if is_new {
            open.insert(asked.id.clone(), Question { request_id: request_id.clone(), options: asked.options.clone() });
        }
        is_new
    }

    pub fn answer(&self, id: &str, steering: Steering) -> Result<(), Error> {
        let mut open = lock(&self.open);
        let Question { request_id, options } = open.get(id).ok_or_else(|| steering_refusal("question", id))?;
        let option = match steering {
            Steering::Approval(true) => options.iter().find(|option| option.kind == InputOptionKind::AllowOnce),
            Steering::Approval(false) => options.iter().find(|option| option.kind == InputOptionKind::RejectOnce),
            Steering::Answer(text) => {
                let by_label = || options.iter().find(|option| option.label == text);
                let found = options.iter().find(|option| option.id == text).or_else(by_label);
                Some(found.ok_or_else(|| Error::invalid_argument(format!("the question has no option \"{text}\"")))?)
            }
            Steering::Output(_) => {
                return Err(Error::invalid_argument("the agent runs its own tools, and takes no results"));
            }
        };
        self.pipe.send(message::answer(request_id, option.map(|option| &*option.id)));
        open.remove(id);
        Ok(())
    }

    pub fn cancel_all(&self) {
        for (_, question) in lock(&self.open).drain() {
            self.pipe.send(message::answer(&question.request_id, None));
        }
    }
}
