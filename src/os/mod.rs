//! Processes, signals, locks, sockets and the clock. The only module that may use `unsafe`.

#![allow(unsafe_code)]

mod clock;
mod files;
pub mod keeper;
mod log;
mod log_file;
mod process;
mod signals;
mod socket;
mod sqlite;
mod stall;
mod tree;

pub use clock::{nonce, now, since_boot};
pub use files::{grow_pipe, pipe_id, private_dir, raise_file_limit, try_lock, write_atomically};
pub use log::{LogError, start_log};
pub use log_file::{log_path, mask_log_with, open_log};
pub use process::{
    close_inherited, detach, environment, host_name, is_executable, output_within, own_command,
    user_name,
};
pub use signals::{TerminalSignal, block_terminal_signals, suspend, watch_terminal};
pub use socket::{bind, connect, own_uid};
pub use sqlite::{Database, open_database};
pub use stall::sample;
pub use tree::{descends_from, mark_of};
