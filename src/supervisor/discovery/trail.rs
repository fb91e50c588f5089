//! The scout's dealings with one session: from its offer to the desk, through each reading, to its end.

use super::reports::{ScoutLine, ScoutSubject, SessionUpdate};
use crate::config::Prices;
use crate::model::{Calendar, FoundSession, Liveness, Span, Time};
use crate::os;
use crate::probe::{FollowedSession, SeenSession, SessionCatalog};
use crate::protocol::Out;
use crate::supervisor::batch;

/// One of our own agents' sessions is offered again, if it has changed, no more often than this.
const OFFER_EVERY: Span = Span::seconds(5);

/// A program rewrites its list of processes in place, so a session may be missing from it for a moment.
const MISSING_FOR_GOOD: Span = Span::seconds(1);

/// What a reading needs besides the session.
pub struct ScoutTools<'a> {
    pub catalog: &'a mut SessionCatalog,
    pub line: &'a ScoutLine,
    pub prices: &'a Prices,
    pub calendar: Calendar,
    pub now: Time,
}

pub struct Trail {
    seen: SeenSession,
    /// It has gone missing, and is over at this time unless it is seen again.
    ends_at: Option<Time>,
    stage: TrailStage,
}

enum TrailStage {
    /// It is to be offered to the desk, from this time on.
    Due(Time),
    /// It was one of our own agents' at this time, and has not changed since.
    Ours(Time),
    Followed {
        session: Box<FollowedSession>,
        /// What its row last showed, if it has had one.
        shown: Option<Box<FoundSession>>,
    },
}

impl Trail {
    pub fn new(seen: SeenSession, now: Time) -> Self {
        Self {
            seen,
            ends_at: None,
            stage: TrailStage::Due(now),
        }
    }

    /// Takes note that it is not among the sessions that are going on, whose processes are `others`.
    pub fn miss(&mut self, others: &[u32], now: Time) {
        let pid = self.seen.liveness.pid();
        let may_be_rewriting = pid.is_some_and(|pid| os::is_alive(pid) && !others.contains(&pid));

        if may_be_rewriting {
            self.ends_at.get_or_insert(now + MISSING_FOR_GOOD);
        } else {
            self.ends_at = Some(now);
        }
    }

    /// Takes in how it stands now.
    pub fn see(&mut self, seen: SeenSession) {
        if let TrailStage::Ours(at) = self.stage
            && seen != self.seen
        {
            self.stage = TrailStage::Due(at + OFFER_EVERY);
        }

        self.seen = seen;
        self.ends_at = None;
    }

    pub fn is_listed(&self) -> bool {
        matches!(self.stage, TrailStage::Followed { shown: Some(_), .. })
    }

    pub fn has_process(&self) -> bool {
        self.seen.liveness != Liveness::LastWritten
    }

    pub fn has_ended(&self, now: Time) -> bool {
        self.ends_at.is_some_and(|at| at <= now)
    }

    /// When it needs another look though nothing changes.
    pub fn deadline(&self) -> Option<Time> {
        if self.ends_at.is_some() {
            return self.ends_at;
        }

        let next_step = match &self.stage {
            TrailStage::Due(at) => Some(*at),
            TrailStage::Ours(_) => None,
            TrailStage::Followed { session, .. } => session.deadline(&self.seen.liveness),
        };

        [next_step, self.seen.ends_at()].into_iter().flatten().min()
    }

    /// Offers it if that is due, and reports what is new in it.
    pub fn carry_on(&mut self, tools: &mut ScoutTools<'_>) {
        if matches!(self.stage, TrailStage::Due(at) if at <= tools.now) {
            self.stage = self.offer(tools);
        }

        let TrailStage::Followed { session, shown } = &mut self.stage else {
            return;
        };

        let news = session.read(&self.seen, tools.catalog, tools.now);
        let mut found = FoundSession {
            program: tools.catalog.folders().store.protocol(),
            id: self.seen.id.clone(),
            identity: session.identity(),
            liveness: self.seen.liveness.clone(),
        };
        found.identity.cwd = found.identity.cwd.or_else(|| self.seen.cwd.clone());

        let is_worth_a_row = found.liveness != Liveness::LastWritten || session.has_own_work();
        let is_news =
            !news.events.is_empty() || !news.skipped.is_empty() || shown.as_deref() != Some(&found);
        if !is_worth_a_row || !is_news {
            return;
        }

        let masker = tools.line.hub().secrets().masker();
        let update = SessionUpdate {
            found: found.clone(),
            batch: batch::take_batch(&mut Out::holding(news.events, news.skipped), &masker),
            positions: session.positions(),
        };

        match tools
            .line
            .ask(|it| ScoutSubject::Read(Box::new(update), it))
        {
            Some(true) => *shown = Some(Box::new(found)),
            Some(false) | None => self.stage = TrailStage::Ours(tools.now),
        }
    }

    fn offer(&self, tools: &ScoutTools<'_>) -> TrailStage {
        let offer = |reply| ScoutSubject::Offer {
            session: self.seen.id.clone(),
            liveness: self.seen.liveness.clone(),
            reply,
        };

        let Some(resumption) = tools.line.ask(offer).flatten() else {
            return TrailStage::Ours(tools.now);
        };
        let session = FollowedSession::new(resumption, tools.prices.clone(), tools.calendar);

        TrailStage::Followed {
            session: Box::new(session),
            shown: None,
        }
    }
}
