//! The commands that `exec` runs, each known by the connection that tells of it.
//!
//! They are not our children. We keep their tails and look at their trees, and never signal them.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use tokio::runtime::Handle;

use super::caller::ClientId;
use super::driver::Driver;
use super::hub::Hub;
use super::sources::{PROSE_LINES, SEARCHED_LINES};
use super::tails::{TailWriter, Tails};
use crate::api::{ExecReport, ExecStart};
use crate::engine::{Input, WrappedExit, WrappedNews};
use crate::model::{AgentName, RunId, TextVisitor, TreeSample, WrappedEnd, WrappedProcess};
use crate::os::keeper::Trace;
use crate::store::Store;
use crate::{os, probe, text};

/// The parts that a report from `exec` may use.
pub struct WrapperServices<'a> {
    pub driver: &'a mut Driver,
    pub tails: &'a mut Tails,
    pub store: &'a Store,
}

pub struct Wrappers {
    hub: Arc<Hub>,
    runtime: Handle,
    commands: BTreeMap<ClientId, WrappedCommand>,
}

struct WrappedCommand {
    agent: AgentName,
    run: RunId,
    cwd: String,
    pid: Option<u32>,
    stdout: TailWriter,
    stderr: TailWriter,
}

impl Wrappers {
    pub fn new(hub: Arc<Hub>, runtime: Handle) -> Self {
        Self {
            hub,
            runtime,
            commands: BTreeMap::new(),
        }
    }

    pub fn hear(&mut self, client: ClientId, report: ExecReport, services: WrapperServices<'_>) {
        match report {
            ExecReport::Began(start) => self.begin(client, start, services),
            ExecReport::Wrote { stdout, stderr } => {
                let Some(command) = self.commands.get(&client) else {
                    return;
                };

                command.stdout.push(stdout.as_bytes());
                command.stderr.push(stderr.as_bytes());
                let news = Input::Wrapped(command.run, WrappedNews::Printed);
                services.driver.step(news);
            }
            ExecReport::Ended(end) => self.end(client, end, services),
        }
    }

    /// Ends the run of a client, if it has one.
    pub fn end(&mut self, client: ClientId, mut end: WrappedEnd, services: WrapperServices<'_>) {
        let WrapperServices {
            driver,
            tails,
            store,
        } = services;
        let Some(command) = self.commands.remove(&client) else {
            return;
        };

        // Its agent may have been forgotten meanwhile.
        if driver.engine().runs().wrapped().get(command.run).is_none() {
            return;
        }

        let masker = self.hub.secrets().masker();
        if let WrappedEnd::Unstarted(why) | WrappedEnd::OutputLost(why) = &mut end {
            masker.text(why);
        }

        let errors = command.stderr.last_plain_lines(SEARCHED_LINES, &masker);
        let mut exit = WrappedExit {
            end,
            stderr: text::last_error(&errors),
            prose: command.stdout.last_text(PROSE_LINES, &masker),
            folder: None,
            misplaced: None,
        };

        // Closing a ring ends its last line.
        drop(command.stdout);
        drop(command.stderr);
        tails.save_run(&command.agent, command.run, store);

        let has_failed = exit.end != WrappedEnd::Code(0);
        if !has_failed || !probe::may_blame_folder(errors.iter().map(String::as_str)) {
            driver.step(Input::Wrapped(command.run, WrappedNews::Ended(exit)));
            return;
        }

        // The paths that it names may be on a disk that hangs.
        let (hub, config) = (self.hub.clone(), driver.config().clone());
        self.runtime.spawn_blocking(move || {
            let lines = || errors.iter().map(String::as_str);
            let cwd = Path::new(&command.cwd);

            exit.misplaced = probe::misplaced(lines(), cwd, &config)
                .or_else(|| probe::misplaced_nearby(lines(), cwd));
            exit.folder = Some(command.cwd);

            hub.input(Input::Wrapped(command.run, WrappedNews::Ended(exit)));
        });
    }

    /// Returns whether a process is one of these commands, or is below one.
    pub fn is_inside_run(&self, trace: &Trace) -> bool {
        let mut roots = self.commands.values().filter_map(|command| command.pid);

        roots.any(|root| trace.is_at_or_below(root))
    }

    /// Looks at a quiet command's tree on another thread, and tells the engine what it saw.
    pub fn sample(&self, run: RunId, process: WrappedProcess) {
        let hub = self.hub.clone();

        self.runtime.spawn_blocking(move || {
            let mut sample = sample_of(process);
            hub.secrets().optional_text(&mut sample.blocked_writer);

            hub.input(Input::Wrapped(run, WrappedNews::Sampled(sample)));
        });
    }

    fn begin(&mut self, client: ClientId, start: ExecStart, services: WrapperServices<'_>) {
        if self.commands.contains_key(&client) {
            return;
        }
        let Some(run) = services.driver.open_wrapped(&start.agent, start.process) else {
            return;
        };

        let agent = services.driver.engine().roster().get(&start.agent);
        let Some(max_tail) = agent.map(|agent| agent.spec().settings.max_tail) else {
            return;
        };

        let tail = services.tails.of(&start.agent, services.store);
        let command = WrappedCommand {
            agent: start.agent,
            run,
            cwd: start.cwd,
            pid: start.process.map(|process| process.pid),
            stdout: tail.writer("", Some(run), max_tail),
            stderr: tail.writer("", Some(run), max_tail),
        };
        self.commands.insert(client, command);
    }
}

/// A command may have gone while the last of its output still waits for `exec`'s caller to read it.
fn sample_of(process: WrappedProcess) -> TreeSample {
    let root = if os::is_alive(process.pid) {
        process.pid
    } else {
        process.relay_pid
    };

    os::sample(root, None).sample
}
