//! `usage`.

mod json;
mod table;

use std::sync::Mutex;

use crate::cli::args::UsageArgs;
use crate::cli::error::CommandResult;
use crate::cli::output;
use crate::cli::places::Places;
use crate::cli::progress_bar::DelayedBar;
use crate::cli::time::parse_moment;
use crate::model::{Calendar, Problem, Time};
use crate::probe::ProgramFolders;
use crate::supervisor::masker_for;
use crate::text::{self, Masker};
use crate::usage::{
    Grouping, LogCollection, UsageRow, UsageScope, UsageTally, count_commits, price_warnings,
    reading_warnings,
};

/// What a table has without `--by`. With a row for each project and model too, it would be too long.
const TABLE_GROUPING: Grouping = Grouping::Day;

const BYTES_IN_A_MEGABYTE: u64 = 1_000_000;

/// Prints the tokens and dollars in the agent programs' own logs.
pub fn usage(places: &Places, args: UsageArgs) -> CommandResult {
    let config = places.load_config()?;
    let since = parse_since(&args, &config.calendar)?;
    let masker = masker_for(&config, &places.env);

    let folders = ProgramFolders::all(&places.env);
    let logs = gather_logs(&folders, places, &masker);
    let scope = UsageScope::since(since);
    let tally = UsageTally::of(&logs, &config.prices, config.calendar, scope);

    let mut warnings = reading_warnings(&logs);
    warnings.extend(price_warnings(&tally, &masker));
    if logs.is_empty() {
        warnings.push(no_logs_in(&folders));
    }

    // With no `--since`, the period begins when the logs do.
    let first_day = tally.first_day();
    let start = since.or(first_day.map(|day| config.calendar.start_of(day)));

    let mut rows = choose_rows(&tally, &args);

    if let (Some(Grouping::Project), Some(start)) = (args.by, start) {
        warnings.extend(count_commits(&mut rows, start));
    }

    for row in &mut rows {
        row.key.mask(&masker);
    }

    if args.format.json {
        json::print(&rows, args.by)?;
    } else if let Some(start) = start
        && !rows.is_empty()
    {
        table::print(&rows, args.by.unwrap_or(TABLE_GROUPING), &places.env)?;
        table::print_notes(&config.calendar.date_and_time(start))?;
    } else if since.is_some() {
        output::line("No tokens were used in that time.")?;
    } else {
        output::line("No tokens were found.")?;
    }

    // They come last, where a long table does not push them off the screen.
    for warning in warnings {
        output::warn(text::visible(&masker.mask(&warning.to_string())));
    }

    Ok(())
}

fn parse_since(args: &UsageArgs, calendar: &Calendar) -> CommandResult<Option<Time>> {
    let Some(text) = &args.since else {
        return Ok(None);
    };

    parse_moment(text, calendar).map(Some)
}

fn choose_rows(tally: &UsageTally, args: &UsageArgs) -> Vec<UsageRow> {
    match args.by {
        Some(grouping) => tally.rows_by(grouping),
        None if args.format.json => tally.rows(),
        None => tally.rows_by(TABLE_GROUPING),
    }
}

fn gather_logs(folders: &[ProgramFolders], places: &Places, masker: &Masker) -> LogCollection {
    let bar = Mutex::new(DelayedBar::new("Reading logs (MB)"));
    let megabytes = |bytes: u64| bytes.div_ceil(BYTES_IN_A_MEGABYTE) as usize;

    LogCollection::gather(folders, &places.state, masker, |done, total| {
        // While one thread draws, the others read on.
        if let Ok(mut bar) = bar.try_lock() {
            bar.set(megabytes(done), megabytes(total));
        }
    })
}

fn no_logs_in(folders: &[ProgramFolders]) -> Problem {
    let mut what = String::from("found no logs of Claude Code, Codex, Gemini CLI or Pi");

    for program in folders {
        for folder in program.log_folders() {
            what += &format!("\n  looked in {}", folder.display());
        }
    }

    Problem::new(what).with_help(
        "if they are elsewhere, set CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME or PI_CODING_AGENT_DIR",
    )
}
