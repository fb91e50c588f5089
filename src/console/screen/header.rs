//! The top row: how many agents have each verdict, today's spend, and the time.

use ratatui::style::Style;

use crate::api::{View, YOUR_TURN};
use crate::console::channel::Standing;
use crate::console::options::Options;
use crate::console::scene::Scene;
use crate::console::theme::{self, ACCENT, ASK, BAD, PLAIN, QUIET, STRONG, TURN_SYMBOL};
use crate::console::widgets::row::Row;
use crate::console::widgets::{spend, times};
use crate::model::Verdict;

/// Returns the header. Where the view is old, it says that and nothing else.
pub fn row(scene: &Scene, width: u16) -> Row {
    let view = scene.view();

    let left = name_and_labels(view, &scene.options);

    if let Some(warning) = staleness(view, scene.upstream.standing()) {
        return left.add(&format!(" {warning} "), BAD.bold().reversed());
    }

    // Every count matters more than the time does, and more than its own word.
    let tallies = tallies(view);
    let spend = spend_today(view);
    let forms = [
        (in_words(&tallies), spend.clone().join(clock(view))),
        (in_words(&tallies), spend.clone()),
        (in_symbols(&tallies), spend.clone().join(clock(view))),
    ];

    let fits =
        |(counts, right): &(Row, Row)| left.width() + counts.width() + right.width() < width.into();
    let (counts, right) = forms
        .into_iter()
        .find(fits)
        .unwrap_or_else(|| (in_symbols(&tallies), spend));

    left.join(counts).join_at_right(right, width)
}

/// How many agents stand in one way.
struct StateCount {
    count: usize,
    word: &'static str,
    symbol: &'static str,
    style: Style,
}

fn in_words(tallies: &[StateCount]) -> Row {
    let mut row = Row::new();

    for tally in tallies {
        let separator = if row.width() == 0 { " " } else { " · " };

        row = row
            .add(separator, QUIET)
            .add(&format!("{} {}", tally.count, tally.word), tally.style);
    }

    row
}

fn in_symbols(tallies: &[StateCount]) -> Row {
    let add =
        |row: Row, it: &StateCount| row.add(&format!(" {} {} ", it.symbol, it.count), it.style);

    tallies.iter().fold(Row::new(), add)
}

/// Counts the agents by how they stand. Those that wait for a prompt come straight after those with a pause.
fn tallies(view: &View) -> Vec<StateCount> {
    let mut tallies = Vec::new();
    let mut turns = 0;

    for (verdict, count) in &view.verdicts {
        let in_turn = view.turns.get(verdict).copied().unwrap_or(0);
        turns += in_turn;

        if *count > in_turn {
            tallies.push(StateCount {
                count: count - in_turn,
                word: verdict.as_str(),
                symbol: theme::verdict_symbol(*verdict),
                style: theme::verdict_style(*verdict),
            });
        }
    }

    if turns > 0 {
        let place = usize::from(view.verdicts.contains_key(&Verdict::Waiting));
        tallies.insert(
            place,
            StateCount {
                count: turns,
                word: YOUR_TURN,
                symbol: TURN_SYMBOL,
                style: ASK.bold(),
            },
        );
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

fn spend_today(view: &View) -> Row {
    match spend::in_one_unit(&view.spend_today, view.spend_marks) {
        Some(spent) => Row::of(&format!("today {spent} "), STRONG),
        None => Row::new(),
    }
}

fn clock(view: &View) -> Row {
    // A replay can be of any date.
    let format = if view.replay.is_some() {
        "%a %b %-d %H:%M "
    } else {
        "%a %H:%M "
    };
    let time = view.calendar.local(view.now).format(format);

    Row::of(&format!("  {time}"), QUIET)
}
