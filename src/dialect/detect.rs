//! Tells which dialects a frame could belong to: to refuse a foreign one by name, and for `Auto`.

use super::provider;
use super::table::{DIALECTS, Dialect};
use crate::frame::{Frame, Framing};
use crate::json::items::ItemBudget;
use crate::json::value::Object;

/// What a frame says of its stream's dialect.
pub(crate) enum Evidence {
    /// These claim it; at least one does.
    Claimed(Vec<Dialect>),
    /// It is an error, in a form that many services have.
    Error,
    /// It has a `type` that tells nothing, as a ping has.
    Neutral,
    /// It is not JSON, or is like no dialect's.
    Unreadable,
}

pub(crate) fn examine(frame: &Frame<'_, str>, framing: Framing) -> Evidence {
    let possible = DIALECTS.iter().filter(|row| row.framings.contains(&framing));
    if possible.clone().count() == 1 {
        return Evidence::Claimed(possible.map(|row| row.dialect).collect());
    }
    let budget = ItemBudget::for_document(frame.data);
    let Ok(object) = Object::parse(frame.data, &budget) else {
        return if frame.is_error { Evidence::Error } else { Evidence::Unreadable };
    };
    let frame_type = object.str("type");
    let claimants: Vec<_> = possible.filter(|row| (row.claims)(&object, &frame_type)).map(|row| row.dialect).collect();
    if !claimants.is_empty() {
        Evidence::Claimed(claimants)
    } else if frame.is_error || provider::is_error_body(&object) {
        Evidence::Error
    } else if frame_type.is_empty() {
        Evidence::Unreadable
    } else {
        Evidence::Neutral
    }
}

/// Words for the dialects that claim a frame, unless `own` is among them or none does.
pub(crate) fn foreign_owner(frame: &Frame<'_, str>, framing: Framing, own: Dialect) -> Option<String> {
    match examine(frame, framing) {
        Evidence::Claimed(owners) if !owners.contains(&own) => Some(describe(&owners)),
        _ => None,
    }
}

pub(crate) fn describe(dialects: &[Dialect]) -> String {
    let each = dialects.iter().map(|dialect| format!("{} (dialect `{dialect}`)", dialect.row().title));
    each.collect::<Vec<_>>().join(" or ")
}
