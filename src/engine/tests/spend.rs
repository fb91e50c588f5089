//! Dollars that are estimated from tokens, replaced by the agent's own, or unknown.

use super::replay::replayed;
use crate::present::entries::{budget_left, budget_outlook};
use crate::testing::sim::*;

/// An agent that may spend ten dollars a day. More of its settings may follow.
fn config(protocol: &str) -> String {
    format!(
        "[prices.dear]
        input = 10
        output = 10

        [budgets.b]
        per_day = 10

        [agents.a]
        protocol = '{protocol}'
        command = 'x'
        budgets = ['b']
        "
    )
}

/// A run that has begun, and has said nothing.
fn running(config: &str) -> Sim {
    let mut sim = Sim::new(config, |_, _| runs_on([]));

    sim.pass(seconds(10));
    sim
}

/// Has the latest run's process write these events.
fn say(sim: &mut Sim, values: impl IntoIterator<Item = Value>) {
    let process = sim.runs().last().unwrap().launch.id;
    let values = Vec::from_iter(values);

    sim.step(Input::Heard(Source::Process(process), events(&values)));
}

/// As many tokens as cost these dollars at the price of `dear`.
fn tokens_worth(dollars: u64, model: &str) -> Value {
    json!({"type": "spend", "unit": "tokens", "amount": dollars * 100_000, "model": model})
}

fn dollars(amount: f64) -> Value {
    json!({"type": "spend", "amount": amount})
}

fn guessed(mut spend: Value) -> Value {
    spend["estimated"] = true.into();
    spend
}

fn latest_run(sim: &Sim) -> RunEntry {
    sim.snapshot().runs.pop().unwrap()
}

fn day_used(sim: &Sim) -> Option<Amount> {
    sim.snapshot().budgets[0].used
}

/// Checks the words for the latest run's spend and for the day's, live and in a replay.
#[track_caller]
fn assert_spent(sim: &Sim, expected: &str) {
    for (mut snapshot, how) in [(sim.snapshot(), "live"), (replayed(sim), "replayed")] {
        let run = snapshot.runs.pop().unwrap();
        let agent = &snapshot.agents[0];

        let of_run = words::marked_spend(&run.spend, run.spend_marks());
        assert_eq!(of_run, expected, "the run, {how}");

        let of_day = words::marked_spend(&agent.spend_today, agent.spend_marks);
        assert_eq!(of_day, expected, "the day, {how}");
    }
}

#[test]
fn an_estimate_rises_with_the_tokens_and_is_replaced_by_the_agents_figure() {
    for (reported, expected) in [(2.5, "$2.50, 300k tokens"), (3.5, "$3.50, 300k tokens")] {
        let mut sim = running(&config("claude"));

        say(&mut sim, [tokens_worth(1, "dear")]);
        assert_spent(&sim, "~$1.00, 100k tokens");

        sim.pass(minutes(1));
        say(&mut sim, [tokens_worth(2, "dear")]);
        assert_spent(&sim, "~$3.00, 300k tokens");
        assert_eq!(
            budget_left(&sim.snapshot().budgets[0]),
            "~$7.00 of $10.00 left"
        );

        say(&mut sim, [dollars(reported)]);
        assert_spent(&sim, expected);
        assert_eq!(day_used(&sim), Amount::from_f64(reported));
    }
}

#[test]
fn the_amounts_in_the_log_add_up_to_what_was_spent() {
    let mut sim = running(&config("claude"));

    say(
        &mut sim,
        [
            tokens_worth(3, "dear"),
            dollars(2.5),
            tokens_worth(1, "dear"),
        ],
    );

    let lines = [sim.logged("spend"), sim.logged("dogwatch.charged")].concat();
    let in_dollars = lines.iter().filter(|line| line["unit"] == "usd");
    let sum: f64 = in_dollars
        .map(|line| line["amount"].as_f64().unwrap())
        .sum();

    assert_eq!(sum, 3.5);
    assert_spent(&sim, "~$3.50, 400k tokens");
}

#[test]
fn dollars_that_come_before_their_tokens_count_once() {
    let mut sim = running(&config("acp"));

    say(&mut sim, [dollars(1.0), tokens_worth(1, "dear")]);
    say(&mut sim, [dollars(1.0), tokens_worth(1, "novel")]);

    assert_spent(&sim, "$2.00, 200k tokens");
}

#[test]
fn a_guess_at_tokens_is_replaced_by_their_count() {
    for (model, at_first) in [
        ("dear", "~$3.00, 300k tokens"),
        ("auto", "cost unknown, ~300k tokens"),
    ] {
        let mut sim = running(&config("gemini"));

        say(&mut sim, [guessed(tokens_worth(3, model))]);
        assert_spent(&sim, at_first);

        say(&mut sim, [tokens_worth(2, "dear")]);
        assert_spent(&sim, "~$2.00, 200k tokens");
        assert_eq!(day_used(&sim), Some(Amount::whole(2)));
    }
}

