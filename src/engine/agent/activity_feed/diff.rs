//! The diff of a call in a feed.

/// Of a longer diff, the feed keeps the lines that fit in this.
const DIFF_BYTES: usize = 32 << 10;

const OLD_FILE: &str = "--- ";
const NEW_FILE: &str = "+++ ";

/// The start of a unified diff, and the size of all of it.
pub struct FeedDiff {
    pub text: String,
    pub lines_added: usize,
    pub lines_removed: usize,
    pub paths: Vec<String>,
}

impl FeedDiff {
    /// Reads a text, if it is a unified diff.
    pub fn of(text: &str) -> Option<Self> {
        if !is_diff(text) {
            return None;
        }

        let mut diff = Self {
            text: start_of(text),
            lines_added: 0,
            lines_removed: 0,
            paths: Vec::new(),
        };

        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            if line.starts_with(OLD_FILE)
                && let Some(header) = lines.next_if(|next| next.starts_with(NEW_FILE))
            {
                diff.paths.push(header[NEW_FILE.len()..].to_owned());
            } else if line.starts_with('+') {
                diff.lines_added += 1;
            } else if line.starts_with('-') {
                diff.lines_removed += 1;
            }
        }

        Some(diff)
    }
}

pub fn is_diff(text: &str) -> bool {
    text.starts_with(OLD_FILE)
}

fn start_of(diff: &str) -> String {
    if diff.len() <= DIFF_BYTES {
        return diff.to_owned();
    }

    let fitting = &diff[..diff.floor_char_boundary(DIFF_BYTES)];
    let whole_lines = fitting
        .rsplit_once('\n')
        .map_or(fitting, |(lines, _)| lines);

    format!("{whole_lines}\n…\n")
}
