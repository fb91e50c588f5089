//! The findings queue: a work loop's findings, or a coding agent's plan and tasks.

mod rows;

use ratatui::buffer::Buffer;
use ratatui::layout::{Rect, Size};

use self::rows::{FindingColumns, is_to_do};
use super::pane::{KeyResponse, Pane, Queries};
use crate::api::{Anchor, Detail, FindingEntry, FindingOrder, View, Window};
use crate::console::key_command::{GuardedCommand, KeyCommand};
use crate::console::pane_id::PaneId;
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::step::{self, Stepped};
use crate::console::theme::{PLAIN, QUIET};
use crate::console::widgets::border::{Border, draw_placeholder, draw_scrollbar, padded};
use crate::console::widgets::hints::{Hint, hint, hint_row};
use crate::console::widgets::list::{
    ListMark, anchor_at, items_in_view, list_above_details, move_anchor, places_in_view,
};
use crate::console::widgets::row::{Row, first_that_fits, height_after, put};
use crate::console::widgets::run_row::add_run;
use crate::console::widgets::tail_rows;
use crate::model::{FindingState, PLAN, words};

/// What would fill the pane, from the longest way to say it to the shortest.
const NO_FINDINGS: &[&str] = &[
    "fills with its plan, a task file, scanners, or `finding` events",
    "fills with its plan or tasks",
    "fills with its plan",
];
const NO_MATCH: &str = "No finding matches.";

/// From this width of the pane, its note counts the reports too.
const COUNTS_REPORTS_FROM: u16 = 48;

#[derive(Default)]
pub struct FindingsPane {
    /// Until the operator chooses a finding it has no id, and the top row stays selected.
    selected: Anchor,
    filter: String,
    order: FindingOrder,
    /// How many attempts back from the latest the one on show is.
    attempt: usize,
    is_work_queue: bool,
}

impl FindingsPane {
    /// Whether the agent is a work loop, whose findings say more than its conversation.
    pub fn is_work_queue(&self) -> bool {
        self.is_work_queue
    }

    fn move_by(&mut self, by: isize, view: &View) -> Stepped {
        self.attempt = 0;

        match &view.detail {
            Some(detail) => move_anchor(&mut self.selected, by, &detail.findings, id_of),
            None => Stepped::stopped(by),
        }
    }

    /// Sorts the findings in the next order, and selects the first of them.
    fn sort(&mut self) -> KeyResponse {
        self.order = match self.order {
            FindingOrder::Queue => FindingOrder::Age,
            FindingOrder::Age => FindingOrder::Name,
            FindingOrder::Name => FindingOrder::Attempts,
            FindingOrder::Attempts => FindingOrder::Queue,
        };
        self.change_agent();

        KeyResponse::Say(format!("Findings are sorted by {}.", self.order))
    }

    /// Returns the filter, how far a plan has got, or how many findings can be acted on.
    fn note(&self, detail: &Detail, width: u16) -> Option<String> {
        if !self.filter.is_empty() {
            return Some(format!("/{}", self.filter));
        }
        if detail.findings.total == 0 {
            return None;
        }
        if let Some(progress) = plan_progress(&detail.findings) {
            return Some(format!("its plan, {progress}"));
        }

        let mut note = format!("{} actionable", detail.actionable);
        if width >= COUNTS_REPORTS_FROM && detail.reports > 0 {
            note = format!("{note} · {}", words::count(detail.reports, "report"));
        }

        Some(note)
    }

    /// Draws the selected finding in full, and the chosen attempt at it with its stderr.
    fn draw_details(&self, scene: &Scene, area: Rect, buffer: &mut Buffer) {
        let view = scene.view();
        let Some(finding) = selected::finding(view) else {
            return;
        };

        let order = format!("sorted by {}", self.order);
        let border = Border::new(finding.id.as_str(), QUIET).with_note(order);
        let inner = padded(border.draw(area, buffer));

        let mut rows = rows::description_rows(finding, view, inner.width);

        let attempts = selected::attempts(view);
        if let Some(attempt) = attempts.get(self.attempt) {
            rows.push(Row::new());
            rows.push(add_run(Row::new(), attempt, view, inner.width));

            if self.attempt + 1 < attempts.len() {
                let earlier = [hint(KeyCommand::Left, "earlier attempt")];
                rows.push(hint_row(&earlier, scene.keys(), inner.width.into()));
            }

            let size = Size::new(inner.width, height_after(&rows, inner));
            rows.extend(tail_rows::end_of(scene.upstream.tail(), view, size));
        }

        put(rows, inner, buffer);
    }
}

fn id_of(finding: &FindingEntry) -> &str {
    &finding.id
}

/// Returns how many of a plan's steps are done, if the window holds a plan from its start to its end.
fn plan_progress(findings: &Window<FindingEntry>) -> Option<String> {
    let steps = || findings.rows.iter().filter(|it| it.action == PLAN);
    let count = steps().count();

    let ends_in_window = count < findings.rows.len() || count == findings.total;
    if count == 0 || findings.start > 0 || !ends_in_window {
        return None;
    }

    let done = steps().filter(|it| it.state == FindingState::Done).count();

    Some(format!("{done} of {count} done"))
}

/// Returns the place of the first finding that is not done, which is where the work stands.
fn first_open(findings: &Window<FindingEntry>) -> usize {
    let open = findings
        .rows
        .iter()
        .position(|it| it.state != FindingState::Done);

    findings.start + open.unwrap_or(0)
}

