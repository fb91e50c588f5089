//! Checks lines of the log against their goldens.

use crate::model::Event;
use crate::protocol::read_logged;
use crate::testing::golden::Goldens;
use crate::testing::samples::at;

const FILES: &[&str] = &[include_str!("log.json"), include_str!("log-2.json")];

pub fn goldens(group: &str) -> Goldens {
    Goldens::new(FILES, group)
}

/// Checks that an event is logged as its golden, and that a replay reads all of that line back.
#[track_caller]
pub fn check(goldens: &mut Goldens, name: &str, event: impl Into<Event>) {
    let line_of = |event: &Event| event.to_json(Some("tutor"), at("09:29:59.250"));

    let line = line_of(&event.into());
    goldens.check_text(name, &line);

    let read = read_logged(&line).unwrap_or_else(|| panic!("`{name}` cannot be read back"));
    assert_eq!(line_of(&read), line, "`{name}` is not read back whole");
}
