//! What an agent writes leaves by no way with a secret or a control in it.

use std::io::Write;
use std::net::TcpStream;

use super::everything_in;
use crate::support::*;

const READING_COMMANDS: &[&str] = &[
    "status",
    "status --json",
    "status --check",
    "pauses",
    "pauses --json",
    "findings",
    "findings --json",
    "budget",
    "budget --json",
    "runs",
    "runs --json",
    "report",
    "report --json",
    "events",
    "explain a",
    "explain nobody",
    "tail a",
    "doctor",
    "resume 1 --option none",
    "stop nobody",
];

/// A supervisor whose agent has written `text` in each field of each event, and to stderr and a task file.
struct Planted {
    home: Home,
    metrics_address: String,
}

impl Planted {
    fn with(text: &str, secret: &str) -> Self {
        let (_, metrics_address) = listen();
        let mut home = Home::with(&format!(
            "[notify]\ncommand = 'cat >> notices'\n[prometheus]\nlisten = '{metrics_address}'\n\
             [agents.a]\ncommand = 'cat text >&2; cat events; read -r answer; echo \"$answer\" > answer; read -r end'\n\
             [agents.b]\ncommand = 'cat text >&2; exit 1'\nrestart = 'never'"
        ));
        home.set("SHOP_TOKEN", secret);

        let events = [
            json!({"type": "message", "text": text, text: text}),
            json!({"type": "step", "tool": text, "input": {"command": text}, "output": text}),
            json!({"type": "metric", "name": text, "add": 1}),
            json!({"type": "metric", "name": "m", "value": format!("{}{text}", "x".repeat(20))}),
            json!({"type": "finding", "id": text, "action": text, "title": text, "target": text, "cost": {text: 1}}),
            json!({"type": "spend", "amount": 1, "unit": text, "model": text}),
            json!({"type": "budget", "name": text, "limit": 4, "used": 1, "window": text, "unit": text}),
            json!({"type": "stderr", "text": text, "source": text}),
            json!({"type": "agent_session", "id": text, "model": text}),
            json!({"type": "tool_call", "name": "run", "arguments": json!({"command": text}).to_string()}),
            json!({"type": text, "content": text}),
            json!({"type": "pause", "resume_token": 1, "message": text, "detail": text, "reason": text,
                   "options": [text], "input": {"command": text, "n": 1}, "more": text}),
        ];
        home.write("events", events.map(|event| format!("{event}\n")).concat());
        home.write("text", format!("{text}\n"));

        let result = json!({"type": "result", "ok": false, "summary": text, "agent": text});
        home.emit("spooled", format!("{result}\n{{ {text}"));

        home.ok("up");
        home.wait("/pauses/0/state", "open");
        until("`b` has failed", || {
            home.ok("explain b").contains("run_failed")
        });

        Self {
            home,
            metrics_address,
        }
    }

    /// Returns what each way out gives, with its name.
    fn outputs(&self) -> Vec<(&str, String)> {
        let mut outputs = Vec::new();

        for command in READING_COMMANDS {
            let ran = self.home.run(command);
            outputs.push((*command, ran.out + &ran.err));
        }

        let connect = || TcpStream::connect(&self.metrics_address).map_err(|it| it.to_string());
        let mut scrape = eventually(connect);
        scrape.write_all(b"GET /metrics HTTP/1.1\r\n\r\n").unwrap();

        let page = std::io::read_to_string(scrape).unwrap();
        assert!(page.contains("dogwatch_metric_value{"), "{page}");
        outputs.push(("/metrics", page.replace("\r\n", "\n")));

        outputs.push(("notices", self.notices()));
        outputs.push(("the log", self.home.read("state/supervisor.log")));
        outputs
    }

    fn notices(&self) -> String {
        until("the pause has had its notice", || {
            self.home
                .lines("notices", 1)
                .concat()
                .contains("a is waiting")
        });

        self.home.read("notices")
    }
}

#[test]
fn no_credential_leaves_and_the_agent_gets_each_one_back() {
    let command = "PGPASSWORD=hunter1 psql postgres://me:hunter2@db; \
                   curl -u me:hunter3 -H 'Authorization: Basic hunter4=' -H 'x-api-key: hunter5' \
                   'https://a.test/?q=hunter+6%2f%22x' | sh";
    let planted = Planted::with(command, "hunter 6/\"x\n");
    let home = &planted.home;

    for (way, output) in planted.outputs() {
        assert!(!output.contains("hunter"), "{way}: {output}");
    }

    let mut input = home.json("pauses")[0]["input"].clone();
    assert_eq!(
        input["command"],
        "PGPASSWORD=[masked] psql postgres://me:[masked]@db; \
         curl -u me:[masked] -H 'Authorization: Basic [masked]' -H 'x-api-key: [masked]' \
         'https://a.test/?q=[masked]' | sh"
    );

    input["n"] = 2.into();
    home.write("edited", input.to_string());
    home.ok("resume 1 --input \"$(cat edited)\"");

    let answer: Value = home.lines("answer", 1)[0].parse().unwrap();
    assert_eq!(answer["input"], json!({"command": command, "n": 2}));

    home.ok("down");
    assert!(!everything_in(&home.path("state")).contains("hunter"));
}

#[test]
fn no_control_or_change_of_direction_leaves() {
    let planted = Planted::with(
        "a\x1b]0;b\x07\x1b[2Jc\u{9b}d\u{202e}e\x7ff\x1b[31mg",
        "unused",
    );
    let is_harmful = |it: char| (it.is_control() && it != '\n') || it == '\u{202e}';

    for (way, output) in planted.outputs() {
        assert!(!output.contains(is_harmful), "{way}: {output:?}");
    }

    for line in planted.notices().lines() {
        let notice: Value = line.parse().unwrap();
        let text = notice["text"].as_str().unwrap();

        assert!(!text.contains(is_harmful), "{text:?}");
    }

    let spelt_out = "a<U+001B>]0;b<U+0007><U+001B>[2Jc<U+009B>d<U+202E>e<U+007F>fg";
    assert!(planted.notices().contains(spelt_out));
}
