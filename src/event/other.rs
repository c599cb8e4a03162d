//! An event that its model has no kind for.

use std::any::Any;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::field::{Json, Text};

/// The name of the `other` event after which a client delivers a run again from its start.
pub const STREAM_RESTARTED: &str = "stream_restarted";

/// An event that the model has no kind for.
#[repr(C)]
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct OtherPayload {
    /// The event's own name.
    pub name: Text,
    /// What it carries, as JSON.
    #[serde(rename = "data")]
    pub data_json: Json,
    /// cbindgen:ignore
    #[serde(skip)]
    pub(crate) meaning: Meaning,
}

/// What an `other` means to the library. Its name alone means nothing, since a server chooses it.
///
/// cbindgen:ignore
#[derive(Clone, Default)]
pub(crate) enum Meaning {
    /// A program made it, or it was stored.
    #[default]
    Unmarked,
    /// A server sent it.
    Opaque,
    /// It stands for this event, which is of the other model. Each model can hold the other's
    /// events, so naming the type here would make them import each other.
    StandsFor(Arc<dyn Any + Send + Sync + RefUnwindSafe>),
}

impl OtherPayload {
    pub(crate) fn opaque(name: Text, data_json: Json) -> Self {
        Self { name, data_json, meaning: Meaning::Opaque }
    }

    pub(crate) fn standing_for(event: impl Any + Send + Sync + RefUnwindSafe, name: Text, data_json: Json) -> Self {
        Self { name, data_json, meaning: Meaning::StandsFor(Arc::new(event)) }
    }

    /// The event of the model `E` that this stands for, if any.
    pub(crate) fn original<E: Any>(&self) -> Option<&E> {
        let Meaning::StandsFor(event) = &self.meaning else { return None };
        let event: &dyn Any = &**event;
        event.downcast_ref()
    }

    pub(crate) fn is_restart(&self) -> bool {
        matches!(self.meaning, Meaning::Unmarked) && self.name == STREAM_RESTARTED
    }
}

impl PartialEq for OtherPayload {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.data_json == other.data_json
    }
}

impl fmt::Debug for OtherPayload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OtherPayload").field("name", &self.name).field("data_json", &self.data_json).finish()
    }
}
