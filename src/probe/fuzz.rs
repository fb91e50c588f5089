//! Fuzz targets for what probes read: task files, logs, documents, commands and sessions' logs.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::{LogScan, check_command, command_line, misplaced, tasks};
use crate::config::{Command, Config};
use crate::model::{Protocol, Time};
use crate::supervisor;
use crate::testing::fuzz::samples::sample_logs;
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round, literals_in};
use crate::text::Masker;

/// No path in a sample leads anywhere from here.
const NOWHERE: &str = "/nonexistent/a/b";

const SECRET: &str = "hunter2-secret";

#[test]
fn any_task_file_gives_usable_tasks_with_ids_of_their_own() {
    let samples = literals_in(&[
        include_str!("tasks/tests.rs"),
        include_str!("tasks/mark.rs"),
    ]);
    let masker = Masker::default();

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);

        let list = match tasks::read(Path::new("tasks"), &text) {
            Ok(list) => list,
            Err(problem) => return drop(problem.to_problem()),
        };
        assert!(list.done() <= list.total(), "{text:?}");
        list.doubt();

        let entries = supervisor::entries_of(list.events(), &masker).unwrap();
        let mut ids = BTreeSet::new();

        for entry in entries {
            assert_eq!(entry.skipped, [], "{text:?}");

            if let Some(finding) = entry.finding {
                assert!(ids.insert(finding.id), "{text:?}");
            }
        }
    });
}

#[test]
fn any_log_gives_errors_that_are_masked_and_on_one_line() {
    let samples = literals_in(&[include_str!("log/tests.rs"), include_str!("log/stamp.rs")]);
    let config = Config::default();
    let written_at: Time = "2026-01-15T10:00:00Z".parse().unwrap();

    let mut masker = Masker::default();
    masker.learn([SECRET]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let mut scan = LogScan::new(Path::new(NOWHERE), &config, &masker, written_at);
        let text = mutator.damage_one_of(&samples) + "\n" + &mutator.damage_one_of(&samples);

        for line in text.lines() {
            scan.add(&format!("{line} {SECRET}"));
            scan.add(line);
        }
        if mutator.below(2) == 0 {
            scan.keep_errors_only_of_a_crash();
        }

        for error in scan.finish().into_iter().filter_map(|line| line.error) {
            assert!(!format!("{error:?}").contains(SECRET), "{error:?}");
            assert!(!error.line.contains(char::is_control), "{error:?}");
        }
    });
}

#[test]
fn any_values_of_a_document_give_an_entry_each_or_a_fault() {
    let mut samples = sample_logs();
    samples.retain(|sample| sample.protocol == Protocol::Native);
    let masker = Masker::default();

    for_each_round(QUICK_ROUNDS, |mutator| {
        let mut values = mutator.pick(&samples).frames.clone();
        for value in &mut values {
            mutator.damage_value(value);
        }

        match supervisor::entries_of(values.clone(), &masker) {
            Ok(entries) => assert_eq!(entries.len(), values.len()),
            Err(fault) => assert!(fault.problem.help.is_some(), "{}", fault.problem),
        }
    });
}

#[test]
fn any_check_and_its_complaint_are_read() {
    let samples = literals_in(&[
        include_str!("check_command.rs"),
        include_str!("command_line.rs"),
        include_str!("misplaced.rs"),
    ]);
    let config = Config::default();

    for_each_round(QUICK_ROUNDS, |mutator| {
        let line = mutator.damage_one_of(&samples);
        let output = mutator.damage_one_of(&samples);
        let lines: Vec<&str> = output.lines().collect();

        let words = line.split(' ').map(String::from).collect();
        for command in [Command::Argv(words), Command::Shell(line)] {
            check_command::first_command(&command);
            check_command::not_found(&command, *mutator.pick(&[1, 2, 126, 127]), &lines);

            let steps = check_command::steps_of(&command).into_iter();
            for step in steps.chain(command_line::CommandLine::of(&command)) {
                step.program();
                step.script();
                step.module();
            }
        }

        // No folder has anything, so none is to blame.
        let cwd = Path::new(NOWHERE);
        assert_eq!(misplaced::misplaced(output.lines(), cwd, &config), None);
        misplaced::may_blame_folder(output.lines());
    });
}

#[test]
fn any_output_gives_a_metric_or_says_why_not() {
    let samples = [json!(12.5), json!("1,234"), json!({"n": 3}), json!([1e9])];
    let samples = samples.map(|value| format!("counting\n{value}\n"));

    for_each_round(QUICK_ROUNDS, |mutator| {
        if let Err(problem) = super::metric_from_output(&mutator.damage_one_of(&samples)) {
            assert!(problem.what.starts_with("its command"), "{problem}");
        }
    });
}
