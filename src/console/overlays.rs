//! What lies over the panes and takes the keyboard: the help, an editor, or the question before a drastic step.

use crossterm::event::KeyCode;

use super::action::Action;
use super::editor::{Editor, EditorError, EditorPurpose, Written};
use super::guard::{KeyTarget, Pace};
use super::keys::Keystroke;
use crate::model::{AgentName, Verb};

/// The rows by which one key scrolls the help.
const HELP_SCROLL_ROWS: isize = 4;

pub enum Overlay {
    Help,
    Editor(Box<Editor>),
    Confirm(Confirmation),
}

/// A step that is taken only after a `y`.
#[derive(Clone, Debug, PartialEq)]
pub struct Confirmation {
    pub agent: AgentName,
    pub step: DrasticStep,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DrasticStep {
    Stop,
    /// It leaves a session behind that could be continued.
    StartAfresh,
}

impl DrasticStep {
    pub fn verb(self) -> Verb {
        match self {
            Self::Stop => Verb::Stop,
            Self::StartAfresh => Verb::StartAfresh,
        }
    }
}

/// Text from an editor that could not be used.
pub enum KeptText {
    Note(String),
    Instruction(String),
}

/// What a key did to the open overlay.
pub enum OverlayOutcome {
    /// The editor took the key.
    Edited,
    /// The operator asks to close the editor. It stays open until its text has been accepted.
    Submitted(Written),
    /// The help is to be scrolled by this many rows.
    Scrolled(isize),
    Confirmed(Confirmation),
    Dismissed,
    Quit,
}

/// The open overlay, of which there is at most one.
#[derive(Default)]
pub struct Overlays {
    open: Option<Overlay>,
    /// The next editor of its kind that would open empty opens with this.
    kept: Option<KeptText>,
}

impl Overlays {
    pub fn current(&self) -> Option<&Overlay> {
        self.open.as_ref()
    }

    pub fn editor(&self) -> Option<&Editor> {
        match &self.open {
            Some(Overlay::Editor(editor)) => Some(editor),
            Some(Overlay::Help | Overlay::Confirm(_)) | None => None,
        }
    }

    pub fn key_target(&self) -> KeyTarget {
        match &self.open {
            None => KeyTarget::Panes,
            Some(Overlay::Editor(_)) => KeyTarget::Editor,
            Some(Overlay::Help | Overlay::Confirm(_)) => KeyTarget::Dialog,
        }
    }

    /// Whether a note or an input is being written for a pause.
    pub fn is_editing_for_pause(&self) -> bool {
        self.editor()
            .is_some_and(|editor| editor.purpose().is_for_pause())
    }

    /// Returns the filter as far as it has been typed, if its editor is open.
    pub fn typed_filter(&self) -> Option<String> {
        let editor = self.editor()?;

        if *editor.purpose() == EditorPurpose::Filter {
            Some(editor.text())
        } else {
            None
        }
    }

    pub fn open_help(&mut self) {
        self.open = Some(Overlay::Help);
    }

    pub fn ask(&mut self, confirmation: Confirmation) {
        self.open = Some(Overlay::Confirm(confirmation));
    }

    /// Opens an editor on `text`, or on the kept text of its kind if `text` is empty.
    pub fn open_editor(&mut self, purpose: EditorPurpose, mut text: String) {
        if text.is_empty()
            && let Some(kept) = self.take_kept(&purpose)
        {
            text = kept;
        }

        let editor = Editor::new(purpose, &text);
        self.open = Some(Overlay::Editor(Box::new(editor)));
    }

    fn take_kept(&mut self, purpose: &EditorPurpose) -> Option<String> {
        let kept = self.kept.take_if(|kept| match kept {
            KeptText::Note(_) => matches!(purpose, EditorPurpose::Note { .. }),
            KeptText::Instruction(_) => matches!(purpose, EditorPurpose::Instruction { .. }),
        })?;

        match kept {
            KeptText::Note(text) | KeptText::Instruction(text) => Some(text),
        }
    }

    /// Keeps a text for the next editor of its kind, in place of any that was kept before.
    pub fn keep(&mut self, text: KeptText) {
        self.kept = Some(text);
    }

    pub fn close(&mut self) {
        self.open = None;
    }

    /// Has the open editor say why it stays open.
    pub fn show_editor_error(&mut self, error: EditorError) {
        if let Some(Overlay::Editor(editor)) = &mut self.open {
            editor.show_error(error);
        }
    }

    /// Pastes into the open editor, if there is one.
    pub fn paste(&mut self, text: &str) {
        if let Some(Overlay::Editor(editor)) = &mut self.open {
            editor.paste(text);
        }
    }

    /// Gives a key to the open overlay. Returns `None` if none is open, so that the key is for the panes.
    pub fn on_key(&mut self, key: &Keystroke, pace: Pace) -> Option<OverlayOutcome> {
        let outcome = match self.open.as_mut()? {
            Overlay::Editor(editor) => match editor.on_key(key.event) {
                Some(written) => OverlayOutcome::Submitted(written),
                None => OverlayOutcome::Edited,
            },
            Overlay::Help => match help_scroll(key) {
                Some(rows) => OverlayOutcome::Scrolled(rows),
                None => self.dismiss(key),
            },
            Overlay::Confirm(confirmation) if confirms(key, pace) => {
                let confirmation = confirmation.clone();
                self.close();

                OverlayOutcome::Confirmed(confirmation)
            }
            Overlay::Confirm(_) => self.dismiss(key),
        };

        Some(outcome)
    }

    /// Closes a dialog. `q` does only that, and Ctrl-C leaves the console too.
    fn dismiss(&mut self, key: &Keystroke) -> OverlayOutcome {
        self.close();

        if key.action() == Some(Action::Quit) && !key.is_character() {
            OverlayOutcome::Quit
        } else {
            OverlayOutcome::Dismissed
        }
    }
}

/// Whether a key says yes. A `y` in a burst of characters does not.
fn confirms(key: &Keystroke, pace: Pace) -> bool {
    key.event.code == KeyCode::Char('y') && pace == Pace::Quiet
}

/// Returns the rows by which a key scrolls the help, if it does.
fn help_scroll(key: &Keystroke) -> Option<isize> {
    let action = key.action()?;

    if matches!(action, Action::Down | Action::PageDown) {
        Some(HELP_SCROLL_ROWS)
    } else if matches!(action, Action::Up | Action::PageUp) {
        Some(-HELP_SCROLL_ROWS)
    } else {
        None
    }
}
