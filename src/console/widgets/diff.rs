//! Reads a unified diff into numbered lines. Whatever it does not understand is kept as it is.

use std::ops::Range;

/// One line of a diff.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DiffLine<'a> {
    pub kind: DiffLineKind,
    /// Its place in the new file, or for a removed line in the old one.
    pub number: Option<u64>,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DiffLineKind {
    Added,
    Removed,
    Context,
    /// Stands for unchanged lines that are left out.
    Gap,
    /// The path of the file that the next lines are of.
    File(DiffedChange),
    /// A remark, or the header of a file that moves.
    Other,
}

/// What becomes of a file as a whole.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DiffedChange {
    Edited,
    Created,
    Deleted,
}

/// What a header names in place of a file that does not exist.
const NO_FILE: &str = "/dev/null";

pub const BLANK: DiffLine<'static> = DiffLine::unnumbered(DiffLineKind::Other, "");
const GAP: DiffLine<'static> = DiffLine::unnumbered(DiffLineKind::Gap, "");

impl<'a> DiffLine<'a> {
    const fn unnumbered(kind: DiffLineKind, text: &'a str) -> Self {
        Self {
            kind,
            number: None,
            text,
        }
    }

    pub fn is_header(&self) -> bool {
        matches!(self.kind, DiffLineKind::File(_))
    }

    fn is_change(&self) -> bool {
        matches!(self.kind, DiffLineKind::Added | DiffLineKind::Removed)
    }
}

/// Returns the lines of a diff.
pub fn read(unified: &str) -> Vec<DiffLine<'_>> {
    let mut lines: Vec<DiffLine<'_>> = Vec::new();
    let mut hunk = Hunk::default();

    for text in unified.split_terminator('\n') {
        if let Some(next) = Hunk::begun_by(text) {
            hunk = next;

            if lines.last().is_some_and(|line| line.number.is_some()) {
                lines.push(GAP);
            }
        } else if let Some(line) = hunk.take(text) {
            lines.push(line);
        } else if let Some(last) = lines.last_mut()
            && let Some(file) = read_header(*last, text)
        {
            *last = file;
        } else {
            lines.push(read_unplaced(text));
        }
    }

    lines
}

/// Leaves out the header of a diff that edits one file, for a place that has named it.
pub fn without_only_header(mut lines: Vec<DiffLine<'_>>) -> Vec<DiffLine<'_>> {
    if let Some((first, rest)) = lines.split_first()
        && first.kind == DiffLineKind::File(DiffedChange::Edited)
        && !rest.iter().any(DiffLine::is_header)
    {
        lines.remove(0);
    }

    lines
}

/// Returns the lines with only the numbered context that touches a change.
pub fn with_least_context<'a>(lines: &[DiffLine<'a>]) -> Vec<DiffLine<'a>> {
    let mut kept: Vec<DiffLine<'a>> = Vec::new();
    let mut has_skipped = false;

    for (place, line) in lines.iter().enumerate() {
        let neighbours = &lines[place.saturating_sub(1)..lines.len().min(place + 2)];
        let is_context = line.kind == DiffLineKind::Context && line.number.is_some();

        if line.kind == DiffLineKind::Gap
            || (is_context && !neighbours.iter().any(DiffLine::is_change))
        {
            has_skipped = true;
            continue;
        }

        let follows_numbered = kept.last().is_some_and(|last| last.number.is_some());
        if has_skipped && follows_numbered && line.number.is_some() {
            kept.push(GAP);
        }

        has_skipped = false;
        kept.push(*line);
    }

    kept
}

/// Reads the two lines that name a file as one, unless they name two files.
fn read_header<'a>(first: DiffLine<'a>, second: &'a str) -> Option<DiffLine<'a>> {
    if first.kind != DiffLineKind::Other {
        return None;
    }

    let old = first.text.strip_prefix("--- ")?;
    let new = second.strip_prefix("+++ ")?;

    let (change, path) = if old == NO_FILE {
        (DiffedChange::Created, new)
    } else if new == NO_FILE {
        (DiffedChange::Deleted, old)
    } else if old == new
        || old
            .strip_prefix("a/")
            .is_some_and(|it| new.strip_prefix("b/") == Some(it))
    {
        (DiffedChange::Edited, new)
    } else {
        return None;
    };

    Some(DiffLine::unnumbered(DiffLineKind::File(change), path))
}

/// Reads a line that is in no numbered hunk.
fn read_unplaced(text: &str) -> DiffLine<'_> {
    let is_header = text.starts_with("--- ") || text.starts_with("+++ ");

    match split_sign(text) {
        Some(line) if !is_header => line,
        Some(_) | None => DiffLine::unnumbered(DiffLineKind::Other, text),
    }
}

fn split_sign(text: &str) -> Option<DiffLine<'_>> {
    let kind = match text.chars().next()? {
        '+' => DiffLineKind::Added,
        '-' => DiffLineKind::Removed,
        ' ' => DiffLineKind::Context,
        _ => return None,
    };

    Some(DiffLine::unnumbered(kind, &text[1..]))
}

/// The line numbers that a hunk has still to give out, in each file.
#[derive(Default)]
struct Hunk {
    old: Range<u64>,
    new: Range<u64>,
}

impl Hunk {
    /// Reads a head such as `@@ -41,3 +41,4 @@`.
    fn begun_by(text: &str) -> Option<Self> {
        let (ranges, _) = text.strip_prefix("@@ -")?.split_once(" @@")?;
        let (old, new) = ranges.split_once(" +")?;

        Some(Self {
            old: read_range(old)?,
            new: read_range(new)?,
        })
    }

    /// Numbers a line, if it belongs to this hunk.
    fn take<'a>(&mut self, text: &'a str) -> Option<DiffLine<'a>> {
        let line = split_sign(text)?;

        if line.kind == DiffLineKind::Context {
            self.old.next();
        }

        let number = if line.kind == DiffLineKind::Removed {
            self.old.next()?
        } else {
            self.new.next()?
        };

        Some(DiffLine {
            number: Some(number),
            ..line
        })
    }
}

fn read_range(text: &str) -> Option<Range<u64>> {
    let (start, length) = text.split_once(',').unwrap_or((text, "1"));
    let start: u64 = start.parse().ok()?;

    Some(start..start.checked_add(length.parse().ok()?)?)
}
