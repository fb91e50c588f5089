//! Writes a document for a terminal: wrapped to its width, with colour in place of markup.

use super::output::Ink;
use crate::present::{Document, DocumentBlock, LabelledField, Phrase, TextRole};
use crate::text;

/// Prose is hard to read in longer lines.
const WIDEST: usize = 120;

/// In a narrower terminal, what belongs to a label goes under it, and not beside it.
const NARROWEST_WITH_COLUMNS: usize = 60;

/// The longest label, and a gap.
const LABEL_CELLS: usize = 12;

const MARGIN: &str = "  ";

/// Returns the document's lines, none wider than `columns`.
pub fn lines(document: &Document, columns: usize) -> Vec<String> {
    let mut page = TerminalPage {
        columns: columns.min(WIDEST),
        lines: Vec::new(),
    };

    let mut previous = None;
    for block in &document.blocks {
        let follows_heading = matches!(
            previous,
            None | Some(&DocumentBlock::Title(_) | &DocumentBlock::Heading(_))
        );
        if !follows_heading {
            page.lines.push(String::new());
        }

        page.write_block(block);
        previous = Some(block);
    }

    page.lines
}

/// What stands before a phrase's first row, and before each later one. Both are as wide.
struct Gutter {
    first: String,
    later: String,
}

impl Gutter {
    fn hanging(first: String) -> Self {
        Self {
            later: " ".repeat(text::width(&first)),
            first,
        }
    }

    fn on_every_row(gutter: String) -> Self {
        Self {
            first: gutter.clone(),
            later: gutter,
        }
    }
}

struct TerminalPage {
    columns: usize,
    lines: Vec<String>,
}

impl TerminalPage {
    fn write_block(&mut self, block: &DocumentBlock) {
        let none = Gutter::hanging(String::new());

        match block {
            DocumentBlock::Title(phrase) | DocumentBlock::Heading(phrase) => {
                self.write(phrase, &none, Ink::Bold);
            }
            DocumentBlock::Paragraph(phrase) => self.write(phrase, &none, Ink::Plain),
            DocumentBlock::List(items) => self.write_items(items, MARGIN),
            DocumentBlock::Fields(fields) => {
                for field in fields {
                    self.write_field(field);
                }
            }
        }
    }

    fn write_items(&mut self, items: &[Phrase], indent: &str) {
        let gutter = Gutter::hanging(format!("{indent}• "));

        for item in items {
            self.write(item, &gutter, Ink::Plain);
        }
    }

    fn write_field(&mut self, field: &LabelledField) {
        let indent = if self.columns >= NARROWEST_WITH_COLUMNS {
            let label = text::pad(field.label, LABEL_CELLS);
            let gutter = Gutter::hanging(format!("{MARGIN}{label}"));

            self.write(&field.line, &gutter, Ink::Plain);
            gutter.later
        } else {
            let label = Phrase::new(TextRole::Aside, field.label);
            let line = Phrase::joined([label, field.line.clone()], ": ");

            self.write(&line, &Gutter::hanging(MARGIN.into()), Ink::Plain);
            MARGIN.into()
        };

        self.write_items(&field.items, &indent);

        let gutter = Gutter::on_every_row(format!("{indent}│ "));
        for line in &field.quote {
            self.write(&Phrase::of_text(line), &gutter, Ink::Plain);
        }
    }

    /// Wraps a phrase beside its gutter. `weight` is laid over each piece's own ink.
    fn write(&mut self, phrase: &Phrase, gutter: &Gutter, weight: Ink) {
        let whole = phrase.text();
        let cells = self.columns.saturating_sub(text::width(&gutter.first));

        let mut start = 0;
        for row in text::wrap(&whole, cells) {
            let before = if start == 0 {
                &gutter.first
            } else {
                &gutter.later
            };
            let shown = row.trim();

            let first_byte = start + row.len() - row.trim_start().len();
            let painted = paint(phrase, first_byte..first_byte + shown.len(), weight);

            let before = if shown.is_empty() {
                before.trim_end()
            } else {
                before
            };
            if !shown.is_empty() || start == 0 {
                self.lines
                    .push(format!("{}{painted}", Ink::Dim.paint(before)));
            }
            start += row.len();
        }
    }
}

/// Returns some bytes of a phrase's text, each piece in the ink of its role.
fn paint(phrase: &Phrase, bytes: std::ops::Range<usize>, weight: Ink) -> String {
    let mut painted = String::new();
    let mut piece_start = 0;

    for piece in phrase.pieces() {
        let from = bytes.start.saturating_sub(piece_start);
        let to = bytes.end.saturating_sub(piece_start).min(piece.text.len());

        if from < to {
            painted += &weight.paint(&ink_of(piece.role).paint(&piece.text[from..to]));
        }
        piece_start += piece.text.len();
    }

    painted
}

fn ink_of(role: TextRole) -> Ink {
    match role {
        TextRole::Text => Ink::Plain,
        TextRole::Name => Ink::Bold,
        TextRole::Aside => Ink::Dim,
        TextRole::Good => Ink::Green,
        TextRole::Bad => Ink::Red,
        TextRole::Verdict(verdict) => Ink::of_verdict(verdict),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::present;
    use crate::testing::samples;

    fn plain_lines(columns: usize) -> Vec<String> {
        let painted = lines(&present::daily(&samples::report()), columns);

        painted
            .iter()
            .map(|it| text::plain(it).into_owned())
            .collect()
    }

    #[test]
    fn a_report_is_laid_out_in_columns() {
        insta::assert_snapshot!(plain_lines(80).join("\n"));
    }

    #[test]
    fn no_line_is_wider_than_the_terminal_and_no_word_is_lost() {
        let letters = |lines: Vec<String>| -> String {
            lines.concat().matches(char::is_alphanumeric).collect()
        };

        for columns in 10..=130 {
            let lines = plain_lines(columns);

            for line in &lines {
                assert!(text::width(line) <= columns, "{columns}: {line}");
            }
            assert_eq!(letters(lines), letters(plain_lines(80)));
        }
    }
}
