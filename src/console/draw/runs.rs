//! The selected agent's runs, each with its stderr.

use super::*;

impl Console {
    pub(super) fn draw_runs(&self, area: Rect, buffer: &mut Buffer) {
        let inner = self.pane_frame(Pane::Runs, "", area, buffer);
        let runs = self
            .view
            .detail
            .as_ref()
            .map_or(&[][..], |detail| &detail.runs);
        if runs.is_empty() {
            return hint(buffer, inner, "It has had no run yet.");
        }
        let row = |place: usize| {
            self.selectable(Pane::Runs, place == self.cursor, |row| {
                self.run_row(row, &runs[place], inner.width)
            })
        };
        put(
            buffer,
            inner,
            visible(self.cursor, runs.len(), inner.height).map(row),
        );
    }

    pub(super) fn run_row(&self, row: Row, run: &RunEntry, width: u16) -> Row {
        let style = match run.ok {
            Some(true) => GOOD,
            Some(false) => BAD,
            None => ACCENT,
        };
        let took = words::age(run.ended_at.unwrap_or(self.view.now) - run.started_at);
        let said: Vec<String> = run
            .finding
            .iter()
            .map(ToString::to_string)
            .chain([words::spend(&run.spend)])
            .chain(run.summary.clone())
            .filter(|it| !it.is_empty())
            .collect();
        let row = row
            .cell(&format!("run {}", run.id), 9, QUIET)
            .cell(&self.clock(run.started_at), 9, QUIET)
            .number(&took, 3, QUIET);
        row.cell(
            entries::run_status(run),
            8.max(entries::run_status(run).len()),
            style,
        )
        .rest(&said.join(" · "), width, PLAIN)
    }

    pub(super) fn draw_run(&self, area: Rect, buffer: &mut Buffer) {
        let Some(run) = self
            .view
            .detail
            .as_ref()
            .and_then(|detail| detail.runs.get(self.cursor))
        else {
            return;
        };
        let note = run
            .exit_code
            .map(|code| format!("exit code {code}"))
            .or(run.pid.map(|pid| format!("pid {pid}")))
            .unwrap_or_default();
        let inner = padded(frame(
            &format!("Run {} and its stderr", run.id),
            &note,
            QUIET,
            area,
            buffer,
        ));
        let summary: Vec<Row> = run
            .summary
            .iter()
            .flat_map(|summary| paragraph(summary, inner.width, STRONG))
            .take(4)
            .collect();
        let stderr = self.last_stderr_rows(Rect {
            height: inner.height.saturating_sub(summary.len() as u16),
            ..inner
        });
        put(buffer, inner, summary.into_iter().chain(stderr));
    }
}
