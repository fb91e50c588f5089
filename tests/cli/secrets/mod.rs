//! A secret appears nowhere, however it is written.

mod agent_text;

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::*;

const SECRET: &str = "hunter/2-correct-horse";

/// Returns the content of every file in a folder, and in those below it.
fn everything_in(folder: &Path) -> String {
    let mut content = String::new();

    for entry in folder.read_dir().unwrap().flatten() {
        let path = entry.path();

        // A socket cannot be read, and a file may be gone by now.
        if path.is_dir() {
            content += &everything_in(&path);
        } else if let Ok(bytes) = std::fs::read(path) {
            content += &String::from_utf8_lossy(&bytes);
        }
    }

    content
}

#[test]
fn secrets_reach_no_store_screen_report_or_notice() {
    let mut home = Home::with(
        "secrets = ['STOCK']\n[notify]\ncommand = 'cat >> notices'\n[agents.a]\ncommand = ['sh', 'agent.sh']",
    );
    home.set("STOCK", SECRET);
    home.write(
        "agent.sh",
        r#"printf 'split hunter/2-cor' >&2; until [ -e go ]; do sleep 0.05; done; printf 'rect-horse\n' >&2
        printf 'hunter/\033[31m2-correct\033[0m-horse\n' >&2
        printf '%s\n' '{"type":"message","text":"hunter\/2-\u0063orrect-horse"}' "{\"type\":\"metric\",\"name\":\"$STOCK\",\"add\":1}" "{ broken $STOCK"
        printf '%s\n' "{\"type\":\"pause\",\"resume_token\":1,\"message\":\"use $STOCK\",\"input\":{\"key\":\"$STOCK\",\"n\":1}}"
        read -r answer; echo "$answer" > answer; echo "$STOCK" >&2; exit 1"#,
    );
    home.emit("b", json!({"type": "message", "text": SECRET}).to_string());
    let mut seen = everything_in(&home.path("state"));
    let terminal = Terminal::open(&home, "", 160, 48);
    terminal.shows("split");
    home.write("go", "");
    terminal.shows("use [masked]");
    home.ok(&format!(
        r#"resume 1 --note {SECRET} --input '{{"key":"[masked]","n":2}}'"#
    ));
    assert!(
        home.lines("answer", 1)[0].contains(&format!(r#""input":{{"key":"{SECRET}","n":2}}"#)),
        "the agent gets its secret back"
    );
    home.ok(
        "watch ws://127.0.0.1:9/?token=hunter-literal --header 'Authorization: Bearer hunter-given' --detach",
    );
    home.wait_for_cause("run_failed");
    seen += &home.lines("notices", 2).concat();
    seen.extend(
        ["status --json", "events", "report", "tail a", "explain a"]
            .map(|command| home.ok(command)),
    );
    seen += &everything_in(&home.path("state"));
    home.ok("down");
    seen += &(terminal.raw() + &everything_in(&home.path("state")));
    assert!(seen.contains("[masked]") && !seen.contains("hunter") && !seen.contains("horse"));
}

#[test]
fn masking_changes_neither_what_an_action_gets_nor_which_option_was_chosen() {
    let mut home = Home::with(
        "[agents.a]\nevery = '1h'\nper_tick = 2\nscanners.s.command = 'cat found'\n\
         actions.fix.command = ['sh', '-c', 'echo $0 $DOGWATCH_TARGET >> fixed', '{id}']\n\
         [agents.b]\ncommand = 'cat pause; read -r answer; echo $answer > answer'",
    );
    home.set("ONE_PASSWORD", "hunter-one");
    home.set("TWO_PASSWORD", "hunter-two");
    let found = |name: &str| json!({"id": name, "action": "fix", "target": format!("db/{name}")});
    home.write(
        "found",
        json!([found("hunter-one"), found("hunter-two")]).to_string(),
    );
    let pause =
        json!({"type": "pause", "resume_token": 1, "options": ["hunter-one", "hunter-two"]});
    home.write("pause", format!("{pause}\n"));
    home.ok("up");
    assert_eq!(
        home.lines("fixed", 2),
        ["hunter-one db/hunter-one", "hunter-two db/hunter-two"]
    );

    let shown = home.wait("/pauses/0/state", "open")["pauses"][0]["options"][1].clone();
    home.ok(&format!("resume 1 --option {shown}"));
    assert!(home.lines("answer", 1)[0].contains(r#""option":"hunter-two""#));
    let asker = home.spawn("exec dogwatch ask Which --option hunter-one --option hunter-two");
    home.wait("/pauses/1/state", "open");
    home.ok("resume 2 --option hunter-one");
    assert_eq!(Ran::from(asker).out, "hunter-one\n");
    assert!(!(home.ok("status --json") + &everything_in(&home.path("state"))).contains("hunter"));
}

#[test]
fn the_state_folder_is_closed_to_other_users_at_any_path_length() {
    let mut home = Home::new();
    let state = home.path(&"long/".repeat(if cfg!(target_os = "linux") { 200 } else { 40 }));
    std::fs::create_dir_all(&state).unwrap();
    home.set("DOGWATCH_STATE_DIR", &state.display().to_string());
    home.ok("up");
    assert!(
        home.supervisor() > 0 && state.metadata().unwrap().permissions().mode() & 0o777 == 0o700
    );
    home.emit("a", json!({"type": "message", "text": "kept"}).to_string());
    assert!(home.ok("events").contains("kept"));
    home.ok("down");
    assert_eq!(home.json("status")["agents"][0]["name"], "a");
}

#[test]
fn a_shared_folder_is_refused_and_left_open() {
    let home = Home::new();
    home.run("up --state-dir $(mkdir -m 1777 shared && echo shared)")
        .fails(1, "name a folder inside it");
    assert_eq!(
        home.path("shared").metadata().unwrap().permissions().mode() & 0o7777,
        0o1777
    );
}

/// Only root can be another user. The folder is opened up, so that the socket's own check is what refuses.
#[test]
#[ignore = "it needs root"]
fn another_user_cannot_use_the_socket() {
    use std::os::unix::process::CommandExt;
    assert!(nix::unistd::geteuid().is_root(), "this test needs root");
    let home = Home::up("");
    assert_eq!(
        Ran::from(home.spawn(&format!(
            "cp {BINARY} copy; chmod 755 . state; chmod 777 state/socket"
        )))
        .code,
        0
    );
    let output = home
        .command(home.path("copy"))
        .arg("down")
        .uid(65_534)
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("belongs to another user")
            && home.supervisor() > 0
    );
}

#[test]
fn a_callers_own_secrets_are_masked_and_a_watch_keeps_only_their_names() {
    let mut home = Home::up("");
    home.set("LATE_TOKEN", SECRET);
    home.emit("a", json!({"type": "message", "text": SECRET}).to_string());
    assert_eq!(
        home.run("watch ws://127.0.0.1:9 --header \"Authorization: Bearer $LATE_TOKEN\" --detach")
            .err,
        ""
    );
    home.ok("down");
    let stored = everything_in(&home.path("state"));
    assert!(stored.contains("Bearer ${LATE_TOKEN}") && !stored.contains("hunter"));
}
