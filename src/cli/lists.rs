//! `status`, its slices, and `explain`.

use super::output::{self, *};
use super::source::Source;
use super::{Failure, Outcome, Places};
use crate::api::{Request, Snapshot};
use crate::model::{self, Amount, words};
use crate::present::{LineKind, entries};
use crate::text::plain;

fn summary(places: &Places) -> Outcome<Snapshot> {
    Source::open(places)?.snapshot(Request::Summary)
}

fn or_dash(text: Option<impl ToString>) -> Cell {
    cell(
        text.map(|text| text.to_string())
            .filter(|text| !text.is_empty())
            .unwrap_or("-".into()),
    )
}

pub fn status(places: &Places, json: bool, check: bool) -> Outcome {
    let mut source = Source::open(places)?;
    let snapshot = source.snapshot(if json {
        Request::Snapshot
    } else {
        Request::Summary
    })?;
    let printed = if json {
        output::json(&snapshot)
    } else {
        print_status(&snapshot)
    };
    match source {
        Source::Stored(_) if check => Err(Failure::NoSupervisor(String::new())),
        _ if check && snapshot.needs_attention() => Err(Failure::No(String::new())),
        _ => printed,
    }
}

pub fn print_status(snapshot: &Snapshot) -> Outcome {
    let row = |agent: &crate::api::AgentEntry| {
        let own = snapshot
            .metrics
            .iter()
            .filter(|metric| metric.agent == agent.name);
        let today: Vec<String> = own
            .filter_map(|it| Some(format!("{} {}", it.name, words::signed(it.today?))))
            .take(2)
            .collect();
        let verdict = (agent.verdict.to_string(), verdict_colour(agent.verdict));
        [
            cell(&agent.name),
            verdict,
            or_dash(Some(today.join(", "))),
            or_dash(Some(words::spend(&agent.spend_today))),
            cell(&agent.doing),
        ]
    };
    let empty = match snapshot.fleet {
        Some(_) => "No agents.",
        None => "No agents. Add one with `dogwatch run`, `dogwatch watch` or `dogwatch init`.",
    };
    table(
        ["AGENT", "VERDICT", "TODAY", "SPENT", "DOING"],
        snapshot.agents.iter().map(row),
        empty,
    )?;
    let mut notes: Vec<(String, &str, String)> = Vec::new();
    let open = snapshot.pauses.iter().filter(|pause| pause.is_open());
    notes.extend(open.map(|pause| {
        let caveat = if pause.answerable {
            ""
        } else {
            " (unanswerable)"
        };
        (
            format!("{} pause {}{caveat}", pause.agent, pause.id),
            MAGENTA,
            pause.headline(),
        )
    }));
    for agent in &snapshot.agents {
        let colour = |cause: &model::Cause| cause.verdict.map_or(YELLOW, verdict_colour);
        notes.extend(agent.causes.iter().map(|cause| {
            (
                format!("{} {}", agent.name, cause.code),
                colour(cause),
                cause.sentence(),
            )
        }));
        let skipped = format!(
            "{} skipped {}",
            agent.name,
            words::count(agent.skipped, "line")
        );
        notes.extend(agent.last_skip.clone().map(|last| (skipped, YELLOW, last)));
    }
    notes.extend(
        snapshot
            .warnings
            .iter()
            .map(|warning| ("warning".into(), YELLOW, warning.clone())),
    );
    if let Some(fleet) = &snapshot.fleet {
        let online = fleet.hosts.iter().filter(|host| host.online).count();
        let changes = fleet
            .change_today
            .iter()
            .map(|(name, change)| format!("{name} {}", words::signed(*change)));
        let today: Vec<String> = changes
            .chain(Some(words::spend(&fleet.spend_today)).filter(|it| !it.is_empty()))
            .collect();
        notes.push((
            format!(
                "{online} of {} online; today",
                words::count(fleet.hosts.len(), "host")
            ),
            BOLD,
            if today.is_empty() {
                "nothing".into()
            } else {
                today.join(", ")
            },
        ));
    }
    let notes = notes.iter().map(|(label, colour, text)| {
        format!("\n{}: {}", paint(&plain(label), colour), plain(text))
    });
    Some(notes.collect::<String>())
        .filter(|notes| !notes.is_empty())
        .map_or(Ok(()), |notes| line(&notes))
}

pub fn pauses(places: &Places, json: bool, all: bool) -> Outcome {
    let mut snapshot = summary(places)?;
    snapshot.pauses.retain(|pause| all || pause.is_open());
    if json {
        return output::json(&snapshot.pauses);
    }
    let row = |pause: &crate::api::PauseEntry| {
        let state = match (pause.is_open(), pause.risky) {
            (true, _) if !pause.answerable => ("unanswerable".into(), YELLOW),
            (true, _) if pause.unconfirmed => ("open, unconfirmed".into(), YELLOW),
            (true, true) => ("open, risky".into(), RED),
            (true, false) => ("open".into(), MAGENTA),
            (false, _) => cell(pause.fate()),
        };
        let options = if pause.options.is_empty() {
            String::new()
        } else {
            format!(" [{}]", pause.options.join(" | "))
        };
        let waited = words::age(pause.closed_at.unwrap_or(snapshot.now) - pause.opened_at);
        [
            cell(&pause.id),
            cell(&pause.agent),
            cell(waited),
            state,
            cell(crate::text::visible(&(pause.headline() + &options))),
        ]
    };
    table(
        ["ID", "AGENT", "WAITED", "STATE", "ASKS"],
        snapshot.pauses.iter().map(row),
        "No pause is waiting.",
    )
}

