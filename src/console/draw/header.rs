//! The top row: how many agents have each verdict, today's spend, and the time.

use super::row::Row;
use super::{spend, times};
use crate::api::View;
use crate::console::channel::Standing;
use crate::console::options::Options;
use crate::console::theme::{self, ACCENT, BAD, PLAIN, QUIET, STRONG};

/// Returns the header. Where the view is old, it says that and nothing else.
pub fn row(view: &View, standing: &Standing, options: &Options, width: u16) -> Row {
    let width = usize::from(width);
    let mut left = name_and_labels(view, options);

    if let Some(warning) = staleness(view, standing) {
        return left.add(&format!(" {warning} "), BAD.bold().reversed());
    }

    let right = spend_and_time(view);
    let mut separator = " ";
    for (verdict, count) in &view.verdicts {
        let style = theme::verdict_style(*verdict);
        let tally = Row::of(separator, QUIET).add(&format!("{count} {verdict}"), style);

        if left.width() + tally.width() + right.width() >= width {
            break;
        }
        left = left.join(tally);
        separator = " · ";
    }

    let gap = " ".repeat(width.saturating_sub(left.width() + right.width()));

    left.add(&gap, PLAIN).join(right)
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
