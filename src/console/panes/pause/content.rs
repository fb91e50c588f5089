//! Everything that one key would approve. Nothing is stripped here: what is hidden is spelt out.

use ratatui::style::Style;
use serde_json::Value;

use super::drafts::Draft;
use crate::api::{Card, PauseEntry, Subject};
use crate::console::theme::{ACCENT, BAD, GOOD, PLAIN, QUIET, STRONG};
use crate::console::widgets::diff::{self, DiffLine};
use crate::console::widgets::diff_rows::{self, relative};
use crate::console::widgets::markdown;
use crate::console::widgets::row::Row;
use crate::model::{Gate, ToolAction, ToolCall, packed, words};
use crate::present::pause_fields::{self, ShownField};
use crate::protocol::{APPROVAL, QUESTION};
use crate::text;

/// Of each text, the dashboard's card lays out this much. It only needs to know that there is more than it can show.
const TILED_TEXT_BYTES: usize = 32 << 10;
const DETAIL_INDENT: &str = "  ";

/// An agent's own message that starts with one of these is a sentence about that agent.
const SENTENCE_VERBS: &[&str] = &["wants ", "has ", "had ", "is ", "asks "];

/// How much room a card has.
#[derive(Clone, Copy, PartialEq)]
pub enum CardForm {
    /// An edit has one line of context, and a tool call's options are left out until one is chosen.
    Tight,
    Roomy,
    /// It has the whole screen, and can scroll.
    Full,
}

/// The rows of a card.
pub struct CardRows<'a> {
    pub rows: Vec<Row>,
    /// A text was too long for the dashboard, and its end is left out.
    pub is_clipped: bool,
    form: CardForm,
    width: usize,
    /// The folder that paths are shown relative to.
    folder: Option<&'a str>,
}

impl<'a> CardRows<'a> {
    /// Returns the rows of a pause, with what the operator has prepared for it.
    pub fn of(
        card: &Card,
        draft: &Draft,
        folder: Option<&'a str>,
        form: CardForm,
        width: u16,
    ) -> Self {
        let pause = &card.pause;
        let mut content = Self {
            rows: Vec::new(),
            is_clipped: false,
            form,
            width: width.into(),
            folder,
        };

        content.add_request(card);
        content.add_subject(card, draft);

        for field in pause_fields::of(pause) {
            content.add_field(&field);
        }
        content.add_input(card, draft);

        if pause.risky {
            let warning =
                Row::of("▲ risky", BAD.bold()).add(": resuming takes a second press", QUIET);
            content.rows.push(warning);
        }

        let can_wait = form == CardForm::Tight && pause.tool.is_some() && draft.chosen.is_empty();
        if !pause.options.is_empty() && !can_wait {
            content.add_options(card, draft);
        }

        content
    }

    /// Adds who asks for what: one sentence where the message allows, else a label, the message and the reason.
    fn add_request(&mut self, card: &Card) {
        let pause = &card.pause;
        let agent = &pause.agent;
        let request = request_words(pause).unwrap_or("is waiting for you");

        if let Some(request) = without_summary_of_diff(request, &card.subject) {
            return self.add(
                &format!("{agent} {}", self.with_short_paths(&request, &card.subject)),
                STRONG,
            );
        }

        let request = self.with_short_paths(request, &card.subject);
        if reads_on_from_name(card) {
            return self.add(&format!("{agent} {request}"), STRONG);
        }

        self.add(&format!("{agent}: {request}"), STRONG);

        if pause.message.is_some()
            && let Some(reason) = &pause.reason
            && reason != APPROVAL
            && reason != QUESTION
        {
            self.add(&format!("reason: {reason}"), QUIET);
        }
    }

    /// Makes an edit's paths relative. Several are only counted, since the diff names each.
    fn with_short_paths(&self, request: &str, subject: &Subject) -> String {
        let paths = edited_paths(subject);
        let mut request = request.to_owned();

        if paths.len() > 1 {
            request = request.replacen(&paths.join(", "), &words::count(paths.len(), "file"), 1);
        }
        for path in paths {
            request = request.replace(path, relative(path, self.folder));
        }

        request
    }

