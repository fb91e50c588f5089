//! Pauses that an earlier supervisor left, in the store or in a replayed log.

use super::*;

/// How long an `ask` has to come back after the supervisor has started again.
const ASKER_RETURN: Span = Span::seconds(10);

impl World {
    pub fn recover_pauses(&mut self) {
        for pause in self.pauses.unsettled().cloned().collect::<Vec<_>>() {
            let lost = match (&pause.route, pause.state) {
                (Route::Asker(_), _) => {
                    self.pauses
                        .absent_askers
                        .insert(pause.id, self.now + ASKER_RETURN);
                    continue;
                }
                (_, PauseState::Answered) => {
                    "the supervisor ended before it knew whether the answer was written"
                }
                (Route::Process(_) | Route::Gate(Gate::Time | Gate::Loop), _) => {
                    "its process ended with the supervisor"
                }
                (Route::Gate(Gate::Approval | Gate::Pin), _) => {
                    "the supervisor ended; it asks again when the run is next due"
                }
                (Route::Subscription(_), _) => {
                    self.pauses.unconfirmed.insert(pause.id);
                    continue;
                }
                (Route::Gate(Gate::Failures | Gate::CutOff(_)) | Route::Nowhere, _) => continue,
            };
            self.move_pause(pause.id, PauseState::Lost, Some(lost.into()));
        }
    }

    pub fn replay_pause(
        &mut self,
        agent: &str,
        token: &Value,
        state: PauseState,
        why: Option<String>,
        answer: Option<(Answer, String)>,
    ) {
        let Some(&id) = self
            .pauses
            .ids(|pause| pause.agent == agent && pause.question.resume_token == *token)
            .first()
        else {
            return;
        };
        if let Some((answer, by)) = answer {
            self.record_answer(id, answer, &by);
        }
        self.move_pause(id, state, why);
    }
}
