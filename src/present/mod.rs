//! Every sentence, view and report that is made of the engine's state.

mod daily;
pub mod entries;
mod explain;
mod replies;
mod view;
mod views;

pub use daily::daily;
pub use explain::{Explanation, ExplanationLine, LineKind, explain};
pub use replies::{no_such_agent, operation_result, refusal, unknown_agent};
pub use view::{Facts, Header, Listed, build_view};
pub use views::{Viewer, pause, report, snapshot, summary, view};
