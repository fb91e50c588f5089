//! Committing to the store, keeping it in shape, and getting through the times when it fails.

mod backlog;
mod checkpoints;
mod commits;
mod pruning;
#[cfg(test)]
mod tests;

pub use commits::{Storage, refusal};
