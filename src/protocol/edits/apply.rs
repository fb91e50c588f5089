//! Works out what a file would hold after a change.

use std::ops::Range;

use crate::model::{Replacement, limits, packed};
use crate::protocol::json::Loose;

/// The most text that is searched for one edit: the file's length times its replacements.
const MOST_SEARCHED_BYTES: usize = 64 * limits::EDITED_FILE;
/// The most that a file may grow to. Replacing every letter with a page would fill memory.
const LONGEST_RESULT: usize = 2 * limits::EDITED_FILE;

/// Why a change cannot be placed in its file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditMisfit {
    NotFound,
    /// The old text occurs more than once, or two replacements overlap.
    Ambiguous,
    TooLarge,
}

/// Returns the file after each replacement has been made in the result of the one before.
pub fn in_turn(file: &str, replacements: &[Replacement]) -> Result<String, EditMisfit> {
    let mut text = file.to_owned();

    for replacement in replacements {
        check_effort(&text, replacements)?;

        text = at_once(&text, std::slice::from_ref(replacement))?;
    }

    Ok(text)
}

/// Returns the file after every replacement has been made in it as it is.
pub fn at_once(file: &str, replacements: &[Replacement]) -> Result<String, EditMisfit> {
    check_effort(file, replacements)?;

    let mut splices = Vec::new();
    for replacement in replacements {
        splices.extend(find(file, replacement)?);

        if splices.len() > limits::EDITED_FILE {
            return Err(EditMisfit::TooLarge);
        }
    }
    splices.sort_by_key(|splice| splice.place.start);

    let mut text = String::new();
    let mut copied_to = 0;

    for Splice { place, new } in splices {
        text += file
            .get(copied_to..place.start)
            .ok_or(EditMisfit::Ambiguous)?;
        text += &with_line_feeds(new);
        copied_to = place.end;

        if text.len() > LONGEST_RESULT {
            return Err(EditMisfit::TooLarge);
        }
    }

    Ok(text + &file[copied_to..])
}

/// Returns the text with LF for CRLF. The agents match text whatever its line endings, and keep the file's.
pub fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// Returns the source of the notebook's cell that has this id, or else this place, as in `cell-3`.
pub fn cell_source(notebook: &str, id: &str) -> Result<String, EditMisfit> {
    let notebook = packed::parse(notebook).map_err(|_| EditMisfit::NotFound)?;
    let cells = || packed::items(&notebook["cells"]);

    let by_place = || cells().nth(id.strip_prefix("cell-")?.parse::<usize>().ok()?);
    let by_id = cells().find(|cell| cell["id"] == id);
    let cell = by_id.or_else(by_place).ok_or(EditMisfit::NotFound)?;

    let source = &cell["source"];
    let lines = packed::items(source).map(|line| line.text().to_owned());

    Ok(source.non_empty_text().unwrap_or_else(|| lines.collect()))
}

/// New text, and the bytes of the file that it replaces.
struct Splice<'a> {
    place: Range<usize>,
    new: &'a str,
}

fn find<'a>(file: &str, replacement: &'a Replacement) -> Result<Vec<Splice<'a>>, EditMisfit> {
    let old = with_line_feeds(&replacement.old);

    // No old text stands for an empty file.
    if old.is_empty() && !file.is_empty() {
        return Err(EditMisfit::NotFound);
    }

    let splice_at = |(start, _)| Splice {
        place: start..start + old.len(),
        new: &replacement.new,
    };
    let splices: Vec<Splice<'_>> = file.match_indices(&old).map(splice_at).collect();

    if splices.is_empty() {
        Err(EditMisfit::NotFound)
    } else if splices.len() > 1 && !replacement.is_everywhere {
        Err(EditMisfit::Ambiguous)
    } else {
        Ok(splices)
    }
}

fn check_effort(file: &str, replacements: &[Replacement]) -> Result<(), EditMisfit> {
    if file.len().saturating_mul(replacements.len()) > MOST_SEARCHED_BYTES {
        return Err(EditMisfit::TooLarge);
    }

    Ok(())
}
