//! What is always on screen: the header, the worst cause, and the hints.

use super::*;

impl Console {
    pub(super) fn header(&self, width: usize) -> Row {
        let view = &self.view;
        let mut left = Row::of(" dogwatch ", STRONG);
        let labels = self
            .options
            .label
            .into_iter()
            .chain((self.options.read_only && view.replay.is_none()).then_some("read-only"));
        left = labels.fold(left, |row, label| row.add(label, ACCENT).add(" ", PLAIN));
        let stale = match &self.standing {
            Standing::Gone(why) => {
                format!(
                    " {why}; reconnecting. This is old, from {}. ",
                    self.clock(view.now)
                )
            }
            Standing::Stored => {
                " No supervisor is running: this is the store as it was left. ".into()
            }
            Standing::Connecting | Standing::Live => String::new(),
        };
        if !stale.is_empty() {
            return left.add(&stale, BAD.bold().reversed());
        }
        let spend =
            chief(&view.spend_today).map_or(String::new(), |spend| format!("today {spend}   "));
        let time = view
            .calendar
            .local(view.now)
            .format(if view.replay.is_some() {
                "%a %b %-d %H:%M "
            } else {
                "%a %H:%M "
            });
        let right = Row::of(&spend, STRONG).add(&time.to_string(), QUIET);
        for (place, (verdict, count)) in view.verdicts.iter().enumerate() {
            let tally = Row::of(if place == 0 { " " } else { " · " }, QUIET)
                .add(&format!("{count} {verdict}"), theme::verdict(*verdict).1);
            if left.width + tally.width + right.width >= width {
                break;
            }
            left = left.join(tally);
        }
        let gap = " ".repeat(width.saturating_sub(left.width + right.width));
        left.add(&gap, PLAIN).join(right)
    }

    /// The worst cause of all, then the selected agent's, then whatever else is wrong.
    pub(super) fn alerts(&self, width: usize, most: usize) -> Vec<Row> {
        let of_selected = self.agent().and_then(|agent| {
            Some(Diagnosis {
                agent: Some(agent.name.clone()),
                cause: agent.causes.first()?.clone(),
            })
        });
        let of_selected = of_selected.filter(|it| Some(it) != self.view.worst.as_ref());
        let causes =
            self.view
                .worst
                .iter()
                .chain(&of_selected)
                .map(|Diagnosis { agent, cause }| {
                    let (symbol, style) = cause.verdict.map_or(("▲", CAUTION), theme::verdict);
                    (
                        symbol,
                        style.not_bold(),
                        format!(
                            "{}: {}",
                            agent.as_deref().unwrap_or_default(),
                            cause.sentence()
                        ),
                    )
                });
        let skipped = self.agent().and_then(|agent| {
            Some(format!(
                "{}: {} skipped. {}",
                agent.name,
                words::count(agent.skipped, "line"),
                agent.last_skip.as_ref()?
            ))
        });
        let warnings = self
            .view
            .warnings
            .iter()
            .cloned()
            .chain(skipped)
            .map(|warning| ("▲", CAUTION, warning));
        let mut rows = Vec::new();
        for (symbol, style, sentence) in causes.chain(warnings) {
            let lines = paragraph(
                &sentence.replace('\n', " "),
                width.saturating_sub(4) as u16,
                style,
            )
            .into_iter()
            .take(2)
            .enumerate();
            rows.extend(lines.map(|(place, line)| {
                Row::of(
                    &format!(" {} ", if place == 0 { symbol } else { " " }),
                    style,
                )
                .join(line)
            }));
        }
        rows.truncate(most);
        rows
    }

