//! Coding agents that speak Claude Code's frames to a simulation.

use serde_json::{Value, json};

use super::bench::Bench;
use crate::config::{self, AgentSpec};
use crate::console::Options;
use crate::engine::{Adoption, Batch};
use crate::model::{Body, Environment, FileContent, ProcessId, Protocol, Recipe, TailLine};
use crate::protocol::{self, Conversation, Setup};
use crate::testing::sim::{Input, Sim, Source, runs_on, seconds};
use crate::text::Masker;

const FOLDER: &str = "/srv/shop";
const LOGIN: &str = "use shop::Client;

fn redirects() -> Result<()> {
    let client = Client::new();
    let page = client.post(\"/login\").send()?;
    sleep(Duration::from_millis(200));
    let user = page.user();
    let name = user.unwrap_or_default();
    assert_eq!(name, \"guest\");
    assert!(page.is_ok());
    Ok(())
}
";
const MENDED: &str = "    client.wait_for_cookie(\"session\")?;
    // 等待会话，而不是固定的时间
    let found = page.user();
    assert_eq!(found, Some(\"guest\"));
";

/// One agent that `run claude` began.
pub struct Coder {
    process: ProcessId,
    conversation: Conversation,
    calls: u32,
}

/// Opens a console on no agents.
pub fn empty_bench(options: Options) -> Bench {
    let mut sim = Sim::new("", |_, _| runs_on([]));
    sim.pass(seconds(1));

    let mut bench = Bench::with_options(sim, options);
    bench.stderr.clear();

    bench
}

impl Coder {
    pub fn start(name: &str, prompt: &str, bench: &mut Bench) -> Self {
        let recipe = Recipe {
            protocol: Protocol::Claude,
            prompt: Some(prompt.into()),
            cwd: FOLDER.into(),
            ..Recipe::default()
        };
        let request = config::request_of(&recipe, Environment::new());
        let adoption = Adoption::Run(config::recipe_of(&request, &Masker::default()));
        let spec = AgentSpec::for_run(name.into(), request).unwrap();

        let sim = &mut bench.sim;
        sim.engine.adopt(spec, adoption, sim.now).unwrap();
        sim.pass(seconds(0));
        sim.pass(seconds(1));

        let setup = Setup {
            cwd: FOLDER.into(),
            ..Setup::default()
        };
        let mut coder = Self {
            process: sim.runs().last().unwrap().launch.id,
            conversation: Conversation::new(Protocol::Claude, setup),
            calls: 0,
        };

        let init = json!({"type": "system", "subtype": "init", "session_id": name, "cwd": FOLDER, "model": "claude-sonnet-4-5"});
        coder.sends(init, bench);

        coder
    }

    /// Sends a frame, and lets a second pass.
    pub fn sends(&mut self, frame: Value, bench: &mut Bench) {
        self.conversation.line(frame.to_string().as_bytes());

        let mut events = std::mem::take(&mut self.conversation.out.events);
        for event in &mut events {
            if let Body::Pause(question) = &mut event.body {
                let edits = protocol::take_edits(question);
                let files = vec![FileContent::Text(LOGIN.into()); edits.len()];

                if !edits.is_empty() {
                    protocol::draw_edits(question, &edits, &files);
                }
            }
        }

        let batch = Batch {
            events,
            ..Batch::default()
        };
        bench
            .sim
            .step(Input::Heard(Source::Process(self.process), batch));
        bench.sim.pass(seconds(1));
        bench.serve_and_draw();
    }

    pub fn says(&mut self, text: &str, bench: &mut Bench) {
        let content = json!([{"type": "text", "text": text}]);

        self.sends(
            json!({"type": "assistant", "message": {"content": content}}),
            bench,
        );
    }

    /// Begins a call, in the sub-agent that this other call began if there is one. Returns its id.
    fn begins(
        &mut self,
        tool: &str,
        input: &Value,
        parent: Option<&str>,
        bench: &mut Bench,
    ) -> String {
        self.calls += 1;
        let id = format!("call-{}", self.calls);

        let content = json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]);
        let frame = json!({"type": "assistant", "parent_tool_use_id": parent, "message": {"content": content}});
        self.sends(frame, bench);

        id
    }

    pub fn ends(&mut self, id: &str, output: &str, parent: Option<&str>, bench: &mut Bench) {
        let is_error = output.starts_with("Exit code");
        let content = json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}]);

        self.sends(
            json!({"type": "user", "parent_tool_use_id": parent, "message": {"content": content}}),
            bench,
        );
    }

    pub fn calls(&mut self, tool: &str, input: Value, output: &str, bench: &mut Bench) {
        let id = self.begins(tool, &input, None, bench);

        self.ends(&id, output, None, bench);
    }

    pub fn asks_leave(&mut self, tool: &str, input: Value, bench: &mut Bench) {
        let id = self.begins(tool, &input, None, bench);
        let request = json!({"subtype": "can_use_tool", "tool_name": tool, "input": input, "tool_use_id": id});

        self.sends(
            json!({"type": "control_request", "request_id": id, "request": request}),
            bench,
        );
    }

    /// Asks leave to change four lines of a file.
    pub fn asks_to_edit(&mut self, bench: &mut Bench) {
        let old: String = LOGIN.split_inclusive('\n').skip(5).take(4).collect();
        let input = json!({"file_path": format!("{FOLDER}/tests/login.rs"), "old_string": old, "new_string": MENDED});

        self.asks_leave("Edit", input, bench);
    }

    pub fn finishes(&mut self, answer: &str, bench: &mut Bench) {
        self.says(answer, bench);

        let result = json!({"type": "result", "subtype": "success", "result": answer, "total_cost_usd": 0.42});
        self.sends(result, bench);
    }

    /// Plans, reads, sends a sub-agent to look, and runs a test that fails.
    pub fn investigates(&mut self, bench: &mut Bench) {
        let windows = json!({"five_hour": {"utilization": 0.42, "resetsAt": bench.sim.now.timestamp() + 7_200}, "seven_day": {"utilization": 0.9}});
        self.sends(
            json!({"type": "rate_limit_event", "rate_limit_info": {"unifiedWindows": windows}}),
            bench,
        );

        let todos = json!([
            {"content": "Reproduce the failure", "status": "completed"},
            {"content": "Wait for the cookie", "status": "in_progress"},
            {"content": "运行整个测试套件", "status": "pending"},
        ]);
        self.calls("TodoWrite", json!({"todos": todos}), "ok", bench);
        self.calls(
            "Read",
            json!({"file_path": format!("{FOLDER}/tests/login.rs")}),
            LOGIN,
            bench,
        );

        let agent = self.begins(
            "Agent",
            &json!({"description": "Look for other sleeps"}),
            None,
            bench,
        );
        let search = self.begins("Grep", &json!({"pattern": "sleep"}), Some(&agent), bench);
        self.ends(&search, "tests/login.rs", Some(&agent), bench);
        self.ends(&agent, "There is only the one.", None, bench);

        let output = [
            "test login::redirects ... FAILED",
            "test result: 11 passed; 1 failed",
        ];
        bench.stderr.extend(output.map(|text| TailLine {
            at: bench.sim.now,
            source: "cargo test".into(),
            text: text.into(),
            dropped: 0,
        }));
        let output = format!("Exit code 101\n{}", output.join("\n"));
        self.calls(
            "Bash",
            json!({"command": "cargo test login"}),
            &output,
            bench,
        );

        self.says("The test reads the session **before** the redirect has set it. I will wait for the `session` cookie, and not for a fixed time.", bench);
    }
}

/// Returns an answer of this many numbered points.
pub fn long_answer(points: usize) -> String {
    (1..=points)
        .map(|point| format!("- point {point:02}\n"))
        .collect()
}
