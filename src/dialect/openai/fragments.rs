//! Finds the call that each fragment belongs to. Servers differ in nearly every way here.

use std::collections::{BTreeMap, HashMap};

use crate::dialect::provider::{Flaw, Out, Runner, StreamedCall, Turn};
use crate::dialect::shape::Channel;
use crate::error::Error;
use crate::field::Text;
use crate::json::value::{Object, Value};
use crate::json::write::ObjectWriter;

#[derive(Default)]
pub(super) struct Fragments {
    /// The part indexes of the calls, in the order in which they began.
    part_indexes: Vec<usize>,
    by_id: HashMap<Text, usize>,
    /// The latest call with each index.
    by_index: BTreeMap<i64, usize>,
    latest_has_index: bool,
}

struct Fragment<'a> {
    index: Option<i64>,
    id: Text,
    name: Text,
    arguments: Value<'a>,
    extra_content: &'a str,
}

impl Fragments {
    /// Reads a chunk's fragments. If they were only more arguments of one call, gives its part index and those.
    pub fn read<'a>(
        &mut self,
        listed: &[Object<'a>],
        older_form: Value<'a>,
        turn: &mut Turn,
        out: &mut Out,
    ) -> Result<Option<(usize, Value<'a>)>, Error> {
        let mut fragments = Vec::new();
        for sent in listed {
            let (index, extra_content) = (sent.get("index").optional_integer()?, sent.get("extra_content").raw());
            fragments.push(Fragment {
                index,
                id: sent.text("id"),
                extra_content,
                ..Fragment::of(sent.get("function"))?
            });
        }
        if older_form.is_present() {
            fragments.push(Fragment::of(older_form)?);
        }
        let known_ids = self.by_id.len();
        let part_indexes: Vec<_> = fragments.iter().filter_map(|fragment| self.add(fragment, turn, out)).collect();
        for &part_index in &part_indexes {
            if let Some(call) = turn.unsettled_call(part_index) {
                call.announce(out);
                call.send_arguments(out);
            }
        }
        let ([only], &[part_index]) = (&fragments[..], &part_indexes[..]) else { return Ok(None) };
        let is_named = turn.unsettled_call(part_index).is_some_and(|call| !call.name.is_empty());
        let is_plain = only.name.is_empty() && only.extra_content.is_empty() && self.by_id.len() == known_ids;
        Ok((is_named && is_plain).then_some((part_index, only.arguments)))
    }

    fn add(&mut self, fragment: &Fragment, turn: &mut Turn, out: &mut Out) -> Option<usize> {
        let known = self
            .find(fragment)
            .and_then(|part_index| Some((part_index, fragment.relation_to(turn.unsettled_call(part_index)?))));
        let part_index = match known {
            Some((part_index, Relation::Same)) => {
                self.add_names(fragment, part_index, turn, out);
                part_index
            }
            Some((part_index, Relation::InDoubt)) => {
                turn.unsettled_call(part_index)?.flaw = Some(Flaw::MayGoOn);
                self.open(fragment, turn, out)?
            }
            Some((_, Relation::Repeat)) => return None,
            Some((_, Relation::Another)) | None => self.open(fragment, turn, out)?,
        };
        if !fragment.extra_content.is_empty() {
            turn.keep_sent(part_index, fragment.extra_content, out);
        }
        let arguments = turn.whole_characters(Channel::Arguments(part_index), fragment.arguments, out);
        if !arguments.is_empty() && turn.unsettled_call(part_index)?.name.is_empty() {
            let data = ObjectWriter::new().text("id", &fragment.id).text("arguments", &arguments);
            out.other("stray_tool_fragment", data.finish());
        }
        if !arguments.is_empty() {
            turn.doubt_stop();
        }
        turn.add_arguments(part_index, arguments, out);
        Some(part_index)
    }

    fn find(&self, fragment: &Fragment) -> Option<usize> {
        let latest = self.part_indexes.last().copied();
        let Some(index) = fragment.index else { return self.by_id.get(&fragment.id).copied().or(latest) };
        // An unknown index is another call's, unless the latest came without one.
        let may_be_latest = !self.latest_has_index && fragment.name.is_empty();
        self.by_index.get(&index).copied().or(latest.filter(|_| may_be_latest))
    }

