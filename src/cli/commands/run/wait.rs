//! `run --wait`: stdout is the result, and everything else that happens is said on stderr.

use std::io;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use crate::api::{Printout, Reply, Request, RunRequest};
use crate::cli::commands::tail;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::places::Places;
use crate::cli::startup::launch;
use crate::cli::{connection, output};
use crate::link::{Client, Sender};
use crate::model::{AgentName, Fault, Outcome, Protocol, RunId, lenient, limits, words};
use crate::os::wrapper::{self, BlockedSignals, SignalNumber};

/// How long a run that has been given up has to end: an interrupt, TERM and KILL take less.
const STOP_PATIENCE: Duration = Duration::from_secs(12);

/// What can happen to a caller that waits.
enum WaitEvent {
    Reply(Box<io::Result<Reply>>),
    Signal(SignalNumber),
}

/// A run that has its outcome.
struct FinishedRun {
    agent: AgentName,
    run: RunId,
    outcome: Box<Outcome>,
}

/// Starts the agent, prints its result, and says yes only if it succeeded.
pub fn run_to_result(places: &Places, request: RunRequest) -> CommandResult {
    let protocol = request.protocol;
    let client = launch::connect_or_start_bare(places)?;

    let mut sender = client.sender()?;
    let events = listen(client);
    sender
        .send(&Request::Run(Box::new(request)))
        .map_err(connection::supervisor_lost)?;

    let mut printout = None;
    let finished = wait(events, sender, &mut printout)?;
    let outcome = &finished.outcome;

    // A closed pipe must not pass for a success, so the outcome decides first.
    let printed = match printout {
        Some(printout) => print_printout(&printout),
        // It has sent a result by `emit`, and is still running.
        None if protocol == Protocol::Text => {
            let so_far = tail::print_run(places, finished.agent.clone(), finished.run);

            so_far.and_then(|()| print_outcome(outcome))
        }
        None => print_outcome(outcome),
    };

    if !outcome.ok {
        let reason = outcome.reason();
        let why = reason.as_deref().unwrap_or("it gave no reason");
        let ending = ending_of(outcome);

        return Err(CommandError::no(format!("the run {ending}: {why}")));
    }

    if let Some(denial) = outcome.denial() {
        output::warn(format!("{denial}, so the work may not be done"));
    }

    printed
}

/// Has replies and signals come down one channel. Once that is dropped, a signal ends the process.
fn listen(mut client: Client) -> Receiver<WaitEvent> {
    let signals = BlockedSignals::requests_to_end();
    let (replies, events) = mpsc::channel();
    let interruptions = replies.clone();

    thread::spawn(move || {
        loop {
            let signal = signals.next().number;
            if interruptions.send(WaitEvent::Signal(signal)).is_err() {
                wrapper::die_by(signal);
            }
        }
    });

    thread::spawn(move || {
        loop {
            let reply = client.receive();
            let is_last = reply.is_err();

            if replies.send(WaitEvent::Reply(Box::new(reply))).is_err() || is_last {
                return;
            }
        }
    });

    events
}

/// Waits for the run's outcome. A plain program's `printout` comes before that.
fn wait(
    events: Receiver<WaitEvent>,
    sender: Sender,
    printout: &mut Option<Printout>,
) -> CommandResult<FinishedRun> {
    while let Ok(event) = events.recv() {
        let reply = match event {
            WaitEvent::Reply(reply) => reply.map_err(connection::supervisor_lost)?,
            WaitEvent::Signal(signal) => give_up(signal, &events, sender),
        };

        if let Reply::Finished {
            agent,
            run,
            outcome,
        } = reply
        {
            return Ok(FinishedRun {
                agent,
                run,
                outcome,
            });
        } else if let Reply::Printed(printed) = reply {
            *printout = Some(printed);
        } else if let Reply::Notice(notice) = reply {
            output::warn(notice);
        } else if !matches!(reply, Reply::Started { .. }) {
            return Err(CommandError::from_reply(reply));
        }
    }

    Err(connection::supervisor_lost(
        io::ErrorKind::UnexpectedEof.into(),
    ))
}

/// Has the run stopped, and ends this process by the signal that asked for that. A second signal ends
/// only the wait.
fn give_up(signal: SignalNumber, events: &Receiver<WaitEvent>, mut sender: Sender) -> ! {
    // A supervisor that has gone has taken its runs with it.
    let _ = sender.send(&Request::Abandon);

    if wait_for_stop(events) {
        output::warn("interrupted, so the run was stopped");
    } else {
        output::warn("interrupted, so the run is being stopped; `dogwatch runs` shows when it has");
    }

    wrapper::die_by(signal)
}

/// Says whether the run has been seen to end.
fn wait_for_stop(events: &Receiver<WaitEvent>) -> bool {
    let deadline = Instant::now() + STOP_PATIENCE;

    loop {
        let time_left = deadline.saturating_duration_since(Instant::now());
        let Ok(WaitEvent::Reply(reply)) = events.recv_timeout(time_left) else {
            return false;
        };

        if matches!(
            *reply,
            Ok(Reply::Finished { .. } | Reply::Refused(_)) | Err(_)
        ) {
            return true;
        }
    }
}

/// Prints what a plain program printed, which stands in for its result.
fn print_printout(printout: &Printout) -> CommandResult {
    if printout.left_out > 0 {
        output::warn(format!(
            "the output is cut to its last {}, and {} before that left out; \
             `dogwatch exec` passes all of it on",
            words::size(limits::PRINTOUT as u64),
            words::size(printout.left_out),
        ));
    }

    let Some(lines) = printout.text.strip_suffix('\n') else {
        return Ok(());
    };

    output::printout(lines)
}

/// Says how a run that did not succeed ended, after "the run".
fn ending_of(outcome: &Outcome) -> &'static str {
    match outcome.fault {
        Some(Fault::RateLimit | Fault::ProviderDown) => "was deferred",
        Some(Fault::OutOfCredit) => "is blocked",
        None if outcome.retry_after.is_some() => "was deferred",
        Some(Fault::Auth | Fault::Budget | Fault::Interrupted) | None => "failed",
    }
}

/// Prints the result's output, or for a success that has none its summary.
fn print_outcome(outcome: &Outcome) -> CommandResult {
    let text = lenient::prose(&outcome.output);
    if !text.is_empty() {
        return output::verbatim(&text);
    }

    match &outcome.summary {
        Some(summary) if outcome.ok => output::verbatim(summary),
        _ => Ok(()),
    }
}
