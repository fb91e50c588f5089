//! Processes, signals, locks, sockets, the clock and the log. The only module that may use `unsafe`.

#![allow(unsafe_code)]

mod changes;
mod clock;
mod confinement;
mod file_id;
mod files;
mod headroom;
mod helper;
mod holes;
mod identity;
pub mod keeper;
mod log;
mod log_file;
mod mark;
mod named_file;
mod neighbours;
mod pipes;
mod process;
mod procfs;
mod resident;
mod signals;
mod socket;
mod sqlite;
mod stall;
mod tree;
pub mod wrapper;

pub use changes::{clock_changes, folder_changes, tells_of_change};
pub use clock::{count_continuations, now, since_boot, times_continued};
pub use confinement::{Confinement, Overrun};
pub use file_id::FileId;
pub use files::{
    allocate_file, is_executable, lock, pass_on_to_children, private_dir, raise_file_limit,
    try_lock, write_atomically,
};
pub use headroom::{file_size_limit, free_bytes, has_free_descriptors, open_file_limit};
pub use helper::{Helper, HelperPipes, end_helpers};
pub use holes::end_of_hole;
pub use identity::{host_name, nonce, own_uid, secret_word, user_name};
pub use log::{LogError, is_log_in_place, reopen_log, start_log};
pub use log_file::{log_path, mask_log_with, open_log};
pub use named_file::{open_bounded, open_regular, read_at_most, read_regular};
pub use neighbours::{Neighbour, lock_holder, neighbours, own_commands_among, start_ticks};
pub use pipes::{
    PipedInput, grow_pipe, has_writer, pipe_id, piped_input, terminal_size, unread_bytes,
};
pub use process::{close_inherited, detach, environment, leave_session, own_command};
pub use resident::release_start_up_code_later;
pub use signals::{
    TerminalSignal, announce_resize, block_interrupts, block_terminal_signals, suspend,
    unblock_terminal_signals_in, watch_terminal,
};
pub use socket::{bind, connect, connect_at_once, has_hung_up};
pub use sqlite::{Database, open_database};
pub use stall::{SampledTree, sample};
pub use tree::{descends_from, is_alive};
