//! The thread that looks at the programs' folders whenever they change, and at no other time but one:
//! a process that is killed changes no file, so those that are listed are looked for now and then.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::daemon_link::DaemonLink;
use super::folder_watch::FolderWatch;
use super::reports::{ScoutLine, ScoutSubject, Stir};
use super::trail::{ScoutTools, Trail};
use crate::config::Prices;
use crate::engine::Discovery;
use crate::model::{
    Calendar, Liveness, SessionId, Span, TerminalState, Time, WarningTopic, limits,
};
use crate::os;
use crate::probe::{ProgramFolders, SeenSession, SessionCatalog};
use crate::protocol::SessionStore;

/// Changes come in bursts, and one look takes in a whole burst.
const BURST: Duration = Duration::from_millis(50);

/// How often listed processes are looked for, and folders that cannot be watched are listed.
const LOOK_EVERY: Span = Span::seconds(5);

/// What a scout is to look at, and how it is to count.
#[derive(Clone, PartialEq)]
pub struct ScoutPlan {
    pub folders: Vec<ProgramFolders>,
    pub prices: Prices,
    pub calendar: Calendar,
}

pub struct Scout {
    programs: Vec<ScoutedProgram>,
    prices: Prices,
    calendar: Calendar,
    watch: FolderWatch,
    line: ScoutLine,
    daemon: DaemonLink,
    daemon_states: BTreeMap<SessionId, TerminalState>,
    /// Some folder cannot be watched or listed, so no change may stir us.
    is_blind: bool,
    warning: Option<String>,
}

struct ScoutedProgram {
    catalog: SessionCatalog,
    trails: BTreeMap<SessionId, Trail>,
}

/// What ends a wait.
enum Waking {
    Stirred(StirBurst),
    Timeout,
    Stop,
}

/// All that has stirred since the last look.
#[derive(Default)]
struct StirBurst {
    changed: BTreeSet<PathBuf>,
    from_daemon: Vec<Discovery>,
}

impl Scout {
    /// It touches no file until it runs.
    pub fn new(plan: ScoutPlan, line: ScoutLine, daemon: DaemonLink, stirs: Sender<Stir>) -> Self {
        let mut wanted = Vec::new();
        let mut programs = Vec::new();

        for folders in plan.folders {
            let catalog = SessionCatalog::new(folders);

            wanted.push(catalog.folders().logs.clone());
            wanted.extend(catalog.registry());
            programs.push(ScoutedProgram {
                catalog,
                trails: BTreeMap::new(),
            });
        }

        Self {
            programs,
            prices: plan.prices,
            calendar: plan.calendar,
            watch: FolderWatch::new(wanted, stirs),
            line,
            daemon,
            daemon_states: BTreeMap::new(),
            is_blind: false,
            warning: None,
        }
    }

    /// Looks, and waits for a reason to look again, until it is told to stop.
    pub fn run(mut self, stirs: &Receiver<Stir>) {
        self.look(StirBurst::default());

        let listed = self.programs.iter().flat_map(ScoutedProgram::listed);
        self.line.tell(ScoutSubject::Listed(listed.collect()));

        loop {
            match self.wait(stirs) {
                Waking::Stirred(burst) => self.look(burst),
                Waking::Timeout if self.has_reason_to_look() => self.look(StirBurst::default()),
                Waking::Timeout => {}
                Waking::Stop => return,
            }
        }
    }

    /// Whether anything can have changed, though nothing has stirred.
    fn has_reason_to_look(&self) -> bool {
        let is_trail_due = self.trail_deadline().is_some_and(|at| at <= os::now());
        let is_unchanged = |program: &ScoutedProgram| program.catalog.has_same_processes();

        self.is_blind || is_trail_due || !self.programs.iter().all(is_unchanged)
    }

    fn wait(&mut self, stirs: &Receiver<Stir>) -> Waking {
        let first = match self.deadline() {
            Some(at) => stirs.recv_timeout((at - os::now()).to_std().unwrap_or_default()),
            None => stirs.recv().map_err(RecvTimeoutError::from),
        };

        let first = match first {
            Ok(stir) => stir,
            Err(RecvTimeoutError::Timeout) => return Waking::Timeout,
            Err(RecvTimeoutError::Disconnected) => return Waking::Stop,
        };

        thread::sleep(BURST);

        let mut burst = StirBurst::default();
        for stir in [first].into_iter().chain(stirs.try_iter()) {
            match stir {
                Stir::Changed(path) => _ = burst.changed.insert(path),
                Stir::Missed => _ = burst.changed.insert(everything()),
                Stir::FromDaemon(news) => burst.from_daemon.push(*news),
                Stir::DaemonStates(states) => self.daemon_states = states,
                Stir::Stop => return Waking::Stop,
            }
        }

        Waking::Stirred(burst)
    }

