//! `replay`.

use std::io::{self, Read};
use std::sync::mpsc::RecvTimeoutError;
use std::time::Duration;

use super::{Failure, Outcome, Places, args, output, run, time};
use crate::api::{Query, Reply, Request, TailQuery};
use crate::console::{self, Channels, Incoming, Options, Standing};
use crate::supervisor::{Replay, masker_for};

const TICK: Duration = Duration::from_millis(100);

pub fn replay(places: &Places, args: args::Replay) -> Outcome {
    let config = places.load_config()?;
    let until = args
        .at
        .map(|at| time::moment(&at, &config.calendar))
        .transpose()?;
    if !args.format.json {
        super::console::require_terminal("add --json")?;
    }
    let unreadable =
        |error: io::Error| Failure::Usage(format!("cannot read {}: {error}", args.file.display()));
    let log: Box<dyn Read> = if args.file.as_os_str() == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(std::fs::File::open(&args.file).map_err(unreadable)?)
    };
    let options = Options {
        read_only: true,
        label: Some("replay"),
        ..super::console::options(places, &config, None)
    };
    let masker = masker_for(&config, &places.env);
    let replay = Replay::read(
        log,
        crate::supervisor::LogSource {
            agent: run::stem(&args.file).into(),
            protocol: args.protocol,
        },
        config,
        &masker,
        until,
    )
    .map_err(unreadable)?;
    if !replay.has_events() && until.is_none() {
        output::warn(&format!(
            "the log has no {} events\nhelp: if it is an agent's own log, name its --protocol",
            args.protocol
        ));
    }
    if args.format.json {
        output::json(&replay.snapshot())
    } else {
        Ok(console::run(options, |channels| {
            _ = play(replay, &channels)
        })?)
    }
}

fn play(mut replay: Replay, Channels { requests, incoming }: &Channels) -> Option<()> {
    incoming.send(Incoming::Standing(Standing::Live)).ok()?;
    let (mut query, mut tail) = (Query::default(), TailQuery::default());
    loop {
        match requests.recv_timeout(if replay.is_playing() {
            TICK
        } else {
            Duration::from_secs(3_600)
        }) {
            Ok(Request::FollowView(wanted)) => query = wanted,
            Ok(Request::FollowTail(wanted)) => tail = wanted,
            Ok(Request::Seek(seek)) => replay.seek(seek),
            Err(RecvTimeoutError::Timeout) if replay.is_playing() => replay.play(TICK),
            Err(RecvTimeoutError::Disconnected) => return None,
            _ => {}
        }
        incoming
            .send(Incoming::Reply(Reply::View(Box::new(replay.view(&query)))))
            .ok()?;
        incoming
            .send(Incoming::Reply(Reply::Tail(replay.tail(&tail))))
            .ok()?;
    }
}
