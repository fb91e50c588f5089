//! What a console knows of one host, and how far that can be trusted.

use super::rename;
use crate::api::{AgentEntry, HostEntry, PauseEntry, Snapshot};
use crate::fleet::wire::codec::Unreadable;
use crate::fleet::wire::message::HostSummary;
use crate::model::{Cause, CauseCode, Span, Time, Verdict, words};

/// A host is offline once it has missed three beats, and a second more.
const SILENT_AFTER: Span = Span::seconds(7);
/// Of the reason why a summary cannot be read, which may quote it, this many bytes are shown.
const REASON_BYTES: usize = 200;

/// Whether something that was heard changes what a console shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shown {
    Changed,
    Unchanged,
}

/// Whether a host's last summary still tells how it is.
#[derive(Debug, PartialEq)]
enum Presence {
    Online,
    Silent,
    /// Its latest summary cannot be read. Only a readable one ends this: a beat says that the host
    /// lives, and not how its agents are.
    Unreadable(Unreadable),
}

pub struct KnownHost {
    name: String,
    /// The last one that could be read, with its names as the fleet spells them.
    /// It is None only while the host is `Unreadable`.
    summary: Option<HostSummary>,
    /// When the summary was last known to hold. Without one, when the host was first heard.
    seen_at: Time,
    presence: Presence,
}

impl KnownHost {
    /// Returns a host that has just sent this summary, or has just answered for it.
    pub fn online(name: &str, mut summary: HostSummary, now: Time) -> Self {
        rename::summary(name, &mut summary);

        Self {
            name: name.to_owned(),
            summary: Some(summary),
            seen_at: now,
            presence: Presence::Online,
        }
    }

    /// Returns a host that left this summary with the server, and does not answer.
    pub fn silent(name: &str, summary: HostSummary) -> Self {
        let written_at = summary.snapshot.now;

        Self {
            presence: Presence::Silent,
            ..Self::online(name, summary, written_at)
        }
    }

    /// Returns a host of which no summary has been read.
    pub fn unreadable(name: &str, why: Unreadable, now: Time) -> Self {
        tracing::warn!(host = name, "a host's summary cannot be read");

        Self {
            name: name.to_owned(),
            summary: None,
            seen_at: now,
            presence: Presence::Unreadable(why),
        }
    }

    /// Notes that the summary which we have has been replaced by one that cannot be read.
    pub fn hear_unreadable(&mut self, why: Unreadable) {
        if !matches!(self.presence, Presence::Unreadable(_)) {
            tracing::warn!(host = self.name, "a host's summary cannot be read");
        }

        self.presence = Presence::Unreadable(why);
    }

    pub fn hear_beat(&mut self, now: Time) -> Shown {
        match self.presence {
            Presence::Online => {
                self.seen_at = now;
                Shown::Unchanged
            }
            Presence::Silent => {
                tracing::info!(host = self.name, "a host is online again");
                self.seen_at = now;
                self.presence = Presence::Online;
                Shown::Changed
            }
            Presence::Unreadable(_) => Shown::Unchanged,
        }
    }

    /// Takes a snapshot that the host has just given in reply, of which nothing was cut.
    pub fn hear_snapshot(&mut self, snapshot: Snapshot, now: Time) {
        let summary = HostSummary {
            control: self.takes_commands(),
            snapshot,
            clipped: Vec::new(),
        };

        *self = Self::online(&self.name, summary, now);
    }

