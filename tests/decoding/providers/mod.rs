//! The rules that hold for every model provider.

mod calls;
mod causes;
mod doubt;
mod endings;
mod errors;
mod gathering;
mod text;
mod think_tags;
mod usage;
