//! The main thread's loop. It routes messages between the parts, and keeps one rule: store first, act second.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use tokio::runtime::Handle;

use super::caller::Caller;
use super::children::Children;
use super::clients::{Clients, Services, StartUps};
use super::config_desk::{ConfigDesk, ConfigOrder};
use super::discovery::{DeskServices, DiscoveryDesk, ScoutReport};
use super::driver::Driver;
use super::enroller::{ConfigStep, Enroller};
use super::file_watches::FileWatches;
use super::hub::{Emitted, Heard, Hub, HubMessage};
use super::insiders::{Insiders, is_inside_any_run};
use super::looks::LookOrder;
use super::own_files::{FilesNews, OwnFiles};
use super::performer::Performer;
use super::phone_desk::PhoneDesk;
use super::prober::Prober;
use super::receipts::Receipts;
use super::reports::ReportDesk;
use super::rule_desk::{self, Authority};
use super::sessions::SessionDesk;
use super::storage::Storage;
use super::subscriptions::Subscriptions;
use super::tails::Tails;
use super::wake_ups::WakeUps;
use super::wrappers::{WrapperServices, Wrappers};
use super::{batch, reader, spool};
use crate::api::{Reply, Request, RuleEntry};
use crate::config::Config;
use crate::engine::{Discovery, Exit, Input, ProcessNews};
use crate::model::{Environment, Operation, Problem, ProcessId, WarningTopic, WrappedEnd};
use crate::os;
use crate::store::Store;

/// The parts of a running supervisor. Each owns its state, and this has none besides.
pub struct Supervisor {
    hub: Arc<Hub>,
    driver: Driver,
    storage: Storage,
    own_files: OwnFiles,
    wake_ups: WakeUps,
    enroller: Enroller,
    configs: ConfigDesk,
    children: Children,
    subscriptions: Subscriptions,
    file_watches: FileWatches,
    prober: Prober,
    sessions: SessionDesk,
    discovery: DiscoveryDesk,
    reports: ReportDesk,
    phone: PhoneDesk,
    tails: Tails,
    clients: Clients,
    receipts: Receipts,
    wrappers: Wrappers,
}

impl Supervisor {
    pub fn new(
        driver: Driver,
        store: Store,
        own_files: OwnFiles,
        children: Children,
        env: Environment,
        hub: Arc<Hub>,
        runtime: Handle,
    ) -> Self {
        Self {
            driver,
            storage: Storage::new(store, hub.clone()),
            own_files,
            wake_ups: WakeUps::arrange(&hub, &runtime),
            enroller: Enroller::new(env, hub.secrets().clone()),
            configs: ConfigDesk::new(hub.clone(), runtime.clone()),
            children,
            subscriptions: Subscriptions::new(hub.clone(), runtime.clone()),
            file_watches: FileWatches::new(hub.clone(), runtime.clone()),
            reports: ReportDesk::new(hub.clone(), runtime.clone()),
            phone: PhoneDesk::new(hub.clone(), runtime.clone()),
            wrappers: Wrappers::new(hub.clone(), runtime.clone()),
            sessions: SessionDesk::new(hub.clone(), runtime.clone()),
            discovery: DiscoveryDesk::new(hub.clone(), runtime.clone()),
            prober: Prober::new(hub.clone(), runtime),
            tails: Tails::new(hub.clone()),
            clients: Clients::new(hub.clone()),
            receipts: Receipts::default(),
            hub,
        }
    }

    /// Puts in force the rules of the config that it was started with, unless an agent started it.
    pub fn take_up_rules(&mut self) {
        let authority = self.authority_of(Some(std::process::id().cast_signed()));

        rule_desk::follow_config(authority, &mut self.driver);
    }

    /// Returns the rules that have come from the config, for whoever started it in the foreground.
    pub fn take_new_rules(&mut self) -> Vec<RuleEntry> {
        self.driver.take_new_rules()
    }

    /// Starts the agents of a config, and the stored watches.
    pub fn start_agents(&mut self, config: Arc<Config>) {
        self.enroller.start(config, &mut self.driver);
    }

    /// Takes in what was emitted while no supervisor ran. A file goes once its events are stored.
    pub fn unspool(&mut self) {
        // A file that waits for a failing store goes now if it can, and is not listed again.
        self.catch_up_store();

        for path in spool::list(self.hub.state()) {
            // A file that is not read now stays, so none of its events count as unstored.
            if self.storage.check_writable(&mut self.driver).is_err() {
                return;
            }

            match spool::read(&path, &self.hub.secrets().masker()) {
                Ok((source, batch)) => {
                    self.receipts.owe_removal(path);

                    // Its sender was told only that it was spooled, and has gone.
                    if let Some(why) = self.driver.hear(source, batch).first() {
                        let text = format!("not all that was spooled could be taken: {why}");
                        self.driver.warn(WarningTopic::Spool, text);
                    }

                    self.commit_emission();
                }
                Err(problem) => self.driver.warn(WarningTopic::Spool, problem.to_string()),
            }
        }
    }

