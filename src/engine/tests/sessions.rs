//! A session through limits, crashes and the operator's hands.

use crate::config::{self, AgentSpec, Prompt};
use crate::engine::Adoption;
use crate::testing::sim::*;
use crate::text::Masker;

const NOTIFY: &str = "[notify]\ncommand = 'x'";
const QUESTION: &str = "Do you want me to open a PR?";

/// A long wait is probed every hour.
const FIVE_HOUR_LIMIT: [Turn; 5] = [Turn::MeetsLimit; 5];

/// What a run does once it has opened its session.
#[derive(Clone, Copy)]
enum Turn {
    Succeeds,
    /// It spends a dollar, and meets a limit that is hours from lifting.
    MeetsLimit,
    AsksToPush,
    /// It succeeds, with 85% of the plan's five-hour window used.
    NearsLimit,
    /// It fails before the model has replied.
    Fails,
    /// It fails without opening the session.
    FindsNoSession,
    /// It succeeds in a new session, whichever it was given.
    IgnoresSession,
    /// It is interrupted before it has named its session.
    IsInterrupted,
}

impl Turn {
    fn play(self, session: &str) -> Play {
        let opened = json!({"type": "agent_session", "id": session, "model": "big"});
        let step = json!({"type": "step", "tool": "edit"});
        let result = json!({"type": "result", "summary": QUESTION});

        match self {
            Self::Succeeds => prints([opened, step, result]),
            Self::Fails => prints([opened, json!({"type": "result", "ok": false})]),
            Self::FindsNoSession => exits(1),
            Self::IsInterrupted => {
                runs_on([json!({"type": "result", "ok": false, "fault": "interrupted"})])
            }
            Self::IgnoresSession => Self::Succeeds.play("another"),
            Self::MeetsLimit => {
                let spend = json!({"type": "spend", "amount": 1});
                let limit = json!({
                    "type": "result", "ok": false, "fault": "rate_limit", "retry_after": 5 * 3600,
                });

                prints([opened, step, spend, limit])
            }
            Self::AsksToPush => {
                let pause = json!({"type": "pause", "resume_token": 1, "message": "git push"});

                runs_on([opened, step, pause])
            }
            Self::NearsLimit => {
                let window = json!({
                    "type": "budget", "name": "plan", "window": "5h",
                    "unit": "percent", "limit": 100, "used": 85,
                });

                prints([opened, step, window, result])
            }
        }
    }
}

/// Returns a simulation whose runs take these turns, and then succeed. No `until` ever holds.
fn taking(turns: &[Turn], config: &str) -> Sim {
    let turns = turns.to_vec();
    let mut count = 0;

    Sim::new(&format!("{config}\n{NOTIFY}"), move |launch, _| {
        if launch.purpose != Purpose::Work {
            return exits(i32::from(launch.purpose == Purpose::Until));
        }

        let turn = turns.get(count).copied().unwrap_or(Turn::Succeeds);
        count += 1;

        let play = match &launch.session {
            Some(session) => turn.play(session),
            None => turn.play(&format!("s{count}")),
        };

        if launch.is_conversation && matches!(turn, Turn::Succeeds) {
            runs_on(play.events)
        } else {
            play
        }
    })
}

/// Returns a configured agent, a minute after its start.
fn configured(turns: &[Turn], settings: &str) -> Sim {
    let config = format!("[agents.a]\nprotocol = 'claude'\nprompt = 'Mend it'\n{settings}");

    let mut sim = taking(turns, &config);
    sim.pass(minutes(1));

    sim
}

/// Returns an agent that `run claude` began a minute ago, with these options too.
fn begun_by_run(turns: &[Turn], options: Recipe) -> Sim {
    let recipe = Recipe {
        protocol: Protocol::Claude,
        prompt: Some("Mend it".into()),
        cwd: "/project".into(),
        ..options
    };
    let request = config::request_of(&recipe, Environment::new());
    let adoption = Adoption::Run(config::recipe_of(&request, &Masker::default()));
    let spec = AgentSpec::for_run("a".into(), request).unwrap();

    let mut sim = taking(turns, "");
    sim.pass(Span::zero());
    sim.engine.adopt(spec, adoption, sim.now).unwrap();
    sim.pass(Span::zero());
    sim.pass(minutes(1));

    sim
}

/// Returns the session that each run was told to go on with.
fn continued(sim: &Sim) -> Vec<Option<&str>> {
    let runs = sim.runs().into_iter();

    runs.map(|run| run.launch.session.as_deref()).collect()
}

fn last_prompt(sim: &Sim) -> &str {
    match &sim.runs().last().unwrap().launch.task.prompt {
        Some(Prompt::Text(text)) => text,
        Some(Prompt::File(_)) | None => panic!("the last run was given no text"),
    }
}

