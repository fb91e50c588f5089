//! The demo's agents. Each is an ordinary subprocess that speaks the native protocol.

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

const ISSUES: [&str; 6] = [
    "Login times out behind a proxy",
    "Typo in the install guide",
    "Crash on an empty CSV",
    "Dark mode hides the cursor",
    "Export drops the last row",
    "Search ignores accents",
];

pub fn act(role: &str) -> io::Result<()> {
    match role {
        "coder" => Coder::new().work(),
        "migrator" => migrator(),
        "coverage" => coverage(),
        "lint" => lint(),
        "inbox" => inbox(),
        "label" => label(),
        _ => Ok(()),
    }
}

fn emit(event: Value) -> io::Result<()> {
    writeln!(io::stdout(), "{event}")
}

fn log(line: &str, millis: u64) -> io::Result<()> {
    writeln!(io::stderr(), "{line}")?;
    std::thread::sleep(Duration::from_millis(millis));
    Ok(())
}

fn step(tool: &str, input: &str, output: &str, dollars: f64) -> io::Result<()> {
    emit(json!({"type": "step", "tool": tool, "input": input, "output": output}))?;
    emit(json!({"type": "spend", "amount": dollars}))
}

fn count(metric: &str) -> io::Result<()> {
    emit(json!({"type": "metric", "name": metric, "add": 1}))
}

fn tell(text: &str) -> io::Result<()> {
    emit(json!({"type": "message", "text": text}))?;
    log(text, 0)
}

/// Fixes tests, and asks before anything that leaves its sandbox.
struct Coder {
    inbox: Receiver<Value>,
    tests: u32,
}

impl Coder {
    fn new() -> Self {
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            io::stdin()
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap_or_default()))
        });
        Self { inbox, tests: 0 }
    }

    fn work(mut self) -> io::Result<()> {
        for (id, title) in [
            ("flaky-login", "login_retries fails 1 run in 9"),
            ("slow-export", "export_large takes 41 s"),
            ("old-tls", "Pinned to a yanked TLS crate"),
        ] {
            emit(json!({"type": "finding", "id": id, "action": "fix", "title": title}))?;
        }
        for round in 0_u32.. {
            step("Read", &format!("tests/case_{round}.rs"), "84 lines", 0.02)?;
            step("Edit", &format!("src/part_{round}.rs"), "1 hunk", 0.06)?;
            (0..if round == 0 { 5 } else { 14 })
                .try_for_each(|_| self.run_test(if round == 0 { 100 } else { 300 }))?;
            step(
                "Bash",
                "cargo test",
                &format!("{} passed", 212 + round),
                0.03,
            )?;
            count("tests fixed")?;
            let (pause, done) = request(round);
            emit(pause)?;
            let answer = self.wait()?;
            let said = [
                &answer["option"],
                &answer["input"]["command"],
                &answer["note"],
            ]
            .into_iter()
            .find_map(Value::as_str);
            let said = said.map_or(String::new(), |said| format!(" ({said})"));
            if answer["type"] == "resume" {
                tell(&format!("Resumed{said}: {done}."))?;
                count("commits")?;
                emit(json!({
                    "type": "finding",
                    "id": (["flaky-login", "slow-export", "old-tls"][round as usize % 3]),
                    "state": "done",
                }))?;
            } else {
                tell(&format!(
                    "Cancelled{said}: I leave that alone, and go on with the tests."
                ))?;
            }
        }
        Ok(())
    }

    fn run_test(&mut self, millis: u64) -> io::Result<()> {
        self.tests += 1;
        let area = ["login", "export", "search", "session"][self.tests as usize % 4];
        log(
            &format!("test {area}::case_{} ... \x1b[32mok\x1b[0m", self.tests),
            millis,
        )
    }

    /// Its test watcher keeps running while it waits.
    fn wait(&mut self) -> io::Result<Value> {
        loop {
            match self.inbox.recv_timeout(Duration::from_millis(900)) {
                Ok(frame) if frame["type"] == "say" => tell(&format!(
                    "Noted: {}",
                    frame["text"].as_str().unwrap_or_default()
                ))?,
                Ok(answer) => return Ok(answer),
                Err(mpsc::RecvTimeoutError::Timeout) => self.run_test(0)?,
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    return Err(io::ErrorKind::BrokenPipe.into());
                }
            }
        }
    }
}

/// A pause, and what resuming it does.
fn request(round: u32) -> (Value, &'static str) {
    const DIFF: &str = "--- src/export.rs\n+++ src/export.rs\n@@ -40,2 +40,2 @@\n-for row in rows.clone() {\n+for row in &rows {\n     write(row)?;";
    let command = |line: &str| {
        json!({
            "reason": "approval",
            "message": "wants to run, in ~/app:",
            "detail": line,
            "input": {"command": line},
        })
    };
    let (mut pause, done) = match round % 4 {
        0 => (
            command("git push origin fix/flaky-login"),
            "pushed the branch",
        ),
        1 => (
            json!({"message": "wants to change src/export.rs:", "detail": DIFF}),
            "applied the change",
        ),
        2 => (
            json!({
                "message": "Which TLS library should I move to?",
                "options": ["rustls", "openssl"],
                "expires_in": 600,
            }),
            "switched",
        ),
        _ => (command("rm -rf target/ ~/.cache/app"), "cleaned up"),
    };
    (pause["type"], pause["resume_token"]) = ("pause".into(), round.into());
    (pause, done)
}

/// Looks busy, and gets the same error for ever.
fn migrator() -> io::Result<()> {
    for attempt in 0_u32.. {
        step(
            "Bash",
            "make migrate",
            &format!(
                "error: column \"email\" exists (took {} ms)",
                180 + attempt % 40
            ),
            0.001,
        )?;
        log(
            "\x1b[31merror\x1b[0m: column \"email\" of relation \"users\" already exists",
            if attempt < 4 { 200 } else { 4_000 },
        )?;
    }
    Ok(())
}

fn coverage() -> io::Result<()> {
    log("scanning 57 lessons", 0)?;
    (2..=57).try_for_each(|n| {
        emit(json!({
            "id": format!("review-{n:02}"),
            "action": "review_lesson",
            "target": format!("lessons/{n:02}.md"),
        }))
    })?;
    log("56 without a review", 0)
}

fn lint() -> io::Result<()> {
    (1..=31).try_for_each(|n| {
        emit(json!({"id": format!("bare-except-{n:02}"), "title": format!("bare except in quiz_{n:02}.py")}))
    })?;
    log("31 findings, none new", 0)
}

fn inbox() -> io::Result<()> {
    let newest = std::fs::read_to_string("labelled").map_or(0, |labelled| labelled.len()) + 405;
    let issue = |number: usize| {
        json!({
            "id": format!("ticket-{number}"),
            "action": "label",
            "target": number.to_string(),
            "title": ISSUES[number % 6],
        })
    };
    (newest - 4..=newest).try_for_each(|number| emit(issue(number)))?;
    log("5 tickets have no label", 0)
}

fn label() -> io::Result<()> {
    let ticket = std::env::var("DOGWATCH_TARGET").unwrap_or_default();
    log(&format!("reading ticket {ticket}"), 900)?;
    step("label", &ticket, "bug", 0.005)?;
    std::fs::File::options()
        .create(true)
        .append(true)
        .open("labelled")?
        .write_all(b".")?;
    count("triaged")?;
    emit(json!({"type": "result", "summary": format!("labelled ticket {ticket}")}))
}
