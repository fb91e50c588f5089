//! What goes where on the screen.

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{self, Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect, Size};
use ratatui::style::Color;

use super::border::{BORDER_ROWS, Border};
use super::history::ShownHistory;
use super::row::put;
use super::scene::ConsoleScene;
use super::{
    activity, agents, alerts, budgets, card, deltas, explanation, findings, footer, header,
    overlays, pause_lists, runs, stderr, welcome,
};
use crate::api::View;
use crate::console::channel::Standing;
use crate::console::drawn::{Drawn, DrawnPane};
use crate::console::pane::Pane;
use crate::console::selected;
use crate::console::theme::QUIET;

/// On a screen that is narrower or lower than this, one pane fills it.
const SMALLEST_DASHBOARD: Size = Size::new(60, 16);
/// From this height between the header and the footer, the feed has a row of its own.
const TALL_BODY: u16 = 42;
/// Below this height between the header and the footer, there are fewer rows of alerts.
const SHORT_BODY: u16 = 30;
const ALERT_ROWS_WHEN_SHORT: usize = 2;

/// The share of the height that the agents and the card have, and the least that they need.
const TOP_PERCENT: u16 = 38;
const TOP_PERCENT_WHEN_TALL: u16 = 30;
const LOWEST_TOP: u16 = 6;
/// The deltas and the budgets are as tall as their rows, from this up to a quarter of the height.
const LOWEST_GAUGES: u16 = 5;

/// The share of the width that a list has beside the card.
const LIST_PERCENT: u16 = 38;
/// The list of agents keeps within these widths, unless the first is over half of the screen.
const NARROWEST_AGENTS: u16 = 36;
const WIDEST_AGENTS: u16 = 64;

/// The panes that a repository's history fills. The focus on any other brings back the dashboard.
const PANES_OF_HISTORY: [Pane; 3] = [Pane::Agents, Pane::Deltas, Pane::Activity];
/// The stretches of busywork leave the feed this share of the height.
const HISTORY_FEED_PERCENT: u16 = 28;

/// A border with one row in it.
const LOWEST_LIST: u16 = BORDER_ROWS + 1;
/// From this width, the zoomed explanation is beside the agents and not below them.
const EXPLANATION_BESIDE_FROM: u16 = 110;
const AGENTS_BESIDE_EXPLANATION: u16 = 48;
const AGENT_ROWS_ABOVE_EXPLANATION: usize = 5;

/// From this width, the lists of pauses are beside the zoomed card and not around it.
const PAUSE_LISTS_BESIDE_FROM: u16 = 120;
/// Around the zoomed card, the open and the decided pauses have at most these fractions of the height.
const OPEN_PAUSES_DIVISOR: u16 = 6;
const DECIDED_PAUSES_DIVISOR: u16 = 10;
/// With no pause open, the decided ones have all but the empty card and their own border.
const ROWS_KEPT_FROM_DECIDED: u16 = 7;

/// Draws a whole frame, and returns what it put where.
pub fn screen(scene: &ConsoleScene, buffer: &mut Buffer) -> Drawn {
    let mut drawn = Drawn {
        scroll: scene.focus.scroll(),
        ..Drawn::default()
    };
    let [top, body, bottom] = Layout::vertical([Length(1), Fill(1), Length(1)]).areas(buffer.area);

    draw_body(scene, &mut drawn, body, buffer);
    if matches!(scene.standing, Standing::Gone(_)) {
        buffer.set_style(body, QUIET.fg(Color::Reset));
    }

    let header = header::row(scene.view, scene.standing, scene.options, top.width);
    put([header], top, buffer);
    put([footer::row(scene, bottom.width)], bottom, buffer);

    overlays::draw(scene, &mut drawn, body, bottom, buffer);
    scene.options.theme.apply(buffer);

    drawn
}

fn draw_body(scene: &ConsoleScene, drawn: &mut Drawn, area: Rect, buffer: &mut Buffer) {
    let has_nothing = scene.view.agents.total == 0
        && scene.view.pauses.total == 0
        && scene.selection.agent_filter().is_empty();
    let is_small = buffer.area.width < SMALLEST_DASHBOARD.width
        || buffer.area.height < SMALLEST_DASHBOARD.height;

    if has_nothing {
        welcome::draw(scene.view, area, buffer);
    } else if scene.focus.is_zoomed() {
        draw_zoomed(scene, drawn, area, buffer);
    } else if is_small {
        draw_pane(scene.focus.pane(), scene, drawn, area, buffer);
    } else if let Some(history) = ShownHistory::of(scene.view)
        && PANES_OF_HISTORY.contains(&scene.focus.pane())
    {
        draw_history(history, scene, drawn, area, buffer);
    } else {
        draw_dashboard(scene, drawn, area, buffer);
    }
}