    /// Serves until it has been shut down and every child has gone.
    pub fn run(&mut self, inbox: &Receiver<HubMessage>) {
        self.keep_discovering();

        while !self.driver.has_finished() {
            let message = self.next_message(inbox);
            self.driver.read_clocks();

            if self.own_files.mind(&mut self.storage, &mut self.driver) == FilesNews::Restored {
                self.unspool();
            }

            match message {
                Ok(message) => self.handle(message),
                Err(RecvTimeoutError::Timeout) => self.driver.step(Input::Wake),
                Err(RecvTimeoutError::Disconnected) => break,
            }

            if self.driver.is_urgent() || self.storage.is_batch_due() {
                self.commit();
                self.clients.send_views(&self.driver);
            }

            while let Some(run) = self.clients.take_due_run(&self.driver) {
                self.serve(Request::Run(run.request), run.caller);
            }
        }
    }

    /// Stores all that is left, sees the keeper off, and gives up the state folder. It fails if the
    /// supervisor had to stop by itself.
    pub fn finish(mut self) -> Result<(), Problem> {
        self.own_files
            .save_store(&mut self.storage, &mut self.driver);

        if self.own_files.has_folder() {
            let store = self.storage.store();
            self.reports.write_unwritten(store, &mut self.driver);
        }

        self.storage.prepare_last_commit(&mut self.driver);
        self.commit();

        if let Some(loss) = self.storage.loss() {
            tracing::error!("{loss}");
            self.clients.tell_of_loss(&loss);
        }

        self.tails.save_all(self.storage.store());
        self.children.finish();

        if self.own_files.has_folder() {
            self.prober.take_last_looks(self.driver.engine());
        }
        os::end_helpers();

        let reason_to_stop = self.own_files.reason_to_stop();
        self.own_files.give_up(self.storage);

        reason_to_stop.map_or(Ok(()), Err)
    }

    /// Takes the next message. Before it waits for one, everything is committed and shown.
    fn next_message(
        &mut self,
        inbox: &Receiver<HubMessage>,
    ) -> Result<HubMessage, RecvTimeoutError> {
        if let Ok(message) = inbox.try_recv() {
            return Ok(message);
        }

        self.commit();
        self.clients.send_views(&self.driver);

        let deadlines = [
            self.clients.deadline(&self.driver),
            self.storage.deadline(),
            self.own_files.deadline(),
            self.tails_deadline(),
        ];
        let at_most = deadlines
            .into_iter()
            .flatten()
            .map(|at| at.saturating_duration_since(Instant::now()))
            .fold(self.wake_ups.longest_rest(), Duration::min);

        inbox.recv_timeout(self.driver.plan_rest(at_most))
    }

    /// Returns when the tails are next to be stored. None is while the store fails.
    fn tails_deadline(&self) -> Option<Instant> {
        if self.storage.is_failing() {
            None
        } else {
            self.tails.deadline()
        }
    }

    fn handle(&mut self, message: HubMessage) {
        match message {
            HubMessage::Input(input) => self.driver.step(input),
            HubMessage::Probed(input) => {
                self.prober.record_result();
                self.driver.step(input);
            }
            HubMessage::Heard(heard) => _ = self.hear(heard),
            HubMessage::LogRead(input, place) => {
                self.driver.step(input);
                drop(place);
            }
            HubMessage::Tapped(taps, place) => {
                self.check_store_for_resume();
                self.driver.step(Input::Tapped(taps));
                drop(place);
            }
            HubMessage::Emitted(emitted) => self.hear_emission(emitted),
            HubMessage::Request(request, caller) => self.serve(request, caller),
            HubMessage::ClientLeft(client) => {
                self.receipts.forget(client);
                self.clients.remove(client, &mut self.driver);

                let services = WrapperServices {
                    driver: &mut self.driver,
                    tails: &mut self.tails,
                    store: self.storage.store(),
                };
                self.wrappers.end(client, WrappedEnd::Lost, services);
            }
            HubMessage::Prepared(id, prepared) => self.children.start_prepared(id, prepared),
            HubMessage::ConfigRead(config) => self.take_config(config),
            HubMessage::KeeperSaid(notice) => {
                if let Some(input) = self.children.hear_keeper(notice) {
                    self.driver.step(input);
                }
            }
            HubMessage::KeeperDied => {
                if let Err(problem) = self.children.replace_keeper() {
                    self.driver.warn(WarningTopic::Keeper, problem.to_string());
                }
            }
            HubMessage::Sampled(id, tree) => {
                let input = self.children.record_sample(id, tree);
                self.driver.step(input);
            }
            HubMessage::Printed(agent, printout) => self.clients.pass_on_printout(&agent, printout),
            HubMessage::ChildEnded(id, exit) => self.end_child(id, exit),
            HubMessage::DailyReportMade(period, report) => {
                self.reports.write_daily(period, report, &mut self.driver);
            }
            HubMessage::Scouted(report) => self.hear_scout(report),
            HubMessage::CheckpointEnded => self.storage.record_checkpoint_end(),
            HubMessage::TailChanged => self.tails.record_change(),
            HubMessage::FolderChanged => self.own_files.look_soon(),
            HubMessage::Reload => self.order_config(ConfigOrder::ReloadOnSignal),
            HubMessage::Shutdown => self.driver.shut_down(),
        }
    }

