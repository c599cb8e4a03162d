//! What the library allocates and what it keeps, counted exactly.

mod deltas;
mod gathering;
mod idle;
mod items;
mod support;
