//! The rules that would resume the pause on the card, with what they grant and would have done.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::Length;
use ratatui::layout::Rect;

use super::outcome::OverlayOutcome;
use super::yes_or_no::YesOrNo;
use crate::api::TriedRules;
use crate::console::errand::Errand;
use crate::console::guard::Pace;
use crate::console::key_command::KeyCommand;
use crate::console::key_refusal::KeyRefusal;
use crate::console::keys::Keystroke;
use crate::console::scene::Scene;
use crate::console::step::{self, Stepped};
use crate::console::theme::{ASK, BAD, CAUTION, PLAIN, QUIET, STRONG};
use crate::console::widgets::border::{Border, MARGINS, bordered_height, draw_foot, padded};
use crate::console::widgets::hints::{fixed_hint_row, hint, hint_row};
use crate::console::widgets::row::{Row, paragraph};
use crate::console::widgets::scroll::Scroll;
use crate::model::Problem;
use crate::text;

const WIDTH: u16 = 90;

pub struct RuleProposal {
    pause: String,
    /// `None` until they have come. The narrowest is first.
    sets: Option<Result<Vec<TriedRules>, Problem>>,
    chosen: usize,
    /// The set whose last row is on screen.
    read: Option<usize>,
    scroll: Scroll,
}

impl RuleProposal {
    pub fn new(pause: String) -> Self {
        Self {
            pause,
            sets: None,
            chosen: 0,
            read: None,
            scroll: Scroll::default(),
        }
    }

    /// Takes the proposals, unless they are for an earlier pause.
    pub fn receive(&mut self, pause: &str, sets: Result<Vec<TriedRules>, Problem>) {
        if pause == self.pause && self.sets.is_none() {
            self.sets = Some(sets);
        }
    }

    fn sets(&self) -> &[TriedRules] {
        match &self.sets {
            Some(Ok(sets)) => sets,
            Some(Err(_)) | None => &[],
        }
    }

    pub fn on_key(&mut self, key: &Keystroke, pace: Pace) -> OverlayOutcome {
        match YesOrNo::of(key, pace) {
            YesOrNo::Yes => return self.accept(),
            YesOrNo::Doubtful(refusal) => return OverlayOutcome::Declined(refusal),
            YesOrNo::No => {}
        }

        let command = key.command();

        if let Some(by) = command.and_then(step::sideways) {
            self.widen(by).into()
        } else if let Some(stepped) = command.and_then(|command| self.scroll.on_key(command)) {
            stepped.into()
        } else {
            OverlayOutcome::Dismissed
        }
    }

    fn accept(&self) -> OverlayOutcome {
        let Some(set) = self.sets().get(self.chosen) else {
            return OverlayOutcome::Refused(KeyRefusal::NotHere);
        };

        if self.read == Some(self.chosen) {
            OverlayOutcome::ChangesRules(Errand::AddRules(set.rules.clone()))
        } else {
            OverlayOutcome::Refused(KeyRefusal::ProposalUnread)
        }
    }

    fn widen(&mut self, by: isize) -> Stepped {
        let count = self.sets().len();
        self.scroll = Scroll::default();

        step::take(&mut self.chosen, by, count)
    }

    pub fn draw(&mut self, scene: &Scene, body: Rect, buffer: &mut Buffer) {
        let rows = self.rows(WIDTH.min(body.width).saturating_sub(MARGINS));
        let area = body.centered(Length(WIDTH), Length(bordered_height(rows.len())));

        let border = Border::new("Always resume this?", ASK).with_note(self.note());
        let inner = padded(border.draw(area, buffer));
        self.scroll.draw(&rows, inner, area, buffer);

        let shows_its_end = !inner.is_empty() && !self.scroll.has_more_below();
        self.read = if shows_its_end && !self.sets().is_empty() {
            Some(self.chosen)
        } else {
            None
        };

        draw_foot(self.keys(scene, inner.width), area, buffer);
    }

    fn note(&self) -> Option<String> {
        match (self.chosen, self.sets().len()) {
            (_, 0 | 1) => None,
            (0, count) => Some(format!("the narrowest of {count}")),
            (chosen, count) => Some(format!("{} of {count}", chosen + 1)),
        }
    }

    fn rows(&self, width: u16) -> Vec<Row> {
        if let Some(Err(problem)) = &self.sets {
            return paragraph(&text::visible(&problem.to_string()), width, BAD);
        }
        let Some(set) = self.sets().get(self.chosen) else {
            return vec![Row::of("Trying rules on last week's pauses…", QUIET)];
        };

        let mut rows = Vec::new();
        for grant in &set.grants {
            rows.extend(paragraph(&text::visible(grant), width, STRONG));
        }
        for caveat in &set.caveats {
            rows.extend(paragraph(&text::visible(caveat), width, CAUTION));
        }

        rows.push(Row::new());
        for line in &set.history {
            rows.extend(paragraph(&text::visible(line), width, PLAIN));
        }

        rows
    }

    fn keys(&self, scene: &Scene, width: u16) -> Row {
        let mut hints = Vec::new();
        if self.scroll.has_more_below() {
            hints.push(hint(KeyCommand::Down, "more"));
        }
        if self.chosen + 1 < self.sets().len() {
            hints.push(hint(KeyCommand::Right, "wider"));
        }
        if self.chosen > 0 {
            hints.push(hint(KeyCommand::Left, "narrower"));
        }
        hints.push(hint(KeyCommand::Back, "back"));

        let moving = hint_row(&hints, scene.keys(), width.into());
        if self.sets().is_empty() {
            return moving;
        }

        fixed_hint_row(&[("y", "add")])
            .add("   ", PLAIN)
            .join(moving)
    }
}
