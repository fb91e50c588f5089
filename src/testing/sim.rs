//! A stand-in for the supervisor: children are scripts, and time moves from one deadline to the next.

use std::collections::BTreeMap;
use std::sync::Arc;

pub use serde_json::{Value, json};

pub use crate::api::*;
use crate::config::{self, Config, Context, MetricSource};
pub use crate::engine::*;
pub use crate::model::*;
use crate::protocol::{Conversation, Setup};
use crate::store::Store;

/// The machine around the agents.
#[derive(Default)]
pub struct Files {
    pub metrics: BTreeMap<String, i64>,
    pub flaws: Vec<Flaw>,
    pub pins: Vec<PinnedFile>,
    /// Whatever a script wants to remember or be told.
    pub marks: Vec<String>,
}

impl Files {
    pub fn has(&self, mark: &str) -> bool {
        self.marks.iter().any(|known| known == mark)
    }

    pub fn bump(&mut self, metric: &str) {
        *self.metrics.entry(metric.into()).or_default() += 1;
    }
}

/// What a child does: it prints these events after a second, and exits a while later.
#[derive(Default)]
pub struct Play {
    pub events: Vec<Value>,
    pub code: i32,
    pub seconds: i64,
    pub misplaced: Option<Misplaced>,
}

pub fn prints(events: impl IntoIterator<Item = Value>) -> Play {
    Play {
        events: events.into_iter().collect(),
        ..Play::default()
    }
}

pub fn exits(code: i32) -> Play {
    Play {
        code,
        ..Play::default()
    }
}

pub fn target(launch: &Launch) -> &str {
    &launch.task.settings.env["DOGWATCH_TARGET"]
}

pub fn hours(count: i64) -> Span {
    Span::hours(count)
}

pub fn minutes(count: i64) -> Span {
    Span::minutes(count)
}

type Script = Box<dyn FnMut(&Launch, &mut Files) -> Play>;

pub struct Sim {
    pub engine: Engine,
    pub now: Time,
    pub files: Files,
    pub starts: Vec<(Time, Launch)>,
    pub log: Vec<Logged>,
    /// What the engine asked that the simulation does not itself perform.
    pub effects: Vec<Effect>,
    pub reports: Vec<Report>,
    script: Script,
    coming: Vec<(Time, Input)>,
    unstored: Vec<Changes>,
    store: Store,
    _folder: tempfile::TempDir,
}

fn parse(text: &str) -> Arc<Config> {
    Arc::new(
        config::parse(
            text,
            Some("/project/dogwatch.toml".as_ref()),
            &Context::default(),
        )
        .unwrap(),
    )
}

pub fn events(values: &[Value]) -> Batch {
    let mut conversation = Conversation::new(Protocol::Native, Setup::default());
    for value in values.iter() {
        conversation.event_line(value.to_string().as_bytes());
    }
    assert_eq!(conversation.out.skipped, []);
    Batch {
        events: conversation.out.events,
        ..Batch::default()
    }
}

impl Sim {
    pub fn new(config: &str, script: impl FnMut(&Launch, &mut Files) -> Play + 'static) -> Self {
        Self::at("2026-01-05T00:00:00Z", config, script)
    }

    /// With no agent of our own: events come from [`Sim::emit`].
    pub fn watching(config: &str) -> Self {
        Self::new(config, |_, _| exits(0))
    }

    pub fn at(
        start: &str,
        config: &str,
        script: impl FnMut(&Launch, &mut Files) -> Play + 'static,
    ) -> Self {
        let (now, config, folder) = (
            start.parse().unwrap(),
            parse(config),
            tempfile::tempdir().unwrap(),
        );
        let (store, saved) = Store::open(folder.path(), "").unwrap();
        let engine = Engine::new(config.clone(), saved, Mode::Live, now);
        let (files, starts, log, effects, reports, unstored) = Default::default();
        let coming = vec![(
            now,
            Input::Configure {
                config,
                start: true,
            },
        )];
        Self {
            engine,
            now,
            files,
            starts,
            log,
            effects,
            reports,
            script: Box::new(script),
            coming,
            unstored,
            store,
            _folder: folder,
        }
    }

    pub fn step(&mut self, input: Input) {
        self.engine.step(input, self.now);
        self.perform();
    }

    pub fn pass(&mut self, span: Span) {
        let (end, mut idle_wakes) = (self.now + span, 0);
        loop {
            let next = (0..self.coming.len()).min_by_key(|place| self.coming[*place].0);
            let wake = self.engine.next_deadline().unwrap_or(Time::MAX_UTC);
            let (at, input) = match next.filter(|next| self.coming[*next].0 <= wake.min(end)) {
                Some(next) => self.coming.remove(next),
                None if wake <= end => (wake, Input::Wake),
                None => break,
            };
            idle_wakes = if at <= self.now && matches!(input, Input::Wake) {
                idle_wakes + 1
            } else {
                0
            };
            assert!(
                idle_wakes < 5,
                "the engine asks to be woken, and then does nothing"
            );
            self.now = self.now.max(at);
            self.step(input);
        }
        self.now = end;
        self.step(Input::Wake);
    }

