//! How the demo's agents speak: lines of JSON on stdout, and chatter on stderr.

use std::io::{self, Write};

use serde_json::Value;

pub fn emit(event: Value) -> io::Result<()> {
    writeln!(io::stdout(), "{event}")
}

/// Writes a line to stderr.
pub fn log(line: &str) -> io::Result<()> {
    writeln!(io::stderr(), "{line}")
}
