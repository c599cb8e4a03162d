//! The payloads of the agent event, which is one model for any provider or framework.

mod content;
mod failure;
mod kind;
mod reasoning;
mod tools;
mod turn;
mod work;

pub use content::*;
pub use failure::*;
pub use kind::*;
pub use reasoning::*;
pub use tools::*;
pub use turn::*;
pub use work::*;
