//! Writing for a pause or an agent: what an editor opens with, and what becomes of its text.

use std::time::Instant;

use super::channel::ConsoleEffect;
use super::key_refusal::KeyRefusal;
use super::messages::Messages;
use super::overlays::{ClosingKey, EditorError, EditorPurpose, Overlays, Written, editable_json};
use super::panes::{Panes, plain_command};
use super::scene::Scene;
use super::selected;
use crate::api::{PauseEntry, Tone};
use crate::model::AgentName;

/// The parts that an editor may change, lent as it opens or closes.
pub struct Composer<'a> {
    pub scene: &'a Scene,
    pub panes: &'a mut Panes,
    pub overlays: &'a mut Overlays,
    pub messages: &'a mut Messages,
    pub effects: &'a mut Vec<ConsoleEffect>,
}

/// A text that is to be said to an agent.
pub struct WrittenReply {
    pub agent: AgentName,
    pub text: String,
}

impl<'a> Composer<'a> {
    pub fn open_note_editor(&mut self) -> Result<(), KeyRefusal> {
        let pause = self.pause_to_write_for()?;
        let note = self.panes.pause.drafts.get(pause).note.clone();

        let pause = pause.id.clone();
        self.open_for_pause(EditorPurpose::Note { pause }, note.unwrap_or_default());

        Ok(())
    }

    /// Opens a pause's command as text or, where it has none, its input as JSON.
    pub fn open_input_editor(&mut self) -> Result<(), KeyRefusal> {
        let entry = self.pause_to_write_for()?;
        let edited = self.panes.pause.drafts.get(entry).input.as_ref();
        let input = edited.or(entry.input.as_ref()).ok_or(KeyRefusal::NoInput)?;

        let pause = entry.id.clone();
        let (purpose, text) = match plain_command(entry, input) {
            Some(command) => (EditorPurpose::Command { pause }, command.to_owned()),
            None => (EditorPurpose::Input { pause }, editable_json(input)),
        };
        self.open_for_pause(purpose, text);

        Ok(())
    }

    pub fn open_reply_editor(&mut self) -> Result<(), KeyRefusal> {
        self.scene.may_act()?;

        let agent = selected::agent(self.scene.view()).ok_or(KeyRefusal::NoAgent)?;
        if agent.discovered {
            return Err(KeyRefusal::InOwnTerminal(agent.name.clone()));
        }

        let agent = agent.name.clone();
        self.overlays
            .open_editor(EditorPurpose::Reply { agent }, String::new());

        Ok(())
    }

    pub fn open_filter_editor(&mut self) {
        let filter = self.panes.filtered(self.scene).filter().unwrap_or_default();

        self.overlays
            .open_editor(EditorPurpose::Filter, filter.to_owned());
    }

    /// Makes a filter take effect as it is typed.
    pub fn apply_typed_filter(&mut self) {
        if let Some(filter) = self.overlays.typed_filter() {
            self.panes.filtered(self.scene).set_filter(filter);
        }
    }

    /// Puts an editor's text to its use and closes the editor, or shows why it must stay open.
    pub fn submit(&mut self, written: Written, now: Instant) -> Option<WrittenReply> {
        match self.accept(written, now) {
            Ok(reply) => {
                self.overlays.close();
                self.panes.pause.unpin(self.scene.view());

                reply
            }
            Err(error) => {
                self.overlays.show_editor_error(error);
                None
            }
        }
    }

    fn pause_to_write_for(&self) -> Result<&'a PauseEntry, KeyRefusal> {
        self.scene.may_act()?;

        self.panes.pause.on_screen(self.scene)
    }

    fn open_for_pause(&mut self, purpose: EditorPurpose, text: String) {
        self.panes.pause.pin();
        self.overlays.open_editor(purpose, text);
    }

    fn accept(
        &mut self,
        written: Written,
        now: Instant,
    ) -> Result<Option<WrittenReply>, EditorError> {
        let Written {
            purpose,
            text,
            closing_key,
        } = written;
        let is_escape = closing_key == ClosingKey::Escape;

        match &purpose {
            EditorPurpose::Filter if is_escape => self.panes.filtered(self.scene).cancel_filter(),
            EditorPurpose::Filter => {}

            EditorPurpose::Reply { agent } if is_escape || text.trim().is_empty() => {
                self.overlays.keep_reply(agent.clone(), text);
            }
            EditorPurpose::Reply { agent } => {
                self.scene.may_act()?;

                return Ok(Some(WrittenReply {
                    agent: agent.clone(),
                    text,
                }));
            }

            EditorPurpose::Note { pause }
            | EditorPurpose::Command { pause }
            | EditorPurpose::Input { pause } => {
                let on_card = selected::pause(self.scene.view());

                match on_card.filter(|it| it.id == *pause && it.is_open()) {
                    None => self.save_text_of_closed_pause(text, now),
                    Some(pause) => match self.add_to_draft(pause, &purpose, text) {
                        Err(error) if is_escape => self.messages.say(
                            Tone::Ask,
                            format!("The edit was dropped. {error}"),
                            now,
                        ),
                        result => result?,
                    },
                }
            }
        }

        Ok(None)
    }

    fn add_to_draft(
        &mut self,
        pause: &PauseEntry,
        purpose: &EditorPurpose,
        text: String,
    ) -> Result<(), EditorError> {
        let drafts = &mut self.panes.pause.drafts;

        match purpose {
            EditorPurpose::Command { .. } if text.trim().is_empty() => {
                return Err(EditorError::NoCommand);
            }
            EditorPurpose::Command { .. } => drafts.set_command(pause, text),
            EditorPurpose::Input { .. } => drafts.set_input(pause, serde_json::from_str(&text)?),
            EditorPurpose::Note { .. } => drafts.set_note(pause, text),
            EditorPurpose::Reply { .. } | EditorPurpose::Filter => {}
        }

        Ok(())
    }

    /// Copies and keeps what was written for a pause that has closed meanwhile.
    fn save_text_of_closed_pause(&mut self, text: String, now: Instant) {
        self.effects.push(ConsoleEffect::Copy(text.clone()));
        self.overlays.keep_note(text);

        let saved = "That pause has closed. Your text is copied, and kept for the next note.";
        self.messages.say(Tone::Ask, saved, now);
    }
}
