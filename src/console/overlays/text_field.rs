//! A text that is being typed. No control character is typed or pasted into it.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::widgets::Widget;
use tui_textarea::{CursorMove, TextArea, WrapMode};

use crate::text;

/// Whether a field takes line breaks. In one line, a pasted break becomes a space.
#[derive(Clone, Copy, PartialEq)]
pub enum FieldLines {
    One,
    Many,
}

/// The key with which the operator leaves a field.
#[derive(Clone, Copy, PartialEq)]
pub enum ClosingKey {
    Enter,
    Escape,
}

pub struct TextField {
    area: TextArea<'static>,
    lines: FieldLines,
}

impl TextField {
    /// Returns a field with the cursor after `text`.
    pub fn new(text: &str, lines: FieldLines) -> Self {
        let mut area = TextArea::new(text.split('\n').map(String::from).collect());
        area.set_cursor_line_style(Style::default());
        if lines == FieldLines::Many {
            area.set_wrap_mode(WrapMode::WordOrGlyph);
        }
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);

        Self { area, lines }
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    /// Returns how many rows it needs at this width, with its cursor, up to `most`.
    pub fn height(&self, width: u16, most: u16) -> u16 {
        let room = width.saturating_sub(1).into();
        let rows = self
            .area
            .lines()
            .iter()
            .flat_map(|line| text::wrap(line, room));

        rows.take(most.into()).count().max(1) as u16
    }

    pub fn paste(&mut self, pasted: &str) {
        let pasted = pasted.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<_> = pasted.split('\n').map(text::plain).collect();

        self.area.insert_str(lines.join(match self.lines {
            FieldLines::One => " ",
            FieldLines::Many => "\n",
        }));
    }

    /// Applies a key, unless it is one that leaves the field.
    pub fn on_key(&mut self, key: KeyEvent) -> Option<ClosingKey> {
        let has_control = key.modifiers.contains(KeyModifiers::CONTROL);

        match key.code {
            KeyCode::Esc => return Some(ClosingKey::Escape),
            KeyCode::Char('c') if has_control => return Some(ClosingKey::Escape),
            KeyCode::Enter if key.modifiers.is_empty() => return Some(ClosingKey::Enter),

            KeyCode::Enter => self.paste("\n"),
            KeyCode::Char('j' | 'm') if has_control => self.paste("\n"),
            // As in a shell. The widget would undo.
            KeyCode::Char('u') if has_control => {
                self.area.delete_line_by_head();
            }
            KeyCode::Char(character) if character.is_control() => {}
            _ => {
                self.area.input(key);
            }
        }

        None
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        let has_room_to_wrap = area.width > 1 && area.height > 0;

        if has_room_to_wrap {
            self.area.render(area, buffer);
        }
    }
}
