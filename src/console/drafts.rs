//! The answers that the operator is preparing.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::drawn::{CardFit, PauseOnScreen};
use super::focus::Focus;
use super::key_refusal::KeyRefusal;
use super::pane::{Pane, PaneSize};
use super::step;
use crate::api::{PauseEntry, View};
use crate::model::{Answer, Decision};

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
    /// Whether the first press for a risky or long pause has been made.
    pub is_armed: bool,
    /// The pane of the dashboard that the operator was in when a first press opened the full view.
    returns_to: Option<Pane>,
}

impl Draft {
    /// The chosen ones among the pause's options.
    pub fn chosen_among<'a>(&self, pause: &'a PauseEntry) -> impl Iterator<Item = &'a String> {
        self.chosen.iter().filter_map(|it| pause.options.get(*it))
    }
}

static UNTOUCHED: Draft = Draft {
    note: None,
    input: None,
    chosen: BTreeSet::new(),
    cursor: 0,
    is_armed: false,
    returns_to: None,
};

/// What a press of resume or cancel comes to.
pub enum Pressed {
    /// The pause is to be shown in full, and resuming it takes a second press.
    Armed(SecondPressReason),
    Answered {
        answer: Answer,
        /// Where to go back to from the full view.
        returns_to: Option<Pane>,
    },
}

/// Why one press does not resume a pause.
#[derive(Clone, Copy)]
pub enum SecondPressReason {
    Risky,
    TooLongForCard,
}

/// A draft for each pause. None ever carries over to another pause.
#[derive(Default)]
pub struct Drafts {
    by_pause: BTreeMap<String, Draft>,
}

impl Drafts {
    pub fn get(&self, pause: &PauseEntry) -> &Draft {
        self.by_pause.get(&pause.id).unwrap_or(&UNTOUCHED)
    }

    fn get_mut(&mut self, pause: &PauseEntry) -> &mut Draft {
        self.by_pause.entry(pause.id.clone()).or_default()
    }

    /// Sets the note. A blank one is no note.
    pub fn set_note(&mut self, pause: &PauseEntry, note: String) {
        let is_blank = note.trim().is_empty();

        self.get_mut(pause).note = if is_blank { None } else { Some(note) };
    }

    /// Sets the edited input. The pause's own input is no edit.
    pub fn set_input(&mut self, pause: &PauseEntry, input: Value) {
        let is_unchanged = pause.input.as_ref() == Some(&input);

        self.get_mut(pause).input = if is_unchanged { None } else { Some(input) };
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

    /// Makes the answer to a pause, unless this is the first of the two presses that resuming it takes.
    pub fn press(&mut self, shown: &PauseOnScreen, decision: Decision, focus: &Focus) -> Pressed {
        let draft = self.get_mut(shown.pause);

        if decision == Decision::Resume
            && !draft.is_armed
            && let Some(reason) = second_press_reason(shown)
        {
            draft.is_armed = true;
            draft.returns_to = match focus.size() {
                PaneSize::Tiled => Some(focus.pane()),
                PaneSize::Zoomed => None,
            };

            return Pressed::Armed(reason);
        }

        Pressed::Answered {
            answer: answer_from(draft, shown.pause, decision),
            returns_to: draft.returns_to.take(),
        }
    }

    /// Forgets every first press. One counts only while the operator stays with its pause.
    pub fn disarm(&mut self) {
        for draft in self.by_pause.values_mut() {
            draft.is_armed = false;
        }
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

/// Returns why resuming takes two presses, if it does. An unanswerable pause takes one, and is refused with its reason.
fn second_press_reason(shown: &PauseOnScreen) -> Option<SecondPressReason> {
    if !shown.pause.answerable {
        None
    } else if shown.pause.risky {
        Some(SecondPressReason::Risky)
    } else if shown.fit == CardFit::Cut {
        Some(SecondPressReason::TooLongForCard)
    } else {
        None
    }
}

/// Returns the answer that a draft makes. The note goes with either decision; the option and the input only resume.
fn answer_from(draft: &Draft, pause: &PauseEntry, decision: Decision) -> Answer {
    let mut answer = Answer::plain(decision);
    answer.note = draft.note.clone();

    if decision == Decision::Resume {
        answer.choose(draft.chosen_among(pause).cloned().collect());
        answer.input = draft.input.clone();
    }

    answer
}
