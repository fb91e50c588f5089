//! What panes and overlays are drawn with. Nothing here keeps any of the console's state.

pub mod border;
pub mod chart;
pub mod diff;
pub mod diff_rows;
#[cfg(test)]
mod fuzz;
pub mod hints;
pub mod list;
pub mod markdown;
pub mod row;
pub mod run_row;
pub mod scroll;
pub mod spend;
pub mod tail_rows;
pub mod times;
