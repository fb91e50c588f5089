//! Searches an error for a path that is missing, and for a credential.

use std::iter;
use std::path::Path;

use super::named_path;
use crate::config::Config;
use crate::model::{ErrorLine, words};
use crate::probe::misplaced::{misplaced, misplaced_nearby};
use crate::text::{self, Pattern};

/// How much of a path or a stand-in is quoted.
const QUOTED_BYTES: usize = 300;

static REFUSAL: Pattern = Pattern::any_of(&[
    r"\b40[13]\b|unauthori[sz]ed|forbidden|authenticat|invalid|incorrect|denied|rejected|refused",
    r"\b(check|login|auth|request) failed|unreachable",
    r"(?u-i:认证|鉴权|未授权|无效)",
]);

/// The name of a credential, and then its value.
static CREDENTIAL: Pattern = Pattern::any_of(&[
    r#"(token|secret|password|passwd|credential|bearer|(api|access)[ _-]?key|[?&]key)( provided| is| was)?["']?[ :=]+["']?(bearer )?(?<value>[^\s"',;&)]+)"#,
]);

/// What a logger writes in place of a real credential, and words that only go on with the sentence.
static NO_VALUE: Pattern =
    Pattern::any_of(&[r"\*\*\*|redacted|masked|^(token|secret|password)$|^[a-z]*\.\.\.$"]);

/// Gives an error the `path` that it misses, and the folder that has that path if one does.
pub fn add_missing_path(error: &mut ErrorLine, path: &str, cwd: &Path, config: &Config) {
    if cwd.join(path).exists() {
        return;
    }

    // The line may also name the script that complains.
    let complaint = format!("no such file: '{path}'");
    let elsewhere = misplaced(iter::once(complaint.as_str()), cwd, config)
        .or_else(|| misplaced_nearby(iter::once(complaint.as_str()), cwd));

    error.missing_path = Some(words::clip(path, QUOTED_BYTES));
    error.found_in = elsewhere.map(|it| it.found_in);
}

/// Returns a line less the name of the file that it misses, if the folder is relative or is gone.
/// A step that looks in the wrong place misses another file each time.
pub fn without_file_name(line: &str) -> String {
    if let Some(path) = named_path::missing_in(line)
        && let Some(folder) = Path::new(path).parent()
        && !folder.as_os_str().is_empty()
        && (folder.is_relative() || !folder.exists())
    {
        return line.replace(path, &folder.to_string_lossy());
    }

    line.to_owned()
}

/// Returns the stand-in that a line quotes as a credential that was refused.
pub fn placeholder(line: &str) -> Option<String> {
    if !REFUSAL.is_in(line) {
        return None;
    }

    let mut rest = line;
    while let Some(found) = CREDENTIAL.find(rest) {
        let value = found.group("value")?;
        let value = without_full_stop(value);

        if text::is_placeholder(value) && !NO_VALUE.is_in(value) {
            return Some(words::clip(value, QUOTED_BYTES));
        }

        rest = found.rest();
    }

    None
}

fn without_full_stop(word: &str) -> &str {
    match word.strip_suffix('.') {
        Some(rest) if !rest.ends_with('.') => rest,
        Some(_) | None => word,
    }
}
