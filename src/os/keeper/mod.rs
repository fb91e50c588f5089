//! The keeper: one small process that is the parent of every run.
//!
//! As a subreaper it inherits each run's orphans, and it holds a copy of each stdin pipe. So when the supervisor
//! is killed, no agent reads end-of-file, and the keeper ends them all.
//!
//! `handle` is the supervisor's side, and `serve` is the keeper's. `orphans` is for when the keeper is killed too.

mod bell;
mod handle;
mod messages;
mod orphans;
mod run;
mod runs;
mod serve;
mod spawn;
mod strays;
mod wire;

pub use handle::{Keeper, SUBCOMMAND, Trace};
pub use messages::{KeeperNotice, RootStatus, Spawn, TreeSignal};
pub use orphans::{Orphans, wait_for_last_keeper};
pub use serve::serve;
