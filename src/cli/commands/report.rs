//! `report`.

use std::io::{self, IsTerminal};

use crate::api::{Reply, Request};
use crate::cli::args::ReportArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::responder::Responder;
use crate::cli::time::parse_moment;
use crate::cli::{output, page};
use crate::model::{Period, Problem};
use crate::{os, present};

/// The width of a terminal that does not say.
const USUAL_COLUMNS: usize = 80;

/// Prints the report of today, of another day, or of the time since a moment.
pub fn report(places: &Places, args: ReportArgs) -> CommandResult {
    let mut responder = Responder::open(places)?;
    let period = choose_period(&mut responder, &args)?;

    let reply = responder.call(Request::Report(period))?;
    let Reply::Report(report) = reply else {
        return Err(CommandError::from_reply(reply));
    };

    if report.since > report.until {
        let problem = Problem::new("that time has not come yet");

        return Err(CommandError::Usage(problem));
    }

    if args.format.json {
        return output::json(&report);
    }

    let document = present::daily(&report);
    if !io::stdout().is_terminal() {
        return output::bytes(present::to_markdown(&document).as_bytes());
    }

    let columns = output::terminal_width().unwrap_or(USUAL_COLUMNS);

    output::line(&page::lines(&document, columns).join("\n"))
}

fn choose_period(responder: &mut Responder, args: &ReportArgs) -> CommandResult<Period> {
    if let Some(text) = &args.since {
        let calendar = responder.summary()?.calendar;
        let since = parse_moment(text, &calendar)?;

        return Ok(Period::Between(since, os::now()));
    }

    match args.date {
        Some(day) => Ok(Period::Day(day)),
        None => Ok(Period::Today),
    }
}
