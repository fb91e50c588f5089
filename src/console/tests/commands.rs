//! Everything from the console: the list of commands, a new agent, a diff, an attach and a reply.

use crossterm::event::KeyCode;
use serde_json::json;

use super::bench::{Bench, pause};
use super::coders::{Coder, empty_bench};
use crate::console::{
    AttachEnd, DiffSubject, Errand, ErrandResult, Incoming, NewAgent, NewAgentField, Options,
    ShownDiff, StartProblem,
};
use crate::console::{StartedAgent, bindings};
use crate::model::{MidTurn, Operation, Problem, RunId, Verb};
use crate::testing::sim::Sim;

fn with_coders(names: &[&str]) -> Bench {
    let mut bench = empty_bench(Options::default());

    for name in names {
        Coder::start(name, "Mend it.", &mut bench).says("I will.", &mut bench);
    }

    bench
}

fn on_agent(agent: &str, verb: Verb) -> Operation {
    Operation::Agent {
        agent: agent.into(),
        verb,
    }
}

#[test]
fn the_list_has_every_command_under_its_name() {
    let mut bench = with_coders(&["a"]);
    let general = bindings::groups_for(&bench.view()).flat_map(|group| group.bindings);

    for binding in general.filter(|it| !["pane", "commands"].contains(&it.name)) {
        bench.press(":");
        bench.paste(binding.name);

        bench.assert_shows(&format!("▸ {}", binding.name.replace('_', " ")));
        bench.key(KeyCode::Esc);
    }
}

#[test]
fn a_command_is_found_by_its_words_and_done_by_enter() {
    let mut bench = with_coders(&["a"]);

    bench.press(":");
    bench.type_in("its turn\n", 50);
    bench.wait(500);

    assert_eq!(bench.operations, [on_agent("a", Verb::Interrupt)]);
}

#[test]
fn the_list_answers_no_pause_and_obeys_no_editors_habit() {
    for (typed, reason) in [(":resume\n", "Enter never answers"), (":ho\n", "Type more")] {
        let mut bench = Bench::after(vec![pause(1, "ls")]);
        bench.wait(1_000);

        bench.type_in(typed, 50);
        bench.wait(1_000);

        assert_eq!(bench.operations, []);
        bench.assert_shows(reason);
    }
}

#[test]
fn the_form_keeps_its_text_through_a_mistake_and_its_agent_is_then_selected() {
    let mut bench = with_coders(&["a"]);
    bench.press("N");
    bench.type_in("codex\n/nowhere\nFix it\n5\n", 50);

    let typed = NewAgent {
        program: "codex".into(),
        folder: "/nowhere".into(),
        prompt: "Fix it".into(),
        budget: "5".into(),
    };
    assert_eq!(bench.take_errands(), [Errand::Start(typed)]);

    bench.type_in("\n", 50);
    assert_eq!(bench.take_errands(), []);

    let refusal = StartProblem {
        field: Some(NewAgentField::Folder),
        problem: Problem::new("there is no such folder"),
    };
    bench.receive(Incoming::Errand(ErrandResult::Start(Err(refusal))));
    bench.assert_shows("there is no such folder");
    bench.assert_shows("▸ folder   /nowhere");

    bench.receive(Incoming::Errand(ErrandResult::Start(Ok(StartedAgent {
        name: "codex".into(),
        caveat: None,
    }))));
    Coder::start("codex", "Fix it", &mut bench);
    assert_eq!(bench.selected(), "codex");
    assert!(!bench.console.has_overlay());
}

#[test]
fn a_diff_is_of_today_and_left_goes_to_a_run() {
    let mut bench = with_coders(&["a"]);
    let subject = |run| DiffSubject {
        agent: "a".into(),
        run,
    };

    bench.press("d");
    assert_eq!(bench.take_errands(), [Errand::Diff(subject(None))]);

    let text = "diff --git a/x.rs b/x.rs\nindex 1..2 100644\n--- a/x.rs\n+++ b/x.rs\n@@ -7 +7 @@\n-old\n+new\n";
    let diff = ShownDiff {
        text: text.into(),
        caveats: Vec::new(),
    };
    bench.receive(Incoming::Errand(ErrandResult::Diff(
        subject(None),
        Ok(diff),
    )));
    bench.assert_shows("1 file · +1 -1");
    bench.assert_shows("7 + new");
    assert_eq!(bench.screen().matches("x.rs").count(), 1);

    bench.key(KeyCode::Left);
    assert_eq!(
        bench.take_errands(),
        [Errand::Diff(subject(Some(RunId::new(1))))]
    );
}

#[test]
fn an_attach_ends_a_turn_only_after_a_yes() {
    let mut bench = with_coders(&["a"]);
    let attach = |mid_turn| Errand::Attach {
        agent: "a".into(),
        mid_turn,
    };

    bench.press("a");
    assert_eq!(bench.take_errands(), [attach(MidTurn::Refuse)]);

    let in_turn = AttachEnd::InTurn("a".into());
    bench.receive(Incoming::Errand(ErrandResult::Attach(Ok(in_turn))));
    bench.assert_shows("a is in mid-turn");

    bench.press("y");
    assert_eq!(bench.take_errands(), [attach(MidTurn::Interrupt)]);
}

#[test]
fn forgetting_asks_first() {
    let mut bench = with_coders(&["a"]);

    bench.press("Fn");
    assert_eq!(bench.operations, []);

    bench.press("Fy");
    assert_eq!(bench.operations, [on_agent("a", Verb::Forget)]);
}

#[test]
fn an_unsent_reply_is_kept_for_its_own_agent_only() {
    let mut bench = with_coders(&["a", "b"]);
    bench.press("i");
    bench.type_in("for a\x1b", 50);

    bench.press("ji");
    bench.assert_lacks("for a");

    bench.press("\x1bki\n");
    assert_eq!(bench.operations, [on_agent("a", Verb::Say("for a".into()))]);
}

#[test]
fn a_reply_that_is_refused_is_not_lost() {
    let mut sim = Sim::watching("");
    sim.emit("deaf", [json!({"type": "heartbeat"})]);
    let mut bench = Bench::new(sim);

    bench.press("i");
    bench.type_in("a long thought\n", 50);
    bench.assert_lacks("a long thought");

    bench.press("i");
    bench.assert_shows("a long thought");
}