    /// Adds the command, the diff, the plan or whatever else the pause is about.
    fn add_subject(&mut self, card: &Card, draft: &Draft) {
        let Some(detail) = &card.pause.detail else {
            return;
        };
        let is_plan = matches!(&card.subject, Subject::ToolCall(call) if call.is_plan());

        if let Some(command) = edited_command(&card.pause, draft) {
            self.add_lines(command, DETAIL_INDENT, |_| ACCENT);
            self.add("as you edited it, in place of:", QUIET);
            self.add_lines(detail, DETAIL_INDENT, |_| QUIET);
        } else if !edited_paths(&card.subject).is_empty() {
            self.add_edit(card, detail);
        } else if is_plan {
            self.add_markdown(detail);
        } else if detail_is_diff(card, detail) {
            self.add_lines(detail, DETAIL_INDENT, diff_line_style);
        } else {
            self.add_lines(detail, DETAIL_INDENT, |_| PLAIN);
        }
    }

    /// Adds the diff of an edit, less a header that only repeats the file that the request has named.
    fn add_edit(&mut self, card: &Card, unified: &str) {
        let unified = self.clip(unified);
        let mut lines = diff::read(unified);

        // Without line numbers, a change of `-- a` to `++ a` looks like the header of a file.
        let is_false_header = |line: &DiffLine| {
            line.is_header()
                && !edited_paths(&card.subject)
                    .iter()
                    .any(|path| path == line.text)
        };
        if lines.iter().any(is_false_header) {
            return self.add_lines(unified, DETAIL_INDENT, diff_line_style);
        }

        if let ([only], Some(first)) = (edited_paths(&card.subject), lines.first())
            && first.is_header()
            && first.text == only
            && request_words(&card.pause).is_some_and(|request| request.contains(only))
        {
            lines = diff::without_only_header(lines);
        }
        if self.form == CardForm::Tight {
            lines = diff::with_least_context(&lines);
        }

        let folder = self.folder;
        let width = self.width.saturating_sub(DETAIL_INDENT.len());
        self.add_indented(diff_rows::rows(&lines, width, |path| {
            relative(path, folder)
        }));
    }

    fn add_markdown(&mut self, source: &str) {
        let shown = text::visible(self.clip(source));
        let width = self.width.saturating_sub(DETAIL_INDENT.len());

        match markdown::rows_if_nothing_is_lost(&shown, width) {
            Some(rows) => self.add_indented(rows),
            None => self.add_lines(source, DETAIL_INDENT, |_| PLAIN),
        }
    }

    /// Adds the input as JSON, unless the rows before have shown all of it.
    fn add_input(&mut self, card: &Card, draft: &Draft) {
        let pause = &card.pause;
        let json = |value: &Value| match self.form {
            CardForm::Tight | CardForm::Roomy => packed::text(value),
            CardForm::Full => packed::pretty(value),
        };

        match (&draft.input, &pause.input) {
            (Some(_), _) if edited_command(pause, draft).is_some() => {}
            (Some(edited), _) => self.add(&format!("edited input: {}", json(edited)), ACCENT),
            (None, Some(input)) if !detail_stands_for_input(card) => {
                self.add(&format!("input: {}", json(input)), PLAIN);
            }
            (None, _) => {}
        }
    }

    /// Adds the options with the chosen ones marked: on one line if they fit, else one to a line.
    fn add_options(&mut self, card: &Card, draft: &Draft) {
        let pause = &card.pause;
        let places = 0..pause.options.len();
        let mut options: Vec<String> = places.filter_map(|it| option(pause, draft, it)).collect();

        // Any other option may quote a command, which stays exactly as it is.
        if let Some(folder) = self.folder
            && !edited_paths(&card.subject).is_empty()
        {
            for option in &mut options {
                *option = option.replace(&format!(" {folder} "), " its folder ");
            }
        }

        let on_one_line = options.join("  ");
        if text::width(&on_one_line) <= self.width {
            self.add(&on_one_line, ACCENT);
        } else {
            self.add(&options.join("\n"), ACCENT);
        }
    }

    /// Adds a field. Its further rows are indented, so none can pass for a field.
    fn add_field(&mut self, field: &ShownField) {
        let shown = text::visible(self.clip(&format!("{}: {}", field.name, field.text)));
        let room = self.width.saturating_sub(DETAIL_INDENT.len());
        let mut indent = "";

        for part in shown.split('\n').flat_map(|line| text::wrap(line, room)) {
            self.rows.push(Row::of(indent, PLAIN).add(part, PLAIN));
            indent = DETAIL_INDENT;
        }
    }

    fn add(&mut self, text: &str, style: Style) {
        self.add_lines(text, "", |_| style);
    }