    pub fn emit(&mut self, agent: &str, values: impl IntoIterator<Item = Value>) {
        self.pass(Span::zero());
        let source = Source::Emit {
            agent: agent.into(),
            id: format!("{}-{}", self.now, self.log.len()),
        };
        self.step(Input::Heard(source, events(&Vec::from_iter(values))));
    }

    pub fn reload(&mut self, config: &str) {
        self.step(Input::Configure {
            config: parse(config),
            start: false,
        });
    }

    pub fn sleep(&mut self, span: Span) {
        let since = self.now;
        self.now += span;
        for (at, _) in &mut self.coming {
            *at += span;
        }
        self.step(Input::Away { since });
    }

    pub fn jump_clock(&mut self, by: Span) {
        self.now += by;
        for (at, _) in &mut self.coming {
            *at += by;
        }
        self.step(Input::ClockJumped(by));
    }

    /// The supervisor is killed, and started again after `down`.
    pub fn crash(&mut self, down: Span) {
        self.flush();
        self.now += down;
        let config = self.engine.config().clone();
        self.engine = Engine::new(
            config.clone(),
            self.store.load().unwrap(),
            Mode::Live,
            self.now,
        );
        self.coming.clear();
        self.step(Input::Configure {
            config,
            start: true,
        });
    }

    pub fn operate(&mut self, operation: Operation) -> Result<String, Problem> {
        let result = self.engine.operate(operation, "tester", self.now);
        let result = crate::present::operation_result(&self.engine, result);
        self.perform();
        self.pass(Span::zero());
        result
    }

    pub fn command(&mut self, agent: &str, verb: Verb) {
        self.operate(Operation::Agent {
            agent: agent.into(),
            verb,
        })
        .unwrap();
    }

    pub fn open_pauses(&self) -> Vec<PauseEntry> {
        self.snapshot()
            .pauses
            .into_iter()
            .filter(PauseEntry::is_open)
            .collect()
    }

    /// Answers the only open pause, and returns it.
    pub fn answer(&mut self, decision: Decision) -> PauseEntry {
        let [pause] = self.open_pauses().try_into().unwrap();
        self.operate(Operation::Answer {
            pause: pause.id.clone(),
            answer: Answer::plain(decision),
        })
        .unwrap();
        pause
    }

    pub fn snapshot(&self) -> Snapshot {
        crate::present::snapshot(&self.engine, None)
    }

    pub fn agent(&self) -> AgentEntry {
        crate::present::summary(&self.engine, None).agents.remove(0)
    }

    /// The first agent's causes that need attention.
    pub fn faults(&self) -> Vec<String> {
        self.agent()
            .causes
            .into_iter()
            .filter(|cause| cause.rank().is_fault())
            .map(|cause| cause.code.to_string())
            .collect()
    }

    pub fn finding(&self, id: &str) -> FindingEntry {
        self.snapshot()
            .findings
            .into_iter()
            .find(|finding| finding.id == id)
            .unwrap()
    }

    pub fn runs(&self) -> Vec<&(Time, Launch)> {
        self.starts
            .iter()
            .filter(|(_, launch)| launch.purpose == Purpose::Work)
            .collect()
    }

    pub fn logged(&self, kind: &str) -> Vec<Value> {
        let of_kind = self
            .log
            .iter()
            .filter(|line| line.json.contains(&format!("\"type\":\"{kind}\"")));
        of_kind
            .map(|line| serde_json::from_str(&line.json).unwrap())
            .collect()
    }

    /// Every cause needing attention that any agent has had at any time.
    pub fn alarms(&self) -> Vec<Cause> {
        let causes = self
            .logged("dogwatch.verdict")
            .into_iter()
            .flat_map(|fact| serde_json::from_value::<Vec<Cause>>(fact["causes"].clone()).unwrap());
        causes.filter(|cause| cause.rank().is_fault()).collect()
    }

    fn flush(&mut self) {
        for changes in self.unstored.drain(..) {
            self.store
                .commit(&Changes {
                    durable: false,
                    log: Vec::new(),
                    ..changes
                })
                .unwrap()
        }
    }

