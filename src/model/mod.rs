//! The vocabulary that every other module speaks: ids, amounts, events and rows.

mod amount;
mod calendar;
mod cause;
mod event;
mod fact;
mod ids;
pub mod lenient;
pub mod limits;
mod observation;
mod operation;
mod problem;
mod protocol;
mod rows;
mod skip;
mod tail_line;
mod tool_call;
mod verdict;
mod warning;
pub mod words;
mod zone;

pub use amount::{Amount, Spend, totals};
pub use calendar::{Calendar, Period};
pub use cause::{Cause, CauseCode, Diagnosis, Remedy};
pub use event::*;
pub use fact::*;
pub use ids::{AgentName, FindingId, PauseId, ProcessId, RunId};
pub use observation::*;
pub use operation::{Operation, Verb};
pub use problem::Problem;
pub use protocol::Protocol;
pub use rows::*;
pub use skip::{Skip, SkipSubject};
pub use tail_line::TailLine;
#[allow(unused_imports)] // SHIM
pub use tool_call::{ToolAction, ToolCall};
pub use verdict::*;
pub use warning::WarningTopic;
pub use zone::Zone;

pub type Time = chrono::DateTime<chrono::Utc>;
pub type Span = chrono::TimeDelta;
pub type Object = serde_json::Map<String, serde_json::Value>;
pub type Environment = std::collections::BTreeMap<String, String>;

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
            type Err = $crate::model::Problem;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::ALL.iter().copied().find(|each| each.as_str() == text).ok_or_else(|| {
                    let choices = [$($text),+].join(", ");

                    $crate::model::Problem::new(format!("`{text}` is not one of {choices}"))
                })
            }
        }
    };
}
pub(crate) use named;
