//! What an operator or a script is told when a request is refused.

use crate::config::AgentSpec;
use crate::engine::Adoption;
use crate::engine::refusal::PauseLimit;
use crate::model::StoreFailure;
use crate::present;
use crate::testing::sim::*;

/// Asserts the words of a refusal, with its help on a second line.
#[track_caller]
fn assert_refused<T: std::fmt::Debug>(reply: Result<T, Problem>, words: &str) {
    assert_eq!(reply.unwrap_err().to_string(), words);
}

/// Returns an agent with these settings that has sent these events, and runs on.
fn running(settings: &str, sent: Vec<Value>) -> Sim {
    let config = format!("[agents.a]\ncommand = 'x'\n{settings}");

    let mut sim = Sim::new(&config, move |_, _| runs_on(sent.clone()));
    sim.pass(seconds(1));

    sim
}

/// Returns an agent that dogwatch only hears from, and that has sent this event.
fn only_heard(event: Value) -> Sim {
    let mut sim = Sim::watching("");
    sim.emit("a", [event]);

    sim
}

fn heartbeat() -> Value {
    json!({"type": "heartbeat"})
}

fn pause(token: usize) -> Value {
    json!({"type": "pause", "resume_token": token})
}

// Answers

/// Returns a running agent whose pause 1 has these fields.
fn paused_with(mut fields: Value) -> Sim {
    fields["type"] = json!("pause");
    fields["resume_token"] = json!(1);

    running("", vec![fields])
}

fn resume() -> Answer {
    Answer::plain(Decision::Resume)
}

fn resume_with_option(option: &str) -> Answer {
    Answer {
        option: Some(option.to_owned()),
        ..resume()
    }
}

fn resume_with_input(input: Value) -> Answer {
    Answer {
        input: Some(input),
        ..resume()
    }
}

#[test]
fn an_id_that_no_pause_has_had_is_refused() {
    let mut sim = running("", vec![pause(1)]);

    for id in ["0", "2", "first"] {
        assert_refused(
            sim.try_answer(id, resume()),
            &format!("there is no pause {id}\nhelp: `dogwatch pauses` lists the open ones"),
        );
    }
}

#[test]
fn a_pause_that_has_left_the_history_closed_long_ago() {
    let more_than_the_history = (0..=limits::HISTORY).map(pause).collect();
    let mut sim = running("pause_timeout = '1s'", more_than_the_history);
    sim.pass(seconds(5));

    assert_refused(sim.try_answer("1", resume()), "pause 1 closed long ago");
    assert_refused(
        sim.try_answer("2", resume()),
        "pause 2 is not open: cancelled by dogwatch, expired: nobody answered in time",
    );
}

#[test]
fn a_pause_with_no_way_back_is_unanswerable() {
    let mut sim = only_heard(pause(1));

    assert_refused(
        sim.try_answer("1", resume()),
        "pause 1 is unanswerable: its source has no way back\n\
         help: subscribe by WebSocket, or set `answer_url`; \
         `dogwatch forget` drops the agent and its pauses",
    );
}

#[test]
fn a_failing_store_refuses_a_resume_and_allows_a_cancel() {
    let mut sim = running("", vec![pause(1)]);
    sim.step(Input::StoreFailed {
        error: StoreFailure::Full,
        unstored: 0,
    });

    assert_refused(
        sim.try_answer("1", resume()),
        "the resume could not be stored, and was not sent: the store is failing (the disk is full)\n\
         help: free space in the state folder",
    );

    let reply = sim.try_answer("1", Answer::plain(Decision::Cancel));
    assert_eq!(reply.unwrap(), "cancelled pause 1 of a");
}

#[test]
fn an_edit_is_refused_where_the_protocol_cannot_carry_it() {
    let mut sim = running("protocol = 'acp'\nprompt = 'go'", vec![pause(1)]);

    assert_refused(
        sim.try_answer("1", resume_with_input(json!({"command": "ls"}))),
        "a's protocol cannot carry edited input\n\
         help: cancel with a note that says what to change",
    );
}

#[test]
fn an_option_is_refused_where_none_is_offered() {
    let mut sim = running("", vec![pause(1)]);

    assert_refused(
        sim.try_answer("1", resume_with_option("once")),
        "this pause offers no options\nhelp: use a note",
    );
}

#[test]
fn an_option_that_is_not_offered_is_refused_with_those_that_are() {
    let mut sim = paused_with(json!({"options": ["once", "always"]}));

    assert_refused(
        sim.try_answer("1", resume_with_option("twice")),
        "`twice` is not an option\nhelp: choose one of: once, always",
    );
}