    /// Returns why any of the events were dropped.
    fn hear(&mut self, heard: Heard) -> Vec<String> {
        let events = heard.batch.events.len();

        let dropped = self.driver.hear(heard.source, heard.batch);
        self.storage.release(heard.place, events);

        dropped
    }

    fn hear_scout(&mut self, report: ScoutReport) {
        let is_inside_run = |pid| is_inside_any_run(pid, &self.children, &self.wrappers);
        let services = DeskServices {
            driver: &mut self.driver,
            store: self.storage.store(),
            is_inside_run: &is_inside_run,
        };

        self.discovery.hear(report, services);
        self.answer_discoverers();
    }

    /// Switches `discover` on, with the caller's folders, or else off.
    fn switch_discovery(&mut self, folders: Option<Environment>, caller: Caller) {
        self.driver
            .step(Input::Discovery(Discovery::Switched(folders)));
        self.keep_discovering();

        self.discovery.await_first_look(caller);
        self.answer_discoverers();
    }

    fn keep_discovering(&mut self) {
        self.discovery
            .keep_up(&mut self.driver, &self.enroller.env());
    }

    fn answer_discoverers(&mut self) {
        for caller in self.discovery.take_due_callers() {
            let reply = Reply::Discovering(self.driver.engine().is_discovering());

            self.clients.reply_once_committed(caller, reply);
        }
    }

    /// Gives an emission to the engine, or refuses it: never both.
    fn hear_emission(
        &mut self,
        Emitted {
            heard,
            bytes,
            caller,
        }: Emitted,
    ) {
        if let Some(error) = self.receipts.earlier_refusal(&caller) {
            return self.receipts.refuse(caller, error);
        }

        let events = heard.batch.events.len();
        self.catch_up_store();
        if let Err(error) = self.storage.check_room_for(events, bytes, &mut self.driver) {
            return self.receipts.refuse(caller, error);
        }

        let mut skipped = batch::skip_reasons(&heard.batch);
        skipped.extend(self.hear(heard));

        self.receipts.owe_reply(caller, events, skipped);
        self.commit_emission();
    }

    /// Tries a failing store at once, so that a retry succeeds as soon as there is room.
    fn catch_up_store(&mut self) {
        if self.storage.is_failing() {
            self.storage.retry(&mut self.driver);
            self.commit();
        }
    }

    /// Finds out whether the store fails, so that the engine refuses a resume that could not be stored.
    fn check_store_for_resume(&mut self) {
        self.catch_up_store();
        let _ = self.storage.check_writable(&mut self.driver);
    }

    /// Commits at once, so that the log lines which are kept through a failure are few.
    fn commit_emission(&mut self) {
        self.storage.promise_next_commit();
        self.commit();
    }

    fn serve(&mut self, request: Request, caller: Caller) {
        self.driver.step(Input::Wake);

        if let Request::Unspool = request {
            self.unspool();
        } else if let Request::PreviewChanges(agent) = &request {
            let order = LookOrder::new(self.driver.engine(), agent);
            self.prober.preview_changes(order, caller.clone());
        } else if is_resume(&request) {
            self.check_store_for_resume();
        } else if reader::reads_committed_state(&request) {
            self.commit();
        }

        if let Request::Up(up) = request {
            return self.order_config(ConfigOrder::Up(up, caller));
        }
        if let Request::Reload(path) = request {
            return self.order_config(ConfigOrder::Reload(path, caller));
        }
        if let Request::Discover(folders) = request {
            return self.switch_discovery(folders, caller);
        }
        if let Request::Rules(request) = &request {
            let authority = if rule_desk::depends_on_authority(request, self.driver.engine()) {
                self.authority_of(caller.pid())
            } else {
                Authority::Anyone
            };

            if let Some(reply) = rule_desk::serve(request, authority, &mut self.driver) {
                return self.clients.reply_once_committed(caller, reply);
            }
        }
        if let Request::Report(period) = request {
            let store = self.storage.store();
            return self.reports.answer(period, caller, store, &self.driver);
        }

        let services = Services {
            driver: &mut self.driver,
            enroller: &mut self.enroller,
            tails: &mut self.tails,
            storage: &self.storage,
            children: &self.children,
            wrappers: &mut self.wrappers,
            sessions: &mut self.sessions,
        };
        self.clients.serve(request, caller, services);
    }

