//! What happened before the demo began, as inputs to an engine.

use serde_json::{Value, json};

use crate::engine::{Batch, Input, Source};
use crate::model::{GitChange, MeasuredChange, Protocol, Span, Time, Worth};
use crate::protocol::{Conversation, Setup};

const RUN_LENGTH: Span = Span::minutes(4);

/// A run of the past, whose steps are all on one file.
pub struct PastWork<'a> {
    pub agent: &'a str,
    pub began_at: Time,
    pub file: &'a str,
    pub steps: u32,
    pub dollars: f64,
    pub commits: u32,
    /// What a probe would have found each commit to be worth.
    pub worth: Worth,
    pub summary: &'a str,
}

#[derive(Default)]
pub struct DemoTimeline {
    inputs: Vec<(Time, Input)>,
}

impl DemoTimeline {
    /// Adds events of the native protocol.
    pub fn add_events(&mut self, agent: &str, at: Time, events: impl IntoIterator<Item = Value>) {
        let mut conversation = Conversation::new(Protocol::Native, Setup::default());

        for event in events {
            conversation.event_line(event.to_string().as_bytes());
        }

        let source = Source::Emit {
            agent: agent.into(),
            id: format!("demo-{}", self.inputs.len()),
        };
        let batch = Batch {
            events: conversation.out.events,
            ..Batch::default()
        };

        self.inputs.push((at, Input::Heard(source, batch)));
    }

    pub fn add_run(&mut self, run: &PastWork) {
        let ended_at = run.began_at + RUN_LENGTH;

        let steps = (0..run.steps).map(|number| step(run.file, number));
        self.add_events(run.agent, run.began_at, steps);

        let spend = json!({"type": "spend", "amount": run.dollars});
        let result = json!({"type": "result", "ok": true, "summary": run.summary});
        self.add_events(run.agent, ended_at, [spend, result]);

        let files = vec![run.file.to_owned()];
        let change = MeasuredChange {
            commit: Some(format!("{:040x}", self.inputs.len())),
            files: files.clone(),
            worth: run.worth,
        };
        let committed = GitChange {
            commits: run.commits.into(),
            files,
            changes: vec![change],
            ..GitChange::default()
        };

        let input = Input::Committed(run.agent.into(), committed);
        self.inputs.push((ended_at, input));
    }

    /// Returns each input with its time, oldest first.
    pub fn in_order(mut self) -> Vec<(Time, Input)> {
        self.inputs.sort_by_key(|(at, _)| *at);

        self.inputs
    }
}

/// Returns a step that reads a file or edits it, by turns.
fn step(file: &str, number: u32) -> Value {
    let tool = if number.is_multiple_of(2) {
        "Read"
    } else {
        "Edit"
    };
    let input = json!({"file_path": file, "offset": number});

    json!({"type": "step", "tool": tool, "input": input, "ok": true})
}
