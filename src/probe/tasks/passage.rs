//! Takes a Markdown file apart into the lines of text that may be tasks.

use std::sync::LazyLock;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::entry::SECTION_BYTES;
use super::status::bare_word;
use crate::model::words;
use crate::text::NO_BREAK_SPACES;

/// The parts of an HTML block that hold no prose.
static NOT_PROSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<!--.*?-->|<pre.*?</pre>|<script.*?</script>|<style.*?</style>")
        .expect("a valid pattern")
});

/// The bullet of an item that Markdown takes for plain text, as when it is indented too far.
static BULLET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([-*+]|[0-9]+[.)])[ \t]*\[").expect("a valid pattern"));

/// What a piece of text is in the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PassageForm {
    Item,
    Heading(HeadingLevel),
    Row,
    /// A row of a table that has a Status column.
    StatusRow,
    Prose,
}

/// The plain text of an item, a heading, a table's row or a line of prose.
pub struct PlanPassage {
    pub form: PassageForm,
    /// A row's cells are parted by tabs.
    pub text: String,
    pub section: String,
    /// Which cell of a `StatusRow` has its status.
    pub status_column: Option<usize>,
}

/// Returns the document's text, without its closed code blocks and comments.
pub fn passages_of(text: &str) -> Vec<PlanPassage> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut collector = PassageCollector::new();

    // Lines are parted at LF below, whatever the file ends them with.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");

    // To Markdown, only a plain space ends a bullet or a heading's sign.
    let text = text.replace(NO_BREAK_SPACES, " ");

    let mut events = Parser::new_ext(&text, options).into_offset_iter();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))
                if is_closed(&text[range.clone()]) =>
            {
                events.find(|(event, _)| *event == Event::End(TagEnd::CodeBlock));
                collector.begin(PassageForm::Prose);
            }
            Event::Start(Tag::HtmlBlock) => collector.take_html(&text[range]),
            Event::Start(Tag::Item) => collector.begin(PassageForm::Item),
            Event::End(TagEnd::TableHead) => collector.take_table_head(),
            Event::Start(Tag::TableRow) => collector.begin_row(),
            Event::Start(Tag::Heading { level, .. }) => {
                collector.begin(PassageForm::Heading(level))
            }
            Event::Start(Tag::CodeBlock(_) | Tag::TableHead)
            | Event::End(
                TagEnd::Item
                | TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::TableRow
                | TagEnd::CodeBlock,
            ) => collector.begin(PassageForm::Prose),
            Event::End(TagEnd::TableCell) => collector.push("\t"),
            Event::SoftBreak | Event::HardBreak => collector.push("\n"),
            Event::Text(piece) => collector.push(&piece),
            Event::Code(code) => collector.push(&format!("`{code}`")),
            // `Vec<T>` in a title is no HTML.
            Event::InlineHtml(tag) if !tag.starts_with("<!--") => collector.push(&tag),
            _ => {}
        }
    }

    collector.begin(PassageForm::Prose);
    collector.passages
}

/// Whether a fenced block ends with its fence. One that does not runs on over the rest of the plan.
fn is_closed(block: &str) -> bool {
    let is_fence = |letter: char| letter == '`' || letter == '~';
    let block = block.trim();
    let fence = &block[..block.len() - block.trim_start_matches(is_fence).len()];

    block.contains('\n') && block.ends_with(fence)
}

struct PassageCollector {
    passages: Vec<PlanPassage>,
    form: PassageForm,
    text: String,
    section: String,
    status_column: Option<usize>,
}

impl PassageCollector {
    fn new() -> Self {
        Self {
            passages: Vec::new(),
            form: PassageForm::Prose,
            text: String::new(),
            section: String::new(),
            status_column: None,
        }
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Takes the lines of an HTML block, which runs on into a list that follows `<details>` at once.
    fn take_html(&mut self, block: &str) {
        self.begin(PassageForm::Prose);
        self.push(&NOT_PROSE.replace_all(block, ""));
        self.begin(PassageForm::Prose);
    }

    /// Takes the text in hand for the names of a table's columns.
    fn take_table_head(&mut self) {
        let head = std::mem::take(&mut self.text);
        let mut names = head.split('\t').map(bare_word);

        self.status_column = names.position(|name| name == "status" || name == "state");
    }

    fn begin_row(&mut self) {
        match self.status_column {
            Some(_) => self.begin(PassageForm::StatusRow),
            None => self.begin(PassageForm::Row),
        }
    }

    /// Ends the text in hand, and begins one of this form.
    fn begin(&mut self, next: PassageForm) {
        let text = std::mem::take(&mut self.text);
        let form = std::mem::replace(&mut self.form, next);

        for (number, line) in text.lines().enumerate() {
            // A row keeps its empty cells.
            if matches!(form, PassageForm::Row | PassageForm::StatusRow) {
                self.add(form, line);
                continue;
            }

            let line = line.trim();
            if let Some(bullet) = BULLET.find(line) {
                self.add(PassageForm::Item, &line[bullet.end() - 1..]);
            } else if number == 0 && form != PassageForm::Prose {
                self.add(form, line);
            } else if !line.is_empty() {
                self.add_prose(line);
            }
        }

        if matches!(form, PassageForm::Heading(_)) {
            self.section = words::line(&text, SECTION_BYTES);
        }
    }

    /// A line that follows a lone box is its title.
    fn add_prose(&mut self, line: &str) {
        let is_lone_box = |text: &str| ["[ ]", "[]", "[x]", "[X]"].contains(&text);

        match self.passages.last_mut() {
            Some(last) if is_lone_box(&last.text) && !line.starts_with('[') => {
                last.text = format!("{} {line}", last.text);
            }
            Some(_) | None => self.add(PassageForm::Prose, line),
        }
    }

    fn add(&mut self, form: PassageForm, text: &str) {
        self.passages.push(PlanPassage {
            form,
            text: text.to_owned(),
            section: self.section.clone(),
            status_column: self.status_column,
        });
    }
}
