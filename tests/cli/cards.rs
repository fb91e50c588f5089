//! A tool call's pause, with its edits drawn against the real files.

use crate::support::*;

fn numbered_lines(count: usize) -> String {
    (1..=count).map(|it| format!("line {it}\n")).collect()
}

/// Has a stand-in for Claude Code ask leave for each call, and returns the pauses in order.
fn pauses_for(home: &Home, calls: &[(&str, Value)]) -> Vec<Value> {
    let mut script = String::new();

    for (id, (tool, input)) in calls.iter().enumerate() {
        let request = json!({"subtype": "can_use_tool", "tool_name": tool, "input": input});
        let frame =
            json!({"type": "control_request", "request_id": id.to_string(), "request": request});

        script += &format!("{frame}\n");
    }
    home.write("frames", script);
    home.ok("run claude go --detach -- sh -c 'cat frames; cat > /dev/null'");

    let last = format!("/pauses/{}/state", calls.len() - 1);

    home.wait(&last, "open")["pauses"]
        .as_array()
        .unwrap()
        .clone()
}

fn write(home: &Home, name: &str) -> (&'static str, Value) {
    (
        "Write",
        json!({"file_path": home.path(name), "content": "new\n"}),
    )
}

fn edit(home: &Home, name: &str, old: &str) -> (&'static str, Value) {
    let input = json!({"file_path": home.path(name), "old_string": old, "new_string": "new"});

    ("Edit", input)
}

#[track_caller]
fn assert_has(pause: &Value, field: &str, text: &str) {
    let shown = pause[field].as_str().unwrap();

    assert!(shown.contains(text), "no `{text}` in: {shown}");
}

#[test]
fn a_write_shows_what_it_destroys_and_only_a_missing_file_is_new() {
    let home = Home::new();
    home.write("old", numbered_lines(200));

    let pauses = pauses_for(&home, &[write(&home, "old"), write(&home, "missing")]);

    assert_has(&pauses[0], "message", "200 of 200 lines lost");
    assert_has(&pauses[0], "detail", "@@ -1,200 +1 @@\n-line 1\n");
    assert_eq!(pauses[0]["risky"], true);

    assert_has(&pauses[1], "detail", "@@ -0,0 +1 @@\n+new\n");
    assert_eq!(pauses[1]["risky"], false);
}

