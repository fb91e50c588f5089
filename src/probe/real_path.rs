//! Finds where a path leads, whether or not a file is there yet.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

/// Returns a path with no link and no `..`. Its last steps need not exist.
///
/// It is `None` for a link that leads nowhere, since a write would follow that.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    let mut existing = path;
    let mut missing = Vec::new();

    while let Err(error) = existing.symlink_metadata() {
        if error.kind() != ErrorKind::NotFound {
            return None;
        }

        missing.push(existing.file_name()?);
        existing = existing.parent()?;
    }

    let mut real = existing.canonicalize().ok()?;
    real.extend(missing.into_iter().rev());

    Some(real)
}

/// Returns the one file that any program would change, given this path.
pub fn file_written_at(path: &Path) -> Option<PathBuf> {
    let real = real_path(path)?;

    // The kernel follows a link before the `..` after it, and Node does not.
    if real_path(&without_parent_steps(path))? != real {
        return None;
    }

    match real.metadata() {
        // A hard link is the same file under another name, which may be anywhere.
        Ok(found) if found.is_file() && found.nlink() == 1 => Some(real),
        Err(error) if error.kind() == ErrorKind::NotFound => Some(real),
        Ok(_) | Err(_) => None,
    }
}

fn without_parent_steps(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();

    for step in path.components() {
        if step == Component::ParentDir {
            tidy.pop();
        } else {
            tidy.push(step);
        }
    }

    tidy
}