#[test]
fn an_agents_guess_at_a_price_counts_only_where_we_have_none() {
    for (model, expected) in [
        ("dear", "~$1.00, 100k tokens"),
        ("novel", "~$4.00, 100k tokens"),
    ] {
        let mut sim = running(&config("claude"));

        say(&mut sim, [tokens_worth(1, model), guessed(dollars(4.0))]);

        assert_spent(&sim, expected);
    }
}

#[test]
fn tokens_that_the_agents_figure_leaves_out_stay_estimated() {
    let mut sim = running(&config("claude"));
    let unpaid = json!({"input": 100_000});
    let paid = json!({"type": "spend", "amount": 2, "unpaid_tokens": unpaid, "model": "dear"});

    say(&mut sim, [tokens_worth(3, "dear"), paid]);

    assert_spent(&sim, "~$3.00, 300k tokens");
}

#[test]
fn a_turn_over_midnight_leaves_yesterdays_dollars_in_yesterday() {
    let mut sim = running(&config("claude"));

    say(&mut sim, [tokens_worth(9, "dear")]);
    sim.pass(hours(25));
    say(&mut sim, [tokens_worth(2, "dear"), dollars(10.5)]);

    assert_eq!(day_used(&sim), Amount::from_f64(1.5));
    assert_eq!(sim.agent().spend_marks, SpendMarks::default());
    assert_eq!(
        latest_run(&sim).spend["usd"],
        Amount::from_f64(10.5).unwrap()
    );
    assert_eq!(latest_run(&sim).ended_by, None);
}

#[test]
fn runs_that_time_out_use_up_their_budget() {
    let config = config("claude") + "timeout = '1m'\nrestart = 'always'\npause_after.failures = 0";
    let mut sim = Sim::new(&config, |_, _| runs_on([tokens_worth(4, "dear")]));

    sim.pass(hours(12));

    let endings: Vec<_> = sim
        .snapshot()
        .runs
        .iter()
        .map(|run| run.ended_by.unwrap())
        .collect();
    assert_eq!(
        endings,
        [EndedBy::Timeout, EndedBy::Timeout, EndedBy::Budget]
    );
    assert_eq!(day_used(&sim), Some(Amount::whole(12)));
    assert_eq!(sim.agent().verdict, Verdict::Throttled);
}

#[test]
fn a_run_that_times_out_is_asked_for_its_figure_and_has_failed_whatever_it_says() {
    let mut sim = running(&(config("claude") + "timeout = '1m'"));
    say(&mut sim, [tokens_worth(1, "dear")]);

    sim.pass(seconds(51));
    let is_interrupt = |effect: &Effect| matches!(effect, Effect::Tell(_, Order::Interrupt));
    assert!(sim.effects.iter().any(is_interrupt));

    say(
        &mut sim,
        [
            dollars(1.25),
            json!({"type": "result", "summary": "All is well"}),
        ],
    );
    sim.pass(seconds(10));

    let run = latest_run(&sim);
    assert_eq!(run.ok, Some(false));
    assert_eq!(run.summary.as_deref(), Some("timed out after 1m"));
    assert_spent(&sim, "$1.25, 100k tokens");
}

#[test]
fn a_run_that_is_interrupted_at_its_limit_says_why() {
    let mut sim = running(&config("codex"));
    say(&mut sim, [tokens_worth(11, "dear")]);

    let result = json!({"type": "result", "ok": false, "fault": "interrupted", "summary": "no"});
    say(&mut sim, [result]);
    sim.pass(seconds(10));

    let run = latest_run(&sim);
    assert_eq!(run.outcome, Some(RunOutcome::Deferred));
    assert_eq!(
        run.summary.as_deref(),
        Some("spent past a limit of its budget")
    );
}

#[test]
fn a_held_run_is_thawed_to_hear_its_interrupt() {
    let mut sim = running(&config("claude"));
    sim.command("a", Verb::Hold);
    sim.effects.clear();

    sim.command("a", Verb::Stop);

    let is_thaw = |effect: &Effect| matches!(effect, Effect::Signal(_, Signal::Thaw));
    assert!(sim.effects.iter().any(is_thaw));
    assert_eq!(latest_run(&sim).ended_by, None);
}

#[test]
fn an_estimate_outlives_a_crash() {
    let mut sim = running(&config("claude"));
    say(&mut sim, [tokens_worth(4, "dear")]);

    sim.crash(minutes(1));

    let run = &sim.snapshot().runs[0];
    assert_eq!(run.ended_by, Some(EndedBy::Crash));
    assert!(run.spend_estimated);
    assert_eq!(day_used(&sim), Some(Amount::whole(4)));
    assert!(sim.agent().spend_marks.is_estimated);
}

