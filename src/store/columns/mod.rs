//! How a value is kept in a column: as an id, as JSON, as a time, or as an enum's spelling.

pub mod hashes;
mod ids;
pub mod json;
pub mod select;
pub mod spelling;
pub mod time;
