//! Reads the `#!` line of a script.

use std::io::Read;
use std::path::Path;

use crate::os;

/// Linux reads no more of a `#!` line than this.
const LINE_BYTES: u64 = 256;

/// Returns the program that a script asks to be run by, looking past `env`.
pub fn interpreter_of(script: &Path) -> Option<String> {
    let mut start = Vec::new();
    let file = os::open_regular(script).ok()?;
    file.take(LINE_BYTES).read_to_end(&mut start).ok()?;

    let start = String::from_utf8_lossy(&start);
    let line = start.strip_prefix("#!")?.lines().next()?;
    let mut words = line.split_whitespace();

    let program = words.next()?;
    if !program.ends_with("/env") {
        return Some(program.to_owned());
    }

    let named = words.next()?;
    if named.starts_with('-') || named.contains('=') {
        return None;
    }

    Some(named.to_owned())
}
