//! A read-only `/metrics` page. It is a client of the supervisor's socket like any other.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::api::*;
use crate::link::Client;
use crate::model::*;

const PATIENCE: Duration = Duration::from_secs(5);
const LONGEST_REQUEST: u64 = 16 << 10;
const MOST_CONNECTIONS: usize = 32;

pub fn serve(address: SocketAddr, state: PathBuf) {
    let (listener, state) = (TcpListener::bind(address), Arc::new(state));
    std::thread::spawn(move || match listener {
        Ok(listener) => {
            for stream in listener
                .incoming()
                .flatten()
                .filter(|_| Arc::strong_count(&state) <= MOST_CONNECTIONS)
            {
                let state = state.clone();
                std::thread::spawn(move || respond(&stream, &state));
            }
        }
        Err(error) => {
            let text = Some(format!("[prometheus] cannot listen on {address}: {error}"));
            if let Ok(Some(mut client)) = Client::connect(&state) {
                let _ = client
                    .send(&Request::Warn {
                        topic: WarningTopic::Prometheus,
                        text,
                    })
                    .and_then(|()| client.call(&Request::Summary));
            }
        }
    });
}

fn respond(mut stream: &TcpStream, state: &Path) -> io::Result<()> {
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    let head: Vec<String> = BufReader::new(stream.take(LONGEST_REQUEST))
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let (status, body) = match head
        .first()
        .map_or("", String::as_str)
        .split([' ', '?'])
        .collect::<Vec<_>>()[..]
    {
        ["GET", "/metrics" | "/", ..] => {
            match Client::connect(state)?
                .map(|mut client| client.call(&Request::Summary))
                .transpose()?
            {
                Some(Reply::Snapshot(snapshot)) => ("200 OK", page(&snapshot)),
                _ => ("503 Service Unavailable", String::new()),
            }
        }
        ["GET", ..] => ("404 Not Found", "Try /metrics.\n".into()),
        _ => ("405 Method Not Allowed", "This page is read-only.\n".into()),
    };
    let kind = "text/plain; version=0.0.4; charset=utf-8";
    write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    )
}

type Sample<'a> = (Vec<(&'static str, &'a str)>, f64);

/// What is unknown has no sample.
fn page(snapshot: &Snapshot) -> String {
    let mut page = String::new();
    let mut gauge = |name: &str, help: &str, samples: &mut dyn Iterator<Item = Sample<'_>>| {
        let _ = writeln!(
            page,
            "# HELP dogwatch_{name} {help}\n# TYPE dogwatch_{name} gauge"
        );
        for (labels, value) in samples {
            let quote = |(name, value): &(&str, &str)| {
                format!(
                    "{name}=\"{}\"",
                    value
                        .replace('\\', r"\\")
                        .replace('"', "\\\"")
                        .replace('\n', r"\n")
                )
            };
            let labels = labels
                .iter()
                .map(quote)
                .reduce(|all, next| all + "," + &next)
                .map_or(String::new(), |all| format!("{{{all}}}"));
            let _ = writeln!(page, "dogwatch_{name}{labels} {value}");
        }
    };
    let (agents, seconds) = (|| snapshot.agents.iter(), |at: Time| at.timestamp() as f64);
    fn of<'a>(
        agent: &'a AgentEntry,
        more: Option<(&'static str, &'a str)>,
        value: f64,
    ) -> Sample<'a> {
        (
            [("agent", agent.name.as_str())]
                .into_iter()
                .chain(more)
                .collect(),
            value,
        )
    }
    let open = snapshot
        .pauses
        .iter()
        .filter(|pause| pause.is_open())
        .count();
    gauge(
        "pauses_open",
        "Pauses that wait for an answer.",
        &mut [(Vec::new(), open as f64)].into_iter(),
    );
    let verdicts = |agent| {
        Verdict::ALL.iter().map(move |it| {
            of(
                agent,
                Some(("verdict", it.as_str())),
                f64::from(agent.verdict == *it),
            )
        })
    };
    gauge(
        "agent_verdict",
        "1 for the agent's verdict, and 0 for the others.",
        &mut agents().flat_map(verdicts),
    );
    let codes = agents().flat_map(|agent| {
        agent
            .causes
            .iter()
            .map(move |cause| ((&agent.name, &cause.code), agent))
    });
    let codes: std::collections::BTreeMap<_, _> = codes.collect();
    gauge(
        "agent_cause",
        "1 for each cause that holds.",
        &mut codes
            .iter()
            .map(|((_, code), agent)| of(agent, Some(("code", code.as_str())), 1.0)),
    );
    let mut spend = agents().flat_map(|agent| {
        agent
            .spend_today
            .iter()
            .map(move |(unit, it)| of(agent, Some(("unit", unit)), it.to_f64()))
    });
    gauge("spend_today", "Spend since the day began.", &mut spend);
    let mut heard =
        agents().filter_map(|agent| Some(of(agent, None, seconds(agent.last_event_at?))));
    gauge(
        "last_event_timestamp_seconds",
        "When the agent was last heard.",
        &mut heard,
    );
    let mut moved = agents()
        .filter(|agent| agent.measured)
        .map(|agent| of(agent, None, seconds(agent.since_progress.since)));
    gauge(
        "last_progress_timestamp_seconds",
        "When a metric last moved the right way, or else when the agent was first seen.",
        &mut moved,
    );
    let budgets = |value: fn(&BudgetEntry) -> Option<Amount>| {
        snapshot.budgets.iter().filter_map(move |it| {
            let optional = [
                ("window", it.window.as_deref()),
                ("unit", it.unit.as_deref()),
                ("agent", it.agent.as_deref()),
            ]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)));
            Some((
                [("budget", it.name.as_str())]
                    .into_iter()
                    .chain(optional)
                    .collect(),
                value(it)?.to_f64(),
            ))
        })
    };
    gauge(
        "budget_headroom",
        "What is left in a budget's window.",
        &mut budgets(|budget| budget.headroom),
    );
    gauge(
        "budget_limit",
        "The limit of a budget's window.",
        &mut budgets(|budget| Some(budget.limit)),
    );
    let metrics = |value: fn(&MetricEntry) -> Option<Amount>| {
        snapshot.metrics.iter().filter_map(move |it| {
            Some((
                vec![("agent", it.agent.as_str()), ("metric", &it.name)],
                value(it)?.to_f64(),
            ))
        })
    };
    gauge(
        "metric_value",
        "A metric's total.",
        &mut metrics(|metric| metric.value),
    );
    gauge(
        "metric_today",
        "A metric's change since the day began.",
        &mut metrics(|metric| metric.today),
    );
    gauge(
        "metric_goal",
        "A metric's goal.",
        &mut metrics(|metric| metric.goal),
    );
    gauge(
        "check_ok",
        "1 if the check passes.",
        &mut snapshot
            .checks
            .iter()
            .filter_map(|it| Some((vec![("check", it.name.as_str())], f64::from(it.ok?)))),
    );
    page
}