fn draw_pane(pane: Pane, scene: &ConsoleScene, drawn: &mut Drawn, area: Rect, buffer: &mut Buffer) {
    let ConsoleScene { view, focus, .. } = *scene;
    let border = Border::of_pane(pane, view, focus, &scene.options.keys);

    drawn.panes.push(DrawnPane { pane, area });

    match pane {
        Pane::Agents => {
            let filter = scene.selection.agent_filter();
            drawn.first_agent = agents::draw(&view.agents, filter, focus, border, area, buffer);
        }
        Pane::Pause => drawn.card = card::draw(scene, &mut drawn.scroll, border, area, buffer),
        Pane::Deltas => deltas::draw(view, focus, border, area, buffer),
        Pane::Budgets => budgets::draw(view, focus, border, area, buffer),
        Pane::Findings => {
            let filter = scene.selection.finding_filter();
            findings::draw(view, filter, focus, border, area, buffer);
        }
        Pane::Stderr => stderr::draw(scene.stderr, view, border, area, buffer),
        Pane::Activity => activity::draw(view, focus, border, area, buffer),
        Pane::Runs => runs::draw(view, focus, border, area, buffer),
    }
}

// The dashboard.

fn draw_dashboard(scene: &ConsoleScene, drawn: &mut Drawn, area: Rect, buffer: &mut Buffer) {
    let mut alert_rows = alerts::rows(scene.view, area.width);
    if area.height < SHORT_BODY {
        alert_rows.truncate(ALERT_ROWS_WHEN_SHORT);
    }

    let has_feed_row = area.height >= TALL_BODY;
    let heights = [
        Length(top_height(area)),
        Length(alert_rows.len() as u16),
        Length(gauges_height(scene.view, area)),
        Fill(1),
        if has_feed_row { Fill(1) } else { Fill(0) },
    ];
    let [top, alerts, gauges, queues, feed] = Layout::vertical(heights).areas(area);

    let [agents, card] = Layout::horizontal([Length(agents_width(area)), Fill(1)]).areas(top);
    draw_pane(Pane::Agents, scene, drawn, agents, buffer);

    if scene.view.pauses.total > 0 || scene.focus.is_on(Pane::Pause) {
        draw_pane(Pane::Pause, scene, drawn, card, buffer);
    } else if has_feed_row {
        explanation::draw(scene.view, scene.focus, &mut drawn.scroll, card, buffer);
    } else {
        draw_pane(Pane::Activity, scene, drawn, card, buffer);
    }

    put(alert_rows, alerts, buffer);

    let [deltas, budgets] = halves(gauges);
    let [findings, stderr] = halves(queues);
    let mut draw_if_room = |pane: Pane, area: Rect| {
        if !area.is_empty() {
            draw_pane(pane, scene, drawn, area, buffer);
        }
    };

    draw_if_room(Pane::Deltas, deltas);
    draw_if_room(Pane::Budgets, budgets);
    draw_if_room(Pane::Findings, findings);
    draw_if_room(Pane::Stderr, stderr);
    draw_if_room(Pane::Activity, feed);
}

fn top_height(body: Rect) -> u16 {
    let percent = if body.height >= TALL_BODY {
        TOP_PERCENT_WHEN_TALL
    } else {
        TOP_PERCENT
    };

    percent_of(body.height, percent).max(LOWEST_TOP)
}

fn gauges_height(view: &View, body: Rect) -> u16 {
    let rows = deltas::row_count(view).max(selected::budgets(view).len());
    let tallest = (body.height / 4).max(LOWEST_GAUGES);

    bordered_height(rows).clamp(LOWEST_GAUGES, tallest)
}

fn agents_width(body: Rect) -> u16 {
    let narrowest = NARROWEST_AGENTS.min(body.width / 2);

    percent_of(body.width, LIST_PERCENT).clamp(narrowest, WIDEST_AGENTS)
}

// A repository's history.

fn draw_history(
    history: ShownHistory,
    scene: &ConsoleScene,
    drawn: &mut Drawn,
    area: Rect,
    buffer: &mut Buffer,
) {
    let mut alert_rows = alerts::rows(scene.view, area.width);
    if area.height < SHORT_BODY {
        alert_rows.truncate(ALERT_ROWS_WHEN_SHORT);
    }

    let kept = LOWEST_GAUGES + percent_of(area.height, HISTORY_FEED_PERCENT);
    let heights = [
        Length(
            history
                .height(area.width)
                .min(area.height.saturating_sub(kept)),
        ),
        Length(LOWEST_GAUGES),
        Length(alert_rows.len() as u16),
        Fill(1),
    ];
    let [overview, gauges, alerts, feed] = Layout::vertical(heights).areas(area);
    let [agents, deltas] = Layout::horizontal([Length(agents_width(area)), Fill(1)]).areas(gauges);

    history.draw(overview, buffer);
    draw_pane(Pane::Agents, scene, drawn, agents, buffer);
    draw_pane(Pane::Deltas, scene, drawn, deltas, buffer);
    put(alert_rows, alerts, buffer);
    draw_pane(Pane::Activity, scene, drawn, feed, buffer);
}

// A zoomed pane.

