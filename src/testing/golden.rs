//! Golden encodings: the JSON that other programs, other hosts and stored logs rely on.
//!
//! A file of goldens is an object of groups, and a group is an object of encodings by name. There is a file for
//! each version. A released file is never edited: the next holds only the encodings that are new or differ.

use std::collections::BTreeSet;
use std::fmt::{self, Debug};

use serde::Serialize;
use serde::de::value::{MapDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned};
use serde_json::Value;

use crate::model::Object;

/// One group of goldens, in every version. A test must end with [`Goldens::finish`].
pub struct Goldens {
    group: String,
    /// The oldest is first.
    versions: Vec<Object>,
    checked: BTreeSet<String>,
    /// A line for each encoding that has no golden, or differs from it.
    changed: Vec<String>,
}

impl Goldens {
    /// Reads a group from the text of each version's file, oldest first.
    pub fn new(files: &[&str], group: &str) -> Self {
        let mut versions = Vec::new();
        for file in files {
            let mut groups: Object = serde_json::from_str(file).unwrap();
            if let Some(encodings) = groups.remove(group) {
                versions.push(serde_json::from_value(encodings).unwrap());
            }
        }

        Self {
            group: group.to_owned(),
            versions,
            checked: BTreeSet::new(),
            changed: Vec::new(),
        }
    }

    /// Checks that `value` is written as its latest golden and read back from it, and that what every earlier
    /// version wrote is still read with nothing lost.
    #[track_caller]
    pub fn check<T>(&mut self, name: &str, value: T)
    where
        T: Debug + PartialEq + Serialize + DeserializeOwned,
    {
        let written = serde_json::to_string(&value).unwrap();
        self.check_text(name, &written);

        let read: T = serde_json::from_str(&written).unwrap();
        assert_eq!(read, value, "`{name}` is not read as it was written");

        for golden in self.versions_of(name) {
            let read: T = serde_json::from_str(&golden.to_string()).unwrap();
            let rewritten = serde_json::to_value(read).unwrap();

            assert!(
                includes(&rewritten, golden),
                "`{name}` loses something: {golden} is read as {rewritten}"
            );
        }
    }

    /// Checks that `json` is its latest golden, down to the order of its fields. [`Self::finish`] fails if not.
    pub fn check_text(&mut self, name: &str, json: &str) {
        let golden = self.versions_of(name).last().map(Value::to_string);

        if golden.as_deref() != Some(json) {
            let group = &self.group;
            self.changed
                .push(format!("`{group}` `{name}` is written as {json}"));
        }

        self.checked.insert(name.to_owned());
    }

    /// Checks that each variant of the enum `T` has a golden, named `variant` or `variant/anything`.
    #[track_caller]
    pub fn check_every_variant_of<T: DeserializeOwned>(&self) {
        for variant in variants_of::<T>() {
            let is_of_variant = |name: &String| name.split('/').next() == Some(variant);

            assert!(
                self.checked.iter().any(is_of_variant),
                "`{variant}` has no golden"
            );
        }
    }

    /// Checks that no encoding has changed, and that no golden was passed over, as one would be if its type had gone.
    #[track_caller]
    pub fn finish(self) {
        assert!(
            self.changed.is_empty(),
            "these are not their goldens:\n{}",
            self.changed.join("\n")
        );

        for name in self.versions.iter().flat_map(Object::keys) {
            assert!(self.checked.contains(name), "nothing checks `{name}`");
        }
    }

    fn versions_of(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.versions.iter().filter_map(move |it| it.get(name))
    }
}

/// Returns whether `new` is `old`, but for fields that were added at any depth.
fn includes(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => old
            .iter()
            .all(|(key, old)| new.get(key).is_some_and(|new| includes(new, old))),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| includes(new, old))
        }
        _ => new == old,
    }
}

/// Returns the JSON names of an enum's variants, which serde gives when it is asked to read an unknown one.
fn variants_of<T: DeserializeOwned>() -> &'static [&'static str] {
    let bare = T::deserialize(StrDeserializer::new("?"));
    let tagged = T::deserialize(MapDeserializer::new([("type", "?")].into_iter()));

    for attempt in [bare, tagged] {
        if let Err(VariantsError::UnknownVariant { expected }) = attempt {
            return expected;
        }
    }

    panic!("{} is not an enum", std::any::type_name::<T>());
}

/// A serde error that keeps the variants that were expected.
#[derive(Debug, thiserror::Error)]
enum VariantsError {
    #[error("expected one of {expected:?}")]
    UnknownVariant { expected: &'static [&'static str] },
    #[error("not a variant")]
    Other,
}

impl de::Error for VariantsError {
    fn custom<T: fmt::Display>(_message: T) -> Self {
        Self::Other
    }

    fn unknown_variant(_variant: &str, expected: &'static [&'static str]) -> Self {
        Self::UnknownVariant { expected }
    }
}
