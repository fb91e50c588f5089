//! `tail`, `events` and `report`.

use std::io::{self, Write};
use std::time::Duration;

use chrono::NaiveDate;

use super::source::{self, Source};
use super::{Failure, Outcome, Places, output, time};
use crate::api::{Reply, Request, Tail, TailQuery};
use crate::link::Client;
use crate::model::{Period, RunId, words};
use crate::store::{LogFilter, Store};

const POLL: Duration = Duration::from_millis(100);

pub fn tail(
    places: &Places,
    agent: String,
    lines: usize,
    follow: bool,
    run: Option<RunId>,
) -> Outcome {
    let mut source = Source::open(places)?;
    let query = TailQuery {
        agent: agent.into(),
        run,
        lines,
        after: follow.then_some(0),
    };
    let after = Some(print_reply(source.call(Request::Tail(query.clone()))?)?);
    match source {
        Source::Live(client) if follow => follow_tail(
            places,
            client,
            TailQuery {
                after,
                lines: usize::MAX,
                ..query
            },
        ),
        _ if follow => Err(source::no_supervisor(places)),
        _ => Ok(()),
    }
}

/// It ends with the supervisor, but outlasts a fleet's server.
fn follow_tail(places: &Places, mut client: Client, mut query: TailQuery) -> Outcome {
    loop {
        let _ = client.send(&Request::FollowTail(query.clone()));
        while let Ok(reply) = client.receive() {
            query.after = Some(print_reply(reply)?);
        }
        if places.fleet.is_none() {
            return Err(Failure::NoSupervisor("the supervisor has stopped".into()));
        }
        output::warn("the fleet's server is gone; reconnecting");
        client = loop {
            std::thread::sleep(POLL);
            if let Ok(Some(client)) = source::connect(places) {
                break client;
            }
        };
    }
}

/// Gives the tail's cursor.
fn print_reply(reply: Reply) -> Outcome<u64> {
    let Reply::Tail(tail) = reply else {
        return Err(reply.into());
    };
    print_tail(&tail).map(|()| tail.cursor)
}

fn print_tail(tail: &Tail) -> Outcome {
    for line in &tail.lines {
        if line.dropped > 0 {
            output::warn(&format!(
                "{} dropped before this, beyond max_tail",
                words::count(line.dropped, "line")
            ));
        }
        let source = if line.source.is_empty() {
            String::new()
        } else {
            output::paint(
                &format!("[{}] ", crate::text::plain(&line.source)),
                output::DIM,
            )
        };
        output::line(&format!(
            "{source}{}{}",
            line.text,
            if line.text.contains('\x1b') {
                "\x1b[0m"
            } else {
                ""
            }
        ))?;
    }
    Ok(())
}

pub fn events(
    places: &Places,
    agent: Option<String>,
    since: Option<String>,
    follow: bool,
) -> Outcome {
    let since = since
        .map(|since| time::moment(&since, &places.config_or_default().calendar))
        .transpose()?;
    let filter = LogFilter { agent, since };
    let print = |lines: Vec<String>| {
        io::stdout().write_all(
            lines
                .iter()
                .flat_map(|line| [line, "\n"])
                .collect::<String>()
                .as_bytes(),
        )
    };
    if let Some(server) = &places.fleet {
        use crate::fleet::{EventsError, Reading};
        let reading = if follow {
            Reading::Following
        } else {
            Reading::ToTheEnd
        };
        return crate::fleet::events(server, &filter, reading, print).map_err(
            |error| match error {
                EventsError::Fleet(problem) => Failure::No(problem.to_string()),
                EventsError::Print(error) => error.into(),
            },
        );
    }
    if source::connect_any(places)?.is_none() {
        source::say_stored();
    }
    let (mut store, mut cursor) = (None, 0);
    loop {
        store = if store.is_some() {
            store
        } else {
            Store::read(&places.state)?
        };
        match store
            .as_ref()
            .map(|store| store.log_page(&mut cursor, &filter))
            .transpose()?
            .flatten()
        {
            Some(page) => print(page.into_iter().map(|line| line.json).collect())?,
            None if follow => std::thread::sleep(POLL),
            None => return Ok(()),
        }
    }
}

pub fn report(
    places: &Places,
    json: bool,
    date: Option<NaiveDate>,
    since: Option<String>,
) -> Outcome {
    let mut source = Source::open(places)?;
    let period = match since {
        Some(since) => Period::Between(
            time::moment(&since, &source.snapshot(Request::Summary)?.calendar)?,
            crate::os::now(),
        ),
        None => date.map_or(Period::Today, Period::Day),
    };
    match source.call(Request::Report(period))? {
        Reply::Report(report) if report.since > report.until => {
            Err(Failure::Usage("that time has not come yet".into()))
        }
        Reply::Report(report) if json => output::json(&report),
        Reply::Report(report) => output::verbatim(&crate::present::daily(&report)),
        reply => Err(reply.into()),
    }
}