    pub(super) fn footer(&self, width: usize) -> Row {
        if let Some(toast) = &self.toast {
            return Row::of(" ", PLAIN).rest(
                &toast.text,
                width as u16,
                theme::tone(toast.tone).bold(),
            );
        }
        if self.overlay.is_some() {
            return Row::new();
        }
        let is_held = self.agent().is_some_and(|agent| agent.held);
        let takeover = [
            (Action::Instruct, "instruct"),
            (Action::Hold, if is_held { "release" } else { "hold" }),
            (Action::Stop, "stop"),
        ];
        let mut hints = vec![if self.zoomed {
            (Action::Back, "back")
        } else {
            (Action::NextPane, "pane")
        }];
        let mut lead = Row::of(" ", PLAIN);
        match (&self.view.replay, self.focus) {
            (Some(replay), _) => {
                let state = if replay.playing { "playing" } else { "paused" };
                lead = lead.add(
                    &format!(
                        "{state} ×{} {}/{}  ",
                        replay.speed, replay.position, replay.length
                    ),
                    ACCENT,
                );
                hints = vec![
                    (Action::Play, "play"),
                    (Action::Step, "step"),
                    (Action::Jump, "jump"),
                    (Action::Faster, "faster"),
                    (Action::Rewind, "rewind"),
                ];
            }
            (_, Pane::Agents) => hints.extend(
                [(Action::Open, "explain")]
                    .into_iter()
                    .filter(|_| !self.zoomed)
                    .chain(takeover)
                    .chain([(Action::Filter, "filter")]),
            ),
            (_, Pane::Findings) => hints.extend([
                (Action::Filter, "filter"),
                (Action::Sort, "sort"),
                (Action::Retry, "retry"),
                (Action::Dismiss, "dismiss"),
            ]),
            (_, Pane::Stderr) => hints.extend([
                (Action::Filter, "search"),
                (Action::Wrap, "wrap"),
                (Action::Bottom, "follow"),
                (Action::Left, "earlier run"),
            ]),
            (_, Pane::Pause) => hints.extend([
                (Action::Down, "next pause"),
                (Action::Copy, "copy"),
                (Action::PageDown, "scroll"),
            ]),
            _ => hints.extend(takeover),
        }
        hints.extend((!self.zoomed).then_some((Action::Zoom, "zoom")));
        let leave = if self.options.label.is_none() && width >= 110 {
            "leave (agents keep running)"
        } else {
            "leave"
        };
        let always = self.hints(&[(Action::Help, "help"), (Action::Quit, leave)], width);
        let room = width.saturating_sub(always.width + lead.width);
        lead.join(self.hints(&hints, room)).join(always)
    }

    /// As many as fit.
    pub(super) fn hints(&self, hints: &[(Action, &str)], width: usize) -> Row {
        let bound = hints
            .iter()
            .map(|(action, label)| (self.options.keys.first(*action), label))
            .filter(|(key, _)| !key.is_empty());
        bound.fold(Row::new(), |row, (key, label)| {
            let hint = Row::of(key, ACCENT.bold()).add(&format!(" {label}  "), PLAIN);
            if row.width + hint.width <= width + 2 {
                row.join(hint)
            } else {
                row
            }
        })
    }

    pub(super) fn draw_welcome(&self, area: Rect, buffer: &mut Buffer) {
        const WAYS: [(&str, &[&str]); 3] = [
            (
                "Run one",
                &[
                    "dogwatch run claude \"fix the tests\"",
                    "dogwatch run -- python agent.py",
                ],
            ),
            (
                "Watch one that runs elsewhere",
                &[
                    "dogwatch watch ws://127.0.0.1:8000/ws",
                    "dogwatch watch events.jsonl",
                ],
            ),
            (
                "Keep them in a config",
                &["dogwatch init, then dogwatch up"],
            ),
        ];
        let inner = padded(frame("No agents yet", "", QUIET, area, buffer));
        let mut rows = vec![
            Row::new(),
            Row::of(
                "There are three ways to add an agent. It appears here at once.",
                PLAIN,
            ),
        ];
        for (way, commands) in WAYS {
            rows.extend([Row::new(), Row::of(way, STRONG)]);
            rows.extend(
                commands
                    .iter()
                    .map(|command| Row::of("  ", PLAIN).add(command, ACCENT)),
            );
        }
        rows.extend([
            Row::new(),
            Row::of("To look around first: dogwatch demo", QUIET),
            Row::new(),
        ]);
        put(
            buffer,
            inner,
            rows.into_iter().chain(self.alerts(inner.width.into(), 4)),
        );
    }
}
