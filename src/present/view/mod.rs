//! The one builder of a console's view, for a live supervisor, a store, a replay and a fleet.

mod build;
mod facts;

pub use build::build_view;
pub use facts::{Facts, Header, Listed};
