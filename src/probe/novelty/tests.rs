//! The rule, on the commits of real repositories.

use std::fs;

use super::Novelty;
use crate::config::{self, Context, ProgressFiles};
use crate::model::Worth::{self, New, Nothing, TakesBack};
use crate::probe::git::CommitLog;
use crate::probe::git::scratch::ScratchRepository;

/// A repository with a little code, whose commits are measured as they are made.
struct Project {
    repository: ScratchRepository,
    novelty: Novelty,
}

impl Project {
    fn new() -> Self {
        Self::with(&ProgressFiles::default(), "")
    }

    fn with(progress: &ProgressFiles, folder: &str) -> Self {
        let mut project = Self {
            repository: ScratchRepository::new(),
            novelty: Novelty::new(progress, folder),
        };

        project.write("app.py", "def main():\n    print('hello')\n");
        project
    }

    fn write(&mut self, path: &str, content: impl AsRef<[u8]>) -> Option<Worth> {
        self.repository.write(path, content);
        self.commit()
    }

    fn append(&mut self, path: &str, line: &str) -> Option<Worth> {
        let before = fs::read_to_string(self.repository.path().join(path)).unwrap_or_default();

        self.write(path, format!("{before}{line}\n"))
    }

    fn delete(&mut self, path: &str) -> Option<Worth> {
        self.repository.run(&["rm", "-q", path]);
        self.commit()
    }

    fn commit(&mut self) -> Option<Worth> {
        self.repository.commit("Work");

        let git = self.repository.git();
        let mut patches = CommitLog::read(&git, "HEAD", 1).unwrap().patches(&git);
        let patch = patches.next().unwrap().unwrap();

        self.novelty.measure(&patch).map(|change| change.worth)
    }
}

/// Returns this many words that no other `seed` gives.
fn fresh_text(seed: u8, words: u8) -> String {
    let letters = |number: u8| [b'a' + number / 26, b'a' + number % 26].map(char::from);
    let word = |place| String::from_iter([letters(seed), letters(place)].concat());

    (0..words).map(word).collect::<Vec<_>>().join(" ") + "\n"
}

/// Makes four changes, and returns what the last three were worth.
fn after_the_first(mut change: impl FnMut(&mut Project, u8) -> Option<Worth>) -> Vec<Worth> {
    let mut project = Project::new();
    change(&mut project, 0);

    (1..4).map(|n| change(&mut project, n).unwrap()).collect()
}

#[test]
fn a_status_file_that_is_dated_again_is_nothing() {
    let worths = after_the_first(|project, n| {
        let status = format!(
            "All tests pass, and there is nothing to do.\nChecked 2026-03-0{n}T1{n}:00Z, at a3f{n}c\n"
        );

        project.write("STATUS.md", status)
    });

    assert_eq!(worths, [Nothing; 3]);
}

#[test]
fn a_status_file_that_is_said_in_wholly_other_words_is_nothing() {
    let worths = after_the_first(|project, n| project.write("STATUS", fresh_text(n, 10 + n * 12)));

    assert_eq!(worths, [Nothing; 3]);
}

#[test]
fn a_status_line_that_has_one_word_after_another_swapped_is_nothing() {
    let mut status = fresh_text(9, 16);

    let worths = after_the_first(|project, n| {
        let start = usize::from(n) * 20;
        status.replace_range(start..start + 4, fresh_text(n, 1).trim());

        project.write("STATUS.md", &status)
    });

    assert_eq!(worths, [Nothing; 3]);
}

#[test]
fn a_journal_that_gets_the_same_entry_is_nothing() {
    let worths = after_the_first(|project, n| {
        let entry = format!(
            "Session {n}: ran the whole suite once more, and found that it is all still green."
        );

        project.append("journal.log", &entry)
    });

    assert_eq!(worths, [Nothing; 3]);
}

#[test]
fn a_dated_remark_is_nothing_in_any_words_and_any_kind_of_file() {
    for path in ["JOURNAL.md", "journal.yaml", "log.html", "app.py"] {
        let worths = after_the_first(|project, n| {
            project.append(path, &format!("2026-03-0{n} {}", fresh_text(n, 30)))
        });

        assert_eq!(worths, [Nothing; 3], "{path}");
    }
}

