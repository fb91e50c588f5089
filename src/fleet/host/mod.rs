//! A host's part: joining, publishing its summary and its log, and serving calls.
//!
//! It runs on a thread of its own, as a client of the supervisor's socket, so nothing here can hold
//! up local work.

mod calls;
mod identity;
mod join;
mod log_batch;
mod log_trouble;
mod member;
mod permission;
mod publisher;
mod shipper;
mod storage;
mod streams;
mod summary;
mod warning;

pub use join::join;
pub use warning::JOINING;