    fn perform(&mut self) {
        let (changes, effects) = self.engine.take();
        self.log.extend(changes.log.iter().cloned());
        // A mark of life alone is outdated by the next.
        let is_mere_mark = |changes: &mut Changes| {
            *changes
                == Changes {
                    rows: Rows {
                        meta: changes.rows.meta.clone(),
                        ..Rows::default()
                    },
                    ..Changes::default()
                }
        };
        let earlier = self
            .unstored
            .pop_if(is_mere_mark)
            .and_then(|earlier| earlier.rows.meta);
        self.unstored.push(Changes {
            rows: Rows {
                meta: changes.rows.meta.clone().or(earlier),
                ..changes.rows
            },
            ..changes
        });
        for effect in effects {
            match effect {
                Effect::Launch(launch) => self.launch(*launch),
                Effect::Notify { mut launch, notice } => {
                    launch.input = Some(crate::present::notice(&self.engine, &notice));
                    self.launch(*launch);
                }
                Effect::Probe { spec, .. } => {
                    let polled = spec
                        .metrics
                        .iter()
                        .filter(|(_, metric)| metric.source != MetricSource::Events);
                    let readings = polled.map(|(name, _)| MetricProbe {
                        name: name.clone(),
                        value: Ok(Amount::whole(
                            self.files.metrics.get(name).copied().unwrap_or(0),
                        )),
                    });
                    let sight = ProbeResult {
                        flaws: self.files.flaws.clone(),
                        pins: self.files.pins.clone(),
                        readings: readings.collect(),
                        git: None,
                    };
                    self.coming
                        .push((self.now, Input::Probed(spec.name.clone(), sight)));
                }
                Effect::Signal(id, Signal::Terminate | Signal::Kill) => {
                    self.coming.retain(|(_, input)| !matches!(input, Input::Process(of, _) | Input::Heard(Source::Process(of), _) if *of == id));
                    self.coming.push((
                        self.now,
                        Input::Process(
                            id,
                            ProcessNews::Ended(Exit {
                                status: Status::Signal(15),
                                ..Exit::default()
                            }),
                        ),
                    ));
                }
                Effect::Tell(Route::Gate(_), Order::Answer { pause, .. }) => self
                    .coming
                    .push((self.now, Input::Delivery(pause, Delivery::Written))),
                Effect::WriteReport { since, until } => {
                    self.flush();
                    let period = Period::Between(since, until);
                    let totals = self
                        .store
                        .totals(period, &self.engine.config().calendar, self.now)
                        .unwrap();
                    self.reports
                        .push(crate::present::report(&self.engine, period, &totals));
                }
                effect => self.effects.push(effect),
            }
        }
    }

    fn launch(&mut self, launch: Launch) {
        let Play {
            events: printed,
            code,
            seconds,
            misplaced,
        } = (self.script)(&launch, &mut self.files);
        let mut exit = Exit {
            status: Status::Code(code),
            misplaced,
            ..Exit::default()
        };
        if let Purpose::Scan(_) = launch.purpose {
            exit.captured =
                Captured::Scan(crate::protocol::scan(&Value::from(printed).to_string()));
        } else if printed.iter().any(|event| event.get("type").is_some()) {
            self.coming.push((
                self.now + Span::seconds(1),
                Input::Heard(Source::Process(launch.id), events(&printed)),
            ));
        }
        self.coming.push((
            self.now + Span::seconds(seconds.max(2)),
            Input::Process(launch.id, ProcessNews::Ended(exit)),
        ));
        self.starts.push((self.now, launch));
    }
}

/// The lesson-review loop, as assets/examples has it.
pub const LESSONS: &str = include_str!("../../assets/examples/lesson-review/dogwatch.toml");

/// Its scanners and its action. Marks in `files` break one link each.
pub fn lessons(launch: &Launch, files: &mut Files) -> Play {
    match &launch.purpose {
        Purpose::Scan(name) if name == "lint" => {
            prints((1..=31).map(|number| json!({"id": format!("lint-{number}")})))
        }
        Purpose::Scan(_) => {
            let action = if files.has("no actions") {
                "report"
            } else {
                "review_lesson"
            };
            let unreviewed = (1..=57)
                .map(|number| format!("lesson-{number:02}"))
                .filter(|lesson| !files.has(lesson));
            prints(
                unreviewed.map(|lesson| json!({"id": lesson, "action": action, "target": lesson})),
            )
        }
        Purpose::Work if files.has("wrong folder") => Play {
            misplaced: Some(Misplaced {
                path: "lessons".into(),
                cwd: "/home".into(),
                found_in: "/project".into(),
            }),
            ..exits(1)
        },
        Purpose::Work if files.has("forgets progress") => exits(0),
        Purpose::Work => {
            files.marks.push(target(launch).into());
            files.bump("reviewed");
            exits(0)
        }
        Purpose::Check(_) => exits(files.has("bridge down").into()),
        Purpose::Heal(_) if files.has("wrong heal") => exits(127),
        _ => {
            files.marks.retain(|mark| mark != "bridge down");
            exits(0)
        }
    }
}
