//! The first screen: every agent, what needs the operator, and below them the selected agent's panes.
//!
//! A pause that can be shown whole comes first, so that one key answers it. Then come the other agents, a
//! line for each small pane, and the conversation.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::alerts::Alerts;
use super::bands::Bands;
use super::canvas::Canvas;
use super::history::ShownHistory;
use crate::console::pane_id::PaneId;
use crate::console::panes::CardHeights;
use crate::console::selected;
use crate::console::widgets::border::bordered_height;

/// From this width, the small panes can stand beside the conversation.
const BESIDE_FROM: u16 = 110;
/// They then have this share of the width, within these bounds.
const SIDE_PERCENT: u16 = 37;
const WIDEST_SIDE: u16 = 70;

/// The agents have this fraction of the height, but may always have this many rows.
const AGENTS_DIVISOR: u16 = 4;
const AGENT_ROWS_ALLOWED: u16 = 5;
/// The same for the alerts.
const ALERTS_DIVISOR: u16 = 7;
const ALERT_ROWS_ALLOWED: u16 = 3;

/// The conversation's heights: the least, that which comes before a second alert, and that which comes before
/// the small panes' borders.
const LOWEST_MAIN: u16 = 4;
const READABLE_MAIN: u16 = 6;
const COMFORTABLE_MAIN: u16 = 9;
/// A coding agent's conversation comes before those borders up to this height.
const CODERS_MAIN: u16 = 20;
/// A card that cannot be whole still has this height.
const LOWEST_CUT_CARD: u16 = 8;
/// From this height, there is a line for the pause that there is not.
const SHOWS_NO_PAUSE_FROM: u16 = 28;

/// A replayed history leaves its conversation this fraction of the height.
const HISTORY_FEED_DIVISOR: u16 = 4;

/// The selected agent's panes.
struct Arrangement {
    /// A work loop's findings stand above its conversation, and take its room as far as they need.
    is_work_loop: bool,
    small: &'static [PaneId],
    /// Zero puts the small panes below the conversation.
    side_width: u16,
}

impl Arrangement {
    fn choose(canvas: &mut Canvas, width: u16) -> Self {
        let is_work_loop = canvas.panes.findings.is_work_queue();
        let small: &[PaneId] = if is_work_loop {
            &[PaneId::Deltas, PaneId::Budgets, PaneId::Stderr]
        } else {
            &[
                PaneId::Deltas,
                PaneId::Budgets,
                PaneId::Findings,
                PaneId::Stderr,
            ]
        };

        let side_width = (u32::from(width) * u32::from(SIDE_PERCENT) / 100) as u16;
        let side_width = side_width.min(WIDEST_SIDE);

        // Each column must have something that can fill it.
        let has_side = canvas.measure(PaneId::Stderr, side_width) > 0
            || (!is_work_loop && canvas.measure(PaneId::Findings, side_width) > 0);
        let view = canvas.scene.view();
        let has_main = is_work_loop || view.card.is_some() || !selected::feed(view).is_empty();

        Self {
            is_work_loop,
            small,
            side_width: if width >= BESIDE_FROM && has_side && has_main {
                side_width
            } else {
                0
            },
        }
    }

    /// Returns the rows that the small panes need below the conversation.
    fn lines_below(&self) -> u16 {
        if self.side_width > 0 {
            0
        } else {
            Bands::least_height(self.small, 2)
        }
    }

    /// Returns the height that would show all of the conversation, and of a work loop's findings.
    fn main_height(&self, width: u16, canvas: &mut Canvas) -> u16 {
        let conversation = height_of(PaneId::Conversation, width, canvas);

        if self.is_work_loop {
            conversation.saturating_add(height_of(PaneId::Findings, width, canvas))
        } else {
            conversation
        }
    }

