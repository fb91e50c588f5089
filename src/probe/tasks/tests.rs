use std::path::Path;

use serde_json::{Value, json};

use super::{TaskFileProblem, TaskList, read};
use crate::model::limits;

fn markdown(text: &str) -> TaskList {
    read(Path::new("plan.md"), text).unwrap()
}

fn from_json(document: Value) -> TaskList {
    read(Path::new("plan.json"), &document.to_string()).unwrap()
}

fn problem(name: &str, text: &str) -> TaskFileProblem {
    read(Path::new(name), text).unwrap_err()
}

/// Returns a field of each finding that has it, in the order of the events.
fn each(list: &TaskList, field: &str) -> Vec<String> {
    let events = list.events();
    let values = events.iter().filter_map(|event| event[field].as_str());

    values.map(str::to_owned).collect()
}

fn open_titles(list: &TaskList) -> Vec<String> {
    let mut titles = each(list, "title");
    titles.truncate(list.total() - list.done());

    titles
}

#[test]
fn a_checklist_is_read_in_every_common_form() {
    let list = markdown(
        "# Plan\n- [x] a\n  - [ ] **b** `c`\n          - [X] too deep\n\n* [~] d\n\n+ [/] e\n\n\
         1. [✓] f\n2) [] g\n\n-[ ] h\n\n> - [ ] i\n\n<details>\n- [x] j\n</details>\n",
    );

    assert_eq!(list.describe(), "4 of 10 tasks done");
    assert_eq!(open_titles(&list), ["b `c`", "d", "e", "g", "h", "i"]);
    assert_eq!(each(&list, "state")[..3], ["queued", "running", "running"]);
}

#[test]
fn boxes_in_code_comments_links_and_legends_are_no_tasks() {
    let list = markdown(
        "## Legend\n- [ ] open\n- [x] done\n## Work\n- [ ] real\n- [x](http://x) link\n\
         - `[ ]` is open\n- [1] note\n- [ ]\n\n```md\n- [ ] fenced\n```\n\n<!--\n- [x] hidden\n\n\
         - [x] still hidden\n-->\n",
    );

    assert_eq!(list.describe(), "0 of 1 task done");
}

#[test]
fn headings_tables_and_symbols_serve_where_there_is_no_checklist() {
    for text in [
        "# Plan\n### Parse [DONE]\n### Print [PENDING]\n### Notes\n",
        "| # | What | Status |\n|-|-|-|\n| 1 | Parse | [x] |\n| 2 | Print | [ ] |\n",
        "- ✅ Parse\n- ⬜ Print\n",
        "[x] Parse\r[ ] Print\r",
    ] {
        let list = markdown(text);

        assert_eq!(list.describe(), "1 of 2 tasks done", "{text}");
        assert_eq!(open_titles(&list), ["Print"], "{text}");
    }
}

#[test]
fn a_no_break_space_reads_as_a_space() {
    let plan = "## Next up\n- [x] Parse it\n- [ ] T007 Print it\n  1. [ ] Check it\n";
    let clean = markdown(plan);

    for (place, _) in plan.match_indices(' ') {
        for space in ["\u{a0}", "\u{202f}", "\u{2007}"] {
            let mut pasted = plan.to_owned();
            pasted.replace_range(place..=place, space);

            assert_eq!(markdown(&pasted).events(), clean.events(), "{pasted:?}");
        }
    }

    assert_eq!(clean.describe(), "1 of 3 tasks done");
}

#[test]
fn a_few_ticks_among_plain_bullets_are_not_all_done() {
    let problem = problem("TODO.md", "- ✅ Parse\n- ✅ Check\n- Print\n");

    assert_eq!(problem, TaskFileProblem::NoCheckboxes);
}

#[test]
fn an_id_outlives_insertion_reordering_and_ticking() {
    let before = each(&markdown("- [ ] Parse\n- [ ] T007 Print\n"), "id");
    let after = markdown("- [x] T007 Print it all\n- [ ] New\n- [x] ~~Parse~~ ✅\n");

    assert_eq!(before[1], "T007");
    assert_eq!(each(&after, "id")[1..], [&*before[1], &*before[0]]);
}

#[test]
fn twins_have_ids_of_their_own_that_follow_their_headings() {
    let ids = each(&markdown("# A\n- [ ] t\n# B\n- [ ] t\n- [ ] t\n"), "id");
    let moved = each(&markdown("# B\n- [ ] t\n- [ ] t\n# A\n- [ ] t\n"), "id");

    assert_ne!(ids[0], ids[1]);
    assert_ne!(ids[1], ids[2]);
    assert_eq!(moved, [&*ids[1], &*ids[2], &*ids[0]]);
}