    fn open(&mut self, fragment: &Fragment, turn: &mut Turn, out: &mut Out) -> Option<usize> {
        if fragment.id.is_empty() && fragment.name.is_empty() && fragment.arguments.is_empty_text() {
            return None;
        }
        let part_index = turn.open_call(fragment.id.clone(), fragment.name.clone(), Runner::Caller, out)?;
        // Only a fragment with both is sure to be a call's first.
        if turn.has_lost_frames() && (fragment.id.is_empty() || fragment.name.is_empty()) {
            turn.unsettled_call(part_index)?.flaw = Some(Flaw::LostFrame);
        }
        turn.doubt_stop();
        self.part_indexes.push(part_index);
        self.latest_has_index = fragment.index.is_some();
        if let Some(index) = fragment.index {
            self.by_index.insert(index, part_index);
        }
        if !fragment.id.is_empty() {
            self.by_id.insert(fragment.id.clone(), part_index);
        }
        Some(part_index)
    }

    /// The id and the name may come late, and the name again or in pieces.
    fn add_names(&mut self, fragment: &Fragment, part_index: usize, turn: &mut Turn, out: &mut Out) {
        let Some(call) = turn.unsettled_call(part_index) else { return };
        let new_id = if call.id.is_empty() { fragment.id.clone() } else { Text::default() };
        let new_name = if fragment.name != call.name { fragment.name.clone() } else { Text::default() };
        if call.flaw.is_some() || (new_id.is_empty() && new_name.is_empty()) {
            return;
        }
        let fits = turn.take(new_id.len() + new_name.len(), "the turn's tool calls", out);
        let Some(call) = turn.unsettled_call(part_index) else { return };
        if !fits {
            call.flaw = Some(Flaw::TooLarge);
            return;
        }
        if !new_id.is_empty() {
            call.id = new_id.clone();
            self.by_id.insert(new_id, part_index);
        }
        if call.name.is_empty() || call.arguments().is_empty() {
            call.name.append(&new_name);
        } else if !new_name.is_empty() {
            call.flaw = Some(Flaw::NameChanged);
        }
    }

    /// No frame marks a call's end. One without arguments is whole if a later one has got its own.
    pub fn end(&self, turn: &mut Turn) {
        let mut later_has_arguments = false;
        for &part_index in self.part_indexes.iter().rev() {
            let Some(call) = turn.unsettled_call(part_index) else { continue };
            call.is_stopped = true;
            call.is_proven = later_has_arguments;
            later_has_arguments |= !call.has_no_arguments();
        }
    }
}

impl<'a> Fragment<'a> {
    fn of(function: Value<'a>) -> Result<Self, Error> {
        let function = function.object()?;
        let (name, arguments) = (function.text("name"), function.get("arguments"));
        Ok(Self { index: None, id: Text::default(), name, arguments, extra_content: "" })
    }

    /// What this is to the `call` that its index or id point to.
    fn relation_to(&self, call: &mut StreamedCall) -> Relation {
        if self.name.is_empty() || call.name.is_empty() {
            return Relation::Same;
        }
        let is_same_name = self.name == call.name;
        let is_closed = call.arguments_are_closed();
        if call.id.is_empty() {
            // These may be the arguments that its `{}` stood in for.
            let may_replace_placeholder = is_same_name && call.has_no_arguments() && self.arguments.str() != "{}";
            return match is_closed {
                false if is_same_name => Relation::Same,
                // This may be the rest of its name.
                false => Relation::InDoubt,
                true if may_replace_placeholder => Relation::InDoubt,
                true => Relation::Another,
            };
        }
        if is_closed && is_same_name && self.id == call.id && self.arguments.str() == call.arguments() {
            return Relation::Repeat;
        }
        let has_new_id = !self.id.is_empty() && self.id != call.id;
        let is_restatement = is_same_name && (self.arguments.is_empty_text() || call.arguments() == "{}");
        if has_new_id || (!is_restatement && is_closed) { Relation::Another } else { Relation::Same }
    }
}

enum Relation {
    Same,
    /// The whole call again, with its id.
    Repeat,
    Another,
    /// It is taken for another, but the earlier call is not offered.
    InDoubt,
}
