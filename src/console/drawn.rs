//! What the last frame put where. Keys and clicks act on what was seen, and this is the record of it.

use ratatui::layout::{Position, Rect};

use super::key_refusal::KeyRefusal;
use super::pane::Pane;
use super::selected;
use crate::api::{PauseEntry, View};

/// What a frame shows. The default is a blank screen.
#[derive(Default)]
pub struct Drawn {
    pub panes: Vec<DrawnPane>,
    /// The place in the whole list of the agent in the top row.
    pub first_agent: usize,
    /// The card, if it is of an open pause and nothing covers it.
    pub card: Option<DrawnCard>,
    /// How far the long text is scrolled, once that has been kept within the text.
    pub scroll: usize,
}

#[derive(Clone, Copy)]
pub struct DrawnPane {
    pub pane: Pane,
    pub area: Rect,
}

pub struct DrawnCard {
    pub pause: String,
    pub fit: CardFit,
}

/// Whether all of a pause fitted on its card.
#[derive(Clone, Copy, PartialEq)]
pub enum CardFit {
    Whole,
    Cut,
}

/// An open pause that the operator can see.
pub struct PauseOnScreen<'a> {
    pub pause: &'a PauseEntry,
    pub fit: CardFit,
}

impl Drawn {
    pub fn has_pane(&self, pane: Pane) -> bool {
        self.panes.iter().any(|drawn| drawn.pane == pane)
    }

    pub fn pane_at(&self, position: Position) -> Option<DrawnPane> {
        let mut panes = self.panes.iter().copied();

        panes.find(|drawn| drawn.area.contains(position))
    }

    /// Returns the view's selected pause, if it is open and its card is the one that was drawn.
    pub fn pause_on_screen<'a>(&self, view: &'a View) -> Result<PauseOnScreen<'a>, KeyRefusal> {
        let pause = selected::pause(view).ok_or(KeyRefusal::NoPause)?;
        let card = self.card.as_ref().ok_or(KeyRefusal::NoPause)?;

        if !pause.is_open() || pause.id != card.pause {
            return Err(KeyRefusal::NoPause);
        }

        Ok(PauseOnScreen {
            pause,
            fit: card.fit,
        })
    }
}
