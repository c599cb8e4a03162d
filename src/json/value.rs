//! JSON that is read a level at a time, by the same value rules as `lenient`.
//!
//! Providers' frames have many optional members, of which a reader needs few. A `Value` is a slice of
//! the frame, so what is not asked for is never built, and the fast path knows each member's place.

use std::borrow::Cow;
use std::cell::Cell;

use super::check::{after_colon, after_spaces, checked_len};
use super::items::ItemBudget;
use super::scalar;
use super::scan::{Contents, string_len};
use crate::bytes::is_same;
use crate::error::{Error, ErrorKind, excerpt};
use crate::field::{Json, Text, is_blank};

/// One valid JSON value. Null and a missing key are the same.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    /// "" if absent.
    json: &'a str,
    /// For messages.
    key: &'static str,
    budget: &'a ItemBudget,
}

/// An object's members. Of two with one key the last counts, as in the vendors' SDKs.
pub(crate) struct Object<'a> {
    json: &'a str,
    members: Vec<Member<'a>>,
    budget: &'a ItemBudget,
}

struct Member<'a> {
    key: Cow<'a, str>,
    json: &'a str,
    was_read: Cell<bool>,
}

/// So many members of an object count as one item.
const MEMBERS_IN_AN_ITEM: usize = 8;

impl<'a> Value<'a> {
    fn new(json: &'a str, key: &'static str, budget: &'a ItemBudget) -> Self {
        Self { json: if json == "null" { "" } else { json }, key, budget }
    }

    /// The value as it was sent; "" if absent.
    pub fn raw(self) -> &'a str {
        self.json
    }

    pub fn is_present(self) -> bool {
        !self.json.is_empty()
    }

    /// Whether it is absent, or an empty string, list or object.
    pub fn is_blank(self) -> bool {
        is_blank(self.json)
    }

    /// Whether it is absent, or an empty string.
    pub fn is_empty_text(self) -> bool {
        matches!(self.json, "" | "\"\"")
    }

    pub fn is_string(self) -> bool {
        self.json.starts_with('"')
    }

    pub fn is_list(self) -> bool {
        self.json.starts_with('[')
    }

    pub fn is_object(self) -> bool {
        self.json.starts_with('{')
    }

    pub fn is_true(self) -> bool {
        self.json == "true"
    }

    /// This value, or `fallback` if it is blank.
    pub fn or(self, fallback: Self) -> Self {
        if self.is_blank() { fallback } else { self }
    }

    /// A string's content, or any other value's JSON.
    pub fn str(self) -> Cow<'a, str> {
        scalar::text(self.json)
    }

    /// As `str`, with JSON on one line.
    #[inline(never)]
    pub fn text(self) -> Text {
        if self.is_string() { scalar::owned_text(self.json) } else { self.json().into_text() }
    }

    pub fn json(self) -> Json {
        Json::from_valid(self.json)
    }

    /// A whole number from 0 up; 0 if absent.
    #[inline(never)]
    pub fn count(self) -> Result<u64, Error> {
        let number = self.integer()?;
        u64::try_from(number).map_err(|_| self.error(scalar::OUT_OF_RANGE))
    }

    /// A number from 0 up; 0 for anything else.
    pub fn amount(self) -> f64 {
        if self.is_present() { scalar::float(self.json).unwrap_or_default().max(0.0) } else { 0.0 }
    }

    pub fn optional_number(self) -> Result<Option<f64>, Error> {
        let number =
            if self.is_present() { Some(scalar::float(self.json).map_err(|cause| self.error(&cause))?) } else { None };
        Ok(number.filter(|number| number.is_finite()))
    }

    pub fn small_count(self) -> Result<u32, Error> {
        u32::try_from(self.count()?).map_err(|_| self.error(scalar::OUT_OF_RANGE))
    }

    pub fn optional_integer(self) -> Result<Option<i64>, Error> {
        if !self.is_present() {
            return Ok(None);
        }
        i64::try_from(self.integer()?).map(Some).map_err(|_| self.error(scalar::OUT_OF_RANGE))
    }

    fn integer(self) -> Result<i128, Error> {
        if self.is_present() { scalar::integer(self.json).map_err(|cause| self.error(&cause)) } else { Ok(0) }
    }

    /// The members; none if absent.
    #[inline(never)]
    pub fn object(self) -> Result<Object<'a>, Error> {
        if !self.is_present() {
            return Ok(Object { json: "", members: Vec::new(), budget: self.budget });
        }
        if !self.is_object() {
            return Err(self.unexpected("an object"));
        }
        Object::of_valid(self.json, self.budget)
    }

    /// As `object`, for a value that may well be something else.
    pub fn object_or_empty(self) -> Object<'a> {
        self.object().unwrap_or(Object { json: "", members: Vec::new(), budget: self.budget })
    }

    /// The items; none if absent.
    #[inline(never)]
    pub fn list(self) -> Result<Vec<Self>, Error> {
        if !self.is_present() {
            return Ok(Vec::new());
        }
        if !self.is_list() {
            return Err(self.unexpected("a list"));
        }
        let items = Self::items_of_valid(self.json, self.budget)?;
        Ok(items.into_iter().map(|item| Self::new(item, self.key, self.budget)).collect())
    }

    /// The items of the valid value `json`, which must be a list.
    pub fn items_of_valid(json: &'a str, budget: &ItemBudget) -> Result<Vec<&'a str>, Error> {
        if !json.starts_with('[') {
            return Err(Error::new(ErrorKind::BadValue, "expected a list"));
        }
        let mut items = Vec::new();
        let mut contents = Contents::of(json);
        while let Some(item) = contents.next_value() {
            if !budget.take() {
                return Err(budget.error());
            }
            items.push(item);
        }
        Ok(items)
    }

    /// As `list`, for a value that may well be something else.
    pub fn list_or_empty(self) -> Result<Vec<Self>, Error> {
        if self.is_list() { self.list() } else { Ok(Vec::new()) }
    }

    /// The items of a list of objects.
    #[inline(never)]
    pub fn objects(self) -> Result<Vec<Object<'a>>, Error> {
        self.list()?.into_iter().map(Self::object).collect()
    }

    #[cold]
    fn unexpected(self, wanted: &str) -> Error {
        self.error(&format!("expected {wanted}, found {}", excerpt(self.json.as_bytes())))
    }

    #[cold]
    fn error(self, cause: &str) -> Error {
        Error::new(ErrorKind::BadValue, format!("field `{}`: {cause}", self.key))
    }
}

