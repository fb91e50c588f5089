//! The rows that say what is wrong.

use ratatui::style::Style;

use super::row::Row;
use crate::api::View;
use crate::console::selected;
use crate::console::theme::{self, CAUTION};
use crate::model::{Diagnosis, words};
use crate::present::entries;
use crate::text;

/// The most rows for one alert, and for all of them, so that the panes keep their room.
const MOST_ROWS_EACH: usize = 2;
const MOST_ROWS: usize = 4;
/// The cells that the text does not have: the symbol between two spaces, and one at the right.
const MARGINS: u16 = 4;

/// A sentence on something that is wrong.
struct Trouble {
    symbol: &'static str,
    style: Style,
    sentence: String,
}

impl Trouble {
    fn warning(sentence: String) -> Self {
        Self {
            symbol: "▲",
            style: CAUTION,
            sentence,
        }
    }

    fn of(diagnosis: &Diagnosis) -> Self {
        let agent = diagnosis.agent.as_deref().unwrap_or_default();
        let sentence = format!("{agent}: {}", entries::cause_sentence(&diagnosis.cause));

        match diagnosis.cause.verdict {
            Some(verdict) => Self {
                symbol: theme::verdict_symbol(verdict),
                style: theme::verdict_style(verdict).not_bold(),
                sentence,
            },
            None => Self {
                style: CAUTION.not_bold(),
                ..Self::warning(sentence)
            },
        }
    }
}

/// Returns the rows for the worst cause of all, then the selected agent's, then whatever else is wrong.
pub fn rows(view: &View, width: u16) -> Vec<Row> {
    let text_width = width.saturating_sub(MARGINS);
    let mut rows = Vec::new();

    for trouble in troubles(view) {
        let mut symbol = trouble.symbol;

        for line in lines_of(&trouble.sentence, text_width.into()) {
            rows.push(Row::of(&format!(" {symbol} {line}"), trouble.style));
            symbol = " ";
        }
    }

    rows.truncate(MOST_ROWS);
    rows
}

/// Breaks a sentence into the lines of one alert. If it needs more, the last ends in an ellipsis.
fn lines_of(sentence: &str, width: usize) -> Vec<String> {
    let sentence = sentence.replace('\n', " ");
    let sentence = text::plain(&sentence);
    let mut lines: Vec<String> = text::wrap(&sentence, width).map(str::to_owned).collect();

    if lines.len() > MOST_ROWS_EACH {
        let rest = lines.split_off(MOST_ROWS_EACH - 1).concat();
        lines.push(text::fit(&rest, width));
    }

    lines
}

fn troubles(view: &View) -> Vec<Trouble> {
    let mut troubles = Vec::new();

    if let Some(worst) = &view.worst {
        troubles.push(Trouble::of(worst));
    }
    if let Some(own) = first_cause_of_selected(view)
        && view.worst.as_ref() != Some(&own)
    {
        troubles.push(Trouble::of(&own));
    }

    troubles.extend(view.warnings.iter().cloned().map(Trouble::warning));
    troubles.extend(skipped_lines_of_selected(view).map(Trouble::warning));

    troubles
}

fn first_cause_of_selected(view: &View) -> Option<Diagnosis> {
    let agent = selected::agent(view)?;

    Some(Diagnosis {
        agent: Some(agent.name.clone()),
        cause: agent.causes.first()?.clone(),
    })
}

fn skipped_lines_of_selected(view: &View) -> Option<String> {
    let agent = selected::agent(view)?;
    let last = agent.last_skip.as_ref()?;
    let lines = words::count(agent.skipped, "line");

    Some(format!("{}: {lines} skipped. {last}", agent.name))
}
