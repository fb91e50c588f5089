//! The console over a real engine, with keys and time made up.

mod accidents;
mod frame_cost;
mod screens;

use std::time::Duration;

use crossterm::event::{Event as TerminalEvent, KeyCode, KeyEvent};
use ratatui::buffer::Buffer;

use super::*;
use crate::present::Viewer;
use crate::testing::sim::{self, Launch, Play, Purpose, Sim, Value, json, minutes, prints};

struct Bench {
    sim: Sim,
    console: Console,
    viewer: Viewer,
    query: Query,
    now: Instant,
    buffer: Buffer,
    operations: Vec<Operation>,
    stderr: Vec<TailLine>,
}

fn pause(token: u32, command: &str) -> Value {
    json!({"type": "pause", "resume_token": token, "reason": "approval", "message": "wants to run, in ~/app:", "detail": command, "input": {"command": command}})
}

/// A coder with two pauses, and a tutor that has worked for two days and has just failed.
fn night() -> Sim {
    let config = format!(
        "[agents.coder]\ncommand = 'x'\nevery = '2d'\nsilent_after = '9d'\n{}",
        sim::LESSONS
    );
    let script = |launch: &Launch, files: &mut sim::Files| match (
        launch.agent.as_deref(),
        &launch.purpose,
    ) {
        (Some("coder"), _) if launch.run == Some(crate::model::RunId::new(1)) => sim::exits(0),
        (Some("coder"), _) => {
            let step = json!({"type": "step", "tool": "Bash", "input": {"command": "cargo test"}, "output": "212 passed"});
            let edit = json!({"type": "pause", "resume_token": 2, "message": "wants to change 汉字.rs:", "detail": "@@ -1 +1 @@\n-old\n+new\u{202e}", "options": ["once", "always"], "expires_in": 900});
            Play {
                seconds: 99_999,
                ..prints([
                    step,
                    json!({"type": "spend", "amount": 6.12}),
                    pause(1, "git push origin fix/flaky-login"),
                    edit,
                ])
            }
        }
        (_, Purpose::Work) if files.metrics.get("reviewed") == Some(&8) => sim::exits(1),
        _ => sim::lessons(launch, files),
    };
    let mut sim = Sim::new(&config, script);
    sim.pass(Span::days(2) + minutes(2));
    sim
}

impl Bench {
    fn new(sim: Sim, width: u16, height: u16) -> Self {
        let line = |(dropped, text): (u64, &str)| TailLine {
            at: sim.now,
            source: "coverage".into(),
            text: text.into(),
            dropped,
        };
        let stderr = [(12, "scanning 57 lessons"), (0, "\x1b[31m49\x1b[0m without a review, and a line that is much too long to fit in one narrow pane")].map(line).into();
        let (console, buffer) = (
            Console::new(Options::default()),
            Buffer::empty(Rect::new(0, 0, width, height)),
        );
        let mut bench = Self {
            sim,
            console,
            viewer: Viewer::default(),
            query: Query::default(),
            now: Instant::now(),
            buffer,
            operations: Vec::new(),
            stderr,
        };
        bench.console.height = height;
        bench.receive(Incoming::Standing(Standing::Live));
        bench
    }

    fn receive(&mut self, incoming: Incoming) {
        self.console.update(incoming, self.now);
        self.settle();
    }

    /// Serves the console's requests until it has no more, and draws.
    fn settle(&mut self) {
        loop {
            for outgoing in std::mem::take(&mut self.console.outbox) {
                match outgoing {
                    Outgoing::Request(Request::FollowView(query)) => self.query = query,
                    Outgoing::Request(Request::FollowTail(query)) => {
                        self.console.update(
                            Incoming::Reply(Reply::Tail(Tail {
                                query,
                                lines: self.stderr.clone(),
                                cursor: 0,
                            })),
                            self.now,
                        );
                    }
                    Outgoing::Request(Request::Operate { operation, .. }) => {
                        self.operations.push(operation.clone());
                        self.console.update(
                            Incoming::Reply(self.sim.operate(operation).into()),
                            self.now,
                        );
                    }
                    _ => {}
                }
            }
            let view = crate::present::view(&self.sim.engine, &self.query, &mut self.viewer);
            self.console
                .update(Incoming::Reply(Reply::View(Box::new(view))), self.now);
            if self.console.outbox.is_empty() {
                break;
            }
        }
        self.buffer.reset();
        self.console.draw(&mut self.buffer, self.now);
    }

    fn wait(&mut self, millis: u64) {
        self.now += Duration::from_millis(millis);
        self.console.tick(self.now);
        self.settle();
    }

    /// A newline is Enter, and an escape is Esc.
    fn type_in(&mut self, text: &str, gap: u64) {
        for c in text.chars() {
            let code = match c {
                '\n' => KeyCode::Enter,
                '\x1b' => KeyCode::Esc,
                c => KeyCode::Char(c),
            };
            self.receive(Incoming::Terminal(TerminalEvent::Key(KeyEvent::from(code))));
            self.wait(gap);
        }
    }

    /// Each key by itself.
    fn press(&mut self, keys: &str) {
        self.wait(500);
        self.type_in(keys, 500);
    }

    fn screen(&self) -> String {
        let row = |cells: &[ratatui::buffer::Cell]| {
            let mut row = String::new();
            for (column, cell) in cells.iter().enumerate() {
                row += if crate::text::width(&row) > column {
                    ""
                } else {
                    cell.symbol()
                };
            }
            row.trim_end().to_owned() + "\n"
        };
        self.buffer
            .content
            .chunks(self.buffer.area.width.max(1).into())
            .map(row)
            .collect()
    }

    fn answers(&self) -> Vec<(&str, &Answer)> {
        self.operations
            .iter()
            .filter_map(|it| {
                if let Operation::Answer { pause, answer } = it {
                    Some((pause.as_str(), answer))
                } else {
                    None
                }
            })
            .collect()
    }
}
