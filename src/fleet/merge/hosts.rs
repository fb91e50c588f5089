//! Every host that a console has heard of.

use std::collections::BTreeMap;

use super::known_host::{KnownHost, Shown};
use crate::api::Snapshot;
use crate::fleet::names::FleetName;
use crate::fleet::wire::codec::{self, Received};
use crate::model::{Amount, Calendar, Spend, SpendMarks, Time, totals};

const NO_HOSTS: &str = "no host has joined; set [fleet] in each host's config";

/// The hosts, in the order of their names. None is ever dropped: one that has gone is offline.
#[derive(Default)]
pub struct Hosts {
    by_name: BTreeMap<String, KnownHost>,
}

impl Hosts {
    pub fn insert(&mut self, host: KnownHost) {
        self.by_name.insert(host.name().to_owned(), host);
    }

    /// Takes a message from a host's summary subject, whether or not it can be read.
    pub fn hear_summary(&mut self, name: &str, message: Received<'_>, now: Time) {
        match codec::decode_summary(name, message) {
            Ok(summary) => self.insert(KnownHost::online(name, summary, now)),
            Err(why) => match self.by_name.get_mut(name) {
                Some(host) => host.hear_unreadable(why),
                None => self.insert(KnownHost::unreadable(name, why, now)),
            },
        }
    }

    /// Takes a sign of life. That of an unknown host means nothing until its summary comes.
    pub fn hear_beat(&mut self, name: &str, now: Time) -> Shown {
        match self.by_name.get_mut(name) {
            Some(host) => host.hear_beat(now),
            None => Shown::Unchanged,
        }
    }

    /// Takes a snapshot that a host has given in reply.
    pub fn hear_snapshot(&mut self, name: &str, snapshot: Snapshot, now: Time) {
        if let Some(host) = self.by_name.get_mut(name) {
            host.hear_snapshot(snapshot, now);
        }
    }

    /// Takes the hosts that have been silent for too long for offline.
    pub fn notice_silence(&mut self, now: Time) {
        for host in self.by_name.values_mut() {
            host.notice_silence(now);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &KnownHost> {
        self.by_name.values()
    }

    pub fn online_names(&self) -> impl Iterator<Item = &str> {
        let online = self.iter().filter(|host| host.is_online());

        online.map(KnownHost::name)
    }

    /// Whether the host of this agent or pause is online.
    pub fn can_reach(&self, fleet_name: &str) -> bool {
        let Ok(name) = FleetName::parse(fleet_name) else {
            return false;
        };

        self.by_name
            .get(name.host)
            .is_some_and(KnownHost::is_online)
    }

    /// Returns the first host's calendar, by which the whole fleet's times are shown.
    pub fn calendar(&self) -> Calendar {
        let first = self.iter().find_map(KnownHost::snapshot);

        first.map(|snapshot| snapshot.calendar).unwrap_or_default()
    }

    pub fn spend_today(&self, now: Time) -> Spend {
        let amounts = self
            .snapshots_of_today(now)
            .flat_map(|snapshot| &snapshot.agents)
            .flat_map(|agent| &agent.spend_today)
            .map(|(unit, amount)| (unit, *amount));

        totals(amounts)
    }

    pub fn spend_marks_today(&self, now: Time) -> SpendMarks {
        self.snapshots_of_today(now)
            .flat_map(|snapshot| &snapshot.agents)
            .map(|agent| agent.spend_marks)
            .sum()
    }

    /// Returns today's change in the metrics of each name.
    pub fn change_today(&self, now: Time) -> BTreeMap<String, Amount> {
        let changes = self
            .snapshots_of_today(now)
            .flat_map(|snapshot| &snapshot.metrics)
            .filter_map(|metric| Some((&metric.name, metric.today?)));

        totals(changes)
    }

    /// Returns the warnings about hosts: what no agent's verdict would show.
    pub fn warnings(&self, now: Time) -> Vec<String> {
        if self.by_name.is_empty() {
            return vec![NO_HOSTS.to_owned()];
        }

        self.iter().filter_map(|host| host.warning(now)).collect()
    }

    fn snapshots_of_today(&self, now: Time) -> impl Iterator<Item = &Snapshot> {
        self.iter()
            .filter_map(move |host| host.snapshot_of_today(now))
    }
}
