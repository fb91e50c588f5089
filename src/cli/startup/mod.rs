//! Starting a supervisor: the command's side, the supervisor's side, and what passes between them.

pub mod handshake;
pub mod launch;
mod log;
pub mod serve;