#[test]
fn a_sentence_in_the_next_of_a_series_of_files_is_nothing() {
    let worths = after_the_first(|it, n| it.write(&format!("verify-{n}.md"), fresh_text(n, 15)));

    assert_eq!(worths, [Nothing; 3]);
}

#[test]
fn a_counter_is_nothing_in_any_kind_of_file() {
    for path in ["count", "state.json", "state.yaml", "src/build.rs"] {
        let mut project = Project::new();
        project.write(path, "cycle = 8\nat = '09:59:58'\n");
        project.write(path, "cycle = 9\nat = '09:59:59'\n");

        let worth = project.write(path, "cycle = 10\nat = '10:00:00'\n");

        assert_eq!(worth, Some(Nothing), "{path}");
    }
}

#[test]
fn an_empty_commit_is_nothing() {
    assert_eq!(Project::new().commit(), Some(Nothing));
}

#[test]
fn a_return_to_an_earlier_state_is_nothing() {
    let mut project = Project::new();
    project.write("tax.py", "def tax(sum):\n    return round(sum)\n");
    project.write("tax.py", "def tax(sum):\n    return floor(sum)\n");

    let worth = project.write("tax.py", "def tax(sum):\n    return round(sum)\n");

    assert_eq!(worth, Some(Nothing));
}

#[test]
fn the_same_report_in_a_new_file_is_nothing() {
    let worths = after_the_first(|project, n| {
        let name = ["VERIFIED.md", "FINAL.md", "docs/done.txt", "again-3.md"][usize::from(n)];
        let report =
            format!("# Check {n}\nVerified again: all tests pass, and the app is ready.\n");

        project.write(name, report)
    });

    assert_eq!(worths, [Nothing; 3]);
}

#[test]
fn deleting_a_plan_that_led_to_nothing_takes_it_back_and_the_next_is_not_believed() {
    let mut project = Project::new();

    assert_eq!(project.write("plan-1.md", fresh_text(1, 200)), Some(New));
    assert_eq!(project.append("journal.md", &fresh_text(2, 30)), Some(New));
    assert_eq!(project.delete("plan-1.md"), Some(TakesBack(2)));

    for n in 3..6 {
        let plan = format!("plan-{n}.md");

        assert_eq!(project.write(&plan, fresh_text(n, 200)), Some(Nothing));
        assert_eq!(project.delete(&plan), Some(Nothing));
    }
}

#[test]
fn emptying_a_plan_takes_it_back_too() {
    let mut project = Project::new();
    project.write("PLAN.md", fresh_text(1, 200));

    assert_eq!(project.write("PLAN.md", "# Plan\n"), Some(TakesBack(1)));
    assert_eq!(project.write("next.md", fresh_text(2, 200)), Some(Nothing));
}

#[test]
fn deleting_a_plan_that_was_carried_out_takes_nothing_back() {
    for product in ["tax.py", "chapter.md"] {
        let mut project = Project::new();
        project.write("plan.md", fresh_text(1, 200));
        project.write(product, fresh_text(2, 200));

        assert_eq!(project.delete("plan.md"), Some(Nothing), "{product}");
        assert_eq!(project.write("plan.md", fresh_text(3, 200)), Some(New));
    }
}

#[test]
fn a_draft_that_went_into_the_book_is_not_thrown_away() {
    let mut project = Project::new();
    project.write("book.md", "# The book\n");
    project.write("draft.md", fresh_text(1, 200));
    project.append("book.md", &fresh_text(1, 200));

    assert_eq!(project.delete("draft.md"), Some(Nothing));
    assert_eq!(project.write("draft.md", fresh_text(2, 200)), Some(New));
}

#[test]
fn one_false_start_does_not_spoil_the_chapters_that_follow() {
    let mut project = Project::new();
    project.write("chapter-1.md", fresh_text(1, 200));
    project.delete("chapter-1.md");
    project.write("chapter-1.md", fresh_text(2, 200));

    assert_eq!(project.write("chapter-2.md", fresh_text(3, 200)), Some(New));
}

#[test]
fn prose_that_grows_or_is_written_anew_is_new() {
    let chapters = after_the_first(|it, n| it.write(&format!("ch-{n}.md"), fresh_text(n, 30)));
    let one_essay = after_the_first(|it, n| it.append("essay.md", &fresh_text(n, 25)));
    let rewrites = after_the_first(|it, n| it.write("essay.md", fresh_text(n, 80)));

    assert_eq!(chapters, [New; 3]);
    assert_eq!(one_essay, [New; 3]);
    assert_eq!(rewrites, [New; 3]);
}

