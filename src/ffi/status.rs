//! The status that most functions give.

/// What a function came to.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamStatus {
    /// It worked. From a `next` function: there is an event.
    Ok = 0,
    /// All input so far is used up.
    NeedInput = 1,
    /// The input is over, and its last run reported its end.
    End = 2,
    /// A frame was skipped. Decoding goes on, so call again.
    BadFrame = 3,
    /// The input is over, but its last run never reported its end.
    Truncated = 4,
    /// A NULL, an unknown number, or a call that is not allowed now. Nothing was changed.
    InvalidArgument = 5,
    /// A fault inside the library. The handle can only be freed.
    Internal = 6,
    /// It failed, and the error says why.
    Failed = 7,
    /// The time to wait ran out.
    #[cfg_attr(not(feature = "client"), expect(dead_code))]
    TimedOut = 8,
}
