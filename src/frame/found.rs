//! What the framer hands on.

/// One event as it was sent. Public in name only.
pub struct Frame<'a, Data: ?Sized = [u8]> {
    /// The name that the framing gives it; often empty.
    pub(crate) name: &'a [u8],
    pub(crate) data: &'a Data,
    /// The framing says that this is an error.
    pub(crate) is_error: bool,
}

/// What a framing found. Its bytes and place are read from the framer afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Found {
    Frame,
    /// The frame just passed the limit. Its start is kept; the rest will be dropped.
    Oversized,
    /// A frame cannot be read, for this reason.
    Damaged(&'static str),
    /// The closing bracket of an array of frames.
    ArrayEnd,
    /// The input ended, and held text but no frame.
    NoFrames,
}
