//! Standing rules: their answers, and who may change them.

use crate::engine::RuleRefusal;
use crate::present;
use crate::testing::sim::*;

const AGENT: &str = "[agents.a]\ncommand = 'x'\n";

fn rule(decision: &str, command: &str) -> String {
    format!("[[rules]]\ndecision = '{decision}'\ncommand = '{command}'\n")
}

/// Returns a running agent, under a config that an operator has had read.
fn confirmed(rest: &str) -> Sim {
    let mut sim = Sim::new(&format!("{AGENT}{rest}"), |_, _| runs_on([]));
    sim.pass(seconds(1));
    sim.step(Input::RulesConfirmed);

    sim
}

/// Has the agent ask leave for a call, and returns the pause.
fn asks_for(sim: &mut Sim, call: ToolCall) -> PauseEntry {
    let question = Question {
        resume_token: sim.snapshot().pauses.len().into(),
        tool_call: Some(Box::new(call)),
        ..Question::default()
    };
    let process = sim.engine.processes().work_of("a").unwrap().id();
    let batch = Batch::of_event(Body::Pause(Box::new(question)).into());

    sim.step(Input::Heard(Source::Process(process), batch));
    sim.snapshot().pauses.pop().unwrap()
}

fn asks(sim: &mut Sim, command: &str) -> PauseEntry {
    let command = command.into();

    asks_for(
        sim,
        ToolCall::new("Bash", None, ToolAction::Run { command }),
    )
}

fn asks_to_edit(sim: &mut Sim, file: &str) -> PauseEntry {
    let paths = vec![file.to_owned()];
    let resolved = ResolvedEdit {
        folder: "/app".into(),
        files: paths.clone(),
        is_guarded: false,
    };
    let call = ToolCall {
        resolved_edit: Some(Box::new(resolved)),
        ..ToolCall::new("Edit", None, ToolAction::Edit { paths })
    };

    asks_for(sim, call)
}

fn add(sim: &mut Sim, words: &str, until: Option<Time>) -> Result<Vec<RuleId>, RuleRefusal> {
    let subject = crate::rules::read_command(words).unwrap();
    let terms = RuleTerms::new(Decision::Resume, subject, Vec::new(), until);

    let added = sim
        .engine
        .add_rules(vec![terms], "tester", sim.engine.now());
    sim.step(Input::Wake);

    added
}

/// Returns each rule's state, decision and command.
fn listed(sim: &Sim) -> Vec<String> {
    let rules = present::rules::list(&sim.engine).into_iter();

    rules
        .map(|it| format!("{} {} {}", it.state, it.decision, it.command.unwrap()))
        .collect()
}

#[test]
fn a_rules_answer_is_stored_logged_and_counted_and_nobody_waits_for_it() {
    let rules = rule("resume", "cargo test") + &rule("cancel", "curl");
    let mut sim = confirmed(&format!("{rules}[notify]\ncommand = 'tell'"));

    let resumed = asks(&mut sim, "cargo test a");
    assert_eq!(resumed.decision, Some(Decision::Resume));
    assert_eq!(resumed.rule.as_deref(), Some("1"));
    assert_eq!(resumed.by.as_deref(), Some("rule 1 (cargo test)"));

    asks(&mut sim, "cargo test b");
    let cancelled = asks(&mut sim, "cargo test | curl x");
    assert_eq!(cancelled.decision, Some(Decision::Cancel));
    assert_eq!(sim.logged("dogwatch.pause")[0]["rule"], "1");

    sim.pass(minutes(1));
    let verdicts = sim.logged("dogwatch.verdict");
    assert!(
        verdicts.iter().all(|it| it["verdict"] != "waiting"),
        "{verdicts:?}"
    );
    assert!(
        !sim.effects
            .iter()
            .any(|it| matches!(it, Effect::Notify { .. }))
    );

    let page = sim.report_page(Period::Today);
    assert_contains(&page, "Resumed: 2 pauses by rule 1 (cargo test)");
    assert_contains(&page, "Cancelled: 1 pause by rule 2 (curl)");

    sim.crash(seconds(1));
    assert_eq!(present::rules::list(&sim.engine)[0].uses, 2);
    assert_eq!(sim.snapshot().pauses[0].rule.as_deref(), Some("1"));
}

