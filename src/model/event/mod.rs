//! What agents say, in the native vocabulary that every adapter translates into.
//!
//! The JSON of these types is the log's, which docs/events.md describes. An optional field is left out of it
//! while it is empty.

mod body;
mod envelope;
mod field_name;
mod finding;
mod model_error;
mod outcome;
mod question;
mod reading;
mod spend;
mod step;
mod tool_server;

pub use body::Body;
pub use envelope::{Event, WRITTEN_AGENT, WRITTEN_TS};
pub use field_name::{DATA_PREFIX, written_name};
pub(super) use finding::is_of_task;
pub use finding::{Cost, FindingText, FindingUpdate, PLAN, TASK, TASKS_DONE};
pub use model_error::ModelError;
pub use outcome::{Fault, Outcome};
pub use question::{Question, token_text};
pub use reading::{Better, Reading};
pub use spend::{BudgetUpdate, CacheWrites, CarryOver, LoggedCost, RunningTotal, Spent, Tokens};
pub use step::Step;
pub use tool_server::{ToolServer, ToolServerState};
