//! The top row: how many agents have each verdict, today's spend, and the time.

use ratatui::style::Style;

use crate::api::View;
use crate::console::channel::Standing;
use crate::console::options::Options;
use crate::console::scene::Scene;
use crate::console::theme::{self, ACCENT, ASK, BAD, PLAIN, QUIET, STRONG, YOUR_TURN};
use crate::console::widgets::row::Row;
use crate::console::widgets::{spend, times};
use crate::model::Verdict;

/// Returns the header. Where the view is old, it says that and nothing else.
pub fn row(scene: &Scene, width: u16) -> Row {
    let view = scene.view();
    let width = usize::from(width);
    let mut left = name_and_labels(view, &scene.options);

    if let Some(warning) = staleness(view, scene.upstream.standing()) {
        return left.add(&format!(" {warning} "), BAD.bold().reversed());
    }

    let right = spend_and_time(view);
    let mut separator = " ";
    for (words, style) in tallies(view) {
        let tally = Row::of(separator, QUIET).add(&words, style);

        if left.width() + tally.width() + right.width() >= width {
            break;
        }
        left = left.join(tally);
        separator = " · ";
    }

    let gap = " ".repeat(width.saturating_sub(left.width() + right.width()));

    left.add(&gap, PLAIN).join(right)
}

/// Counts the agents by how they stand. Those that wait for a prompt come straight after those with a pause.
fn tallies(view: &View) -> Vec<(String, Style)> {
    let mut tallies = Vec::new();
    let mut turns = 0;

    for (verdict, count) in &view.verdicts {
        let in_turn = match view.turns.get(verdict) {
            Some(in_turn) if theme::yields_to_turn(*verdict) => *in_turn,
            Some(_) | None => 0,
        };
        turns += in_turn;

        if *count > in_turn {
            tallies.push((
                format!("{} {verdict}", count - in_turn),
                theme::verdict_style(*verdict),
            ));
        }
    }

    if turns > 0 {
        let place = usize::from(view.verdicts.contains_key(&Verdict::Waiting));
        tallies.insert(place, (format!("{turns} {YOUR_TURN}"), ASK.bold()));
    }

    tallies
}

fn name_and_labels(view: &View, options: &Options) -> Row {
    let mut row = Row::of(" dogwatch ", STRONG);

    if let Some(label) = options.label {
        row = row.add(label, ACCENT).add(" ", PLAIN);
    }
    if options.read_only && view.replay.is_none() {
        row = row.add("read-only", ACCENT).add(" ", PLAIN);
    }

    row
}

/// Says why the view is old, if it is.
fn staleness(view: &View, standing: &Standing) -> Option<String> {
    match standing {
        Standing::Connecting | Standing::Live => None,
        Standing::Stored => {
            Some("No supervisor is running: this is the store as it was left.".to_owned())
        }
        Standing::Gone(why) => {
            let when = times::to_the_minute(view.now, view);

            Some(format!("{why}; reconnecting. This is old, from {when}."))
        }
    }
}

fn spend_and_time(view: &View) -> Row {
    let mut row = Row::new();

    if let Some(spent) = spend::in_one_unit(&view.spend_today, view.spend_marks) {
        row = row.add(&format!("today {spent}   "), STRONG);
    }

    // A replay can be of any date.
    let format = if view.replay.is_some() {
        "%a %b %-d %H:%M "
    } else {
        "%a %H:%M "
    };
    let time = view.calendar.local(view.now).format(format);

    row.add(&time.to_string(), QUIET)
}
