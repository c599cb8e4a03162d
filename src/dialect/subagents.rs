//! The subagents that a stream tells of. Each has a reader of its own, whose events go inside `subagent` events.

use std::collections::HashMap;

use super::sink::{Out, Output};
use crate::event::{AgentEvent, DEEPEST_SUBAGENT};
use crate::field::Text;

/// Each may gather a sixteenth of the decoder's limit. The frames of any more at once are `other` events.
const MOST_AT_ONCE: usize = 64;
const SHARES_OF_LIMIT: usize = 16;
const LONGEST_ID: usize = 256;

/// By the ids that their frames have.
pub(super) struct Subagents<Reader>(HashMap<Text, Subagent<Reader>>);

pub(super) struct Subagent<Reader> {
    /// The ids of the calls that lead to it, the run's own first.
    pub path: Vec<Text>,
    pub reader: Reader,
}

impl<Reader> Default for Subagents<Reader> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<Reader> Subagents<Reader> {
    pub fn get(&mut self, id: &str) -> Option<&mut Subagent<Reader>> {
        self.0.get_mut(id)
    }

    pub fn find(&self, is_it: impl Fn(&Reader) -> bool) -> Option<Text> {
        self.0.iter().filter(|(_, child)| is_it(&child.reader)).map(|(id, _)| id).min().cloned()
    }

    /// It works on a call of the subagent `parent`, or of the run's own agent if there is none of that id.
    pub fn add(&mut self, id: &Text, parent: &str, call_id: &Text, reader: Reader) -> Option<&mut Subagent<Reader>> {
        let mut path = self.0.get(parent).map(|it| it.path.clone()).unwrap_or_default();
        path.push(call_id.clone());
        let has_room = self.0.len() < MOST_AT_ONCE && path.len() <= DEEPEST_SUBAGENT as usize;
        let is_fit = !id.is_empty() && id.len().max(call_id.len()) <= LONGEST_ID && !self.0.contains_key(id);
        (has_room && is_fit).then(|| self.0.entry(id.clone()).or_insert(Subagent { path, reader }))
    }

    pub fn remove(&mut self, id: &str) -> Option<Subagent<Reader>> {
        self.0.remove(id)
    }
}

impl<Reader> Subagent<Reader> {
    /// Has its reader read the frame at hand.
    pub fn read<T>(&mut self, out: &mut Out, read: impl FnOnce(&mut Reader, &mut Out) -> T) -> T {
        let limit = out.gather_limit / SHARES_OF_LIMIT;
        within(&self.path, limit, out, |inner| read(&mut self.reader, inner))
    }

    /// Gives an event of its parent's.
    pub fn tell_parent(&self, event: AgentEvent, out: &mut Out) {
        out.emit(wrapped(&self.path[..self.path.len() - 1], event));
    }
}

/// Gives what `read` emits as the events of the subagent at `path`.
pub(super) fn within<T>(path: &[Text], gather_limit: usize, out: &mut Out, read: impl FnOnce(&mut Out) -> T) -> T {
    let mut inner = Out::new(gather_limit);
    inner.raw_json = out.raw_json.clone();
    let result = read(&mut inner);
    while let Some(output) = inner.pop() {
        match output {
            Output::Event { event, .. } => out.emit(wrapped(path, event)),
            Output::Fault(error) => out.fault(error),
        }
    }
    result
}

fn wrapped(path: &[Text], event: AgentEvent) -> AgentEvent {
    path.iter().rev().fold(event, |event, id| AgentEvent::of_subagent(id.clone(), event))
}
