//! What a server must know of a request that was read.

use std::sync::Arc;

use super::conversation::Delivery;
use super::tools::{Declared, Tools};
use super::{History, format};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::field::{Json, Text};

/// What a reply takes from its request.
#[derive(Default)]
pub(crate) struct Asked {
    pub model: Text,
    pub delivery: Delivery,
    /// The request but for its chat, if it is in the reply's format.
    pub members: Json,
    tools: Arc<Tools>,
}

impl Asked {
    /// Set if the client knows this tool under another name, or in another form.
    pub fn declared(&self, name: &str) -> Option<&Declared> {
        self.tools.get(name)?.stands_for.as_ref()
    }
}

impl History {
    pub(crate) fn asked(&self, dialect: Dialect) -> Asked {
        let (chat, source) = (&self.conversation, self.conversation.source.as_ref());
        Asked {
            model: chat.model.clone(),
            delivery: source.map(|it| it.delivery).unwrap_or_default(),
            members: source.filter(|it| it.dialect == dialect).map(|it| it.members.clone()).unwrap_or_default(),
            tools: Arc::clone(&chat.tools),
        }
    }

    /// Names what the request that this history was read from has, and a request in `dialect` would not: members
    /// such as `seed`, and tools such as `tools.web_search`.
    pub fn left_out(&self, dialect: Dialect) -> Result<Vec<String>, Error> {
        format::left_out(&self.conversation, dialect)
    }
}
