//! The payloads of the conversation event, which is the Longbridge AI Agent's own model.

mod kind;
mod outcome;
mod run;
mod steps;

pub use kind::*;
pub use outcome::*;
pub use run::*;
pub use steps::*;
