//! Tells which lines of a log are errors.

use super::level::{self, Level};
use crate::text::Pattern;

/// How a summary says that nothing failed. The group `next` is what follows that.
static NONE_FAILED: Pattern = Pattern::any_of(&[
    r"\b(no|without|found 0) (errors?|failures?|failed)\b",
    r"\b(no \w+|none|nothing) failed\b",
    r"(^|[,;:] +|\(|\b(with|and|passed) )0 (errors|failures|failed)($|[^:=\w])",
    r"\b(errors?|err|failures?|failed|fatal|critical)=(0|none|null|nil|false)\b",
    r"(\b(errors?|err|failures?|failed|fatal|critical)( count)?\s*([:=]?\s*0|:\s*(none|null|nil|false))\b\s*)+(?<next>$|[,;|)]|\w+[:=])",
]);

/// What shells, interpreters and HTTP clients print when something fails.
static ERROR_MESSAGE: Pattern = Pattern::any_of(&[
    // Exceptions, in Python and JavaScript, Java, Ruby, PHP and Rust.
    r"(?-i:(^\s*|[:\]]\s+|\d\s+)[\w.]*(Error|Exception)( \[\w+\])?(:|\s*$))",
    r"(?-i:\bException in thread )",
    r"(?-i::\d+:in .*\([A-Z][\w:]+\)\s*$)",
    r"(^\s*|[:\]]\s+|\bPHP )(fatal|parse) error:",
    r"panicked at",
    // A shell's own complaint, and its word of a child that died.
    r"\b(ba|da|k|z)?sh: (line )?\d+: [^ \d]",
    r"(?-i:(^|: +\d+ )(Killed|Aborted)( {2}| \(|$)|line \d+: +\d+ Killed )",
    r"segmentation fault|out of memory",
    // Tools and the system.
    r"\bcurl: \(\d+\)|\bnpm error \S",
    r"no such file|command not found|: not found\s*$|cannot find module|no module named",
    r"permission denied|no space left|connection refused|could not resolve host",
    r"\b(http|status|status code|error)[ :=]+(40[13]|429|5\d\d)\b",
    r"\b(401 unauthorized|403 forbidden)\b|\b[45]\d\d (client|server) error:",
    // A script's own words.
    r"(^\s*|[:\]]\s+|:\d\d\S*\s+)(failed to|unable to|could not|cannot|can't open) ",
    r"[a-z] (failed|unreachable)(: *[^0 ]| with |\s*$)",
    r"(?u-i:失败[:：] *[^0 ])",
    // An outcome or a count in capitals.
    r"(?-i:\b((ERROR|FATAL|CRITICAL)(:|=[1-9])|with ERROR\b))",
]);

/// A message that begins with `FAILED` or a cross, and goes on in words.
static MARKED_AS_FAILED: Pattern = Pattern::any_of(&[
    r"(^\s*|:\d\d\S*\s+)(?<message>((?-i:FAILED)|(?u-i:[❌✗✘✖]).*\bfailed) (?-i:[a-z]).*)",
]);

/// What shows a message to be a summary's count or heading.
static TALLY: Pattern = Pattern::any_of(&[r"\b(0|none)\b|:\s*(\d|$)"]);

/// The words that make a warning more than advice.
static FAILURE_WORDS: Pattern = Pattern::any_of(&[
    r"\b(fail(s|ed|ure|ing)?|error|exception|unreachable|refused|denied|unauthori[sz]ed|forbidden)\b",
    r"\b(timed out|not found|cannot|can't|couldn't|could not|unable to)\b",
    r"\b(does not exist|is missing|rejected|(invalid|incorrect|expired) (api.?key|token|credential))",
    r"(?u-i:失败|错误|异常|无法|超时|不存在)",
]);

/// Whether a line is an error by its level or, where that leaves it open, by its words.
pub fn tells_of_failure(line: &str) -> bool {
    let line = NONE_FAILED.replace_all(line, " $next");

    let Some(found) = level::find(&line) else {
        return ERROR_MESSAGE.is_in(&line) || is_marked_as_failed(&line);
    };

    // What follows an error is part of it, as in `ValueError: DEBUG is no mode`.
    if ERROR_MESSAGE.is_in(found.lead) {
        return true;
    }

    match found.level {
        Level::Routine => false,
        Level::Warning => ERROR_MESSAGE.is_in(found.message) || FAILURE_WORDS.is_in(found.message),
        Level::Error => true,
    }
}

fn is_marked_as_failed(line: &str) -> bool {
    let found = MARKED_AS_FAILED.find(line);
    let message = found.and_then(|found| found.group("message"));

    message.is_some_and(|message| !TALLY.is_in(message))
}
