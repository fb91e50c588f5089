//! Proposing a rule from a card, and the list of rules.

use crossterm::event::KeyCode;

use super::bench::{Bench, agent_that_sent, pause};
use crate::api::{RuleEntry, TriedRules};
use crate::console::{Errand, ErrandResult, Incoming, Options};
use crate::model::{Decision, RuleSource, RuleTerms};
use crate::rules::read_command;
use crate::testing::samples;

fn tried(words: &str) -> TriedRules {
    let subject = read_command(words).unwrap();

    TriedRules {
        rules: vec![RuleTerms::new(Decision::Resume, subject, Vec::new(), None)],
        grants: vec![format!("resume `{words}`")],
        caveats: Vec::new(),
        history: vec!["It would have resumed 41 of last week's 60 pauses".into()],
    }
}

fn entry(id: &str, source: RuleSource) -> RuleEntry {
    RuleEntry {
        id: Some(id.into()),
        source,
        ..samples::rule()
    }
}

fn asking_for_proposals() -> Bench {
    let mut bench = Bench::after(vec![pause(1, "cargo test a")]);

    bench.press("A");
    assert_eq!(bench.take_errands(), [Errand::ProposeRules("1".into())]);

    bench
}

fn propose(bench: &mut Bench, sets: Vec<TriedRules>) {
    bench.receive(Incoming::Errand(ErrandResult::ProposedRules(
        "1".into(),
        Ok(sets),
    )));
}

fn listing(options: Options) -> Bench {
    let mut bench = Bench::with_options(agent_that_sent(Vec::new()), options);
    let rules = vec![
        entry("1", RuleSource::Config),
        entry("2", RuleSource::Added),
    ];

    bench.press("L");
    assert_eq!(bench.take_errands(), [Errand::ListRules]);
    bench.receive(Incoming::Errand(ErrandResult::ListedRules(Ok(rules))));

    bench
}

#[test]
fn the_rule_that_is_on_screen_is_the_one_that_is_added() {
    let mut bench = asking_for_proposals();
    propose(&mut bench, vec![tried("cargo test a"), tried("cargo test")]);
    bench.assert_shows("resume `cargo test a`");
    bench.assert_shows("41 of last week's 60 pauses");

    bench.key(KeyCode::Right);
    bench.assert_shows("resume `cargo test`");
    bench.press("y");

    assert_eq!(
        bench.take_errands(),
        [Errand::AddRules(tried("cargo test").rules)]
    );
    assert!(!bench.console.has_overlay());
}

#[test]
fn no_rule_is_added_unseen_or_by_typing() {
    let mut bench = asking_for_proposals();
    bench.press("y");

    let long = TriedRules {
        grants: vec!["resume".into(); 40],
        ..tried("ls")
    };
    propose(&mut bench, vec![long]);
    bench.press("y");
    bench.assert_shows("is out of sight");

    bench.type_in("Gy", 30);
    bench.type_in("Any day", 30);
    bench.wait(1_000);

    assert_eq!(bench.take_errands(), []);
}

#[test]
fn an_added_rule_is_removed_after_a_yes_and_one_of_the_config_is_not() {
    let mut bench = listing(Options::default());
    bench.assert_shows("never used · added by ada");

    bench.press("D");
    bench.assert_shows("That rule is in the config");

    bench.press("jDn");
    assert_eq!(bench.take_errands(), []);

    bench.press("Dy");
    assert_eq!(bench.take_errands(), [Errand::RemoveRule("2".into())]);
}

#[test]
fn a_console_that_only_reads_lists_rules_and_removes_none() {
    let mut bench = listing(Options {
        read_only: true,
        ..Options::default()
    });

    bench.press("jDy");

    bench.assert_shows("read-only");
    assert_eq!(bench.take_errands(), []);
}

#[test]
fn a_console_opens_on_the_rules_that_it_has_put_in_force() {
    let options = Options {
        new_rules: vec![entry("1", RuleSource::Config)],
        ..Options::default()
    };

    let bench = Bench::with_options(agent_that_sent(Vec::new()), options);

    bench.assert_shows("New rules from the config");
    bench.assert_shows("resume `ls`");
}
