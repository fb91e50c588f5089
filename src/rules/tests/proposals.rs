//! Proposing rules for a pause, and trying them on past ones.

use super::*;
use crate::rules::obstacle::RuleObstacle;
use crate::rules::{RuleTrial, propose};

/// Returns each set's subjects, after checking that the set would resume the pause.
fn proposed(in_force: &[RuleTerms], pause: &PauseRow) -> Vec<String> {
    let sets = propose(pause, &Rulebook::new(numbered(in_force), &[])).unwrap();

    let describe = |set: Vec<RuleTerms>| {
        assert_eq!(
            decision(&[in_force, &set].concat(), pause),
            Some(Decision::Resume)
        );
        assert!(set.iter().all(|it| it.agents == ["coder"]));

        let subjects: Vec<String> = set.iter().map(|it| it.subject.to_string()).collect();
        subjects.join(" + ")
    };

    sets.into_iter().map(describe).collect()
}

#[test]
fn the_narrowest_rule_comes_first() {
    assert_eq!(
        proposed(&[], &to_run("bash -lc \"cargo test -p a 'b c'\"")),
        [
            "cargo test -p a 'b c'",
            "cargo test -p",
            "cargo test",
            "cargo"
        ]
    );
    assert_eq!(
        proposed(&[], &to_edit(&["/app/src/[id]/a.rs"])),
        [
            "edit src/[[]id[]]/a.rs",
            "edit src/[[]id[]]/**",
            "edit src/**",
            "edit **"
        ]
    );
    assert_eq!(proposed(&[], &to_use("WebFetch")), ["tool WebFetch"]);
}

#[test]
fn each_part_that_is_not_allowed_yet_gets_a_rule() {
    let pause = to_run("git add a && git commit | tail -3");

    assert_eq!(
        proposed(&[allow_command("tail")], &pause),
        ["git add a + git commit", "git add + git commit", "git"]
    );
}

#[test]
fn a_pause_that_no_rule_can_resume_says_why() {
    let rulebook = Rulebook::new([], &[]);

    assert_eq!(
        propose(&to_run("ls > a"), &rulebook),
        Err(RuleObstacle::NotPlain)
    );
    assert_eq!(
        propose(&to_edit(&["/etc/a"]), &rulebook),
        Err(RuleObstacle::OutsideFolder)
    );
}

#[test]
fn a_trial_counts_what_the_new_rule_answers_and_where_the_operator_differed() {
    let past = |command, state, decision| PauseRow {
        state,
        answer: Some(Answer::plain(decision)),
        ..to_run(command)
    };
    let mut edited = past("cargo test d", PauseState::Delivered, Decision::Resume);
    edited.answer.as_mut().unwrap().input = Some("cargo test e".into());

    let history = [
        past("cargo test", PauseState::Delivered, Decision::Resume),
        past("cargo test | tail", PauseState::Delivered, Decision::Resume),
        past("cargo test a", PauseState::Delivered, Decision::Cancel),
        past("cargo test b", PauseState::Expired, Decision::Cancel),
        to_run("cargo test c"),
        edited,
        // Only the old rule answers the first of these, and none the second.
        past("tail", PauseState::Delivered, Decision::Resume),
        past("cargo test; ls", PauseState::Delivered, Decision::Cancel),
    ];

    let new = [allow_command("cargo test")];
    let in_force = [allow_command("tail")];
    let mut trial = RuleTrial::new(&new, numbered(&in_force), &[]);
    history.iter().for_each(|pause| trial.try_on(pause));
    let findings = trial.finish();

    assert_eq!(findings.pauses, 8);
    assert_eq!(findings.answered, 6);
    assert_eq!(findings.contrary, 1);
    assert_eq!(findings.contrary_examples, history[2..3]);
    assert_eq!(findings.edited, 1);
    assert_eq!(findings.open.len(), 1);
}
