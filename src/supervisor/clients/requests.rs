//! Serving requests. A reply goes after what its request changed has been committed.

use std::sync::Arc;
use std::time::Instant;

use super::label::RequestLabel;
use super::replies::{Replies, Response, StartUps};
use super::viewers::Viewers;
use super::waiters::{self, DeferredRun, Waiters};
use crate::api::{Reply, Request, RunRequest, Tail, TailQuery};
use crate::engine::Input;
use crate::model::{AgentName, Operation, Outcome, PauseId, Problem, RunId, Verb};
use crate::supervisor::caller::{self, Caller, CallerGone, ClientId};
use crate::supervisor::children::Children;
use crate::supervisor::driver::{Ask, Driver};
use crate::supervisor::enroller::{Enroller, Up, WatchRequest};
use crate::supervisor::hub::Hub;
use crate::supervisor::reader::{self, Reader};
use crate::supervisor::storage::{Storage, WriteError};
use crate::supervisor::tails::{TailLookup, Tails};

/// The parts that a request may use, lent for as long as it is served.
pub struct Services<'a> {
    pub driver: &'a mut Driver,
    pub enroller: &'a mut Enroller,
    pub tails: &'a mut Tails,
    pub storage: &'a Storage,
    pub children: &'a Children,
}

/// Every caller that is owed something.
pub struct Clients {
    hub: Arc<Hub>,
    replies: Replies,
    waiters: Waiters,
    viewers: Viewers,
}

impl Clients {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self {
            hub,
            replies: Replies::default(),
            waiters: Waiters::default(),
            viewers: Viewers::default(),
        }
    }

    /// Carries out a request, and holds its reply until that is due.
    pub fn serve(&mut self, request: Request, caller: Caller, services: Services<'_>) {
        let label = RequestLabel::of(&request);

        if let Some(response) = self.respond(request, &caller, services) {
            label.log_refusal(response.reply(), &caller);
            self.replies.hold(caller, response);
        }
    }

    /// Refuses each resume that a failed commit held, and takes it back.
    pub fn refuse_unstored(&mut self, error: &WriteError, driver: &mut Driver) {
        self.replies.refuse_unstored(error, driver);
    }

    /// Sends the replies that are due after a commit.
    pub fn send_replies(&mut self, start_ups: StartUps) {
        self.replies.send_due(start_ups);
    }

    /// Sends the views that are due.
    pub fn send_views(&mut self, driver: &Driver) {
        self.viewers.show(driver);
    }

    /// Lets the next views go without waiting for the cap.
    pub fn hurry_views(&mut self) {
        self.viewers.hurry();
    }

    /// Returns when a reply or a view is next due.
    pub fn deadline(&self, driver: &Driver) -> Option<Instant> {
        let views = self.viewers.deadline(driver.revision());

        views.into_iter().chain(self.replies.deadline()).min()
    }

    /// Tells an asker how its pause closed.
    pub fn answer_asker(&mut self, key: &str, pause: PauseId, driver: &Driver) {
        if let Err(CallerGone) = self.waiters.answer(key, pause, driver) {
            self.hub.input(caller::asker_gone(pause));
        }
    }

    /// Gives a run's outcome to whoever waits for it.
    pub fn finish_run(&mut self, agent: AgentName, run: RunId, outcome: Box<Outcome>) {
        self.waiters.finish_run(agent, run, outcome);
    }

    /// Takes the deferred runs whose names have come free.
    pub fn take_due_runs(&mut self, driver: &Driver) -> Vec<DeferredRun> {
        self.waiters.take_due_runs(driver)
    }

    /// Forgets a client that has left, and withdraws whatever it was asking.
    pub fn remove(&mut self, client: ClientId, driver: &mut Driver) {
        self.viewers.remove(client);

        for key in self.waiters.remove(client) {
            driver.step(Input::AskerLeft(key));
        }
    }

    /// Returns `None` if the request has no reply, or gets it another way.
    fn respond(
        &mut self,
        request: Request,
        caller: &Caller,
        services: Services<'_>,
    ) -> Option<Response> {
        let store = services.storage.store();

        let response = match request {
            Request::Down => down(services.driver),
            Request::Up { .. } | Request::Reload(_) if services.driver.is_closing() => {
                Response::refusal(Problem::new("the supervisor is shutting down"))
            }
            Request::Up {
                config,
                env,
                refresh,
            } => up(
                Up {
                    config,
                    env,
                    refresh,
                },
                services,
            ),
            Request::Reload(path) => {
                Response::once_started(services.enroller.reload(path, services.driver))
            }
            Request::Run(request) => self.run(request, caller, services)?,
            Request::Watch {
                name,
                is_named,
                watch,
                env,
            } => {
                let request = WatchRequest {
                    name,
                    is_named,
                    watch,
                    env,
                };

                Response::once_started(services.enroller.watch(request, services.driver))
            }

            Request::Operate { operation, via } => operate(operation, &via, caller, services),
            Request::Ask {
                key,
                agent,
                mut question,
                tool_call,
                again,
            } => {
                question.tool_call = tool_call;
                let ask = Ask {
                    key,
                    agent,
                    question,
                    again,
                };

                self.ask(ask, caller, services.driver)
            }

            Request::Bookmark { name, value } => {
                Response::once_committed(services.storage.set_bookmark(&name, value).into())
            }
            // The coordinator has taken in the spool by now.
            Request::Unspool => Response::once_committed(Reply::Done(String::new())),
            Request::HasWarning(topic) => {
                let has_warning = services.driver.engine().troubles().has_warning(topic);

                Response::once_committed(Reply::HasWarning(has_warning))
            }
            Request::Warn { topic, text } => {
                services.driver.step(Input::Warning { topic, text });
                return None;
            }

            Request::FollowView(query) => {
                self.viewers.follow(caller.clone(), query);
                return None;
            }
            Request::Tail(query) => {
                caller.reply(services.tails.read(query, services.driver.engine(), store));
                return None;
            }
            Request::FollowTail(query) => {
                follow_tail(query, caller, services);
                return None;
            }
            Request::Snapshot
            | Request::Summary
            | Request::SnapshotForFleet { .. }
            | Request::SummaryForFleet { .. }
            | Request::Report(_) => {
                let reader = Reader::live(services.driver.engine(), store);

                Response::once_committed(reader.answer(request))
            }

            // The first two stay with the connection, and only a replay can seek.
            Request::Learn(_) | Request::Emit(_) | Request::Seek(_) => {
                Response::refusal(reader::not_possible_here())
            }
        };

        Some(response)
    }

    /// Returns `None` if the run has to wait for its name.
    fn run(
        &mut self,
        request: Box<RunRequest>,
        caller: &Caller,
        services: Services<'_>,
    ) -> Option<Response> {
        if waiters::must_wait_for_name(&request, services.driver) {
            self.waiters.defer_run(request, caller.clone());
            return None;
        }

        let wants_result = request.wait;
        let reply = services.enroller.run(*request, services.driver);

        if wants_result && let Reply::Started { agent } = &reply {
            self.waiters.await_result(agent.clone(), caller.clone());
        }

        Some(Response::once_started(reply))
    }

    /// Announces a pause. Its answer comes later, as a second reply.
    fn ask(&mut self, mut ask: Ask, caller: &Caller, driver: &mut Driver) -> Response {
        ask.question.visit(self.hub.secrets().as_ref());
        let key = ask.key.clone();

        match driver.ask(ask) {
            Ok(pause) => {
                self.waiters.await_answer(key, caller.clone());
                Response::once_committed(Reply::Done(pause.to_string()))
            }
            Err(problem) => Response::refusal(problem),
        }
    }
}

