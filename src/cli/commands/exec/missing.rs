//! What is missing, when the system says that a command is. It says the same of a script's interpreter.

use std::env;
use std::path::{Path, PathBuf};

use crate::probe;

/// Says what was not found: the program, or the one that its `#!` line names.
pub fn describe(program: &Path) -> String {
    let name = program.display();
    let script = locate(program);

    match script.as_deref().and_then(probe::interpreter_of) {
        None => format!("`{name}` was not found"),
        Some(interpreter) if locate(Path::new(&interpreter)).is_none() => {
            format!("`{interpreter}`, which the `#!` line of `{name}` names, was not found")
        }
        Some(_) => format!(
            "the program in the `#!` line of `{name}` was not found; that line may end in CRLF"
        ),
    }
}

/// Returns the file that a program's name stands for.
fn locate(program: &Path) -> Option<PathBuf> {
    let places: Vec<PathBuf> = if program.components().count() > 1 {
        vec![program.to_owned()]
    } else {
        let folders = env::var_os("PATH")?;

        env::split_paths(&folders)
            .map(|folder| folder.join(program))
            .collect()
    };

    places.into_iter().find(|place| place.is_file())
}
