//! A provider's limits, outages and empty accounts, and which runs count against an agent.

use std::cell::Cell;
use std::rc::Rc;

use super::replay::assert_both_say;
use crate::config::AgentSpec;
use crate::engine::Adoption;
use crate::present::entries::run_status;
use crate::testing::sim::*;

const ONE_RUN: &str = "[agents.a]\ncommand = 'x'";
const LOOP: &str = "[agents.a]\ncommand = 'x'\nmax_runs = 3";

fn refusal(fault: &str, summary: &str) -> Value {
    json!({"type": "result", "ok": false, "fault": fault, "summary": summary})
}

fn outage() -> Value {
    refusal("provider_down", "529 Overloaded")
}

/// Returns an agent whose runs print `events` and exit with 1, and the switch that ends its trouble.
fn in_trouble(config: &str, events: Vec<Value>) -> (Sim, Rc<Cell<bool>>) {
    let is_over = Rc::new(Cell::new(false));
    let switch = is_over.clone();

    let sim = Sim::new(config, move |launch, _| {
        if let Purpose::Scan(_) = launch.purpose {
            return prints([json!({"id": "f", "action": "fix"})]);
        }
        if launch.purpose == Purpose::Notify {
            return exits(0);
        }
        if is_over.get() {
            return prints([json!({"type": "result"})]);
        }

        Play {
            code: 1,
            ..prints(events.clone())
        }
    });

    (sim, switch)
}

fn latest_run(sim: &Sim) -> RunEntry {
    let runs = sim.snapshot().runs.into_iter();

    runs.max_by_key(|run| run.id).unwrap()
}

fn count_of(outcome: RunOutcome, sim: &Sim) -> usize {
    let runs = sim.snapshot().runs;

    runs.iter().filter(|it| it.outcome == Some(outcome)).count()
}

// Outages

#[test]
fn an_outage_is_no_strike_and_uses_up_no_runs() {
    let (mut sim, is_over) = in_trouble(LOOP, vec![outage()]);

    sim.pass(minutes(20));
    assert_eq!(count_of(RunOutcome::Deferred, &sim), 5);
    assert_eq!(sim.open_pauses().len(), 0);
    assert_eq!(sim.alarms(), []);
    assert_eq!(sim.cause().code, CauseCode::ProviderDown);
    assert_both_say(&sim, Verdict::Throttled);

    is_over.set(true);
    sim.pass(minutes(16));
    assert_eq!(count_of(RunOutcome::Succeeded, &sim), 3);
    assert_both_say(&sim, Verdict::Done);
}

#[test]
fn an_outage_that_lasts_is_told_once_and_still_tried() {
    let config = format!("{LOOP}\n[notify]\nurl = 'http://127.0.0.1/'");
    let (mut sim, is_over) = in_trouble(&config, vec![outage()]);

    sim.pass(minutes(31));
    assert_eq!(sim.faults(), [CauseCode::ProviderDown]);
    assert_both_say(&sim, Verdict::Failing);

    sim.pass(hours(8));
    let is_notice = |start: &&StartedChild| start.launch.purpose == Purpose::Notify;
    assert_eq!(sim.starts.iter().filter(is_notice).count(), 1);
    assert_eq!(sim.faults(), [CauseCode::ProviderDown]);

    is_over.set(true);
    sim.pass(minutes(16));
    assert_both_say(&sim, Verdict::Done);
}

#[test]
fn an_outage_is_remembered_through_a_crash() {
    let (mut sim, _) = in_trouble(LOOP, vec![outage()]);

    sim.pass(minutes(20));
    sim.crash(seconds(1));
    sim.pass(minutes(12));

    assert_eq!(sim.faults(), [CauseCode::ProviderDown]);
}