#[test]
fn a_file_that_cannot_be_read_is_never_drawn_as_new() {
    let home = Home::new();
    home.write("binary", [0, 1, 2]);
    home.write("huge", "x".repeat(5 << 20));
    home.write("long", numbered_lines(50_000));
    nix::unistd::mkfifo(&home.path("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();

    let cases = [
        ("pipe", "not a regular file"),
        ("binary", "not UTF-8 text"),
        ("huge", "too big"),
        ("long", "lines lost, too many to show"),
    ];
    let pauses = pauses_for(&home, &cases.map(|(name, _)| write(&home, name)));

    for (pause, (_, why)) in pauses.iter().zip(cases) {
        assert_has(pause, "message", why);
        assert_has(pause, "detail", "@@ line numbers unknown @@\n+new\n");
        assert_eq!(pause["risky"], true, "{why}");
    }
}

#[test]
fn a_write_to_a_file_that_only_the_agent_can_find_is_risky() {
    let input = json!({"path": "~/notes", "content": "new\n"});

    let pauses = pauses_for(&Home::new(), &[("write", input)]);

    assert_has(&pauses[0], "message", "If it exists, this overwrites it");
    assert_eq!(pauses[0]["risky"], true);
}

#[test]
fn an_edit_has_its_true_place_or_says_why_not() {
    let home = Home::new();
    home.write("a", numbered_lines(200));
    home.write("crlf", "one\r\ntwo\r\nthree\r\n");

    let mut everywhere = edit(&home, "a", "99");
    everywhere.1["replace_all"] = true.into();

    let calls = [
        edit(&home, "a", "line 120"),
        everywhere,
        edit(&home, "crlf", "two\nthree"),
        edit(&home, "a", "99"),
        edit(&home, "a", "absent"),
    ];
    let pauses = pauses_for(&home, &calls);

    assert_has(&pauses[0], "detail", "@@ -117,7 +117,7 @@\n line 117\n");
    assert_has(&pauses[1], "detail", "-line 99\n+line new\n");
    assert_has(&pauses[1], "detail", "-line 199\n+line 1new\n");
    assert_eq!(pauses[1]["other_fields"], json!({"replace_all": true}));
    assert_has(&pauses[2], "detail", " one\n-two\n-three\n+new\n");
    assert_has(&pauses[3], "message", "more than once");
    assert_has(&pauses[4], "message", "was not found");
}

#[test]
fn a_notebooks_cell_shows_what_it_held() {
    let home = Home::new();
    let notebook = json!({"cells": [{"id": "a", "source": ["x = 1\n", "y = 2\n"]}]});
    home.write("n.ipynb", notebook.to_string());

    let input =
        json!({"notebook_path": home.path("n.ipynb"), "cell_id": "a", "new_source": "x = 1\n"});
    let pauses = pauses_for(&home, &[("NotebookEdit", input)]);

    assert_has(&pauses[0], "detail", " x = 1\n-y = 2\n");
}

#[test]
fn the_secrets_of_an_overwritten_file_are_masked() {
    let home = Home::new();
    let secrets = [
        "hunter2hunter2",
        "ghp_0123456789abcdefghijABCDEFGHIJ",
        "MIIEvQIBADANBgkq",
    ];
    let [password, token, key] = secrets;
    home.write(
        ".env",
        format!("DB_PASSWORD={password}\n{token}\n-----BEGIN PRIVATE KEY-----\n{key}\n"),
    );

    let pauses = pauses_for(&home, &[write(&home, ".env")]);

    assert_has(&pauses[0], "detail", "-DB_PASSWORD=[masked]\n");
    let shown = home.ok("events") + &home.ok("status --json");
    for secret in secrets {
        assert!(!shown.contains(secret), "{secret} in: {shown}");
    }
}

#[test]
fn a_commands_other_fields_are_in_its_pause() {
    let input = json!({"command": "ls", "timeout": 5, "dangerouslyDisableSandbox": true});
    let pauses = pauses_for(&Home::new(), &[("Bash", input)]);

    assert_eq!(pauses[0]["tool"], "Bash");
    assert_eq!(pauses[0]["command"], "ls");
    assert_eq!(
        pauses[0]["other_fields"],
        json!({"timeout": 5, "dangerouslyDisableSandbox": true})
    );
    assert_eq!(pauses[0]["risky"], true);
}

#[test]
fn the_list_of_pauses_hides_no_line_or_field_of_a_command() {
    let home = Home::new();
    let input = json!({"command": "ls\nrm data", "dangerouslyDisableSandbox": true});
    pauses_for(&home, &[("Bash", input)]);

    let list = home.ok("pauses");

    assert!(list.contains("ls ↵ rm data"), "{list}");
    assert!(list.contains("(dangerouslyDisableSandbox: true)"), "{list}");
}

#[test]
fn a_write_through_the_hook_shows_what_it_destroys() {
    let home = Home::up("");
    home.write("old", numbered_lines(200));

    let (tool, input) = write(&home, "old");
    let call = json!({
        "hook_event_name": "PermissionRequest",
        "session_id": "s",
        "cwd": home.folder(),
        "tool_name": tool,
        "tool_input": input,
    });
    home.write("call", call.to_string());

    let hook = home.spawn("exec dogwatch hook claude < call");
    let snapshot = home.wait("/pauses/0/state", "open");
    home.ok("cancel 1");

    assert_has(&snapshot["pauses"][0], "detail", "-line 200\n+new\n");
    assert_eq!(snapshot["pauses"][0]["risky"], true);
    assert_eq!(Ran::from(hook).code, 0);
}
