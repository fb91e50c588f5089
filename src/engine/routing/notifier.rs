//! Finds out what the changes that wait for `[notify]` have come to, and sends the next.

use crate::config::Config;
use crate::engine::causes::Verdicts;
use crate::engine::checks::Checks;
use crate::engine::duty::Duty;
use crate::engine::effect::News;
use crate::engine::notices::{self, Notices};
use crate::engine::outbox::{Change, Outbox};
use crate::engine::pauses::Pauses;
use crate::engine::processes::Processes;
use crate::engine::roster::Roster;
use crate::model::{AgentName, PauseState, Verdict};

/// The owners that a notice is about, and those that send it.
pub struct Notifier<'a> {
    pub config: &'a Config,
    pub duty: Duty,
    pub notices: &'a mut Notices,
    pub processes: &'a mut Processes,
    pub roster: &'a mut Roster,
    pub checks: &'a Checks,
    pub pauses: &'a Pauses,
    pub verdicts: &'a Verdicts,
    pub out: &'a mut Outbox,
}

impl Notifier<'_> {
    pub fn send_next(&mut self) {
        let changes = self.out.drain_announcements();

        let task = match &self.config.notify {
            Some(task) if self.duty.acts() => task,
            Some(_) | None => return self.notices.clear(),
        };

        for change in changes {
            self.notices.add(change);
        }

        let as_news = |change| match change {
            Change::PauseOpened(id) => {
                let open = self
                    .pauses
                    .get(id)
                    .filter(|it| it.state == PauseState::Open);
                open.map(|pause| News::Pause(pause.id))
            }
            Change::Check(name) => Some(News::Check(self.checks.get(&name)?.name.clone())),
            Change::Verdict(name) => verdict_news(name, self.roster, self.verdicts),
        };

        if let Some(notice) = self.notices.send_next(as_news, self.out.now()) {
            self.processes
                .start_notifier(task.clone(), notice, self.out);
        }
    }
}

/// The agent's verdict, if that is news. Either way it counts as told.
fn verdict_news(name: AgentName, roster: &mut Roster, verdicts: &Verdicts) -> Option<News> {
    let agent = roster.edit_quietly(&name)?;
    let judgement = verdicts.of(&name);
    let verdict = judgement.verdict;
    let told = agent.notified();

    // Its result is in, and what its process and its files say of that is still to come.
    if verdict == Verdict::Done && agent.job().is_in_hand() && agent.runs_once() {
        return None;
    }

    // A pause or a hold only hides what was told of, which is then not told of again. A pause has
    // its own notice.
    if verdict == Verdict::Held || judgement.is_waiting_on_a_pause() {
        return None;
    }
    agent.set_notified(verdict);

    if notices::is_worth_telling(told, verdict) {
        Some(News::Verdict {
            agent: name,
            verdict,
            causes: judgement.causes.clone(),
        })
    } else {
        None
    }
}
