//! JSON as this library reads it, over serde_json.

pub(crate) mod check;
pub(crate) mod items;
pub(crate) mod lenient;
pub(crate) mod nesting;
pub(crate) mod pointer;
pub(crate) mod scalar;
pub(crate) mod scan;
pub(crate) mod surrogates;
pub(crate) mod value;
pub(crate) mod write;

/// Members that came after the first release are left out where they say nothing, so what that
/// release stored is written again just as it was.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
