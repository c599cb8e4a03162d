//! The first bytes of an input say how the rest is read, so that one execution does little and is quick.

use crate::framing::Framing;

/// Limits that are within the fuzzer's reach.
pub const SMALL_FRAME_LIMIT: usize = 200;
pub const SMALL_GATHER_LIMIT: usize = 600;

/// What the decoded stream is compared with.
#[derive(Clone, Copy)]
pub enum Check {
    Cutting,
    GeneralPath,
    EventJson,
    Transcript,
    History,
    CApi,
    /// The input is no stream, but chooses a good reply and one damage to it.
    Damage,
}

const CHECKS: [Check; 7] = [
    Check::Cutting,
    Check::GeneralPath,
    Check::EventJson,
    Check::Transcript,
    Check::History,
    Check::CApi,
    Check::Damage,
];

#[derive(Clone, Copy)]
pub struct Options {
    pub framing: Framing,
    pub check: Check,
    pub gives_agent_events: bool,
    pub has_small_limits: bool,
    /// Picks the size of the pieces, or an event.
    pub number: usize,
}

impl Options {
    pub fn split_off(input: &[u8]) -> Option<(Self, &[u8])> {
        let (&[framing, check, number], rest) = input.split_first_chunk()?;
        let options = Self {
            framing: Framing::ALL[usize::from(framing) % Framing::ALL.len()],
            check: CHECKS[usize::from(check / 2) % CHECKS.len()],
            gives_agent_events: check % 2 == 1,
            has_small_limits: number >= 224,
            number: number.into(),
        };
        Some((options, rest))
    }

    /// The first bytes of a seed. As `serial` counts up, it gives each check in each model.
    pub fn bytes(framing: Framing, serial: usize) -> [u8; 3] {
        [framing as u8, serial as u8, (serial * 37) as u8]
    }
}