#[test]
fn a_long_title_is_clipped() {
    let list = markdown(&format!("- [ ] {}", "é".repeat(100_000)));

    assert_eq!(open_titles(&list), [format!("{}…", "é".repeat(1_000))]);
}

#[test]
fn json_is_read_by_its_shape() {
    let done = json!({"description": "Parse", "passes": true});
    let open = json!({"description": "Print", "passes": false});

    for document in [
        json!([done, open]),
        json!({"userStories": [done, open], "milestones": [{"name": "M", "status": "done"}]}),
        json!({"prd": {"status": "draft", "features": [done, open]}}),
        json!({"features": {"core": [done], "output": [open]}}),
        json!({"features": {"F1": done, "F2": open}, "meta": {"status": "done"}}),
        json!({"F1": done, "F2": open}),
        json!({"phases": [
            {"name": "One", "status": "done", "tasks": [done]},
            {"name": "Two", "status": "done", "tasks": [{"name": "Print"}]},
        ]}),
        json!([{"category": "core", "tests": [done, open]}]),
        json!({"stories": [
            {"title": "Parse", "Status": "✅ Complete"},
            {"title": "Print", "Status": "Not Started", "tasks": [done, done]},
        ]}),
        json!([{"task": "Parse", "is_done": 1}, {"task": "Print", "is_done": "false"}]),
        json!([{"name": "Parse", "completed_at": "2026-01-02"}, {"name": "Print"}]),
        json!({"todo": ["Print"], "done": [{"title": "Parse"}]}),
    ] {
        let list = from_json(document.clone());

        assert_eq!(list.describe(), "1 of 2 tasks done", "{document}");
        assert_eq!(open_titles(&list), ["Print"], "{document}");
    }
}

#[test]
fn taskmaster_counts_the_tasks_of_every_tag_and_not_their_subtasks() {
    let task = |id: u32, status: &str| {
        let subtasks = json!([{"id": 1, "title": "Part", "status": "pending"}]);

        json!({"id": id, "title": "Work", "status": status, "subtasks": subtasks})
    };
    let master = json!({"tasks": [task(1, "deferred"), task(2, "cancelled"), task(3, "done")]});
    let tagged = from_json(json!({"master": master, "ui": {"tasks": [task(1, "in-progress")]}}));

    assert_eq!(tagged.describe(), "1 of 3 tasks done");
    assert_eq!(each(&tagged, "id"), ["ui/1", "1", "3"]);
    assert_eq!(open_titles(&tagged), ["Work", "(deferred) Work"]);
    assert_eq!(each(&from_json(master), "id"), ["1", "3"]);
}

#[test]
fn a_later_line_of_beads_stands_and_a_tombstone_is_nothing() {
    let lines = [
        r#"{"id":"bd-1","title":"Parse","status":"open"}"#,
        r#"{"id":"bd-2","title":"Gone","status":"tombstone"}"#,
        r#"{"_type":"memory","key":"note","value":"text"}"#,
        r#"{"id":"bd-3","title":"Print","status":"open"}"#,
        r#"{"id":"bd-1","title":"Parse","status":"closed"}"#,
    ];
    let path = Path::new("issues.jsonl");

    let list = read(path, &lines.join("\n")).unwrap();
    assert_eq!(list.describe(), "1 of 2 tasks done");
    assert_eq!(read(path, lines[0]).unwrap().total(), 1);
}

#[test]
fn the_queue_goes_by_priority_and_then_by_place() {
    let task = |id: &str, priority: Value| json!({"id": id, "priority": priority, "passes": false});
    let list = from_json(json!([
        task("none", Value::Null),
        task("low", "low".into()),
        task("b", 1.into()),
        task("a", "high".into()),
        task("first", "P0".into()),
    ]));

    assert_eq!(each(&list, "id"), ["first", "b", "a", "low", "none"]);
    assert_eq!(list.events()[1]["priority"], -1);
}

#[test]
fn an_unknown_status_is_shown_and_never_done() {
    let list = from_json(json!([
        {"title": "Parse", "status": "done"},
        {"title": "Print", "status": "baked"},
    ]));

    assert_eq!(list.done(), 1);
    assert_eq!(open_titles(&list), ["(unknown status baked) Print"]);
    assert!(list.doubt().unwrap().what.contains("1 task (`baked`)"));
    assert!(markdown("- [-] a\n- [x] b").doubt().is_some());
}

