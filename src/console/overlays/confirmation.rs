//! The question before a drastic step.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::Length;
use ratatui::layout::Rect;

use crate::console::theme::{BAD, PLAIN, STRONG};
use crate::console::widgets::border::{Border, MARGINS, bordered_height, draw_foot, padded};
use crate::console::widgets::hints::fixed_hint_row;
use crate::console::widgets::row::{paragraph, put};
use crate::model::AgentName;

const WIDTH: u16 = 60;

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
    Forget,
    AttachInTurn,
}

impl Confirmation {
    pub fn draw(&self, body: Rect, buffer: &mut Buffer) {
        let agent = &self.agent;
        let (title, question, effect) = match self.step {
            DrasticStep::Stop => (
                "Stop",
                format!("Stop {agent}, and end its run?"),
                "Its process is ended, and it is not started again until you say so.",
            ),
            DrasticStep::StartAfresh => (
                "Start afresh",
                format!("Leave the session of {agent} behind?"),
                "This starts afresh; a prompt would go on.",
            ),
            DrasticStep::Forget => (
                "Forget",
                format!("Forget {agent}?"),
                "It leaves the list. Its files, and its program's own sessions, stay.",
            ),
            DrasticStep::AttachInTurn => (
                "Attach",
                format!("{agent} is in mid-turn. End the turn, and take over?"),
                "Its session is kept, and you come back here when you quit its program.",
            ),
        };

        let text_width = WIDTH.min(body.width).saturating_sub(MARGINS);
        let mut rows = paragraph(&question, text_width, STRONG);
        rows.extend(paragraph(effect, text_width, PLAIN));

        let area = body.centered(Length(WIDTH), Length(bordered_height(rows.len())));
        put(
            rows,
            padded(Border::new(title, BAD).draw(area, buffer)),
            buffer,
        );
        draw_foot(
            fixed_hint_row(&[("y", "yes"), ("any other key", "no")]),
            area,
            buffer,
        );
    }
}
