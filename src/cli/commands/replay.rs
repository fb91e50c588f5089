//! `replay`.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::console::{options, require_terminal};
use super::new_agent::name_after_file;
use super::replay_input::{ReplayInput, cannot_read};
use crate::api::{Query, Reply, Request, TailQuery};
use crate::cli::args::ReplayArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output;
use crate::cli::places::Places;
use crate::cli::progress_bar::DelayedBar;
use crate::cli::time::parse_moment;
use crate::config::{self, Config};
use crate::console::{self, Channels, ConsoleOrder, Incoming, Options, Standing};
use crate::model::{Calendar, Problem};
use crate::supervisor::{
    LogBytes, LogSource, Replay, ReplayWindow, ReplayedRepository, SessionLogs, masker_for,
};
use crate::text::Masker;

/// How often a replay that is playing moves on.
const TICK: Duration = Duration::from_millis(100);

/// Feeds a repository's history or a log through today's rules, and shows where it ends up: in the
/// console, or as JSON.
pub fn replay(places: &Places, args: ReplayArgs) -> CommandResult {
    let config = places.load_config()?;
    let window = window_of(&args, &config.calendar)?;

    if !args.format.json {
        require_terminal("add --json")?;
    }

    let options = Options {
        read_only: true,
        label: Some("replay"),
        ..options(places, &config)
    };

    let masker = Arc::new(masker_for(&config, &places.env));

    // A bad filter is refused before a pipe is waited for.
    let source = LogSource {
        agent: name_after_file(&args.file).into(),
        protocol: args.protocol,
        filter: config::filter_of_flag(args.jq.as_deref(), args.protocol)
            .map_err(CommandError::Usage)?,
    };

    // A copy of a piped log lasts as long as the console, which reads it again after a rewind.
    let mut _copy = None;

    let replay = match ReplayInput::open(&args)? {
        ReplayInput::Repository => read_repository(&args, &config, masker, window)?,
        ReplayInput::Log(log) => read_log(log, source, &args, config, masker, window)?,
        ReplayInput::Sessions(logs, copy) => {
            _copy = copy;
            read_sessions(logs, config, masker, window)
        }
    };

    if args.format.json {
        return output::json(&replay.snapshot_with_timeline());
    }

    console::run(options, |channels| play(replay, channels))?;

    Ok(())
}

fn window_of(args: &ReplayArgs, calendar: &Calendar) -> CommandResult<ReplayWindow> {
    let moment = |text: &Option<String>| text.as_ref().map(|it| parse_moment(it, calendar));
    let window = ReplayWindow {
        since: moment(&args.since).transpose()?,
        until: moment(&args.at).transpose()?,
    };

    if window.since.is_some_and(|since| window.ends_before(since)) {
        return Err(CommandError::usage(
            "--since is later than --at",
            "--since is where the replay begins, and --at where it stops",
        ));
    }

    Ok(window)
}

fn read_repository(
    args: &ReplayArgs,
    config: &Config,
    masker: Arc<Masker>,
    window: ReplayWindow,
) -> CommandResult<Replay> {
    if args.jq.is_some() {
        return Err(CommandError::usage(
            "--jq is for a log, and this is a repository",
            "leave it out",
        ));
    }

    let unreadable = |problem| cannot_read(&args.file, problem);
    let repository = ReplayedRepository::open(&args.file, config).map_err(unreadable)?;

    let mut bar = DelayedBar::new("Reading commits");
    let replay = Replay::of_repository(&repository, config, masker, window, move |progress| {
        bar.set(progress.read, progress.total);
    });
    let replay = replay.map_err(unreadable)?;

    if !replay.has_events() {
        let mut what = format!("{} has no commits", args.file.display());
        if window.since.is_some() || window.until.is_some() {
            what += " in that time";
        }

        // There is nothing for a console to show.
        if !args.format.json {
            return Err(CommandError::no(what));
        }
        output::warn(what);
    }

    Ok(replay)
}

fn read_sessions(
    logs: SessionLogs,
    config: Config,
    masker: Arc<Masker>,
    window: ReplayWindow,
) -> Replay {
    let replay = Replay::of_sessions(logs, config, masker, window);

    if !replay.has_events() && window.until.is_none() {
        output::warn("the log has no prompts or replies");
    }

    replay
}

fn read_log(
    log: LogBytes,
    source: LogSource,
    args: &ReplayArgs,
    config: Config,
    masker: Arc<Masker>,
    window: ReplayWindow,
) -> CommandResult<Replay> {
    let replay = Replay::of_log(log, source, config, masker, window)
        .map_err(|error| cannot_read(&args.file, Problem::new(error.to_string())))?;

    if !replay.has_events() && window.until.is_none() {
        let what = format!("the log has no {} events", args.protocol);
        let help = "if it is what an agent printed, name its --protocol; \
                    any other format is one that dogwatch does not know, and needs --jq";

        output::warn(Problem::new(what).with_help(help));
    }

    Ok(replay)
}

/// Stands in for the console's supervisor, until the console closes.
fn play(mut replay: Replay, Channels { outgoing, incoming }: Channels) {
    if incoming.send(Incoming::Standing(Standing::Live)).is_err() {
        return;
    }

    let mut view_query = Query::default();
    let mut tail_query = TailQuery::default();

    loop {
        match next_order(&replay, &outgoing) {
            Ok(ConsoleOrder::Request(Request::FollowView(query))) => view_query = query,
            Ok(ConsoleOrder::Request(Request::FollowTail(query))) => tail_query = query,
            Ok(ConsoleOrder::Request(Request::Seek(seek))) => replay.seek(seek),
            Ok(ConsoleOrder::Request(_)) => {}
            Ok(ConsoleOrder::Errand(errand)) => {
                let refusal = errand.refused(Problem::new("a replay keeps no diffs"));
                let _ = incoming.send(Incoming::Errand(refusal));
            }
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
fn next_order(
    replay: &Replay,
    orders: &Receiver<ConsoleOrder>,
) -> Result<ConsoleOrder, RecvTimeoutError> {
    if replay.is_playing() {
        orders.recv_timeout(TICK)
    } else {
        Ok(orders.recv()?)
    }
}
