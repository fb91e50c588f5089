//! A whole frame: the header, the panes in their places, the footer, and any overlay.

mod alerts;
mod bands;
mod canvas;
mod dashboard;
mod footer;
mod header;
mod history;
mod welcome;

use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect, Size};
use ratatui::style::Color;

use self::canvas::Canvas;
pub use self::canvas::PlacedPane;
use self::history::ShownHistory;
use super::channel::Standing;
use super::messages::Toast;
use super::overlays::Overlays;
use super::pane_id::PaneId;
use super::panes::Panes;
use super::scene::Scene;
use super::theme::QUIET;
use super::widgets::row::put;

/// On a screen that is narrower or lower than this, one pane fills it.
const SMALLEST_DASHBOARD: Size = Size::new(60, 16);

/// Draws a frame, and returns where it put each pane.
pub fn draw(
    scene: &Scene,
    panes: &mut Panes,
    overlays: &mut Overlays,
    toast: Option<&Toast>,
    buffer: &mut Buffer,
) -> Vec<PlacedPane> {
    let [top, middle, bottom] =
        Layout::vertical([Length(1), Fill(1), Length(1)]).areas(buffer.area);

    // An editor has its own room, so that what is being answered stays in view.
    let editor_height = overlays.docked_height(middle);
    let [body, dock] = Layout::vertical([Fill(1), Length(editor_height)]).areas(middle);

    panes.pause.hide();
    let mut canvas = Canvas::new(scene, panes, buffer);
    draw_body(&mut canvas, body);
    let placed = canvas.finish();

    if matches!(scene.upstream.standing(), Standing::Gone(_)) || overlays.covers_panes() {
        buffer.set_style(body, QUIET.fg(Color::Reset).not_bold().not_reversed());
    }

    put([header::row(scene, top.width)], top, buffer);
    if overlays.is_open() {
        overlays.draw(scene, body, dock, bottom, buffer);
    } else {
        put([footer::hints(scene, panes, bottom.width)], bottom, buffer);
    }

    if overlays.covers_panes() {
        panes.pause.hide();
    }
    if let Some(toast) = toast
        && !overlays.is_in_footer()
    {
        footer::draw_toast(toast, bottom, buffer);
    }

    scene.options.theme.apply(buffer);

    placed
}

fn draw_body(canvas: &mut Canvas, area: Rect) {
    let scene = canvas.scene;
    let view = scene.view();
    let screen = canvas.buffer.area;

    let is_small =
        screen.width < SMALLEST_DASHBOARD.width || screen.height < SMALLEST_DASHBOARD.height;

    // The focus on a pane that a history does not fill brings back the dashboard.
    let fills_history = matches!(
        scene.focus.pane(),
        PaneId::Agents | PaneId::Deltas | PaneId::Conversation
    );

    if scene.is_empty() {
        welcome::draw(scene, area, canvas.buffer);
    } else if scene.focus.is_zoomed() {
        canvas.draw_zoomed(area);
    } else if is_small {
        canvas.draw_pane(scene.focus.pane(), area);
    } else if let Some(history) = ShownHistory::of(view)
        && fills_history
    {
        dashboard::draw_with_history(history, canvas, area);
    } else {
        dashboard::draw(canvas, area);
    }
}