/// Draws the focused pane's list and, beside or below it, all there is to say of the selected row.
fn draw_zoomed(scene: &ConsoleScene, drawn: &mut Drawn, area: Rect, buffer: &mut Buffer) {
    let ConsoleScene { view, focus, .. } = *scene;
    let pane = focus.pane();

    if pane == Pane::Pause {
        return draw_zoomed_pause(scene, drawn, area, buffer);
    }
    let Some(rows) = rows_above_details(pane, view) else {
        return draw_pane(pane, scene, drawn, area, buffer);
    };

    let layout = if pane == Pane::Agents && area.width >= EXPLANATION_BESIDE_FROM {
        Layout::horizontal([Length(AGENTS_BESIDE_EXPLANATION), Fill(1)])
    } else {
        let height = bordered_height(rows).min(area.height / 2).max(LOWEST_LIST);
        Layout::vertical([Length(height), Fill(1)])
    };
    let [list, details] = layout.areas(area);

    draw_pane(pane, scene, drawn, list, buffer);

    let cursor = focus.cursor();
    match pane {
        Pane::Agents => explanation::draw(view, focus, &mut drawn.scroll, details, buffer),
        Pane::Deltas => deltas::draw_details(view, cursor, details, buffer),
        Pane::Budgets => budgets::draw_details(view, cursor, details, buffer),
        Pane::Findings => findings::draw_details(scene, details, buffer),
        Pane::Activity => activity::draw_details(view, cursor, &mut drawn.scroll, details, buffer),
        Pane::Runs => runs::draw_details(view, cursor, scene.stderr, details, buffer),
        Pane::Pause | Pane::Stderr => {}
    }
}

/// Returns the rows of a zoomed pane's list, or `None` if it has no details to share the screen with.
fn rows_above_details(pane: Pane, view: &View) -> Option<usize> {
    let detail = view.detail.as_ref()?;

    match pane {
        Pane::Pause | Pane::Stderr => None,
        Pane::Deltas if detail.metrics.is_empty() => None,
        Pane::Findings if detail.findings.total == 0 => None,
        Pane::Activity if detail.activity.is_empty() => None,
        Pane::Runs if detail.runs.is_empty() => None,

        Pane::Agents => Some(view.agents.total.min(AGENT_ROWS_ABOVE_EXPLANATION)),
        Pane::Deltas => Some(deltas::row_count(view)),
        Pane::Budgets => Some(detail.budgets.len()),
        Pane::Findings => Some(detail.findings.total),
        Pane::Activity => Some(detail.activity.len()),
        Pane::Runs => Some(detail.runs.len()),
    }
}

/// The areas of the zoomed pause.
struct PauseAreas {
    open: Rect,
    card: Rect,
    decided: Rect,
}

/// Draws the whole card, with every open pause and the history of decisions.
fn draw_zoomed_pause(scene: &ConsoleScene, drawn: &mut Drawn, area: Rect, buffer: &mut Buffer) {
    let areas = if area.width >= PAUSE_LISTS_BESIDE_FROM {
        lists_beside_card(scene.view, area)
    } else {
        lists_around_card(scene.view, area)
    };

    pause_lists::draw_open(scene.view, areas.open, buffer);
    draw_pane(Pane::Pause, scene, drawn, areas.card, buffer);
    pause_lists::draw_decided(scene.view, areas.decided, buffer);
}

fn lists_beside_card(view: &View, area: Rect) -> PauseAreas {
    let [side, card] = Layout::horizontal([Percentage(LIST_PERCENT), Fill(1)]).areas(area);

    let two_thirds = side.height * 2 / 3;
    let open_height = bordered_height(view.pauses.total).min(two_thirds);
    let open_height = open_height.max(LOWEST_LIST);
    let [open, decided] = Layout::vertical([Length(open_height), Fill(1)]).areas(side);

    PauseAreas {
        open,
        card,
        decided,
    }
}

fn lists_around_card(view: &View, area: Rect) -> PauseAreas {
    // A lone pause is on the card, and needs no list.
    let open_room = if view.pauses.total > 1 {
        area.height / OPEN_PAUSES_DIVISOR
    } else {
        0
    };
    let decided_room = if view.pauses.total == 0 {
        area.height.saturating_sub(ROWS_KEPT_FROM_DECIDED)
    } else {
        area.height / DECIDED_PAUSES_DIVISOR
    };

    let heights = [
        list_unless_empty(view.pauses.total.min(open_room.into())),
        Fill(1),
        list_unless_empty(view.decided.len().min(decided_room.into())),
    ];
    let [open, card, decided] = Layout::vertical(heights).areas(area);

    PauseAreas {
        open,
        card,
        decided,
    }
}

// Measures.

/// Returns the height of a list of these rows, with its border. With no rows, it has no border either.
fn list_unless_empty(rows: usize) -> Constraint {
    if rows == 0 {
        Length(0)
    } else {
        Length(bordered_height(rows))
    }
}

fn bordered_height(rows: usize) -> u16 {
    let rows = u16::try_from(rows).unwrap_or(u16::MAX);

    rows.saturating_add(BORDER_ROWS)
}

/// Returns a share of a length, rounded down.
fn percent_of(length: u16, percent: u16) -> u16 {
    (u32::from(length) * u32::from(percent) / 100) as u16
}

fn halves(area: Rect) -> [Rect; 2] {
    Layout::horizontal([Percentage(50), Fill(1)]).areas(area)
}
