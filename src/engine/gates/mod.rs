//! Gates: the pauses that dogwatch itself raises.

mod questions;
mod table;

pub use questions::{GateQuestion, token_of};
pub use table::{GateEffect, Holds, Occasion, spec};
