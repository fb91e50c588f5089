//! `tail`.

use std::time::Duration;

use crate::api::{Reply, Request, TailQuery};
use crate::cli::args::TailArgs;
use crate::cli::connection;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output::{self, Ink, RESET};
use crate::cli::places::Places;
use crate::cli::responder::Responder;
use crate::link::Client;
use crate::model::{AgentName, Problem, RunId, TailLine, words};
use crate::text::plain;

const RECONNECT_EVERY: Duration = Duration::from_millis(100);

/// As a number of lines: all that have been kept.
const EVERY_LINE: usize = usize::MAX;

/// The cursor before an agent's first line.
const FROM_THE_START: u64 = 0;

/// Prints the end of an agent's stderr, and with `--follow` what comes after.
pub fn tail(places: &Places, args: TailArgs) -> CommandResult {
    let mut responder = Responder::open(places)?;
    let mut query = TailQuery {
        agent: args.agent.into(),
        run: args.run,
        lines: args.lines,
        after: None,
    };

    if !args.follow {
        print_reply(responder.call(Request::Tail(query))?)?;

        return Ok(());
    }

    query.after = Some(FROM_THE_START);
    let cursor = print_reply(responder.call(Request::Tail(query.clone()))?)?;

    let Responder::Live(client) = responder else {
        return Err(connection::no_supervisor(places));
    };

    query.after = Some(cursor);
    query.lines = EVERY_LINE;
    follow(places, client, query)
}

/// Prints all that has been kept of one run's stderr.
pub fn print_run(places: &Places, agent: AgentName, run: RunId) -> CommandResult {
    let query = TailQuery {
        agent,
        run: Some(run),
        lines: EVERY_LINE,
        after: None,
    };
    print_reply(Responder::open(places)?.call(Request::Tail(query))?)?;

    Ok(())
}

/// Prints lines as they come. It ends with the supervisor, but outlasts a fleet's server.
fn follow(places: &Places, mut client: Client, mut query: TailQuery) -> CommandResult {
    loop {
        // A connection that has broken shows in the wait that follows.
        let _ = client.send(&Request::FollowTail(query.clone()));

        while let Ok(reply) = client.receive() {
            query.after = Some(print_reply(reply)?);
        }

        if places.fleet.is_none() {
            let problem = Problem::new("the supervisor has stopped");

            return Err(CommandError::NoSupervisor(problem));
        }

        output::warn("the fleet's server is gone; reconnecting");
        client = reconnect(places);
    }
}

fn reconnect(places: &Places) -> Client {
    loop {
        std::thread::sleep(RECONNECT_EVERY);

        if let Ok(Some(client)) = connection::connect(places) {
            return client;
        }
    }
}

/// Prints a reply's lines, and returns the cursor after them.
fn print_reply(reply: Reply) -> CommandResult<u64> {
    let Reply::Tail(tail) = reply else {
        return Err(CommandError::from_reply(reply));
    };

    for line in &tail.lines {
        print_line(line)?;
    }

    Ok(tail.cursor)
}

fn print_line(line: &TailLine) -> CommandResult {
    if line.dropped > 0 {
        let dropped = words::count(line.dropped, "line");

        output::warn(format!("{dropped} dropped before this, beyond max_tail"));
    }

    let mut shown = String::new();
    if !line.source.is_empty() {
        shown += &Ink::Dim.paint(&format!("[{}] ", plain(&line.source)));
    }
    shown += &line.text;

    // The agent's colours must not run on into the next line.
    if line.text.contains('\x1b') {
        shown += RESET;
    }

    output::line(&shown)
}
