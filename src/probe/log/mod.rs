//! Reads the lines of an agent's plain-text log for errors, and dates them.

mod clues;
mod failure;
mod level;
mod named_path;
mod rewrite;
mod stamp;
#[cfg(test)]
mod tests;
mod traceback;
mod wording;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use chrono::NaiveDateTime;

pub use self::rewrite::LogVersion;
use self::traceback::TracebackPlace;
use crate::config::Config;
use crate::model::{DatedLine, ErrorLine, Time, limits, words};
use crate::text::{self, Masker};

/// Of a longer line, only the start is searched.
const SEARCHED_BYTES: usize = 4 << 10;

/// How much of an error's line is kept.
const QUOTED_BYTES: usize = 400;

/// A job that has crashed writes no more lines than this after its error, an indented stack aside.
const MOST_LINES_AFTER_A_CRASH: usize = 2;

/// Collects the lines of one look at a log.
pub struct LogScan<'a> {
    /// Where the agent's relative paths begin.
    cwd: &'a Path,
    config: &'a Config,
    masker: &'a Masker,
    /// When the last line was written.
    written_at: Time,
    lines: Vec<ScannedLine>,
    traceback: TracebackPlace,
    /// The last line that had each wording.
    errors: BTreeMap<Arc<str>, String>,
}

struct ScannedLine {
    stamp: Option<NaiveDateTime>,
    /// The wording of its error, if it is one.
    wording: Option<Arc<str>>,
    is_indented: bool,
}

impl<'a> LogScan<'a> {
    pub fn new(cwd: &'a Path, config: &'a Config, masker: &'a Masker, written_at: Time) -> Self {
        Self {
            cwd,
            config,
            masker,
            written_at,
            lines: Vec::new(),
            traceback: TracebackPlace::Outside,
            errors: BTreeMap::new(),
        }
    }

    /// Takes the next line.
    pub fn add(&mut self, line: &str) {
        let line = text::plain(line);
        if line.trim().is_empty() {
            return;
        }

        self.traceback = self.traceback.of_next(start_of(&line));

        let mut wording = None;
        if self.traceback.is_at_exception() || failure::tells_of_failure(start_of(&line)) {
            let masked = self.masker.mask(&line);
            let message = stamp::without_leading(start_of(&masked));
            let key: Arc<str> = wording::of(&clues::without_file_name(message)).into();

            self.errors.insert(key.clone(), message.to_owned());
            wording = Some(key);
        }

        self.lines.push(ScannedLine {
            stamp: stamp::read(&line, self.written_at),
            wording,
            is_indented: line.starts_with(char::is_whitespace),
        });
    }

    /// Forgets the errors, unless the lines end in one. This is for text that has been read before,
    /// which may be a copy of the last run and not a new one.
    pub fn keep_errors_only_of_a_crash(&mut self) {
        let last_lines = self.lines.iter().rev();
        let after_error = last_lines.take_while(|line| line.wording.is_none());

        if after_error.filter(|line| !line.is_indented).count() > MOST_LINES_AFTER_A_CRASH {
            self.errors.clear();
        }
    }

    /// Returns the lines, dated.
    ///
    /// A line's own stamp tells only how long before the last it came. So the log's zone does not matter.
    pub fn finish(self) -> Vec<DatedLine> {
        let written_at = self.written_at;
        let errors = self.examine_errors();

        let mut stamps = self.lines.iter().filter_map(|line| line.stamp);
        let first_stamp = stamps.next();
        let last_stamp = stamps.next_back().or(first_stamp);

        let mut entries = Vec::new();
        let mut stamp = first_stamp;

        for line in &self.lines {
            stamp = line.stamp.or(stamp);

            let age = last_stamp.zip(stamp).map(|(last, own)| last - own);
            let at = written_at.checked_sub_signed(age.unwrap_or_default());
            let error = line.wording.as_ref().and_then(|it| errors.get(it));

            entries.push(DatedLine {
                at: at.map_or(written_at, |at| at.min(written_at)),
                error: error.cloned(),
            });
        }

        entries
    }

    fn examine_errors(&self) -> BTreeMap<Arc<str>, Arc<ErrorLine>> {
        let mut errors = BTreeMap::new();

        // Each missing path costs a few looks at the disk.
        let mut searches_left = limits::LOG_ERRORS;

        for (wording, line) in &self.errors {
            let mut error = ErrorLine {
                wording: wording.to_string(),
                line: words::line(line, QUOTED_BYTES),
                placeholder: clues::placeholder(line),
                ..ErrorLine::default()
            };

            if searches_left > 0
                && let Some(path) = named_path::missing_in(line)
            {
                searches_left -= 1;
                clues::add_missing_path(&mut error, path, self.cwd, self.config);
            }

            errors.insert(wording.clone(), Arc::new(error));
        }

        errors
    }
}

fn start_of(line: &str) -> &str {
    &line[..line.floor_char_boundary(SEARCHED_BYTES)]
}
