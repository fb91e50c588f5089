//! `replay`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::console::{options, require_terminal};
use super::new_agent::name_after_file;
use crate::api::{Query, Reply, Request, TailQuery};
use crate::cli::args::{ReplayArgs, STDIN};
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output;
use crate::cli::places::Places;
use crate::cli::time::parse_moment;
use crate::config::Config;
use crate::console::{self, Channels, Incoming, Options, Standing};
use crate::model::{Problem, Time};
use crate::supervisor::{LogSource, Replay, masker_for};

/// How often a replay that is playing moves on.
const TICK: Duration = Duration::from_millis(100);

/// Feeds a log through today's rules, and shows where it ends up: in the console, or as JSON.
pub fn replay(places: &Places, args: ReplayArgs) -> CommandResult {
    let config = places.load_config()?;
    let until = match &args.at {
        Some(text) => Some(parse_moment(text, &config.calendar)?),
        None => None,
    };

    if !args.format.json {
        require_terminal("add --json")?;
    }

    let options = Options {
        read_only: true,
        label: Some("replay"),
        ..options(places, &config)
    };

    let replay = read_log(places, &args, config, until).map_err(|error| {
        let what = format!("cannot read {}: {error}", args.file.display());

        CommandError::Usage(Problem::new(what))
    })?;

    if !replay.has_events() && until.is_none() {
        let what = format!("the log has no {} events", args.protocol);
        let help = "if it is an agent's own log, name its --protocol";

        output::warn(Problem::new(what).with_help(help));
    }

    if args.format.json {
        return output::json(&replay.snapshot());
    }

    console::run(options, |channels| play(replay, channels))?;

    Ok(())
}

fn read_log(
    places: &Places,
    args: &ReplayArgs,
    config: Config,
    until: Option<Time>,
) -> io::Result<Replay> {
    let log = open_log(&args.file)?;
    let masker = masker_for(&config, &places.env);
    let source = LogSource {
        agent: name_after_file(&args.file).into(),
        protocol: args.protocol,
    };

    Replay::read(log, source, config, &masker, until)
}

fn open_log(path: &Path) -> io::Result<Box<dyn Read>> {
    if path.as_os_str() == STDIN {
        Ok(Box::new(io::stdin()))
    } else {
        Ok(Box::new(File::open(path)?))
    }
}

/// Stands in for the console's supervisor, until the console closes.
fn play(mut replay: Replay, Channels { requests, incoming }: Channels) {
    if incoming.send(Incoming::Standing(Standing::Live)).is_err() {
        return;
    }

    let mut view_query = Query::default();
    let mut tail_query = TailQuery::default();

    loop {
        match next_request(&replay, &requests) {
            Ok(Request::FollowView(query)) => view_query = query,
            Ok(Request::FollowTail(query)) => tail_query = query,
            Ok(Request::Seek(seek)) => replay.seek(seek),
            Ok(_) => {}
            Err(RecvTimeoutError::Timeout) => replay.play(TICK),
            Err(RecvTimeoutError::Disconnected) => return,
        }

        let view = Reply::View(Box::new(replay.view(&view_query)));
        let tail = Reply::Tail(replay.tail(&tail_query));

        for reply in [view, tail] {
            if incoming.send(Incoming::Reply(reply)).is_err() {
                return;
            }
        }
    }
}

/// Waits for the console's next request. While the replay is playing, it times out at each tick.
fn next_request(
    replay: &Replay,
    requests: &Receiver<Request>,
) -> Result<Request, RecvTimeoutError> {
    if replay.is_playing() {
        requests.recv_timeout(TICK)
    } else {
        Ok(requests.recv()?)
    }
}
