//! What comes from the supervisor, and what the console asks of it.

use std::time::Duration;

use super::*;

const TOAST_TIME: Duration = Duration::from_secs(6);
const ZOOMED_TAIL_LINES: usize = 2_000;

impl Console {
    pub(super) fn update(&mut self, incoming: Incoming, now: Instant) {
        self.tick(now);
        match incoming {
            Incoming::Terminal(event) => self.input(event, now),
            Incoming::Reply(Reply::View(view)) => self.viewed(*view, now),
            Incoming::Reply(Reply::Tail(tail))
                if tail.query == self.stderr.asked && self.stderr.back == 0 =>
            {
                self.stderr.tail = tail
            }
            // An answer's progress is told by its pause.
            Incoming::Reply(Reply::Done(text)) if self.following.is_none() && !text.is_empty() => {
                self.say(Tone::Good, text, now)
            }
            Incoming::Reply(Reply::Refused(text) | Reply::BadConfig(text)) => {
                self.say(Tone::Bad, text.to_string().replace("\nhelp:", ";"), now)
            }
            Incoming::Reply(_) | Incoming::Resume => {}
            Incoming::Standing(standing) => {
                (self.standing, self.asked, self.stderr.asked) =
                    (standing, None, TailQuery::default())
            }
            Incoming::Suspend => self.outbox.push(Outgoing::Suspend),
            Incoming::Quit => self.outbox.push(Outgoing::Quit),
        }
        self.ask();
    }

    pub(super) fn tick(&mut self, now: Instant) {
        self.toast.take_if(|toast| toast.until <= now);
        if let Some(pending) = self.guard.take_due(now) {
            self.act(pending, now);
        }
        self.ask();
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.guard
            .deadline()
            .into_iter()
            .chain(self.toast.as_ref().map(|toast| toast.until))
            .min()
    }

    pub(super) fn say(&mut self, tone: Tone, text: impl Into<String>, now: Instant) {
        self.toast = Some(Toast {
            text: text.into(),
            tone,
            until: now + TOAST_TIME,
        });
    }

    fn viewed(&mut self, view: View, now: Instant) {
        if let Some(pause) = view
            .newest_pause
            .as_ref()
            .filter(|pause| Some(pause.opened_at) > self.newest_pause)
        {
            let is_news = self.view.now != Time::default() && view.replay.is_none();
            self.outbox.extend(is_news.then(|| {
                Outgoing::Alert(format!("{} is waiting: {}", pause.agent, pause.headline))
            }));
            self.newest_pause = Some(pause.opened_at);
        }
        for pause in view
            .decided
            .iter()
            .filter(|pause| pause.closed_at.is_some())
        {
            drop(self.drafts.remove(&pause.id));
        }
        self.view = view;
        if self.view.serial == self.query.serial {
            self.anchor_selections();
        }
        self.follow_fate(now);
    }

    /// Selections are held by id, so that rows that come and go never move them.
    fn anchor_selections(&mut self) {
        let (view, query) = (&self.view, &mut self.query);
        let hold = |anchor: &mut Anchor, index: usize, id: Option<&str>| {
            *anchor = Anchor {
                id: id.map(String::from),
                index,
            }
        };
        let awaits_agent = query.agent.id.is_some() && query.agent.id == self.options.agent;
        if !awaits_agent
            || view.agents.current().map(|agent| agent.name.as_str()) == query.agent.id.as_deref()
        {
            hold(
                &mut query.agent,
                view.agents.selected,
                view.agents.current().map(|agent| agent.name.as_str()),
            );
        }
        if let Some(findings) = view
            .detail
            .as_ref()
            .map(|detail| &detail.findings)
            .filter(|_| query.finding.id.is_some())
        {
            hold(
                &mut query.finding,
                findings.selected,
                findings.current().map(|finding| finding.id.as_str()),
            );
        }
        let is_editing =
            matches!(&self.overlay, Some(Overlay::Editor(editor)) if editor.is_for_pause());
        let closed = view
            .card
            .as_ref()
            .map(|card| &card.pause)
            .filter(|pause| !pause.is_open());
        if let Some(pause) = closed.filter(|pause| {
            self.following
                .as_ref()
                .is_none_or(|(id, _)| *id != pause.id)
        }) {
            self.following = Some((pause.id.clone(), String::new()));
        }
        if !is_editing {
            hold(
                &mut query.pause,
                view.pauses.selected,
                view.pauses.current().map(|pause| pause.id.as_str()),
            );
        }
    }

