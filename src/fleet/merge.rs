//! Many hosts' summaries as one view, one snapshot and one report.

use std::collections::BTreeMap;

use super::rename;
use super::wire::Summary;
use crate::api::*;
use crate::model::*;

pub struct Host {
    /// With its names as the fleet spells them.
    pub summary: Summary,
    pub seen_at: Time,
    pub is_online: bool,
}

pub type Hosts = BTreeMap<String, Host>;

impl Host {
    pub fn new(name: &str, mut summary: Summary, seen_at: Time) -> Self {
        rename::snapshot(name, &mut summary.snapshot);
        for id in &mut summary.clipped {
            *id = format!("{name}/{id}");
        }
        Self {
            summary,
            seen_at,
            is_online: true,
        }
    }

    fn silence(&self, now: Time) -> String {
        words::age(now - self.seen_at)
    }

    fn offline_cause(&self, was: &str, now: Time) -> Cause {
        Cause {
            code: CauseCode::Unreachable,
            evidence: format!(
                "Its host is silent, and its last news is {} old{was}.",
                self.silence(now)
            ),
            remedy: "Check that the host is up, and that its supervisor runs.".into(),
            verdict: Some(Verdict::Offline),
        }
    }

    fn verdict(&self, agent: &AgentEntry) -> Verdict {
        if self.is_online {
            agent.verdict
        } else {
            Verdict::Offline
        }
    }

    fn agent(&self, agent: &AgentEntry, now: Time) -> AgentEntry {
        let mut entry = AgentEntry {
            verdict: self.verdict(agent),
            ..agent.clone()
        };
        if !self.is_online {
            entry.doing = format!("was {}, {} ago", agent.verdict, self.silence(now));
            entry.causes.insert(
                0,
                self.offline_cause(&format!("; it was last {}", agent.verdict), now),
            );
        }
        entry
    }

    fn pause(&self, pause: &PauseEntry) -> PauseEntry {
        let why = match (self.is_online, self.summary.control) {
            _ if !pause.is_open() => None,
            (false, _) => Some("unanswerable: its host is offline"),
            (_, false) => Some("unanswerable: needs control = true"),
            _ => None,
        };
        why.map_or(pause.clone(), |why| PauseEntry {
            answerable: false,
            why: Some(why.into()),
            ..pause.clone()
        })
    }
}

fn calendar(hosts: &Hosts) -> Calendar {
    hosts
        .values()
        .next()
        .map(|host| host.summary.snapshot.calendar)
        .unwrap_or_default()
}

/// An offline host's "today" counts only while it still is today.
fn current(hosts: &Hosts, now: Time) -> impl Iterator<Item = &Snapshot> {
    let is_current = move |host: &&Host| {
        host.is_online
            || host
                .summary
                .snapshot
                .calendar
                .end_of_day(host.summary.snapshot.now)
                > now
    };
    hosts
        .values()
        .filter(is_current)
        .map(|host| &host.summary.snapshot)
}

fn spend_today(hosts: &Hosts, now: Time) -> Spend {
    totals(
        current(hosts, now)
            .flat_map(|it| &it.agents)
            .flat_map(|agent| &agent.spend_today)
            .map(|(unit, amount)| (unit, *amount)),
    )
}

/// What no agent's verdict would show.
fn absences(hosts: &Hosts, now: Time) -> impl Iterator<Item = String> {
    let unseen = hosts
        .iter()
        .filter(|(_, host)| !host.is_online && host.summary.snapshot.agents.is_empty());
    let nobody = hosts
        .is_empty()
        .then(|| "no host has joined; set [fleet] in each host's config".to_owned());
    unseen
        .map(move |(name, host)| {
            format!(
                "host {name} is offline; its last news is {} old",
                host.silence(now)
            )
        })
        .chain(nobody)
}

pub fn snapshot(hosts: &Hosts, now: Time) -> Snapshot {
    let mut all = Snapshot {
        now,
        calendar: calendar(hosts),
        ..Snapshot::default()
    };
    for host in hosts.values() {
        let Snapshot {
            agents,
            pauses,
            findings,
            budgets,
            metrics,
            runs,
            checks,
            warnings,
            ..
        } = host.summary.snapshot.clone();
        all.agents
            .extend(agents.iter().map(|agent| host.agent(agent, now)));
        all.pauses
            .extend(pauses.iter().map(|pause| host.pause(pause)));
        all.findings.extend(findings);
        all.budgets.extend(budgets);
        all.metrics.extend(metrics);
        all.runs.extend(runs);
        all.checks.extend(checks);
        all.warnings.extend(warnings);
    }
    all.warnings.extend(absences(hosts, now));
    all.pauses.sort_by_key(|pause| pause.opened_at);
    let entry = |(name, host): (&String, &Host)| HostEntry {
        name: name.clone(),
        online: host.is_online,
        control: host.summary.control,
        seen_at: host.seen_at,
    };
    let change_today = totals(
        current(hosts, now)
            .flat_map(|it| &it.metrics)
            .filter_map(|metric| Some((&metric.name, metric.today?))),
    );
    Snapshot {
        fleet: Some(FleetEntry {
            hosts: hosts.iter().map(entry).collect(),
            spend_today: spend_today(hosts, now),
            change_today,
        }),
        ..all
    }
}