pub fn findings(places: &Places, json: bool) -> Outcome {
    let snapshot = Source::open(places)?.snapshot(Request::Snapshot)?;
    if json {
        return output::json(&snapshot.findings);
    }
    let row = |it: &crate::api::FindingEntry| {
        let until = it
            .not_before
            .filter(|at| *at > snapshot.now)
            .map(|at| snapshot.calendar.clock(at, snapshot.now));
        let state = (
            it.state.to_string(),
            if it.state.is_pending() && it.why.is_some() {
                RED
            } else {
                PLAIN
            },
        );
        [
            cell(&it.agent),
            cell(&it.id),
            cell(&it.action),
            state,
            cell(it.attempts),
            or_dash(until),
            or_dash(it.why.as_ref().or(it.title.as_ref())),
        ]
    };
    table(
        [
            "AGENT",
            "ID",
            "ACTION",
            "STATE",
            "TRIES",
            "NOT BEFORE",
            "WHY",
        ],
        snapshot.findings.iter().map(row),
        "The queue is empty.",
    )
}

pub fn budget(places: &Places, json: bool) -> Outcome {
    let snapshot = summary(places)?;
    if json {
        return output::json(&snapshot.budgets);
    }
    let row = |it: &crate::api::BudgetEntry| {
        let name = it
            .agent
            .as_ref()
            .map_or(it.name.clone(), |agent| format!("{} ({agent})", it.name));
        let left = (
            entries::budget_left(it),
            if it.headroom == Some(Amount::ZERO) || it.buys == Some(0) {
                YELLOW
            } else {
                PLAIN
            },
        );
        let (used, outlook) = (
            or_dash(it.used.map(|used| entries::budget_amount(it, used))),
            cell(entries::budget_outlook(
                it,
                &snapshot.calendar,
                snapshot.now,
            )),
        );
        [
            cell(name),
            or_dash(it.unit.as_ref()),
            or_dash(it.window.as_ref()),
            used,
            cell(entries::budget_amount(it, it.reserved)),
            left,
            outlook,
        ]
    };
    let empty = "No budgets. Add [budgets.NAME] to the config.";
    table(
        [
            "BUDGET", "UNIT", "WINDOW", "USED", "RESERVED", "HEADROOM", "OUTLOOK",
        ],
        snapshot.budgets.iter().map(row),
        empty,
    )
}

pub fn runs(places: &Places, json: bool) -> Outcome {
    let snapshot = summary(places)?;
    if json {
        return output::json(&snapshot.runs);
    }
    let row = |run: &crate::api::RunEntry| {
        let (started, took) = (
            snapshot.calendar.clock(run.started_at, snapshot.now),
            run.ended_at.unwrap_or(snapshot.now) - run.started_at,
        );
        let standing = (
            entries::run_status(run).to_owned(),
            run.ok.map_or(PLAIN, |ok| if ok { GREEN } else { RED }),
        );
        let said: Vec<&str> = run
            .finding
            .as_deref()
            .into_iter()
            .chain(run.summary.as_deref())
            .collect();
        [
            cell(run.id),
            cell(&run.agent),
            cell(started),
            cell(words::age(took)),
            standing,
            or_dash(Some(words::spend(&run.spend))),
            cell(said.join(": ")),
        ]
    };
    table(
        [
            "RUN", "AGENT", "STARTED", "TOOK", "OUTCOME", "SPENT", "SUMMARY",
        ],
        snapshot.runs.iter().map(row),
        "No runs yet.",
    )
}

pub fn explain(places: &Places, name: &str) -> Outcome {
    let Snapshot {
        agents,
        mut metrics,
        mut pauses,
        calendar,
        now,
        ..
    } = summary(places)?;
    let Some(agent) = agents.iter().find(|agent| agent.name == name) else {
        return Err(Failure::No(
            crate::present::no_such_agent(name, agents.iter().map(|agent| agent.name.as_str()))
                .to_string(),
        ));
    };
    metrics.retain(|metric| metric.agent == name);
    pauses.retain(|pause| pause.agent == name && pause.is_open());
    let lines = crate::present::explain(agent, &metrics, &pauses, &calendar, now).page();
    line(
        &lines
            .iter()
            .map(|line| match line.kind {
                LineKind::Title | LineKind::Heading => paint(&line.markdown(), BOLD),
                LineKind::Blank | LineKind::Text | LineKind::Remedy => {
                    paint(&line.markdown(), PLAIN)
                }
            })
            .collect::<Vec<_>>()
            .join("\n"),
    )
}
