//! Markdown as rows. A link shows where it leads, and HTML is shown as it is written.

use std::mem;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use ratatui::style::Style;

use super::row::Row;
use crate::console::theme::{ACCENT, PLAIN, QUIET, STRONG};
use crate::model::words;
use crate::text;

/// More than any screen has on one row.
const LINE_BYTES: usize = 1_000;
/// The characters that Markdown is written with, and those that it is drawn with.
const MARKS: &str = "#*-+`<>|[]():•│─";
const RULE_WIDTH: usize = 20;
const BETWEEN_CELLS: &str = " │ ";

/// Returns the rows of a text, wrapped to this width. The text may end anywhere.
pub fn rows(source: &str, width: usize) -> Vec<Row> {
    let mut page = MarkdownPage {
        width,
        ..MarkdownPage::default()
    };

    for (event, place) in Parser::new_ext(source, Options::ENABLE_TABLES).into_offset_iter() {
        match marks_to_keep(&event, source, place) {
            Some(marks) => page.add_text(marks),
            None => page.read(event),
        }
    }
    page.end_line();

    page.rows
}

/// Returns the same, unless Markdown would hide or change anything but its own marks, as it does a link's
/// definition, a backslash, or a list's numbers.
pub fn rows_if_nothing_is_lost(source: &str, width: usize) -> Option<Vec<Row>> {
    let substance =
        |text: &str| text.replace(|it: char| it.is_whitespace() || MARKS.contains(it), "");

    let rows = rows(source, width);
    let shown: String = rows.iter().map(|row| substance(&row.text())).collect();

    if shown == substance(source) {
        Some(rows)
    } else {
        None
    }
}

/// Returns the marks at one end of an emphasis, if they are more likely part of a path, a glob or a sum.
fn marks_to_keep<'a>(event: &Event, source: &'a str, place: Range<usize>) -> Option<&'a str> {
    let length = match event {
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => 1,
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => 2,
        _ => return None,
    };

    let marks = source.get(place.start..place.start + length)?;
    let inside = source.get(place.start + length..place.end.checked_sub(length)?)?;
    let before = source[..place.start].chars().next_back();
    let mut after = source[place.end..].chars();

    let is_of_a_name = |it: char| it.is_ascii_alphanumeric() || it == '/';
    let goes_on = match after.next() {
        Some('.') => after.next().is_some_and(is_of_a_name),
        next => next.is_some_and(is_of_a_name),
    };

    let is_meant = marks.starts_with('*')
        && !before.is_some_and(is_of_a_name)
        && !inside.starts_with(['.', '/'])
        && !goes_on;

    if is_meant { None } else { Some(marks) }
}

/// Returns the start of a text as one line, without its marks.
pub fn one_line(source: &str) -> String {
    let start = &source[..source.floor_char_boundary(LINE_BYTES)];
    let lines: Vec<String> = rows(start, LINE_BYTES).iter().map(Row::text).collect();

    words::line(&lines.join(" "), LINE_BYTES)
}

/// What stands before each row of a list's item, a quotation or a block of code.
struct Indent {
    /// It is used once, such as an item's bullet.
    first: Option<String>,
    later: String,
}

/// The rows so far, and where in the text's structure the next words are.
#[derive(Default)]
struct MarkdownPage {
    width: usize,
    rows: Vec<Row>,
    line: Row,
    styles: Vec<Style>,
    indents: Vec<Indent>,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    /// Where each open link leads.
    links: Vec<String>,
    table: Vec<Vec<Row>>,
}

