//! The config file: parsed, checked, and with every default resolved.
//!
//! `file` is the file as it is written, `resolve` checks it, and `spec` is the result that the rest of dogwatch uses.

mod command;
mod context;
mod file;
mod load;
mod lookalikes;
mod mistake;
mod placeholders;
mod recipe;
mod resolve;
mod schedule;
mod source;
mod spec;
mod stand_in;
#[cfg(test)]
mod tests;
mod watch;

pub use command::Command;
pub use context::Context;
pub use file::schema;
#[cfg(test)]
pub use load::parse;
pub use load::{load, mistake_in};
pub use placeholders::Placeholders;
pub use recipe::{Lacking, keep_to_own_account, recipe_of, request_of};
pub use schedule::Schedule;
pub use source::ConfigError;
pub use spec::agent::{AgentSpec, Kind};
pub use spec::budget::{Budget, BudgetWindow};
pub use spec::check::Check;
pub use spec::config::Config;
pub use spec::endpoint::Endpoint;
pub use spec::files::{DocumentFormat, DocumentSpec};
pub use spec::filter::filter_of_flag;
pub use spec::fleet::{Fleet, FleetServer, TlsIdentity};
pub use spec::metric::Metric;
pub use spec::metric::MetricSource;
pub use spec::notify::{NoticeFormat, Recipient};
pub use spec::ntfy_topic::NtfyTopic;
pub use spec::prices::{Price, Prices, ReplyPricer};
pub use spec::progress::{ProgressFiles, Ruling};
pub use spec::session::{Reserve, SessionUse};
pub use spec::settings::{Restart, Settings};
pub use spec::subscription::{Feed, Subscription};
pub use spec::task::{Program, Prompt, Task};
pub use watch::{has_lost_credential, storable};
