//! Hands each of the engine's effects to the part that performs it.

use std::sync::Arc;

use super::children::{self, ChildRun, Children, Surroundings};
use super::clients::Clients;
use super::discovery::DiscoveryDesk;
use super::driver::Driver;
use super::enroller::Enroller;
use super::file_watches::FileWatches;
use super::hub::Hub;
use super::own_files::OwnFiles;
use super::phone_desk::{self, PhoneDesk};
use super::prober::Prober;
use super::reports::ReportDesk;
use super::sessions::SessionDesk;
use super::sources::{FileWatchPlan, SourceGone, SubscriptionPlan};
use super::subscriptions::Subscriptions;
use super::tails::{AgentTail, Tails};
use super::wrappers::Wrappers;
use crate::engine::{Delivery, Effect, Input, Launch, Order, Purpose};
use crate::model::{AgentName, Period, Problem, ProcessId, Route, StoreFailure, WarningTopic};
use crate::present::{self, awaited};
use crate::store::Store;

/// The parts that an effect may use, lent for as long as it is performed.
pub struct Performer<'a> {
    pub hub: &'a Hub,
    pub own_files: &'a OwnFiles,
    pub store: &'a Store,
    pub children: &'a mut Children,
    pub clients: &'a mut Clients,
    pub discovery: &'a DiscoveryDesk,
    pub driver: &'a mut Driver,
    pub enroller: &'a mut Enroller,
    pub file_watches: &'a mut FileWatches,
    pub phone: &'a mut PhoneDesk,
    pub prober: &'a mut Prober,
    pub reports: &'a mut ReportDesk,
    pub sessions: &'a mut SessionDesk,
    pub subscriptions: &'a mut Subscriptions,
    pub tails: &'a mut Tails,
    pub wrappers: &'a mut Wrappers,
}

