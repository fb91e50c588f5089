//! The agent list, and the explanation of a verdict.

use super::*;

impl Console {
    pub(super) fn draw_agents(&mut self, area: Rect, buffer: &mut Buffer) {
        let agents = &self.view.agents;
        let note = match self.query.agent_filter.as_str() {
            "" if agents.total + 2 > area.height.into() => {
                format!("{} of {}", agents.selected + 1, agents.total)
            }
            "" => String::new(),
            filter => format!("/{filter}"),
        };
        let inner = self.pane_frame(Pane::Agents, &note, area, buffer);
        let shown = visible(agents.selected, agents.total, inner.height);
        let rows = || {
            shown
                .clone()
                .filter_map(|place| Some((place, agents.get(place)?)))
        };
        let names = column(
            rows().map(|(_, agent)| &agent.name),
            inner.width.saturating_sub(14).min(inner.width / 2),
        );
        let row = |(place, agent): (usize, &AgentLine)| {
            let (symbol, style) = theme::verdict(agent.verdict);
            self.selectable(Pane::Agents, place == agents.selected, |row| {
                let row = row.cell(&agent.name, names, PLAIN).cell(
                    &format!("{symbol} {}", agent.verdict),
                    11,
                    style,
                );
                if usize::from(inner.width) > row.width + 2 {
                    row.rest(&agent.doing, inner.width, QUIET)
                } else {
                    row
                }
            })
        };
        put(buffer, inner, rows().map(row));
        if agents.total == 0 {
            hint(buffer, inner, "No agent matches. Esc clears the filter.");
        }
        self.drawn.first_agent = shown.start;
    }

    pub(in crate::console) fn explanation(&self) -> Option<Explanation> {
        let detail = self.view.detail.as_ref()?;
        let metrics: Vec<MetricEntry> = detail
            .metrics
            .iter()
            .map(|series| series.metric.clone())
            .collect();
        let pauses: Vec<PauseEntry> = self
            .pause()
            .filter(|it| it.agent == detail.agent.name && it.is_open())
            .cloned()
            .into_iter()
            .collect();
        Some(crate::present::explain(
            &detail.agent,
            &metrics,
            &pauses,
            &self.view.calendar,
            self.view.now,
        ))
    }

    pub(super) fn draw_explanation(&mut self, area: Rect, buffer: &mut Buffer) {
        let explanation = self.explanation();
        let lines = explanation
            .as_ref()
            .map(Explanation::body)
            .unwrap_or_default();
        let style = self
            .agent()
            .map_or(QUIET, |agent| theme::verdict(agent.verdict).1);
        let title = explanation.as_ref().map_or("", |it| &it.title);
        let note = if self.view.pauses.total == 0 {
            "no pause is waiting"
        } else {
            ""
        };
        let inner = padded(frame(
            title,
            note,
            if self.zoomed { style } else { QUIET },
            area,
            buffer,
        ));
        let rows = lines.iter().flat_map(|line| {
            let style = match line.kind {
                LineKind::Title | LineKind::Heading => STRONG,
                LineKind::Remedy => ACCENT,
                LineKind::Blank | LineKind::Text => PLAIN,
            };
            paragraph(&line.text, inner.width, style)
        });
        put_scrolled(buffer, inner, rows, &mut self.scroll);
    }
}