impl Pane for FindingsPane {
    fn on_key(&mut self, command: KeyCommand, scene: &Scene) -> KeyResponse {
        let view = scene.view();

        match step::sideways(command) {
            // Only the whole screen shows a finding's attempts.
            Some(_) if !scene.focus.is_zoomed() => KeyResponse::Zoom,
            Some(by) => match step::take(&mut self.attempt, -by, selected::attempts(view).len()) {
                Stepped::Moved => KeyResponse::Done,
                Stepped::AtStart | Stepped::AtEnd => Stepped::stopped(by).into(),
            },
            None => step::of(command, scene.list_page())
                .map(|by| self.move_by(by, view))
                .into(),
        }
    }

    fn on_spare_key(&mut self, command: KeyCommand, _scene: &Scene) -> KeyResponse {
        if command == KeyCommand::Sort {
            self.sort()
        } else {
            KeyResponse::Unclaimed
        }
    }

    fn hints(&self, scene: &Scene) -> Vec<Hint> {
        let mut hints = vec![
            hint(KeyCommand::Filter, "filter"),
            hint(KeyCommand::Sort, "sort"),
        ];

        if selected::finding(scene.view()).is_some_and(|finding| !is_to_do(finding)) {
            hints.push(hint(KeyCommand::Guarded(GuardedCommand::Retry), "retry"));
            hints.push(hint(
                KeyCommand::Guarded(GuardedCommand::Dismiss),
                "dismiss",
            ));
        }

        hints
    }

    fn copy(&self, scene: &Scene) -> Option<String> {
        Some(selected::finding(scene.view())?.id.to_string())
    }

    fn filter(&self) -> Option<&str> {
        Some(&self.filter)
    }

    fn set_filter(&mut self, filter: String) {
        self.filter = filter;
    }

    fn change_agent(&mut self) {
        self.selected = Anchor::default();
        self.attempt = 0;
    }

    fn ask(&self, wanted: &mut Queries, scene: &Scene) {
        wanted.view.finding = self.selected.clone();
        wanted.view.finding_filter.clone_from(&self.filter);
        wanted.view.finding_order = self.order;

        if self.is_work_queue {
            wanted.view.reach = scene.screen_height.into();
        }

        if scene.focus.is_zoomed_on(PaneId::Findings) {
            let attempts = selected::attempts(scene.view());
            wanted.tail.run = attempts.get(self.attempt).map(|run| run.id);
        }
    }

    fn follow(&mut self, view: &View) {
        let Some(Detail { findings, .. }) = &view.detail else {
            return;
        };

        if self.selected.id.is_some() {
            self.selected = anchor_at(findings.selected, findings, id_of);
        }

        // A filter must not move the pane that it is typed in.
        if self.filter.is_empty() {
            let has_session = selected::agent(view).is_some_and(|agent| agent.session.is_some());
            let is_queued_work =
                |it: &FindingEntry| !is_to_do(it) || (!has_session && it.action != PLAN);

            self.is_work_queue = findings.rows.iter().any(is_queued_work);
        }
    }

    fn measure(&mut self, scene: &Scene, _width: u16) -> usize {
        let detail = scene.view().detail.as_ref();
        let in_reach = detail.map_or(0, |it| it.findings.total.min(it.findings.rows.len()));

        if self.filter.is_empty() {
            in_reach
        } else {
            in_reach.max(1)
        }
    }

    fn summary(&self, scene: &Scene, width: u16) -> Row {
        let detail = scene.view().detail.as_ref();
        let next = detail.and_then(|it| it.findings.get(first_open(&it.findings)));

        match (detail, next) {
            (_, Some(next)) if is_to_do(next) && next.state != FindingState::Done => {
                rows::to_do_row(next)
            }
            (Some(detail), Some(_)) => {
                Row::of(&self.note(detail, width).unwrap_or_default(), PLAIN)
            }
            _ if self.filter.is_empty() => first_that_fits(NO_FINDINGS, width, QUIET),
            _ => Row::of(NO_MATCH, QUIET),
        }
    }

    fn draw(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let view = scene.view();
        let note = view
            .detail
            .as_ref()
            .and_then(|it| self.note(it, area.width));
        let inner = border.with_note(note).draw(area, buffer);

        let findings = view.detail.as_ref().map(|detail| &detail.findings);
        let Some(findings) = findings.filter(|findings| findings.total > 0) else {
            let why = if self.filter.is_empty() {
                NO_FINDINGS[0]
            } else {
                NO_MATCH
            };
            return draw_placeholder(why, inner, buffer);
        };

        let middle = if scene.focus.is_on(PaneId::Findings) {
            findings.selected
        } else {
            first_open(findings)
        };
        let in_view = places_in_view(middle, findings.total, inner.height);
        let shown = items_in_view(findings, in_view.clone());

        let columns = FindingColumns::fitting(&shown, inner.width);
        let mark = ListMark::if_focused(PaneId::Findings, findings.selected, scene);
        let rows = shown
            .iter()
            .map(|it| mark.row(it.place, |row| columns.fill(row, it.item, view)));

        put(rows, inner, buffer);
        draw_scrollbar(in_view, findings.total, area, buffer);
    }

    fn draw_zoomed(&mut self, scene: &Scene, border: Border, area: Rect, buffer: &mut Buffer) {
        let [list, details] = list_above_details(self.measure(scene, area.width), area);

        self.draw(scene, border, list, buffer);
        self.draw_details(scene, details, buffer);
    }
}