fn notices(sim: &Sim) -> Vec<Value> {
    let launches = sim.starts.iter().map(|start| &start.launch);

    launches
        .filter(|launch| launch.purpose == Purpose::Notify)
        .map(|launch| serde_json::from_str(launch.input.as_ref().unwrap()).unwrap())
        .collect()
}

fn notices_of(verdict: &str, sim: &Sim) -> usize {
    let notices = notices(sim).into_iter();

    notices.filter(|it| it["verdict"] == verdict).count()
}

fn say(text: &str) -> Verb {
    Verb::Say(text.into())
}

// Limits

#[test]
fn the_same_session_goes_on_when_a_five_hour_limit_lifts() {
    let mut sim = begun_by_run(&FIVE_HOUR_LIMIT, Recipe::default());

    sim.pass(hours(3));
    assert_eq!(sim.agent().verdict, Verdict::Throttled);
    assert!(!sim.agent().your_turn);
    assert_eq!(notices_of("throttled", &sim), 1);

    sim.pass(hours(3));
    assert_eq!(continued(&sim)[1..], [Some("s1"); 5]);
    assert_contains(last_prompt(&sim), "A usage limit stopped you");
    assert_eq!(sim.logged("dogwatch.continued")[0]["after"], "limit");
    assert!(sim.agent().your_turn);
    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_limit_is_waited_out_through_a_crash() {
    let by_run = begun_by_run(&FIVE_HOUR_LIMIT, Recipe::default());
    let by_config = configured(&FIVE_HOUR_LIMIT, "continue_after = ['limit']");

    for mut sim in [by_run, by_config] {
        sim.crash(minutes(1));
        sim.pass(hours(3));
        assert_eq!(sim.agent().verdict, Verdict::Throttled);

        sim.pass(hours(3));
        assert_eq!(continued(&sim)[1..], [Some("s1"); 5]);
        assert_eq!(sim.agent().last_message.as_deref(), Some(QUESTION));
    }
}

#[test]
fn a_run_and_its_sequel_are_one_of_max_runs() {
    let settings = "continue_after = ['limit']\nmax_runs = 2";
    let mut sim = configured(&[Turn::MeetsLimit], settings);

    sim.pass(hours(6));

    assert_eq!(continued(&sim), [None, Some("s1"), None]);
    assert_eq!(last_prompt(&sim), "Mend it");
    assert_eq!(sim.agent().verdict, Verdict::Done);
}

#[test]
fn a_sequel_waits_for_room_in_its_budgets() {
    let settings = "continue_after = ['limit']
                    budgets = ['b']
                    [budgets.b]
                    unit = 'usd'
                    per_day = 1";
    let mut sim = configured(&[Turn::MeetsLimit], settings);

    sim.pass(hours(12));
    assert_eq!(sim.cause().code, CauseCode::BudgetSpent);
    assert_eq!(continued(&sim), [None]);

    sim.pass(hours(13));
    assert_eq!(continued(&sim), [None, Some("s1")]);
}

#[test]
fn a_spent_lifetime_budget_ends_the_night_through_any_restart() {
    let options = Recipe {
        until: Some("cargo test".into()),
        budget: Some(Amount::whole(1)),
        ..Recipe::default()
    };
    let mut sim = begun_by_run(&[Turn::MeetsLimit], options);

    sim.pass(hours(30));
    assert_eq!(sim.faults(), [CauseCode::BudgetSpent]);

    sim.crash(hours(48));
    sim.pass(hours(1));
    assert!(sim.faults().contains(&CauseCode::BudgetSpent));
    assert_eq!(continued(&sim), [None]);
}

#[test]
fn a_stop_or_an_interrupt_calls_the_sequel_off() {
    for verb in [Verb::Stop, Verb::Interrupt] {
        let mut sim = begun_by_run(&[Turn::MeetsLimit], Recipe::default());

        sim.command("a", verb.clone());
        sim.pass(hours(6));

        assert_eq!(continued(&sim), [None], "{verb:?}");
    }
}

#[test]
fn the_reserve_holds_back_the_loop_and_not_the_operator() {
    let settings = "max_runs = 5\nreserve = { five_hour = 20 }";
    let mut sim = configured(&[Turn::NearsLimit], settings);

    sim.pass(hours(2));
    assert_contains(&sim.cause().evidence, "its reserve keeps 20% for you");
    assert_eq!(notices_of("throttled", &sim), 1);

    sim.command("a", say("One more thing"));
    sim.pass(hours(2));
    assert_eq!(continued(&sim), [None, Some("s1")]);

    sim.pass(hours(2));
    assert_eq!(sim.agent().verdict, Verdict::Done);
}

#[test]
fn a_window_with_more_left_than_its_reserve_holds_nothing_back() {
    let settings = "max_runs = 2\nreserve = { five_hour = 10, week = 50 }";
    let mut sim = configured(&[Turn::NearsLimit], settings);

    sim.pass(minutes(5));

    assert_eq!(sim.agent().verdict, Verdict::Done);
}

#[test]
fn a_run_with_no_session_is_not_repeated_after_a_limit() {
    let unsaved = Recipe {
        command: vec!["--no-session-persistence".into()],
        ..Recipe::default()
    };
    let mut sim = begun_by_run(&[Turn::MeetsLimit], unsaved);

    sim.pass(hours(6));

    assert_eq!(continued(&sim), [None]);
    assert_eq!(sim.faults(), [CauseCode::RateLimited]);
}

#[test]
fn a_sequel_that_lands_in_another_session_needs_attention() {
    let turns = [Turn::MeetsLimit, Turn::IgnoresSession];
    let mut sim = configured(&turns, "continue_after = ['limit']");

    sim.pass(hours(6));

    assert_eq!(sim.faults(), [CauseCode::SessionUnavailable]);
}

// Sessions that cannot be opened

#[test]
fn an_agent_that_never_gets_a_reply_still_reaches_its_pause() {
    let turns = [Turn::Fails, Turn::FindsNoSession].repeat(10);
    let mut sim = configured(&turns, "session = 'same'\nrestart = 'on-failure'");

    sim.pass(hours(3));

    assert_eq!(sim.open_pauses().len(), 1);
    assert_eq!(continued(&sim).iter().filter(|it| it.is_none()).count(), 3);
}

#[test]
fn a_session_that_has_gone_is_told_of_once() {
    let turns = [Turn::Succeeds, Turn::FindsNoSession, Turn::FindsNoSession];
    let mut sim = configured(&turns, "session = 'same'\nevery = '1h'");

    sim.pass(minutes(150));
    assert_eq!(notices(&sim).len(), 1);
    assert_eq!(notices_of("blocked", &sim), 1);

    sim.pass(hours(1));
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn two_agents_that_are_due_at_once_do_not_both_open_one_session() {
    let agent = "protocol = 'claude'\nprompt = 'Mend it'\nsession = 'same'\nevery = '1h'";
    let config = format!("[agents.a]\n{agent}\n[agents.b]\n{agent}");
    let mut sim = Sim::new(&config, |launch, _| match launch.session {
        Some(_) => Turn::AsksToPush.play("shared"),
        None => Turn::Succeeds.play("shared"),
    });

    sim.pass(minutes(65));

    assert_eq!(continued(&sim), [None, None, Some("shared")]);
}

// Crashes

#[test]
fn a_run_that_was_cut_off_needs_attention_until_it_is_taken_up() {
    let mut sim = begun_by_run(&[Turn::AsksToPush], Recipe::default());

    for _ in 0..2 {
        sim.crash(minutes(1));
        sim.pass(hours(24));

        assert_eq!(sim.faults(), [CauseCode::CutOff]);
        assert_eq!(sim.open_pauses().len(), 0);
    }
    assert_contains(&sim.cause().remedy.to_string(), "`dogwatch say a`");

    sim.command("a", say("Go on"));
    sim.pass(minutes(1));
    assert_eq!(continued(&sim), [None, Some("s1")]);
    assert_eq!(last_prompt(&sim), "Go on");
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn a_scheduled_agent_is_cut_off_until_its_next_run() {
    let mut sim = configured(&[Turn::AsksToPush], "every = '6h'");

    sim.crash(minutes(1));
    sim.pass(hours(1));
    assert_eq!(sim.faults(), [CauseCode::CutOff]);

    sim.pass(hours(6));
    assert_eq!(continued(&sim), [None, None]);
    assert_eq!(sim.faults(), NO_FAULTS);
}

#[test]
fn continue_after_restart_raises_no_alarm_and_does_not_wait_for_the_schedule() {
    let settings = "every = '6h'\ncontinue_after = ['restart']";
    let mut sim = configured(&[Turn::AsksToPush], settings);

    sim.crash(minutes(1));
    sim.pass(minutes(1));

    assert_eq!(continued(&sim), [None, Some("s1")]);
    assert_contains(last_prompt(&sim), "was never approved");
    assert_eq!(sim.alarms(), []);
}

#[test]
fn a_loop_that_a_crash_caught_between_runs_is_cut_off_too() {
    let options = Recipe {
        until: Some("cargo test".into()),
        ..Recipe::default()
    };
    let mut sim = begun_by_run(&[], options);
    sim.command("a", Verb::Hold);
    sim.pass(minutes(1));

    sim.crash(minutes(1));
    sim.command("a", Verb::Release);

    assert_eq!(sim.faults(), [CauseCode::CutOff]);
}

// The operator

#[test]
fn a_conversation_waits_for_its_operator_through_a_crash_and_says_so_once() {
    let mut sim = begun_by_run(&[], Recipe::default());

    sim.crash(minutes(1));
    sim.pass(hours(9));

    let agent = sim.agent();
    assert!(agent.your_turn);
    assert_eq!(agent.last_message.as_deref(), Some(QUESTION));
    assert_eq!(sim.alarms(), []);

    let [notice] = notices(&sim).try_into().unwrap();
    assert_eq!(notice["type"], "your_turn");
    assert_contains(notice["text"].as_str().unwrap(), QUESTION);
}

#[test]
fn an_interrupt_as_a_session_opens_leaves_the_conversation_open() {
    let mut sim = begun_by_run(&[Turn::Succeeds, Turn::IsInterrupted], Recipe::default());
    sim.command("a", Verb::Stop);

    sim.command("a", say("Go on"));
    sim.pass(minutes(5));

    assert!(sim.agent().your_turn);
    assert_eq!(sim.agent().verdict, Verdict::Idle);
}

#[test]
fn a_loop_is_never_your_turn() {
    let sim = configured(&[], "every = '1h'");

    assert!(!sim.agent().your_turn);
    assert_eq!(notices(&sim).len(), 0);
}

#[test]
fn only_a_fresh_start_leaves_the_session_of_a_loop_that_keeps_one() {
    let mut sim = configured(&[], "every = '1h'\nsession = 'same'");
    sim.pass(hours(1));

    for verb in [Verb::Start, Verb::StartAfresh, Verb::Start] {
        sim.command("a", Verb::Stop);
        sim.command("a", verb);
        sim.pass(hours(1));
    }

    let mut sessions = continued(&sim);
    sessions.dedup();
    assert_eq!(sessions[..3], [None, Some("s1"), None]);
    assert_eq!(sessions.len(), 4);
}

#[test]
fn a_loop_waits_for_a_session_that_another_process_has_open() {
    let mut sim = configured(&[], "every = '1h'\nsession = 'same'");

    sim.machine.other_writer = Some(4321);
    sim.pass(hours(3));
    assert_eq!(sim.faults(), [CauseCode::SessionUnavailable]);
    assert_eq!(continued(&sim), [None]);

    sim.machine.other_writer = None;
    sim.pass(minutes(1));
    assert_eq!(sim.faults(), NO_FAULTS);
    assert_eq!(continued(&sim), [None, Some("s1")]);
}

#[test]
fn nothing_runs_while_a_terminal_has_the_session_and_its_latest_comes_back() {
    let mut sim = configured(&[], "every = '1h'\nsession = 'same'");

    let claimed = sim
        .engine
        .attach("a".into(), MidTurn::Refuse, "tester", sim.now);
    claimed.unwrap();
    sim.pass(hours(3));
    sim.crash(minutes(1));
    sim.pass(hours(3));
    assert_eq!(sim.agent().verdict, Verdict::Held);
    assert_eq!(continued(&sim), [None]);

    let work = HandWork {
        session: "by-hand".into(),
        last_message: "Done.".into(),
    };
    sim.step(Input::TakenBack("a".into(), vec![work]));
    sim.pass(minutes(1));
    assert_eq!(continued(&sim), [None, Some("by-hand")]);
}

#[test]
fn a_loop_goes_on_from_what_was_done_by_hand() {
    let mut sim = configured(&[Turn::AsksToPush], "max_runs = 3");
    let work = HandWork {
        session: "s1".into(),
        last_message: "Done.".into(),
    };

    let claimed = sim
        .engine
        .attach("a".into(), MidTurn::Interrupt, "tester", sim.now);
    claimed.unwrap();
    sim.pass(Span::zero());
    sim.pass(hours(1));
    sim.step(Input::TakenBack("a".into(), vec![work]));
    sim.pass(minutes(1));

    assert_eq!(continued(&sim), [None, Some("s1"), None]);
}

#[test]
fn a_session_that_another_agent_began_meanwhile_does_not_come_back() {
    let mut sim = configured(&[], "every = '1d'");
    let claimed = sim
        .engine
        .attach("a".into(), MidTurn::Refuse, "tester", sim.now);
    claimed.unwrap();

    sim.emit("b", [json!({"type": "agent_session", "id": "of-b"})]);
    let works = ["of-b", "s1"].map(|session| HandWork {
        session: session.into(),
        last_message: "Done.".into(),
    });
    sim.step(Input::TakenBack("a".into(), works.into()));

    assert_eq!(sim.agent().session.as_deref(), Some("s1"));
}
