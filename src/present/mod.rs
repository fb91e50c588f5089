//! Every view, report and reply that is made of the engine's state.

mod activity;
mod agent_line;
mod agents;
pub mod awaited;
mod budgets;
mod burns;
mod daily;
mod days;
mod document;
pub mod entries;
mod explain;
mod findings;
mod markdown;
mod metrics;
mod notice;
mod outlook;
mod own_plan;
mod pace;
pub mod pause_fields;
mod pauses;
mod plain_text;
mod replies;
mod report;
pub mod rules;
mod sessions;
mod snapshot;
mod trial;
mod unattended;
mod view;

pub use agent_line::agent_days;
pub use daily::daily;
pub use document::{Document, DocumentBlock, LabelledField, Phrase, TextRole};
pub use explain::{Explanation, ExplanationLine, LineKind, explain};
pub use markdown::to_markdown;
pub use notice::{put_into_words, test_letter};
pub use pauses::pause;
pub use plain_text::to_plain_text;
pub use replies::{no_such_agent, operation_result, refusal, unknown_agent};
pub use report::{LastMilestones, ReportDraft, set_diffstat};
pub use sessions::{
    closing_words, describe_session, farewells, interrupted, listed_sessions, not_adopted,
    not_interrupted, reopening, session_in_use, still_reopening,
};
pub use snapshot::{pending_pauses, snapshot, summary};
pub use trial::describe_trial;
pub use unattended::unattended_warnings;
pub use view::{Facts, Header, Listed, Viewer, build_view, view};