#[test]
fn an_outage_that_the_agent_retries_through_needs_attention_once_it_lasts() {
    let retry = json!({"type": "model_error", "text": "529", "fault": "provider_down"});
    let step = json!({"type": "step", "tool": "read"});
    let mut sim = Sim::watching("");
    sim.emit("a", [step.clone()]);

    for _ in 0..58 {
        sim.emit("a", [retry.clone()]);
        sim.pass(seconds(30));
    }
    assert_both_say(&sim, Verdict::Throttled);

    for _ in 0..4 {
        sim.emit("a", [retry.clone()]);
        sim.pass(seconds(30));
    }
    assert_both_say(&sim, Verdict::Failing);

    sim.emit("a", [step]);
    assert_both_say(&sim, Verdict::Active);
}

#[test]
fn a_run_whose_time_runs_out_in_an_outage_is_no_strike() {
    let retry = json!({"type": "model_error", "text": "529", "fault": "provider_down"});
    let config = format!("{LOOP}\ntimeout = '30s'");
    let mut sim = Sim::new(&config, move |_, _| runs_on([retry.clone()]));

    sim.pass(minutes(20));

    assert_eq!(count_of(RunOutcome::Deferred, &sim), 5);
    assert_both_say(&sim, Verdict::Throttled);
}

#[test]
fn a_wait_of_unstated_length_lasts_until_the_agent_is_heard_again() {
    for fault in ["rate_limit", "provider_down"] {
        let retry = json!({"type": "model_error", "text": "Reconnecting", "fault": fault});
        let config = format!("{LOOP}\ntimeout = '10m'");
        let mut sim = Sim::new(&config, move |_, _| runs_on([retry.clone()]));

        sim.pass(seconds(30));
        assert!(!sim.cause().evidence.contains("until"), "{fault}");

        sim.pass(minutes(9));
        assert_both_say(&sim, Verdict::Throttled);

        sim.pass(minutes(1));
        assert_eq!(count_of(RunOutcome::Deferred, &sim), 1, "{fault}");
    }
}

#[test]
fn a_wait_of_unstated_length_hides_no_hang() {
    let retry = json!({"type": "model_error", "text": "Reconnecting", "fault": "rate_limit"});
    let mut sim = Sim::new(ONE_RUN, move |_, _| runs_on([retry.clone()]));

    sim.pass(minutes(17));

    assert_eq!(sim.agent().verdict, Verdict::Stalled);
}

#[test]
fn a_run_that_gives_up_in_a_retry_keeps_its_wait() {
    let retry =
        json!({"type": "model_error", "text": "429", "fault": "rate_limit", "retry_after": 1800});
    let (mut sim, _) = in_trouble(LOOP, vec![retry]);

    sim.pass(minutes(29));
    assert_eq!(count_of(RunOutcome::Deferred, &sim), 1);
    assert_both_say(&sim, Verdict::Throttled);

    sim.pass(minutes(2));
    assert_eq!(count_of(RunOutcome::Deferred, &sim), 2);
}

#[test]
fn an_error_that_a_run_printed_stands_for_its_result() {
    let cases = [
        ("API Error: 529 Overloaded", Verdict::Throttled),
        ("You've hit your limit · resets in 3h", Verdict::Throttled),
        ("Credit balance is too low", Verdict::Blocked),
        ("Not logged in · Please run /login", Verdict::Blocked),
        ("rate limit exceeded", Verdict::Failing),
    ];

    for (printed, verdict) in cases {
        let mut sim = Sim::new(LOOP, move |_, _| Play {
            printed,
            ..exits(1)
        });

        sim.pass(seconds(30));

        assert_both_say(&sim, verdict);
    }
}

#[test]
fn a_refused_run_that_has_spent_or_worked_counts_toward_max_runs() {
    let spend = json!({"type": "spend", "amount": 0.5});
    let step = json!({"type": "step", "tool": "edit"});

    for work in [spend, step] {
        let (mut sim, _) = in_trouble(LOOP, vec![work, outage()]);
        sim.pass(hours(5));

        assert_eq!(sim.runs().len(), 3);
        assert!(sim.agent().verdict.is_fault());
    }
}

