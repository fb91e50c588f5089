//! The tasks of a Markdown file.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use regex::Regex;

use super::entry::TaskEntry;
use super::problem::TaskFileProblem;
use super::status::{EMOJI_STYLE, TaskStatus, bare_word};
use crate::model::words;

/// Bytes that are kept of a heading.
const SECTION_BYTES: usize = 200;

/// Headings under which boxes only explain the marks.
const LEGENDS: [&str; 4] = ["legend", "statuslegend", "statuskey", "markers"];

/// What an HTML block that holds no prose begins with.
const NOT_PROSE: [&str; 4] = ["<!--", "<pre", "<script", "<style"];

/// The bullet of an item that Markdown takes for plain text, as when it is indented too far.
static BULLET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^([-*+]|[0-9]+[.)])[ \t]*\[").expect("a valid pattern"));

/// A task's own id at the start of its title: `T001`, `US-3`.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^([A-Z]+(-[A-Z]+)*[-0-9][0-9]+(\.[0-9]+)*[a-z]?)([: ]|$)")
        .expect("a valid pattern")
});

/// What a piece of text is in the document.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Item,
    Heading(HeadingLevel),
    Row,
    Prose,
}

/// The plain text of an item, a heading, a table's row or a line of prose.
struct PlanPassage {
    form: Form,
    /// A row's cells are parted by tabs.
    text: String,
    section: String,
}

/// Returns the list items that have a checkbox or, with none, whatever else marks tasks.
pub fn entries(text: &str) -> Result<Vec<TaskEntry>, TaskFileProblem> {
    let mut passages = passages_of(text);
    passages.retain(|passage| !LEGENDS.contains(&bare_word(&passage.section).as_str()));

    let items = passages.iter().filter(|it| it.form == Form::Item);
    let boxed: Vec<TaskEntry> = items.filter_map(PlanPassage::with_box).collect();

    let is_known = |entry: &TaskEntry| !matches!(entry.status, TaskStatus::Unknown(_));
    if boxed.iter().any(is_known) {
        return Ok(boxed);
    }

    match otherwise_marked(&passages) {
        Some(entries) => Ok(entries),
        None if boxed.is_empty() => Err(TaskFileProblem::NoCheckboxes),
        None => Ok(boxed),
    }
}

/// Returns the tasks of the form that marks the most of them.
fn otherwise_marked(passages: &[PlanPassage]) -> Option<Vec<TaskEntry>> {
    let mut by_form: BTreeMap<Form, Vec<&PlanPassage>> = BTreeMap::new();
    for passage in passages {
        by_form.entry(passage.form).or_default().push(passage);
    }

    let lists = by_form.values().filter_map(|peers| marked_among(peers));
    lists.max_by_key(Vec::len)
}

/// Returns the marked ones of passages that have one form, if their marks tell open from done.
///
/// A few ✅ among plain lines say nothing of what is left, and a few symbols are only ornament.
fn marked_among(peers: &[&PlanPassage]) -> Option<Vec<TaskEntry>> {
    let marked: Vec<TaskEntry> = peers.iter().filter_map(|it| it.with_any_mark()).collect();

    let has_brackets = |it: &&PlanPassage| it.text.contains('[') && it.with_any_mark().is_some();
    let is_systematic = marked.len() * 2 >= peers.len() || peers.iter().any(has_brackets);
    let has_open = marked.iter().any(|entry| entry.status.is_owed());
    let are_all_marked = marked.len() > 1 && marked.len() == peers.len();

    if (is_systematic && has_open) || are_all_marked {
        Some(marked)
    } else {
        None
    }
}

impl PlanPassage {
    /// Returns its task, if it begins with a checkbox.
    fn with_box(&self) -> Option<TaskEntry> {
        let (inside, title) = self.text.strip_prefix('[')?.split_once(']')?;

        self.task(title, TaskStatus::of_box(inside)?)
    }

    fn with_any_mark(&self) -> Option<TaskEntry> {
        let marked = match self.form {
            Form::Prose => self.with_box(),
            Form::Row => self.with_status_cell(),
            Form::Item | Form::Heading(_) => self
                .with_box()
                .or_else(|| self.with_last_tag())
                .or_else(|| self.with_symbol()),
        };

        marked.filter(|entry| !matches!(entry.status, TaskStatus::Unknown(_)))
    }

    /// Reads `Add the parser [DONE]`.
    fn with_last_tag(&self) -> Option<TaskEntry> {
        let (title, inside) = self.text.strip_suffix(']')?.rsplit_once(" [")?;

        self.task(title, TaskStatus::of_box(inside)?)
    }

