//! The library's own threads, and how they behave in the host's process. None starts before it is needed.

pub(crate) mod clock;
pub(crate) mod pool;
pub(crate) mod process;
pub(crate) mod shutdown;
pub(crate) mod waiting;
