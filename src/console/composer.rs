//! Writing for a pause or an agent: what an editor opens with, and what becomes of its text.

use std::time::Instant;

use super::channel::ConsoleEffect;
use super::drafts::Drafts;
use super::drawn::Drawn;
use super::editor::{self, ClosingKey, EditorError, EditorPurpose, Written};
use super::focus::Focus;
use super::key_refusal::KeyRefusal;
use super::messages::Messages;
use super::overlays::{KeptText, Overlays};
use super::selection::Selection;
use super::{intent, selected};
use crate::api::{Tone, View};
use crate::model::AgentName;

/// The parts that an editor may change, lent as it opens or closes.
pub struct Composer<'a> {
    pub view: &'a View,
    pub drawn: &'a Drawn,
    pub focus: &'a Focus,
    pub may_act: Result<(), KeyRefusal>,
    pub selection: &'a mut Selection,
    pub drafts: &'a mut Drafts,
    pub overlays: &'a mut Overlays,
    pub messages: &'a mut Messages,
    pub effects: &'a mut Vec<ConsoleEffect>,
}

/// What is left to do once an editor's text has been accepted.
pub enum Accepted {
    Done,
    /// The filter that was being typed is to be cleared.
    FilterDropped,
    /// The text is to be said to the agent.
    Instruction {
        agent: AgentName,
        text: String,
    },
}

impl Composer<'_> {
    pub fn open_note_editor(&mut self) -> Result<(), KeyRefusal> {
        self.may_act?;

        let pause = self.drawn.pause_on_screen(self.view)?.pause;
        let note = self.drafts.get(pause).note.clone().unwrap_or_default();

        let pause = pause.id.clone();
        self.overlays
            .open_editor(EditorPurpose::Note { pause }, note);

        Ok(())
    }

    pub fn open_input_editor(&mut self) -> Result<(), KeyRefusal> {
        self.may_act?;

        let pause = self.drawn.pause_on_screen(self.view)?.pause;
        let edited = self.drafts.get(pause).input.as_ref();
        let input = edited.or(pause.input.as_ref()).ok_or(KeyRefusal::NoInput)?;

        let pause = pause.id.clone();
        let json = editor::editable_json(input);
        self.overlays
            .open_editor(EditorPurpose::Input { pause }, json);

        Ok(())
    }

    pub fn open_instruction_editor(&mut self) -> Result<(), KeyRefusal> {
        self.may_act?;

        let agent = intent::addressed_agent(self.view, self.focus);
        let agent = agent.ok_or(KeyRefusal::NoAgent)?;

        let purpose = EditorPurpose::Instruction { agent };
        self.overlays.open_editor(purpose, String::new());

        Ok(())
    }

    /// Puts an editor's text to its use, or says why the editor must stay open.
    pub fn accept_written(
        &mut self,
        written: Written,
        now: Instant,
    ) -> Result<Accepted, EditorError> {
        let is_escape = written.closing_key == ClosingKey::Escape;
        let text = written.text;
        let open_pause =
            |id: &str| selected::pause(self.view).filter(|pause| pause.id == id && pause.is_open());

        match written.purpose {
            EditorPurpose::Filter if is_escape => return Ok(Accepted::FilterDropped),
            EditorPurpose::Filter => {}

            EditorPurpose::Instruction { .. } if is_escape || text.trim().is_empty() => {
                self.overlays.keep(KeptText::Instruction(text));
            }
            EditorPurpose::Instruction { agent } => {
                self.may_act?;
                return Ok(Accepted::Instruction { agent, text });
            }

            EditorPurpose::Note { pause } => match open_pause(&pause) {
                Some(pause) => self.drafts.set_note(pause, text),
                None => self.save_text_of_closed_pause(text, now),
            },

            EditorPurpose::Input { pause } => {
                let Some(pause) = open_pause(&pause) else {
                    self.save_text_of_closed_pause(text, now);
                    return Ok(Accepted::Done);
                };

                match serde_json::from_str(&text) {
                    Ok(input) => self.drafts.set_input(pause, input),
                    Err(_) if is_escape => {
                        let dropped = "The edit was not valid JSON, so it was dropped.";
                        self.messages.say(Tone::Ask, dropped, now);
                    }
                    Err(error) => return Err(error.into()),
                }
            }
        }

        Ok(Accepted::Done)
    }

    /// Copies and keeps what was written for a pause that has closed meanwhile, and moves on from that pause.
    fn save_text_of_closed_pause(&mut self, text: String, now: Instant) {
        self.effects.push(ConsoleEffect::Copy(text.clone()));
        self.overlays.keep(KeptText::Note(text));
        self.selection.release_pause();

        let saved = "That pause has closed. Your text is copied, and kept for the next note.";
        self.messages.say(Tone::Ask, saved, now);
    }
}
