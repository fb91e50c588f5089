//! The JSON that `status --json` and `report --json` print.

use std::collections::BTreeMap;

use super::goldens::goldens;
use crate::api::{
    AgentEntry, BudgetEntry, FleetEntry, HostEntry, MetricEntry, Snapshot, SupervisorEntry,
};
use crate::model::{CauseCode, Remedy, SpendMarks};
use crate::testing::samples::{self, amount, at};

fn fleet() -> FleetEntry {
    let host = HostEntry {
        name: "oak".into(),
        online: true,
        control: false,
        seen_at: at("09:29:58"),
        clock_offset_seconds: 0,
        unstored: false,
    };

    FleetEntry {
        hosts: vec![host],
        spend_today: samples::spend(),
        spend_marks: SpendMarks::default(),
        change_today: BTreeMap::from([("reviewed".into(), amount(3.0))]),
    }
}

/// Returns a snapshot in which each list has a full entry and a bare one.
fn snapshot() -> Snapshot {
    Snapshot {
        supervisor: Some(SupervisorEntry { pid: 4242 }),
        now: at("09:30:00"),
        calendar: samples::calendar(),
        agents: vec![samples::agent(), AgentEntry::default()],
        pauses: vec![samples::pause(), samples::bare_pause()],
        findings: vec![samples::finding(), samples::bare_finding()],
        budgets: vec![samples::budget(), BudgetEntry::default()],
        metrics: vec![samples::metric(), MetricEntry::default()],
        runs: vec![samples::run(), samples::bare_run()],
        checks: vec![samples::check(), samples::bare_check()],
        warnings: vec!["[notify] exited with 1".into()],
        fleet: Some(fleet()),
        days: BTreeMap::new(),
    }
}

#[test]
fn the_snapshot_keeps_its_encoding() {
    let mut goldens = goldens("snapshot");

    goldens.check("full", snapshot());
    goldens.finish();
}

#[test]
fn the_report_keeps_its_encoding() {
    let mut goldens = goldens("report");

    goldens.check("full", samples::report());
    goldens.finish();
}

#[test]
fn a_remedy_with_a_command_is_plain_text_that_names_the_host_in_a_fleet() {
    let mut snapshot = snapshot();
    snapshot.agents[0].causes[0].remedy =
        Remedy::with_command("See ", "tail", &"tutor".into(), ".");
    let remedy_in = |snapshot: &Snapshot| {
        serde_json::to_value(snapshot).unwrap()["agents"][0]["causes"][0]["remedy"].take()
    };

    assert_eq!(remedy_in(&snapshot), "See `dogwatch tail tutor`.");

    snapshot.qualify_remedies("oak");

    assert_eq!(remedy_in(&snapshot), "See `dogwatch tail oak/tutor`.");
}

#[test]
fn a_later_versions_cause_code_is_kept() {
    let code: CauseCode = serde_json::from_str(r#""out_of_ink""#).unwrap();

    assert_eq!(code, CauseCode::Other("out_of_ink".into()));
    assert_eq!(serde_json::to_value(code).unwrap(), "out_of_ink");
}
