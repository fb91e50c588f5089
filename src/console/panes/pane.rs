//! What every pane does.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::api::{Query, TailQuery, View};
use crate::console::key_command::KeyCommand;
use crate::console::key_refusal::KeyRefusal;
use crate::console::scene::Scene;
use crate::console::step::Stepped;
use crate::console::widgets::border::Border;
use crate::console::widgets::hints::Hint;
use crate::console::widgets::row::Row;
use crate::model::AgentName;

/// A part of the screen that owns its state, its keys, its hints and its drawing.
pub trait Pane {
    /// Takes a key while it has the focus.
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse;

    /// Takes a key that the focused pane has no use for.
    fn on_spare_key(&mut self, _command: KeyCommand, _scene: &Scene) -> KeyResponse {
        KeyResponse::Unclaimed
    }

    /// Takes a click on this row of its inside.
    fn on_click(&mut self, _row: usize, _scene: &Scene) {}

    /// Returns the keys that are of most use while it has the focus.
    fn hints(&self, scene: &Scene) -> Vec<Hint>;

    /// Returns what is selected in it, for the clipboard.
    fn copy(&self, scene: &Scene) -> Option<String>;

    /// Returns what it is filtered or searched by, or `None` if it cannot be.
    fn filter(&self) -> Option<&str> {
        None
    }

    fn set_filter(&mut self, _filter: String) {}

    /// Drops a filter that the operator has thought better of while typing it.
    fn cancel_filter(&mut self) {
        self.set_filter(String::new());
    }

    /// Goes back to where it would be had the operator not moved. It is unclaimed if it was there.
    fn come_back(&mut self) -> KeyResponse {
        KeyResponse::Unclaimed
    }

    /// Forgets its place, since another agent has been selected.
    fn change_agent(&mut self) {}

    /// Adds what it needs to what is asked of the supervisor.
    fn ask(&self, _wanted: &mut Queries, _scene: &Scene) {}

    /// Takes a view that answers the latest query.
    fn follow(&mut self, _view: &View) {}

    /// Returns how many rows it would fill inside a border of this width. With none, it is one line.
    fn measure(&mut self, scene: &Scene, width: u16) -> usize;

    /// Returns that line: what it holds in brief or, if it is empty, what would fill it.
    fn summary(&self, scene: &Scene, width: u16) -> Row;

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer);

    /// Draws it on the whole screen, with all there is to say of its selected row.
    fn draw_zoomed(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        self.draw(scene, border, area, buffer);
    }
}

/// What the panes want of the supervisor.
#[derive(Default)]
pub struct Queries {
    pub view: Query,
    /// Its agent is the selected one.
    pub tail: TailQuery,
}

/// What a pane made of a key.
#[derive(PartialEq)]
pub enum KeyResponse {
    /// The key means nothing to it.
    Unclaimed,
    Done,
    /// It is done, and the operator is to be told so.
    Say(String),
    Refused(KeyRefusal),
    /// The pane is to have the whole screen.
    Zoom,
    /// This agent is to be selected.
    Select(AgentName),
}

impl From<Stepped> for KeyResponse {
    fn from(stepped: Stepped) -> Self {
        match stepped {
            Stepped::Moved => Self::Done,
            Stepped::AtStart => Self::Refused(KeyRefusal::AtStart),
            Stepped::AtEnd => Self::Refused(KeyRefusal::AtEnd),
        }
    }
}

impl From<Option<Stepped>> for KeyResponse {
    fn from(stepped: Option<Stepped>) -> Self {
        stepped.map_or(Self::Unclaimed, Self::from)
    }
}

impl From<Result<(), KeyRefusal>> for KeyResponse {
    fn from(result: Result<(), KeyRefusal>) -> Self {
        match result {
            Ok(()) => Self::Done,
            Err(refusal) => Self::Refused(refusal),
        }
    }
}
