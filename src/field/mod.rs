//! Owning field types that C reads as plain pointers, so that one struct serves Rust and C.

#![allow(unsafe_code)]

mod json;
mod list;
mod text;

pub use json::Json;
pub(crate) use json::is_blank;
pub use list::List;
pub use text::Text;
pub(crate) use text::as_text;
