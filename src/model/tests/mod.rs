//! The golden encodings of the log. `log.json` holds what dogwatch 0.1.0 writes.

mod events;
mod facts;
mod log;
