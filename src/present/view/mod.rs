//! The one builder of a console's view, for a live supervisor, a store, a replay and a fleet.

mod build;
mod engine_facts;
mod facts;
mod feed;
mod pause_rows;
mod viewer;

pub use build::build_view;
pub use engine_facts::view;
pub use facts::{Facts, Header, Listed};
pub use viewer::Viewer;