#[test]
fn a_bare_resume_of_a_choice_is_refused_with_its_options() {
    let mut sim = paused_with(json!({"needs_answer": true, "options": ["red", "blue"]}));

    assert_refused(
        sim.try_answer("1", resume()),
        "this pause needs an answer\nhelp: choose one of: red, blue",
    );
}

#[test]
fn a_bare_resume_of_an_open_question_asks_for_a_note() {
    let mut sim = paused_with(json!({"needs_answer": true}));

    assert_refused(
        sim.try_answer("1", resume()),
        "this pause needs an answer\nhelp: give it as a note",
    );
}

#[test]
fn an_edited_value_that_still_holds_the_mask_is_refused() {
    let mut sim = paused_with(json!({"input": {"command": format!("login {MASK}")}}));
    let edited = json!({"command": format!("login {MASK} --force")});

    assert_refused(
        sim.try_answer("1", resume_with_input(edited)),
        &format!(
            "an edited value still holds {MASK}\n\
             help: leave that value as it was, or write it out in full"
        ),
    );
}

#[test]
fn input_that_does_not_fit_the_schema_is_refused_and_the_pause_stays_open() {
    let question = Question {
        schema: Some(json!({"type": "object", "required": ["city"]})),
        ..Question::default()
    };
    let mut sim = Sim::watching("");
    sim.engine.ask("key", "a", question, sim.now).unwrap();

    assert_refused(
        sim.try_answer("1", resume_with_input(json!({}))),
        "the input needs `city`",
    );
    assert_eq!(sim.open_pause().id, "1");
}

// Commands

#[test]
fn a_command_for_an_unknown_agent_suggests_the_nearest_or_else_the_list() {
    let mut sim = Sim::watching("");
    sim.emit("tutor", [heartbeat()]);

    assert_refused(
        sim.try_command("tutr", Verb::Stop),
        "there is no agent `tutr`\nhelp: did you mean `tutor`?",
    );
    assert_refused(
        sim.try_command("build", Verb::Stop),
        "there is no agent `build`\nhelp: `dogwatch status` lists them",
    );
}

#[test]
fn a_held_agent_neither_starts_nor_ticks() {
    let mut sim = running("", vec![]);
    sim.command("a", Verb::Hold);

    for verb in [Verb::Start, Verb::Tick] {
        assert_refused(
            sim.try_command("a", verb),
            "a is held\nhelp: dogwatch release a",
        );
    }
}

#[test]
fn a_running_agent_is_not_started_again() {
    let mut sim = running("", vec![]);

    assert_refused(sim.try_command("a", Verb::Start), "a is running already");
}

#[test]
fn an_agent_that_is_only_heard_is_neither_started_nor_stopped_nor_told() {
    let mut sim = only_heard(heartbeat());

    assert_refused(
        sim.try_command("a", Verb::Start),
        "a has nothing that dogwatch could run",
    );
    assert_refused(
        sim.try_command("a", Verb::Stop),
        "dogwatch does not run a, so it cannot stop it",
    );
    assert_refused(
        sim.try_command("a", Verb::Say("hello".into())),
        "a is not running, or has no open way back",
    );
}

#[test]
fn an_agent_that_speaks_plain_text_takes_no_instructions() {
    let mut sim = running("protocol = 'text'", vec![]);

    assert_refused(
        sim.try_command("a", Verb::Say("hello".into())),
        "a speaks text, which takes no prompts",
    );
}

#[test]
fn an_unknown_finding_suggests_the_nearest_or_else_the_list() {
    let mut sim = only_heard(json!({"type": "finding", "id": "lesson-01"}));

    assert_refused(
        sim.try_command("a", Verb::Retry("leson-01".into())),
        "a has no finding `leson-01`\nhelp: did you mean `lesson-01`?",
    );
    assert_refused(
        sim.try_command("a", Verb::Dismiss("build".into())),
        "a has no finding `build`\nhelp: see `dogwatch findings`",
    );
}

#[test]
fn a_finding_whose_action_runs_is_neither_retried_nor_dismissed() {
    let mut sim = one_finding("");
    sim.pass(seconds(30));

    for verb in [Verb::Retry("f".into()), Verb::Dismiss("f".into())] {
        assert_refused(sim.try_command("a", verb), "`f` is running");
    }
}

#[test]
fn a_blocked_finding_is_not_retried() {
    let mut sim = Sim::new(WORK_LOOP, |_, _| {
        prints([json!({"id": "f", "action": "novel"})])
    });
    sim.pass(minutes(1));

    assert_refused(
        sim.try_command("a", Verb::Retry("f".into())),
        "`f` is blocked: the config has no such action",
    );
}

