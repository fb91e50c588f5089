//! Errors that keep coming in an agent's `log`, and those that do not.

use std::sync::Arc;

use super::replay::assert_both_say;
use crate::testing::sim::*;

const CONFIG: &str = "[agents.a]\nlog = 'agent.log'\nmetrics.done = { file = 'progress.json' }";

fn error(wording: &str) -> Option<Arc<ErrorLine>> {
    Some(Arc::new(ErrorLine {
        wording: wording.into(),
        line: wording.into(),
        ..ErrorLine::default()
    }))
}

fn write(sim: &mut Sim, lines: impl IntoIterator<Item = Option<Arc<ErrorLine>>>) {
    let at = sim.now;
    let stretch = LogStretch {
        entries: lines
            .into_iter()
            .map(|error| DatedLine { at, error })
            .collect(),
        cursor: format!("after {at}"),
    };

    sim.tell_of_files(FileNews::LogRead(stretch));
}

/// Has a job run `count` times. Each time it writes `first` and nine ordinary lines.
fn tick(sim: &mut Sim, count: usize, every: Span, first: Option<Arc<ErrorLine>>) {
    for _ in 0..count {
        sim.pass(every);
        write(sim, [first.clone()].into_iter().chain(vec![None; 9]));
    }
}

#[test]
fn an_error_in_each_run_stands_from_the_third_until_two_runs_are_clean() {
    for every in [minutes(1), minutes(15), hours(24)] {
        let mut sim = Sim::watching(CONFIG);

        tick(&mut sim, 2, every, error("broke"));
        assert_eq!(sim.faults(), NO_FAULTS);

        tick(&mut sim, 6, every, error("broke"));
        assert_eq!(sim.alarms().len(), 1, "it does not flap between runs");
        assert_contains(&sim.cause().evidence, "8 times");
        assert_both_say(&sim, Verdict::Failing);

        tick(&mut sim, 2, every, None);
        assert_eq!(sim.faults(), NO_FAULTS);
    }
}

#[test]
fn an_error_now_and_then_is_no_fault() {
    let mut sim = Sim::watching(CONFIG);

    for _day in 0..5 {
        tick(&mut sim, 1, minutes(15), error("timed out"));
        tick(&mut sim, 20, minutes(15), None);
    }

    assert_eq!(sim.alarms(), []);
}

#[test]
fn one_error_in_each_long_run_is_no_fault() {
    let mut sim = Sim::watching(CONFIG);

    for _night in 0..4 {
        sim.pass(hours(18));
        tick(&mut sim, 18, minutes(10), None);
        write(&mut sim, [error("timed out")]);
        tick(&mut sim, 18, minutes(10), None);
    }

    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_burst_clears_as_soon_whatever_the_long_run_before_it_had() {
    let mut sim = Sim::watching(CONFIG);

    write(&mut sim, [error("db down")]);
    tick(&mut sim, 18, minutes(10), None);
    sim.pass(hours(21));

    write(&mut sim, vec![error("db down"); 3]);
    tick(&mut sim, 1, minutes(10), None);

    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn errors_that_differ_in_a_word_are_not_one() {
    let mut sim = Sim::watching(CONFIG);

    for plugin in ["yaml", "torch", "numba"] {
        let wording = format!("WARNING could not load optional plugin {plugin}");
        tick(&mut sim, 1, minutes(15), error(&wording));
    }

    assert_eq!(sim.alarms(), []);
}

#[test]
fn errors_far_apart_in_the_past_of_a_log_with_no_stamps_are_no_fault() {
    let a_month = [vec![error("timed out")], vec![None; 500]].concat();
    let mut sim = Sim::watching(CONFIG);

    write(&mut sim, vec![a_month; 6].concat());

    assert_eq!(sim.alarms(), []);
}

#[test]
fn retries_that_the_log_goes_on_from_are_no_fault() {
    let mut sim = Sim::watching(CONFIG);

    write(
        &mut sim,
        [vec![error("timed out"); 3], vec![None; 5]].concat(),
    );

    assert_eq!(sim.alarms(), []);
}

#[test]
fn an_error_outlasts_a_crash_and_fades_in_a_silent_log() {
    let mut sim = Sim::watching(CONFIG);
    tick(&mut sim, 3, minutes(15), error("broke"));

    sim.crash(minutes(1));
    assert_eq!(sim.faults(), [CauseCode::LogErrors]);

    sim.pass(hours(4) + minutes(1));
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn start_has_errors_counted_afresh() {
    let mut sim = Sim::watching(CONFIG);
    tick(&mut sim, 3, hours(24), error("broke"));

    sim.command("a", Verb::Start);

    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn many_different_errors_do_not_push_out_the_one_that_recurs() {
    let mut sim = Sim::watching(CONFIG);
    tick(&mut sim, 2, minutes(15), error("broke"));

    let others = (0..2 * limits::LOG_ERRORS).map(|number| error(&number.to_string()));
    write(&mut sim, others.chain([error("broke")]));

    assert_contains(&sim.cause().evidence, "3 times");
}

#[test]
fn what_an_error_shows_is_only_a_warning_while_the_agent_makes_progress() {
    let telling = Arc::new(ErrorLine {
        missing_path: Some("/srv/heal.py".into()),
        placeholder: Some("changeme".into()),
        ..ErrorLine::default()
    });
    let mut sim = Sim::watching(CONFIG);

    tick(&mut sim, 3, minutes(15), Some(telling));
    assert_eq!(
        sim.faults(),
        [
            CauseCode::MissingPath,
            CauseCode::PlaceholderSecret,
            CauseCode::LogErrors
        ]
    );

    sim.machine.bump("done");
    sim.pass(minutes(2));
    assert_eq!(sim.faults(), [CauseCode::LogErrors]);
    assert_eq!(sim.agent().causes.len(), 3);
}

#[test]
fn a_log_that_was_never_there_is_a_fault_and_one_that_was_rotated_away_a_warning() {
    let absent = FileFaultKind::Absent.because(Problem::new("it is not there"));
    let mut sim = Sim::watching(CONFIG);

    sim.tell_of_files(FileNews::LogFailed(absent.clone()));
    sim.pass(seconds(5));
    assert_eq!(sim.faults(), [CauseCode::FileUnreadable]);

    write(&mut sim, [None]);
    sim.tell_of_files(FileNews::LogFailed(absent));
    sim.pass(seconds(5));
    assert_eq!(sim.cause().verdict, None);
}

#[test]
fn an_error_clears_when_the_job_goes_on_with_nothing_to_log() {
    let mut sim = Sim::watching(&format!(
        "{CONFIG}\ndocuments = [{{ file = 'queue.json' }}]"
    ));
    tick(&mut sim, 3, minutes(15), error("broke"));

    for faults in [vec![CauseCode::LogErrors], vec![]] {
        sim.pass(minutes(16));
        sim.write_document("queue.json", []);

        assert_eq!(sim.faults(), faults);
    }
}
