//! The rows that say what is wrong, and which other agents wait for the operator.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::api::{View, YOUR_TURN};
use crate::console::key_command::{GuardedCommand, KeyCommand};
use crate::console::scene::Scene;
use crate::console::selected;
use crate::console::theme::{self, ASK, CAUTION, TURN_SYMBOL};
use crate::console::widgets::hints::{Hint, hint, hint_row};
use crate::console::widgets::markdown;
use crate::console::widgets::row::{Row, put};
use crate::model::{Cause, Verdict, words};
use crate::present::entries;
use crate::text;

/// The most alerts, and the most rows for one, so that the panes keep their room.
const MOST_ALERTS: usize = 5;
const MOST_ROWS_EACH: usize = 3;
/// The cells that the text does not have: the symbol between two spaces, and one at the right.
const TEXT_MARGINS: usize = 4;

/// One sentence, and the key that leads to its agent.
struct Alert {
    symbol: &'static str,
    style: Style,
    sentence: String,
    key: Option<Hint>,
    most_rows: usize,
}

impl Alert {
    fn warning(sentence: String) -> Self {
        Self {
            symbol: "▲",
            style: CAUTION,
            sentence,
            key: None,
            most_rows: MOST_ROWS_EACH,
        }
    }

    fn of_cause(agent: &str, cause: &Cause) -> Self {
        let warning = Self::warning(format!("{agent}: {}", entries::cause_sentence(cause)));

        match cause.verdict {
            Some(verdict) => Self {
                symbol: theme::verdict_symbol(verdict),
                style: theme::verdict_style(verdict).not_bold(),
                ..warning
            },
            None => warning,
        }
    }

    /// Returns the alert for another agent that waits.
    fn of_wait(symbol: &'static str, sentence: String, key: Hint) -> Self {
        Self {
            symbol,
            style: ASK,
            sentence,
            key: Some(key),
            most_rows: 1,
        }
    }

    /// Returns at most this many rows. If the sentence needs more, the last ends in an ellipsis.
    fn rows(&self, most: usize, scene: &Scene, width: u16) -> Vec<Row> {
        let key = hint_row(self.key.as_slice(), scene.keys(), width.into());
        let key_width = if key.width() > 0 { key.width() + 2 } else { 0 };
        let room = usize::from(width).saturating_sub(TEXT_MARGINS + key_width);

        let sentence = text::plain(&self.sentence);
        let mut lines: Vec<String> = text::wrap(&sentence, room).map(str::to_owned).collect();

        let most = most.clamp(1, self.most_rows);
        if lines.len() > most {
            let rest = lines.split_off(most - 1).concat();
            lines.push(text::fit(&rest, room));
        }

        let mut rows: Vec<Row> = Vec::new();
        for line in lines {
            rows.push(if rows.is_empty() {
                let row = Row::of(&format!(" {} {line}", self.symbol), self.style);
                row.join_at_right(key.clone(), width.saturating_sub(1))
            } else {
                Row::of(&format!("   {line}"), self.style)
            });
        }

        rows
    }
}

/// The alerts of one frame, the most pressing first.
pub struct Alerts<'a> {
    alerts: Vec<Alert>,
    scene: &'a Scene,
    width: u16,
}

impl<'a> Alerts<'a> {
    pub fn of(scene: &'a Scene, width: u16) -> Self {
        let view = scene.view();

        let mut alerts: Vec<Alert> = [
            others_pause(view),
            own_cause(view),
            worst_of_others(view),
            others_turn(view),
        ]
        .into_iter()
        .flatten()
        .collect();
        alerts.extend(view.warnings.iter().cloned().map(Alert::warning));
        alerts.extend(skipped_lines(view));
        alerts.truncate(MOST_ALERTS);

        Self {
            alerts,
            scene,
            width,
        }
    }

    /// Returns the height that gives each one row.
    pub fn least_height(&self) -> u16 {
        self.alerts.len() as u16
    }

    /// Returns the height that cuts as little as it may.
    pub fn height(&self) -> u16 {
        self.rows(usize::MAX).len() as u16
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        put(self.rows(area.height.into()), area, buffer);
    }

    /// Gives each alert a row, and the rest of the height to the first that need more.
    fn rows(&self, height: usize) -> Vec<Row> {
        let mut spare = height.saturating_sub(self.alerts.len());
        let mut rows = Vec::new();

        for alert in &self.alerts {
            let own = alert.rows(spare.saturating_add(1), self.scene, self.width);

            spare -= own.len() - 1;
            rows.extend(own);
        }

        rows
    }
}

fn others_pause(view: &View) -> Option<Alert> {
    let pause = view.others.pause.as_ref()?;
    let is_next = selected::next_pause(view) == Some(pause);
    let who = with_others(&pause.agent, view.others.pause_count);
    let sentence = format!("{who} waits: {}", pause.headline.trim_end_matches(':'));

    Some(Alert::of_wait(
        theme::verdict_symbol(Verdict::Waiting),
        sentence,
        hint(
            KeyCommand::NextPause,
            if is_next { "go there" } else { "next pause" },
        ),
    ))
}

fn others_turn(view: &View) -> Option<Alert> {
    let turn = view.others.turn.as_ref()?;
    let who = with_others(&turn.agent, view.others.turn_count);
    let said = markdown::one_line(turn.last_message.as_deref().unwrap_or_default());

    Some(Alert::of_wait(
        TURN_SYMBOL,
        format!("{who}: {YOUR_TURN}. {said}"),
        hint(KeyCommand::Guarded(GuardedCommand::NextTurn), "go there"),
    ))
}

/// Names the first of `count` that wait, and counts the rest.
fn with_others(agent: &str, count: usize) -> String {
    match count.saturating_sub(1) {
        0 => agent.to_owned(),
        others => format!("{agent} (and {others} more)"),
    }
}

fn own_cause(view: &View) -> Option<Alert> {
    let agent = selected::agent(view)?;

    Some(Alert::of_cause(&agent.name, agent.causes.first()?))
}

fn worst_of_others(view: &View) -> Option<Alert> {
    let worst = view.worst.as_ref()?;
    let agent = worst.agent.as_ref()?;
    if selected::agent(view).is_some_and(|selected| selected.name == *agent) {
        return None;
    }

    let mut alert = Alert::of_cause(agent, &worst.cause);
    if view.others.faulty.as_ref() == Some(agent) {
        alert.key = Some(hint(
            KeyCommand::Guarded(GuardedCommand::NextFault),
            "go there",
        ));
    }

    Some(alert)
}

fn skipped_lines(view: &View) -> Option<Alert> {
    let agent = selected::agent(view)?;
    let last = agent.last_skip.as_ref()?;
    let lines = words::count(agent.skipped, "line");

    Some(Alert::warning(format!(
        "{}: {lines} skipped. {last}",
        agent.name
    )))
}