#[test]
fn a_watched_runs_estimate_is_replaced_after_a_restart() {
    let mut sim = Sim::watching("[prices.dear]\ninput = 10\noutput = 10");
    let began = json!({"type": "step_started", "tool": "think"});
    sim.emit("w", [began, tokens_worth(4, "dear")]);

    sim.crash(minutes(1));
    sim.emit("w", [dollars(3.0)]);

    assert_spent(&sim, "$3.00, 400k tokens");
}

#[test]
fn a_model_with_no_price_stops_a_budgeted_agent_until_it_has_one() {
    let config = config("codex") + "restart = 'always'\n";
    let mut sim = Sim::new(&config, |_, _| runs_on([tokens_worth(1, "novel")]));

    sim.pass(hours(1));

    assert_eq!(sim.runs().len(), 1);
    assert_contains(
        &latest_run(&sim).summary.unwrap(),
        "could not count its cost",
    );
    assert_spent(&sim, "cost unknown, 100k tokens");
    assert_eq!(sim.faults(), [CauseCode::SpendUnknown]);
    assert_contains(&sim.cause().evidence, "novel, whose price is unknown");

    let budget = &sim.snapshot().budgets[0];
    assert_eq!(budget.used, None);
    assert_eq!(budget_left(budget), "? of $10.00 left");
    assert_contains(
        &budget_outlook(budget, &Calendar::default(), sim.now),
        "cannot hold",
    );

    sim.reload(&(config + "[prices.novel]\ninput = 10\noutput = 10"));
    sim.pass(minutes(1));

    assert_eq!(sim.faults(), NO_FAULTS);
    let agent = sim.agent();
    let today = words::marked_spend(&agent.spend_today, agent.spend_marks);
    assert_eq!(today, "~$1.00 + unknown, 200k tokens");
}

#[test]
fn the_model_in_the_arguments_is_priced_or_blocks_before_any_run() {
    let with_model = |model: &str| {
        let stock = format!("prompt = 'go'\nargs = ['-m', '{model}']");

        running(&config("codex-exec").replace("command = 'x'", &stock))
    };

    let mut priced = with_model("dear");
    say(
        &mut priced,
        [json!({"type": "spend", "unit": "tokens", "amount": 100_000})],
    );
    assert_spent(&priced, "~$1.00, 100k tokens");

    let unpriced = with_model("novel");
    assert_eq!(unpriced.faults(), [CauseCode::SpendUnknown]);
    assert_eq!(unpriced.runs().len(), 0);
}

#[test]
fn an_agents_own_price_comes_before_its_models() {
    let mut sim = running(&(config("codex") + "price = { input = 20, output = 20 }"));

    say(&mut sim, [tokens_worth(1, "dear")]);

    assert_spent(&sim, "~$2.00, 100k tokens");
}

#[test]
fn a_declared_cost_stands_in_for_dollars_that_are_unknown() {
    let mut sim = running(&(config("codex") + "cost = 3"));

    say(
        &mut sim,
        [tokens_worth(1, "novel"), json!({"type": "result"})],
    );
    sim.pass(minutes(1));

    assert_spent(&sim, "$3.00, 100k tokens");
    assert_eq!(sim.agent().causes, []);
}

#[test]
fn a_run_that_worked_and_reported_nothing_is_not_free() {
    let mut sim = running(&(config("codex") + "timeout = '1m'"));

    say(
        &mut sim,
        [json!({"type": "message", "text": "I will look."})],
    );
    sim.pass(minutes(2));

    assert_spent(&sim, "cost unknown");

    let causes = sim.agent().causes;
    let warning = causes.iter().find(|it| it.code == CauseCode::SpendUnknown);
    assert_contains(&warning.unwrap().evidence, "b leaves out the cost of run 1");
}

#[test]
fn a_run_that_the_model_never_answered_has_no_unknown_cost() {
    let mut sim = running(&config("codex"));

    say(
        &mut sim,
        [json!({"type": "result", "ok": false, "fault": "auth"})],
    );
    sim.pass(minutes(1));

    assert_spent(&sim, "");
}

#[test]
fn a_report_marks_what_is_estimated_and_what_is_unknown() {
    let mut sim = Sim::watching("[prices.dear]\ninput = 10\noutput = 10");
    sim.emit("exact", [tokens_worth(1, "dear"), dollars(1.5)]);
    sim.emit("priced", [tokens_worth(2, "dear")]);
    sim.emit("unpriced", [tokens_worth(1, "novel")]);

    let page = sim.report_page(Period::Today);

    assert_contains(&page, "**exact** (idle): $1.50, 100k tokens");
    assert_contains(&page, "~$2.00, 200k tokens");
    assert_contains(&page, "**unpriced** (idle): cost unknown, 100k tokens");
    assert_contains(&page, "~$3.50 + unknown, 400k tokens");
}
