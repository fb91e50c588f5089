//! `diff`.

#[cfg(test)]
mod fuzz;
mod pager;
mod painter;

use std::io::{self, IsTerminal};

pub use self::painter::DiffReader;
use self::painter::Painter;
use crate::api::{AgentEntry, Reply, Request, Snapshot};
use crate::cli::args::DiffArgs;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output;
use crate::cli::places::Places;
use crate::cli::responder::Responder;
use crate::cli::time::parse_moment;
use crate::model::{AgentName, Problem, RunId, Time};
use crate::os;
use crate::present::no_such_agent;
use crate::probe::git::{DiffForm, DiffRange, KeptChanges};
use crate::supervisor::masker_for;

/// The width of a diffstat that no terminal reads, as in git.
const PIPED_COLUMNS: usize = 80;

/// Prints what an agent changed today, in one run, or since a moment.
pub fn diff(places: &Places, args: DiffArgs) -> CommandResult {
    let reader = choose_reader();
    let changes = read_changes(places, &args, reader)?;

    match reader {
        DiffReader::Pipe => output::bytes(&changes.text)?,
        DiffReader::Terminal | DiffReader::ColourTerminal => {
            pager::page(&changes.text, &places.env)?
        }
    }

    match changes.caveat {
        Some(DiffCaveat::Outdated(problem)) => return Err(CommandError::No(problem)),
        Some(DiffCaveat::Remark(remark)) => output::warn(remark),
        None => {}
    }

    Ok(())
}

/// What an agent changed, masked, and fit for its reader.
pub struct PaintedChanges {
    pub text: Vec<u8>,
    pub caveat: Option<DiffCaveat>,
    /// Every agent, as it stood when the changes were read.
    pub agents: Vec<AgentEntry>,
}

/// What must be said beside a diff.
pub enum DiffCaveat {
    /// The latest changes could not be looked at.
    Outdated(Problem),
    /// It is cut, or empty.
    Remark(String),
}

pub fn read_changes(
    places: &Places,
    args: &DiffArgs,
    reader: DiffReader,
) -> CommandResult<PaintedChanges> {
    let agent = AgentName::from(&args.agent);
    let mut responder = Responder::open(places)?;
    let snapshot = responder.summary()?;

    let range = choose_range(args, &snapshot)?;
    if !KeptChanges::exist(&places.state, &agent) {
        return Err(nothing_kept(&agent, &snapshot));
    }

    let preview = responder.call(Request::PreviewChanges(agent.clone()))?;

    let kept = KeptChanges::open(&places.state, &agent).map_err(CommandError::No)?;
    let kept = kept.ok_or_else(|| nothing_kept(&agent, &snapshot))?;
    check_range(&kept, range, &agent, &snapshot)?;

    let form = choose_form(args);
    let diff = kept.diff(range, form).map_err(CommandError::No)?;

    let caveat = if let Reply::Refused(problem) = preview {
        Some(DiffCaveat::Outdated(
            problem.within("its latest changes are not known"),
        ))
    } else if diff.is_cut {
        let remark = "the diff is too long, and its end is left out; try --stat, or one --run";
        Some(DiffCaveat::Remark(remark.to_owned()))
    } else if diff.sections.is_empty() && !is_pruned(&kept, range) {
        Some(DiffCaveat::Remark(format!(
            "{agent} changed nothing {}",
            describe(args)
        )))
    } else {
        None
    };

    let masker = masker_for(&places.config_or_default(), &places.env);
    let text = Painter::new(&masker, form, reader).paint(&diff.sections);

    Ok(PaintedChanges {
        text,
        caveat,
        agents: snapshot.agents,
    })
}

fn choose_range(args: &DiffArgs, snapshot: &Snapshot) -> CommandResult<DiffRange> {
    if let Some(run) = args.run {
        return Ok(DiffRange::Run(run));
    }

    let calendar = &snapshot.calendar;
    let since = match &args.since {
        Some(text) => parse_moment(text, calendar)?,
        None => calendar.start_of(calendar.day_of(snapshot.now)),
    };

    if since > os::now() {
        let problem = Problem::new("that time has not come yet");

        return Err(CommandError::Usage(problem));
    }

    let until = Time::MAX_UTC;
    Ok(DiffRange::Between { since, until })
}

