//! The serde plumbing that carries the value rules down to every level of a document.
//!
//! What is `inline(never)` here would be copied for each field of each struct, and add a third to
//! the library's size.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::field::Json;
use crate::json::items::ItemBudget;
use crate::json::scalar::{self, CarefulKey, QuickKey, QuickText};

/// Reading a list recurses. No type of ours has more than four inside one another.
const DEEPEST_LIST: usize = 6;

/// The state of one reading of a document.
pub(super) struct Pass {
    /// Takes any value for text, and mends lone surrogates. The syntax was checked beforehand.
    careful: bool,
    /// The keys around a failure, innermost first.
    failed_keys: RefCell<Vec<String>>,
    pub items: ItemBudget,
    open_lists: Cell<usize>,
}

impl Pass {
    pub fn quick(json: &str) -> Self {
        Self {
            careful: false,
            failed_keys: RefCell::default(),
            items: ItemBudget::for_document(json),
            open_lists: Cell::new(0),
        }
    }

    pub fn careful(json: &str) -> Self {
        Self { careful: true, ..Self::quick(json) }
    }

    pub fn failed_field(&self) -> Option<String> {
        self.failed_keys.take().into_iter().reduce(|inner, outer| format!("{outer}.{inner}"))
    }

    #[cold]
    fn note_failure(&self, key: &str) {
        self.failed_keys.borrow_mut().push(key.to_owned());
    }
}

/// Wraps a deserializer, a seed or a sequence.
pub(super) struct Lenient<'p, T> {
    inner: T,
    pass: &'p Pass,
}

impl<'p, T> Lenient<'p, T> {
    pub fn new(inner: T, pass: &'p Pass) -> Self {
        Self { inner, pass }
    }
}

macro_rules! forward_to {
    ($target:ident: $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.$target(visitor)
        }
    )*};
}

type Names = &'static [&'static str];

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Lenient<'_, D> {
    type Error = D::Error;

    serde::forward_to_deserialize_any! { i8 i16 i128 u8 u16 u128 f32 char bytes byte_buf unit unit_struct tuple tuple_struct map }
    forward_to!(deserialize_i64: deserialize_i32 deserialize_u32 deserialize_u64);
    forward_to!(deserialize_str: deserialize_string deserialize_identifier);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_any(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_ignored_any(visitor)
    }

    // `RawValue` reaches serde_json this way.
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, D::Error> {
        if name == Json::SERDE_NAME {
            return visitor.visit_borrowed_str(<&RawValue>::deserialize(self.inner)?.get());
        }
        self.inner.deserialize_newtype_struct(name, visitor)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_bool(Option::deserialize(self.inner)?.unwrap_or(false))
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        let number = scalar::integer(<&RawValue>::deserialize(self.inner)?.get()).map_err(D::Error::custom)?;
        match (u64::try_from(number), i64::try_from(number)) {
            (Ok(number), _) => visitor.visit_u64(number),
            (_, Ok(number)) => visitor.visit_i64(number),
            _ => Err(D::Error::custom(scalar::OUT_OF_RANGE)),
        }
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_f64(scalar::float(<&RawValue>::deserialize(self.inner)?.get()).map_err(D::Error::custom)?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        if self.pass.careful {
            visitor.visit_str(&scalar::text(<&RawValue>::deserialize(self.inner)?.get()))
        } else {
            self.inner.deserialize_any(QuickText(visitor))
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value, D::Error> {
        visitor.visit_enum(StrDeserializer::new(&scalar::text(<&RawValue>::deserialize(self.inner)?.get())))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_option(Optional(Lenient::new(visitor, self.pass)))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_option(ListOrNull(Lenient::new(visitor, self.pass)))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value, D::Error> {
        self.inner.deserialize_option(ObjectOrNull(Lenient::new(visitor, self.pass)))
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Lenient<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(Lenient::new(deserializer, self.pass))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Lenient<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let item = self.inner.next_element_seed(Lenient::new(seed, self.pass))?;
        if item.is_some() && !self.pass.items.take() {
            return Err(A::Error::custom("too many items"));
        }
        Ok(item)
    }
}

struct Optional<'p, V>(Lenient<'p, V>);

impl<'de, V: Visitor<'de>> Visitor<'de> for Optional<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.inner.expecting(f)
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.0.inner.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        self.0.inner.visit_some(Lenient::new(deserializer, self.0.pass))
    }
}

struct ListOrNull<'p, V>(Lenient<'p, V>);

impl<'de, V: Visitor<'de>> Visitor<'de> for ListOrNull<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.visit_some(&mut serde_json::Deserializer::from_str("[]")).map_err(E::custom)
    }

    #[inline(never)]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        let depth = self.0.pass.open_lists.get();
        if depth == DEEPEST_LIST {
            return Err(A::Error::custom("lists are nested too deeply"));
        }
        self.0.pass.open_lists.set(depth + 1);
        let list = self.0.inner.visit_seq(Lenient::new(items, self.0.pass));
        self.0.pass.open_lists.set(depth);
        list
    }
}

/// Asks for a map, since a derived struct would take an array by position.
struct ObjectOrNull<'p, V>(Lenient<'p, V>);

impl<'de, V: Visitor<'de>> Visitor<'de> for ObjectOrNull<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.visit_some(&mut serde_json::Deserializer::from_str("{}")).map_err(E::custom)
    }

    #[inline(never)]
    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_map(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<V::Value, A::Error> {
        self.0.inner.visit_map(Members { members, key: Cow::Borrowed(""), pass: self.0.pass })
    }
}

/// Remembers the current key, since serde_json's errors name none.
struct Members<'de, 'p, A> {
    members: A,
    key: Cow<'de, str>,
    pass: &'p Pass,
}

impl<'de, A: MapAccess<'de>> Members<'de, '_, A> {
    #[inline(never)]
    fn advance(&mut self) -> Result<bool, A::Error> {
        let key = match self.pass.careful {
            true => self.members.next_key_seed(CarefulKey)?,
            false => self.members.next_key_seed(QuickKey)?,
        };
        Ok(key.map(|key| self.key = key).is_some())
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Members<'de, '_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        self.advance()?.then(|| seed.deserialize(StrDeserializer::new(&self.key))).transpose()
    }

    #[inline(never)]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.members.next_value_seed(Lenient::new(seed, self.pass)).inspect_err(|_| self.pass.note_failure(&self.key))
    }
}
