//! The server's one chat: the runs that were played, as the service would store them.

use std::sync::Arc;
use std::time::Instant;

use lbstream::ConversationStatus;
use serde_json::{Value, json};

use crate::playback::Playback;
use crate::reply::unix_time;
use crate::script::Script;

pub const AGENT_UID: &str = "replay";

/// A question, and the run that answers it.
#[derive(Clone)]
pub struct Round {
    query: String,
    pub script: Arc<Script>,
    /// None for the round with which the chat begins, which is long over.
    started: Option<Instant>,
    created_at: u64,
}

impl Round {
    pub fn frames_produced(&self, playback: &Playback) -> usize {
        self.started.map_or(usize::MAX, |started| playback.frames_after(started.elapsed()))
    }

    /// None while the run is going.
    fn status(&self, playback: &Playback) -> Option<ConversationStatus> {
        if self.frames_produced(playback) < self.script.frames.len() { None } else { Some(self.script.status()) }
    }

    fn message_id(&self) -> &str {
        &self.script.view().message_id
    }

    fn stored_question(&self, id: &str, parent: &str) -> Value {
        json!({
            "id": id, "sender": "user", "status": 1, "parent_message_id": parent, "agent_uid": AGENT_UID,
            "created_at": self.created_at, "chunks": [{"chunk_type": "text", "content": self.query}],
        })
    }

    fn stored_run(&self, parent: &str, playback: &Playback) -> Value {
        let status = match self.status(playback) {
            None => 0,
            Some(ConversationStatus::Succeeded) => 1,
            Some(ConversationStatus::Stopped) => 2,
            Some(ConversationStatus::Interrupted) => 5,
            Some(_) => 3,
        };
        let mut message = json!({
            "id": self.message_id(), "sender": "assistant", "status": status, "parent_message_id": parent,
            "agent_uid": AGENT_UID, "created_at": self.created_at,
        });
        if status == 0 {
            return message;
        }
        let run = self.script.whole_run();
        let mut chunks = vec![json!({"chunk_type": "text", "content": run["answer"]})];
        if !run["interrupt"].is_null() {
            chunks.push(json!({"chunk_type": "interrupt", "content": run["interrupt"].to_string()}));
        }
        let extends = ["references", "further_questions"].map(|key| json!({"key": key, "value": run[key].to_string()}));
        message["chunks"] = json!(chunks);
        message["extends"] = json!(extends);
        message["error_code"] = run["error"]["code"].clone();
        message
    }
}

/// Never empty. The ids are the files' own, so a file that is played again replaces its round.
pub struct Chat(Vec<Round>);

impl Chat {
    pub fn beginning_with(script: Arc<Script>) -> Self {
        Self(vec![Round { query: script.view().query.to_string(), script, started: None, created_at: unix_time() }])
    }

    pub fn ask(&mut self, query: &str, script: Arc<Script>) {
        self.0.retain(|round| script.view().message_id != round.message_id());
        self.0.push(Round { query: query.into(), script, started: Some(Instant::now()), created_at: unix_time() });
    }

    pub fn resume(&mut self, script: Arc<Script>) {
        let paused = self.0.pop().expect("a chat is never empty");
        self.ask(&paused.query, script);
    }

    pub fn last(&self) -> &Round {
        self.0.last().expect("a chat is never empty")
    }

    pub fn round(&self, message_id: &str) -> Option<&Round> {
        self.0.iter().find(|round| round.message_id() == message_id)
    }

    pub fn uid(&self) -> &str {
        &self.0[0].script.view().chat_uid
    }

    pub fn summary(&self) -> Value {
        let first = &self.0[0];
        let title = &first.script.view().title;
        json!({
            "id": 1, "uid": self.uid(), "name": if title.is_empty() { &*first.query } else { &**title },
            "agent_uid": AGENT_UID, "agent_name": "Replay", "has_unread": false,
            "created_at": first.created_at, "updated_at": self.last().created_at,
        })
    }

    pub fn stored(&self, playback: &Playback) -> Value {
        let mut messages = Vec::new();
        let mut parent = "0";
        for round in &self.0 {
            let question_id = format!("question-{}", round.message_id());
            messages.push(round.stored_question(&question_id, parent));
            messages.push(round.stored_run(&question_id, playback));
            parent = round.message_id();
        }
        json!({"chat": self.summary(), "messages": messages})
    }
}
