//! Takes the fields of a JSON object out one by one.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::model::{Object, Problem, loose_json, packed};

/// The fields of an event that have not been read yet. A field that is null counts as absent.
pub struct Fields<'a> {
    /// An event has few fields, so scanning is quicker than hashing.
    unread: Vec<(Cow<'a, str>, Value)>,
}

impl<'a> Fields<'a> {
    pub fn new(object: Object) -> Self {
        let fields = object.into_iter().map(|(name, value)| (name.into(), value));

        Self::listed(fields.collect())
    }

    /// Takes fields whose names all differ.
    pub fn listed(unread: Vec<(Cow<'a, str>, Value)>) -> Self {
        Self { unread }
    }

    /// Returns a field, even a null one, and leaves it unread.
    pub fn peek(&self, key: &str) -> Option<&Value> {
        let (_, value) = self.unread.iter().find(|(name, _)| name == key)?;

        Some(value)
    }

    /// Takes a field as it is.
    pub fn take(&mut self, key: &str) -> Option<Value> {
        let place = self.unread.iter().position(|(name, _)| name == key)?;
        let (_, value) = self.unread.remove(place);

        if value.is_null() { None } else { Some(value) }
    }

    /// Takes a field that may be absent, and that `read` must accept if it is not.
    pub fn optional<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        let Some(value) = self.take(key) else {
            return Ok(None);
        };

        match read(&value) {
            Ok(read) => Ok(Some(read)),
            Err(problem) => Err(problem.within(format_args!("`{key}`"))),
        }
    }

    /// Takes a number that may be absent. One that is `NaN` or infinite counts as absent.
    pub fn optional_number<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.drop_if_non_finite(key);

        self.optional(key, read)
    }

    /// Takes a field that must be there, and that `read` must accept.
    pub fn required<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        self.optional(key, read)?.ok_or_else(|| missing(key))
    }

    /// Takes free text. A structured value is kept as its JSON.
    pub fn prose(&mut self, key: &str) -> Option<String> {
        match self.take(key)? {
            Value::String(text) => Some(text),
            structured => Some(packed::text(&structured)),
        }
    }

    /// Takes free text that must be there.
    pub fn required_prose(&mut self, key: &str) -> Result<String, Problem> {
        self.prose(key).ok_or_else(|| missing(key))
    }

    /// Takes a field that only our own adapters write, if it has the shape that they give it.
    ///
    /// An agent that uses its name for something else keeps it.
    pub fn take_if_ours<T: DeserializeOwned>(&mut self, key: &str) -> Option<T> {
        let value = T::deserialize(self.peek(key)?).ok()?;

        self.take(key);

        Some(value)
    }

    /// Takes a field if `read` accepts it. An agent that uses its name for something else keeps it.
    pub fn take_if_valid<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Problem>,
    ) -> Option<T> {
        let value = read(self.peek(key)?).ok()?;

        self.take(key);

        Some(value)
    }

    /// Takes a field that may be absent. One that `read` does not accept stays unread.
    pub fn optional_if_valid<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Problem>,
    ) -> Option<T> {
        if self.peek(key).is_some_and(Value::is_null) {
            self.take(key);
        }

        self.take_if_valid(key, read)
    }

    /// The same, for a number. One that is `NaN` or infinite counts as absent.
    pub fn optional_number_if_valid<T>(
        &mut self,
        key: &str,
        read: impl Fn(&Value) -> Result<T, Problem>,
    ) -> Option<T> {
        self.drop_if_non_finite(key);

        self.optional_if_valid(key, read)
    }

    /// Whether a field is there, and `read` accepts it.
    pub fn is_valid<T>(&self, key: &str, read: impl Fn(&Value) -> Result<T, Problem>) -> bool {
        self.peek(key).is_some_and(|value| read(value).is_ok())
    }

    /// A copy of the fields that are still unread.
    pub fn to_object(&self) -> Object {
        Self::listed(self.unread.clone()).into_unread()
    }

    /// The fields that nobody took.
    pub fn into_unread(self) -> Object {
        let fields = self.unread.into_iter();

        fields.map(|(name, value)| (name.into(), value)).collect()
    }

    fn drop_if_non_finite(&mut self, key: &str) {
        if self.peek(key).is_some_and(loose_json::is_non_finite) {
            self.take(key);
        }
    }
}

fn missing(key: &str) -> Problem {
    Problem::new(format!("`{key}` is missing"))
}