    /// Draws the conversation, under a work loop's findings. Where there is room for one border, the findings
    /// have it, unless the conversation has the focus or leads to a card.
    fn draw_main(&self, area: Rect, canvas: &mut Canvas) {
        if !self.is_work_loop {
            return canvas.draw_pane(PaneId::Conversation, area);
        }

        let scene = canvas.scene;
        let findings = height_of(PaneId::Findings, area.width, canvas);
        let conversation = height_of(PaneId::Conversation, area.width, canvas);

        let is_read = scene.focus.is_on(PaneId::Conversation)
            || (scene.view().card.is_some() && !scene.focus.is_on(PaneId::Findings));
        let share = if is_read {
            area.height / 3
        } else {
            area.height * 2 / 3
        };
        let mut height = findings.min(share.max(area.height.saturating_sub(conversation)));

        if conversation == 1 || (!is_read && area.height - height < LOWEST_MAIN) {
            height = area.height.saturating_sub(1);
        } else if height < bordered_height(1) {
            height = 1;
        }

        let [above, below] = Layout::vertical([Length(height), Fill(1)]).areas(area);
        canvas.draw_pane(PaneId::Findings, above);
        canvas.draw_pane(PaneId::Conversation, below);
    }
}

/// Returns the height that would show all of a pane. An empty one is a line.
fn height_of(pane: PaneId, width: u16, canvas: &mut Canvas) -> u16 {
    match canvas.measure(pane, width) {
        0 => 1,
        rows => bordered_height(rows),
    }
}

/// The rows of the screen that have not been given out.
struct SpareRows(u16);

impl SpareRows {
    /// Takes this many rows, or as many as are left.
    fn take(&mut self, wanted: u16) -> u16 {
        let taken = wanted.min(self.0);
        self.0 -= taken;

        taken
    }
}

pub fn draw(canvas: &mut Canvas, area: Rect) {
    let scene = canvas.scene;
    let arrangement = Arrangement::choose(canvas, area.width);
    let alerts = Alerts::of(scene, area.width);

    let most_agents = (area.height / AGENTS_DIVISOR).max(AGENT_ROWS_ALLOWED);
    let agent_rows = canvas
        .measure(PaneId::Agents, area.width)
        .min(most_agents.into());

    let mut spare = SpareRows(area.height);
    let mut agents_height = spare.take(bordered_height(1));
    let mut alerts_height = spare.take(alerts.least_height().min(1));
    spare.take(LOWEST_MAIN);

    let more_agents = bordered_height(agent_rows) - bordered_height(1);
    let most_alerts = (area.height / ALERTS_DIVISOR).max(ALERT_ROWS_ALLOWED);
    let more_alerts = alerts
        .least_height()
        .min(most_alerts)
        .saturating_sub(alerts_height);
    let comforts = arrangement.lines_below() + more_agents + more_alerts;

    let heights = canvas
        .panes
        .pause
        .heights(scene, area.width - arrangement.side_width);
    let has_line = scene.focus.is_on(PaneId::Pause) || area.height >= SHOWS_NO_PAUSE_FROM;
    let card_height = spare.take(match heights {
        Some(heights) => card_height(heights, spare.0, comforts),
        None => u16::from(has_line),
    });

    agents_height += spare.take(more_agents);
    spare.take(arrangement.lines_below());

    spare.take(READABLE_MAIN - LOWEST_MAIN);
    alerts_height += spare.take(more_alerts);

    spare.take(COMFORTABLE_MAIN - READABLE_MAIN);
    alerts_height += spare.take(
        alerts
            .height()
            .min(most_alerts)
            .saturating_sub(alerts_height),
    );

    let [agents_area, alerts_area, lower] =
        Layout::vertical([Length(agents_height), Length(alerts_height), Fill(1)]).areas(area);

    canvas.draw_pane(PaneId::Agents, agents_area);
    alerts.draw(alerts_area, canvas.buffer);

    if arrangement.side_width > 0 {
        draw_beside(&arrangement, card_height, lower, canvas);
    } else {
        draw_stacked(&arrangement, card_height, lower, canvas);
    }
}