fn is_pruned(kept: &KeptChanges, range: DiffRange) -> bool {
    match range {
        DiffRange::Run(run) => kept.has_pruned(run),
        DiffRange::Between { since, .. } => kept.pruned_until() >= Some(since),
    }
}

fn describe(args: &DiffArgs) -> String {
    match (args.run, &args.since) {
        (Some(run), _) => format!("in run {run}"),
        (None, Some(since)) => format!("since {since}"),
        (None, None) => "today".to_owned(),
    }
}

fn choose_reader() -> DiffReader {
    if !io::stdout().is_terminal() {
        DiffReader::Pipe
    } else if pager::wants_colour() {
        DiffReader::ColourTerminal
    } else {
        DiffReader::Terminal
    }
}

fn choose_form(args: &DiffArgs) -> DiffForm {
    if !args.stat {
        return DiffForm::Patch;
    }

    let columns = output::terminal_width().unwrap_or(PIPED_COLUMNS);

    DiffForm::Stat { columns }
}

fn nothing_kept(agent: &AgentName, snapshot: &Snapshot) -> CommandError {
    let names = || snapshot.agents.iter().map(|entry| entry.name.as_str());
    if !names().any(|name| *agent == name) {
        return CommandError::No(no_such_agent(agent, names()));
    }

    refusal(
        format!("dogwatch has not looked at a repository for {agent}"),
        "it keeps the changes of agents that it runs, from their next run on",
    )
}

/// Fails where an empty diff would wrongly say that nothing changed. It warns of a period that is kept only in part.
fn check_range(
    kept: &KeptChanges,
    range: DiffRange,
    agent: &AgentName,
    snapshot: &Snapshot,
) -> CommandResult {
    if kept.is_unread() {
        return Err(refusal(
            format!("dogwatch has not been able to read the repository of {agent}"),
            "`dogwatch explain` says why, if git is its measure",
        ));
    }

    if let Some(folder) = kept.folder_without_repository() {
        return Err(refusal(
            format!("{agent} works in {folder}, which is in no git repository"),
            "run `git init` there, or set its `cwd`",
        ));
    }

    match range {
        DiffRange::Run(run) => check_run(kept, run, agent, snapshot),
        DiffRange::Between { since, .. } => {
            if let Some(pruned_until) = kept.pruned_until()
                && pruned_until >= since
            {
                let time = snapshot.calendar.local(pruned_until).format("%F %T");
                output::warn(format!(
                    "its changes up to {time} have been pruned, and are left out"
                ));
            }

            Ok(())
        }
    }
}

fn check_run(
    kept: &KeptChanges,
    run: RunId,
    agent: &AgentName,
    snapshot: &Snapshot,
) -> CommandResult {
    let listed = snapshot.runs.iter().find(|entry| entry.id == run);

    if let Some(entry) = listed
        && entry.agent != *agent
    {
        return Err(refusal(
            format!("run {run} belongs to {}", entry.agent),
            "`dogwatch runs` lists them",
        ));
    }

    let is_kept = kept.has_run(run).map_err(CommandError::No)?;
    let is_running = listed.is_some_and(|entry| entry.ended_at.is_none());

    match (kept.has_pruned(run), is_kept || is_running) {
        (false, true) => Ok(()),
        (true, true) => {
            output::warn(format!("the start of run {run} has been pruned"));
            Ok(())
        }
        (true, false) => Err(refusal(
            format!("the changes of run {run} have been pruned"),
            "to keep them longer, raise `retention`",
        )),
        (false, false) if listed.is_some() => Err(refusal(
            format!("no snapshot was taken of run {run}"),
            "without --run, it shows all that is kept of today",
        )),
        (false, false) => Err(refusal(
            format!("{agent} has no run {run}"),
            "`dogwatch runs` lists them",
        )),
    }
}

fn refusal(what: String, help: &str) -> CommandError {
    CommandError::No(Problem::new(what).with_help(help))
}
