//! Claude Code's tools, as a stand-in uses them. Files are really read and edited, and commands are only told of.

use std::cmp::Ordering;
use std::fs;
use std::io;
use std::time::Duration;

use serde_json::{Value, json};

use super::session::{Halt, StandInSession};
use crate::demo::repository;

/// A command, and what it is said to print.
pub struct PretendedCommand<'a> {
    pub line: &'a str,
    pub takes: Duration,
    pub output: &'a str,
    pub exit_code: u8,
}

/// A change to one of the files in a stand-in's folder.
pub struct StandInEdit<'a> {
    pub file: &'a str,
    pub old: &'a str,
    pub new: &'a str,
}

/// What became of an `Edit`.
#[derive(PartialEq)]
pub enum Edited {
    Applied,
    TextNotFound,
}

/// Reads a file, and returns its text.
pub fn read(session: &mut StandInSession, file: &str) -> io::Result<String> {
    let path = session.folder().join(file);
    session.begin_call("Read", json!({"file_path": path.to_string_lossy()}))?;

    let text = fs::read_to_string(&path)?;
    let numbered = (1..).zip(text.lines());
    let lines: Vec<String> = numbered.map(|(at, line)| format!("{at}\t{line}")).collect();

    session.end_call(&lines.join("\n"), json!({"type": "text"}))?;
    Ok(text)
}

/// Writes a plan of which the first `done` steps are done, and the next is in hand.
pub fn write_plan(session: &mut StandInSession, steps: &[&str], done: usize) -> io::Result<()> {
    let mut todos = Vec::new();

    for (place, step) in steps.iter().enumerate() {
        let status = match place.cmp(&done) {
            Ordering::Less => "completed",
            Ordering::Equal => "in_progress",
            Ordering::Greater => "pending",
        };

        todos.push(json!({"content": step, "status": status, "activeForm": step}));
    }

    session.begin_call("TodoWrite", json!({"todos": todos}))?;
    session.end_call(
        "Todos have been modified successfully.",
        json!({"newTodos": todos}),
    )
}

/// Tells of a command that needs no leave, from its start to its end.
pub fn run(session: &mut StandInSession, command: &PretendedCommand) -> Result<(), Halt> {
    session.begin_call("Bash", json!({"command": command.line}))?;

    finish_command(session, command)
}

/// Ends the open call as this command would.
pub fn finish_command(
    session: &mut StandInSession,
    command: &PretendedCommand,
) -> Result<(), Halt> {
    let PretendedCommand {
        output, exit_code, ..
    } = *command;

    session.work_for(command.takes)?;

    if exit_code == 0 {
        let details = json!({"stdout": output, "stderr": "", "interrupted": false});
        session.end_call(output, details)?;
    } else {
        session.fail_call(&format!("Exit code {exit_code}\n{output}"))?;
    }

    Ok(())
}

/// Commits what has been edited.
pub fn commit(session: &mut StandInSession, subject: &str) -> Result<(), Halt> {
    repository::commit(session.folder(), subject);

    let command = PretendedCommand {
        line: &format!("git commit -am \"{subject}\""),
        takes: Duration::ZERO,
        output: &format!("{subject}\n 1 file changed"),
        exit_code: 0,
    };

    run(session, &command)
}

/// Makes an edit that needs no leave.
pub fn edit(session: &mut StandInSession, replacement: &StandInEdit) -> io::Result<Edited> {
    begin_edit(session, replacement)?;

    finish_edit(session, replacement)
}

pub fn begin_edit(session: &mut StandInSession, replacement: &StandInEdit) -> io::Result<()> {
    let input = edit_input(session, replacement);

    session.begin_call("Edit", input)
}

/// Changes the file, and ends the open call.
pub fn finish_edit(session: &mut StandInSession, replacement: &StandInEdit) -> io::Result<Edited> {
    let StandInEdit { file, old, new } = *replacement;

    let path = session.folder().join(file);
    let text = fs::read_to_string(&path)?;
    if old.is_empty() || !text.contains(old) {
        session.fail_call("String to replace not found in file.")?;

        return Ok(Edited::TextNotFound);
    }

    fs::write(&path, text.replacen(old, new, 1))?;

    let output = format!("The file {} has been updated successfully.", path.display());
    let details = json!({"filePath": path.to_string_lossy(), "oldString": old, "newString": new});
    session.end_call(&output, details)?;

    Ok(Edited::Applied)
}

fn edit_input(session: &StandInSession, replacement: &StandInEdit) -> Value {
    json!({
        "file_path": session.folder().join(replacement.file).to_string_lossy(),
        "old_string": replacement.old,
        "new_string": replacement.new,
        "replace_all": false,
    })
}
