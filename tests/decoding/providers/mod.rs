//! The rules that hold for every model provider.

mod calls;
mod doubt;
mod endings;
mod errors;
mod gathering;
mod text;
mod usage;