    /// Adds a text, wrapped, with its hidden characters spelt out and a style for each of its lines.
    fn add_lines(&mut self, text: &str, indent: &str, style_of: impl Fn(&str) -> Style) {
        let shown = text::visible(self.clip(text));
        let room = self.width.saturating_sub(indent.len());

        for line in shown.trim_end_matches('\n').split('\n') {
            let style = style_of(line);

            for part in text::wrap(line, room) {
                self.rows.push(Row::of(indent, PLAIN).add(part, style));
            }
        }
    }

    fn add_indented(&mut self, rows: Vec<Row>) {
        let indented = rows
            .into_iter()
            .map(|row| Row::of(DETAIL_INDENT, PLAIN).join(row));

        self.rows.extend(indented);
    }

    /// Returns as much of a text as this form lays out.
    fn clip<'t>(&mut self, text: &'t str) -> &'t str {
        if self.form == CardForm::Full || text.len() <= TILED_TEXT_BYTES {
            return text;
        }

        self.is_clipped = true;
        &text[..text.floor_char_boundary(TILED_TEXT_BYTES)]
    }
}

fn edited_paths(subject: &Subject) -> &[String] {
    match subject {
        Subject::ToolCall(ToolCall {
            action: ToolAction::Edit { paths },
            ..
        }) => paths,
        Subject::ToolCall(_) | Subject::Gate(_) | Subject::Unstated => &[],
    }
}

/// Returns a request in our own words, if the agent's title for its edit only names the file and sums up the diff.
fn without_summary_of_diff(request: &str, subject: &Subject) -> Option<String> {
    let (Subject::ToolCall(call), [path]) = (subject, edited_paths(subject)) else {
        return None;
    };

    let title = call.title.as_deref()?;
    let (_, remarks) = request.split_once(title)?;
    let file_name = path.rsplit('/').next()?;

    if title.contains(file_name) {
        Some(format!("wants to change {path}:{remarks}"))
    } else {
        None
    }
}

/// Returns the command of an input, if that is what the pause's detail shows. It is then edited as text.
pub fn plain_command<'a>(pause: &PauseEntry, input: &'a Value) -> Option<&'a str> {
    let original = pause.input.as_ref()?.get("command")?.as_str()?;
    let can_be_typed = text::visible(original) == original;

    if can_be_typed && pause.detail.as_deref() == Some(original) {
        input.get("command")?.as_str()
    } else {
        None
    }
}

fn edited_command<'a>(pause: &PauseEntry, draft: &'a Draft) -> Option<&'a str> {
    plain_command(pause, draft.input.as_ref()?)
}

fn request_words(pause: &PauseEntry) -> Option<&str> {
    pause.message.as_deref().or(pause.reason.as_deref())
}

/// Whether the request makes a sentence with the agent's name before it.
///
/// Those that we write always do, unless they quote the agent's title for its call. Of a message in
/// the agent's own words, only the first word can tell.
fn reads_on_from_name(card: &Card) -> bool {
    match &card.subject {
        Subject::ToolCall(call) => call.title.is_none(),
        Subject::Gate(_) => true,
        Subject::Unstated => request_words(&card.pause).is_none_or(starts_with_verb),
    }
}

fn starts_with_verb(request: &str) -> bool {
    SENTENCE_VERBS.iter().any(|verb| request.starts_with(verb))
}

fn detail_stands_for_input(card: &Card) -> bool {
    let call = match &card.subject {
        Subject::ToolCall(call) => Some(call),
        Subject::Gate(_) | Subject::Unstated => None,
    };

    pause_fields::detail_stands_for_input(&card.pause, call)
}

/// Whether a detail is coloured as a diff: one that we made of a pinned file, or an agent's text that holds one.
fn detail_is_diff(card: &Card, detail: &str) -> bool {
    let is_diff_header = |line: &str| line.starts_with("@@") || line.starts_with("+++ ");

    card.subject == Subject::Gate(Gate::Pin) || detail.lines().any(is_diff_header)
}

fn diff_line_style(line: &str) -> Style {
    match line.chars().next() {
        Some('+') => GOOD,
        Some('-') => BAD,
        Some('@') => ACCENT,
        _ => PLAIN,
    }
}

/// Returns the option at this place, with its mark.
pub fn option(pause: &PauseEntry, draft: &Draft, place: usize) -> Option<String> {
    let label = pause.options.get(place)?;
    let is_chosen = draft.chosen.contains(&place);

    if pause.multiple {
        let cursor = if draft.cursor == place { "▸" } else { " " };
        let mark = if is_chosen { "x" } else { " " };

        Some(format!("{cursor}[{mark}] {label}"))
    } else {
        let mark = if is_chosen { "●" } else { " " };

        Some(format!("({mark}) {label}"))
    }
}
