//! The findings queue, and why each waits.

use ratatui::style::Style;

use super::*;

fn state_style(state: FindingState) -> Style {
    match state {
        FindingState::Running => ACCENT,
        FindingState::Blocked | FindingState::Parked | FindingState::Failed => BAD,
        FindingState::Refused => CAUTION,
        FindingState::Queued => PLAIN,
        FindingState::Done => GOOD,
        FindingState::Reported | FindingState::Resolved | FindingState::Dismissed => QUIET,
    }
}

impl Console {
    pub(super) fn draw_findings(&self, area: Rect, buffer: &mut Buffer) {
        let note = match (
            self.view.detail.as_ref(),
            self.query.finding_filter.as_str(),
        ) {
            (Some(detail), "") if detail.findings.total > 0 => {
                let reports = if area.width < 48 {
                    String::new()
                } else {
                    format!(" · {}", words::count(detail.reports, "report"))
                };
                format!("{} actionable{reports}", detail.actionable)
            }
            (_, "") => String::new(),
            (_, filter) => format!("/{filter}"),
        };
        let inner = self.pane_frame(Pane::Findings, &note, area, buffer);
        let Some(findings) = self
            .view
            .detail
            .as_ref()
            .map(|detail| &detail.findings)
            .filter(|findings| findings.total > 0)
        else {
            let is_filtered = !self.query.finding_filter.is_empty();
            return hint(
                buffer,
                inner,
                if is_filtered {
                    "No finding matches."
                } else {
                    "The queue is empty. Scanners and `finding` events fill it."
                },
            );
        };
        let rows = || {
            visible(findings.selected, findings.total, inner.height)
                .filter_map(|place| Some((place, findings.get(place)?)))
        };
        let ids = column(rows().map(|(_, finding)| &finding.id), inner.width * 2 / 5);
        let actions = if inner.width >= 56 {
            column(rows().map(|(_, finding)| &finding.action), inner.width / 4)
        } else {
            0
        };
        let row = |(place, finding): (usize, &FindingEntry)| {
            self.selectable(
                Pane::Findings,
                self.focus == Pane::Findings && place == findings.selected,
                |row| {
                    let row = row.cell(&finding.id, ids, PLAIN);
                    let row = if actions > 0 {
                        row.cell(&finding.action, actions, QUIET)
                    } else {
                        row
                    };
                    row.cell(
                        finding.state.as_str(),
                        8.max(finding.state.as_str().len()),
                        state_style(finding.state),
                    )
                    .rest(&self.why(finding), inner.width, QUIET)
                },
            )
        };
        put(buffer, inner, rows().map(row));
    }

    fn why(&self, finding: &FindingEntry) -> String {
        let wait = finding
            .not_before
            .filter(|at| *at > self.view.now)
            .map(|at| words::age(at - self.view.now));
        let wait = wait
            .filter(|_| finding.state != FindingState::Resolved)
            .map(|wait| match finding.state.is_pending() {
                true => format!("retry in {wait}"),
                false => format!("rests for {wait}"),
            });
        let parts: Vec<String> = wait
            .into_iter()
            .chain(finding.why.clone().or(finding.title.clone()))
            .collect();
        parts.join(": ")
    }

    pub(super) fn draw_finding(&self, area: Rect, buffer: &mut Buffer) {
        let Some(finding) = self.finding() else {
            return;
        };
        let inner = padded(frame(
            &finding.id,
            &format!("sorted by {}", self.query.finding_order),
            QUIET,
            area,
            buffer,
        ));
        let target = finding
            .target
            .as_ref()
            .map_or(String::new(), |target| format!(" on {target}"));
        let (attempts, age) = (
            words::count(finding.attempts, "attempt"),
            self.ago(finding.queued_at),
        );
        let mut rows = finding
            .title
            .iter()
            .flat_map(|title| paragraph(title, inner.width, STRONG))
            .collect::<Vec<_>>();
        rows.extend(paragraph(
            &format!(
                "{}{target}, priority {}, queued {age} ago, {attempts}",
                finding.action, finding.priority
            ),
            inner.width,
            PLAIN,
        ));
        let why = match self.why(&FindingEntry {
            title: None,
            ..finding.clone()
        }) {
            why if why.is_empty() && finding.state == FindingState::Queued => {
                ": it waits for its turn, and for room in its budgets".into()
            }
            why if why.is_empty() => why,
            why => format!(": {why}"),
        };
        rows.extend(paragraph(
            &format!("{}{why}", finding.state),
            inner.width,
            state_style(finding.state),
        ));
        if let Some(run) = self.attempts().next() {
            rows.extend([Row::new(), self.run_row(Row::new(), run, inner.width)]);
            rows.extend(
                (self.attempts().count() > 1)
                    .then(|| self.hints(&[(Action::Left, "earlier attempt")], 40)),
            );
            rows.extend(self.last_stderr_rows(Rect {
                height: inner.height.saturating_sub(rows.len() as u16),
                ..inner
            }));
        }
        put(buffer, inner, rows);
    }
}