fn down(driver: &mut Driver) -> Response {
    driver.shut_down();

    Response::once_committed(Reply::Done("stopping".into()))
}

/// A console that opens does not wait for its agents to start, and `dogwatch up` does.
fn up(up: Up, services: Services<'_>) -> Response {
    let waits_for_start = up.refresh;
    let reply = services.enroller.up(up, services.driver);

    if waits_for_start {
        Response::once_started(reply)
    } else {
        Response::once_committed(reply)
    }
}

fn operate(operation: Operation, via: &str, caller: &Caller, services: Services<'_>) -> Response {
    let is_inside_run = |pid| services.children.is_inside_run(pid);
    if matches!(operation, Operation::Answer { .. }) && caller.pid().is_some_and(is_inside_run) {
        return Response::refusal(Problem::new(
            "a process inside one of this supervisor's runs cannot answer a pause",
        ));
    }

    let done = match services.driver.operate(operation.clone(), via) {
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
                services.tails.forget(&agent);
            }

            if matches!(verb, Verb::Start | Verb::Tick) {
                Response::once_started(done)
            } else {
                Response::once_committed(done)
            }
        }
    }
}

/// An agent that is not there has an empty tail, since a console may ask just as it is forgotten.
fn follow_tail(query: TailQuery, caller: &Caller, services: Services<'_>) {
    let engine = services.driver.engine();
    let store = services.storage.store();

    if Reader::live(engine, store)
        .check_agent(&query.agent)
        .is_err()
    {
        return caller.reply(Reply::Tail(Tail {
            query,
            ..Tail::default()
        }));
    }

    match services.tails.look_up(query, engine, store) {
        TailLookup::InMemory(tail) => caller.follow_tail(tail),
        TailLookup::Stored(reply) => {
            caller.stop_following_tail();
            caller.reply(reply);
        }
    }
}
