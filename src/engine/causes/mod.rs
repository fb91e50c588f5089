//! Verdicts, and the causes behind them. Rules only read the other owners.
//!
//! To add a cause, write its rule in a file here, give it a line in `rules.rs`, and add its code to
//! `CauseCode`.

mod answer_lost;
mod asked;
mod blocked;
mod busywork;
mod case;
mod doctor;
mod failing;
mod file_unreadable;
mod filter_failing;
mod flaws;
mod folders;
mod goal;
mod in_terminal;
mod limits;
mod log_errors;
mod no_progress;
mod occupation;
mod offline;
mod provider;
mod rule;
mod rules;
mod session;
mod setup;
mod slow_probe;
mod spend_unknown;
mod spinning;
mod stalled;
mod stalled_wrapped;
mod steady_hash;
mod step_loop;
mod throttled;
mod tool_servers;
mod verdicts;
mod without_effect;

pub use self::busywork::BARREN_IN_A_ROW;
pub use case::Case;
pub use doctor::diagnose;
pub use flaws::stray_flaws;
pub use limits::holding;
pub use throttled::deciding_needs;
pub use verdicts::{Judgement, Verdicts};
