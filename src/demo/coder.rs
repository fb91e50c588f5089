//! The demo's coding agent. It fixes tests, and asks before anything that leaves its sandbox.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::output::{DemoStep, emit, emit_step, increment, log, tell};

/// An item of the coder's plan, which it reports as a finding.
struct Chore {
    id: &'static str,
    title: &'static str,
}

const CHORES: [Chore; 3] = [
    Chore {
        id: "flaky-login",
        title: "login_retries fails 1 run in 9",
    },
    Chore {
        id: "slow-export",
        title: "export_large takes 41 s",
    },
    Chore {
        id: "old-tls",
        title: "Pinned to a yanked TLS crate",
    },
];

/// How many tests a round runs, and how long each takes.
struct TestSuite {
    tests: u32,
    time_each: Duration,
}

/// The first round is short, so that there is a pause to answer as soon as the demo opens.
const FIRST_SUITE: TestSuite = TestSuite {
    tests: 5,
    time_each: Duration::from_millis(100),
};
const LATER_SUITE: TestSuite = TestSuite {
    tests: 14,
    time_each: Duration::from_millis(300),
};

const TEST_AREAS: [&str; 4] = ["login", "export", "search", "session"];
const PASSING_AT_START: u32 = 212;
/// While it waits for an answer, its test watcher runs a test this often.
const WATCHER_PERIOD: Duration = Duration::from_millis(900);

const EXPORT_DIFF: &str = concat!(
    "--- src/export.rs\n",
    "+++ src/export.rs\n",
    "@@ -40,2 +40,2 @@\n",
    "-for row in rows.clone() {\n",
    "+for row in &rows {\n",
    "     write(row)?;",
);

pub struct Coder {
    /// The frames that come on stdin.
    inbox: Receiver<Value>,
    tests_run: usize,
}

impl Coder {
    pub fn new() -> Self {
        let (sender, inbox) = mpsc::channel();

        thread::spawn(move || {
            for line in io::stdin().lines().map_while(Result::ok) {
                let frame = serde_json::from_str(&line).unwrap_or_default();
                if sender.send(frame).is_err() {
                    return;
                }
            }
        });

        Self {
            inbox,
            tests_run: 0,
        }
    }

    /// Works round after round, until its stdin or stdout is closed.
    pub fn work(mut self) -> io::Result<()> {
        for Chore { id, title } in CHORES {
            emit(json!({"type": "finding", "id": id, "action": "fix", "title": title}))?;
        }

        for round in 0_u32.. {
            self.fix_test(round)?;
            self.ask_and_act(round)?;
        }

        Ok(())
    }

    fn fix_test(&mut self, round: u32) -> io::Result<()> {
        emit_step(DemoStep {
            tool: "Read",
            input: &format!("tests/case_{round}.rs"),
            output: "84 lines",
            dollars: 0.02,
        })?;
        emit_step(DemoStep {
            tool: "Edit",
            input: &format!("src/part_{round}.rs"),
            output: "1 hunk",
            dollars: 0.06,
        })?;

        let suite = if round == 0 { FIRST_SUITE } else { LATER_SUITE };
        for _ in 0..suite.tests {
            self.run_test()?;
            thread::sleep(suite.time_each);
        }

        emit_step(DemoStep {
            tool: "Bash",
            input: "cargo test",
            output: &format!("{} passed", PASSING_AT_START + round),
            dollars: 0.03,
        })?;
        increment("tests fixed")
    }

    /// Announces a pause, waits for its answer, and acts on that.
    fn ask_and_act(&mut self, round: u32) -> io::Result<()> {
        let Proposal { mut pause, outcome } = proposal_of(round);
        pause["type"] = "pause".into();
        pause["resume_token"] = round.into();
        emit(pause)?;

        let answer = self.wait_for_answer()?;
        let aside = match operators_words(&answer) {
            Some(words) => format!(" ({words})"),
            None => String::new(),
        };

        if answer["type"] != "resume" {
            return tell(&format!(
                "Cancelled{aside}: I leave that alone, and go on with the tests."
            ));
        }

        tell(&format!("Resumed{aside}: {outcome}."))?;
        increment("commits")?;

        let chore = &CHORES[round as usize % CHORES.len()];
        emit(json!({"type": "finding", "id": chore.id, "state": "done"}))
    }

    /// Returns the next frame that is not a `say`. Its test watcher keeps running meanwhile.
    fn wait_for_answer(&mut self) -> io::Result<Value> {
        loop {
            match self.inbox.recv_timeout(WATCHER_PERIOD) {
                Ok(frame) if frame["type"] == "say" => {
                    let text = frame["text"].as_str().unwrap_or_default();
                    tell(&format!("Noted: {text}"))?;
                }
                Ok(answer) => return Ok(answer),
                Err(RecvTimeoutError::Timeout) => self.run_test()?,
                Err(RecvTimeoutError::Disconnected) => return Err(io::ErrorKind::BrokenPipe.into()),
            }
        }
    }

    fn run_test(&mut self) -> io::Result<()> {
        self.tests_run += 1;

        let case = self.tests_run;
        let area = TEST_AREAS[case % TEST_AREAS.len()];
        log(&format!("test {area}::case_{case} ... \x1b[32mok\x1b[0m"))
    }
}

/// Something that the coder asks leave to do.
struct Proposal {
    /// The fields of its pause event.
    pause: Value,
    /// What it reports once it has been resumed.
    outcome: &'static str,
}

/// Returns this round's proposal. They take turns, to show each kind of card.
fn proposal_of(round: u32) -> Proposal {
    match round % 4 {
        0 => Proposal {
            pause: command_approval("git push origin fix/flaky-login"),
            outcome: "pushed the branch",
        },
        1 => Proposal {
            pause: json!({"message": "wants to change src/export.rs:", "detail": EXPORT_DIFF}),
            outcome: "applied the change",
        },
        2 => Proposal {
            pause: json!({
                "message": "Which TLS library should I move to?",
                "options": ["rustls", "openssl"],
                "expires_in": 600,
            }),
            outcome: "switched",
        },
        _ => Proposal {
            pause: command_approval("rm -rf target/ ~/.cache/app"),
            outcome: "cleaned up",
        },
    }
}

fn command_approval(line: &str) -> Value {
    json!({
        "reason": "approval",
        "message": "wants to run, in ~/app:",
        "detail": line,
        "input": {"command": line},
    })
}

/// Returns the option, the edited command or the note that came with an answer.
fn operators_words(answer: &Value) -> Option<&str> {
    answer["option"]
        .as_str()
        .or(answer["input"]["command"].as_str())
        .or(answer["note"].as_str())
}
