//! Signed reasoning on its way through a format that is not its own. An encoder packs it into that format's
//! signature, the client sends that back, and the request's reader unpacks it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::event::{ReasoningBlock, ReasoningBlockKind};
use crate::field::{Json, Text};
use crate::json::is_default;

/// Its length is a multiple of three, so every packed signature starts with the same letters.
const MARK: &str = "lbstream:";
const PACKED_MARK: &str = "bGJzdHJlYW06";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Signed {
    /// The name of the dialect that takes it back.
    pub dialect: Text,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Text,
    /// Or the data of a redacted block.
    pub signature: Text,
    #[serde(skip_serializing_if = "is_default")]
    pub is_redacted: bool,
}

impl Signed {
    pub fn of(dialect: &Text, block: &ReasoningBlock) -> Self {
        let signature = block.signature.as_ref().unwrap_or(&block.data).clone();
        Self {
            dialect: dialect.clone(),
            text: block.text.clone(),
            signature,
            is_redacted: block.kind == ReasoningBlockKind::Redacted,
        }
    }

    /// It is base64, since Gemini's clients take nothing else.
    pub fn packed(&self) -> Text {
        BASE64_STANDARD.encode([MARK, &Json::of(self)].concat()).into()
    }

    pub(super) fn is_packed(signature: &str) -> bool {
        signature.starts_with(PACKED_MARK)
    }

    /// Google's SDK sends it back in the alphabet for URLs.
    pub(super) fn unpacked(signature: &str) -> Option<Self> {
        let bytes = BASE64_STANDARD.decode(signature.replace('-', "+").replace('_', "/")).ok()?;
        serde_json::from_slice(bytes.strip_prefix(MARK.as_bytes())?).ok()
    }
}
