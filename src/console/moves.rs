//! Moving the focus and the selections.

use super::*;

fn moved(from: usize, by: isize, count: usize) -> usize {
    from.saturating_add_signed(by).min(count.saturating_sub(1))
}

fn step<T>(anchor: &mut Anchor, window: &Window<T>, by: isize, id: impl Fn(&T) -> &str) -> bool {
    let index = moved(anchor.index, by, window.total);
    let has_moved = index != anchor.index;
    *anchor = Anchor {
        id: window.get(index).map(|row| id(row).to_owned()),
        index,
    };
    has_moved
}

impl Console {
    pub(super) fn go_to(&mut self, pane: Pane, zoomed: bool) {
        if pane != self.focus {
            self.cursor = 0;
        }
        let has_no_place = matches!(pane, Pane::Activity | Pane::Runs)
            && self.drawn.panes.iter().all(|(drawn, _)| *drawn != pane);
        (self.focus, self.zoomed, self.scroll) = (pane, zoomed || has_no_place, 0);
    }

    pub(super) fn cycle_pane(&mut self, by: isize) {
        let has_place = |pane: &Pane| self.zoomed || *pane as usize <= Pane::Stderr as usize;
        let count = Pane::ALL
            .iter()
            .filter(|pane| has_place(pane))
            .count()
            .cast_signed();
        self.go_to(
            Pane::ALL[((self.focus as isize).min(count - 1) + by)
                .rem_euclid(count)
                .cast_unsigned()],
            self.zoomed,
        );
    }

    /// Undoes one thing: the zoom, else a filter.
    pub(super) fn back(&mut self) {
        if self.zoomed {
            self.go_to(
                if matches!(self.focus, Pane::Activity | Pane::Runs) {
                    Pane::Agents
                } else {
                    self.focus
                },
                false,
            );
        } else {
            [
                &mut self.query.agent_filter,
                &mut self.query.finding_filter,
                &mut self.stderr.search,
            ]
            .into_iter()
            .for_each(String::clear);
        }
        (self.stderr.back, self.stderr.run) = (0, None);
        self.disarm();
    }

    pub(super) fn move_by(&mut self, by: isize) {
        let Some(detail) = self
            .view
            .detail
            .as_ref()
            .filter(|_| self.focus != Pane::Pause)
        else {
            return self.select_pause(by);
        };
        match self.focus {
            Pane::Agents => {
                self.options.agent = None;
                if step(&mut self.query.agent, &self.view.agents, by, |agent| {
                    &agent.name
                }) {
                    self.query.finding = Anchor::default();
                }
            }
            Pane::Findings => {
                (_, self.cursor) = (
                    step(&mut self.query.finding, &detail.findings, by, |finding| {
                        &finding.id
                    }),
                    0,
                )
            }
            Pane::Stderr => {
                self.stderr.back = moved(
                    self.stderr.back,
                    by.saturating_neg(),
                    self.stderr.tail.lines.len(),
                )
            }
            Pane::Deltas => self.cursor = moved(self.cursor, by, detail.metrics.len()),
            Pane::Activity => {
                self.cursor = moved(self.cursor, by.saturating_neg(), detail.activity.len())
            }
            Pane::Runs => self.cursor = moved(self.cursor, by, detail.runs.len()),
            Pane::Budgets | Pane::Pause => {
                self.cursor = moved(self.cursor, by, detail.budgets.len().max(detail.burn.len()))
            }
        }
        self.scroll = 0;
    }

    /// Where a zoomed pane has a long text beside its list, pages go through the text.
    pub(super) fn page(&mut self, direction: isize) {
        let rows = direction * isize::try_from(self.height / 3).unwrap_or(1).max(1);
        match (self.zoomed, self.focus) {
            (true, Pane::Agents | Pane::Pause | Pane::Activity) => {
                self.scroll = self.scroll.saturating_add_signed(rows)
            }
            _ => self.move_by(rows),
        }
    }

    pub(super) fn select_pause(&mut self, by: isize) {
        if step(&mut self.query.pause, &self.view.pauses, by, |pause| {
            &pause.id
        }) {
            self.scroll = 0;
            self.disarm();
        }
    }

    /// Among a finding's attempts, an agent's runs or a pause's options. Negative is earlier.
    pub(super) fn sideways(&mut self, by: isize, now: Instant) {
        match self.focus {
            Pane::Findings => {
                self.cursor = moved(self.cursor, -by, self.cursor + self.attempts().count())
            }
            Pane::Stderr => {
                let runs = self
                    .view
                    .detail
                    .iter()
                    .flat_map(|detail| &detail.runs)
                    .map(|run| Some(run.id));
                let choices: Vec<Option<RunId>> = std::iter::once(None).chain(runs).collect();
                let place = choices
                    .iter()
                    .position(|run| *run == self.stderr.run)
                    .unwrap_or(0);
                (self.stderr.run, self.stderr.back, self.zoomed) =
                    (choices[moved(place, -by, choices.len())], 0, true);
            }
            _ => self.choose_option(by, now),
        }
    }
}
