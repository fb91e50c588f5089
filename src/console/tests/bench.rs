//! A console that is joined to a simulation, and draws into a buffer.

use std::time::{Duration, Instant};

use crossterm::event::{Event as TerminalEvent, KeyCode};
use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::Rect;
use serde_json::{Value, json};

use crate::api::{Query, Reply, Request, Tail, TailQuery, View};
use crate::console::channel::{ConsoleEffect, Incoming, Standing};
use crate::console::coordinator::Console;
use crate::console::errand::Errand;
use crate::console::options::Options;
use crate::model::{Answer, Operation, ProcessId, Span, TailLine};
use crate::present::{self, Viewer};
use crate::testing::sim::{Input, Play, Sim, Source, events, prints};
use crate::text;

/// Longer than the guard's quiet, and than its reading time.
const UNHURRIED_MILLIS: u64 = 500;
/// A run this long outlasts any test.
pub const ENDLESS_SECONDS: i64 = 99_999;

pub struct Bench {
    pub sim: Sim,
    pub console: Console,
    pub now: Instant,
    pub buffer: Buffer,
    /// What every agent has written to stderr.
    pub stderr: Vec<TailLine>,
    /// What the console has asked the supervisor to do.
    pub operations: Vec<Operation>,
    /// What the console has asked the terminal to do.
    pub terminal_effects: Vec<ConsoleEffect>,
    viewer: Viewer,
    query: Query,
    tail_query: TailQuery,
}

/// Returns an agent's request to run a command.
pub fn pause(token: u32, command: &str) -> Value {
    json!({
        "type": "pause",
        "resume_token": token,
        "reason": "approval",
        "message": "wants to run, in ~/app:",
        "detail": command,
        "input": {"command": command},
    })
}

/// Returns a simulation of one agent, `a`, that has sent these events and runs on.
pub fn agent_that_sent(sent: Vec<Value>) -> Sim {
    let mut sim = Sim::new("[agents.a]\ncommand = 'x'", move |_, _| Play {
        seconds: ENDLESS_SECONDS,
        ..prints(sent.clone())
    });
    sim.pass(Span::seconds(2));

    sim
}

/// Returns the operation that answers a pause.
pub fn answer(pause: &str, answer: Answer) -> Operation {
    let pause = pause.to_owned();

    Operation::Answer { pause, answer }
}

impl Bench {
    /// Opens a console on an agent that has sent these events.
    pub fn after(sent: Vec<Value>) -> Self {
        Self::new(agent_that_sent(sent))
    }

    pub fn new(sim: Sim) -> Self {
        Self::with_options(sim, Options::default())
    }

    /// Opens a console of 80 by 24, and connects it.
    pub fn with_options(sim: Sim, options: Options) -> Self {
        let area = Rect::new(0, 0, 80, 24);
        let line = |text: &str, dropped| TailLine {
            at: sim.now,
            source: "coverage".into(),
            text: text.into(),
            dropped,
        };
        let long = "\x1b[31m49\x1b[0m without a review, and a line that is much too long to fit in one narrow pane";

        let mut bench = Self {
            console: Console::new(options, area.height),
            now: Instant::now(),
            buffer: Buffer::empty(area),
            stderr: vec![line("scanning 57 lessons", 12), line(long, 0)],
            operations: Vec::new(),
            terminal_effects: Vec::new(),
            viewer: Viewer::default(),
            query: Query::default(),
            tail_query: TailQuery::default(),
            sim,
        };
        bench.receive(Incoming::Standing(Standing::Live));

        bench
    }

    pub fn receive(&mut self, incoming: Incoming) {
        self.console.update(incoming, self.now);
        self.serve_and_draw();
    }

    /// Serves the console's requests until it has no more, and draws.
    pub fn serve_and_draw(&mut self) {
        let mut effects = self.console.take_effects();

        loop {
            for effect in effects {
                self.perform(effect);
            }

            let view = self.view();
            self.reply(Reply::View(Box::new(view)));
            self.reply(Reply::Tail(Tail {
                query: self.tail_query.clone(),
                lines: self.stderr.clone(),
                cursor: 0,
            }));

            effects = self.console.take_effects();
            if effects.is_empty() {
                break;
            }
        }

        self.draw();
    }

