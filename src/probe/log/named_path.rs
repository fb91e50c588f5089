//! Finds the path that an error says is missing.
//!
//! It stands right beside the complaint. Any other is the logger's name, or its source file.

use std::path::Path;

use crate::text::Pattern;

/// A bare "not found" is left out, since it is said of pages and rows too.
static MISSING_FILE: Pattern = Pattern::any_of(&[
    r"no such file|enoent|file ?not ?found|command not found|: not found\s*$|can't cd to",
    r"(can't|cannot|could not|unable to) (open|stat)|cannot find (module|the path|the file)",
    r"\b(file|path|script|directory|folder)\b.*\b(does not exist|not found|is missing)",
    r"(?u-i:文件不存在|找不到文件|没有那个文件)",
]);

/// The words of such an error that the path stands beside.
static COMPLAINT: Pattern = Pattern::any_of(&[
    r"no such file( or directory)?|enoent|file ?not ?found(error|exception| at)?|can't cd to",
    r"(can't|cannot|could not|unable to) (open|stat)|cannot find (module|the path|the file)( specified)?",
    r"does not exist|(was )?not found( at)?|is missing",
    r"(?u-i:文件不存在|找不到文件|没有那个文件(或目录)?)",
]);

/// The path that a text begins with. One in quotes may have spaces.
static PATH_AT_START: Pattern = Pattern::any_of(&[
    r#"(?u-i:^([:,]? +|：)([a-z]+:? ){0,3}\\?['"`‘](?<quoted>[^'"`’\\:]+)\\?['"`’])"#,
    r#"(?u-i:^(:? +|：)(([a-z]+ )?(file|script|directory|folder):? )?(?<bare>[^ '"`‘’:;,()\[\]=\\：，]+)(?<other>:[0-9]|=)?)"#,
]);

/// The path that a text ends with, but for punctuation and an error's number.
static PATH_AT_END: Pattern = Pattern::any_of(&[
    r#"(?u-i:(^|[ (=])\\?['"`‘](?<quoted>[^'"`’\\:]+)\\?['"`’]:? (\(|\[Errno 2\] )?$)"#,
    r#"(?u-i:(?<bare>[^ '"`‘’:;,()\[\]=\\：，]+):? (\(|\[Errno 2\] )?$)"#,
]);

/// What a file's name follows: a verb, a program or a line's number. A logger's follows a level or a stamp.
static BEFORE_A_FILE_NAME: Pattern = Pattern::any_of(&[r"(?-i:([a-z]:?|\d:) $)"]);

/// The program that a shell could not find.
static MISSING_PROGRAM: Pattern = Pattern::any_of(&[
    r"command not found: (?<after>\S+)",
    r"(?<before>[^\s:]+): command not found\s*$",
    r"(sh|\d): (?<numbered>[^\s:]+): not found\s*$",
]);

/// The names of the groups in [`MISSING_PROGRAM`].
const PROGRAM_GROUPS: [&str; 3] = ["after", "before", "numbered"];

/// Returns the path or program that a line says is missing.
pub fn missing_in(line: &str) -> Option<&str> {
    if !MISSING_FILE.is_in(line) {
        return None;
    }
    if let Some(found) = MISSING_PROGRAM.find(line) {
        return PROGRAM_GROUPS.iter().find_map(|name| found.group(name));
    }

    let complaints = || COMPLAINT.find_all(line);

    complaints()
        .find_map(|complaint| path_at_start(complaint.rest()))
        .or_else(|| complaints().find_map(|complaint| path_at_end(complaint.before())))
}

fn path_at_start(text: &str) -> Option<&str> {
    let found = PATH_AT_START.find(text)?;

    // It is a place in the source, or the name of a field.
    if found.group("other").is_some() {
        return None;
    }

    as_path(found.group("quoted").or(found.group("bare"))?)
}

fn path_at_end(text: &str) -> Option<&str> {
    let found = PATH_AT_END.find(text)?;
    let Some(bare) = found.group("bare") else {
        return as_path(found.group("quoted")?);
    };

    if bare.contains('/') || BEFORE_A_FILE_NAME.is_in(found.before()) {
        as_path(bare)
    } else {
        None
    }
}

/// Returns a word less its full stop, if it looks like a path.
fn as_path(word: &str) -> Option<&str> {
    let word = word.trim_end_matches('.');

    let extension = Path::new(word).extension().and_then(|it| it.to_str());
    let has_extension = extension.is_some_and(|it| it.starts_with(char::is_alphabetic));
    let is_path = word.contains(char::is_alphabetic) && (word.contains('/') || has_extension);

    // The colon of a URL has parted it from its scheme.
    if is_path && !word.starts_with("//") {
        Some(word)
    } else {
        None
    }
}