    /// Takes the host for offline if it has been silent for too long.
    pub fn notice_silence(&mut self, now: Time) {
        if self.is_online() && now - self.seen_at >= SILENT_AFTER {
            tracing::info!(host = self.name, "a host has gone silent");
            self.presence = Presence::Silent;
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_online(&self) -> bool {
        self.presence == Presence::Online
    }

    fn takes_commands(&self) -> bool {
        self.summary.as_ref().is_some_and(|summary| summary.control)
    }

    /// Returns the host's own account of itself, however old.
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.summary.as_ref().map(|summary| &summary.snapshot)
    }

    /// Returns the snapshot if its "today" is today, which an offline host's is only until its day ends.
    pub fn snapshot_of_today(&self, now: Time) -> Option<&Snapshot> {
        let snapshot = self.snapshot()?;

        if self.is_online() || now < snapshot.calendar.end_of_day(snapshot.now) {
            Some(snapshot)
        } else {
            None
        }
    }

    /// Returns its agents as it last told of them. [`Self::agent_as_shown`] allows for its silence.
    pub fn agents(&self) -> &[AgentEntry] {
        self.snapshot().map_or(&[], |snapshot| &snapshot.agents)
    }

    /// Returns its pauses as it last told of them. [`Self::pause_as_shown`] says which can be answered.
    pub fn pauses(&self) -> &[PauseEntry] {
        self.snapshot().map_or(&[], |snapshot| &snapshot.pauses)
    }

    /// Whether the summary has only this pause's headline.
    pub fn has_clipped(&self, pause: &PauseEntry) -> bool {
        let is_listed = |summary: &HostSummary| summary.clipped.contains(&pause.id);

        self.summary.as_ref().is_some_and(is_listed)
    }

    pub fn entry(&self) -> HostEntry {
        HostEntry {
            name: self.name.clone(),
            online: self.is_online(),
            control: self.takes_commands(),
            seen_at: self.seen_at,
        }
    }

    /// Returns the verdict on one of its agents: the host's own only while it is online.
    pub fn verdict(&self, agent: &AgentEntry) -> Verdict {
        if self.is_online() {
            agent.verdict
        } else {
            Verdict::Offline
        }
    }

    /// Returns one of its agents, with its last state and that state's age if the host is not online.
    pub fn agent_as_shown(&self, agent: &AgentEntry, now: Time) -> AgentEntry {
        let mut shown = agent.clone();
        if self.is_online() {
            return shown;
        }

        let was = agent.verdict;
        let cause = self.absence_cause(&format!("; it was last {was}"), now);

        shown.verdict = Verdict::Offline;
        shown.doing = format!("was {was}, {} ago", self.age(now));
        shown.causes.insert(0, cause);

        shown
    }

    /// Returns one of its pauses, marked with the reason if the fleet cannot answer it.
    pub fn pause_as_shown(&self, pause: &PauseEntry) -> PauseEntry {
        let mut shown = pause.clone();

        if let Some(why) = self.why_unanswerable()
            && pause.is_open()
        {
            shown.answerable = false;
            shown.why = Some(format!("unanswerable: {why}"));
        }

        shown
    }

    fn why_unanswerable(&self) -> Option<&'static str> {
        match self.presence {
            Presence::Online if self.takes_commands() => None,
            Presence::Online => Some("needs control = true"),
            Presence::Silent => Some("its host is offline"),
            Presence::Unreadable(_) => Some("its host's summary cannot be read"),
        }
    }

    /// Returns the cause that stands in for news from this host. `consequence` ends its evidence.
    pub fn absence_cause(&self, consequence: &str, now: Time) -> Cause {
        let age = self.age(now);
        let cause = |evidence: String, remedy: &str| Cause {
            code: CauseCode::Unreachable,
            evidence,
            remedy: remedy.into(),
            verdict: Some(Verdict::Offline),
        };

        match self.presence {
            Presence::Online | Presence::Silent => cause(
                format!("Its host is silent, and its last news is {age} old{consequence}."),
                "Check that the host is up, and that its supervisor runs.",
            ),
            Presence::Unreadable(_) => cause(
                format!("Its host's summary cannot be read{consequence}."),
                "Run the same version of dogwatch here as on that host.",
            ),
        }
    }

    /// Returns what is wrong with the host, where no agent's verdict would say it.
    pub fn warning(&self, now: Time) -> Option<String> {
        let name = &self.name;

        match &self.presence {
            Presence::Silent if self.agents().is_empty() => {
                let age = self.age(now);
                Some(format!(
                    "host {name} is offline; its last news is {age} old"
                ))
            }
            Presence::Unreadable(why) => {
                let why = words::line(&why.to_string(), REASON_BYTES);
                Some(format!("the summary of host {name} cannot be read: {why}"))
            }
            Presence::Online | Presence::Silent => None,
        }
    }

    fn age(&self, now: Time) -> String {
        words::age(now - self.seen_at)
    }
}
