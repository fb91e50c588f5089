//! Reads the whole text of a file that an agent writes: a document, or a progress file.

use std::fs;
use std::io;
use std::path::Path;

use crate::model::{FileFault, FileFaultKind, Problem, limits, words};
use crate::text;

/// Why a file gave no text.
pub enum WholeFileFailure {
    /// It could not be opened or read.
    Io(io::Error),
    /// What stands there is of no use.
    Content(FileFault),
}

/// Returns the text of a regular file that is neither blank nor too large.
pub fn read(path: &Path) -> Result<String, WholeFileFailure> {
    let metadata = fs::metadata(path).map_err(WholeFileFailure::Io)?;
    if !metadata.is_file() || metadata.len() > limits::DOCUMENT_BYTES {
        let largest = words::size(limits::DOCUMENT_BYTES);
        let problem = Problem::new(format!("it is not a regular file of at most {largest}"));

        return Err(bad_content(FileFaultKind::Unusable, problem));
    }

    let bytes = fs::read(path).map_err(WholeFileFailure::Io)?;

    // The writing may have stopped inside a character.
    let text =
        text::decode(&bytes).map_err(|problem| bad_content(FileFaultKind::Unfinished, problem))?;
    if text.trim().is_empty() {
        return Err(bad_content(
            FileFaultKind::Absent,
            Problem::new("it is empty"),
        ));
    }

    Ok(text)
}

fn bad_content(kind: FileFaultKind, problem: Problem) -> WholeFileFailure {
    WholeFileFailure::Content(kind.because(problem))
}
