//! Drawing: functions from the console's state to the cells of a frame. None of them changes that state.

mod activity;
mod agents;
mod alerts;
mod border;
mod budgets;
mod card;
mod card_content;
mod chart;
mod deltas;
mod diff;
mod explanation;
mod findings;
mod footer;
mod header;
mod help;
mod hints;
mod history;
mod layout;
mod list;
mod overlays;
mod pause_lists;
mod row;
mod runs;
mod scene;
mod spend;
mod stderr;
mod times;
mod welcome;

pub use layout::screen;
pub use scene::ConsoleScene;
