//! Runs of agent events, with no I/O and no clock of their own.

mod attempt;
mod calls;
mod machine;
mod outbox;
mod rules;
#[cfg(test)]
mod tests;

pub(crate) use calls::{OwnTool, Runner, Steering, steering_refusal};
pub(crate) use machine::{Ask, Run, Task, Wanted};
pub(crate) use outbox::{Failure, Outbox, error_behind};
pub(crate) use rules::RunRules;