#[test]
fn a_refused_run_that_only_its_metric_speaks_for_counts_toward_max_runs() {
    let config = format!("{LOOP}\nmetrics.m.file = 'f'");
    let mut sim = Sim::new(&config, |_, machine| {
        machine.bump("m");
        exits(TRY_LATER)
    });

    sim.pass(hours(5));

    assert_eq!(sim.runs().len(), 3);
}

#[test]
fn an_outage_parks_no_finding() {
    let (mut sim, is_over) = in_trouble(WORK_LOOP, vec![outage()]);

    sim.pass(hours(3));
    assert_eq!(sim.finding("f").state, FindingState::Queued);
    assert_eq!(sim.open_pauses().len(), 0);

    is_over.set(true);
    sim.pass(minutes(30));
    assert_eq!(sim.finding("f").state, FindingState::Done);
}

#[test]
fn a_nightly_run_that_an_outage_refused_is_made_up() {
    let config = format!("{ONE_RUN}\nevery = '24h'");
    let (mut sim, is_over) = in_trouble(&config, vec![outage()]);

    sim.pass(minutes(10));
    is_over.set(true);
    sim.pass(hours(5));

    assert_eq!(count_of(RunOutcome::Succeeded, &sim), 1);
}

#[test]
fn refused_work_that_nothing_will_take_up_needs_attention() {
    for fault in ["provider_down", "rate_limit"] {
        let (mut sim, _) = in_trouble(ONE_RUN, vec![refusal(fault, "no")]);

        sim.pass(seconds(10));
        assert_both_say(&sim, Verdict::Throttled);

        sim.pass(hours(1));
        assert_both_say(&sim, Verdict::Blocked);
        assert_contains(&sim.cause().remedy.to_string(), "dogwatch start a");
    }
}

// An empty account

#[test]
fn an_empty_account_blocks_and_is_tried_seldom_or_on_request() {
    let (mut sim, is_over) = in_trouble(LOOP, vec![refusal("out_of_credit", "Quota exceeded.")]);

    sim.pass(minutes(100));
    assert_eq!(count_of(RunOutcome::Blocked, &sim), 4);
    assert_eq!(sim.cause().code, CauseCode::OutOfCredit);
    assert_contains(&sim.cause().remedy.to_string(), "Add credit");
    assert_both_say(&sim, Verdict::Blocked);

    is_over.set(true);
    sim.command("a", Verb::Start);
    sim.pass(minutes(1));
    assert_both_say(&sim, Verdict::Done);
}

// Resets

#[test]
fn a_distant_reset_is_shown_and_probed_every_hour() {
    let limit = refusal("rate_limit", "Try again at 2026-01-08T16:45:00Z.");
    let (mut sim, is_over) = in_trouble(LOOP, vec![limit]);

    sim.pass(minutes(330));
    assert_eq!(sim.runs().len(), 6);
    assert_contains(&sim.cause().evidence, "until Thu 16:45");
    assert_eq!(sim.alarms(), []);
    assert_both_say(&sim, Verdict::Throttled);

    is_over.set(true);
    sim.pass(hours(1));
    assert_both_say(&sim, Verdict::Done);
}

#[test]
fn a_reset_that_is_just_past_is_not_tomorrows() {
    let (mut sim, _) = in_trouble(LOOP, vec![refusal("rate_limit", "resets 11:40pm (UTC)")]);

    sim.pass(seconds(90));

    assert_eq!(sim.runs().len(), 2);
}

#[test]
fn a_wait_of_no_time_does_not_make_a_busy_loop() {
    let limit = json!({"type": "result", "ok": false, "retry_after": 0});
    let (mut sim, _) = in_trouble(LOOP, vec![limit]);

    sim.pass(minutes(10));

    assert_eq!(sim.runs().len(), 15);
}

// Timeouts

const SLOW_LOOP: &str = "
[agents.a]
command = 'x'
restart = 'always'
timeout = '10m'
metrics.m.file = 'f'";

