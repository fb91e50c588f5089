//! The date and time that a logger puts on a line.

use chrono::NaiveDateTime;

use crate::text::Pattern;

/// A logger's stamp begins within this much of its line. A later time is part of the message.
const STAMP_WITHIN: usize = 80;

static STAMP: Pattern =
    Pattern::any_of(&[r"(?<date>\d{4}[-/]\d\d[-/]\d\d)[T ](?<time>\d\d:\d\d:\d\d)"]);

/// The same at the start of a line, with its fraction, its zone and the punctuation after it.
static LEADING_STAMP: Pattern = Pattern::any_of(&[
    r"^\s*\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d([.,]\d+)?(Z| ?[+-]\d\d:?\d\d)?\]?[\s:|-]*",
]);

/// Returns the line's stamp to the second, in whatever zone it was written.
pub fn read(line: &str) -> Option<NaiveDateTime> {
    let found = STAMP.find(&line[..line.floor_char_boundary(STAMP_WITHIN)])?;
    let date = found.group("date")?.replace('/', "-");
    let time = found.group("time")?;

    format!("{date}T{time}").parse().ok()
}

/// Returns the line without the stamp that it begins with.
pub fn without_leading(line: &str) -> &str {
    LEADING_STAMP.find(line).map_or(line, |found| found.rest())
}
