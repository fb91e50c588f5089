//! Short names for the library types that everything uses.

use std::collections::BTreeMap;

/// A moment. It takes a zone only when it is shown.
pub type Time = chrono::DateTime<chrono::Utc>;

/// A length of time, which may be negative.
pub type Span = chrono::TimeDelta;

/// A JSON object, with its keys in the order in which they came.
pub type Object = serde_json::Map<String, serde_json::Value>;

/// Environment variables, by name.
pub type Environment = BTreeMap<String, String>;
