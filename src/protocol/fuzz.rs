//! Fuzz targets for the parsers of what is inside a frame: edits, commands, errors and unreadable lines.

use serde_json::json;

use super::glimpse::{self, Glimpse};
use super::{draw_edits, fault, printed_error, short_command, without_wrapper};
use crate::model::{CellChange, FileChange, FileContent, FileEdit, Question, Replacement};
use crate::testing::fuzz::{QUICK_ROUNDS, for_each_round, literals_in};

const FILE: &str = "fn main() {\r\n    let é = 1;\n    let é = 1;\n}\n\n// end";
const PARTS: [&str; 4] = ["let é = 1;", "fn main() {\n", "}\n\n// end", "é"];
const HUNKS: &str = "@@ -1,2 +1,2 @@\n fn main() {\n-    let é = 1;\n+    let é = 2;\n";

#[test]
fn any_edit_is_drawn_against_any_file_and_names_it() {
    let notebook = json!({"cells": [{"id": "a", "source": ["x = 1\n", "y"]}, {"source": "z"}]});
    let files = [FILE.to_owned(), notebook.to_string()];

    for_each_round(QUICK_ROUNDS, |mutator| {
        let new = mutator.damage_one_of(&PARTS);
        let replacements = [(); 2].map(|()| Replacement {
            old: mutator.maybe_damage_one_of(&PARTS),
            new: new.clone(),
            is_everywhere: mutator.below(2) == 0,
        });
        let id = mutator.maybe_damage_one_of(&["a", "cell-1"]);

        let changes = [
            FileChange::Write(new.clone()),
            FileChange::Delete(new.clone()),
            FileChange::ReplaceInTurn(replacements.to_vec()),
            FileChange::ReplaceAtOnce(replacements.to_vec()),
            FileChange::Cell(CellChange::Replace { id, source: new }),
            FileChange::Patch {
                hunks: mutator.damage_one_of(&[HUNKS]),
                moved_to: None,
            },
        ];
        let edit = FileEdit::new("src/a.rs", mutator.pick(&changes).clone());
        let file = FileContent::Text(mutator.maybe_damage_one_of(&files));

        let mut question = Question::default();
        draw_edits(&mut question, std::slice::from_ref(&edit), &[file]);

        let detail = question.detail.unwrap();
        assert!(detail.is_empty() || detail.contains("src/a.rs"), "{edit:?}");
    });
}

#[test]
fn any_command_is_no_longer_without_its_wrapper() {
    let samples = literals_in(&[
        include_str!("calls/tests.rs"),
        include_str!("calls/shell.rs"),
    ]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let command = mutator.damage_one_of(&samples);

        assert!(
            without_wrapper(&command).len() <= command.len(),
            "{command:?}"
        );
        short_command(&command);
    });
}

#[test]
fn any_printed_error_is_a_failure_or_nothing() {
    let samples = literals_in(&[include_str!("fault.rs"), include_str!("printed_error.rs")]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let text = mutator.damage_one_of(&samples);
        fault::fault_of(&text, *mutator.pick(&[None, Some(400), Some(429)]));

        if let Some(outcome) = printed_error(&text) {
            assert!(!outcome.ok, "{text:?}");
        }
    });
}

#[test]
fn a_glimpse_of_any_line_finds_only_what_is_in_it() {
    let samples = literals_in(&[
        include_str!("tests/lost_results.rs"),
        include_str!("tests/lines.rs"),
    ]);

    for_each_round(QUICK_ROUNDS, |mutator| {
        let line = mutator.damage_one_of(&samples);
        let seen = Glimpse::of(glimpse::searched_start(&line));
        glimpse::has_object_of_type(&line, |kind| kind == "result");

        for word in [seen.kind(), seen.rpc_method()].into_iter().flatten() {
            assert!(line.contains(word), "{word:?} in {line:?}");
        }
    });
}
