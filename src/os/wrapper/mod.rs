//! What `exec` needs in order to stand between a caller and its command, and not be noticed.

mod family;
mod inheritance;
mod outlet;
mod signal_set;
mod title;

pub use super::tree::ChildChange;
pub use family::{Family, fork};
pub use inheritance::{Inheritance, keep_exit_statuses};
pub use outlet::{Outlet, PumpEvent, next_pump_event};
pub use signal_set::{BlockedSignals, SentSignal, SignalNumber, die_by};
pub use title::retitle;
