//! Finds out what the changes that wait for `[notify]` have come to, and sends the next.

use super::session_life;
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
use crate::engine::runs::Runs;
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
    pub runs: &'a Runs,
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
            Change::Limit(name) => limit_news(name, self.verdicts),
            Change::YourTurn(name) => {
                let agent = self.roster.get(&name)?;

                if session_life::is_your_turn(agent, self.runs, self.processes) {
                    Some(News::YourTurn(name))
                } else {
                    None
                }
            }
        };

        if let Some(notice) = self.notices.send_next(as_news, self.out.now()) {
            self.processes
                .start_notifier(task.clone(), notice, self.out);
        }
    }
}

/// The agent's verdict, if a limit still holds it back.
fn limit_news(name: AgentName, verdicts: &Verdicts) -> Option<News> {
    let judgement = verdicts.of(&name);
    if judgement.verdict != Verdict::Throttled {
        return None;
    }

    Some(News::Verdict {
        agent: name,
        verdict: judgement.verdict,
        causes: judgement.causes.clone(),
    })
}

/// The agent's verdict, if that is news. Either way it counts as told.
fn verdict_news(name: AgentName, roster: &mut Roster, verdicts: &Verdicts) -> Option<News> {
    let agent = roster.edit_quietly(&name)?;
    let judgement = verdicts.of(&name);
    let verdict = judgement.verdict;
    let told = agent.notified_mut().verdict();

    // Its result is in, and what its process and its files say of that is still to come.
    if verdict == Verdict::Done && agent.job().is_in_hand() && agent.runs_once() {
        return None;
    }

    // A pause or a hold only hides what was told of, which is then not told of again. A pause has
    // its own notice.
    if verdict == Verdict::Held || judgement.is_waiting_on_a_pause() {
        return None;
    }
    agent.notified_mut().set_verdict(verdict);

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
