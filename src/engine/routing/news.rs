//! Finds out what a matter that waits for `[notify]` has come to.

use super::session_life;
use crate::engine::causes::{Judgement, Verdicts};
use crate::engine::checks::Checks;
use crate::engine::notices::News;
use crate::engine::pauses::Pauses;
use crate::engine::processes::Processes;
use crate::engine::roster::Roster;
use crate::engine::runs::Runs;
use crate::model::{AgentName, CauseCode, Gate, Matter, PauseId, PauseState, Route, Time, Verdict};

/// The owners that a notice is about.
pub struct NewsSources<'a> {
    pub roster: &'a mut Roster,
    pub checks: &'a mut Checks,
    pub pauses: &'a Pauses,
    pub runs: &'a Runs,
    pub verdicts: &'a Verdicts,
}

impl NewsSources<'_> {
    pub fn is_open(&self, pause: PauseId) -> bool {
        let pause = self.pauses.get(pause);

        pause.is_some_and(|it| it.state == PauseState::Open)
    }

    /// What there is to tell of a matter, or `None` if it is closed.
    pub fn news_of(&mut self, matter: &Matter, processes: &Processes, now: Time) -> Option<News> {
        match matter {
            Matter::Pause(id) if self.is_open(*id) => Some(News::Pause(*id)),
            Matter::Check(name) => self.check_news(name),
            Matter::Verdict(name) => self.verdict_news(name, now),
            Matter::Limit(name) => self.limit_news(name),
            Matter::YourTurn(name) => {
                let agent = self.roster.get(name)?;

                if session_life::is_your_turn(agent, self.runs, processes) {
                    Some(News::YourTurn(name.clone()))
                } else {
                    None
                }
            }
            Matter::Pause(_) | Matter::Withdrawal(_) | Matter::Report(_) => None,
        }
    }

    /// Records that the notice of a verdict or a check has arrived.
    pub fn record_told(&mut self, news: &News) {
        match news {
            News::Verdict {
                agent,
                verdict,
                causes,
                ..
            } => {
                if let Some(agent) = self.roster.edit_quietly(agent) {
                    agent.notified_mut().record_told(*verdict, causes);
                }
            }
            News::Check(check) => self.checks.record_told(check),
            News::Pause(_) | News::YourTurn(_) => {}
        }
    }

    /// How a check stands, unless it has recovered from a failure that was never told of.
    fn check_news(&self, name: &str) -> Option<News> {
        let check = self.checks.get(name)?;

        if check.ok == Some(false) || check.told_failing {
            Some(News::Check(check.clone()))
        } else {
            None
        }
    }

    /// The agent's verdict, if a limit still holds it back.
    fn limit_news(&self, name: &AgentName) -> Option<News> {
        let judgement = self.verdicts.of(name);
        if judgement.verdict != Verdict::Throttled {
            return None;
        }

        Some(news_of_judgement(name, judgement, Vec::new()))
    }

    /// The agent's verdict, if that or one of its causes is news. If not, it counts as told.
    fn verdict_news(&mut self, name: &AgentName, now: Time) -> Option<News> {
        let agent = self.roster.edit_quietly(name)?;
        let judgement = self.verdicts.of(name);
        let verdict = judgement.verdict;

        // Its result is in, and what its process and its files say of that is still to come.
        if verdict == Verdict::Done && agent.job().is_in_hand() && agent.runs_once() {
            return None;
        }

        // A hold only hides what was told of, which is then not told of again.
        if verdict == Verdict::Held {
            return None;
        }

        if judgement.is_waiting_on_a_pause() {
            return self.news_behind_a_pause(name, now);
        }

        let notified = agent.notified_mut();
        let new_causes = notified.review_causes(verdict, &judgement.causes, now);

        if new_causes.is_empty() && !notified.is_worth_telling(verdict) {
            notified.record_told(verdict, &judgement.causes);
            return None;
        }

        Some(news_of_judgement(name, judgement, new_causes))
    }

    /// The faults of a paused agent that have not been told of. The pause has its own notice.
    fn news_behind_a_pause(&self, name: &AgentName, now: Time) -> Option<News> {
        let agent = self.roster.get(name)?;
        if agent.lifecycle().is_held() {
            return None;
        }

        let judgement = self.verdicts.of(name);
        let mut new_causes = agent.notified().untold_causes(&judgement.causes, now);

        for pause in self.pauses.open().filter(|pause| pause.agent == *name) {
            if let Route::Gate(gate) = &pause.route {
                new_causes.retain(|code| !is_told_by(gate, code));
            }
        }

        if new_causes.is_empty() {
            return None;
        }

        Some(news_of_judgement(name, judgement, new_causes))
    }
}

fn news_of_judgement(agent: &AgentName, judgement: &Judgement, new_causes: Vec<CauseCode>) -> News {
    News::Verdict {
        agent: agent.clone(),
        verdict: judgement.verdict,
        causes: judgement.causes.clone(),
        new_causes,
    }
}

/// Whether a cause only says why this gate is open.
fn is_told_by(gate: &Gate, code: &CauseCode) -> bool {
    match gate {
        Gate::Pin => *code == CauseCode::PinChanged,
        Gate::Failures => matches!(code, CauseCode::RunFailed | CauseCode::FailureNotRetried),
        Gate::Loop => *code == CauseCode::StepLoop,
        Gate::CutOff(_) => *code == CauseCode::CutOff,
        Gate::Approval | Gate::Time => false,
    }
}
