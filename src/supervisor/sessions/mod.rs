//! The part of going on with a session, or of handing one to a terminal, that waits on the disk.

mod desk;
mod lookup;

pub use desk::SessionDesk;
