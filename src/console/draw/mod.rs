//! The layout of the screen.

mod activity;
mod agents;
mod budgets;
mod chrome;
mod deltas;
mod findings;
mod overlays;
mod parts;
mod pause;
mod runs;
mod stderr;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::Layout;

use self::parts::*;
use super::keys::Action;
use super::theme::{self, *};
use super::*;
use crate::present::{Explanation, LineKind, entries};
use crate::text;

/// Below this, one pane fills the screen.
const SMALLEST_DASHBOARD: (u16, u16) = (60, 16);
/// From this height, the feed has a row of its own.
const TALL: u16 = 44;

impl Console {
    pub(super) fn draw(&mut self, buffer: &mut Buffer, now: Instant) {
        self.drawn = Drawn::default();
        let [header, body, footer] =
            Layout::vertical([Length(1), Fill(1), Length(1)]).areas(buffer.area);
        let is_empty = self.view.agents.total == 0
            && self.query.agent_filter.is_empty()
            && self.view.pauses.total == 0;
        if is_empty {
            self.draw_welcome(body, buffer);
        } else if self.zoomed {
            self.draw_zoomed(body, buffer);
        } else if buffer.area.width < SMALLEST_DASHBOARD.0
            || buffer.area.height < SMALLEST_DASHBOARD.1
        {
            self.draw_pane(self.focus, body, buffer);
        } else {
            self.draw_dashboard(body, buffer);
        }
        if matches!(self.standing, Standing::Gone(_)) {
            buffer.set_style(body, QUIET.fg(ratatui::style::Color::Reset));
        }
        put(buffer, header, [self.header(header.width.into())]);
        put(buffer, footer, [self.footer(footer.width.into())]);
        self.draw_overlay(body, footer, buffer);
        self.guard
            .card_shown(self.drawn.card.as_ref().map(|(id, _)| id.as_str()), now);
        self.options.theme.finish(buffer);
    }

    fn draw_dashboard(&mut self, area: Rect, buffer: &mut Buffer) {
        let alerts = self.alerts(area.width.into(), if area.height < 30 { 2 } else { 4 });
        let (is_tall, has_pause) = (area.height + 2 >= TALL, self.view.pauses.total > 0);
        let gauges = self.view.detail.as_ref().map_or(0, |detail| {
            (detail.metrics.len() + 1).max(detail.budgets.len())
        });
        let gauges = (gauges as u16 + 2).clamp(5, (area.height / 4).max(5));
        let top = (area.height * if is_tall { 30 } else { 38 } / 100).max(6);
        let rows = [
            Length(top),
            Length(alerts.len() as u16),
            Length(gauges),
            Fill(1),
            Fill(is_tall.into()),
        ];
        let [top, alert, middle, bottom, feed] = Layout::vertical(rows).areas(area);
        let [agents, card] = Layout::horizontal([
            Length((area.width * 38 / 100).clamp(area.width.min(72) / 2, 64)),
            Fill(1),
        ])
        .areas(top);
        let [deltas, budgets] = halves(middle);
        let [findings, stderr] = halves(bottom);
        self.draw_pane(Pane::Agents, agents, buffer);
        match (has_pause || self.focus == Pane::Pause, is_tall) {
            (true, _) => self.draw_pane(Pane::Pause, card, buffer),
            (false, true) => self.draw_explanation(card, buffer),
            (false, false) => self.draw_pane(Pane::Activity, card, buffer),
        }
        put(buffer, alert, alerts);
        let panes = [
            (Pane::Deltas, deltas),
            (Pane::Budgets, budgets),
            (Pane::Findings, findings),
            (Pane::Stderr, stderr),
            (Pane::Activity, feed),
        ];
        for (pane, area) in panes.into_iter().filter(|(_, area)| !area.is_empty()) {
            self.draw_pane(pane, area, buffer);
        }
    }

    fn draw_pane(&mut self, pane: Pane, area: Rect, buffer: &mut Buffer) {
        self.drawn.panes.push((pane, area));
        match pane {
            Pane::Agents => self.draw_agents(area, buffer),
            Pane::Pause => self.draw_card(area, buffer),
            Pane::Deltas => self.draw_deltas(area, buffer),
            Pane::Budgets => self.draw_budgets(area, buffer),
            Pane::Findings => self.draw_findings(area, buffer),
            Pane::Stderr => self.draw_stderr(area, buffer),
            Pane::Activity => self.draw_activity(area, buffer),
            Pane::Runs => self.draw_runs(area, buffer),
        }
    }

