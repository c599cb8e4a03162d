//! JSON as this library reads it, over serde_json.

pub(crate) mod check;
pub(crate) mod fingerprint;
pub(crate) mod items;
pub(crate) mod lenient;
pub(crate) mod nesting;
pub(crate) mod pointer;
pub(crate) mod scalar;
pub(crate) mod scan;
pub(crate) mod surrogates;
pub(crate) mod value;
pub(crate) mod write;

/// For members that are left out of the JSON where they say nothing.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
