//! Rows of text. They strip what could act on the terminal, and all text but an editor's reaches the screen in one.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use crate::text;

/// One row of the screen, built from left to right.
#[derive(Clone, Default)]
pub struct Row {
    spans: Vec<Span<'static>>,
    width: usize,
}

impl Row {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn of(text: &str, style: Style) -> Self {
        Self::new().add(text, style)
    }

    /// Returns its width in cells.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Adds a text, however wide it is.
    pub fn add(mut self, text: &str, style: Style) -> Self {
        let text = text::plain(text).into_owned();

        self.width += text::width(&text);
        self.spans.push(Span::styled(text, style));

        self
    }

    /// Adds a column of exactly this width, and a space.
    pub fn cell(self, text: &str, width: usize, style: Style) -> Self {
        let padded = text::pad(&text::plain(text), width);

        self.add(&(padded + " "), style)
    }

    /// Adds another row as a column of exactly this width, and a space.
    pub fn column(self, content: Self, width: usize) -> Self {
        let content = content.cut_to(width.try_into().unwrap_or(u16::MAX));
        let padding = " ".repeat(width.saturating_sub(content.width) + 1);

        self.join(content).add(&padding, Style::new())
    }

    /// Adds a column of at least this width, and a space. It is for our own words, which are never cut.
    pub fn word(self, word: &str, width: usize, style: Style) -> Self {
        self.cell(word, width.max(word.len()), style)
    }

    /// Adds a column of at least this width that is aligned to the right, and a space.
    pub fn number(self, text: &str, width: usize, style: Style) -> Self {
        self.add(&format!("{text:>width$} "), style)
    }

    /// Adds as much of a text as fits before column `edge`.
    pub fn rest(self, text: &str, edge: u16, style: Style) -> Self {
        let room = usize::from(edge).saturating_sub(self.width);

        self.add(&text::fit(&text::plain(text), room), style)
    }

    pub fn join(mut self, other: Self) -> Self {
        self.width += other.width;
        self.spans.extend(other.spans);

        self
    }

    /// Adds another row so that it ends at column `edge`.
    pub fn join_at_right(self, other: Self, edge: u16) -> Self {
        let gap = usize::from(edge).saturating_sub(self.width + other.width);

        self.add(&" ".repeat(gap), Style::new()).join(other)
    }

    /// Cuts it to this width, with an ellipsis if anything is lost.
    pub fn cut_to(self, width: u16) -> Self {
        if self.width <= usize::from(width) {
            return self;
        }

        let mut cut = Self::new();
        for span in &self.spans {
            if cut.width + text::width(&span.content) >= usize::from(width) {
                return cut.rest(&format!("{}…", span.content), width, span.style);
            }
            cut = cut.add(&span.content, span.style);
        }

        cut
    }

    /// Breaks it into rows of this width. Each piece keeps its style.
    pub fn wrapped(self, width: usize) -> Vec<Self> {
        let whole = self.text();
        let mut spans = self.spans.iter();
        let mut unplaced = "";
        let mut style = Style::new();
        let mut rows = Vec::new();

        for line in text::wrap(&whole, width) {
            let mut row = Self::new();
            let mut bytes_left = line.len();

            while bytes_left > 0 {
                if unplaced.is_empty() {
                    let Some(span) = spans.next() else { break };
                    unplaced = &span.content;
                    style = span.style;
                }

                let (piece, rest) = unplaced.split_at(unplaced.len().min(bytes_left));
                row = row.add(piece, style);
                bytes_left -= piece.len();
                unplaced = rest;
            }

            rows.push(row);
        }

        rows
    }

    /// Shows in reverse wherever it has this text, whatever the case of either.
    pub fn with_matches_marked(self, search: &str) -> Self {
        let fold = |character: char| character.to_lowercase().next().unwrap_or(character);
        let wanted: Vec<char> = search.chars().map(fold).collect();
        if wanted.is_empty() {
            return self;
        }

        let characters: Vec<char> = self.text().chars().map(fold).collect();
        let mut is_match = vec![false; characters.len()];
        for (start, window) in characters.windows(wanted.len()).enumerate() {
            if window == wanted {
                is_match[start..start + wanted.len()].fill(true);
            }
        }

        let mut is_match = is_match.into_iter();
        let mut marked = Self::new();
        for span in &self.spans {
            let pieces: Vec<(char, bool)> = span.content.chars().zip(is_match.by_ref()).collect();

            for run in pieces.chunk_by(|(_, left), (_, right)| left == right) {
                let text: String = run.iter().map(|(character, _)| character).collect();
                let is_marked = run.iter().any(|(_, is_match)| *is_match);

                marked = marked.add(
                    &text,
                    if is_marked {
                        span.style.not_dim().reversed()
                    } else {
                        span.style
                    },
                );
            }
        }

        marked
    }

    /// Returns what it says, without its styles.
    pub fn text(&self) -> String {
        self.spans.iter().map(|span| &*span.content).collect()
    }

    /// Makes all of it bold.
    pub fn highlighted(mut self) -> Self {
        for span in &mut self.spans {
            span.style = span.style.not_dim().bold();
        }

        self
    }
}

/// Breaks a text into rows of this width.
pub fn paragraph(text: &str, width: u16, style: Style) -> Vec<Row> {
    let mut rows = Vec::new();

    for line in text.split('\n') {
        let line = text::plain(line);
        rows.extend(text::wrap(&line, width.into()).map(|row| Row::of(row, style)));
    }

    rows
}

/// Returns the first of these ways to say a thing that fits, or else the last, cut.
pub fn first_that_fits(forms: &[&str], width: u16, style: Style) -> Row {
    let fitting = forms.iter().find(|form| text::width(form) <= width.into());
    let form = fitting.or(forms.last()).copied().unwrap_or_default();

    Row::new().rest(form, width, style)
}

/// Draws as many of the rows as fit, from the top.
pub fn put(rows: impl IntoIterator<Item = Row>, area: Rect, buffer: &mut Buffer) {
    let area = area.intersection(buffer.area);
    if area.width == 0 {
        return;
    }

    for (y, row) in (area.top()..area.bottom()).zip(rows) {
        if row.spans.iter().all(|span| span.content.is_ascii()) {
            put_ascii(&row, Rect { y, ..area }, buffer);
        } else {
            buffer.set_line(area.x, y, &Line::from(row.spans), area.width);
        }
    }
}

/// Draws a row in which each byte takes one cell, so that there are no graphemes to find and measure.
fn put_ascii(row: &Row, area: Rect, buffer: &mut Buffer) {
    let mut columns = area.left()..area.right();

    for span in &row.spans {
        for (character, x) in span.content.chars().zip(&mut columns) {
            buffer[(x, area.y)]
                .set_char(character)
                .set_style(span.style);
        }
    }
}

/// Returns what is left of an area's height once these rows have been put in it.
pub fn height_after(rows: &[Row], area: Rect) -> u16 {
    let taken = u16::try_from(rows.len()).unwrap_or(u16::MAX);

    area.height.saturating_sub(taken)
}
