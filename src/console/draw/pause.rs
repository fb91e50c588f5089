//! The pause card, and the full view with every open pause and the history of decisions.

use ratatui::style::Style;

use super::*;
use crate::console::answer::Draft;

const LEAD_UP_STDERR: usize = 5;

impl Console {
    pub(super) fn draw_card(&mut self, area: Rect, buffer: &mut Buffer) {
        let Some(pause) = self.pause() else {
            let inner = self.pane_frame(Pane::Pause, "", area, buffer);
            return hint(
                buffer,
                inner,
                "Nothing is waiting on you. A pause appears here when an agent sends one, or a script runs `dogwatch ask`.",
            );
        };
        let (pauses, draft) = (&self.view.pauses, self.draft_for(&pause.id));
        let note = format!(
            "{} of {} · {}",
            pauses.selected + 1,
            pauses.total,
            self.timing(pause.opened_at, pause.expires_at)
        );
        let inner = padded(self.pane_frame(
            Pane::Pause,
            if pause.is_open() { &note } else { "" },
            area,
            buffer,
        ));
        let foot = self.card_foot(pause, &draft, inner.width);
        let [body, foot_area] = Layout::vertical([
            Fill(1),
            Length((foot.len() as u16).min(inner.height.saturating_sub(1))),
        ])
        .areas(inner);
        let content = content(pause, &draft, self.zoomed, body.width);
        let is_whole = content.len() <= body.height.into() && !body.is_empty();
        let mut scroll = if self.zoomed { self.scroll } else { 0 };
        let lead_up = if self.zoomed {
            self.lead_up(body.width)
        } else {
            Vec::new()
        };
        if put_scrolled(
            buffer,
            body,
            content.into_iter().chain(lead_up),
            &mut scroll,
        ) && !is_whole
        {
            let more = self.hints(
                &[if self.zoomed {
                    (Action::PageDown, "more")
                } else {
                    (Action::Resume, "shows it all")
                }],
                30,
            );
            let border = Rect {
                x: area.right().saturating_sub(more.width as u16 + 5),
                y: area.bottom().saturating_sub(1),
                width: more.width as u16 + 2,
                height: 1,
            };
            put(
                buffer,
                border.intersection(area),
                [Row::of(" … ", ASK).join(more)],
            );
        }
        put(
            buffer,
            foot_area,
            foot.into_iter().rev().take(foot_area.height.into()).rev(),
        );
        self.drawn.card =
            (pause.is_open() && !body.is_empty()).then(|| (pause.id.clone(), is_whole));
        self.scroll = if self.zoomed { scroll } else { self.scroll };
    }

    fn timing(&self, opened_at: Time, expires_at: Option<Time>) -> String {
        let left = expires_at.map_or(String::new(), |at| {
            format!(" · {} left", words::age(at - self.view.now))
        });
        format!("waiting {}{left}", self.ago(opened_at))
    }

    /// What has been prepared, and the keys.
    fn card_foot(&self, pause: &PauseEntry, draft: &Draft, width: u16) -> Vec<Row> {
        let mut rows = Vec::from_iter(
            draft
                .note
                .iter()
                .map(|note| Row::of("note: ", QUIET).rest(note, width, ACCENT)),
        );
        if pause.unconfirmed {
            rows.push(Row::new().rest(
                "Unconfirmed: its connection dropped, so it may no longer wait.",
                width,
                CAUTION,
            ));
        }
        let mut hints = vec![
            (
                Action::Resume,
                if draft.is_armed {
                    "again to resume"
                } else {
                    "resume"
                },
            ),
            (Action::Cancel, "cancel"),
            (Action::Note, "note"),
        ];
        hints.extend(pause.input.is_some().then_some((Action::Edit, "edit")));
        hints.extend((!pause.options.is_empty()).then_some((Action::Choose, "option")));
        hints.extend((self.view.pauses.total > 1).then_some((Action::NextPause, "next")));
        rows.push(match self.may_act() {
            _ if !pause.is_open() => Row::of(&pause.fate(), STRONG),
            Err(why) => Row::new().rest(why, width, QUIET),
            Ok(()) if !pause.answerable => Row::new().rest(
                pause.why.as_deref().unwrap_or("unanswerable"),
                width,
                CAUTION,
            ),
            Ok(()) => self.hints(&hints, width.into()),
        });
        rows
    }

    fn lead_up(&self, width: u16) -> Vec<Row> {
        let steps = self
            .view
            .card
            .iter()
            .flat_map(|card| &card.lead_up)
            .map(|entry| self.activity_row(Row::new(), entry, width));
        let lines = &self.stderr.tail.lines;
        let stderr = lines[lines.len().saturating_sub(LEAD_UP_STDERR)..]
            .iter()
            .flat_map(|line| self.stderr_rows(line, width, false));
        let section = |title: &str, rows: Vec<Row>| {
            if rows.is_empty() {
                rows
            } else {
                [vec![Row::new(), Row::of(title, STRONG)], rows].concat()
            }
        };
        [
            section("What led up to it", steps.collect()),
            section("Its stderr", stderr.collect()),
        ]
        .concat()
    }

