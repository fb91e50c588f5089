//! Searches an error for a path that is missing, and for a credential that is a stand-in.

use std::iter;
use std::path::Path;

use crate::config::Config;
use crate::model::{ErrorLine, words};
use crate::probe::misplaced::{misplaced, misplaced_nearby};
use crate::text::{self, Pattern};

/// How much of a path or a stand-in is quoted.
const QUOTED_BYTES: usize = 300;

/// A bare "not found" is left out, since it is said of pages and rows too.
static MISSING_FILE: Pattern = Pattern::any_of(&[
    r"no such file|enoent|file ?not ?found|command not found|: not found\s*$",
    r"(can't|cannot|could not|unable to) (open|stat)|cannot find (module|the path|the file)",
    r"\b(file|path|script|directory|folder)\b.*\b(does not exist|not found|is missing)",
    r"(?u-i:文件不存在|找不到文件|没有那个文件)",
]);

/// A path in quotes, which may then have spaces.
static QUOTED_PATH: Pattern =
    Pattern::any_of(&[r#"(?u-i:(^|[ (=:\[\\])['"`‘](?<path>[^'"`’\\:]+)\\?['"`’])"#]);

/// The program that a shell could not find.
static MISSING_PROGRAM: Pattern = Pattern::any_of(&[
    r"command not found: (?<after>\S+)",
    r"(?<before>[^\s:]+): (command )?not found\s*$",
]);

/// The punctuation that messages put around a word.
const DELIMITERS: &str = "'\"`‘’:;,()[]=\\：，";

static REFUSAL: Pattern = Pattern::any_of(&[
    r"\b40[13]\b|unauthori[sz]ed|forbidden|authenticat|invalid|incorrect|denied|rejected|refused",
    r"\b(check|login|auth|request) failed|unreachable",
    r"(?u-i:认证|鉴权|未授权|无效)",
]);

/// The name of a credential, and then its value.
static CREDENTIAL: Pattern = Pattern::any_of(&[
    r#"(token|secret|password|passwd|credential|bearer|(api|access)[ _-]?key)( provided| is| was)?["']?[ :=]+["']?(bearer )?(?<value>[^\s"',;&)]+)"#,
]);

/// What a logger writes in place of a real credential, and words that only go on with the sentence.
static NO_VALUE: Pattern =
    Pattern::any_of(&[r"\*\*\*|redacted|masked|^(token|secret|password)$|^[a-z]*\.\.\.$"]);

pub fn says_path_is_missing(line: &str) -> bool {
    MISSING_FILE.is_in(line)
}

/// Gives an error the path that its `line` misses, and the folder that has that path if one does.
pub fn add_missing_path(error: &mut ErrorLine, line: &str, cwd: &Path, config: &Config) {
    let Some(path) = path_in(line) else {
        return;
    };
    if cwd.join(path).exists() {
        return;
    }

    let elsewhere = misplaced(iter::once(line), cwd, config)
        .or_else(|| misplaced_nearby(iter::once(line), cwd));

    error.missing_path = Some(words::clip(path, QUOTED_BYTES));
    error.found_in = elsewhere.map(|it| it.found_in);
}

/// Returns a line less the name of the file that it misses in a relative folder. A step that runs
/// in the wrong place misses another file each time.
pub fn without_file_name(line: &str) -> String {
    if says_path_is_missing(line)
        && let Some(path) = path_in(line)
        && let Some((folder, _)) = path.rsplit_once('/')
        && Path::new(path).is_relative()
    {
        return line.replace(path, folder);
    }

    line.to_owned()
}

/// Returns the last path in a line. The logger's name and the source file's come before the error.
fn path_in(line: &str) -> Option<&str> {
    if let Some(found) = MISSING_PROGRAM.find(line) {
        return found.group("after").or(found.group("before"));
    }

    last_quoted_path(line).or_else(|| {
        let words = line.rsplit(|it: char| it.is_whitespace() || DELIMITERS.contains(it));
        let path = words
            .map(|word| word.trim_end_matches('.'))
            .find(|word| looks_like_path(word))?;

        // The colon of a URL has parted it from its scheme.
        if path.starts_with("//") {
            None
        } else {
            Some(path)
        }
    })
}

fn last_quoted_path(line: &str) -> Option<&str> {
    let mut last = None;
    let mut rest = line;

    while let Some(found) = QUOTED_PATH.find(rest) {
        let quoted = found.group("path")?;
        if looks_like_path(quoted) && !says_path_is_missing(quoted) {
            last = Some(quoted);
        }

        rest = found.rest();
    }

    last
}

fn looks_like_path(word: &str) -> bool {
    let extension = Path::new(word).extension().and_then(|it| it.to_str());
    let has_extension = extension.is_some_and(|it| it.starts_with(char::is_alphabetic));

    word.contains(char::is_alphabetic) && (word.contains('/') || has_extension)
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
