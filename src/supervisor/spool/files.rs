//! Writing, finding and removing the spool's files.

use std::io;
use std::path::{Path, PathBuf};

use super::format::{EXTENSION, decode, encode, file_name};
use crate::api::Emission;
use crate::engine::{Batch, Source};
use crate::model::{Problem, limits};
use crate::os;
use crate::supervisor::batch;
use crate::text::Masker;

const FOLDER: &str = "spool";

/// Keeps an emission for the next start, masked and with its time of arrival. Returns why each
/// skipped line was skipped.
pub fn spool(state: &Path, emission: Emission, masker: &Masker) -> io::Result<Vec<String>> {
    let batch = batch::parse_emission(&emission, masker);
    let content = encode(&emission, &batch, os::now())?;

    // `os::now` stops at milliseconds, and several emissions can come in one.
    let name = file_name(&emission.id, chrono::Utc::now());

    os::private_dir(state)?;
    os::write_atomically(&state.join(FOLDER).join(name), &content)?;

    Ok(batch::skip_reasons(&batch))
}

/// Returns the spool's files, oldest first.
pub fn list(state: &Path) -> Vec<PathBuf> {
    let entries = match std::fs::read_dir(state.join(FOLDER)) {
        Ok(entries) => entries,
        Err(error) => {
            if error.kind() != io::ErrorKind::NotFound {
                tracing::warn!(%error, "the spool cannot be listed");
            }
            return Vec::new();
        }
    };

    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == EXTENSION));
    paths.sort();

    paths
}

/// Returns the events of one of the spool's files, for the engine.
pub fn read(path: &Path, masker: &Masker) -> Result<(Source, Batch), Problem> {
    let decoded = os::read_regular(path, limits::SPOOL_FILE).and_then(|content| decode(&content));
    let emission = decoded.map_err(|error| {
        let path = path.display();
        tracing::warn!(%path, "a spooled file cannot be read");

        Problem::new(format!(
            "{path} cannot be read ({error}); mend or remove it"
        ))
    })?;

    let batch = batch::parse_emission(&emission, masker);

    Ok((batch::source_of(&emission), batch))
}

/// Removes a file whose events are stored.
pub fn remove(path: &Path) {
    if let Err(error) = std::fs::remove_file(path) {
        tracing::warn!(path = %path.display(), %error, "a spooled file cannot be removed");
    }
}
