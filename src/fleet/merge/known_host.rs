//! What a console knows of one host, and how far that can be trusted.

use super::clock::{ClockOffset, ClockReading};
use super::rename;
use super::retime::Retime;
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
    /// The last one that could be read, with its names as the fleet spells them and its times by our clock.
    /// It is None until one has been.
    summary: Option<HostSummary>,
    /// When the summary was last known to hold. Without one, when the host was first heard.
    seen_at: Time,
    presence: Presence,
    clock: ClockOffset,
    /// Its news does not fit `clock`, which has to be read again.
    is_clock_in_doubt: bool,
}

impl KnownHost {
    /// Returns a host that has just answered for this summary, and whose clock seems right.
    pub fn online(name: &str, mut summary: HostSummary, now: Time) -> Self {
        rename::summary(name, &mut summary);

        Self {
            name: name.to_owned(),
            summary: Some(summary),
            seen_at: now,
            presence: Presence::Online,
            clock: ClockOffset::default(),
            is_clock_in_doubt: false,
        }
    }

    /// Returns a host that left this summary with the server at our `stored_at`, and does not answer.
    pub fn silent(name: &str, summary: HostSummary, stored_at: Time) -> Self {
        let clock = ClockOffset::of(summary.snapshot.now - stored_at);

        let mut host = Self::online(name, summary, stored_at);
        host.presence = Presence::Silent;
        host.set_clock(clock);

        host
    }

    /// Returns a host of which only a name is known, until something is heard of it.
    pub fn unheard(name: &str, now: Time) -> Self {
        Self {
            name: name.to_owned(),
            summary: None,
            seen_at: now,
            presence: Presence::Silent,
            clock: ClockOffset::default(),
            is_clock_in_doubt: false,
        }
    }

    /// Takes a summary that the host has just published.
    pub fn hear_summary(&mut self, summary: HostSummary, now: Time) {
        if !self.clock.explains(summary.snapshot.now, now) {
            self.is_clock_in_doubt = true;
        }

        self.keep(summary, now);
    }

    /// Notes that the host's latest summary cannot be read.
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
            unstored: self.is_unstored(),
        };

        self.keep(summary, now);
    }

    fn keep(&mut self, mut summary: HostSummary, now: Time) {
        rename::summary(&self.name, &mut summary);
        self.to_our_clock(&mut summary.snapshot);

        self.summary = Some(summary);
        self.seen_at = now;
        self.presence = Presence::Online;
    }

    pub fn hear_clock(&mut self, reading: ClockReading) {
        self.set_clock(self.clock.after(reading));
    }

    /// Allows for our own clock having been set forward by `jump`.
    pub fn follow_our_clock(&mut self, jump: Span) {
        self.seen_at.retime(jump);
        self.set_clock(ClockOffset::of(self.clock.ahead() - jump));
    }

    fn set_clock(&mut self, clock: ClockOffset) {
        if let Some(summary) = &mut self.summary {
            summary.snapshot.retime(self.clock.ahead() - clock.ahead());
        }

        self.clock = clock;
    }

    /// Returns whether its clock has to be read again, once for each summary that casts doubt on it.
    pub fn take_doubt_of_clock(&mut self) -> bool {
        std::mem::take(&mut self.is_clock_in_doubt)
    }

    /// Makes the times in something that the host has sent read by our clock.
    pub fn to_our_clock(&self, sent: &mut impl Retime) {
        sent.retime(-self.clock.ahead());
    }

    /// Makes the times in something that the host is to get read by its clock.
    pub fn to_its_clock(&self, ours: &mut impl Retime) {
        ours.retime(self.clock.ahead());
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

    fn is_unstored(&self) -> bool {
        let says_so = self
            .summary
            .as_ref()
            .is_some_and(|summary| summary.unstored);

        says_so || self.presence == Presence::Unreadable(Unreadable::NotStored)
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
            clock_offset_seconds: self.clock.ahead().num_seconds(),
            unstored: self.is_unstored(),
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
            Presence::Unreadable(Unreadable::NotStored) => cause(
                format!("The server has not stored its host's summary{consequence}."),
                "Make room in JetStream.",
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

    /// Says that its clock is off, if it is.
    pub fn clock_warning(&self) -> Option<String> {
        if !self.clock.is_off() {
            return None;
        }

        Some(format!(
            "the clock of host {} is {} this machine's; ages and times are corrected, \
             but not its \"today\" or its sentences, so set the clock that is wrong",
            self.name,
            self.clock.describe(),
        ))
    }

    fn age(&self, now: Time) -> String {
        words::age(now - self.seen_at)
    }
}
