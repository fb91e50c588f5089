//! The form that starts a new agent.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::outcome::OverlayOutcome;
use super::text_field::{ClosingKey, FieldLines, TextField};
use crate::console::errand::{Errand, NewAgent, NewAgentField, StartProblem};
use crate::console::key_refusal::KeyRefusal;
use crate::console::options::Options;
use crate::console::step;
use crate::console::theme::{ACCENT, BAD, PLAIN, QUIET};
use crate::console::widgets::border::{Border, MARGINS, bordered_height, draw_foot, padded};
use crate::console::widgets::hints::fixed_hint_row;
use crate::console::widgets::row::{Row, paragraph, put};
use crate::model::Problem;

const WIDTH: u16 = 78;
const LABEL_WIDTH: u16 = 11;
/// The prompt has these rows at the least, and at the most.
const FEWEST_PROMPT_ROWS: u16 = 3;
const MOST_PROMPT_ROWS: u16 = 10;

const FIELDS: [NewAgentField; 4] = [
    NewAgentField::Program,
    NewAgentField::Folder,
    NewAgentField::Prompt,
    NewAgentField::Budget,
];

pub struct AgentForm {
    /// In the order of [`FIELDS`].
    texts: [TextField; 4],
    cursor: usize,
    state: FormState,
}

enum FormState {
    Filling,
    Starting,
    Refused(Problem),
}

impl Default for AgentForm {
    fn default() -> Self {
        let lines = |field| {
            if field == NewAgentField::Prompt {
                FieldLines::Many
            } else {
                FieldLines::One
            }
        };

        Self {
            texts: FIELDS.map(|field| TextField::new("", lines(field))),
            cursor: 0,
            state: FormState::Filling,
        }
    }
}

impl AgentForm {
    pub fn paste(&mut self, text: &str) {
        self.texts[self.cursor].paste(text);
    }

    /// Enter goes to the next field, and only from the last does it start the agent.
    pub fn on_key(&mut self, key: KeyEvent) -> OverlayOutcome {
        if matches!(self.state, FormState::Refused(_)) {
            self.state = FormState::Filling;
        }

        let is_one_line = FIELDS[self.cursor] != NewAgentField::Prompt;

        let by = match key.code {
            KeyCode::Tab => 1,
            KeyCode::BackTab => -1,
            KeyCode::Down if is_one_line => 1,
            KeyCode::Up if is_one_line => -1,
            _ => match self.texts[self.cursor].on_key(key) {
                None => return OverlayOutcome::Taken,
                Some(ClosingKey::Escape) => return OverlayOutcome::Dismissed,
                Some(ClosingKey::Enter) if self.is_at_last_field() => return self.start(),
                Some(ClosingKey::Enter) => 1,
            },
        };

        self.cursor = step::around(self.cursor, by, FIELDS.len());

        OverlayOutcome::Taken
    }

    /// Says why the agent was not started, and goes to the field at fault.
    pub fn show_problem(&mut self, StartProblem { field, problem }: StartProblem) {
        if let Some(field) = field {
            self.cursor = field as usize;
        }

        self.state = FormState::Refused(problem);
    }

    fn is_at_last_field(&self) -> bool {
        self.cursor + 1 == FIELDS.len()
    }

    fn start(&mut self) -> OverlayOutcome {
        if matches!(self.state, FormState::Starting) {
            return OverlayOutcome::Refused(KeyRefusal::StillStarting);
        }
        self.state = FormState::Starting;

        let [program, folder, prompt, budget] = self.texts.each_ref().map(TextField::text);

        OverlayOutcome::Asks(Errand::Start(NewAgent {
            program,
            folder,
            prompt,
            budget,
        }))
    }

    pub fn draw(&self, options: &Options, body: Rect, buffer: &mut Buffer) {
        let text_width = WIDTH.min(body.width).saturating_sub(MARGINS);
        let status = self.status_rows(text_width);

        let prompt = &self.texts[NewAgentField::Prompt as usize];
        let prompt_rows = prompt.height(text_width.saturating_sub(LABEL_WIDTH), MOST_PROMPT_ROWS);
        let heights = [
            1,
            1,
            prompt_rows.max(FEWEST_PROMPT_ROWS),
            1,
            status.len() as u16,
        ];

        let height = bordered_height(heights.iter().sum::<u16>().into());
        let area = body.centered(Length(WIDTH), Length(height));
        let inner = padded(Border::new("New agent", ACCENT).draw(area, buffer));

        let [field_areas @ .., status_area] =
            Layout::vertical(heights.map(Length)).areas::<5>(inner);
        for (place, field_area) in field_areas.into_iter().enumerate() {
            self.draw_field(place, options, field_area, buffer);
        }
        put(status, status_area, buffer);

        let enter = if self.is_at_last_field() {
            "start it"
        } else {
            "next"
        };
        let keys = [
            ("enter", enter),
            ("tab", "another field"),
            ("esc", "keep for later"),
        ];
        draw_foot(fixed_hint_row(&keys), area, buffer);
    }

    /// Draws a field's label, and its text or what an empty one stands for.
    fn draw_field(&self, place: usize, options: &Options, area: Rect, buffer: &mut Buffer) {
        let (label, default) = match FIELDS[place] {
            NewAgentField::Program => ("program", "claude"),
            NewAgentField::Folder => ("folder", options.folder.as_str()),
            NewAgentField::Prompt => ("prompt", "what it is to do"),
            NewAgentField::Budget => ("budget", "no limit"),
        };
        let [label_area, text_area] =
            Layout::horizontal([Length(LABEL_WIDTH), Fill(1)]).areas(area);

        let field = &self.texts[place];
        let text = field.text();

        // The default stands clear of the cursor, so that it does not look typed.
        let is_at_cursor = place == self.cursor;
        let (label_row, indent) = if is_at_cursor {
            (Row::of(&format!("▸ {label}"), ACCENT.bold()), "  ")
        } else {
            (Row::of(&format!("  {label}"), PLAIN), "")
        };
        put([label_row], label_area, buffer);

        if text.is_empty() {
            let default_row = Row::of(indent, PLAIN).rest(default, text_area.width, QUIET);
            put([default_row], text_area, buffer);
        }

        if is_at_cursor {
            field.draw(text_area, buffer);
        } else if !text.is_empty() {
            put(paragraph(&text, text_area.width, PLAIN), text_area, buffer);
        }
    }

    /// Returns a blank row, and then what the field at the cursor takes, or how the start has gone.
    fn status_rows(&self, width: u16) -> Vec<Row> {
        let advice = match FIELDS[self.cursor] {
            NewAgentField::Program => "claude, codex, gemini or pi.",
            NewAgentField::Folder => "Where it works. ~ is your home.",
            NewAgentField::Prompt => "Ctrl-J starts a new line.",
            NewAgentField::Budget => "The most dollars that it may spend in its whole life.",
        };

        let mut rows = vec![Row::new()];
        match &self.state {
            FormState::Filling => rows.extend(paragraph(advice, width, QUIET)),
            FormState::Starting => rows.push(Row::of("Starting…", ACCENT)),
            FormState::Refused(problem) => rows.extend(paragraph(&problem.to_string(), width, BAD)),
        }

        rows
    }
}