    fn perform(&mut self, effect: ConsoleEffect) {
        match effect {
            ConsoleEffect::Request(Request::FollowView(query)) => self.query = query,
            ConsoleEffect::Request(Request::FollowTail(query)) => self.tail_query = query,
            ConsoleEffect::Request(Request::Operate { operation, .. }) => {
                self.operations.push(operation.clone());

                let result = self.sim.operate(operation);
                self.reply(result.into());
            }
            other => self.terminal_effects.push(other),
        }
    }

    /// Returns the view that the console's latest query asks for.
    pub fn view(&mut self) -> View {
        present::view(&self.sim.engine, &self.query, &mut self.viewer)
    }

    /// Gives the console a reply, and serves nothing that it asks for in turn.
    pub fn reply(&mut self, reply: Reply) {
        self.console.update(Incoming::Reply(reply), self.now);
    }

    /// Draws a view of the test's own making.
    pub fn show(&mut self, view: View) {
        self.reply(Reply::View(Box::new(view)));
        self.draw();
    }

    pub fn draw(&mut self) {
        self.buffer.reset();
        self.console.draw(&mut self.buffer, self.now);
    }

    /// Returns the errands that the console has asked for, and forgets them.
    pub fn take_errands(&mut self) -> Vec<Errand> {
        let mut errands = Vec::new();

        for effect in std::mem::take(&mut self.terminal_effects) {
            if let ConsoleEffect::Errand(errand) = effect {
                errands.push(errand);
            }
        }

        errands
    }

    /// Returns the name of the selected agent.
    pub fn selected(&self) -> &str {
        &self.console.scene().view().agents.current().unwrap().name
    }

    /// Has the running agent send an event.
    pub fn agent_sends(&mut self, event: Value) {
        let source = Source::Process(ProcessId::new(1));

        self.sim.step(Input::Heard(source, events(&[event])));
        self.serve_and_draw();
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.buffer = Buffer::empty(Rect::new(0, 0, width, height));
        self.receive(Incoming::Terminal(TerminalEvent::Resize(width, height)));
    }

    pub fn wait(&mut self, millis: u64) {
        self.now += Duration::from_millis(millis);
        self.console.tick(self.now);
        self.serve_and_draw();
    }

    pub fn key(&mut self, code: KeyCode) {
        self.receive(Incoming::Terminal(TerminalEvent::Key(code.into())));
    }

    pub fn paste(&mut self, text: &str) {
        self.receive(Incoming::Terminal(TerminalEvent::Paste(text.into())));
    }

    /// Types a text, and waits after each key. A newline is Enter, and an escape is Esc.
    pub fn type_in(&mut self, text: &str, gap_millis: u64) {
        for character in text.chars() {
            self.key(match character {
                '\n' => KeyCode::Enter,
                '\x1b' => KeyCode::Esc,
                other => KeyCode::Char(other),
            });
            self.wait(gap_millis);
        }
    }

    /// Presses each key by itself.
    pub fn press(&mut self, keys: &str) {
        self.wait(UNHURRIED_MILLIS);
        self.type_in(keys, UNHURRIED_MILLIS);
    }

    pub fn screen(&self) -> String {
        let width = self.buffer.area.width.max(1);
        let rows = self.buffer.content.chunks(width.into());

        rows.map(|cells| row_text(cells) + "\n").collect()
    }

    #[track_caller]
    pub fn assert_shows(&self, text: &str) {
        let screen = self.screen();

        assert!(screen.contains(text), "no `{text}` in:\n{screen}");
    }

    #[track_caller]
    pub fn assert_lacks(&self, text: &str) {
        let screen = self.screen();

        assert!(!screen.contains(text), "`{text}` in:\n{screen}");
    }
}

/// Returns what a row of cells shows. A wide character hides the cell after it.
fn row_text(cells: &[Cell]) -> String {
    let mut row = String::new();

    for (column, cell) in cells.iter().enumerate() {
        if text::width(&row) <= column {
            row.push_str(cell.symbol());
        }
    }

    row.trim_end().to_owned()
}
