//! The editor for a note, a pause's input, an instruction or a filter. Closing it never answers a pause.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::Style;
use serde_json::Value;
use tui_textarea::{CursorMove, TextArea, WrapMode};

use super::key_refusal::KeyRefusal;
use crate::model::AgentName;
use crate::text;

/// What an editor's text is for.
#[derive(Clone, Debug, PartialEq)]
pub enum EditorPurpose {
    Note { pause: String },
    Input { pause: String },
    Instruction { agent: AgentName },
    Filter,
}

impl EditorPurpose {
    pub fn is_for_pause(&self) -> bool {
        matches!(self, Self::Note { .. } | Self::Input { .. })
    }
}

/// The key with which the operator asks to close an editor.
#[derive(Clone, Copy, PartialEq)]
pub enum ClosingKey {
    Enter,
    Escape,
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
}

/// A text that is being written. No control character is typed or pasted into it.
pub struct Editor {
    purpose: EditorPurpose,
    area: TextArea<'static>,
    /// Shown until the next key.
    error: Option<EditorError>,
}

impl Editor {
    /// Opens an editor with the cursor after `text`.
    pub fn new(purpose: EditorPurpose, text: &str) -> Self {
        let lines = text.split('\n').map(String::from).collect();

        let mut area = TextArea::new(lines);
        area.set_cursor_line_style(Style::default());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);

        Self {
            purpose,
            area,
            error: None,
        }
    }

    pub fn purpose(&self) -> &EditorPurpose {
        &self.purpose
    }

    pub fn widget(&self) -> &TextArea<'static> {
        &self.area
    }

    pub fn error(&self) -> Option<&EditorError> {
        self.error.as_ref()
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn show_error(&mut self, error: EditorError) {
        self.error = Some(error);
    }

    /// Inserts a text without its controls. A filter has one line, so there a line break becomes a space.
    pub fn paste(&mut self, pasted: &str) {
        let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<_> = pasted.split('\n').map(text::plain).collect();

        let line_break = if self.purpose == EditorPurpose::Filter {
            " "
        } else {
            "\n"
        };

        self.area.insert_str(lines.join(line_break));
    }

    /// Applies a key. Returns what has been written if the key asks to close the editor.
    pub fn on_key(&mut self, key: KeyEvent) -> Option<Written> {
        self.error = None;

        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
        match key.code {
            KeyCode::Esc => return Some(self.written(ClosingKey::Escape)),
            KeyCode::Char('c') if has_control => return Some(self.written(ClosingKey::Escape)),
            KeyCode::Enter if key.modifiers.is_empty() => {
                return Some(self.written(ClosingKey::Enter));
            }

            KeyCode::Enter => self.paste("\n"),
            KeyCode::Char('j') if has_control => self.paste("\n"),
            KeyCode::Char(character) if character.is_control() => {}
            _ => {
                self.area.input(key);
            }
        }

        None
    }

    fn written(&self, closing_key: ClosingKey) -> Written {
        Written {
            purpose: self.purpose.clone(),
            text: self.text(),
            closing_key,
        }
    }
}

/// Returns a pause's input as it is edited. Hidden characters are written as JSON escapes, which show and mean the same.
pub fn editable_json(input: &Value) -> String {
    let mut editable = String::new();

    for character in format!("{input:#}").chars() {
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
