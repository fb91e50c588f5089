//! The demo's `night`: a loop that has run out of work, and now only rewords its list.

use std::fs;
use std::io;
use std::path::Path;

use super::Script;
use super::session::{Halt, StandInSession};
use super::tools::{self, StandInEdit};
use crate::demo::repository;

pub const PROMPT: &str =
    "Port the parser to Rust. Take the next item of TODO.md, do it, and commit.\n";

pub const TODO_FILE: &str = "TODO.md";
pub const TODO: &str = "# Port of the parser

The lexer, the expressions, the statements and the error messages are ported.

Next: review the remaining edge cases of the port before the final pass.
";

pub const SUBJECT: &str = "Update TODO.md";
pub const FINAL_ANSWER: &str = "Good progress. I refined the next steps in `TODO.md`.";

/// The verbs that its last item goes round.
const VERBS: [&str; 3] = ["Next: review", "Next: revisit", "Next: verify"];

pub struct NightLoop;

impl Script for NightLoop {
    fn take_turn(&mut self, _prompt: &str, session: &mut StandInSession) -> Result<String, Halt> {
        let todo = tools::read(session, TODO_FILE)?;

        tools::edit(session, &next_rewording(&todo))?;
        tools::commit(session, SUBJECT)?;

        Ok(FINAL_ANSWER.to_owned())
    }
}

/// Leaves in its folder what one of its runs would.
pub fn reword_and_commit(folder: &Path) -> io::Result<()> {
    let path = folder.join(TODO_FILE);
    let todo = fs::read_to_string(&path)?;

    let StandInEdit { old, new, .. } = next_rewording(&todo);
    fs::write(&path, todo.replacen(old, new, 1))?;

    repository::commit(folder, SUBJECT);
    Ok(())
}

fn next_rewording(todo: &str) -> StandInEdit<'static> {
    let place = VERBS.iter().position(|it| todo.contains(it)).unwrap_or(0);

    StandInEdit {
        file: TODO_FILE,
        old: VERBS[place],
        new: VERBS[(place + 1) % VERBS.len()],
    }
}
