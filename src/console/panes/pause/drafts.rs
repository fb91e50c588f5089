//! The answers that the operator is preparing.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::reading::CardReading;
use crate::api::{PauseEntry, View};
use crate::console::key_refusal::KeyRefusal;
use crate::console::step;
use crate::model::{Answer, Decision, packed};

/// What the operator has prepared for one pause.
#[derive(Default)]
pub struct Draft {
    pub note: Option<String>,
    /// The edited input, if it differs from the pause's own.
    pub input: Option<Value>,
    /// The places of the chosen options among the pause's options.
    pub chosen: BTreeSet<usize>,
    /// Where a pause takes several options, the place of the one that a key would tick.
    pub cursor: usize,
    /// How much of the pause has been on screen.
    pub reading: CardReading,
}

impl Draft {
    /// The chosen ones among the pause's options.
    pub fn chosen_among<'a>(&self, pause: &'a PauseEntry) -> impl Iterator<Item = &'a String> {
        self.chosen.iter().filter_map(|it| pause.options.get(*it))
    }

    /// Returns the answer that it makes. The note goes with either decision; the option and the input only resume.
    pub fn answer(&self, pause: &PauseEntry, decision: Decision) -> Answer {
        let mut answer = Answer::plain(decision);
        answer.note.clone_from(&self.note);

        if decision == Decision::Resume {
            answer.choose(self.chosen_among(pause).cloned().collect());
            answer.input.clone_from(&self.input);
        }

        answer
    }
}

static UNTOUCHED: Draft = Draft {
    note: None,
    input: None,
    chosen: BTreeSet::new(),
    cursor: 0,
    reading: CardReading::NOTHING,
};

/// A draft for each pause. None ever carries over to another pause.
#[derive(Default)]
pub struct Drafts {
    by_pause: BTreeMap<String, Draft>,
}

impl Drafts {
    pub fn get(&self, pause: &PauseEntry) -> &Draft {
        self.by_pause.get(&pause.id).unwrap_or(&UNTOUCHED)
    }

    pub fn get_mut(&mut self, pause: &PauseEntry) -> &mut Draft {
        self.by_pause.entry(pause.id.clone()).or_default()
    }

    /// Sets the note. A blank one is no note.
    pub fn set_note(&mut self, pause: &PauseEntry, note: String) {
        let is_blank = note.trim().is_empty();

        self.get_mut(pause).note = if is_blank { None } else { Some(note) };
    }

    /// Sets the edited input. The pause's own input is no edit.
    pub fn set_input(&mut self, pause: &PauseEntry, input: Value) {
        let is_unchanged =
            pause.input.as_ref().map(packed::unpacked) == Some(packed::unpacked(&input));

        self.get_mut(pause).input = if is_unchanged { None } else { Some(input) };
    }

    /// Sets the command in the pause's input, and leaves its other fields as they are.
    pub fn set_command(&mut self, pause: &PauseEntry, command: String) {
        if let Some(Value::Object(mut input)) = pause.input.clone() {
            input.insert("command".into(), command.into());
            self.set_input(pause, input.into());
        }
    }

    /// Chooses the next option or, where the pause takes several, ticks or clears the one at the cursor.
    pub fn choose_option(&mut self, pause: &PauseEntry) -> Result<(), KeyRefusal> {
        if !pause.multiple || pause.options.is_empty() {
            return self.move_option(pause, 1);
        }

        let draft = self.get_mut(pause);
        if !draft.chosen.remove(&draft.cursor) {
            draft.chosen.insert(draft.cursor);
        }

        Ok(())
    }

    /// Chooses another option or, where the pause takes several, moves the cursor.
    ///
    /// The choices go round, and the one before the first is to choose none.
    pub fn move_option(&mut self, pause: &PauseEntry, by: isize) -> Result<(), KeyRefusal> {
        if pause.options.is_empty() {
            return Err(KeyRefusal::NoOptions);
        }

        let draft = self.get_mut(pause);

        if pause.multiple {
            draft.cursor = step::around(draft.cursor, by, pause.options.len());
        } else {
            let from = draft.chosen.pop_first().map_or(0, |place| place + 1);
            let to = step::around(from, by, pause.options.len() + 1);
            draft.chosen.extend(to.checked_sub(1));
        }

        Ok(())
    }

    /// Drops the drafts of the pauses that a view shows to have closed.
    pub fn drop_closed(&mut self, view: &View) {
        for pause in &view.decided {
            if pause.closed_at.is_some() {
                self.by_pause.remove(&pause.id);
            }
        }
    }
}
