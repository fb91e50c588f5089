//! `init --from`, which drafts a config for an existing system.

use std::os::unix::fs::symlink;

use crate::support::*;

const CHECKLIST: &str = "- [x] One\n- [ ] Two\n- [ ] Three\n";

fn with_no_config_yet() -> Home {
    let home = Home::with("");
    std::fs::remove_file(home.path("dogwatch.toml")).unwrap();

    home
}

/// Returns the draft for `folder`, once `doctor` has passed it.
#[track_caller]
fn draft(home: &Home, folder: &str) -> String {
    let ran = home.run(&format!("init --from {folder} --print"));
    assert_eq!(ran.code, 0, "{ran:?}");

    home.write("dogwatch.toml", &ran.out);
    home.ok("doctor");
    ran.out
}

fn only_agent(draft: &str) -> toml::Table {
    let config: toml::Table = draft.parse().unwrap();
    let agents = config["agents"].as_table().unwrap();
    assert_eq!(agents.len(), 1);

    agents.values().next().unwrap().as_table().unwrap().clone()
}

fn absolute(home: &Home, name: &str) -> toml::Value {
    let path = home.path(name).canonicalize().unwrap();

    path.to_str().unwrap().into()
}

#[test]
fn the_task_file_and_the_log_are_found_in_hidden_subfolders() {
    let home = with_no_config_yet();
    home.write("app/.loop/fix_plan.md", CHECKLIST);
    home.write("app/.loop/logs/loop.log", "began\n");
    home.write("app/TODO.md", "- [x] Long done\n");
    home.write("app/archive/fix_plan.md", CHECKLIST);
    home.write("app/node_modules/left/TODO.md", CHECKLIST);
    home.write("app/py/pyvenv.cfg", "");
    home.write("app/py/lib/left.json", "{}");
    symlink(home.path("app"), home.path("app/again")).unwrap();
    assert_eq!(
        Ran::from(home.spawn("mkfifo app/tasks.json app/a.log")).code,
        0
    );

    let draft = draft(&home, "app");

    let agent = only_agent(&draft);
    assert_eq!(agent["tasks"], absolute(&home, "app/.loop/fix_plan.md"));
    assert_eq!(agent["log"], absolute(&home, "app/.loop/logs/loop.log"));
    assert!(draft.contains("TODO.md\"  # 1 of 1 task done"), "{draft}");
    assert!(!draft.contains("left"), "{draft}");
}

#[test]
fn other_json_is_shown_by_its_fields_and_not_guessed_at() {
    let home = with_no_config_yet();
    home.write("cron/agent.log", "began\n");
    home.write("cron/.github/pull_request_template.md", CHECKLIST);
    home.write("cron/README.md", CHECKLIST);
    home.write("cron/package.json", r#"{"name": "app"}"#);
    home.write("cron/half.json", r#"{"token": "hunter2"#);
    home.write(
        "cron/history.json",
        r#"[{"id": "a", "title": "hunter2", "status": "done", "cost": NaN}]"#,
    );

    let draft = draft(&home, "cron");

    assert_eq!(Vec::from_iter(only_agent(&draft).keys()), ["cwd", "log"]);
    assert_eq!(draft.matches("# [[agents.cron.documents]]").count(), 3);
    assert!(draft.contains("#   .[].status: string\n"), "{draft}");
    assert!(!draft.contains("hunter2"), "{draft}");
}

#[test]
fn no_name_breaks_out_of_a_string_or_a_comment() {
    let home = with_no_config_yet();
    let folder = "odd/a \"b\" \\ '\n[agents.x]\r\u{7f}\u{1b}";
    home.write(&format!("{folder}/TODO.md"), CHECKLIST);
    home.write(
        &format!("{folder}/x\ncommand = 'y'.json"),
        json!({"k\n[agents.y]\r\u{7f}": 1}).to_string(),
    );

    for from in ["odd", "odd/a*"] {
        let draft = draft(&home, from);
        let uncommented = draft
            .replace("# [[", "[[")
            .replace("# file =", "file =")
            .replace("# jq =", "jq =");

        let tasks = absolute(&home, &format!("{folder}/TODO.md"));
        assert_eq!(only_agent(&draft)["tasks"], tasks);

        home.write("dogwatch.toml", &uncommented);
        home.ok("doctor");
        assert!(only_agent(&uncommented).contains_key("documents"));
    }
}

#[test]
fn a_draft_loads_when_nothing_can_be_watched() {
    let home = with_no_config_yet();
    home.write("bare/TODO.md", "- Parse\n");

    let draft = draft(&home, "bare");

    assert!(draft.contains("no notion of done"), "{draft}");
    assert_eq!(draft.parse(), Ok(toml::Table::new()));
}

#[test]
fn a_draft_is_written_once_and_needs_a_folder() {
    let home = with_no_config_yet();
    home.write("app/TODO.md", CHECKLIST);

    home.run("init --from nowhere").fails(2, "nowhere");
    home.run("init --from app/TODO.md").fails(2, "folder");
    home.ok("init --from app");
    let written = home.read("dogwatch.toml");

    home.run("init --from .").fails(1, "was left as it is");
    assert_eq!(home.read("dogwatch.toml"), written);
    assert_eq!(
        only_agent(&written)["tasks"],
        absolute(&home, "app/TODO.md")
    );
}
