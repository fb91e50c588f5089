//! The requests that leave the supervisor owing a caller nothing but their reply.

use super::replies::Response;
use crate::api::{AttachRequest, ExecReport, Reply, Request, Tail, TailQuery, WatchRequest};
use crate::engine::{CommandRefusal, Engine, Input, Refusal};
use crate::model::{Operation, Problem, Verb, WarningTopic};
use crate::supervisor::caller::Caller;
use crate::supervisor::children::Children;
use crate::supervisor::driver::Driver;
use crate::supervisor::enroller::Enroller;
use crate::supervisor::insiders::is_inside_any_run;
use crate::supervisor::reader::Reader;
use crate::supervisor::sessions::SessionDesk;
use crate::supervisor::storage::Storage;
use crate::supervisor::tails::{TailLookup, Tails};
use crate::supervisor::wrappers::{WrapperServices, Wrappers};
use crate::{os, present};

/// The parts that a request may use, lent for as long as it is served.
pub struct Services<'a> {
    pub driver: &'a mut Driver,
    pub enroller: &'a mut Enroller,
    pub tails: &'a mut Tails,
    pub storage: &'a Storage,
    pub children: &'a Children,
    pub wrappers: &'a mut Wrappers,
    pub sessions: &'a mut SessionDesk,
}

impl Services<'_> {
    /// Shuts down, and first tells the caller of each conversation that this ends.
    pub fn down(self, caller: &Caller) -> Response {
        for farewell in present::farewells(self.driver.engine()) {
            caller.reply(Reply::Notice(farewell));
        }

        self.driver.shut_down();

        Response::once_committed(Reply::Done("stopping".into()))
    }

    pub fn watch(self, request: WatchRequest) -> Response {
        Response::once_started(self.enroller.watch(request, self.driver))
    }

    /// Takes in news of the caller's own command. Only its end has a reply.
    pub fn exec(self, report: ExecReport, caller: &Caller) -> Option<Response> {
        let has_ended = matches!(report, ExecReport::Ended(_));
        let services = WrapperServices {
            driver: self.driver,
            tails: self.tails,
            store: self.storage.store(),
        };
        self.wrappers.hear(caller.id(), report, services);

        if !has_ended {
            return None;
        }
        Some(Response::once_committed(Reply::Done(String::new())))
    }

    /// Answers a pause, or acts on an agent.
    pub fn operate(&mut self, operation: Operation, via: &str, caller: &Caller) -> Response {
        let is_inside_run = |pid| is_inside_any_run(pid, self.children, self.wrappers);
        if matches!(operation, Operation::Answer { .. }) && caller.pid().is_some_and(is_inside_run)
        {
            return Response::refusal(Problem::new(
                "a process inside one of this supervisor's runs cannot answer a pause",
            ));
        }

        if let Operation::Answer { pause, .. } = &operation
            && is_inside_asker(pause, caller, self.driver.engine())
        {
            return Response::refusal(Problem::new(
                "a process inside a session cannot answer that session's pause",
            ));
        }

        if let Operation::Agent {
            agent,
            verb: Verb::Say(_) | Verb::Start | Verb::StartAfresh | Verb::Tick,
        } = &operation
        {
            self.enroller.lend_own(agent, self.driver);
        }

        let done = match self.driver.operate(operation.clone(), via) {
            Ok(done) => Reply::Done(done),
            Err(problem) => return Response::refusal(problem),
        };

        match operation {
            Operation::Answer { pause, answer } => match pause.parse() {
                Ok(pause) if answer.resumes() => Response::once_resume_is_stored(done, pause),
                Ok(_) | Err(_) => Response::once_committed(done),
            },
            Operation::Agent { agent, verb } => {
                if verb == Verb::Forget {
                    self.tails.forget(&agent);
                }

                if matches!(verb, Verb::Start | Verb::StartAfresh | Verb::Tick) {
                    Response::once_started(done)
                } else {
                    Response::once_committed(done)
                }
            }
        }
    }

    /// Claims an agent's session for the caller. Returns `None` if it is to get it, once our process has gone.
    pub fn attach(self, request: AttachRequest, caller: &Caller) -> Option<Response> {
        let agent = request.agent.clone();
        self.enroller.lend_own(&agent, self.driver);

        match self.driver.attach(request) {
            Ok(()) => {
                self.sessions.await_hand_over(agent, caller.clone());
                None
            }
            Err(Refusal::Command(_, CommandRefusal::InTurn)) => {
                Some(Response::once_committed(Reply::InTurn))
            }
            Err(refusal) => Some(Response::refusal(present::refusal(
                self.driver.engine(),
                refusal,
            ))),
        }
    }

    pub fn set_bookmark(self, name: &str, value: String) -> Response {
        Response::once_committed(self.storage.set_bookmark(name, value).into())
    }

    /// Sets a warning, or without `text` clears it.
    pub fn warn(self, topic: WarningTopic, text: Option<String>) {
        self.driver.step(Input::Warning { topic, text });
    }

    pub fn has_warning(self, topic: WarningTopic) -> Response {
        let has_warning = self.driver.engine().troubles().has_warning(topic);

        Response::once_committed(Reply::HasWarning(has_warning))
    }

    /// Answers a request for a snapshot or a report.
    pub fn read(self, request: Request) -> Response {
        let reader = Reader::live(self.driver.engine(), self.storage.store());

        Response::once_committed(reader.answer(request))
    }

    /// Sends the end of an agent's stderr, without waiting for a commit.
    pub fn send_tail(self, query: TailQuery, caller: &Caller) {
        let store = self.storage.store();

        caller.reply(self.tails.read(query, self.driver.engine(), store));
    }

    /// Sends a tail now, and whenever it changes.
    ///
    /// An agent that is not there has an empty tail, since a console may ask just as it is forgotten.
    pub fn follow_tail(self, query: TailQuery, caller: &Caller) {
        let engine = self.driver.engine();
        let store = self.storage.store();

        if Reader::live(engine, store)
            .check_agent(&query.agent)
            .is_err()
        {
            return caller.reply(Reply::Tail(Tail {
                query,
                ..Tail::default()
            }));
        }

        match self.tails.look_up(query, engine, store) {
            TailLookup::InMemory(tail) => caller.follow_tail(tail),
            TailLookup::Stored(reply) => {
                caller.stop_following_tail();
                caller.reply(reply);
            }
        }
    }
}

/// Whether a pause is a discovered session's, and the caller was started by that session's process.
fn is_inside_asker(pause: &str, caller: &Caller, engine: &Engine) -> bool {
    let pause = pause.parse().ok().and_then(|id| engine.pauses().get(id));
    let asker = pause.and_then(|pause| engine.roster().get(&pause.agent));
    let asker_pid = asker.and_then(|agent| agent.attendance()?.liveness().pid());

    match (caller.pid(), asker_pid) {
        (Some(pid), Some(ancestor)) => os::descends_from(pid, ancestor),
        (None, _) | (_, None) => false,
    }
}