    /// A caller whose process the system does not name may be anyone.
    fn authority_of(&self, pid: Option<i32>) -> Authority {
        let insiders = Insiders {
            children: &self.children,
            wrappers: &self.wrappers,
            engine: self.driver.engine(),
            state: self.hub.state(),
        };

        match pid {
            Some(pid) if !insiders.include(pid) => Authority::Operator,
            Some(_) | None => Authority::Anyone,
        }
    }

    /// Queues an order to read the config. One that needs no reading waits for no other.
    fn order_config(&mut self, order: ConfigOrder) {
        match self.enroller.step_for(&order, &self.driver) {
            ConfigStep::Read(_) => self.configs.add(order),
            ConfigStep::Reply(reply) => self.clients.answer_order(order, reply, &mut self.driver),
        }

        self.read_next_config();
    }

    fn read_next_config(&mut self) {
        while let Some(order) = self.configs.take_next() {
            match self.enroller.step_for(&order, &self.driver) {
                ConfigStep::Read(reading) => self.configs.read(order, reading),
                ConfigStep::Reply(reply) => {
                    self.clients.answer_order(order, reply, &mut self.driver);
                }
            }
        }
    }

    /// Carries out the order whose config has been read. A bad config changes nothing.
    fn take_config(&mut self, config: Result<Arc<Config>, Problem>) {
        let Some((order, reading)) = self.configs.take_finished() else {
            return;
        };
        let authority = self.authority_of(order.sender());
        let driver = &mut self.driver;

        let reply = match config {
            Ok(config) => self
                .enroller
                .take_config(&order, authority, config, reading.env, driver),
            Err(problem) => Reply::BadConfig(problem),
        };
        self.clients.answer_order(order, reply, driver);

        self.keep_discovering();
        self.read_next_config();
    }

    fn end_child(&mut self, id: ProcessId, mut exit: Exit) {
        if let Some(ended) = self.children.record_end(id, &mut exit.status) {
            let store = self.storage.store();
            self.tails.save_run(&ended.agent, ended.run, store);
        }

        let news = ProcessNews::Ended(Box::new(exit));
        self.driver.step(Input::Process(id, news));
    }

    /// Commits until nothing waits, since an effect can give the engine more to store.
    fn commit(&mut self) {
        self.commit_once();
        while self.driver.is_urgent() {
            self.commit_once();
        }
        self.clients.keep_informed(&mut self.driver);
        self.storage.start_batch();

        if self.storage.is_failing() {
            self.storage.retry_if_due(&mut self.driver);
        } else {
            self.tails.save_if_due(self.storage.store());
        }

        self.storage.prune_if_due(&self.driver);
        self.prober.prune_if_due(self.driver.engine());
    }

    /// Stores what has changed, then performs the effects, and then replies.
    fn commit_once(&mut self) {
        let (changes, effects) = self.driver.take();
        if !changes.rows.pauses.is_empty() {
            self.clients.hurry_views();
        }

        self.prober.forget(&changes.forgotten);
        for agent in &changes.forgotten {
            self.tails.forget(agent);
        }

        let written = self.storage.write(changes, &mut self.driver);

        for effect in effects {
            match &written {
                Ok(()) => self.performer().perform(effect),
                Err(error) => self.performer().perform_unstored(effect, error),
            }
        }

        if let Err(error) = &written {
            self.clients.refuse_unstored(error, &mut self.driver);
        }
        if !self.storage.is_failing() {
            self.receipts.issue();
        }
        self.clients.send_replies(self.start_ups());
    }

    fn start_ups(&self) -> StartUps {
        if self.prober.is_busy() || self.children.is_spawning() || self.driver.is_urgent() {
            StartUps::UnderWay
        } else {
            StartUps::Finished
        }
    }

    fn performer(&mut self) -> Performer<'_> {
        Performer {
            hub: &self.hub,
            own_files: &self.own_files,
            store: self.storage.store(),
            children: &mut self.children,
            clients: &mut self.clients,
            discovery: &self.discovery,
            driver: &mut self.driver,
            enroller: &mut self.enroller,
            file_watches: &mut self.file_watches,
            phone: &mut self.phone,
            prober: &mut self.prober,
            reports: &mut self.reports,
            sessions: &mut self.sessions,
            subscriptions: &mut self.subscriptions,
            tails: &mut self.tails,
            wrappers: &mut self.wrappers,
        }
    }
}

fn is_resume(request: &Request) -> bool {
    matches!(request, Request::Operate { operation: Operation::Answer { answer, .. }, .. } if answer.resumes())
}