impl Performer<'_> {
    /// Nothing is resumed, and no budget drawn on, without its record. Everything else goes on.
    pub fn perform_unstored(&mut self, effect: Effect, error: &StoreFailure) {
        if let Effect::Tell(_, Order::Answer { pause, .. }) | Effect::Closed { pause, .. } = effect
            && self.driver.is_resume_pending(pause)
        {
            self.driver.recall_resume(pause);
        } else if let Effect::Launch(launch) = &effect
            && draws_on_a_budget(launch)
        {
            let why = Problem::new(format!("its cost could not be recorded ({error})"));
            children::report_unstarted(launch.id, &why, self.hub);
        } else {
            self.perform(effect);
        }
    }

    pub fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Launch(launch) => self.launch(*launch),
            Effect::Notify {
                mut launch,
                dispatch,
                format,
            } => {
                present::put_into_words(&mut launch, dispatch, format, self.driver.engine());
                self.launch(*launch);
            }
            Effect::DrawSecrets => {
                let secrets = phone_desk::draw_secrets();
                self.driver.step(Input::SecretsDrawn(secrets));
            }
            Effect::ListenForTaps { replies, cursor } => self.phone.listen(replies, cursor),
            Effect::StopListeningForTaps => {
                self.phone.stop_listening();
                self.driver.clear_warning(WarningTopic::ReplyUrl);
            }
            Effect::Signal(id, signal) => self.children.signal(id, signal),
            Effect::OutputCut(id) => self.tell_of_cut_output(id),
            Effect::Sample(id) => {
                if let Some(sampled) = self.children.sample(id) {
                    self.driver.step(sampled);
                }
            }
            Effect::SampleWrapped(run, process) => self.wrappers.sample(run, process),
            Effect::Tell(route, order) => self.tell(&route, order),
            Effect::Subscribe {
                agent,
                subscription,
                cursor,
                max_frame,
                max_tail,
            } => {
                let route = Route::Subscription(agent.clone());
                let plan = SubscriptionPlan {
                    cursor,
                    left_open: self.driver.engine().pauses().questions_on(&route),
                    noise: self.tail(&agent).writer("", None, max_tail),
                    subscription: *subscription,
                    max_frame,
                    agent,
                };
                self.subscriptions.open(plan);
            }
            Effect::Unsubscribe(agent) => self.subscriptions.close(&agent),
            Effect::WatchFiles {
                id,
                spec,
                log_cursor,
            } => {
                let tail = self.tail(&spec.name);
                let plan = FileWatchPlan {
                    config: self.driver.config().clone(),
                    id,
                    spec,
                    log_cursor,
                };
                self.file_watches.open(plan, &tail);
            }
            Effect::UnwatchFiles(agent) => self.file_watches.close(&agent),
            Effect::Probe { spec, git, past } => {
                let engine = self.driver.engine();
                self.prober
                    .probe_agent(spec, git, past, engine, self.enroller.env());
            }
            Effect::CheckSession(agent) => {
                self.sessions
                    .check(agent, self.driver.engine(), &self.enroller.env());
            }
            Effect::HandOver { agent, since } => {
                self.enroller.lend_own(&agent, self.driver);
                self.sessions
                    .hand_over(agent, since, self.driver.engine(), &self.enroller.env());
            }
            Effect::Inspect => {
                let config = self.driver.config().clone();
                self.prober.inspect_config(config, self.enroller.env());
            }
            Effect::WriteReport { since, until } => {
                let period = Period::Between(since, until);
                self.reports.begin_daily(period, self.store, self.driver);
            }
            // Only a replay is told.
            Effect::Judged(_) => {}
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
                aside,
            } => self
                .clients
                .finish_run(agent, run, outcome, aside, self.driver),
            Effect::Closed { key, pause } => self.clients.answer_asker(&key, pause, self.driver),
        }
    }

    fn launch(&mut self, launch: Launch) {
        // Another supervisor may be running the same agents by now. A notifier may still tell of that.
        if !self.own_files.has_folder() && launch.purpose != Purpose::Notify {
            let why = Problem::new("the state folder has been removed");

            return children::report_unstarted(launch.id, &why, self.hub);
        }

        // Nobody can ask for the tail of a child that belongs to no agent.
        let tail = match &launch.agent {
            Some(agent) => self.tail(agent),
            None => Arc::default(),
        };
        let surroundings = Surroundings {
            config: self.driver.config().clone(),
            env: self.enroller.env(),
            tail,
        };

        self.children.launch(launch, surroundings);
    }

    /// Says in a run's tail, and to whoever waits for it, that some of its output may be lost.
    fn tell_of_cut_output(&mut self, id: ProcessId) {
        let Some(ChildRun { agent, run }) = self.children.run_of(id) else {
            return;
        };
        let Some(process) = self.driver.engine().processes().get(id) else {
            return;
        };
        let max_tail = process.settings().max_tail;

        let writer = self.tail(&agent).writer("dogwatch", Some(run), max_tail);
        writer.push(awaited::OUTPUT_CUT.as_bytes());

        self.clients.tell_run_waiter(&agent, awaited::OUTPUT_CUT);
    }

    /// Passes an order on. Whoever takes an answer reports its delivery.
    fn tell(&mut self, route: &Route, order: Order) {
        let mut answered = None;
        if let Order::Answer { pause, .. } = &order {
            answered = Some(*pause);
        }

        let taken = match route {
            Route::Process(id) => self.children.tell(*id, order),
            Route::Subscription(agent) => self.subscriptions.tell(agent, order),
            Route::Daemon => self.discovery.tell(order),
            // The engine's own gates open here, once the answer is stored.
            Route::Gate(_) | Route::Asker(_) | Route::Nowhere => {
                if let Some(pause) = answered {
                    self.driver.step(Input::Delivery(pause, Delivery::Written));
                }
                return;
            }
        };

        if let Err(SourceGone) = taken
            && let Some(pause) = answered
        {
            let failure = Delivery::Failed("its agent had gone".into());
            self.driver.step(Input::Delivery(pause, failure));
        }
    }

    fn tail(&mut self, agent: &AgentName) -> Arc<AgentTail> {
        self.tails.of(agent, self.store)
    }
}

fn draws_on_a_budget(launch: &Launch) -> bool {
    launch.purpose == Purpose::Work && !launch.task.settings.budgets.is_empty()
}
