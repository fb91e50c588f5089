//! The view that a console gets, from its own supervisor or from a host of the fleet.

use std::collections::BTreeMap;

use super::goldens::goldens;
use crate::api::{
    Activity, ActivityKind, ActivityPart, AgentLine, Burn, Card, Detail, OtherAgents, Playback,
    Series, Spender, Subject, Tone, View, Window,
};
use crate::model::{Gate, SpendMarks, ToolAction, ToolCall, Verdict};
use crate::present::entries;
use crate::testing::samples::{self, amount, at};

fn window<T>(row: T) -> Window<T> {
    Window {
        rows: vec![row],
        start: 1,
        selected: 1,
        total: 2,
    }
}

fn activity() -> Activity {
    Activity {
        at: at("09:17:00"),
        tone: Tone::Bad,
        label: "step".into(),
        text: "Bash cargo test".into(),
        parts: vec![ActivityPart {
            name: "output".into(),
            text: "1 failed".into(),
        }],
        number: None,
        kind: ActivityKind::News,
        has_parts: false,
        is_of_sub_agent: false,
    }
}

fn detail() -> Detail {
    let series = Series {
        metric: samples::metric(),
        days: vec![amount(0.0), amount(-1.0)],
    };
    let burn = Burn {
        spend_marks: SpendMarks::default(),
        unit: "usd".into(),
        days: vec![amount(2.0), amount(0.25)],
        today_by_agent: vec![Spender {
            agent: "tutor".into(),
            amount: amount(0.25),
        }],
    };

    Detail {
        agent: samples::agent(),
        metrics: vec![series],
        budgets: vec![samples::budget()],
        burn: vec![burn],
        findings: window(samples::finding()),
        actionable: 2,
        reports: 31,
        runs: vec![samples::run()],
        activity: vec![activity()],
    }
}

fn view() -> View {
    let agent = AgentLine {
        name: "tutor".into(),
        verdict: Verdict::Spinning,
        doing: "review lesson-2".into(),
        ..AgentLine::default()
    };
    let open = entries::pause_line(&samples::bare_pause());
    let card = Card {
        pause: samples::pause(),
        lead_up: vec![activity()],
        is_held: true,
        subject: Subject::Gate(Gate::Approval),
    };
    let playback = Playback {
        playing: true,
        speed: 60,
        position: 10,
        length: 250,
        history: None,
    };

    View {
        is_discovering: false,
        serial: 5,
        now: at("09:30:00"),
        calendar: samples::calendar(),
        verdicts: BTreeMap::from([(Verdict::Waiting, 1), (Verdict::Spinning, 1)]),
        spend_today: samples::spend(),
        spend_marks: SpendMarks::default(),
        worst: Some(samples::diagnosis()),
        warnings: vec!["[notify] exited with 1".into()],
        agents: window(agent),
        pauses: window(open.clone()),
        oldest_pause: None,
        newest_pause: Some(open),
        turns: BTreeMap::new(),
        newest_turn: None,
        others: OtherAgents::default(),
        card: Some(card),
        decided: vec![entries::pause_line(&samples::pause())],
        detail: Some(detail()),
        replay: Some(playback),
    }
}

#[test]
fn the_view_keeps_its_encoding() {
    let mut goldens = goldens("view");

    goldens.check("full", view());
    goldens.finish();
}

#[test]
fn every_subject_of_a_card_keeps_its_encoding() {
    let mut goldens = goldens("subjects");
    let call = ToolCall {
        title: Some("Search the docs".into()),
        ..ToolCall::new("Search", None, ToolAction::Other)
    };

    goldens.check("tool_call", Subject::ToolCall(call));
    goldens.check("gate", Subject::Gate(Gate::Pin));
    goldens.check("unstated", Subject::Unstated);

    goldens.check_every_variant_of::<Subject>();
    goldens.finish();
}

#[test]
fn every_action_of_a_tool_keeps_its_encoding() {
    let mut goldens = goldens("tool_actions");
    let command = "cargo test".to_owned();
    let paths = vec!["src/main.rs".to_owned()];

    goldens.check("run", ToolAction::Run { command });
    goldens.check("edit", ToolAction::Edit { paths });
    goldens.check("other", ToolAction::Other);

    goldens.check_every_variant_of::<ToolAction>();
    goldens.finish();
}

#[test]
fn every_gate_keeps_its_encoding() {
    let mut goldens = goldens("gates");

    goldens.check("approval", Gate::Approval);
    goldens.check("pin", Gate::Pin);
    goldens.check("failures", Gate::Failures);
    goldens.check("time", Gate::Time);
    goldens.check("loop", Gate::Loop);
    goldens.check("cut_off", Gate::CutOff("lesson-2".into()));

    goldens.check_every_variant_of::<Gate>();
    goldens.finish();
}
