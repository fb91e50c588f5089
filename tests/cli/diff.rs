//! `diff`, and the looks at a repository that it rests on.

use crate::support::{Home, Ran, Terminal, json, require_program, until};

const COMMIT: &str = "git add -A; git -c maintenance.auto=false -c user.name=t -c user.email=t@example.invalid commit -q";

/// Returns a home with a repository, `repo`, in which agent `a` is to run this script.
fn in_repository(script: &str, settings: &str) -> Home {
    require_program("git");

    let command = json!(script);
    let home = Home::with(&format!(
        "[agents.a]\ncommand = {command}\ncwd = 'repo'\n{settings}"
    ));

    home.write("repo/tax.py", "rate = 1\n");
    shell(&home, &format!("cd repo; git init -q; {COMMIT} -m first"));

    home
}

#[track_caller]
fn shell(home: &Home, line: &str) {
    let ran = Ran::from(home.spawn(line));

    assert_eq!(ran.code, 0, "{line}: {ran:?}");
}

/// Waits for the look that follows the first run.
fn wait_for_a_logged_change(home: &Home) {
    until("a change is logged", || {
        home.ok("events").contains("dogwatch.changed")
    });
}

#[test]
fn it_shows_committed_and_new_work_and_not_what_was_dirty_before() {
    let script =
        format!("echo 'rate = 2' > tax.py; {COMMIT} -m 'Raise the rate'; echo hi > new.txt");
    let home = in_repository(&script, "");
    home.write("repo/mine.txt", "the user's own\n");
    shell(&home, "cp -R repo before");

    home.ok("up");
    wait_for_a_logged_change(&home);
    home.write("repo/later.txt", "the user's again\n");

    let patch = home.ok("diff a");
    assert!(patch.contains("-rate = 1\n+rate = 2\n"), "{patch}");
    assert!(patch.contains("+++ b/new.txt"), "{patch}");
    assert_eq!(patch.matches("diff --git").count(), 2, "{patch}");

    assert_eq!(home.ok("diff a --run 1"), patch);
    assert_eq!(home.ok("diff a --since 1h"), patch);
    assert!(
        home.ok("diff a --stat")
            .contains("2 files changed, 2 insertions(+), 1 deletion(-)")
    );
    assert!(home.ok("events").contains(r#""subject":"Raise the rate""#));

    home.ok("down");
    assert_eq!(home.ok("diff a"), patch);

    shell(
        &home,
        "cd before; dogwatch diff a | git apply; cmp tax.py ../repo/tax.py",
    );
}

#[test]
fn a_run_that_is_still_going_shows_with_the_supervisors_secrets_masked() {
    let script = r#"printf 'use %s\033[2J\n' "$API_TOKEN" > notes; echo > ../ready; sleep 600"#;
    let home = in_repository(script, "metrics.score.command = 'echo 1'");
    shell(&home, "API_TOKEN=swordfish-42 dogwatch up");
    home.lines("ready", 1);

    let patch = home.ok("diff a --run 1");
    assert!(patch.contains("+use [masked]"), "{patch}");
    assert!(!patch.contains('\x1b'), "{patch}");

    home.ok("down");
    home.write("repo/later.txt", "the user's own\n");
    assert_eq!(home.ok("diff a"), patch);
}

#[test]
fn what_a_run_did_before_a_crash_is_shown() {
    let home = in_repository("echo hi > new.txt; echo > ../ready; sleep 600", "");
    home.ok("up");
    home.lines("ready", 1);

    home.crash();

    assert!(home.ok("diff a --run 1").contains("+hi\n"));
}

#[test]
fn an_agent_begun_by_run_has_a_diff_until_it_is_forgotten() {
    let home = in_repository("true", "cron = '0 0 1 1 *'");
    shell(
        &home,
        "cd repo; dogwatch run text --name once --wait -- sh -c 'echo hi > new.txt'",
    );

    assert!(home.ok("diff once").contains("+hi\n"));

    home.ok("forget once");
    until("it is unknown", || {
        home.run("diff once").err.contains("there is no agent")
    });
}

#[test]
fn a_terminal_gets_colours_through_gits_pager() {
    let mut home = in_repository(r"printf 'rate = 2\033[2J\n' > tax.py", "");
    home.set("GIT_PAGER", "sed 's/^/paged /'");
    home.ok("up");
    wait_for_a_logged_change(&home);

    let terminal = Terminal::open(&home, "diff a", 80, 24);

    terminal.shows("paged +rate = 2<U+001B>[2J");
    assert!(terminal.raw().contains("\x1b[31m-rate = 1"));
}

#[test]
fn each_refusal_says_why() {
    let others =
        "[agents.outside]\ncommand = 'true'\n[agents.watched]\nmetrics.m.command = 'echo 1'";
    let home = in_repository("sleep 600", others);
    home.ok("up");
    let status = home.wait("/runs/1/finding", json!(null));

    home.run("diff b").fails(1, "there is no agent `b`");
    home.run("diff a --run 99").fails(1, "a has no run 99");
    home.run("diff outside").fails(1, "in no git repository");
    home.run("diff watched")
        .fails(1, "has not looked at a repository");
    home.run("diff a --since 2999-01-01")
        .fails(2, "has not come yet");
    home.run("diff a --fleet nats://127.0.0.1:1")
        .fails(2, "one host only");
    home.run("diff a").fails(0, "a changed nothing today");

    let mut runs = status["runs"].as_array().unwrap().iter();
    let other_run = &runs.find(|run| run["agent"] == "outside").unwrap()["id"];
    home.run(&format!("diff a --run {other_run}"))
        .fails(1, "belongs to outside");
}

#[test]
fn a_folder_that_no_look_could_read_is_not_called_unchanged() {
    let home = Home::with(
        "[agents.a]\nprotocol = 'text'\ncwd = 'shop/out'\ncommand = 'echo hi > new.txt'",
    );
    shell(
        &home,
        "git init -q shop; mkdir shop/out; echo out > shop/.gitignore",
    );

    home.ok("up");
    home.wait("/runs/0/ok", true);

    home.run("diff a").fails(1, "has not been able to read");
}

#[test]
fn what_is_kept_goes_with_retention() {
    let home = in_repository("echo hi > new.txt", "");
    home.write(
        "dogwatch.toml",
        format!("retention = '1s'\n{}", home.read("dogwatch.toml")),
    );
    home.ok("up");

    until("the run is pruned", || {
        home.run("diff a --run 1")
            .err
            .contains("changes of run 1 have been pruned")
    });
    until("no copy is left", || {
        Ran::from(home.spawn("ls state/changes/*/vault.git")).code != 0
    });

    let shown = home.run("diff a --since 1h");
    assert!(!shown.err.contains("changed nothing"), "{}", shown.err);
    shown.fails(0, "have been pruned, and are left out");
}

#[test]
fn a_repository_that_cannot_be_read_is_unknown_and_not_unchanged() {
    let script = "echo damaged > .git/index; sleep 600";
    let home = in_repository(script, "spin_after = '1s'");
    home.ok("up");

    let cause = home.wait_for_cause("no_metric");

    assert!(
        cause.contains("cannot measure its progress: git failed"),
        "{cause}"
    );
    home.run("diff a")
        .fails(1, "its latest changes are not known");
}

#[test]
fn a_loop_that_works_in_worktrees_and_merges_later_is_never_spinning() {
    let script = format!(
        "if [ -d ../w ]; then git merge -q w; git worktree remove ../w; git branch -qd w; else
         git worktree add -q ../w; cd ../w; od -An -N99 -tx4 /dev/urandom | tr 0-9 g-p >> tax.py; {COMMIT} -m more; fi"
    );
    let home = in_repository(&script, "max_runs = 12");
    home.ok("up");

    let status = home.wait("/agents/0/verdict", "done");

    assert_eq!(status["metrics"][0]["today"], 6);
    assert_eq!(status["metrics"][1]["today"], 6);
    assert!(!home.ok("events").contains("spinning"));
    assert!(
        home.ok("diff a --stat")
            .contains("1 file changed, 42 insertions(+)")
    );
}
