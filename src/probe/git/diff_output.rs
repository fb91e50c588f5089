//! Reads what `git diff-tree --stdin --raw -z` prints, with or without a `-U0` patch, in bounded memory.
//!
//! Paths come from the raw records, where they are not quoted. The patch's sections follow in the same order. With no
//! context every line of content begins with `+` or `-`, so none can pass for a header.

use std::io::{self, BufRead, Read};

use super::patch::{BlobId, ChangedText, FileChangeKind, FilePatch};

/// A line that git echoes, as it names no object. One after each pair of trees marks the end of their diff.
pub const END_MARK: &str = "#\n";

pub const MOST_FILES: usize = 5_000;
/// The most text kept of what one file added, and again of what it removed.
pub const MOST_FILE_TEXT: usize = 256 << 10;
pub const MOST_PATCH_TEXT: usize = 4 << 20;
const MOST_PATH: usize = 4 << 10;
const MOST_RECORD: usize = 256;

pub const SUBMODULE_MODE: &str = "160000";

/// A changed file, with what git needs to be asked about it again.
pub struct DiffEntry {
    pub file: FilePatch,
    /// Its one path, or a rename's two, byte for byte.
    pub raw_paths: Vec<Vec<u8>>,
    pub is_submodule: bool,
    /// A file that became a link, or the reverse, has two sections in a patch.
    sections: usize,
}

/// The diff of one pair of trees.
#[derive(Default)]
pub struct TreeDiff {
    pub entries: Vec<DiffEntry>,
    pub unlisted_files: u64,
}

/// Reads the next diff. Returns `None` if git could not read those trees, or stopped before the diff's end.
pub fn read_diff(output: &mut impl BufRead) -> io::Result<Option<TreeDiff>> {
    let mut line = Vec::new();
    let has_heading = read_field(output, b'\n', MOST_RECORD, &mut line)? && !is_end_mark(&line);
    if !has_heading {
        return Ok(None);
    }

    let mut diff = TreeDiff::default();
    while output.fill_buf()?.starts_with(b":") {
        let Some(entry) = read_entry(output)? else {
            return Ok(None);
        };

        if diff.entries.len() < MOST_FILES {
            diff.entries.push(entry);
        } else {
            diff.unlisted_files += 1;
        }
    }

    if output.fill_buf()?.starts_with(b"\0") {
        output.consume(1);
    }

    let mut text = TextReader::new(&mut diff.entries);
    while read_field(output, b'\n', MOST_FILE_TEXT, &mut line)? {
        if is_end_mark(&line) {
            return Ok(Some(diff));
        }

        text.take_line(&line);
    }

    Ok(None)
}

/// Reads past the next `end`, and keeps at most `most` of the bytes before it. Returns whether there was any to read.
pub fn read_field(
    output: &mut impl BufRead,
    end: u8,
    most: usize,
    field: &mut Vec<u8>,
) -> io::Result<bool> {
    field.clear();

    let bytes = output.take(most as u64).read_until(end, field)?;
    if field.last() == Some(&end) {
        field.pop();
    } else {
        output.skip_until(end)?;
    }

    Ok(bytes > 0)
}

fn is_end_mark(line: &[u8]) -> bool {
    END_MARK.as_bytes().strip_suffix(b"\n") == Some(line)
}

/// Reads `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, and the one or two paths after it.
fn read_entry(output: &mut impl BufRead) -> io::Result<Option<DiffEntry>> {
    let mut record = Vec::new();
    read_field(output, 0, MOST_RECORD, &mut record)?;

    let record = String::from_utf8_lossy(&record);
    let words: Vec<&str> = record.trim_start_matches(':').split(' ').collect();
    let [old_mode, new_mode, old_id, new_id, status] = words[..] else {
        return Ok(None);
    };

    let kind = match status.chars().next() {
        Some('A') => FileChangeKind::Added,
        Some('D') => FileChangeKind::Deleted,
        Some('R') => FileChangeKind::Renamed,
        _ => FileChangeKind::Modified,
    };

    let mut raw_paths = vec![read_path(output)?];
    if kind == FileChangeKind::Renamed {
        raw_paths.push(read_path(output)?);
    }

    let mut names = raw_paths
        .iter()
        .map(|path| String::from_utf8_lossy(path).into_owned());
    let file = FilePatch {
        path: names.next_back().unwrap_or_default(),
        old_path: names.next(),
        kind,
        old_blob: blob(old_id),
        new_blob: blob(new_id),
        text: None,
        lines_added: 0,
        lines_removed: 0,
    };

    Ok(Some(DiffEntry {
        file,
        raw_paths,
        is_submodule: [old_mode, new_mode].contains(&SUBMODULE_MODE),
        sections: if status == "T" { 2 } else { 1 },
    }))
}

fn read_path(output: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut path = Vec::new();
    read_field(output, 0, MOST_PATH, &mut path)?;

    Ok(path)
}

/// An id of zeros means that the file is not on that side.
fn blob(id: &str) -> Option<BlobId> {
    if id.trim_start_matches('0').is_empty() {
        return None;
    }

    Some(BlobId::new(id))
}

/// Gives each line of a patch to the file that it belongs to.
struct TextReader<'a> {
    later: std::slice::IterMut<'a, DiffEntry>,
    current: Option<&'a mut FilePatch>,
    /// How many more sections belong to the current file.
    sections_left: usize,
    /// Before a section's first hunk, `---` and `+++` begin headers.
    in_hunks: bool,
    room: usize,
}

impl<'a> TextReader<'a> {
    fn new(entries: &'a mut [DiffEntry]) -> Self {
        Self {
            later: entries.iter_mut(),
            current: None,
            sections_left: 0,
            in_hunks: false,
            room: MOST_PATCH_TEXT,
        }
    }

    fn take_line(&mut self, line: &[u8]) {
        match line {
            [sign @ (b'+' | b'-'), content @ ..] if self.in_hunks => {
                self.take_content(*sign, content);
            }
            [b'@', ..] => self.in_hunks = true,
            header if header.starts_with(b"diff --git ") => self.begin_section(),
            _ => {}
        }
    }

    fn begin_section(&mut self) {
        self.in_hunks = false;

        if self.sections_left > 0 {
            self.sections_left -= 1;
            return;
        }

        self.current = None;
        if let Some(entry) = self.later.next() {
            entry.file.text = Some(ChangedText::default());
            self.sections_left = entry.sections - 1;
            self.current = Some(&mut entry.file);
        }
    }

    fn take_content(&mut self, sign: u8, content: &[u8]) {
        let Some(file) = &mut self.current else {
            return;
        };
        let Some(text) = &mut file.text else {
            return;
        };

        // As for git, a zero byte makes a file binary.
        if content.contains(&0) {
            self.room += text.added.len() + text.removed.len();
            file.text = None;
            file.lines_added = 0;
            file.lines_removed = 0;
            return;
        }

        let kept = if sign == b'+' {
            file.lines_added += 1;
            &mut text.added
        } else {
            file.lines_removed += 1;
            &mut text.removed
        };

        let room = self.room.min(MOST_FILE_TEXT - kept.len());
        let Some(room_before_newline) = room.checked_sub(1) else {
            return;
        };

        let line = String::from_utf8_lossy(content.strip_suffix(b"\r").unwrap_or(content));
        let end = line.floor_char_boundary(room_before_newline);
        kept.push_str(&line[..end]);
        kept.push('\n');
        self.room -= end + 1;
    }
}
