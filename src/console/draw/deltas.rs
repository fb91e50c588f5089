//! Daily deltas: what changed comes before what there is.

use ratatui::style::Style;

use super::*;

const SPARK_DAYS: usize = 14;

fn change_style(metric: &MetricEntry, change: Amount) -> Style {
    match metric.better.gain(change).millionths() {
        1.. => GOOD,
        0 => QUIET,
        _ => BAD,
    }
}

fn change(amount: Option<Amount>) -> String {
    amount.map_or("·".into(), words::signed)
}

impl Console {
    pub(super) fn draw_deltas(&self, area: Rect, buffer: &mut Buffer) {
        let inner = self.pane_frame(Pane::Deltas, "", area, buffer);
        let metrics = self
            .view
            .detail
            .as_ref()
            .map_or(&[][..], |detail| &detail.metrics);
        if metrics.is_empty() {
            return hint(
                buffer,
                inner,
                "Nothing is measured. Send `metric` events, or declare `metrics` in the config.",
            );
        }
        let names = column(
            metrics.iter().map(|series| &series.metric.name),
            (inner.width / 4).max(8),
        )
        .max(4);
        let totals = metrics
            .iter()
            .map(|series| entries::metric_total(&series.metric).len())
            .max()
            .unwrap_or(0)
            .max(5);
        let spark = usize::from(inner.width)
            .saturating_sub(names + totals + 17)
            .min(SPARK_DAYS);
        let has_week = usize::from(inner.width) >= names + totals + spark + 36;
        let week = |row: Row, text: &str, style: Style| {
            if has_week {
                row.number(text, 5, style)
            } else {
                row
            }
        };
        let heading = week(
            Row::new()
                .cell("", names + 2, QUIET)
                .number("today", 5, QUIET)
                .number("yday", 5, QUIET),
            "week",
            QUIET,
        );
        let days = if spark >= 7 {
            format!("{spark} days")
        } else {
            String::new()
        };
        let heading = heading
            .cell(&days, spark, QUIET)
            .number("total", totals, QUIET);
        let row = |place: usize| {
            let Series { metric, days } = &metrics[place];
            let style = |amount: Option<Amount>| change_style(metric, amount.unwrap_or_default());
            let sparkline = bars(&days[days.len().saturating_sub(spark)..], 1, 1, |day| {
                change_style(metric, day)
            })
            .pop()
            .unwrap_or_default();
            self.selectable(
                Pane::Deltas,
                self.focus == Pane::Deltas && place == self.cursor,
                |row| {
                    let row = row.cell(&metric.name, names, PLAIN).number(
                        &change(metric.today),
                        5,
                        style(metric.today).bold(),
                    );
                    let row = week(
                        row.number(&change(metric.yesterday), 5, style(metric.yesterday)),
                        &change(metric.week),
                        style(metric.week),
                    );
                    let (remark, tone) = self.remark(metric);
                    let row = row.join(sparkline).add(" ", PLAIN).number(
                        &entries::metric_total(metric),
                        totals,
                        PLAIN,
                    );
                    if row.width + text::width(&remark) <= inner.width.into() {
                        row.add(&remark, tone)
                    } else {
                        row
                    }
                },
            )
        };
        let cursor = if self.focus == Pane::Deltas {
            self.cursor
        } else {
            0
        };
        put(
            buffer,
            inner,
            std::iter::once(heading)
                .chain(visible(cursor, metrics.len(), inner.height.saturating_sub(1)).map(row)),
        );
    }

    fn remark(&self, metric: &MetricEntry) -> (String, Style) {
        match (
            metric.flat_for(self.view.now),
            chief(&metric.cost_per_outcome),
        ) {
            _ if metric.to_goal == Some(Amount::ZERO) => ("goal met".into(), GOOD),
            (Some(flat), _) if flat >= Span::days(1) => {
                (format!("flat {}", words::age(flat)), CAUTION)
            }
            (_, Some(cost)) => (format!("{cost} each"), QUIET),
            _ => (String::new(), QUIET),
        }
    }

    pub(super) fn draw_metric_chart(&self, area: Rect, buffer: &mut Buffer) {
        let Some(Series { metric, days }) = self
            .view
            .detail
            .as_ref()
            .and_then(|detail| detail.metrics.get(self.cursor))
        else {
            return;
        };
        let inner = padded(frame(
            &format!("{}, {} days", metric.name, days.len()),
            "",
            QUIET,
            area,
            buffer,
        ));
        let goal = metric.to_goal.map_or(String::new(), |left| {
            format!(", {} to the goal", words::compact(left))
        });
        let changed = metric
            .changed_at
            .map_or("It has not changed yet.".into(), |at| {
                format!("It last changed {} ago.", self.ago(at))
            });
        let cost = if metric.cost_per_outcome.is_empty() {
            "unknown".into()
        } else {
            words::spend(&metric.cost_per_outcome)
        };
        let facts = format!(
            "{}{goal}. {changed}\nThis week: {}. Cost per outcome: {cost}.\n",
            entries::metric_total(metric),
            change(metric.week)
        );
        let facts = paragraph(&facts, inner.width, PLAIN);
        let room = Rect {
            height: inner.height.saturating_sub(facts.len() as u16),
            ..inner
        };
        let chart = chart(
            days,
            room,
            self.view.calendar.day_of(self.view.now),
            words::signed,
            |day| change_style(metric, day),
        );
        put(buffer, inner, facts.into_iter().chain(chart));
    }
}
