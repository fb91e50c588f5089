//! The live tail: the agent's stderr, and its commands' output.

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use super::pane::{KeyResponse, Pane, Queries};
use crate::api::contains;
use crate::console::key_command::KeyCommand;
use crate::console::pane_id::PaneId;
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::step::{self, Stepped};
use crate::console::theme::{PLAIN, QUIET};
use crate::console::widgets::border::{Border, MARGINS, draw_placeholder, draw_scrollbar, padded};
use crate::console::widgets::hints::{Hint, hint};
use crate::console::widgets::row::{Row, first_that_fits, put};
use crate::console::widgets::tail_rows::{self, LongLines};
use crate::model::{RunId, TailLine, words};
use crate::text;

/// The lines that are asked for where the operator can scroll or search them.
const LOOK_BACK_LINES: usize = 2_000;

/// What would fill the pane, from the longest way to say it to the shortest.
const NO_LINES: &[&str] = &[
    "fills with its stderr, and its commands' output",
    "fills with its commands' output",
    "fills with its output",
];

#[derive(Default)]
pub struct StderrPane {
    /// How far it is scrolled up from the end. Above zero, the tail stands still.
    lines_back: usize,
    /// The earlier run that the operator has gone to, in place of the agent's latest lines.
    run: Option<RunId>,
    search: String,
    long_lines: LongLines,
    /// How many lines the last frame had room for.
    height: usize,
}

impl StderrPane {
    fn matching<'a>(&self, scene: &'a Scene) -> Vec<&'a TailLine> {
        let is_match = |line: &&TailLine| {
            self.search.is_empty()
                || contains(&text::plain(&line.text), &self.search)
                || contains(&line.source, &self.search)
        };

        scene.upstream.tail().iter().filter(is_match).collect()
    }

    /// Scrolls towards the end, or away from it. It stops where the first line is well in view.
    fn scroll_by(&mut self, by: isize, scene: &Scene) -> Stepped {
        let furthest = self
            .matching(scene)
            .len()
            .saturating_sub(self.height.saturating_sub(2).max(1));

        match step::take(&mut self.lines_back, by.saturating_neg(), furthest + 1) {
            Stepped::Moved => Stepped::Moved,
            Stepped::AtStart | Stepped::AtEnd => Stepped::stopped(by),
        }
    }

    /// Goes to a later run's stderr, or an earlier one's. After the last run come the latest lines.
    fn move_run(&mut self, by: isize, scene: &Scene) -> KeyResponse {
        let stepped = selected::step_run(&mut self.run, by, scene.view());
        self.lines_back = 0;

        // Only the whole screen's view has the runs.
        if scene.focus.is_zoomed() {
            stepped.into()
        } else {
            KeyResponse::Zoom
        }
    }

    /// Says which run's lines these are, what is searched for, and how far they are scrolled or whose they are.
    fn note(&self, scene: &Scene) -> String {
        let mut parts = Vec::new();

        if let Some(run) = self.run {
            parts.push(format!("run {run}"));
        }
        if !self.search.is_empty() {
            parts.push(format!("/{}", self.search));
        }

        let latest = scene.upstream.tail().last();
        if self.lines_back > 0 {
            parts.push(format!("{} up", words::count(self.lines_back, "line")));
        } else if let Some(line) = latest.filter(|line| !line.source.is_empty()) {
            parts.push(line.source.clone());
        } else {
            parts.push("following".to_owned());
        }

        parts.join(" · ")
    }
}

impl Pane for StderrPane {
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        if let Some(by) = step::sideways(command) {
            return self.move_run(by, scene);
        }

        let by = step::of(command, step::page(self.height));

        by.map(|by| self.scroll_by(by, scene)).into()
    }

    fn on_spare_key(&mut self, command: KeyCommand, _scene: &Scene) -> KeyResponse {
        if command != KeyCommand::Wrap {
            return KeyResponse::Unclaimed;
        }

        let (long_lines, done) = match self.long_lines {
            LongLines::Cut => (LongLines::Wrap, "wrapped"),
            LongLines::Wrap => (LongLines::Cut, "cut"),
        };
        self.long_lines = long_lines;

        KeyResponse::Say(format!("Long lines of stderr are {done}."))
    }

    fn hints(&self, _scene: &Scene) -> Vec<Hint> {
        vec![
            hint(KeyCommand::Filter, "search"),
            hint(KeyCommand::Wrap, "wrap"),
            hint(KeyCommand::Bottom, "follow"),
            hint(KeyCommand::Left, "earlier run"),
        ]
    }

    fn copy(&self, scene: &Scene) -> Option<String> {
        Some(tail_rows::copy(scene.upstream.tail()))
    }

    fn filter(&self) -> Option<&str> {
        Some(&self.search)
    }

    fn set_filter(&mut self, search: String) {
        self.search = search;
    }

    fn come_back(&mut self) -> KeyResponse {
        if self.lines_back == 0 && self.run.is_none() {
            return KeyResponse::Unclaimed;
        }

        self.change_agent();
        KeyResponse::Done
    }

    fn change_agent(&mut self) {
        self.lines_back = 0;
        self.run = None;
    }

    /// A tail that stands still wants no lines, and asks again when it follows.
    fn ask(&self, wanted: &mut Queries, scene: &Scene) {
        let has_focus = scene.focus.is_on(PaneId::Stderr);
        if scene.focus.is_zoomed() && !has_focus {
            return;
        }

        wanted.tail.run = self.run;

        if self.lines_back > 0 {
            wanted.tail.lines = 0;
        } else if has_focus || !self.search.is_empty() {
            wanted.tail.lines = LOOK_BACK_LINES;
        }
    }

    fn measure(&mut self, scene: &Scene, width: u16) -> usize {
        let room = Size::new(width.saturating_sub(MARGINS), scene.screen_height);
        let lines = Vec::from_iter(scene.upstream.tail());

        tail_rows::count_rows(&lines, self.long_lines, scene.view(), room)
    }

    fn summary(&self, scene: &Scene, width: u16) -> Row {
        let mut latest_first = scene.upstream.tail().iter().rev();

        match latest_first.find(|line| !text::plain(&line.text).trim().is_empty()) {
            Some(line) => Row::of(&line.text, PLAIN),
            None => first_that_fits(NO_LINES, width, QUIET),
        }
    }

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let inner = border.with_note(self.note(scene)).draw(area, buffer);
        self.height = inner.height.into();

        let lines = self.matching(scene);
        if lines.is_empty() {
            let why = if self.search.is_empty() {
                NO_LINES[0]
            } else {
                "No line matches."
            };
            return draw_placeholder(why, inner, buffer);
        }

        let end = lines.len().saturating_sub(self.lines_back).max(1);
        let text_area = padded(inner);
        let rows = tail_rows::last_rows(
            &lines[..end],
            self.long_lines,
            scene.view(),
            text_area.as_size(),
        );
        put(rows, text_area, buffer);

        if scene.focus.is_on(PaneId::Stderr) {
            draw_scrollbar(
                end.saturating_sub(self.height)..end,
                lines.len(),
                area,
                buffer,
            );
        }
    }
}