    fn deadline(&self) -> Option<Time> {
        let is_polled = self.is_blind || self.trails().any(|it| it.is_listed() && it.has_process());
        let next_poll = is_polled.then(|| os::now() + LOOK_EVERY);

        [self.trail_deadline(), next_poll]
            .into_iter()
            .flatten()
            .min()
    }

    fn trail_deadline(&self) -> Option<Time> {
        self.trails().filter_map(Trail::deadline).min()
    }

    fn trails(&self) -> impl Iterator<Item = &Trail> {
        self.programs.iter().flat_map(|it| it.trails.values())
    }

    fn look(&mut self, mut burst: StirBurst) {
        let mut trouble = None;

        let renewed = self.watch.renew();
        if !matches!(renewed, Ok(false)) || self.is_blind {
            burst.changed = BTreeSet::from([everything()]);
        }
        if let Err(error) = renewed {
            trouble = Some(format!(
                "discover cannot watch the agents' folders, and lists them every {}s: {error}",
                LOOK_EVERY.num_seconds()
            ));
        }

        let mut left_out = None;

        for mut program in mem::take(&mut self.programs) {
            trouble = trouble.or(program.refresh(&burst.changed));
            left_out = self.follow(&mut program).or(left_out);

            self.programs.push(program);
        }

        self.is_blind = trouble.is_some();
        self.report(trouble.or(left_out), burst.from_daemon);
    }

    /// Brings each of a program's sessions up to date. Returns a warning if any is left out.
    fn follow(&self, program: &mut ScoutedProgram) -> Option<String> {
        let now = os::now();
        let store = program.catalog.folders().store;

        let mut sessions = program.catalog.sessions(now);
        let surplus = sessions.len().saturating_sub(limits::LISTED_SESSIONS);
        sessions.sort_by_key(|seen| seen.written_at);
        sessions.drain(..surplus);

        for seen in &mut sessions {
            if let Liveness::Open { state, .. } = &mut seen.liveness
                && let Some(told) = self.daemon_states.get(&seen.id)
            {
                state.clone_from(told);
            }
        }
        program.see(sessions, now);

        let mut tools = ScoutTools {
            catalog: &mut program.catalog,
            line: &self.line,
            prices: &self.prices,
            calendar: self.calendar,
            now,
        };

        // One that has ended goes first, so that a newcomer can have its row.
        for (session, mut trail) in program.trails.extract_if(.., |_, it| it.has_ended(now)) {
            if trail.is_listed() {
                trail.carry_on(&mut tools);
                self.line
                    .tell(ScoutSubject::News(Discovery::Ended(session)));
            }
        }
        for trail in program.trails.values_mut() {
            trail.carry_on(&mut tools);
        }

        if surplus > 0 {
            return Some(format!(
                "discover lists the latest {} sessions of {store}, and leaves out {surplus}",
                limits::LISTED_SESSIONS
            ));
        }

        let foreign = program.catalog.foreign_log(now)?.display();
        Some(format!(
            "discover leaves out {foreign}: it is in a format that dogwatch does not know"
        ))
    }

    fn report(&mut self, warning: Option<String>, from_daemon: Vec<Discovery>) {
        if warning != self.warning {
            self.warning.clone_from(&warning);
            self.line
                .tell(ScoutSubject::Warning(WarningTopic::Discover, warning));
        }

        for news in from_daemon {
            self.line.tell(ScoutSubject::News(news));
        }

        for program in &self.programs {
            if program.catalog.folders().store == SessionStore::Codex {
                self.daemon.follow(program.listed());
            }
        }
    }
}

impl ScoutedProgram {
    /// Returns a warning if a folder could not be listed.
    fn refresh(&mut self, changed: &BTreeSet<PathBuf>) -> Option<String> {
        let mut warning = None;

        for path in changed {
            if let Some((folder, error)) = self.catalog.refresh(path).unlisted.first() {
                warning = Some(format!(
                    "discover cannot list {}: {error}",
                    folder.display()
                ));
            }
        }

        warning
    }

    fn see(&mut self, sessions: Vec<SeenSession>, now: Time) {
        let pids: Vec<u32> = sessions.iter().filter_map(|it| it.liveness.pid()).collect();
        let by_id = sessions.into_iter().map(|seen| (seen.id.clone(), seen));
        let mut unmatched: BTreeMap<SessionId, SeenSession> = by_id.collect();

        for (id, trail) in &mut self.trails {
            match unmatched.remove(id) {
                Some(seen) => trail.see(seen),
                None => trail.miss(&pids, now),
            }
        }
        for (id, seen) in unmatched {
            self.trails.insert(id, Trail::new(seen, now));
        }
    }

    fn listed(&self) -> BTreeSet<SessionId> {
        let listed = self.trails.iter().filter(|(_, trail)| trail.is_listed());

        listed.map(|(id, _)| id.clone()).collect()
    }
}

/// The path under which all others lie.
fn everything() -> PathBuf {
    Path::new("/").to_owned()
}
