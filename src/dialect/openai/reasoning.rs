//! Reasoning that a gateway wants back with its signatures: OpenRouter's `reasoning_details`, and
//! LiteLLM's `thinking_blocks`. The fragments of one entry are joined.

use crate::dialect::gather::ENTRY_BYTES;
use crate::dialect::provider::{Out, Turn};
use crate::error::Error;
use crate::field::{Json, Text};
use crate::json::value::{Object, Value};
use crate::json::write::{Draft, ObjectWriter};

#[derive(Default)]
pub(super) struct SignedReasoning(Vec<Entry>);

struct Entry {
    /// Its first fragment.
    sent: Json,
    /// The member that has its text, if it is of a kind that comes in fragments.
    text_key: Option<&'static str>,
    index: Text,
    text: Text,
    signature: Text,
    /// These two may come in a later fragment.
    id: Text,
    format: Text,
}

fn text_key(fragment: &Object) -> Option<&'static str> {
    match &*fragment.str("type") {
        "reasoning.text" => Some("text"),
        "reasoning.summary" => Some("summary"),
        "thinking" => Some("thinking"),
        _ => None,
    }
}

impl SignedReasoning {
    /// Takes a chunk's list of fragments, and gives their texts.
    pub fn add<'a>(&mut self, list: Value<'a>, turn: &mut Turn, out: &Out) -> Result<Vec<Value<'a>>, Error> {
        let mut texts = Vec::new();
        for sent in list.list_or_empty()?.into_iter().filter(|sent| sent.is_object()) {
            let fragment = sent.object()?;
            let text_key = text_key(&fragment);
            let text = text_key.map(|key| fragment.get(key));
            texts.extend(text);
            let (index, text) = (fragment.text("index"), text.map(Value::text).unwrap_or_default());
            let (signature, id, format) = (fragment.text("signature"), fragment.text("id"), fragment.text("format"));
            let continues = |last: &&mut Entry| {
                text_key.is_some() && last.text_key == text_key && last.index == index && last.signature.is_empty()
            };
            if let Some(last) = self.0.last_mut().filter(continues) {
                let (id, format) = (last.id.or(&id).clone(), last.format.or(&format).clone());
                let gained = id.len() + format.len() - last.id.len() - last.format.len();
                if turn.take_for_message(text.len() + signature.len() + gained, out) {
                    last.id = id;
                    last.format = format;
                    // LiteLLM may restate all of the text beside the signature.
                    if signature.is_empty() || text != last.text {
                        last.text.append(&text);
                    }
                    last.signature = signature;
                }
            } else if turn.take_for_message(ENTRY_BYTES + 2 * sent.raw().len(), out) {
                self.0.push(Entry { sent: sent.json(), text_key, index, text, signature, id, format });
            }
        }
        Ok(texts)
    }

    pub fn write(&self) -> impl Iterator<Item = Draft<'_>> {
        self.0.iter().map(|entry| match entry.text_key {
            Some(key) => ObjectWriter::copy_of(&entry.sent, &[key, "signature", "id", "format"])
                .text_if_any("id", &entry.id)
                .text_if_any("format", &entry.format)
                .text(key, &entry.text)
                .text_if_any("signature", &entry.signature)
                .into(),
            None => Draft::from(&entry.sent),
        })
    }
}
