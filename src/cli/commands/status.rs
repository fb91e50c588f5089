//! `status`: a table of the agents, and under it whatever needs to be read.

use crate::api::{AgentEntry, FleetEntry, MetricEntry, PauseEntry, Snapshot};
use crate::cli::args::StatusArgs;
use crate::cli::connection::connect_to_fleet;
use crate::cli::error::{CommandError, CommandResult};
use crate::cli::output::{self, Ink};
use crate::cli::places::Places;
use crate::cli::responder::Responder;
use crate::cli::text_table::{Cell, TextTable};
use crate::fleet::HostSearch;
use crate::model::{FILES_CHANGED, TASKS_DONE, words};
use crate::present;
use crate::present::entries;
use crate::text::plain;

/// How many of an agent's metrics fit in its row.
const METRICS_SHOWN: usize = 2;

/// Prints every agent's verdict. With `--check`, the exit code says whether all is well.
pub fn status(places: &Places, args: StatusArgs) -> CommandResult {
    let mut responder = match &places.fleet {
        // A check vouches for every host, so it is worth a wait.
        Some(server) if args.check => {
            Responder::Live(connect_to_fleet(server, HostSearch::Thorough)?)
        }
        Some(_) | None => Responder::open(places)?,
    };

    let snapshot = if args.format.json {
        responder.snapshot()?
    } else {
        responder.summary()?
    };

    // A closed pipe must not pass for a good check, so the check decides first.
    let printed = if args.format.json {
        output::json(&snapshot)
    } else {
        print_status(&snapshot)
    };

    if args.check {
        check(&responder, &snapshot)?;
    }

    printed
}

fn check(responder: &Responder, snapshot: &Snapshot) -> CommandResult {
    match responder {
        Responder::Stored(_) => Err(CommandError::CheckWithoutSupervisor),
        Responder::Live(_) if snapshot.needs_attention() => Err(CommandError::CheckFailed),
        Responder::Live(_) => Ok(()),
    }
}

fn print_status(snapshot: &Snapshot) -> CommandResult {
    let when_empty = if snapshot.fleet.is_some() {
        "No agents."
    } else {
        "No agents. Add one with `dogwatch run`, `dogwatch watch` or `dogwatch init`, \
         or list those that you run elsewhere with `dogwatch discover`."
    };
    let table = TextTable {
        headings: ["AGENT", "VERDICT", "TODAY", "SPENT", "DOING"],
        when_empty,
    };

    let agents = snapshot.agents.iter();
    table.print(agents.map(|agent| agent_row(agent, &snapshot.metrics)))?;

    let notes = notes(snapshot);
    if notes.is_empty() {
        return Ok(());
    }

    output::line(&format!("\n{}", notes.join("\n")))
}

fn agent_row(agent: &AgentEntry, metrics: &[MetricEntry]) -> [Cell; 5] {
    let own = || metrics.iter().filter(|metric| metric.agent == agent.name);

    // There is room for two, and tasks say more than files do.
    let has_done_tasks = own().any(|metric| metric.name == TASKS_DONE && metric.today.is_some());
    let changes: Vec<String> = own()
        .filter(|metric| !has_done_tasks || metric.name != FILES_CHANGED)
        .filter_map(change_today)
        .take(METRICS_SHOWN)
        .collect();

    [
        Cell::plain(&agent.name),
        Cell::new(agent.verdict, Ink::of_verdict(agent.verdict)),
        Cell::or_dash(&changes.join(", ")),
        Cell::or_dash(&words::marked_spend(&agent.spend_today, agent.spend_marks)),
        Cell::plain(&agent.doing),
    ]
}

fn change_today(metric: &MetricEntry) -> Option<String> {
    let change = words::signed(metric.today?);

    Some(format!("{} {change}", metric.name))
}

/// Returns the lines under the table: open pauses, each agent's causes, sessions, warnings, and the fleet.
fn notes(snapshot: &Snapshot) -> Vec<String> {
    let mut notes = Vec::new();

    for pause in &snapshot.pauses {
        if pause.is_open() {
            notes.push(pause_note(pause));
        }
    }

    for agent in &snapshot.agents {
        notes.extend(agent_notes(agent));
    }

    for agent in &snapshot.agents {
        notes.extend(session_note(agent));
    }
    for warning in &snapshot.warnings {
        notes.push(note("warning", Ink::Yellow, warning));
    }

    if let Some(fleet) = &snapshot.fleet {
        notes.push(fleet_note(fleet));
    }

    notes
}

fn pause_note(pause: &PauseEntry) -> String {
    let mut label = format!("{} pause {}", pause.agent, pause.id);
    if !pause.answerable {
        label.push_str(" (unanswerable)");
    }

    note(&label, Ink::Magenta, &entries::pause_headline(pause))
}

fn agent_notes(agent: &AgentEntry) -> Vec<String> {
    let mut notes = Vec::new();

    for cause in &agent.causes {
        let label = format!("{} {}", agent.name, cause.code);
        let ink = cause.verdict.map_or(Ink::Yellow, Ink::of_verdict);

        notes.push(note(&label, ink, &entries::cause_sentence(cause)));
    }

    if agent.your_turn {
        let said = agent.last_message.as_deref().map(present::closing_words);
        let label = format!("{} your turn", agent.name);

        notes.push(note(
            &label,
            Ink::Cyan,
            said.as_deref().unwrap_or("it waits for a prompt"),
        ));
    }

    if let Some(last_skip) = &agent.last_skip {
        let lines = words::count(agent.skipped, "line");
        let label = format!("{} skipped {lines}", agent.name);

        notes.push(note(&label, Ink::Yellow, last_skip));
    }

    notes
}

fn session_note(agent: &AgentEntry) -> Option<String> {
    let session = present::describe_session(agent.session.as_ref()?, &agent.identity);

    Some(note(&format!("{} session", agent.name), Ink::Dim, &session))
}

fn fleet_note(fleet: &FleetEntry) -> String {
    let online = fleet.hosts.iter().filter(|host| host.online).count();
    let hosts = words::count(fleet.hosts.len(), "host");
    let label = format!("{online} of {hosts} online; today");

    let mut totals = Vec::new();
    for (name, change) in &fleet.change_today {
        totals.push(format!("{name} {}", words::signed(*change)));
    }

    let spend = words::marked_spend(&fleet.spend_today, fleet.spend_marks);
    if !spend.is_empty() {
        totals.push(spend);
    }

    if totals.is_empty() {
        note(&label, Ink::Bold, "nothing")
    } else {
        note(&label, Ink::Bold, &totals.join(", "))
    }
}

fn note(label: &str, ink: Ink, text: &str) -> String {
    format!("{}: {}", ink.paint(&plain(label)), plain(text))
}
