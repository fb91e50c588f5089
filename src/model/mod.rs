//! The vocabulary that every other module speaks: events, rows, views and requests.

mod amount;
mod calendar;
mod event;
mod fact;
pub mod lenient;
pub mod limits;
mod observation;
mod problem;
mod protocol;
mod request;
mod rows;
mod snapshot;
mod tool_call;
mod verdict;
mod view;
pub mod words;
mod zone;

pub use amount::{Amount, Spend, totals};
pub use calendar::Calendar;
pub use event::*;
pub use fact::*;
pub use observation::*;
#[allow(unused_imports)] // SHIM
pub use problem::Problem;
pub use protocol::Protocol;
pub use request::*;
pub use rows::*;
pub use snapshot::*;
#[allow(unused_imports)] // SHIM
pub use tool_call::{ToolAction, ToolCall};
pub use verdict::*;
pub use view::*;
pub use zone::Zone;

pub type Time = chrono::DateTime<chrono::Utc>;
pub type Span = chrono::TimeDelta;
pub type Object = serde_json::Map<String, serde_json::Value>;
pub type Environment = std::collections::BTreeMap<String, String>;

pub type RunId = u64;
pub type PauseId = u64;
/// Names a process for as long as one supervisor lives. A conversation is one process and many runs.
pub type ProcessId = u64;

/// Declares an enum whose variants have one spelling each, in JSON, in the store and on screen.
macro_rules! named {
    ($(#[$meta:meta])* $name:ident { $($(#[$each:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$each])* #[serde(rename = $text)] $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                Self::ALL.iter().copied().find(|each| each.as_str() == text).ok_or_else(|| {
                    format!("`{text}` is not one of {}", [$($text),+].join(", "))
                })
            }
        }
    };
}
pub(crate) use named;
