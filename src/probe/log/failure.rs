//! Tells which lines of a log are errors, and which of those are the same error.

use crate::text::Pattern;

/// How much of an error's wording is compared.
const WORDING_BYTES: usize = 300;

/// A line's level, as loggers write it. The first one in the line counts.
static LEVEL: Pattern = Pattern::any_of(&[
    r#"\b(level|lvl|levelname|severity)["']?\s*[=:]\s*["']?(?<field>\w+)"#,
    r"(?-i:\b(?<capitals>TRACE|DEBUG|DBG|INFO|INF|NOTICE|WARN|WARNING|WRN|ERROR|ERR|SEVERE|CRIT|CRITICAL|FATAL|PANIC)\b)",
    r"([\[<|\t]| - ) *(?<set_off>trace|debug|info|information|notice|warn|warning|error|crit|critical|fatal) *([\]>|\t]| - )",
    r"\d:\d\d:\d\d\S*\s+(?<stamped>debug|info|warn|warning|error|fatal)\s",
    r"(^\s*|[:\]]\s+|\d\s+)(?<labelled>debug|info|warn|warning|error|fatal|panic):",
    r"(?-i:^(?<initial>[IWEF])\d{4} )",
]);

/// The names of the groups in [`LEVEL`].
const LEVEL_GROUPS: [&str; 6] = [
    "field", "capitals", "set_off", "stamped", "labelled", "initial",
];

/// What follows a level's name where a summary says that there was none, as in `ERROR: 0`.
static NONE_COUNTED: Pattern =
    Pattern::any_of(&[r"^(count)?\s*[:=]?\s*(0|none|null|nil|false)\s*($|[,;|)]|\s\w+[:=])"]);

/// What shells, interpreters and HTTP clients print when something fails.
static ERROR_MESSAGE: Pattern = Pattern::any_of(&[
    r"(?-i:(^\s*|[:\]]\s+|\d\s+)[\w.]*(Error|Exception)(:|\s*$))",
    r"no such file|command not found|: not found\s*$|cannot find module|no module named",
    r"permission denied|no space left|connection refused|could not resolve host",
    r"panicked at|segmentation fault|out of memory",
    r"\b(http|status|status code|error)[ :=]+(40[13]|429|5\d\d)\b",
    r"\b(401 unauthorized|403 forbidden)\b",
    r"(^\s*|[:\]]\s+|:\d\d\S*\s+)(failed to|unable to|could not|cannot|can't open) ",
    r"[a-z] (failed|unreachable)(: *[^0 ]| with |\s*$)",
    r"(?u-i:失败[:：] *[^0 ])",
]);

/// The words that make a warning more than advice.
static FAILURE_WORDS: Pattern = Pattern::any_of(&[
    r"\b(fail(s|ed|ure|ing)?|error|exception|unreachable|refused|denied|unauthori[sz]ed|forbidden)\b",
    r"\b(timed out|not found|cannot|can't|couldn't|could not|unable to)\b",
    r"\b(does not exist|is missing|rejected|(invalid|incorrect|expired) (api.?key|token|credential))",
    r"(?u-i:失败|错误|异常|无法|超时|不存在)",
]);

/// The names of months and days, which a stamp may have.
static CALENDAR_WORD: Pattern = Pattern::any_of(&[
    r"^(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun|am|pm)$",
]);

enum Level {
    Routine,
    Warning,
    Error,
}

/// Whether a line is an error by its level or, where that leaves it open, by its words.
pub fn tells_of_failure(line: &str) -> bool {
    match level_of(line) {
        Some(Level::Routine) => false,
        Some(Level::Error) => true,
        Some(Level::Warning) => ERROR_MESSAGE.is_in(line) || FAILURE_WORDS.is_in(line),
        None => ERROR_MESSAGE.is_in(line),
    }
}

fn level_of(line: &str) -> Option<Level> {
    let found = LEVEL.find(line)?;
    let word = LEVEL_GROUPS.iter().find_map(|name| found.group(name))?;

    if NONE_COUNTED.is_in(found.rest()) {
        return Some(Level::Routine);
    }

    // The numbers are those of pino and bunyan, and the initials those of glog.
    match word.to_ascii_lowercase().as_str() {
        "trace" | "debug" | "dbg" | "info" | "information" | "inf" | "notice" | "i" | "10"
        | "20" | "30" => Some(Level::Routine),
        "warn" | "warning" | "wrn" | "w" | "40" => Some(Level::Warning),
        "error" | "err" | "severe" | "crit" | "critical" | "fatal" | "panic" | "e" | "f" | "50"
        | "60" => Some(Level::Error),
        _ => None,
    }
}

/// Returns a line's words, less those that differ each time: numbers, ids and dates.
pub fn wording(line: &str) -> String {
    let mut wording = String::new();

    for piece in line.split_inclusive(|it: char| !it.is_ascii_alphanumeric()) {
        let word = piece.trim_end_matches(|it: char| !it.is_ascii_alphanumeric());
        let is_steady =
            !word.contains(|it: char| it.is_ascii_digit()) && !CALENDAR_WORD.is_in(word);

        if is_steady && !is_hexadecimal(word) {
            wording.push_str(word);
        }

        // A script without spaces has all of its letters here.
        wording.extend(piece[word.len()..].chars().filter(|it| it.is_alphabetic()));

        if wording.len() >= WORDING_BYTES {
            break;
        }
    }

    wording
}

/// Part of an id may happen to have no digit.
fn is_hexadecimal(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_hexdigit())
}