/// The members of a valid object on one line, if they are few and have plain keys, as those of a frame are.
fn checked_members(json: &str) -> Option<Vec<Member<'_>>> {
    const MOST_MEMBERS: usize = 64;
    let slice = |from: &[u8], len: usize| json.get(json.len() - from.len()..)?.get(..len);
    let mut members = Vec::with_capacity(MEMBERS_IN_AN_ITEM);
    let mut rest = json.as_bytes().strip_prefix(b"{")?;
    while members.len() < MOST_MEMBERS {
        let key = after_spaces(rest);
        let (key_len, false) = string_len(key)? else { return None };
        let value = after_colon(&key[key_len..])?;
        let value_len = checked_len(value)?;
        members.push(Member {
            key: Cow::Borrowed(slice(&key[1..], key_len - 2)?),
            json: slice(value, value_len)?,
            was_read: Cell::new(false),
        });
        match after_spaces(&value[value_len..]) {
            [b',', after @ ..] => rest = after,
            [b'}'] => return Some(members),
            _ => return None,
        }
    }
    None
}

impl<'a> Object<'a> {
    /// Checks the syntax of all of `json`, and finds the members of its top level.
    pub fn parse(json: &'a str, budget: &'a ItemBudget) -> Result<Self, Error> {
        if let Some(members) = checked_members(json) {
            let items = members.len().saturating_sub(1) / MEMBERS_IN_AN_ITEM;
            return if (0..items).all(|_| budget.take()) {
                Ok(Self { json, members, budget })
            } else {
                Err(budget.error())
            };
        }
        scalar::check_syntax(json)?;
        Self::of_valid(json.trim_ascii(), budget)
    }

    /// As `parse`, for JSON that is known to be valid.
    #[inline(never)]
    pub fn of_valid(json: &'a str, budget: &'a ItemBudget) -> Result<Self, Error> {
        let mut members = Vec::new();
        Self::each_member(json, budget, |key, json| {
            if members.is_empty() {
                members = Vec::with_capacity(MEMBERS_IN_AN_ITEM);
            }
            members.push(Member { key, json, was_read: Cell::new(false) });
        })?;
        Ok(Self { json, members, budget })
    }

    /// Visits each key and value of the valid value `json`, which must be an object.
    #[inline(always)]
    pub(super) fn each_member(
        json: &'a str,
        budget: &ItemBudget,
        mut visit: impl FnMut(Cow<'a, str>, &'a str),
    ) -> Result<(), Error> {
        if !json.starts_with('{') {
            return Err(Error::new(ErrorKind::BadValue, "expected an object"));
        }
        let mut contents = Contents::of(json);
        let mut count = 0;
        while let (Some((key, has_escapes)), Some(value)) = (contents.next_key(), contents.next_value()) {
            if count > 0 && count % MEMBERS_IN_AN_ITEM == 0 && !budget.take() {
                return Err(budget.error());
            }
            visit(if has_escapes { scalar::text(key) } else { Cow::Borrowed(&key[1..key.len() - 1]) }, value);
            count += 1;
        }
        Ok(())
    }

    #[inline(never)]
    pub fn get(&self, key: &'static str) -> Value<'a> {
        let Some(member) = self.members.iter().rfind(|member| is_same(member.key.as_bytes(), key.as_bytes())) else {
            return Value::new("", key, self.budget);
        };
        member.was_read.set(true);
        Value::new(member.json, key, self.budget)
    }

    #[inline(never)]
    pub fn text(&self, key: &'static str) -> Text {
        self.get(key).text()
    }

    #[inline(never)]
    pub fn str(&self, key: &'static str) -> Cow<'a, str> {
        self.get(key).str()
    }

    #[inline(never)]
    pub fn count(&self, key: &'static str) -> Result<u64, Error> {
        self.get(key).count()
    }

    #[inline(never)]
    pub fn object(&self, key: &'static str) -> Result<Self, Error> {
        self.get(key).object()
    }

    /// Whether the member is there and not null.
    pub fn has(&self, key: &'static str) -> bool {
        self.get(key).is_present()
    }

    /// The whole object.
    pub fn value(&self) -> Value<'a> {
        Value::new(self.json, "", self.budget)
    }

    /// Each key, with its value as it was sent.
    pub fn members(&self) -> impl Iterator<Item = (&str, &'a str)> {
        self.members.iter().map(|member| (&*member.key, member.json))
    }

    /// For an object that is read by other means, under these keys.
    pub fn mark_read(&self, keys: &[&str]) {
        for member in self.members.iter().filter(|member| keys.contains(&&*member.key)) {
            member.was_read.set(true);
        }
    }

    /// The values that nobody has asked for, and that so had no effect.
    pub fn unread(&self) -> impl Iterator<Item = &'a str> {
        self.members.iter().filter(|member| !member.was_read.get()).map(|member| member.json)
    }
}
