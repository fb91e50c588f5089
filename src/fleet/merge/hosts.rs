//! Every host that a console has heard of.

use std::collections::BTreeMap;

use super::clock::ClockReading;
use super::known_host::{KnownHost, Shown};
use crate::api::Snapshot;
use crate::fleet::names::FleetName;
use crate::fleet::wire::codec::{self, Received, Unreadable};
use crate::model::{Amount, Calendar, Span, Spend, SpendMarks, Time, totals};

const NO_HOSTS: &str = "no host has joined; set [fleet] in each host's config";

/// The hosts, in the order of their names. None is ever dropped: one that has gone is offline.
#[derive(Default)]
pub struct Hosts {
    by_name: BTreeMap<String, KnownHost>,
    /// What the server's permissions keep from this console.
    denial: Option<String>,
}

impl Hosts {
    pub fn insert(&mut self, host: KnownHost) {
        self.by_name.insert(host.name().to_owned(), host);
    }

    /// Takes a message from a host's summary subject, whether or not it can be read.
    pub fn hear_summary(&mut self, name: &str, message: Received<'_>, now: Time) {
        match codec::decode_summary(name, message) {
            Ok(summary) => self.known(name, now).hear_summary(summary, now),
            Err(why) => self.hear_unreadable(name, why, now),
        }
    }

    pub fn hear_unreadable(&mut self, name: &str, why: Unreadable, now: Time) {
        self.known(name, now).hear_unreadable(why);
    }

    /// Takes a sign of life. That of an unknown host shows that the server lacks its summary.
    pub fn hear_beat(&mut self, name: &str, now: Time) -> Shown {
        if let Some(host) = self.by_name.get_mut(name) {
            return host.hear_beat(now);
        }

        self.hear_unreadable(name, Unreadable::NotStored, now);

        Shown::Changed
    }

    fn known(&mut self, name: &str, now: Time) -> &mut KnownHost {
        let entry = self.by_name.entry(name.to_owned());

        entry.or_insert_with(|| KnownHost::unheard(name, now))
    }

    /// Takes a snapshot that a host has given in reply.
    pub fn hear_snapshot(&mut self, name: &str, snapshot: Snapshot, now: Time) {
        if let Some(host) = self.by_name.get_mut(name) {
            host.hear_snapshot(snapshot, now);
        }
    }

    pub fn hear_clock(&mut self, name: &str, reading: ClockReading) {
        if let Some(host) = self.by_name.get_mut(name) {
            host.hear_clock(reading);
        }
    }

    /// Allows for our own clock having been set forward by `jump`.
    pub fn follow_our_clock(&mut self, jump: Span) {
        for host in self.by_name.values_mut() {
            host.follow_our_clock(jump);
        }
    }

    /// Returns the hosts on whose clocks doubt has been cast since the last call.
    pub fn take_doubted_clocks(&mut self) -> Vec<String> {
        let mut doubted = Vec::new();

        for (name, host) in &mut self.by_name {
            if host.take_doubt_of_clock() {
                doubted.push(name.clone());
            }
        }

        doubted
    }

    pub fn set_denial(&mut self, denial: Option<String>) {
        self.denial = denial;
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

    pub fn online(&self) -> impl Iterator<Item = &KnownHost> {
        self.iter().filter(|host| host.is_online())
    }

    /// Returns the host of this agent or pause.
    pub fn owner_of(&self, fleet_name: &str) -> Option<&KnownHost> {
        let name = FleetName::parse(fleet_name).ok()?;

        self.by_name.get(name.host)
    }

    /// Whether the host of this agent or pause is online.
    pub fn can_reach(&self, fleet_name: &str) -> bool {
        self.owner_of(fleet_name).is_some_and(KnownHost::is_online)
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
        let mut warnings = Vec::from_iter(self.denial.clone());
        if self.by_name.is_empty() {
            warnings.push(NO_HOSTS.to_owned());
        }

        warnings.extend(self.iter().filter_map(|host| host.warning(now)));
        warnings.extend(self.iter().filter_map(KnownHost::clock_warning));

        warnings
    }

    fn snapshots_of_today(&self, now: Time) -> impl Iterator<Item = &Snapshot> {
        self.iter()
            .filter_map(move |host| host.snapshot_of_today(now))
    }
}