pub fn report(hosts: &Hosts, mut reports: BTreeMap<String, Report>, now: Time) -> Report {
    let (since, until) = reports
        .values()
        .map(|it| (it.since, it.until))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or((now, now));
    let mut all = Report {
        since,
        until,
        calendar: calendar(hosts),
        flat_since: reports.values().filter_map(|it| it.flat_since).max(),
        ..Report::default()
    };
    for (name, host) in hosts {
        let Some(mut report) = reports.remove(name) else {
            all.causes.push(Diagnosis {
                agent: Some(name.as_str().into()),
                cause: host.offline_cause(", so its figures are not in this report", now),
            });
            continue;
        };
        rename::report(name, &mut report);
        macro_rules! append {
            ($($list:ident),+) => { $(all.$list.extend(report.$list);)+ };
        }
        append!(
            deltas, done, failed, spent, reported, waiting, pauses, causes, checks
        );
    }
    all.causes.sort_by_key(|diagnosis| diagnosis.cause.rank());
    all.flat_since
        .take_if(|_| all.deltas.iter().any(|delta| delta.change != Amount::ZERO));
    all.with_totals()
}

/// What has been fetched from hosts for the selected agent and pause.
#[derive(Default)]
pub struct Fetched {
    pub detail: Option<Detail>,
    pub card: Option<Card>,
}

pub fn view(hosts: &Hosts, query: &Query, fetched: &Fetched, now: Time) -> View {
    let mut view = View {
        serial: query.serial,
        now,
        calendar: calendar(hosts),
        spend_today: spend_today(hosts, now),
        ..View::default()
    };
    let mut agents: Vec<(&Host, &AgentEntry)> = hosts
        .values()
        .flat_map(|host| {
            host.summary
                .snapshot
                .agents
                .iter()
                .map(move |it| (host, it))
        })
        .collect();
    for (host, agent) in &agents {
        *view.verdicts.entry(host.verdict(agent)).or_default() += 1;
    }
    let rank = |(host, agent): &&(&Host, &AgentEntry)| {
        if host.is_online {
            agent.causes.first().map_or(Verdict::Done, Cause::rank)
        } else {
            Verdict::Offline
        }
    };
    let worst = agents
        .iter()
        .filter(|it| rank(it).is_fault())
        .min_by_key(rank)
        .map(|(host, agent)| host.agent(agent, now));
    view.worst = worst_cause(
        worst
            .iter()
            .map(|agent| (agent.name.as_str(), &agent.causes[..])),
    );
    view.warnings = absences(hosts, now)
        .chain(
            hosts
                .values()
                .flat_map(|host| host.summary.snapshot.warnings.clone()),
        )
        .take(8)
        .collect();
    agents.retain(|(host, agent)| {
        contains(&agent.name, &query.agent_filter)
            || host.verdict(agent).as_str() == query.agent_filter
    });
    view.agents = Window::around(
        &agents,
        &query.agent,
        query.reach,
        |(_, agent), id| agent.name == id,
        |(host, agent)| {
            let AgentEntry {
                name,
                verdict,
                doing,
                ..
            } = host.agent(agent, now);
            AgentLine {
                name,
                verdict,
                doing,
            }
        },
    );
    view.detail = agents.get(view.agents.selected).map(|(host, agent)| {
        let metrics = host
            .summary
            .snapshot
            .metrics
            .iter()
            .filter(|metric| metric.agent == agent.name);
        let last_known = || Detail {
            metrics: metrics
                .map(|it| Series {
                    metric: it.clone(),
                    days: Vec::new(),
                })
                .collect(),
            ..Detail::default()
        };
        Detail {
            agent: host.agent(agent, now),
            ..fetched
                .detail
                .clone()
                .filter(|it| it.agent.name == agent.name)
                .unwrap_or_else(last_known)
        }
    });
    add_pauses(hosts, query, fetched, &mut view);
    view
}

fn add_pauses(hosts: &Hosts, query: &Query, fetched: &Fetched, view: &mut View) {
    let all = hosts.values().flat_map(|host| {
        host.summary
            .snapshot
            .pauses
            .iter()
            .map(move |pause| (host, pause))
    });
    let (mut open, mut decided): (Vec<_>, Vec<_>) = all.partition(|(_, pause)| pause.is_open());
    open.sort_by_key(|(_, pause)| pause.opened_at);
    decided.sort_by_key(|(_, pause)| std::cmp::Reverse(pause.closed_at.unwrap_or(view.now)));
    let reach = if query.deep { query.reach } else { 3 };
    view.pauses = Window::around(
        &open,
        &query.pause,
        reach,
        |(_, pause), id| pause.id == id,
        |(_, pause)| PauseLine::from(*pause),
    );
    view.newest_pause = open.last().map(|(_, pause)| PauseLine::from(*pause));
    view.decided = decided
        .iter()
        .take(reach)
        .map(|(_, pause)| PauseLine::from(*pause))
        .collect();
    let wanted = open
        .iter()
        .chain(&decided)
        .find(|(_, pause)| Some(&pause.id) == query.pause.id.as_ref());
    view.card = wanted
        .or(open.get(view.pauses.selected))
        .map(|(host, pause)| {
            let is_held = host
                .summary
                .snapshot
                .agents
                .iter()
                .any(|agent| agent.name == pause.agent && agent.held);
            match fetched
                .card
                .as_ref()
                .filter(|card| card.pause.id == pause.id && card.pause.state == pause.state)
            {
                Some(card) => Card {
                    pause: host.pause(&card.pause),
                    lead_up: card.lead_up.clone(),
                    subject: card.subject.clone(),
                    is_held,
                },
                // Nothing is approved on its headline alone.
                None if host.summary.clipped.contains(&pause.id) => {
                    let unread = PauseEntry {
                        answerable: false,
                        why: Some("fetching the whole pause from its host".into()),
                        ..(*pause).clone()
                    };
                    Card {
                        pause: host.pause(&unread),
                        lead_up: Vec::new(),
                        subject: Subject::Unstated,
                        is_held,
                    }
                }
                None => Card {
                    pause: host.pause(pause),
                    lead_up: Vec::new(),
                    subject: Subject::Unstated,
                    is_held,
                },
            }
        });
}
