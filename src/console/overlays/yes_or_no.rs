//! Reads a key as the answer to a question.

use crossterm::event::KeyCode;

use crate::console::guard::Pace;
use crate::console::key_refusal::KeyRefusal;
use crate::console::keys::Keystroke;

pub enum YesOrNo {
    /// A `y`, pressed by itself.
    Yes,
    /// It may have been meant as a yes, and is not taken for one.
    Doubtful(KeyRefusal),
    No,
}

impl YesOrNo {
    pub fn of(key: &Keystroke, pace: Pace) -> Self {
        match (key.event.code, pace) {
            (KeyCode::Char('y'), Pace::Quiet) => Self::Yes,
            (KeyCode::Char('y'), Pace::Hurried | Pace::Typing) => {
                Self::Doubtful(KeyRefusal::NotAlone)
            }
            (KeyCode::Char(letter), _) if !letter.is_ascii() => {
                Self::Doubtful(KeyRefusal::OtherLayout(letter))
            }
            _ => Self::No,
        }
    }
}
