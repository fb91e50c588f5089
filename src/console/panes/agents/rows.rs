//! An agent's row: how it stands, what it is about, its last 24 hours, and today's change and spend.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use crate::api::{AgentLine, Hour, View, YOUR_TURN};
use crate::console::theme::{self, ASK, GOOD, PLAIN, QUIET, STRONG, TURN_SYMBOL};
use crate::console::widgets::border::draw_heading;
use crate::console::widgets::chart::BLOCKS;
use crate::console::widgets::list::{InView, MARK_WIDTH, column_width};
use crate::console::widgets::row::Row;
use crate::console::widgets::{spend, times};
use crate::model::{Verdict, words};
use crate::text;

/// The width of the longest state: `? your turn 59m`.
const STATE_WIDTH: usize = 15;
/// A column of figures is at least as wide as its heading: "today", "spent".
const FIGURE_WIDTH: usize = 5;
/// A list that is narrower than this has no columns of figures.
const SHOWS_FIGURES_FROM: u16 = 58;

/// The widths that the strip of hours can have, each with the least that it leaves for the task.
const STRIP_WIDTHS: [(usize, usize); 3] = [(48, 70), (24, 24), (12, 14)];
/// What an agent is doing is put after its task only if it has this many cells.
const NARROWEST_DOING: usize = 12;

/// The widths of the columns. Zero leaves one out.
pub struct AgentColumns {
    name: usize,
    about: usize,
    strip: usize,
    today: usize,
    spent: usize,
}

impl AgentColumns {
    pub fn fitting(shown: &[InView<AgentLine>], width: u16) -> Self {
        let agents = || shown.iter().map(|agent| agent.item);
        let figures = |of: fn(&AgentLine) -> Option<String>| {
            let widest = column_width(agents().filter_map(of), width / 6);

            if widest == 0 || width < SHOWS_FIGURES_FROM {
                0
            } else {
                widest.max(FIGURE_WIDTH)
            }
        };

        let name = column_width(agents().map(|agent| &agent.name), width / 4);
        let today = with_gap(figures(describe_change));
        let spent = figures(describe_spend);

        let taken =
            MARK_WIDTH + with_gap(name) + with_gap(STATE_WIDTH) + with_gap(today) + with_gap(spent);
        let spare = usize::from(width).saturating_sub(taken);

        let has_hours = agents().any(|agent| !agent.hours.is_empty());
        let fits = |(strip, about): &(usize, usize)| has_hours && strip + about <= spare;
        let (strip, _) = STRIP_WIDTHS.into_iter().find(fits).unwrap_or_default();

        Self {
            name,
            about: spare.saturating_sub(with_gap(strip) + 1),
            strip,
            today,
            spent,
        }
    }

    /// Draws the headings in the top of the border, where they leave its title alone.
    pub fn draw_headings(&self, title_width: usize, area: Rect, buffer: &mut Buffer) {
        let about_at = MARK_WIDTH + with_gap(self.name) + with_gap(STATE_WIDTH);
        let strip_at = about_at + self.about + 1;
        let today_at = strip_at + with_gap(self.strip);
        let spent_at = today_at + with_gap(self.today);

        let hours = if self.strip > "last 24 hours".len() {
            "last 24 hours"
        } else {
            "24 hours"
        };
        let headings = [
            ("task", about_at, self.about),
            (hours, strip_at, self.strip),
            ("today", today_at, self.today),
            (
                "spent",
                spent_at + self.spent.saturating_sub(FIGURE_WIDTH),
                self.spent,
            ),
        ];

        for (heading, column, width) in headings {
            if width >= heading.len() && column > title_width {
                draw_heading(heading, column, area, buffer);
            }
        }
    }

    /// Adds an agent's columns to a row.
    pub fn fill(&self, row: Row, agent: &AgentLine, view: &View) -> Row {
        let name_style = if needs_operator(agent) { STRONG } else { PLAIN };

        let mut row = row
            .cell(&agent.name, self.name, name_style)
            .column(state(agent, view), STATE_WIDTH)
            .column(about(agent, self.about), self.about);

        if self.strip > 0 {
            row = row.column(strip(agent, self.strip), self.strip);
        }
        if self.today > 0 {
            // What a spinning agent has added is no sign that all is well.
            let style = match &agent.today {
                Some(today) if agent.verdict != Verdict::Spinning => {
                    theme::change_style(today.change, today.better)
                }
                Some(_) | None => QUIET,
            };

            row = row.cell(
                &describe_change(agent).unwrap_or_default(),
                self.today,
                style,
            );
        }
        if self.spent > 0 {
            let spent = text::fit(&describe_spend(agent).unwrap_or_default(), self.spent);

            row = row.number(&spent, self.spent, PLAIN);
        }

        row
    }
}

