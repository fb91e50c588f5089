//! An answer, from the operator or the clock, on its way to whoever waits.

use super::*;

impl World {
    pub(super) fn record_answer(&mut self, id: PauseId, mut answer: Answer, by: &str) {
        answer.note = answer.note.map(|note| self.masked(note));
        if let (Some(masker), Some(input)) = (&self.masker, &mut answer.input) {
            masker.value(input);
        }
        if let Some(it) = self.pauses.rows.edit(&id) {
            (it.answer, it.answered_by) = (Some(answer.clone()), Some(by.into()));
        }
    }

    /// Stores the first answer and refuses every other.
    pub fn answer_pause(
        &mut self,
        id: &str,
        mut answer: Answer,
        by: &str,
    ) -> Result<String, String> {
        let number = id
            .parse()
            .ok()
            .filter(|number| (PauseId::new(1)..=self.meta.last_pause).contains(number));
        let number = number.ok_or(format!(
            "there is no pause {id}\nhelp: `dogwatch pauses` lists the open ones"
        ))?;
        let pause = self
            .pauses
            .rows
            .get(&number)
            .ok_or(format!("pause {id} closed long ago"))?;
        if pause.state != PauseState::Open {
            return Err(format!(
                "pause {id} is not open: {}",
                self.pause_entry(pause).fate()
            ));
        }
        if pause.route == Route::Nowhere {
            let help = "subscribe by WebSocket, or set `answer_url`; `dogwatch forget` drops the agent and its pauses";
            return Err(format!(
                "pause {id} is unanswerable: its source has no way back\nhelp: {help}"
            ));
        }
        if let Some((error, _)) = self.store_fault.as_ref().filter(|_| answer.resumes()) {
            return Err(format!(
                "a resume must be stored first, and the store is failing: {error}"
            ));
        }
        answer.input.take_if(|input| {
            pause.question.input.as_ref() == Some(input) && input.to_string().contains(MASK)
        });
        if answer.input.is_some() && pause.uneditable {
            return Err(format!(
                "{}'s protocol cannot carry edited input\nhelp: cancel with a note that says what to change",
                pause.agent
            ));
        }
        // An option may be given as the agent spelt it.
        if let (Some(masker), Some(option)) = (&self.masker, &mut answer.option)
            && !pause.question.options.contains(option)
        {
            masker.name(option);
        }
        risk::check_answer(&pause.question, &answer)?;
        let (route, token, agent) = (
            pause.route.clone(),
            pause.question.resume_token.clone(),
            pause.agent.clone(),
        );
        let did = if answer.resumes() {
            "resumed"
        } else {
            "cancelled"
        };
        self.record_answer(number, answer.clone(), by);
        self.move_pause(number, PauseState::Answered, None);
        self.changes.durable = true;
        self.tell(
            &route,
            Order::Answer {
                pause: number,
                token,
                answer,
            },
        );
        let is_waiting = self
            .pauses
            .undelivered
            .iter()
            .any(|(to, _)| route == Route::Subscription(to.as_str().into()));
        Ok(format!(
            "{did} pause {id} of {agent}{}",
            if is_waiting {
                "; it is not connected, so the answer goes when it is"
            } else {
                ""
            }
        ))
    }

    pub fn tell(&mut self, route: &Route, order: Order) {
        match route {
            Route::Subscription(agent) if !self.pauses.connected.contains(agent.as_str()) => {
                self.pauses.undelivered.push((agent.to_string(), order))
            }
            // An asker is told by `Effect::Closed`.
            Route::Nowhere | Route::Asker(_) => {}
            _ => self.effects.push(Effect::Tell(route.clone(), order)),
        }
    }

    pub fn subscription_changed(&mut self, agent: &str, is_up: bool) {
        let route = Route::Subscription(agent.into());
        if is_up {
            self.pauses.connected.insert(agent.into());
            let orders = self
                .pauses
                .undelivered
                .extract_if(.., |(to, _)| to == agent);
            self.effects
                .extend(orders.map(|(_, order)| Effect::Tell(route.clone(), order)));
        } else {
            self.pauses.connected.remove(agent);
            self.pauses
                .unconfirmed
                .extend(self.pauses.ids(|pause| pause.route == route));
        }
    }

    /// At shutdown. An answer that waits for a connection was never written, so its pause is open again.
    pub fn recall_answers(&mut self) {
        for (_, order) in std::mem::take(&mut self.pauses.undelivered) {
            if let Order::Answer { pause, .. } = order {
                self.reopen_pause(
                    pause,
                    "its answer was never sent: the agent stayed disconnected",
                );
            }
        }
    }

    fn reopen_pause(&mut self, id: PauseId, why: &str) {
        if let Some(it) = self.pauses.rows.edit(&id) {
            (it.answer, it.answered_by) = (None, None);
        }
        self.move_pause(id, PauseState::Open, Some(why.into()));
    }
}

impl Engine {
    pub fn delivery(&mut self, id: PauseId, delivery: Delivery) {
        let Some(pause) = self
            .world
            .pauses
            .rows
            .get(&id)
            .filter(|it| it.state == PauseState::Answered)
            .cloned()
        else {
            return;
        };
        match delivery {
            Delivery::Written => {
                self.world.move_pause(id, PauseState::Delivered, None);
                self.pass_gate(&pause);
            }
            Delivery::Failed(why) => self.world.move_pause(id, PauseState::Lost, Some(why)),
            Delivery::Unstored => self
                .world
                .reopen_pause(id, "a resume could not be stored, so it was not sent"),
        }
    }

    fn pass_gate(&mut self, pause: &PauseRow) {
        if let Route::Gate(gate) = &pause.route {
            let resumed = pause.answer.as_ref().is_some_and(Answer::resumes);
            self.with(&pause.agent, |agent, world| {
                agent.gate_answered(gate, resumed, world)
            });
        }
    }

    pub fn expire_pauses(&mut self) {
        let now = self.world.now;
        let absent = self
            .world
            .pauses
            .absent_askers
            .extract_if(.., |_, until| *until <= now)
            .collect::<Vec<_>>();
        for (id, _) in absent {
            let is_open = self.world.pauses.open().any(|pause| pause.id == id);
            let state = if is_open {
                PauseState::Withdrawn
            } else {
                PauseState::Lost
            };
            self.world
                .move_pause(id, state, Some("the asker did not come back".into()));
        }
        let expired = self
            .world
            .pauses
            .open()
            .filter(|pause| pause.expires_at.is_some_and(|at| at <= now));
        for pause in expired.cloned().collect::<Vec<_>>() {
            let cancel = Answer {
                note: Some("Nobody answered in time.".into()),
                ..Answer::plain(Decision::Cancel)
            };
            self.world
                .record_answer(pause.id, cancel.clone(), "dogwatch");
            self.world.move_pause(
                pause.id,
                PauseState::Expired,
                Some("nobody answered in time".into()),
            );
            self.pass_gate(&pause);
            if !matches!(pause.route, Route::Gate(_)) {
                self.world.tell(
                    &pause.route,
                    Order::Expire {
                        token: pause.question.resume_token,
                        cancel,
                    },
                );
            }
        }
    }
}

impl Agent {
    pub fn way_back(&self) -> Option<Route> {
        let subscribed =
            self.spec.subscription().is_some_and(|it| it.has_way_back()) && self.link == Link::Up;
        subscribed.then(|| Route::Subscription(self.name.clone()))
    }
}
