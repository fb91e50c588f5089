//! jq filters, which translate a system's own JSON into events.
//!
//! A [`Filter`] is checked in this process, and never run in it. A [`Translator`] runs it in a
//! `worker` process, which ends itself when it passes one of its `bounds`.

mod bounds;
mod checked;
mod failure;
#[cfg(test)]
mod fuzz;
mod json;
mod program;
#[cfg(test)]
mod tests;
mod translator;
mod wire;
pub mod worker;
mod worker_handle;

pub use checked::Filter;
pub use failure::FilterFailure;
pub use translator::Translator;
pub use wire::Translated;