    /// Reads `✅ Add the parser`.
    fn with_symbol(&self) -> Option<TaskEntry> {
        let (symbol, title) = self.text.split_once(' ')?;
        if !bare_word(symbol).is_empty() {
            return None;
        }

        self.task(title, TaskStatus::of_known_word(symbol)?)
    }

    /// Reads a row that has a box, or `✅ Done`, as one of its cells.
    fn with_status_cell(&self) -> Option<TaskEntry> {
        let cells = self.text.split('\t').map(str::trim);
        let status_of = |cell: &str| match cell.strip_prefix('[') {
            Some(rest) => TaskStatus::of_box(rest.strip_suffix(']')?),
            None if ["yes", "no", "true", "false"].contains(&bare_word(cell).as_str()) => None,
            None => TaskStatus::of_known_word(cell),
        };

        let status = cells.clone().rev().find_map(status_of)?;
        let mut named = cells.filter(|cell| cell.contains(char::is_alphabetic));
        let title = named.find(|cell| status_of(cell).is_none())?;

        self.task(title, status)
    }

    fn task(&self, title: &str, status: TaskStatus) -> Option<TaskEntry> {
        let title = title.trim_start_matches([':', EMOJI_STYLE]).trim();
        if title.is_empty() {
            return None;
        }

        Some(TaskEntry {
            key: KEY.captures(title).map(|found| found[1].to_owned()),
            title: title.to_owned(),
            section: self.section.clone(),
            status,
            priority: None,
        })
    }
}

/// Returns the document's text, without its code blocks and comments.
fn passages_of(text: &str) -> Vec<PlanPassage> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut collector = PassageCollector::new();

    // Lines are parted at LF below, whatever the file ends them with.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");

    let mut events = Parser::new_ext(&text, options).into_offset_iter();
    while let Some((event, range)) = events.next() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => {
                events.find(|(event, _)| *event == Event::End(TagEnd::CodeBlock));
                collector.begin(Form::Prose);
            }
            Event::Start(Tag::TableHead) => {
                events.find(|(event, _)| *event == Event::End(TagEnd::TableHead));
            }
            Event::Start(Tag::HtmlBlock) => collector.take_html(&text[range]),
            Event::Start(Tag::Item) => collector.begin(Form::Item),
            Event::Start(Tag::TableRow) => collector.begin(Form::Row),
            Event::Start(Tag::Heading { level, .. }) => collector.begin(Form::Heading(level)),
            Event::End(
                TagEnd::Item | TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableRow,
            ) => collector.begin(Form::Prose),
            Event::End(TagEnd::TableCell) => collector.push("\t"),
            Event::SoftBreak | Event::HardBreak => collector.push("\n"),
            Event::Text(piece) => collector.push(&piece),
            Event::Code(code) => collector.push(&format!("`{code}`")),
            // `Vec<T>` in a title is no HTML.
            Event::InlineHtml(tag) if !tag.starts_with("<!--") => collector.push(&tag),
            _ => {}
        }
    }

    collector.begin(Form::Prose);
    collector.passages
}

struct PassageCollector {
    passages: Vec<PlanPassage>,
    form: Form,
    text: String,
    section: String,
}

impl PassageCollector {
    fn new() -> Self {
        Self {
            passages: Vec::new(),
            form: Form::Prose,
            text: String::new(),
            section: String::new(),
        }
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Takes the lines of an HTML block, which runs on into a list that follows `<details>` at once.
    fn take_html(&mut self, block: &str) {
        self.begin(Form::Prose);

        let is_prose = !NOT_PROSE.iter().any(|start| block.contains(start));
        if is_prose {
            self.push(block);
            self.begin(Form::Prose);
        }
    }

    /// Ends the text in hand, and begins one of this form.
    fn begin(&mut self, next: Form) {
        let text = std::mem::take(&mut self.text);
        let form = std::mem::replace(&mut self.form, next);

        for (number, line) in text.lines().map(str::trim).enumerate() {
            if let Some(bullet) = BULLET.find(line) {
                self.add(Form::Item, &line[bullet.end() - 1..]);
            } else if number == 0 || form == Form::Prose {
                self.add(form, line);
            }
        }

        if matches!(form, Form::Heading(_)) {
            self.section = words::line(&text, SECTION_BYTES);
        }
    }

    fn add(&mut self, form: Form, text: &str) {
        self.passages.push(PlanPassage {
            form,
            text: text.to_owned(),
            section: self.section.clone(),
        });
    }
}
