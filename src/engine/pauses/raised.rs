//! Pauses that come from no agent's stream: a script's `ask`, and dogwatch's own gates.

use super::*;

impl World {
    pub fn asker_left(&mut self, key: &str) {
        let route = Route::Asker(key.into());
        self.close_pauses(
            |it| it.route == route && it.state == PauseState::Open,
            PauseState::Withdrawn,
            "the asker has gone",
        );
    }
}

impl Engine {
    /// Raises a pause for a waiting script, or finds the one that it raised before.
    pub fn ask(
        &mut self,
        key: &str,
        agent: &str,
        question: Question,
        again: bool,
        now: Time,
    ) -> Result<PauseId, Problem> {
        self.world.now = now;
        let route = Route::Asker(key.into());
        if let Some((id, state)) = self
            .world
            .pauses
            .rows
            .values()
            .find(|pause| pause.route == route)
            .map(|it| (it.id, it.state))
        {
            self.world
                .effects
                .extend((state != PauseState::Open).then(|| Effect::Closed {
                    key: key.into(),
                    pause: id,
                }));
            return Ok(self.world.confirm(id));
        }
        if again {
            return Err(Problem::new(
                "the pause is no longer known to the supervisor",
            ));
        }
        crate::config::AgentSpec::check_name(agent)?;
        let name = self.enlist(agent, now).ok_or(Problem::new(format!(
            "there are {} agents already",
            limits::AGENTS
        )))?;
        self.world.log(
            Some(&name),
            &Body::Pause(Box::new(question.clone())).into(),
            now,
        );
        let channel = Channel {
            process: None,
            route,
            protocol: Protocol::Native,
        };
        let opened = self.with(agent, |agent, world| {
            world.open_pause(agent, question, &channel, now)
        });
        self.settle();
        opened
            .map(|opened| opened.map_err(Problem::new))
            .unwrap_or(Err(Problem::new("the agent has gone")))
    }
}

impl Agent {
    /// A pause of dogwatch's own.
    pub fn raise(&self, gate: Gate, message: String, detail: String, world: &mut World) {
        let (reason, token) = match &gate {
            Gate::Approval => ("approve", None),
            Gate::Pin => ("pin", None),
            Gate::Failures => ("failures", None),
            Gate::Time => ("time", None),
            Gate::Loop => ("loop", None),
            Gate::CutOff(finding) => ("crash", Some(format!("dogwatch:crash:{finding}"))),
        };
        let route = Route::Gate(gate);
        if world
            .pauses
            .unsettled()
            .any(|pause| *pause.agent == *self.name && pause.route == route)
        {
            return;
        }
        let question = Question {
            resume_token: token.unwrap_or(format!("dogwatch:{reason}")).into(),
            reason: Some(reason.into()),
            message: Some(world.masked(message)),
            detail: Some(words::clip(&world.masked(detail), limits::PAUSE / 8)),
            ..Question::default()
        };
        let event = Body::Pause(Box::new(question.clone())).into();
        let channel = Channel {
            process: None,
            route,
            protocol: Protocol::Text,
        };
        if world
            .open_pause(self, question, &channel, world.now)
            .is_ok()
        {
            world.log(Some(&self.name), &event, world.now);
        }
    }

    pub fn is_at_gate(&self, world: &World) -> bool {
        let holds_up =
            |route: &Route| matches!(route, Route::Gate(gate) if !matches!(gate, Gate::CutOff(_)));
        world
            .pauses
            .unsettled()
            .any(|pause| *pause.agent == *self.name && holds_up(&pause.route))
    }
}