/// Returns the cells that a column takes with the gap after it. One that is left out takes none.
fn with_gap(width: usize) -> usize {
    if width == 0 { 0 } else { width + 1 }
}

fn is_your_turn(agent: &AgentLine) -> bool {
    agent.your_turn && agent.verdict.yields_to_turn()
}

fn needs_operator(agent: &AgentLine) -> bool {
    is_your_turn(agent) || agent.verdict.needs_attention()
}

/// Returns the mark of an agent that waits for its next prompt.
pub fn turn_badge() -> Row {
    Row::of(&format!("{TURN_SYMBOL} {YOUR_TURN}"), ASK.bold().reversed())
}

/// Returns how an agent stands. One that waits for the operator is in reverse, which shows without colour too.
fn state(agent: &AgentLine, view: &View) -> Row {
    let mut row = if is_your_turn(agent) {
        turn_badge()
    } else {
        let mut style = theme::verdict_style(agent.verdict);
        if agent.verdict == Verdict::Waiting {
            style = style.reversed();
        }

        Row::of(
            &format!("{} {}", theme::agent_symbol(agent), agent.verdict),
            style,
        )
    };

    if let Some(since) = agent.since {
        row = row.add(&format!(" {}", times::since(since, view)), QUIET);
    }

    row
}

/// Returns an agent's repository and task, and what it is doing if there is room.
fn about(agent: &AgentLine, width: usize) -> Row {
    let known = [agent.repository.as_deref(), agent.task.as_deref()];
    let task = Vec::from_iter(known.into_iter().flatten()).join(" · ");
    let doing = doing(agent);

    if task.is_empty() || doing.is_empty() {
        return Row::of(&task, PLAIN).add(doing, QUIET);
    }

    // Why an agent rests says more than the end of its task does.
    let is_at_rest = matches!(agent.verdict, Verdict::Idle | Verdict::Done | Verdict::Held);
    let doing = format!("  {doing}");
    let doing_width = text::width(&doing);

    if is_at_rest && doing_width <= width {
        let task = text::fit(&task, width - doing_width);

        Row::of(&task, PLAIN).add(&doing, QUIET)
    } else if text::width(&task) + doing_width.min(NARROWEST_DOING) <= width {
        Row::of(&task, PLAIN).add(&doing, QUIET)
    } else {
        Row::of(&task, PLAIN)
    }
}

/// Returns the few words on what an agent is doing, unless another column says the same.
fn doing(agent: &AgentLine) -> &str {
    let is_wait = agent.verdict == Verdict::Waiting && agent.since.is_some();
    let is_gain = agent.verdict == Verdict::Working && agent.today.is_some();

    if is_wait || is_gain || is_your_turn(agent) {
        ""
    } else {
        &agent.doing
    }
}

/// Returns the last 24 hours in this many cells. A cell for several hours shows the most telling.
fn strip(agent: &AgentLine, width: usize) -> Row {
    let mut row = Row::new();

    for cell in 0..width {
        let first = cell * agent.hours.len() / width;
        let end = (cell + 1) * agent.hours.len() / width;
        let hours = agent.hours.iter().take(end.max(first + 1)).skip(first);

        row = match hours.max_by_key(|hour| weight(**hour)) {
            None => row,
            Some(_) if cell + 1 == width && is_your_turn(agent) => row.add(TURN_SYMBOL, ASK.bold()),
            Some(Hour::Quiet) => row.add("·", QUIET),
            Some(Hour::Worked(level)) => {
                row.add(BLOCKS[usize::from(*level.min(&Hour::BUSIEST))], GOOD)
            }
            Some(Hour::Hindered(verdict)) => row.add(
                theme::verdict_symbol(*verdict),
                theme::verdict_style(*verdict),
            ),
        };
    }

    row
}

/// Ranks hours by how much they tell.
fn weight(hour: Hour) -> u8 {
    match hour {
        Hour::Quiet => 0,
        Hour::Worked(level) => level,
        Hour::Hindered(_) => u8::MAX,
    }
}

fn describe_change(agent: &AgentLine) -> Option<String> {
    let today = agent.today.as_ref()?;

    Some(format!("{} {}", words::signed(today.change), today.metric))
}

fn describe_spend(agent: &AgentLine) -> Option<String> {
    spend::in_brief(&agent.spend_today, agent.spend_marks)
}