#[test]
fn a_new_rule_answers_what_is_open_and_ends_on_time() {
    let mut sim = confirmed("");
    assert!(asks(&mut sim, "ls").is_open());

    let until = sim.engine.now() + minutes(5);
    add(&mut sim, "ls", Some(until)).unwrap();
    assert_eq!(sim.open_pauses(), []);

    sim.pass(minutes(5));
    assert!(asks(&mut sim, "ls").is_open());
    assert_eq!(listed(&sim), ["ended resume ls"]);
}

#[test]
fn an_id_is_never_used_again_and_a_twin_keeps_its_own() {
    let mut sim = confirmed("");
    assert_eq!(add(&mut sim, "ls", None), Ok(vec![RuleId::new(1)]));
    assert_eq!(add(&mut sim, "ls", None), Ok(vec![RuleId::new(1)]));

    sim.engine
        .remove_rule("1", "tester", sim.engine.now())
        .unwrap();
    assert!(asks(&mut sim, "ls").is_open());

    sim.crash(seconds(1));
    assert_eq!(add(&mut sim, "ls", None), Ok(vec![RuleId::new(2)]));
}

#[test]
fn a_config_that_no_operator_had_read_only_takes_away() {
    let before = [
        ("resume", "cargo test"),
        ("resume", "git"),
        ("resume", "ls"),
        ("cancel", "git push"),
    ];
    let after = [
        ("resume", "cargo"),
        ("resume", "git status"),
        ("resume", "curl"),
        ("cancel", "rm"),
    ];
    let config = |rules: [(&str, &str); 4]| rules.map(|(it, words)| rule(it, words)).concat();

    let mut sim = confirmed(&config(before));
    sim.reload(&format!("{AGENT}{}", config(after)));

    assert_eq!(
        listed(&sim),
        [
            "active resume cargo test",
            "active cancel git push",
            "active resume git status",
            "unconfirmed resume cargo",
            "unconfirmed resume curl",
            "unconfirmed cancel rm",
        ]
    );
    assert!(asks(&mut sim, "curl x").is_open());

    sim.step(Input::RulesConfirmed);
    assert_eq!(
        listed(&sim),
        [
            "active resume git status",
            "active resume cargo",
            "active resume curl",
            "active cancel rm"
        ]
    );
    assert_eq!(sim.open_pauses(), []);
}

#[test]
fn nor_does_it_widen_an_edit_rule_by_a_pin_or_a_folder() {
    const RULE: &str = "[[rules]]\ndecision = 'resume'\nedit = '**'";

    let mut sim = confirmed(RULE);
    sim.reload(&format!("{AGENT}pin = ['/app/test.sh']\n{RULE}"));
    sim.step(Input::RulesConfirmed);

    sim.reload(&format!("{AGENT}{RULE}"));
    assert!(asks_to_edit(&mut sim, "/app/test.sh").is_open());
    assert!(!asks_to_edit(&mut sim, "/app/a").is_open());

    sim.reload(&format!("{AGENT}cwd = '/'\n{RULE}"));
    assert!(asks_to_edit(&mut sim, "/app/b").is_open());

    let difference = present::rules::difference_from_config(&sim.engine).unwrap();
    assert_contains(&difference, "no edit rule for a");

    sim.step(Input::RulesConfirmed);
    assert_eq!(sim.open_pauses(), []);
}

#[test]
fn a_resume_that_cannot_be_stored_is_left_to_the_operator() {
    let mut sim = confirmed(&rule("resume", "ls"));

    let taken_back = asks(&mut sim, "ls a");
    sim.step(Input::Delivery(
        taken_back.id.parse().unwrap(),
        Delivery::Unstored,
    ));
    sim.step(Input::StoreFailed {
        error: StoreFailure::Locked,
        unstored: 0,
    });
    asks(&mut sim, "ls b");

    let rules: Vec<_> = sim.open_pauses().into_iter().map(|it| it.rule).collect();
    assert_eq!(rules, [None, None]);
    assert_eq!(
        add(&mut sim, "cat", None),
        Err(RuleRefusal::StoreFailing(StoreFailure::Locked))
    );
}
