//! Serving requests. A reply goes after what its request changed has been committed.

use std::sync::Arc;
use std::time::Instant;

use super::awaited_runs::{self, AwaitedRuns, DeferredRun};
use super::awaited_sessions::{AwaitedSessions, SessionWait};
use super::label::RequestLabel;
use super::replies::{Replies, Response, StartUps};
use super::services::Services;
use super::viewers::Viewers;
use super::waiters::{Waiters, WaitingAsker};
use crate::api::{AskRequest, Printout, Reply, Request, RunRequest};
use crate::engine::{Aside, Input, Reopening};
use crate::model::{AgentName, Operation, Outcome, PauseId, Problem, RunId, StoreFailure, Verb};
use crate::supervisor::caller::{self, Caller, CallerGone, ClientId};
use crate::supervisor::config_desk::ConfigOrder;
use crate::supervisor::driver::{Ask, Driver};
use crate::supervisor::enroller;
use crate::supervisor::hub::Hub;
use crate::supervisor::reader;

/// Every caller that is owed something.
pub struct Clients {
    hub: Arc<Hub>,
    replies: Replies,
    waiters: Waiters,
    runs: AwaitedRuns,
    sessions: AwaitedSessions,
    viewers: Viewers,
    /// Those that asked for the shutdown, and wait for its end.
    stoppers: Vec<Caller>,
}

