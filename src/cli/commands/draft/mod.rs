//! Drafts a config that watches an existing system. It reads that system's files, and runs none.

mod choice;
mod fields;
#[cfg(test)]
mod fuzz;
mod survey;
mod toml_text;
mod walk;

use std::path::Path;

use self::survey::FolderSurvey;
use crate::model::{Environment, Problem};
use crate::text::Masker;

/// Returns the text of a config for the system in `folder`.
pub fn config_for(folder: &Path, env: &Environment) -> Result<String, Problem> {
    let refusal = |why: &dyn std::fmt::Display| {
        Problem::new(format!("cannot look in {}: {why}", folder.display()))
            .with_help("give --from the folder in which the system keeps its files")
    };

    let root = folder.canonicalize().map_err(|error| refusal(&error))?;
    root.read_dir().map_err(|error| refusal(&error))?;
    if root.to_str().is_none() {
        return Err(refusal(&"its path is not UTF-8, which a config needs"));
    }

    // A field's name may be a secret too, in a file that is keyed by tokens.
    let mut masker = Masker::default();
    masker.learn_variables(env, &[]);

    Ok(toml_text::of(&FolderSurvey::of(root), &masker))
}