    pub(super) fn draw_takeover(&mut self, area: Rect, buffer: &mut Buffer) {
        let (pauses, decided) = (
            self.view.pauses.total.min(999) as u16,
            self.view.decided.len() as u16,
        );
        let [open, card, history] = if area.width >= 120 {
            let [side, card] = Layout::horizontal([Percentage(38), Fill(1)]).areas(area);
            let [open, history] = Layout::vertical([
                Length((pauses + 2).clamp(3, (side.height * 2 / 3).max(3))),
                Fill(1),
            ])
            .areas(side);
            [open, card, history]
        } else {
            let boxed = |rows: u16| Length(if rows == 0 { 0 } else { rows + 2 });
            let history = if pauses == 0 {
                decided.min(area.height.saturating_sub(7))
            } else {
                decided.min(area.height / 10)
            };
            Layout::vertical([
                boxed(if pauses > 1 {
                    pauses.min(area.height / 6)
                } else {
                    0
                }),
                Fill(1),
                boxed(history),
            ])
            .areas(area)
        };
        self.draw_open_pauses(open, buffer);
        self.draw_pane(Pane::Pause, card, buffer);
        let inner = padded(frame("Decided", "", QUIET, history, buffer));
        let rows = self.view.decided.iter().flat_map(|pause| {
            let who = Row::of(&self.clock(pause.closed_at.unwrap_or(self.view.now)), QUIET)
                .add(&format!(" {} ", pause.agent), STRONG);
            let note = pause
                .note
                .as_ref()
                .map_or(String::new(), |note| format!("\"{note}\" "));
            [
                who.rest(&pause.fate, inner.width, PLAIN),
                Row::of("      ", PLAIN).add(&note, ACCENT).rest(
                    &pause.headline,
                    inner.width,
                    QUIET,
                ),
            ]
        });
        put(buffer, inner, rows);
    }

    fn draw_open_pauses(&self, area: Rect, buffer: &mut Buffer) {
        let (pauses, inner) = (
            &self.view.pauses,
            frame("Open, oldest first", "", QUIET, area, buffer),
        );
        let row = |(place, pause): (usize, &PauseLine)| {
            let timing = self
                .timing(pause.opened_at, pause.expires_at)
                .replace("waiting ", "");
            self.selectable(Pane::Pause, place == pauses.selected, |row| {
                let row = row
                    .number(&timing, 3, QUIET)
                    .add(&format!("{} ", pause.agent), STRONG)
                    .add(if pause.risky { "risky " } else { "" }, BAD);
                row.rest(&pause.headline, inner.width, PLAIN)
            })
        };
        put(
            buffer,
            inner,
            visible(pauses.selected, pauses.total, inner.height)
                .filter_map(|place| Some((place, pauses.get(place)?)))
                .map(row),
        );
    }
}

/// Everything that is being approved. Nothing is stripped here: what is hidden is spelt out.
fn content(pause: &PauseEntry, draft: &Draft, in_full: bool, width: u16) -> Vec<Row> {
    // The card only needs to know that there is more than it can show.
    let most = if in_full { usize::MAX } else { 16 << 10 };
    let block = |text: &str, indent: &str, style: &dyn Fn(&str) -> Style| -> Vec<Row> {
        let (text, room) = (
            text::visible(&words::clip(text, most)),
            usize::from(width).saturating_sub(indent.len()),
        );
        let rows = text
            .trim_end_matches('\n')
            .split('\n')
            .flat_map(|line| text::wrap(line, room).map(move |row| (line, row)));
        rows.map(|(line, row)| Row::of(indent, PLAIN).add(row, style(line)))
            .collect()
    };
    let message = pause
        .message
        .as_deref()
        .or(pause.reason.as_deref())
        .unwrap_or("is waiting for you");
    let reads_on = ["wants ", "has ", "had ", "is ", "asks "]
        .iter()
        .any(|verb| message.starts_with(verb));
    let mut rows = block(
        &format!(
            "{}{} {message}",
            pause.agent,
            if reads_on { "" } else { ":" }
        ),
        "",
        &|_| STRONG,
    );
    let is_tool_call =
        pause.reason.as_deref() == Some("approval") && reads_on && pause.detail.is_some();
    if let Some(reason) = pause
        .reason
        .as_ref()
        .filter(|_| pause.message.is_some() && !reads_on && !is_tool_call)
    {
        rows.extend(block(&format!("reason: {reason}"), "", &|_| QUIET));
    }
    if let Some(detail) = &pause.detail {
        let is_diff = detail
            .lines()
            .any(|line| line.starts_with("@@") || line.starts_with("+++ "));
        rows.extend(block(
            detail,
            "  ",
            &|line| match line.chars().next().filter(|_| is_diff) {
                Some('+') => GOOD,
                Some('-') => BAD,
                Some('@') => ACCENT,
                _ => PLAIN,
            },
        ));
    }
    if pause.risky {
        rows.push(Row::of("▲ risky", BAD.bold()).add(": resuming takes a second press", QUIET));
    }
    let show = |input: &serde_json::Value| {
        if in_full {
            format!("{input:#}")
        } else {
            input.to_string()
        }
    };
    match (&draft.input, &pause.input) {
        (Some(edited), _) => rows.extend(block(
            &format!("edited input: {}", show(edited)),
            "",
            &|_| ACCENT,
        )),
        (None, Some(input)) if in_full || !is_tool_call => {
            rows.extend(block(&format!("input: {}", show(input)), "", &|_| PLAIN))
        }
        _ => {}
    }
    let option = |(place, option): (usize, &String)| {
        format!(
            "({}) {option}",
            if draft.option == Some(place) {
                "●"
            } else {
                " "
            }
        )
    };
    let options: Vec<String> = pause.options.iter().enumerate().map(option).collect();
    if !options.is_empty() {
        let is_short = text::width(&options.join("  ")) <= width.into();
        rows.extend(block(
            &options.join(if is_short { "  " } else { "\n" }),
            "",
            &|_| ACCENT,
        ));
    }
    rows
}