/// Returns the card's height. It is roomy only if that costs nothing else, and whole whenever it can be.
fn card_height(heights: CardHeights, room: u16, comforts: u16) -> u16 {
    let at_ease = room.saturating_sub(comforts + COMFORTABLE_MAIN - LOWEST_MAIN);

    if heights.roomy <= at_ease {
        heights.roomy
    } else if heights.tight <= room {
        heights.tight
    } else {
        at_ease.max(room * 2 / 3).max(room.min(LOWEST_CUT_CARD))
    }
}

fn draw_beside(arrangement: &Arrangement, card_height: u16, area: Rect, canvas: &mut Canvas) {
    let [left, side] = Layout::horizontal([Fill(1), Length(arrangement.side_width)]).areas(area);
    let [main, card] = Layout::vertical([Fill(1), Length(card_height)]).areas(left);

    arrangement.draw_main(main, canvas);
    canvas.draw_pane(PaneId::Pause, card);

    let mut bands = Bands::fit(arrangement.small, 1, side, canvas);
    bands.stretch_to(side.height);
    bands.draw(side, canvas);
}

fn draw_stacked(arrangement: &Arrangement, card_height: u16, area: Rect, canvas: &mut Canvas) {
    let room = area.height.saturating_sub(card_height);
    let wanted = arrangement.main_height(area.width, canvas);
    let is_small_focused = arrangement.small.contains(&canvas.scene.focus.pane());

    let main_height = if wanted == 1 {
        1
    } else if is_small_focused {
        LOWEST_MAIN
    } else {
        let is_coder =
            selected::agent(canvas.scene.view()).is_some_and(|agent| agent.session.is_some());
        let fair_share = (room * 2 / 3).max(if is_coder {
            CODERS_MAIN
        } else {
            COMFORTABLE_MAIN
        });
        let beside_lines = room
            .saturating_sub(arrangement.lines_below())
            .max(LOWEST_MAIN);

        wanted.min(fair_share).min(beside_lines)
    };

    let bands_room = Rect {
        height: room.saturating_sub(main_height),
        ..area
    };
    let mut bands = Bands::fit(arrangement.small, 2, bands_room, canvas);
    if wanted == 1 {
        bands.stretch_to(bands_room.height);
    }

    let bands_height = bands.height().min(bands_room.height);
    let [main, card, below] =
        Layout::vertical([Fill(1), Length(card_height), Length(bands_height)]).areas(area);

    arrangement.draw_main(main, canvas);
    canvas.draw_pane(PaneId::Pause, card);
    bands.draw(below, canvas);
}

/// Draws a replayed repository: its busywork, its agent, its deltas and its commits.
pub fn draw_with_history(history: ShownHistory, canvas: &mut Canvas, area: Rect) {
    let alerts = Alerts::of(canvas.scene, area.width);
    let delta_rows = canvas.measure(PaneId::Deltas, area.width);

    let mut spare = SpareRows(area.height);
    let agents_height = spare.take(bordered_height(1));
    let alerts_height = spare.take(alerts.height().min(2));
    spare.take((area.height / HISTORY_FEED_DIVISOR).max(LOWEST_MAIN));

    let wanted = history.height(area.width);
    let has_room_for_both = wanted.min(area.height / 3) + bordered_height(delta_rows) <= spare.0;
    let is_bordered = has_room_for_both || canvas.scene.focus.is_on(PaneId::Deltas);
    let deltas_height = spare.take(if is_bordered {
        bordered_height(delta_rows)
    } else {
        1
    });

    let heights = [
        spare.take(wanted),
        agents_height,
        alerts_height,
        deltas_height,
    ]
    .map(Length);
    let areas = Layout::vertical(heights.into_iter().chain([Fill(1)])).areas(area);
    let [overview, agents, alerts_area, deltas, feed] = areas;

    history.draw(overview, canvas.buffer);
    canvas.draw_pane(PaneId::Agents, agents);
    alerts.draw(alerts_area, canvas.buffer);
    canvas.draw_pane(PaneId::Deltas, deltas);
    canvas.draw_pane(PaneId::Conversation, feed);
}
