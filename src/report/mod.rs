//! Markdown for people: the daily report, and the explanation of a verdict.

mod daily;
mod explain;

pub use daily::daily;
pub use explain::explain;