#[test]
fn a_file_with_no_notion_of_done_says_so() {
    for (name, text) in [
        ("TODO.md", "# To do\n- Parse\n- Print\n"),
        ("prd.json", r#"{"stories": [{"id": 1, "title": "Parse"}]}"#),
        (
            "prd.json",
            r#"{"id": "p", "status": "draft", "features": ["Parse"]}"#,
        ),
        ("prd.json", r#"[{"title": "Parse", "status": "baked"}]"#),
        (
            "TODO.md",
            "## ✅ Built\n## 🔄 Upkeep\n## Aims\n## Users\n## Risks\n",
        ),
        (
            "prd.json",
            r#"{"parts": [{"id": 1, "status": "done"}, {"id": 2}, {"id": 3}]}"#,
        ),
        ("history.json", r#"[{"finding_id": "a", "status": "done"}]"#),
        ("package.json", r#"{"name": "app", "private": true}"#),
    ] {
        let problem = problem(name, text);

        assert!(!problem.may_be_half_written(), "{text}");
        assert!(
            problem.to_problem().what.contains("no notion of done"),
            "{text}"
        );
    }
}

#[test]
fn an_empty_list_is_not_nought_of_nought() {
    for text in ["[]", r#"{"master": {"tasks": []}}"#] {
        assert_eq!(problem("tasks.json", text), TaskFileProblem::NoTasks);
    }
}

#[test]
fn no_start_of_a_json_file_is_taken_for_the_whole() {
    let text = r#"{"tasks": [{"id": 1, "done": true}, {"id": 2, "done": false}]}"#;

    for end in 0..text.len() {
        assert!(problem("tasks.json", &text[..end]).may_be_half_written());
    }
    assert!(problem("plan.md", " \n").may_be_half_written());
    assert!(problem("plan.md", "\0\0\0- [ ] a").may_be_half_written());
}

#[test]
fn tasks_beyond_the_bound_are_counted_and_not_listed() {
    let total = limits::TASKS_LISTED + 5;
    let lines: Vec<String> = (0..total).map(|n| format!("- [ ] task {n}\n")).collect();

    let events = markdown(&lines.concat()).events();

    assert_eq!(events.len(), limits::TASKS_LISTED + 1);
    assert_eq!(events[limits::TASKS_LISTED]["goal"], total);
}

#[test]
fn an_open_box_that_begins_its_text_is_a_task_beside_a_checklist() {
    for open in [
        "### [ ] Print",
        "### [PENDING] Print",
        "### Task 2: [ ] Print",
        "### ⬜ Print",
        "## Markers\n- [ ] Print",
        "## Legend\n- [ ] Print",
        "## Legend\n[x] done, [ ] open\n\n**Next**\n- [ ] Print",
        "## Legend\n- [ ] to be done\n- [x] over\n- [ ] Print",
        "<details>\n<!-- sorted -->\n- [ ] Print\n</details>",
        "<!-- never closed\n- [ ] Print",
        "- [BLOCKED: needs key] Print",
        "- [blocked by T3] Print",
        "- [??] Print",
        "- [ ]\n  Print",
        "- [ ]\n\n  Print",
        "- T2 [ ] Print",
        "- ⬜ Print",
        "[ ] Print",
        "- Notes\n[ ] Print",
        "| Task | Done |\n|-|-|\n| Print | [ ] |",
        "| Task | Owner |\n|-|-|\n| [ ] Print | Ada |",
        "```sh\nmake\n\n- [ ] Print",
        "## Next\n\n    - [ ] Print",
    ] {
        let list = markdown(&format!("- [x] Parse\n\n{open}\n"));

        assert_eq!(list.describe(), "1 of 2 tasks done", "{open}");
        assert!(open_titles(&list)[0].ends_with("Print"), "{open}");
    }
}

#[test]
fn notes_and_explanations_beside_a_finished_checklist_leave_it_finished() {
    for note in [
        "Change [ ] to [x] when it works.",
        "- Take the first `[ ]`\n- Return []\n- Read list[x]",
        "## Marks\n- [ ] To do\n- [~] In progress\n- [x] Done",
        "**Legend:**\n- ⬜ Nobody has begun\n- ✅ It works",
        "- ❌ Never force a push\n- ✅ Run the tests",
        "| Browser | Works |\n|-|-|\n| Old | ❌ |\n| New | ✅ |",
        "| Route | Status |\n|-|-|\n| Home | 200 |",
        "| File | Status |\n|-|-|\n| a.rs | New |\n| b.rs | Modify |",
        "### Printing [NEW]",
        "### ✅ Done\n### ⬜ Not started",
        "> ```\n> - [ ] quoted code\n> ```",
        "## Remaining\n- None\n## Notes\n- It is slow",
        "## Remaining\n- All tasks are complete.\n- ~~Write docs~~",
        "## In Progress\n- Currently none\n## TODO\n- Write docs - DONE",
        "| Part | Status |\n|-|-|\n| API | ✅ Ready |\n| UI | ✅ Working |",
        "| Risk | Status |\n|-|-|\n| Cost | Open |",
        "| State | Meaning |\n|-|-|\n| pending | waits for a worker |",
        "Pick the first task marked [ ] and do it.",
        "- Work on the first [ ] item\n- Mark it [x] when done",
        "## Legend\nThe marks mean:\n\n- [ ] Not yet started\n- [x] Done and tested",
        "Status:\n- ⬜ = not started\n- ✅ = done",
        "⬜ todo · 🟨 doing · 🟩 done",
        "# Plan [DRAFT]",
        "### [NEW] print.rs\n### [A] Appendix",
        "[FAILED] the first build",
        "---\ntags: [ ]\n---",
    ] {
        let list = markdown(&format!("- [x] Parse\n\n{note}\n"));

        assert_eq!(list.describe(), "1 of 1 task done", "{note}");
    }
}

#[test]
fn ticked_headings_count_beside_their_items_to_the_end() {
    let list = markdown("### [x] Parse\n- [x] tests pass\n### [x] Print\n");

    assert_eq!(list.describe(), "3 of 3 tasks done");
}

#[test]
fn the_status_column_decides_a_row() {
    let list = markdown(
        "| | Task | Status | Spec |\n|-|-|-|-|\n| | Parse | Done (March) | ❌ |\n\
         | | Print | Pending | ✅ |\n| | Pay | Needs work | ✅ |\n",
    );

    assert_eq!(list.done(), 1);
    assert_eq!(
        open_titles(&list),
        ["Print", "(unknown status Needs work) Pay"]
    );
}

#[test]
fn a_tick_settles_a_row_unless_its_status_says_otherwise() {
    for (cells, done) in [
        ("OK | [x]", 2),
        ("Merged in #4 | ✅", 2),
        ("Done but for tests | ", 1),
        ("Pending | [x]", 1),
        ("Done | [ ]", 1),
    ] {
        let list = markdown(&format!(
            "| Task | Status | Done |\n|-|-|-|\n| Parse | OK | [x] |\n| Print | {cells} |\n"
        ));

        assert_eq!(
            list.describe(),
            format!("{done} of 2 tasks done"),
            "{cells}"
        );
    }
}

#[test]
fn with_no_checklist_the_form_that_marks_most_counts_and_so_does_every_box() {
    let headings = "### ✅ Parse\n### ✅ Check\n### ✅ Ship\n";

    let with_rules = markdown(&format!("{headings}- ❌ Never force\n- ✅ Run tests\n"));
    let with_box = markdown(&format!("{headings}[ ] Print\n"));

    assert_eq!(with_rules.describe(), "3 of 3 tasks done");
    assert_eq!(with_box.describe(), "3 of 4 tasks done");
}

#[test]
fn no_name_of_a_tag_or_category_hides_its_tasks() {
    let done = json!([{"id": 1, "title": "Parse", "status": "done"}]);
    let open = json!([{"id": 2, "title": "Print", "status": "pending"}]);
    let passing = json!([{"title": "Parse", "passes": true}]);
    let failing = json!([{"title": "Print", "passes": false}]);

    for name in [
        "audit-logs",
        "feature-comments",
        "dialogs",
        "sessions",
        "stats",
        "ui-tasks",
    ] {
        let tagged = json!({"master": {"tasks": done}, name: {"tasks": open}});
        let sorted = json!({"features": {"auth": done, name: open}});

        assert_eq!(open_titles(&from_json(tagged)), ["Print"], "{name}");
        assert_eq!(open_titles(&from_json(sorted)), ["Print"], "{name}");
    }

    let bare = from_json(json!({"auth": passing, "comments": failing}));
    assert_eq!(bare.describe(), "1 of 2 tasks done");
}

#[test]
fn open_work_in_a_second_list_is_counted() {
    let done = json!([{"title": "Parse", "passes": true}]);
    let plain = json!([{"title": "Print"}]);

    for document in [
        json!({"features": done, "improvements": [{"title": "Print", "status": "pending"}]}),
        json!({"completedTasks": done, "pendingTasks": plain}),
        json!({"completedTasks": [{"title": "Parse"}], "pendingTasks": plain}),
        json!({"phase1": done, "phase2": plain}),
        json!({"features": {"core": done, "output": plain}}),
    ] {
        let list = from_json(document.clone());

        assert_eq!(list.describe(), "1 of 2 tasks done", "{document}");
    }
}

#[test]
fn records_and_descriptions_beside_the_tasks_are_not_counted() {
    let list = from_json(json!({
        "userStories": [{"title": "Parse", "passes": true}],
        "features": [{"name": "A parser"}],
        "milestones": [{"name": "First", "status": "planned"}],
        "openQuestions": [{"title": "Why?", "status": "open"}],
        "test_runs": [{"id": 1, "passed": false}],
    }));

    assert_eq!(list.describe(), "1 of 1 task done");
}

#[test]
fn a_second_list_of_other_things_or_of_the_same_ids_adds_no_tasks() {
    let tasks = json!([{"id": 1, "title": "Parse", "passes": true}]);

    for (name, entry) in [
        ("completedTasks", json!({"id": 1, "title": "Parse"})),
        ("completed", json!({"id": 1, "title": "Parse"})),
        ("progress", json!({"taskId": 1, "status": "in_progress"})),
        ("attempts", json!({"id": 1, "status": "failed"})),
        ("environments", json!({"name": "prod", "status": "active"})),
        (
            "pullRequests",
            json!({"number": 4, "title": "Parse", "state": "open"}),
        ),
        ("history", json!({"id": 7, "passes": false})),
        ("testing", json!({"name": "unit", "command": "make"})),
    ] {
        for tasks_name in ["tasks", "requirements"] {
            let list = from_json(json!({tasks_name: tasks, name: [entry]}));

            assert_eq!(list.describe(), "1 of 1 task done", "{tasks_name}, {name}");
        }
    }

    let sorted = json!({"features": {"core": tasks, "dependencies": [{"name": "react"}]}});
    assert_eq!(from_json(sorted).describe(), "1 of 1 task done");
}

#[test]
fn a_null_stage_or_a_closing_without_a_fix_leaves_a_task_done() {
    let list = from_json(json!([
        {"title": "Parse", "implemented": true, "verified": null},
        {"title": "Print", "closed": true, "fixed": false},
    ]));

    assert_eq!(list.describe(), "2 of 2 tasks done");
}

#[test]
fn a_task_whose_fields_disagree_is_open() {
    for mut task in [
        json!({"passes": false, "status": "rejected"}),
        json!({"passes": false, "status": "skipped"}),
        json!({"status": "rejected"}),
        json!({"implemented": true, "tested": false}),
        json!({"status": "❌ Done"}),
        json!({"status": "done?"}),
    ] {
        task["title"] = "Print".into();
        let list = from_json(json!([{"title": "Parse", "passes": true}, task]));

        assert_eq!(list.describe(), "1 of 2 tasks done", "{task}");
    }
}

#[test]
fn a_form_that_is_not_read_is_not_said_to_lack_a_notion_of_done() {
    let problem = problem("tasks.yaml", "- title: a\n  completed: true\n").to_problem();

    assert!(problem.what.starts_with("dogwatch found no"), "{problem}");
}

#[test]
fn a_file_with_too_many_entries_is_refused_and_not_cut() {
    let lines = "- [ ] a\n".repeat(limits::TASK_FILE_ENTRIES + 1);

    assert_eq!(problem("plan.md", &lines), TaskFileProblem::TooLong);
}

#[test]
fn tasks_are_found_in_every_phase_of_a_bulky_file() {
    let task = json!({"title": "t", "done": true, "marks": vec![0; 2_000]});
    let mut phases = vec![json!({"name": "early", "tasks": [task]}); 40];
    phases.push(json!({"name": "late", "tasks": [{"title": "left", "done": false}]}));

    let list = from_json(json!({"phases": phases}));

    assert_eq!(list.describe(), "40 of 41 tasks done");
}