#[test]
fn a_finding_of_an_agents_own_queue_is_not_ours_to_retry() {
    let mut sim = only_heard(json!({"type": "finding", "id": "f", "action": "fix"}));

    assert_refused(
        sim.try_command("a", Verb::Retry("f".into())),
        "a works its own queue, so only it can retry `f`",
    );
}

// `dogwatch run`

/// Has the supervisor take on a command under this name.
fn run(sim: &mut Sim, name: &str) -> Result<(), Problem> {
    let elsewhere = Sim::watching(&format!("[agents.{name}]\ncommand = 'x'"));
    let spec = AgentSpec::clone(&elsewhere.engine.config().agents[0]);

    let result = sim.engine.adopt(spec, Adoption::Run(None), sim.now);
    sim.pass(Span::zero());

    result.map_err(|refusal| present::refusal(&sim.engine, refusal))
}

#[test]
fn a_run_cannot_take_a_name_that_is_in_use() {
    let mut sim = running("", vec![]);

    assert_refused(
        run(&mut sim, "a"),
        "the name `a` is in use\nhelp: choose another with --name",
    );
}

#[test]
fn a_supervisor_that_is_shutting_down_takes_no_run() {
    let mut sim = running("", vec![]);
    sim.step(Input::Shutdown);

    assert_refused(run(&mut sim, "b"), "the supervisor is shutting down");
}

#[test]
fn a_run_of_an_earlier_supervisor_cannot_be_started_again() {
    let mut sim = Sim::watching("");
    run(&mut sim, "a").unwrap();
    sim.crash(minutes(1));

    assert_refused(
        sim.try_command("a", Verb::Start),
        "a was begun by `run` under an earlier supervisor\nhelp: `dogwatch run` it again",
    );
}

// `dogwatch ask`

/// Has a script ask a question in this agent's name.
fn ask(sim: &mut Sim, agent: &str, message: &str) -> Result<PauseId, Problem> {
    let question = Question {
        message: Some(message.to_owned()),
        ..Question::default()
    };

    let result = sim.engine.ask("key", agent, question, sim.now);

    result.map_err(|refusal| present::refusal(&sim.engine, refusal))
}

#[test]
fn an_agent_needs_a_name() {
    assert_refused(
        ask(&mut Sim::watching(""), " ", "go?"),
        "an agent's name takes 1 to 512 bytes, and no control characters",
    );
}

#[test]
fn an_asker_that_comes_back_for_an_unknown_pause_is_told_so() {
    let mut sim = Sim::watching("");

    let refusal = sim.engine.ask_again("key", sim.now).unwrap_err();

    assert_eq!(
        present::refusal(&sim.engine, refusal).to_string(),
        "the pause is no longer known to the supervisor"
    );
}

#[test]
fn a_full_roster_takes_neither_an_asker_nor_a_run() {
    let heartbeat_of = |number| json!({"type": "heartbeat", "agent": format!("a{number}")});
    let mut sim = Sim::watching("");
    sim.emit("a0", (0..limits::AGENTS).map(heartbeat_of));

    let to_asker = ask(&mut sim, "b", "go?").unwrap_err();
    assert_eq!(to_asker.what, "there are 2000 agents already");

    assert_refused(
        run(&mut sim, "b"),
        "there are 2000 agents already\nhelp: `dogwatch forget` some",
    );
}

#[test]
fn a_question_that_is_too_large_is_cancelled_unseen() {
    assert_refused(
        ask(&mut Sim::watching(""), "a", &"x".repeat(limits::PAUSE)),
        "a pause was cancelled unseen, because it is larger than 1MiB",
    );
}

#[test]
fn a_question_of_an_agent_with_too_many_open_is_cancelled_unseen() {
    let mut sim = Sim::watching("");
    sim.emit("a", (0..limits::OPEN_PAUSES_PER_AGENT).map(pause));

    assert_refused(
        ask(&mut sim, "a", "go?"),
        "a pause was cancelled unseen, because a has 250 open already",
    );
}

/// Reaching these bounds takes seconds, so only their words are checked.
#[test]
fn the_bounds_on_all_pauses_together_are_named() {
    let sim = Sim::watching("");
    let words = |limit| present::refusal(&sim.engine, Refusal::PauseOverLimit(limit)).to_string();

    assert_eq!(
        words(PauseLimit::Open),
        "a pause was cancelled unseen, because 2000 are open already"
    );
    assert_eq!(
        words(PauseLimit::TotalSize),
        "a pause was cancelled unseen, because open pauses already hold 64MiB"
    );
}
