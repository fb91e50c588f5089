//! The vocabulary that every other module speaks: ids, amounts, events and rows.

mod amount;
mod calendar;
mod cause;
mod event;
mod fact;
mod ids;
pub mod lenient;
pub mod limits;
mod named;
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
pub(crate) use named::named;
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
