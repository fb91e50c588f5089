//! The demo's `docs`: a conversation that finishes its task at once, and then waits for the operator.

use super::Script;
use super::session::{Halt, StandInSession};
use super::tools::{self, StandInEdit};

pub const CHANGELOG_FILE: &str = "CHANGELOG.md";
pub const CHANGELOG: &str = "# Changelog

## Unreleased

Nothing yet.

## 2.3.0

- Orders can be exported as CSV.
";

const ENTRIES: StandInEdit = StandInEdit {
    file: CHANGELOG_FILE,
    old: "Nothing yet.",
    new: "- Search ignores accents, so `cafe` finds `café`.
- An export no longer drops its last row.
- The cursor can be seen in dark mode.",
};

const FINAL_ANSWER: &str = "I added three entries to `CHANGELOG.md`, under **Unreleased**:

- Search ignores accents.
- An export no longer drops its last row.
- The cursor can be seen in dark mode.

They are committed. Tell me the version number, and I will date the release.";

const LATER_ANSWER: &str = "The three entries are in `CHANGELOG.md`. \
    I am the demo's stand-in, so that is as far as I go. A real agent would take your reply from here.";

pub struct DocsWriter;

impl Script for DocsWriter {
    fn take_turn(&mut self, _prompt: &str, session: &mut StandInSession) -> Result<String, Halt> {
        if !tools::read(session, CHANGELOG_FILE)?.contains(ENTRIES.old) {
            return Ok(LATER_ANSWER.to_owned());
        }

        tools::edit(session, &ENTRIES)?;
        tools::commit(session, "List what is new since 2.3.0")?;

        Ok(FINAL_ANSWER.to_owned())
    }
}
