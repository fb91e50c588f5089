//! Doing what the engine asks.

use std::path::PathBuf;

use super::sources::{self, Control};
use super::*;
use crate::config::AgentSpec;
use crate::engine::{Delivery, Effect, Order};
use crate::probe::{self, Inspector};

impl Supervisor {
    pub(super) fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Launch(launch) => self.launch(*launch),
            Effect::Signal(id, signal) => self.children.signal(id, signal),
            Effect::Tell(route, order) => self.tell(&route, order),
            Effect::Subscribe {
                agent,
                subscription,
                max_frame,
                max_tail,
            } => {
                let (cursor, writer) = (
                    self.engine.cursor(&agent),
                    self.tail(&agent).writer("", None, max_tail),
                );
                let (controls, task) = sources::subscribe(
                    self.hub.clone(),
                    agent.to_string(),
                    *subscription,
                    cursor,
                    max_frame,
                    writer,
                );
                self.runtime.spawn(task);
                self.subscriptions.insert(agent.clone(), controls);
            }
            Effect::Unsubscribe(agent) => drop(self.subscriptions.remove(&agent)),
            Effect::Probe { spec, git } => self.look(spec, git),
            Effect::Inspect => {
                let (config, env) = (self.engine.config().clone(), self.env.clone());
                self.probe(move |_| {
                    Input::Inspected(Inspector::new(&config, &env).outside_agents())
                });
            }
            Effect::Sample(id) => self.sample(id),
            Effect::WriteReport { since, until } => self.write_report(since, until),
            Effect::Stderr {
                agent,
                source,
                text,
                at,
            } => self.tail(&agent).push_lines(&source, &text, at),
            Effect::Finished {
                agent,
                run,
                outcome,
            } => {
                if let Some(caller) = self.awaiting_result.remove(&agent) {
                    caller.reply(Reply::Finished {
                        agent,
                        run,
                        outcome,
                    });
                }
            }
            Effect::Closed { key, pause } => self.answer_asker(&key, pause),
        }
    }

    fn tell(&mut self, route: &Route, order: Order) {
        let pause = if let Order::Answer { pause, .. } = &order {
            Some(*pause)
        } else {
            None
        };
        let is_taken = match route {
            Route::Process(id) => self.children.tell(*id, order),
            Route::Subscription(agent) => self
                .subscriptions
                .get(agent)
                .is_some_and(|it| it.send(Control::Order(order)).is_ok()),
            // The engine's own gates open here, once the answer is stored.
            _ => {
                if let Some(pause) = pause {
                    self.step(Input::Delivery(pause, Delivery::Written));
                }
                return;
            }
        };
        if let Some(pause) = pause.filter(|_| !is_taken) {
            self.step(Input::Delivery(
                pause,
                Delivery::Failed("its agent had gone".into()),
            ));
        }
    }

    /// An asker that is not connected just now is told when it comes back.
    fn answer_asker(&mut self, key: &str, id: PauseId) {
        if let Some((pause, caller)) =
            crate::present::pause(&self.engine, id).zip(self.askers.remove(key))
        {
            let answer = self.engine.pause_row(id).and_then(|row| row.answer.clone());
            caller.deliver(
                Reply::Closed {
                    pause: Box::new(pause),
                    answer,
                },
                id,
            );
        }
    }

    /// A disk may hang, so the main thread never looks for itself.
    fn probe(&mut self, look: impl FnOnce(&Hub) -> Input + Send + 'static) {
        self.unsettled += 1;
        let hub = self.hub.clone();
        self.runtime
            .spawn_blocking(move || hub.send(Message::Seen(look(&hub))));
    }

    fn look(&mut self, spec: Arc<AgentSpec>, git: Option<PathBuf>) {
        let (config, env) = (self.engine.config().clone(), self.env.clone());
        self.probe(move |hub| {
            let mut sight = probe::agent_files(&spec, &config, &env);
            sight.git = git.and_then(|cwd| hub.repositories.change(&spec.name, &cwd, &hub.state));
            for pin in &mut sight.pins {
                hub.secrets.text(&mut pin.text);
            }
            for why in sight
                .readings
                .iter_mut()
                .filter_map(|reading| reading.value.as_mut().err())
            {
                hub.secrets.text(&mut why.what);
            }
            Input::Probed(spec.name.clone(), sight)
        });
    }

    fn write_report(&mut self, since: Time, until: Time) {
        let name = self
            .engine
            .config()
            .calendar
            .local(until)
            .format("%Y-%m-%d")
            .to_string();
        let folder = self.hub.state.join("reports");
        let file = |name: &String| folder.join(format!("{name}.md"));
        let path = file(&requests::numbered(&name, |name| !file(name).exists()));
        let written = offline::report(&self.engine, &self.store, Period::Between(since, until))
            .and_then(|report| {
                let markdown = crate::present::daily(&report);
                self.step(Input::ReportWritten(markdown.clone()));
                Ok(os::write_atomically(&path, markdown.as_bytes())?)
            });
        self.step(Input::Warning {
            topic: WarningTopic::Report,
            text: written
                .err()
                .map(|error| format!("the report was not written: {error:#}")),
        });
    }
}
