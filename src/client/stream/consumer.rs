//! The two ways in which a run's events reach the caller. Both make the download wait for it.

use std::sync::Arc;

use crate::client::call::CancelHandle;
use crate::decoder::Model;
use crate::error::Error;
use crate::event::ConversationStreamEvent;
use crate::runtime::process;
use crate::stream::{Outlet, Source, StreamItem};

/// A source that takes its events in batches, each once it has room.
pub(crate) trait Inbox<E>: Source {
    fn put(&mut self, batch: Vec<StreamItem<E>>);
}

type OnEvent<E> = Box<dyn FnMut(StreamItem<E>, &CancelHandle) + Send>;

pub(crate) enum Consumer<E = ConversationStreamEvent> {
    /// Empty while the callback is away on its thread.
    Callback(Option<OnEvent<E>>),
    Puller(Arc<Outlet<dyn Inbox<E>>>),
}

impl<E: Model> Consumer<E> {
    pub fn callback(on_event: impl FnMut(StreamItem<E>, &CancelHandle) + Send + 'static) -> Self {
        Self::Callback(Some(Box::new(on_event)))
    }

    /// Returns when the caller is ready for more.
    pub(super) async fn deliver(&mut self, batch: Vec<StreamItem<E>>, handle: &CancelHandle) -> Result<(), Error> {
        match self {
            Self::Callback(slot) => {
                let on_event = slot.take().ok_or_else(Error::cancelled)?;
                let for_callback = handle.clone();
                let called = handle.run_callback(move || call_for_each(batch, on_event, &for_callback)).await?;
                *slot = Some(called?);
            }
            Self::Puller(outlet) => {
                outlet.until_it_has_room().await;
                outlet.change(|inbox| inbox.put(batch));
            }
        }
        if handle.is_cancelled() { Err(Error::cancelled()) } else { Ok(()) }
    }
}

fn call_for_each<E>(
    batch: Vec<StreamItem<E>>,
    mut on_event: OnEvent<E>,
    handle: &CancelHandle,
) -> Result<OnEvent<E>, Error> {
    for item in batch {
        process::refuse_if_exiting()?;
        if handle.is_cancelled() {
            break;
        }
        on_event(item, handle);
    }
    Ok(on_event)
}