impl Clients {
    pub fn new(hub: Arc<Hub>) -> Self {
        Self {
            hub,
            replies: Replies::default(),
            waiters: Waiters::default(),
            runs: AwaitedRuns::default(),
            sessions: AwaitedSessions::default(),
            viewers: Viewers::default(),
            stoppers: Vec::new(),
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

    /// Answers an order to read the config. A console that opens does not wait for the agents to start, and a
    /// command does.
    pub fn answer_order(&mut self, order: ConfigOrder, reply: Reply, driver: &mut Driver) {
        let (request, caller) = match order {
            ConfigOrder::Up(up, caller) => (Request::Up(up), caller),
            ConfigOrder::Reload(path, caller) => (Request::Reload(path), caller),
            ConfigOrder::ReloadOnSignal => {
                if let Reply::BadConfig(problem) = &reply {
                    enroller::warn_of_failed_reload(problem, driver);
                }
                return;
            }
        };
        RequestLabel::of(&request).log_refusal(&reply, &caller);

        let response = if matches!(request, Request::Up(up) if !up.refresh) {
            Response::once_committed(reply)
        } else {
            Response::once_started(reply)
        };
        self.replies.hold(caller, response);
    }

    /// Holds a reply until what has changed so far is stored.
    pub fn reply_once_committed(&mut self, caller: Caller, reply: Reply) {
        self.replies.hold(caller, Response::once_committed(reply));
    }

    /// Refuses each resume that a failed commit held, and takes it back.
    pub fn refuse_unstored(&mut self, error: &StoreFailure, driver: &mut Driver) {
        self.replies.refuse_unstored(error, driver);
    }

    /// Tells whoever asked for the shutdown what it could not store.
    pub fn tell_of_loss(&self, loss: &Problem) {
        for stopper in &self.stoppers {
            stopper.reply(Reply::Refused(loss.clone()));
        }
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

        [views, self.replies.deadline(), self.sessions.deadline()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Tells an asker how its pause closed.
    pub fn answer_asker(&mut self, key: &str, pause: PauseId, driver: &Driver) {
        if let Err(CallerGone) = self.waiters.answer(key, pause, driver) {
            self.hub.input(caller::asker_gone(pause));
        }
    }

    /// Gives a run's outcome to whoever waits for it.
    pub fn finish_run(
        &mut self,
        agent: AgentName,
        run: RunId,
        outcome: Box<Outcome>,
        aside: Aside,
        driver: &Driver,
    ) {
        self.runs.finish(agent, run, outcome, aside, driver);
    }

    /// Says something to whoever waits for an agent's run.
    pub fn tell_run_waiter(&self, agent: &AgentName, notice: &str) {
        self.runs.tell(agent, notice);
    }

    /// Gives what a plain program printed to whoever waits for it.
    pub fn pass_on_printout(&mut self, agent: &AgentName, printout: Printout) {
        self.runs.pass_on(agent, printout);
    }

    /// Tells the callers that wait on runs and sessions how those stand. Every effect must have been performed.
    pub fn keep_informed(&mut self, driver: &mut Driver) {
        self.runs.keep_informed(driver);
        self.sessions.keep_informed(driver);
    }

    /// Takes a deferred run whose name has come free.
    pub fn take_due_run(&mut self, driver: &Driver) -> Option<DeferredRun> {
        self.runs.take_due(driver)
    }

    /// Forgets a client that has left, withdraws whatever it was asking, and stops the run that it waited for.
    pub fn remove(&mut self, client: ClientId, driver: &mut Driver) {
        self.viewers.remove(client);
        self.runs.abandon(client, driver);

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
        let response = match request {
            Request::Down => {
                self.stoppers.push(caller.clone());
                services.down(caller)
            }
            Request::Run(request) => self.run(request, caller, services)?,
            Request::Abandon => {
                self.runs.abandon(caller.id(), services.driver);
                return None;
            }
            Request::Exec(report) => services.exec(report, caller)?,
            Request::Watch(request) => services.watch(*request),
            Request::Operate { operation, via } => {
                self.operate(operation, &via, caller, services)?
            }
            Request::Attach(request) => services.attach(request, caller)?,
            Request::Lend { agent, env } => {
                services.enroller.lend(agent, env, services.driver);
                return None;
            }
            Request::Ask(request) => self.ask(request, caller, services),
            Request::ConfirmDelivery(pause) => {
                services.driver.confirm_delivery(pause);
                Response::once_committed(Reply::Done(String::new()))
            }
            Request::Bookmark { name, value } => services.set_bookmark(&name, value),
            Request::HasWarning(topic) => services.has_warning(topic),
            Request::Snapshot
            | Request::Summary
            | Request::SnapshotForFleet { .. }
            | Request::SummaryForFleet { .. }
            | Request::PendingPauses(_)
            | Request::ListedSessions
            | Request::Report(_) => services.read(request),

            // The coordinator has taken in the spool by now.
            Request::Unspool => Response::once_committed(Reply::Done(String::new())),

            Request::Warn { topic, text } => {
                services.warn(topic, text);
                return None;
            }
            Request::FollowView(query) => {
                self.viewers.follow(caller.clone(), query);
                return None;
            }
            Request::Tail(query) => {
                services.send_tail(query, caller);
                return None;
            }
            Request::FollowTail(query) => {
                services.follow_tail(query, caller);
                return None;
            }

            // The coordinator has handed it to a thread, and the reply follows that.
            Request::PreviewChanges(_)
            | Request::Up(_)
            | Request::Reload(_)
            | Request::Discover(_) => return None,

            // The coordinator has answered those that change something.
            Request::Rules(_) => services.read(request),

            // The first three stay with the connection, and only a replay can seek.
            Request::Speak(_) | Request::Learn(_) | Request::Emit(_) | Request::Seek(_) => {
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
        // A run that followed the one that it is inside would wait for ever.
        let is_inside_run = |pid| {
            services
                .children
                .is_inside_run(&services.children.trace(pid))
        };
        let may_follow =
            self.runs.is_behind_another(&request) && !caller.pid().is_some_and(is_inside_run);

        if may_follow || awaited_runs::is_being_cleared(&request, services.driver) {
            self.runs.defer(request, caller.clone());
            return None;
        }

        let wants_result = request.wait;
        let adoption = SessionWait::for_run(&request, services.driver);

        let reply = services.enroller.run(*request, services.driver);

        if let Reply::Started { agent } = &reply {
            if wants_result {
                self.runs
                    .await_result(agent.clone(), caller.clone(), services.driver);
            } else if let Some(wait) = adoption {
                self.sessions.add(agent.clone(), caller.clone(), wait);
                return None;
            }
        }

        Some(Response::once_started(reply))
    }

    /// Returns `None` if the reply has to wait for the agent's program.
    fn operate(
        &mut self,
        operation: Operation,
        via: &str,
        caller: &Caller,
        mut services: Services<'_>,
    ) -> Option<Response> {
        let response = services.operate(operation.clone(), via, caller);

        // The fleet's callers, for whom this process asks, do not wait that long.
        let is_from_fleet = caller.pid() == Some(std::process::id().cast_signed());

        if let Operation::Agent { agent, verb } = operation
            && matches!(response.reply(), Reply::Done(_))
            && !is_from_fleet
            && let Some(wait) = wait_after(&verb, &agent, services.driver)
        {
            self.sessions.add(agent, caller.clone(), wait);
            return None;
        }

        Some(response)
    }

    /// Announces a pause. Its answer comes later, as a second reply.
    fn ask(&mut self, request: AskRequest, caller: &Caller, services: Services<'_>) -> Response {
        let AskRequest {
            key,
            agent,
            mut question,
            tool_call,
            option_aliases,
            again,
            confirms_delivery,
        } = request;

        question.tool_call = tool_call;
        question.option_aliases = option_aliases;
        question.visit(self.hub.secrets().as_ref());

        let ask = Ask {
            key: key.clone(),
            agent,
            question,
            again,
        };

        match services.driver.ask(ask) {
            Ok(pause) => {
                if let Some(pid) = caller.pid()
                    && let Some(run) = services.children.run_around(pid)
                {
                    self.runs.record_ask(&run.agent, pause);
                }

                let asker = WaitingAsker {
                    caller: caller.clone(),
                    confirms_delivery,
                };

                self.waiters.await_answer(key, asker);
                Response::once_committed(Reply::Done(pause.to_string()))
            }
            Err(problem) => Response::refusal(problem),
        }
    }
}

/// What must still come of a command that has been carried out, for it to have worked.
fn wait_after(verb: &Verb, agent: &str, driver: &Driver) -> Option<SessionWait> {
    let engine = driver.engine();

    if *verb == Verb::Interrupt {
        return Some(SessionWait::Interrupt(engine.runs().current(agent)?.id()));
    }

    let is_reopening = *engine.roster().get(agent)?.session().reopening() == Reopening::Asked;

    if matches!(verb, Verb::Say(_)) && is_reopening {
        Some(SessionWait::Say)
    } else {
        None
    }
}
