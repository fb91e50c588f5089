//! What crosses the network: its subjects, its messages and their versions, and the server.

pub mod call;
pub mod codec;
pub mod denials;
#[cfg(test)]
mod fuzz;
pub mod message;
pub mod server;
pub mod subject;
#[cfg(test)]
mod tests;
pub mod version;
mod version_1;
