//! The spool: emissions that came while no supervisor ran, one file each.

mod files;
mod format;
#[cfg(test)]
mod fuzz;
#[cfg(test)]
mod tests;

pub use files::{list, read, remove, spool};