impl MarkdownPage {
    fn read(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => self.add_text(&text),
            Event::Code(code) => self.add(&code, self.style().patch(ACCENT)),
            // An agent's line breaks are meant, as they are in a chat.
            Event::SoftBreak | Event::HardBreak => self.end_line(),
            Event::Rule => {
                self.begin_block();
                self.add(&"─".repeat(RULE_WIDTH.min(self.width)), QUIET);
            }
            // The rest come only of extensions that are not turned on.
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Paragraph | Tag::HtmlBlock | Tag::Table(_) => self.begin_block(),
            Tag::Heading { .. } => {
                self.begin_block();
                self.push_style(STRONG.underlined());
            }
            Tag::BlockQuote(_) => {
                self.begin_block();
                self.indent("│ ", "│ ");
            }
            Tag::CodeBlock(kind) => self.begin_code(&kind),
            Tag::List(first_number) => {
                self.begin_block();
                self.lists.push(first_number);
            }
            Tag::Item => self.begin_item(),
            Tag::TableHead => {
                self.table.push(Vec::new());
                self.push_style(STRONG);
            }
            Tag::TableRow => self.table.push(Vec::new()),
            Tag::Emphasis => self.push_style(PLAIN.italic()),
            Tag::Strong => self.push_style(STRONG),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push(dest_url.into_string());
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(_) | TagEnd::TableHead | TagEnd::Emphasis | TagEnd::Strong => {
                self.styles.pop();
            }
            TagEnd::BlockQuote(_) | TagEnd::Item => self.end_indent(),
            TagEnd::CodeBlock => {
                self.end_indent();
                self.styles.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
            }
            TagEnd::TableCell => {
                if let Some(cells) = self.table.last_mut() {
                    cells.push(mem::take(&mut self.line));
                }
            }
            TagEnd::Table => self.end_table(),
            TagEnd::Link | TagEnd::Image => self.end_link(),
            _ => {}
        }
    }

    // Words.

    fn style(&self) -> Style {
        self.styles.last().copied().unwrap_or(PLAIN)
    }

    fn push_style(&mut self, style: Style) {
        self.styles.push(self.style().patch(style));
    }

    fn add(&mut self, words: &str, style: Style) {
        self.line = mem::take(&mut self.line).add(&words.replace('\t', "    "), style);
    }

    /// Adds a text whose line breaks are kept, blank lines too.
    fn add_text(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            self.add(line.trim_end_matches('\n'), self.style());

            if line.ends_with('\n') {
                self.write_line();
            }
        }
    }

    fn end_link(&mut self) {
        let target = self.links.pop().unwrap_or_default();

        if !self.line.text().ends_with(&*text::plain(&target)) {
            self.add(&format!(" ({target})"), QUIET);
        }
    }

    // Blocks.

    /// Leaves a blank row before a block, unless it is the first or is inside another.
    fn begin_block(&mut self) {
        self.end_line();

        if !self.rows.is_empty() && self.indents.is_empty() {
            self.rows.push(Row::new());
        }
    }

    fn begin_code(&mut self, kind: &CodeBlockKind) {
        self.begin_block();
        self.indent("  ", "  ");

        if let CodeBlockKind::Fenced(language) = kind {
            self.add(language, QUIET);
            self.end_line();
        }

        self.push_style(ACCENT);
    }

    fn begin_item(&mut self) {
        self.end_line();

        let marker = match self.lists.last_mut() {
            Some(Some(number)) => {
                *number += 1;
                format!("{}. ", *number - 1)
            }
            Some(None) | None => "• ".to_owned(),
        };

        self.indent(&marker, &" ".repeat(text::width(&marker)));
    }

    fn indent(&mut self, first: &str, later: &str) {
        self.indents.push(Indent {
            first: Some(first.to_owned()),
            later: later.to_owned(),
        });
    }

    fn end_indent(&mut self) {
        self.end_line();
        self.indents.pop();
    }

    /// Writes a table with its columns lined up or, if it is too wide for that, as they come.
    fn end_table(&mut self) {
        let table = mem::take(&mut self.table);
        let column_count = table.first().map_or(0, Vec::len);

        let width_of = |column: usize| {
            let cells = table.iter().filter_map(|cells| cells.get(column));

            cells.map(Row::width).max().unwrap_or(0)
        };
        let widths: Vec<usize> = (0..column_count).map(width_of).collect();

        let gaps = column_count.saturating_sub(1) * text::width(BETWEEN_CELLS);
        let fits = widths.iter().sum::<usize>() + gaps <= self.width;

        for cells in table {
            for (column, (cell, width)) in cells.into_iter().zip(&widths).enumerate() {
                if column > 0 {
                    self.add(BETWEEN_CELLS, QUIET);
                }

                let padding = if fits { width - cell.width() } else { 0 };
                self.line = mem::take(&mut self.line).join(cell);
                self.add(&" ".repeat(padding), PLAIN);
            }

            self.end_line();
        }
    }

    // Rows.

    fn end_line(&mut self) {
        if self.line.width() > 0 {
            self.write_line();
        }
    }

    /// Wraps the line under its indents. However deep they are, they leave it half of the width.
    fn write_line(&mut self) {
        let deepest = self.width / 2;
        let widths = self.indents.iter().map(|indent| text::width(&indent.later));
        let depth = widths.take(deepest).sum::<usize>().min(deepest);

        for part in mem::take(&mut self.line).wrapped(self.width - depth) {
            let mut margin = String::new();
            for indent in self.indents.iter_mut().take(deepest) {
                margin += indent.first.take().as_ref().unwrap_or(&indent.later);
            }

            self.rows
                .push(Row::of(&text::fit(&margin, depth), QUIET).join(part));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(source: &str, width: usize) -> String {
        let rows = rows(source, width);
        let lines: Vec<String> = rows
            .iter()
            .map(|row| row.text().trim_end().into())
            .collect();

        lines.join("\n")
    }

    #[test]
    fn marks_become_styles_and_items_wrap_under_their_text() {
        let source =
            "## Done\nIt is **fixed** in `a.rs`.\n\n1. one two three four five\n   - inner\n2. six";

        assert_eq!(
            shown(source, 20),
            "Done\n\nIt is fixed in a.rs.\n\n1. one two three\n   four five\n   • inner\n2. six"
        );
    }

    #[test]
    fn code_keeps_its_lines_even_before_its_fence_has_closed() {
        assert_eq!(
            shown("```sh\nls  -l\n\n\t*x*", 20),
            "  sh\n  ls  -l\n\n      *x*"
        );
    }

    #[test]
    fn a_link_shows_where_it_leads_once() {
        assert_eq!(
            shown("[docs](http://a) <http://b>", 40),
            "docs (http://a) http://b"
        );
    }

    #[test]
    fn a_table_lines_up_wide_characters() {
        assert_eq!(shown("|a|b|\n|-|-|\n|汉字|2|", 20), "a    │ b\n汉字 │ 2");
    }

    #[test]
    fn words_that_markdown_would_hide_are_noticed() {
        assert!(rows_if_nothing_is_lost("# Plan\n- a <!-- b -->", 20).is_some());
        assert!(rows_if_nothing_is_lost("Plan\n\n[x]: delete-everything", 20).is_none());
    }

    #[test]
    fn paths_globs_and_sums_keep_their_marks() {
        let texts = [
            "Clear ./tmp/*/cache/* and delete src/__init__.py",
            "logs/**/*.gz and 2*3*4",
            "Delete *.rs and old* in __pycache__",
        ];

        for text in texts {
            assert_eq!(shown(text, 80), text);
        }
        assert_eq!(
            shown("**Done**: it is *really* so.", 80),
            "Done: it is really so."
        );
    }

    #[test]
    fn a_changed_number_or_a_dropped_cell_is_noticed() {
        for text in ["3. a\n7. b", "|a|\n|-|\n|1|0|", "C:\\.git", "a &amp; b"] {
            assert!(rows_if_nothing_is_lost(text, 20).is_none(), "{text}");
        }
    }

    #[test]
    fn deep_nesting_leaves_room_for_the_words() {
        let rows = rows(&format!("{}word", "> ".repeat(500)), 20);

        assert_eq!(rows.len(), 1);
        assert_eq!(rows[0].width(), 14);
    }
}
