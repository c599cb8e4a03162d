//! The transcript, by topic.

mod exchange;
mod meaning;
mod parts;
mod sources;
mod tool_loop;
