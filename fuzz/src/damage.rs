//! The property of tests/decoding/damage, on replies that the input chooses.

#[path = "../../tests/decoding/damage/invented.rs"]
mod invented;
#[path = "../../tests/decoding/damage/property.rs"]
mod property;

use lbstream::Dialect;

use crate::wire::PROVIDERS;
use property::{DAMAGES, Trial};

pub fn check(dialect: Dialect, input: &[u8]) {
    if !PROVIDERS.contains(&dialect) {
        return;
    }
    let mut bytes = input.iter().copied();
    let mut choose = |count: usize| usize::from(bytes.next().unwrap_or(0)) % count;
    let frames = invented::frames(dialect, &mut choose);
    let trial = Trial::new(dialect, frames.iter().map(Vec::as_slice).collect());
    assert_eq!(trial.fault(DAMAGES[choose(DAMAGES.len())], choose(frames.len())), None);
}
