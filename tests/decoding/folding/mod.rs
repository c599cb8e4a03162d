//! The transcript, by topic.

mod meaning;
mod parts;
mod sources;
mod tool_loop;
