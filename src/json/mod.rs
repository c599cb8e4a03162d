//! JSON as this library reads it, over serde_json.

pub(crate) mod lenient;
pub(crate) mod pointer;

/// Members that came after the first release are left out where they say nothing, so what that
/// release stored is written again just as it was.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
