//! The editor for a note, a pause's command or input, a reply or a filter. Closing it never answers a pause.

use crossterm::event::KeyEvent;
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use serde_json::Value;

use super::text_field::{ClosingKey, FieldLines, TextField};
use crate::api::View;
use crate::console::key_refusal::KeyRefusal;
use crate::console::selected;
use crate::console::theme::{ACCENT, BAD};
use crate::console::widgets::border::{BORDER_ROWS, Border, MARGINS, draw_foot, padded};
use crate::console::widgets::hints::fixed_hint_row;
use crate::console::widgets::row::{Row, put};
use crate::model::{AgentName, packed};
use crate::present::entries;
use crate::text;

const PAUSE_KEYS: &[(&str, &str)] = &[("enter", "back to the card"), ("ctrl-j", "new line")];
const REPLY_KEYS: &[(&str, &str)] = &[
    ("enter", "send"),
    ("esc", "keep for later"),
    ("ctrl-j", "new line"),
];
const FILTER_KEYS: &[(&str, &str)] = &[("enter", "keep"), ("esc", "clear")];

/// What an editor's text is for.
#[derive(Clone, Debug, PartialEq)]
pub enum EditorPurpose {
    Note { pause: String },
    Command { pause: String },
    Input { pause: String },
    Reply { agent: AgentName },
    Filter,
}

impl EditorPurpose {
    pub fn is_for_pause(&self) -> bool {
        matches!(
            self,
            Self::Note { .. } | Self::Command { .. } | Self::Input { .. }
        )
    }
}

/// What an editor holds when the operator asks to close it.
pub struct Written {
    pub purpose: EditorPurpose,
    pub text: String,
    pub closing_key: ClosingKey,
}

/// Why an editor stays open when the operator asks to close it.
#[derive(Debug, thiserror::Error)]
pub enum EditorError {
    #[error(transparent)]
    CannotSend(#[from] KeyRefusal),
    #[error("Not valid JSON: {0}")]
    NotJson(#[from] serde_json::Error),
    #[error("The command is empty.")]
    NoCommand,
}

pub struct Editor {
    purpose: EditorPurpose,
    field: TextField,
    /// Shown until the next key.
    error: Option<EditorError>,
}

impl Editor {
    /// Opens an editor with the cursor after `text`.
    pub fn new(purpose: EditorPurpose, text: &str) -> Self {
        let lines = if purpose == EditorPurpose::Filter {
            FieldLines::One
        } else {
            FieldLines::Many
        };

        Self {
            purpose,
            field: TextField::new(text, lines),
            error: None,
        }
    }

    pub fn purpose(&self) -> &EditorPurpose {
        &self.purpose
    }

    pub fn text(&self) -> String {
        self.field.text()
    }

    pub fn show_error(&mut self, error: EditorError) {
        self.error = Some(error);
    }

    pub fn paste(&mut self, pasted: &str) {
        self.field.paste(pasted);
    }

    /// Applies a key. Returns what has been written if the key asks to close the editor.
    pub fn on_key(&mut self, key: KeyEvent) -> Option<Written> {
        self.error = None;
        let closing_key = self.field.on_key(key)?;

        Some(Written {
            purpose: self.purpose.clone(),
            text: self.text(),
            closing_key,
        })
    }

    /// Returns the rows that it takes below the panes, of which it leaves half. A filter is typed in the footer.
    pub fn height(&self, room: Rect) -> u16 {
        if self.purpose == EditorPurpose::Filter {
            return 0;
        }

        let most_rows = (room.height / 2).saturating_sub(BORDER_ROWS);

        self.field
            .height(room.width.saturating_sub(MARGINS), most_rows)
            + BORDER_ROWS
    }

    pub fn draw(&self, view: &View, dock: Rect, footer: Rect, buffer: &mut Buffer) {
        let (title, keys) = match &self.purpose {
            EditorPurpose::Note { pause } => (format!("Note for pause {pause}"), PAUSE_KEYS),
            EditorPurpose::Command { pause } => (format!("Command of pause {pause}"), PAUSE_KEYS),
            EditorPurpose::Input { pause } => {
                (format!("Input (JSON) of pause {pause}"), PAUSE_KEYS)
            }
            EditorPurpose::Reply { agent } => (format!("Reply to {agent}"), REPLY_KEYS),
            EditorPurpose::Filter => return self.draw_filter(footer, buffer),
        };

        let inner = padded(Border::new(title, ACCENT).draw(dock, buffer));
        self.field.draw(inner, buffer);

        let status = match self.trouble(view) {
            Some(trouble) => Row::of(&trouble, BAD.bold()),
            None => fixed_hint_row(keys),
        };
        draw_foot(status, dock, buffer);
    }

    fn draw_filter(&self, footer: Rect, buffer: &mut Buffer) {
        let prompt = Row::of(" / ", ACCENT.bold());
        let keys = fixed_hint_row(FILTER_KEYS);

        let widths = [
            Length(prompt.width() as u16),
            Fill(1),
            Length(keys.width() as u16 + 1),
        ];
        let [prompt_area, field_area, keys_area] = Layout::horizontal(widths).areas(footer);

        put([prompt], prompt_area, buffer);
        self.field.draw(field_area, buffer);
        put([keys], keys_area, buffer);
    }

    /// Says that its pause has closed, or else why its text was not accepted.
    fn trouble(&self, view: &View) -> Option<String> {
        if self.purpose.is_for_pause()
            && let Some(pause) = selected::pause(view)
            && !pause.is_open()
        {
            let fate = entries::pause_fate(pause);
            return Some(format!(
                "This pause has closed ({fate}). Your text is kept."
            ));
        }

        self.error.as_ref().map(ToString::to_string)
    }
}

/// Returns a pause's input as it is edited. Hidden characters are written as JSON escapes, which show and mean the same.
pub fn editable_json(input: &Value) -> String {
    let mut editable = String::new();

    for character in format!("{:#}", packed::unpacked(input)).chars() {
        if !is_hidden(character) {
            editable.push(character);
            continue;
        }

        for unit in character.encode_utf16(&mut [0; 2]) {
            editable.push_str(&format!("\\u{unit:04x}"));
        }
    }

    editable
}

/// Whether a character cannot be shown as it is.
fn is_hidden(character: char) -> bool {
    let alone = character.to_string();

    text::visible(&alone) != alone
}
