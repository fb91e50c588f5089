//! The golden encodings of everything in `api`.
//!
//! `link-N.json` holds what version N of the link writes. The first is what dogwatch 0.1.0 writes.

mod agent_line;
mod goldens;
mod replies;
mod requests;
mod snapshot;
mod spellings;
mod view;
