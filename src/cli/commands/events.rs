//! `events`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use crate::cli::args::EventsArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::time::parse_moment;
use crate::cli::{connection, responder};
use crate::config::FleetServer;
use crate::fleet::{self, EventsError, ReadExtent};
use crate::store::{LogFilter, LogLine, Store};
use crate::text;

/// How often `--follow` looks for new lines.
const POLL_EVERY: Duration = Duration::from_millis(100);

/// How often a page that cannot be read is tried again.
const RETRIES: usize = 10;

/// Prints the log as JSON Lines, and with `--follow` what comes after.
pub fn events(places: &Places, args: EventsArgs) -> CommandResult {
    let since = match &args.since {
        Some(text) => Some(parse_moment(text, &places.config_or_default().calendar)?),
        None => None,
    };
    let filter = LogFilter {
        agent: args.agent,
        since,
    };

    if let Some(server) = &places.fleet {
        let extent = if args.follow {
            ReadExtent::Following
        } else {
            ReadExtent::ToTheEnd
        };

        return print_fleet_log(server, &filter, extent);
    }

    if connection::connect_to_any_version(places)?.is_none() {
        responder::warn_that_it_is_stored();
    }

    let mut log = LogPrinter {
        state: &places.state,
        filter,
        store: None,
        cursor: 0,
    };
    log.print_to_end()?;

    if !args.follow {
        return Ok(());
    }

    loop {
        std::thread::sleep(POLL_EVERY);
        log.print_to_end()?;
    }
}

fn print_fleet_log(server: &FleetServer, filter: &LogFilter, extent: ReadExtent) -> CommandResult {
    match fleet::events(server, filter, extent, print_lines) {
        Ok(()) => Ok(()),
        Err(EventsError::Fleet(problem)) => Err(CommandError::No(problem)),
        Err(EventsError::Print(error)) => Err(error.into()),
    }
}

/// Reads the log straight from the store, so that a long one never holds the supervisor up.
struct LogPrinter<'a> {
    state: &'a Path,
    filter: LogFilter,
    /// It is `None` until a supervisor has made one.
    store: Option<Store>,
    cursor: u64,
}

impl LogPrinter<'_> {
    /// Prints the lines that have been logged since the last call.
    fn print_to_end(&mut self) -> CommandResult {
        if self.store.is_none() {
            self.store = Store::read(self.state)?;
        }

        let Some(store) = &mut self.store else {
            return Ok(());
        };

        while let Some(page) = next_page(store, &mut self.cursor, &self.filter)? {
            print_lines(page.into_iter().map(|line| line.json).collect())?;
        }

        Ok(())
    }
}

/// Reads a page. That may fail for the moment in which a supervisor replaces lost files, so it is tried again.
fn next_page(
    store: &mut Store,
    cursor: &mut u64,
    filter: &LogFilter,
) -> anyhow::Result<Option<Vec<LogLine>>> {
    for _ in 0..RETRIES {
        if let Ok(page) = store.log_page(cursor, filter) {
            return Ok(page);
        }

        std::thread::sleep(POLL_EVERY);
    }

    store.log_page(cursor, filter)
}

/// Prints a page of lines in one write.
fn print_lines(lines: Vec<String>) -> io::Result<()> {
    let mut page = String::new();

    for line in lines {
        page.push_str(&text::inert_json(&line));
        page.push('\n');
    }

    io::stdout().write_all(page.as_bytes())
}