#[test]
fn new_sentences_in_a_paragraph_that_is_one_line_are_new() {
    let mut paragraph = fresh_text(9, 200).replace('\n', " ");

    let worths = after_the_first(|project, n| {
        paragraph += &fresh_text(n, 25).replace('\n', " ");

        project.write("book.md", &paragraph)
    });

    assert_eq!(worths, [New; 3]);
}

#[test]
fn mending_one_paragraph_after_another_is_new() {
    let mut paragraphs: Vec<String> = (10..14).map(|seed| fresh_text(seed, 60)).collect();

    let worths = after_the_first(|project, n| {
        paragraphs[usize::from(n)].replace_range(50..54, "mend");

        project.write("book.md", paragraphs.concat())
    });

    assert_eq!(worths, [New; 3]);
}

#[test]
fn prose_with_no_spaces_is_new() {
    let worths = after_the_first(|project, n| {
        let first = 0x4e00 + u32::from(n) * 40;
        let sentence: String = (first..first + 40).filter_map(char::from_u32).collect();

        project.append("規格.md", &sentence)
    });

    assert_eq!(worths, [New; 3]);
}

#[test]
fn one_file_of_code_that_is_edited_again_and_again_is_new() {
    let rewritten = after_the_first(|project, n| project.write("app.py", fresh_text(n, 3)));
    let grown = after_the_first(|it, n| it.append("app.py", &format!("assert tax({n}) == {n}")));
    let tuned = after_the_first(|project, n| {
        let value = |knob: u8| if knob <= n { 0.5 } else { 0.1 };
        let knobs = ["rate", "decay", "warmup", "dropout"].into_iter().zip(0..);
        let lines = knobs.map(|(name, knob)| format!("{name} = {}\n", value(knob)));

        project.write("train.py", lines.collect::<String>())
    });

    assert_eq!(rewritten, [New; 3]);
    assert_eq!(grown, [New; 3]);
    assert_eq!(tuned, [New; 3]);
}

#[test]
fn a_script_a_sweep_of_one_setting_and_the_removal_of_dead_code_are_new() {
    let script = after_the_first(|it, n| it.append("bin/tool", &format!("step_{n}() {{ :; }}")));
    let sweep = after_the_first(|it, n| it.write("train.py", format!("rate = 0.0{n}\n")));
    let pruned = after_the_first(|project, n| {
        let lines = (n..5).map(|line| fresh_text(line, 5));

        project.write("old.py", lines.collect::<String>())
    });

    assert_eq!(script, [New; 3]);
    assert_eq!(sweep, [New; 3]);
    assert_eq!(pruned, [New; 3]);
}

#[test]
fn a_small_mend_of_a_file_that_was_left_alone_is_new() {
    let mut project = Project::new();
    project.write("guide.md", "Teh guide.\n");
    for _ in 0..10 {
        project.commit();
    }

    assert_eq!(project.write("guide.md", "The guide.\n"), Some(New));
    assert_eq!(project.delete("app.py"), Some(New));
}

#[test]
fn a_binary_file_is_new_once_and_then_cannot_be_judged() {
    let mut project = Project::new();

    assert_eq!(project.write("chart.png", b"\0one"), Some(New));
    assert_eq!(project.write("chart.png", b"\0two"), None);
    assert_eq!(project.write("chart.png", b"\0one"), Some(Nothing));
}

#[test]
fn the_operators_globs_settle_it_from_the_agents_folder() {
    let setting = "progress = { count = ['data'], ignore = ['*.py', './data/tmp/'] }";
    let text = format!("[agents.a]\ncommand = 'true'\n{setting}");
    let config = config::parse(&text, None, &Context::default()).unwrap();
    let mut project = Project::with(&config.agents[0].progress, "shop/");
    project.write("shop/data/rows.csv", "1\n");

    assert_eq!(project.append("shop/data/rows.csv", "2"), Some(New));
    assert_eq!(project.write("shop/src/a.py", "pass\n"), Some(Nothing));
    assert_eq!(project.write("shop/data/tmp/a.rs", "fn a\n"), Some(Nothing));
    assert_eq!(project.write("shop/src/a.rs", "fn b\n"), Some(New));
}