    /// The pane's list, and beside or below it all there is to say of the selected row.
    fn draw_zoomed(&mut self, area: Rect, buffer: &mut Buffer) {
        let list_of = |rows: usize| {
            Layout::vertical([
                Length((rows.min(999) as u16 + 2).min(area.height / 2).max(3)),
                Fill(1),
            ])
            .areas(area)
        };
        let count = |rows: fn(&Detail) -> usize| self.view.detail.as_ref().map_or(0, rows);
        let [list, rest] = match self.focus {
            Pane::Pause => return self.draw_takeover(area, buffer),
            Pane::Stderr => return self.draw_pane(Pane::Stderr, area, buffer),
            pane if self.has_no_rows(pane) => return self.draw_pane(pane, area, buffer),
            Pane::Agents if area.width >= 110 => {
                Layout::horizontal([Length(48), Fill(1)]).areas(area)
            }
            Pane::Agents => list_of(self.view.agents.total.min(5)),
            Pane::Deltas => list_of(count(|detail| detail.metrics.len() + 1)),
            Pane::Budgets => list_of(count(|detail| detail.budgets.len())),
            Pane::Findings => list_of(count(|detail| detail.findings.total)),
            Pane::Activity => list_of(count(|detail| detail.activity.len())),
            Pane::Runs => list_of(count(|detail| detail.runs.len())),
        };
        self.draw_pane(self.focus, list, buffer);
        match self.focus {
            Pane::Agents => self.draw_explanation(rest, buffer),
            Pane::Deltas => self.draw_metric_chart(rest, buffer),
            Pane::Budgets => self.draw_burn(rest, buffer),
            Pane::Findings => self.draw_finding(rest, buffer),
            Pane::Activity => self.draw_entry(rest, buffer),
            _ => self.draw_run(rest, buffer),
        }
    }

    fn has_no_rows(&self, pane: Pane) -> bool {
        self.view.detail.as_ref().is_none_or(|detail| match pane {
            Pane::Deltas => detail.metrics.is_empty(),
            Pane::Findings => detail.findings.total == 0,
            Pane::Activity => detail.activity.is_empty(),
            Pane::Runs => detail.runs.is_empty(),
            _ => false,
        })
    }

    /// Draws a pane's border, and returns the room inside it.
    fn pane_frame(&self, pane: Pane, note: &str, area: Rect, buffer: &mut Buffer) -> Rect {
        const TITLES: [&str; 8] = [
            "Agents",
            "Pause",
            "Daily deltas",
            "Budget headroom",
            "Findings",
            "Stderr",
            "Activity",
            "Runs",
        ];
        let key = self
            .options
            .keys
            .all(Action::Pane)
            .get(pane as usize)
            .map_or("", String::as_str);
        let whose = self
            .agent()
            .filter(|_| self.zoomed && pane as usize > Pane::Pause as usize)
            .map_or(String::new(), |it| format!(" of {}", it.name));
        let style = match pane {
            Pane::Pause if self.view.pauses.total > 0 => ASK,
            _ if pane == self.focus => ACCENT,
            _ => QUIET,
        };
        let marker = if pane == self.focus { "▸" } else { "" };
        frame(
            &format!("{marker}{key} {}{whose}", TITLES[pane as usize]),
            note,
            style,
            area,
            buffer,
        )
    }

    /// A list's selected row is marked, and stands out while its pane has the focus.
    fn selectable(&self, pane: Pane, is_selected: bool, row: impl FnOnce(Row) -> Row) -> Row {
        let row = row(Row::new().add(if is_selected { "▸ " } else { "  " }, ACCENT));
        if is_selected && self.focus == pane {
            row.highlighted()
        } else {
            row
        }
    }

    fn ago(&self, at: Time) -> String {
        words::age(self.view.now - at)
    }

    fn clock(&self, at: Time) -> String {
        self.view.calendar.clock(at, self.view.now)
    }

    fn seconds(&self, at: Time) -> String {
        self.view.calendar.local(at).format("%H:%M:%S").to_string()
    }
}

fn halves(area: Rect) -> [Rect; 2] {
    Layout::horizontal([Percentage(50), Fill(1)]).areas(area)
}
