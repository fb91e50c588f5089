//! The note, input, instruction and filter editors. Closing one never answers a pause.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::Style;
use tui_textarea::{CursorMove, TextArea, WrapMode};

use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Note,
    Input,
    Instruction,
    Filter,
}

pub struct Editor {
    pub kind: Kind,
    /// The pause or agent that the text is for.
    pub subject: String,
    pub area: TextArea<'static>,
    pub error: Option<String>,
}

impl Editor {
    fn new(kind: Kind, subject: String, text: &str) -> Self {
        let mut area = TextArea::new(text.split('\n').map(String::from).collect());
        area.set_cursor_line_style(Style::default());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.move_cursor(CursorMove::Bottom);
        area.move_cursor(CursorMove::End);
        Self {
            kind,
            subject,
            area,
            error: None,
        }
    }

    pub fn is_for_pause(&self) -> bool {
        matches!(self.kind, Kind::Note | Kind::Input)
    }

    pub fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    pub fn paste(&mut self, text: &str) {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<_> = text.split('\n').map(crate::text::plain).collect();
        self.area
            .insert_str(lines.join(if self.kind == Kind::Filter { " " } else { "\n" }));
    }
}

/// Hidden characters are written as JSON escapes, which show and mean the same.
fn editable(input: &serde_json::Value) -> String {
    let escape = |c: char| match crate::text::visible(c.encode_utf8(&mut [0; 4])).starts_with("<U+")
    {
        true => c
            .encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!("\\u{unit:04x}"))
            .collect(),
        false => c.to_string(),
    };
    format!("{input:#}").chars().map(escape).collect()
}

impl Console {
    pub(super) fn open_editor(&mut self, kind: Kind, now: Instant) {
        match self.editor_start(kind) {
            Ok((subject, text)) => {
                let kept = self
                    .kept
                    .take_if(|(kept, _)| *kept == kind && text.is_empty())
                    .map(|(_, text)| text);
                self.overlay = Some(Overlay::Editor(Box::new(Editor::new(
                    kind,
                    subject,
                    &kept.unwrap_or(text),
                ))));
            }
            Err(why) => self.say(Tone::Ask, why, now),
        }
    }

    fn editor_start(&mut self, kind: Kind) -> Result<(String, String), &'static str> {
        if kind == Kind::Filter {
            return Ok((String::new(), self.filter().clone()));
        }
        self.may_act()?;
        if kind == Kind::Instruction {
            return Ok((
                self.addressee().ok_or("No agent is selected.")?,
                String::new(),
            ));
        }
        let pause = self.pause_on_screen()?;
        let draft = self.draft_for(&pause.id);
        let text = match kind {
            Kind::Input => draft
                .input
                .as_ref()
                .or(pause.input.as_ref())
                .map(editable)
                .ok_or("This pause has no input to edit.")?,
            _ => draft.note.unwrap_or_default(),
        };
        Ok((pause.id.clone(), text))
    }

    fn filter(&mut self) -> &mut String {
        match self.focus {
            Pane::Findings => &mut self.query.finding_filter,
            Pane::Stderr => &mut self.stderr.search,
            _ => &mut self.query.agent_filter,
        }
    }

    /// A filter takes effect as it is typed.
    pub(super) fn apply_filter(&mut self) {
        if let Some(Overlay::Editor(editor)) = self
            .overlay
            .as_ref()
            .filter(|it| matches!(it, Overlay::Editor(it) if it.kind == Kind::Filter))
        {
            *self.filter() = editor.text();
        }
    }

    pub(super) fn edit(&mut self, mut editor: Box<Editor>, key: KeyEvent, now: Instant) {
        let is_control = |letter: char| {
            key.code == KeyCode::Char(letter) && key.modifiers.contains(KeyModifiers::CONTROL)
        };
        let is_escape = key.code == KeyCode::Esc || is_control('c');
        editor.error = None;
        if is_control('j') || (key.code == KeyCode::Enter && !key.modifiers.is_empty()) {
            editor.paste("\n");
        } else if is_escape || key.code == KeyCode::Enter {
            match self.close_editor(&editor, is_escape, now) {
                Ok(()) => return,
                Err(why) => editor.error = Some(why),
            }
        } else if !matches!(key.code, KeyCode::Char(c) if c.is_control()) {
            editor.area.input(key);
        }
        self.overlay = Some(Overlay::Editor(editor));
        self.apply_filter();
    }

    fn close_editor(
        &mut self,
        editor: &Editor,
        is_escape: bool,
        now: Instant,
    ) -> Result<(), String> {
        let (text, subject) = (editor.text(), &editor.subject);
        let is_open = self
            .pause()
            .is_some_and(|pause| pause.id == *subject && pause.is_open());
        match editor.kind {
            Kind::Filter if is_escape => self.filter().clear(),
            Kind::Filter => {}
            Kind::Instruction if is_escape || text.trim().is_empty() => {
                self.kept = Some((editor.kind, text))
            }
            Kind::Instruction => {
                self.may_act()?;
                self.operate(subject.clone(), Verb::Say(text));
            }
            Kind::Note | Kind::Input if !is_open => {
                self.outbox.push(Outgoing::Copy(text.clone()));
                self.kept = Some((Kind::Note, text));
                self.query.pause.id = None;
                self.say(
                    Tone::Ask,
                    "That pause has closed. Your text is copied, and kept for the next note.",
                    now,
                );
            }
            Kind::Note => {
                self.edit_draft(subject).note = Some(text).filter(|note| !note.trim().is_empty())
            }
            Kind::Input => match serde_json::from_str(&text) {
                Ok(input) => {
                    self.edit_draft(subject).input = Some(input).filter(|input| {
                        Some(input) != self.pause().and_then(|it| it.input.as_ref())
                    })
                }
                Err(_) if is_escape => self.say(
                    Tone::Ask,
                    "The edit was not valid JSON, so it was dropped.",
                    now,
                ),
                Err(error) => return Err(format!("Not valid JSON: {error}")),
            },
        }
        Ok(())
    }
}
