//! Finds the level that a logger gave a line. A word of the message is none.

use crate::text::Pattern;

/// A level's name, as loggers write it before the message.
static LEVEL_WORD: Pattern = Pattern::any_of(&[
    r"(?-i:\b(?<capitals>TRACE|DEBUG|DBG|INFO|INF|NOTICE|WARN|WARNING|WRN|ERROR|ERRO|ERR|SEVERE|CRIT|CRITICAL|FATAL|FATA|FTL|PANIC|EMERG|EMERGENCY)\b)",
    r"([\[<|]| - ) *(?<set_off>trace|debug|info|information|notice|warn|warning|error|crit|critical|fatal|emerg) *([\]>|]| - )",
    r"\d:\d\d:\d\d\S*\s+(?<stamped>debug|info|warn|warning|error|fatal)\s",
    r"(^\s*|[:\]]\s+|\d\s+)(?<labelled>debug|info|warn|warning|error|fatal|panic):",
    r"(?-i:^(?<initial>[IWEF])\d{4} )",
]);

/// The names of the groups in [`LEVEL_WORD`].
const WORD_GROUPS: [&str; 5] = ["capitals", "set_off", "stamped", "labelled", "initial"];

/// A field of JSON or logfmt. Any other field's string is matched whole, so that it is passed over.
static LEVEL_FIELD: Pattern = Pattern::any_of(&[
    r#"(\blevel(_?name)?|\blvl|"log_?level)["']?\s*[=:]\s*(\{[^}]*"name":\s*)?["']?(?<level>\w+)["']?"#,
    r#"\bseverity["']?\s*[=:]\s*["']?(?<severity>\w+)["']?"#,
    r#"\w["']?[=:]\s*["']?(?-i:(?<capitals>[A-Z]{3,}))(["']|\s|$)"#,
    r#"[=:]\s*"(\\.|[^"\\])*""#,
]);

/// The names of the groups in [`LEVEL_FIELD`]. Beside an earlier one, a later is of something else.
const FIELD_GROUPS: [&str; 3] = ["level", "severity", "capitals"];

/// The end of a text that runs on into the next word. A bare word or two may be a host and a program.
static RUNS_ON: Pattern = Pattern::any_of(&[
    r"(?-i:(^| )[A-Z]?[a-z]+,?( [a-z]+,?){2} [\[<(]?$)",
    r#"(?-i:(^|[ "])(an|the|any|no|not|for|of|in|to|with|and|or|is|was) [\[<(]?$)"#,
    r"[/=]$",
]);

/// The end of a text that a level follows: the first column of CSV, or a thread's name in brackets.
static LEADS_TO_LEVEL: Pattern = Pattern::any_of(&[r#"^"[^"]*","$"#, r"\[[\w -]+/$"]);

const QUOTES: [char; 3] = ['\'', '"', '`'];

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Routine,
    Warning,
    Error,
}

/// A line, parted at its level.
pub struct LevelledLine<'a> {
    /// What stands before the level, or before the fields of which it is one.
    pub lead: &'a str,
    pub level: Level,
    pub message: &'a str,
}

/// Returns the level before a line's fields, or else the one that is a field, or else one among them.
pub fn find(line: &str) -> Option<LevelledLine<'_>> {
    let fields_start = line.find(['{', '=']).unwrap_or(line.len());

    match as_word(line) {
        Some(found) if found.lead.len() < fields_start => Some(found),
        among_fields => as_field(line, fields_start).or(among_fields),
    }
}

/// Whether a text has the level `INFO` or below.
pub fn is_routine(text: &str) -> bool {
    find(text).is_some_and(|found| found.level == Level::Routine)
}

fn as_word(line: &str) -> Option<LevelledLine<'_>> {
    LEVEL_WORD.find_all(line).find_map(|found| {
        let word = WORD_GROUPS.iter().find_map(|name| found.range_of(name))?;
        let lead = &line[..word.start];
        let message = &line[word.end..];
        let level = named(&line[word])?;

        // It names a variable or a count.
        if message.starts_with('=') {
            return None;
        }

        // Messages often mention an error, and seldom a routine level.
        if level != Level::Routine && is_mention(lead, message) {
            return None;
        }

        Some(LevelledLine {
            lead,
            level,
            message,
        })
    })
}

/// Whether the word between two texts is quoted, or in mid-sentence.
fn is_mention(before: &str, after: &str) -> bool {
    !LEADS_TO_LEVEL.is_in(before) && (RUNS_ON.is_in(before) || after.starts_with(QUOTES))
}

fn as_field(line: &str, fields_start: usize) -> Option<LevelledLine<'_>> {
    let level_in = |group: &str| {
        LEVEL_FIELD.find_all(line).find_map(|found| {
            let level = named(found.group(group)?)?;
            if level != Level::Routine && RUNS_ON.is_in(found.before()) {
                return None;
            }

            Some(level)
        })
    };

    Some(LevelledLine {
        lead: &line[..fields_start],
        level: FIELD_GROUPS.into_iter().find_map(level_in)?,
        message: line,
    })
}

/// The numbers are those of pino and bunyan, and the initials those of glog.
fn named(word: &str) -> Option<Level> {
    match word.to_ascii_lowercase().as_str() {
        "trace" | "debug" | "dbg" | "info" | "information" | "inf" | "notice" | "i" | "10"
        | "20" | "30" => Some(Level::Routine),
        "warn" | "warning" | "wrn" | "w" | "40" => Some(Level::Warning),
        "error" | "erro" | "err" | "severe" | "crit" | "critical" | "fatal" | "fata" | "ftl"
        | "panic" | "emerg" | "emergency" | "e" | "f" | "50" | "60" => Some(Level::Error),
        _ => None,
    }
}
