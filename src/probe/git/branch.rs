//! The branch that is checked out in a folder.

use std::path::Path;

use super::program::Git;

/// Returns the branch's short name. A detached HEAD has none.
pub fn branch_in(folder: &Path) -> Option<String> {
    let arguments = ["symbolic-ref", "--quiet", "--short", "HEAD"];

    Git::in_folder(folder).text(&arguments).ok()
}