#[test]
fn a_run_that_times_out_after_making_progress_is_no_strike() {
    let mut sim = Sim::new(SLOW_LOOP, |_, machine| {
        machine.bump("m");
        runs_on([])
    });

    sim.pass(minutes(65));

    assert_eq!(sim.runs().len(), 7);
    assert_eq!(sim.alarms(), []);
    assert_both_say(&sim, Verdict::Working);
}

#[test]
fn three_runs_that_time_out_with_nothing_to_show_pause_the_loop() {
    let mut sim = Sim::new(SLOW_LOOP, |_, _| runs_on([]));

    sim.pass(hours(2));

    assert_eq!(sim.runs().len(), 3);
    assert_eq!(sim.agent().verdict, Verdict::Waiting);
    assert_eq!(sim.faults(), [CauseCode::RunFailed]);
}

// Outcomes

#[test]
fn a_run_is_listed_by_what_became_of_it_and_not_by_its_exit_code() {
    let failure = json!({"type": "result", "ok": false});
    let cases = [
        (refusal("rate_limit", ""), RunOutcome::Deferred, "deferred"),
        (outage(), RunOutcome::Deferred, "deferred"),
        (refusal("out_of_credit", ""), RunOutcome::Blocked, "blocked"),
        (refusal("auth", ""), RunOutcome::Blocked, "blocked"),
        (refusal("interrupted", ""), RunOutcome::Stopped, "stopped"),
        (failure, RunOutcome::Failed, "failed"),
        (json!({"type": "result"}), RunOutcome::Succeeded, "ok"),
    ];

    for (result, outcome, status) in cases {
        let (mut sim, _) = in_trouble(ONE_RUN, vec![result]);
        sim.pass(seconds(10));

        let run = latest_run(&sim);
        assert_eq!(run.outcome, Some(outcome));
        assert_eq!(run_status(&run), status);
    }
}

fn outcome_after(interruption: impl FnOnce(&mut Sim)) -> Option<RunOutcome> {
    let mut sim = Sim::new(ONE_RUN, |_, _| runs_on([]));
    sim.pass(minutes(1));

    interruption(&mut sim);
    sim.pass(minutes(1));

    let runs = sim.snapshot().runs.into_iter();
    runs.min_by_key(|run| run.id).unwrap().outcome
}

#[test]
fn an_operator_stops_a_run_and_a_shutdown_or_a_crash_cuts_it_off() {
    let untouched = outcome_after(|_| {});
    let stopped = outcome_after(|sim| sim.command("a", Verb::Stop));
    let shut_down = outcome_after(|sim| sim.step(Input::Shutdown));
    let crashed = outcome_after(|sim| sim.crash(minutes(1)));

    assert_eq!(untouched, None);
    assert_eq!(stopped, Some(RunOutcome::Stopped));
    assert_eq!(shut_down, Some(RunOutcome::CutOff));
    assert_eq!(crashed, Some(RunOutcome::CutOff));
}

/// Whether a conversation that has sent these events is still there a second after a shutdown.
fn outlasts_shutdown(sent: Vec<Value>) -> bool {
    let elsewhere = Sim::watching("[agents.a]\ncommand = 'x'\nprotocol = 'claude'\nprompt = 'go'");
    let mut spec = AgentSpec::clone(&elsewhere.engine.config().agents[0]);
    spec.conversation = true;

    let mut sim = Sim::new("", move |_, _| runs_on(sent.clone()));
    sim.engine
        .adopt(spec, Adoption::Run(None), sim.now)
        .unwrap();
    sim.pass(minutes(1));
    sim.step(Input::Shutdown);
    sim.pass(seconds(1));

    sim.engine.processes().work_of("a").is_some()
}

#[test]
fn a_shutdown_does_not_wait_for_a_conversation_that_is_between_turns() {
    assert!(outlasts_shutdown(vec![]));
    assert!(!outlasts_shutdown(vec![json!({"type": "result"})]));
}