    /// "Answered", then "delivered"; or how else the pause on the card ended.
    fn follow_fate(&mut self, now: Instant) {
        let Some((id, told)) = &mut self.following else {
            return;
        };
        let Some(pause) = self
            .view
            .decided
            .iter()
            .find(|pause| pause.id == *id && pause.fate != *told)
        else {
            return;
        };
        told.clone_from(&pause.fate);
        let (tone, fate) = match pause.fate.strip_suffix("delivered") {
            Some(decided) => (Tone::Good, format!("{decided}answered → delivered")),
            None => (Tone::Ask, pause.fate.clone()),
        };
        let text = format!("pause {id} of {}: {fate}", pause.agent);
        self.following.take_if(|_| pause.closed_at.is_some());
        self.say(tone, text, now);
    }

    /// Sends the queries, if what is wanted has changed.
    pub(super) fn ask(&mut self) {
        if self.standing == Standing::Connecting {
            return;
        }
        (self.query.reach, self.query.deep) = (
            usize::from(if self.zoomed {
                self.height
            } else {
                self.height / 2 + 2
            }),
            self.zoomed,
        );
        if self.asked.as_ref() != Some(&self.query) {
            self.query.serial += 1;
            self.asked = Some(self.query.clone());
            self.outbox
                .push(Outgoing::Request(Request::FollowView(self.query.clone())));
        }
        let Some(agent) = self.addressee().or_else(|| self.query.agent.id.clone()) else {
            return;
        };
        if agent != *self.stderr.asked.agent && !self.stderr.asked.agent.is_empty() {
            (self.stderr.tail, self.stderr.back, self.stderr.run) = Default::default();
        }
        let looks_back = self.focus == Pane::Stderr || !self.stderr.search.is_empty();
        let lines = if looks_back {
            ZOOMED_TAIL_LINES
        } else {
            usize::from(self.height / 2)
        };
        let wanted = TailQuery {
            agent: agent.into(),
            run: self.chosen_run(),
            lines,
            after: None,
        };
        // While it is scrolled back the tail stands still, and is asked for again when it follows.
        let wanted = if self.stderr.back > 0 {
            TailQuery { lines: 0, ..wanted }
        } else {
            wanted
        };
        if wanted != self.stderr.asked {
            self.stderr.asked = wanted.clone();
            self.outbox
                .push(Outgoing::Request(Request::FollowTail(wanted)));
        }
    }

    fn chosen_run(&self) -> Option<RunId> {
        match (self.zoomed, self.focus) {
            (true, Pane::Runs) => self
                .view
                .detail
                .as_ref()?
                .runs
                .get(self.cursor)
                .map(|run| run.id),
            (true, Pane::Findings) => self.attempts().next().map(|run| run.id),
            (true, Pane::Pause) => None,
            _ => self.stderr.run,
        }
    }

    pub(super) fn finding(&self) -> Option<&FindingEntry> {
        self.view.detail.as_ref()?.findings.current()
    }

    /// The selected finding's runs, from the chosen one back.
    pub(super) fn attempts(&self) -> impl Iterator<Item = &RunEntry> {
        let runs = self.view.detail.iter().flat_map(|detail| &detail.runs);
        runs.filter(|run| {
            run.finding.is_some()
                && run.finding.as_deref() == self.finding().map(|finding| finding.id.as_str())
        })
        .skip(self.cursor)
    }
}
