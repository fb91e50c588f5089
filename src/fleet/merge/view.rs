//! The whole fleet as a source of facts for a console's view.

use std::cmp::Reverse;

use super::agent_line;
use super::hosts::Hosts;
use super::known_host::KnownHost;
use crate::api::{
    AgentEntry, AgentLine, Card, Detail, PauseEntry, PauseLine, Query, Series, Subject, View,
};
use crate::model::{AgentName, Cause, Diagnosis, Time, Verdict};
use crate::present::{Facts, Header, Listed, build_view, entries};

/// Every host may have warnings, and a screen has room for a few.
const MOST_WARNINGS: usize = 8;

/// What has last been fetched from hosts, beyond their summaries. It may be of an earlier selection.
#[derive(Default)]
pub struct Fetched {
    pub detail: Option<Detail>,
    pub card: Option<Card>,
}

/// Returns what a console with this query shows of the fleet.
pub fn view(hosts: &Hosts, query: &Query, fetched: &Fetched, now: Time) -> View {
    let mut facts = FleetFacts {
        hosts,
        fetched,
        now,
    };

    build_view(&mut facts, query)
}

/// An agent as its host last told of it.
struct HostedAgent<'a> {
    host: &'a KnownHost,
    entry: &'a AgentEntry,
}

impl HostedAgent<'_> {
    /// Returns how bad its worst cause is, if that is a fault.
    fn fault(&self) -> Option<Verdict> {
        if !self.host.is_online() {
            return Some(Verdict::Offline);
        }

        let worst = self.entry.causes.first().map(Cause::rank);

        worst.filter(|verdict| verdict.is_fault())
    }

    fn as_shown(&self, now: Time) -> AgentEntry {
        self.host.agent_as_shown(self.entry, now)
    }

    /// Returns as much detail as the summary has: the metrics, without their days.
    fn detail_from_summary(&self) -> Detail {
        let metrics = self
            .host
            .snapshot()
            .into_iter()
            .flat_map(|own| &own.metrics);
        let series = metrics
            .filter(|metric| metric.agent == self.entry.name)
            .map(|metric| Series {
                metric: metric.clone(),
                days: Vec::new(),
            });

        Detail {
            metrics: series.collect(),
            ..Detail::default()
        }
    }
}

/// A pause as its host last told of it.
struct HostedPause<'a> {
    host: &'a KnownHost,
    entry: &'a PauseEntry,
}

impl HostedPause<'_> {
    fn is_agent_held(&self) -> bool {
        let mut agents = self.host.agents().iter();

        agents.any(|agent| agent.name == self.entry.agent && agent.held)
    }

    /// Returns as much of a card as the summary has.
    fn card_from_summary(&self) -> Card {
        let mut pause = self.entry.clone();

        // Nothing is approved on its headline alone.
        if self.host.has_clipped(&pause) {
            pause.answerable = false;
            pause.why = Some("fetching the whole pause from its host".into());
        }

        Card {
            pause,
            lead_up: Vec::new(),
            is_held: self.is_agent_held(),
            subject: Subject::Unstated,
        }
    }
}

struct FleetFacts<'a> {
    hosts: &'a Hosts,
    fetched: &'a Fetched,
    now: Time,
}

impl<'a> FleetFacts<'a> {
    fn all_agents(&self) -> impl Iterator<Item = HostedAgent<'a>> {
        self.hosts.iter().flat_map(|host| {
            let entries = host.agents().iter();
            entries.map(move |entry| HostedAgent { host, entry })
        })
    }

    fn all_pauses(&self) -> impl Iterator<Item = HostedPause<'a>> {
        self.hosts.iter().flat_map(|host| {
            let entries = host.pauses().iter();
            entries.map(move |entry| HostedPause { host, entry })
        })
    }

    /// Returns the worst fault of any agent. Of equal ones, it is the first in the list.
    fn worst_fault(&self) -> Option<Diagnosis> {
        let faulty = self.all_agents().filter(|agent| agent.fault().is_some());
        let worst = faulty.min_by_key(HostedAgent::fault)?.as_shown(self.now);

        Some(Diagnosis {
            cause: worst.causes.into_iter().next()?,
            agent: Some(worst.name),
        })
    }

    /// Returns the first few warnings: those about hosts, and then the hosts' own.
    fn warnings(&self) -> Vec<String> {
        let snapshots = self.hosts.iter().filter_map(KnownHost::snapshot);
        let from_hosts = snapshots.flat_map(|snapshot| &snapshot.warnings).cloned();
        let about_hosts = self.hosts.warnings(self.now).into_iter();

        about_hosts.chain(from_hosts).take(MOST_WARNINGS).collect()
    }
}

impl<'a> Facts for FleetFacts<'a> {
    type Agent = HostedAgent<'a>;
    type Pause = HostedPause<'a>;

    fn header(&self) -> Header {
        Header {
            is_discovering: false,
            now: self.now,
            calendar: self.hosts.calendar(),
            spend_today: self.hosts.spend_today(self.now),
            spend_marks: self.hosts.spend_marks_today(self.now),
            worst: self.worst_fault(),
            warnings: self.warnings(),
        }
    }

    fn agents(&self) -> Vec<Listed<Self::Agent>> {
        let listed = |agent: HostedAgent<'a>| Listed {
            name: agent.entry.name.clone(),
            verdict: agent.host.verdict(agent.entry),
            turn_since: agent_line::turn_since(agent.host, agent.entry),
            agent,
        };

        self.all_agents().map(listed).collect()
    }

    fn agent_line(&self, agent: &Self::Agent) -> AgentLine {
        agent_line::of(agent.host, agent.entry, self.now)
    }

    fn last_message(&self, agent: &Self::Agent) -> Option<String> {
        agent.entry.last_message.clone()
    }

    fn detail(&mut self, agent: &Self::Agent, _query: &Query) -> Detail {
        let detail = match &self.fetched.detail {
            Some(fetched) if fetched.agent.name == agent.entry.name => fetched.clone(),
            Some(_) | None => agent.detail_from_summary(),
        };

        // From the summary in either case, so that it agrees with the list.
        Detail {
            agent: agent.as_shown(self.now),
            ..detail
        }
    }

    fn open_pauses(&self) -> Vec<Self::Pause> {
        let mut open: Vec<_> = self
            .all_pauses()
            .filter(|pause| pause.entry.is_open())
            .collect();
        open.sort_by_key(|pause| pause.entry.opened_at);

        open
    }

    fn decided_pauses(&self) -> Vec<Self::Pause> {
        let mut decided: Vec<_> = self
            .all_pauses()
            .filter(|pause| !pause.entry.is_open())
            .collect();
        decided.sort_by_key(|pause| Reverse(pause.entry.closed_at.unwrap_or(self.now)));

        decided
    }

    fn has_id(&self, pause: &Self::Pause, id: &str) -> bool {
        pause.entry.id == id
    }

    fn agent_of<'p>(&self, pause: &'p Self::Pause) -> &'p AgentName {
        &pause.entry.agent
    }

    fn pause_line(&self, pause: &Self::Pause) -> PauseLine {
        entries::pause_line(pause.entry)
    }

    fn card(&self, pause: &Self::Pause, _query: &Query) -> Card {
        let is_current =
            |card: &Card| card.pause.id == pause.entry.id && card.pause.state == pause.entry.state;

        let card = match &self.fetched.card {
            Some(fetched) if is_current(fetched) => fetched.clone(),
            Some(_) | None => pause.card_from_summary(),
        };

        Card {
            pause: pause.host.pause_as_shown(&card.pause),
            is_held: pause.is_agent_held(),
            ..card
        }
    }
}
