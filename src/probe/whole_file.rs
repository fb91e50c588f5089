//! Reads the whole text of a file that an agent writes: a document, or a progress file.

use std::io::{self, ErrorKind};
use std::path::Path;

use crate::model::{FileFault, FileFaultKind, Problem, limits};
use crate::{os, text};

/// Why a file gave no text.
pub enum WholeFileFailure {
    /// It could not be opened or read.
    Io(io::Error),
    /// What stands there is of no use.
    Content(FileFault),
}

/// Returns the text of a regular file that is neither blank nor too large.
pub fn read(path: &Path) -> Result<String, WholeFileFailure> {
    let bytes = os::read_regular(path, limits::DOCUMENT_BYTES).map_err(failure_of)?;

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

fn failure_of(error: io::Error) -> WholeFileFailure {
    if matches!(
        error.kind(),
        ErrorKind::InvalidInput | ErrorKind::FileTooLarge
    ) {
        bad_content(FileFaultKind::Unusable, Problem::new(error.to_string()))
    } else {
        WholeFileFailure::Io(error)
    }
}

fn bad_content(kind: FileFaultKind, problem: Problem) -> WholeFileFailure {
    WholeFileFailure::Content(kind.because(problem))
}
