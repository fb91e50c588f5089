//! Standing rules: the commands, real files and links, and who may change them.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::*;

const RULE: &str = "[[rules]]\ndecision = 'resume'\ncommand = 'cargo test'\n";

/// A stand-in for Claude Code that sends whatever is in `frames`, and keeps what it is told.
const CODER: &str = "[agents.coder]\nprotocol = 'claude'\nprompt = 'go'\ncwd = '~/app'\n\
                     command = 'cat ~/frames; cat > ~/answers'\n";

fn bash(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command}))
}

fn write_frames(home: &Home, calls: &[(&str, Value)]) {
    let frame = |(id, (tool, input)): (usize, &(&str, Value))| {
        let request = json!({"subtype": "can_use_tool", "tool_name": tool, "input": input});
        let frame =
            json!({"type": "control_request", "request_id": id.to_string(), "request": request});

        format!("{frame}\n")
    };

    fs::create_dir_all(home.path("app")).unwrap();
    home.write(
        "frames",
        calls.iter().enumerate().map(frame).collect::<String>(),
    );
}

/// Starts the coder on these calls, and returns its pauses.
fn pauses_for(home: &Home, calls: &[(&str, Value)]) -> Vec<Value> {
    write_frames(home, calls);
    home.ok("up");

    let status = home.wait(&format!("/pauses/{}/agent", calls.len() - 1), "coder");

    status["pauses"].as_array().unwrap().clone()
}

fn states(home: &Home) -> Vec<Value> {
    let rules = home.json("rules");

    rules
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["state"].clone())
        .collect()
}

#[test]
fn a_rule_is_proved_on_the_history_and_then_answers_and_is_listed() {
    let home = Home::with(CODER);
    let calls = [
        "cargo test",
        "cargo test a",
        "cargo test b",
        "cargo test; ls",
    ]
    .map(bash);
    pauses_for(&home, &calls);
    home.ok("resume 1");
    home.ok("cancel 2");

    let dry_run = home.ok("rules add --command 'cargo test' --dry-run");
    assert_eq!(
        dry_run,
        "The rule: resume `cargo test` with any further arguments, for every agent that dogwatch starts, with no expiry.\n\
         It would have resumed 3 of last week's 4 pauses, including 1 that you cancelled.\n\
         You cancelled pause 2: coder wants to run: cargo test a\n\
         It answers the open pause 3 at once.\n\
         Nothing was added.\n"
    );
    assert_eq!(home.json("rules"), json!([]));

    let added = home.ok("rules add --command 'cargo test'");
    assert_eq!(
        added,
        dry_run.replace("Nothing was added.", "It is rule 1.")
    );

    let status = home.wait("/pauses/2/state", "delivered");
    assert_eq!(status["pauses"][2]["rule"], "1");
    assert_eq!(status["pauses"][2]["by"], "rule 1 (cargo test)");
    assert_eq!(status["pauses"][3]["state"], "open");
    assert_eq!(home.json("report")["resumed_by_rules"][0]["amount"], 1);

    home.ok("down");
    assert_eq!(home.json("rules")[0]["uses"], 1);

    assert!(
        home.ok("rules remove 1")
            .starts_with("removed rule 1: resume `cargo test`")
    );
    home.run("rules remove 1").fails(1, "there is no rule 1");
}

#[test]
fn an_edit_rule_goes_by_where_a_file_really_is() {
    let config = format!("{CODER}pin = ['check.sh']\n[[rules]]\ndecision = 'resume'\nedit = '**'");
    let mut home = Home::with(&config);
    let path = |name: &str| home.path("app").join(name);

    for file in [
        "outside",
        "app/src/a.rs",
        "app/real.sh",
        "app/.git/config",
        "app/kept/claude.json",
    ] {
        home.write(file, "");
    }
    fs::create_dir(path(".claude")).unwrap();
    fs::create_dir_all(home.path("elsewhere/deep")).unwrap();
    fs::hard_link(home.path("outside"), path("hard")).unwrap();

    for (link, target) in [
        ("inward", "src"),
        ("outward", "../elsewhere/deep"),
        ("dangling", "../not-yet"),
        ("git", ".git"),
        ("check.sh", "real.sh"),
        (".claude/settings.json", "../kept/claude.json"),
    ] {
        symlink(target, path(link)).unwrap();
    }

    let allowed = [
        "src/a.rs",
        "src/new/b.rs",
        "inward/a.rs",
        "src/../c.rs",
        ".gitignore",
        ".claude/worktrees/a/b.rs",
    ];
    let refused = [
        "../outside",
        "outward/a",
        "outward/../a",
        "missing/../../outside",
        "dangling",
        "hard",
        ".git/hooks/pre-commit",
        "git/config",
        "sub/.GIT/config",
        "check.sh",
        "real.sh",
        "kept/claude.json",
        ".claude/settings.local.json",
        ".claude/worktrees/a/.claude/settings.json",
        ".mcp.json",
        ".codex/config.toml",
        "codex-home/config.toml",
        "dogwatch.toml",
        "state/socket2",
        "src/a.rs ",
    ];

    let write = |name: &&str| ("Write", json!({"file_path": path(name), "content": "a\n"}));
    let calls: Vec<_> = allowed.iter().chain(&refused).map(write).collect();

    let [codex_home, state] = ["codex-home", "state"].map(|it| path(it).display().to_string());
    home.set("CODEX_HOME", &codex_home);
    home.set("DOGWATCH_STATE_DIR", &state);

    let pauses = pauses_for(&home, &calls);
    let names = allowed.iter().chain(&refused).zip(&pauses);
    let resumed = names.filter(|(_, pause)| pause["decision"] == "resume");

    assert_eq!(resumed.map(|(name, _)| *name).collect::<Vec<_>>(), allowed);
}

#[test]
fn up_and_reload_print_each_rule_that_is_new_once() {
    let home = Home::with(RULE);

    assert!(
        home.ok("up")
            .contains("new from the config, rule 1: resume `cargo test`")
    );
    assert!(!home.ok("up").contains("rule"));

    home.write(
        "dogwatch.toml",
        format!("{RULE}[[rules]]\ndecision = 'cancel'\ntool = 'WebFetch'\nuntil = 2999-01-31"),
    );
    let reloaded = home.ok("reload");
    assert!(
        reloaded.contains("rule 2: cancel the tool `WebFetch`"),
        "{reloaded}"
    );
    assert!(
        reloaded.contains("until Thu 2999-01-31 00:00"),
        "{reloaded}"
    );
    assert!(!reloaded.contains("rule 1"), "{reloaded}");
    home.run("rules remove 1").fails(1, "delete it there");

    home.ok("down");
    assert!(!home.ok("up").contains("rule"));
}

#[test]
fn a_command_that_starts_a_supervisor_tells_of_a_new_rule_too() {
    let home = Home::with(RULE);

    let ran = home.run("run text --wait -- echo hello");

    assert_eq!(ran.out, "hello\n");
    assert!(
        ran.err.contains("new from the config, rule 1"),
        "{}",
        ran.err
    );
}

#[test]
fn an_agent_changes_no_rule() {
    let home = Home::up("");
    home.ok("rules add --command curl --cancel");
    home.write("dogwatch.toml", RULE);

    for inside in ["run text --wait --", "exec --"] {
        for command in ["rules add --command ls", "rules remove 1"] {
            home.run(&format!("{inside} dogwatch {command}"))
                .fails(1, "cannot add or remove a rule");
        }

        for command in ["reload", "up"] {
            let said = home.ok(&format!("{inside} dogwatch {command}"));
            assert!(said.contains("1 rule not added"), "{said}");
        }
    }
    assert_eq!(states(&home), ["active", "unconfirmed"]);

    assert!(home.ok("reload").contains("new from the config, rule 2"));
    assert_eq!(home.json("status")["warnings"], json!([]));
}

#[test]
#[cfg(target_os = "linux")]
fn a_wrapped_command_gains_nothing_by_starting_another_supervisor() {
    let home = Home::up("");
    home.write("dogwatch.toml", RULE);

    let ran =
        home.run("exec -- sh -c 'dogwatch down; dogwatch up; dogwatch rules add --command ls'");

    ran.fails(1, "cannot add or remove a rule");
    assert_eq!(states(&home), ["unconfirmed"]);
}

#[test]
fn a_new_rule_comes_with_what_the_operator_may_not_expect() {
    let home = Home::with(
        "[[rules]]\ndecision = 'resume'\ncommand = 'bash'\nagents = ['codr']\nuntil = 2020-01-01\n\
         [[rules]]\ndecision = 'cancel'\ncommand = 'git'",
    );

    let said = home.ok("up");
    for caveat in [
        "allows any command",
        "No agent is named `codr`",
        "It has ended",
    ] {
        assert!(said.contains(caveat), "{said}");
    }

    for (flags, caveat) in [
        ("--command 'git status'", "Rule 2 cancels all of this"),
        (
            "--command 'git push' --cancel",
            "Rule 2 does all of this already",
        ),
        ("--tool Bash", "take a command or an edit rule"),
        ("--tool mcp__fs__write", "cannot tell what an MCP tool does"),
    ] {
        let said = home.ok(&format!("rules add {flags} --dry-run"));

        assert!(said.contains(caveat), "{said}");
    }
}

#[test]
fn a_signal_adds_no_rule_and_leaves_a_warning() {
    let home = Home::up("");
    home.write("dogwatch.toml", RULE);

    let hang_up = format!("kill -HUP {}", home.supervisor());
    assert!(home.spawn(&hang_up).wait().unwrap().success());

    home.wait_until_it_contains("/warnings/0", "1 rule not added");
    assert_eq!(states(&home), ["unconfirmed"]);
}

#[test]
fn a_hooked_session_is_answered_only_if_named_and_cannot_name_itself() {
    let home = Home::up(RULE);
    let frame = json!({
        "hook_event_name": "PermissionRequest",
        "session_id": "s",
        "cwd": "/app",
        "tool_name": "Bash",
        "tool_input": {"command": "cargo test"},
    });

    let mut session = home.spawn(&format!(
        "{} | CLAUDE_CODE_SESSION_ID=s CLAUDE_PID=$$ dogwatch hook claude > decision
         dogwatch rules add --command ls --agent claude-app; echo $? > code",
        say(frame)
    ));
    home.wait("/pauses/0/state", "open");

    home.ok("rules add --command 'cargo test' --agent claude-app");
    session.wait().unwrap();

    assert!(home.read("decision").contains(r#""behavior":"allow""#));
    assert_eq!(home.read("code"), "1\n");
}

#[test]
fn a_bad_rule_is_refused_with_its_cause_and_nothing_is_started() {
    let mut home = Home::with("");

    for (flags, cause) in [
        ("", "required"),
        ("--command a --edit b", "cannot be used with"),
        ("--command 'cargo test *'", "has a wildcard"),
        ("--edit /etc", "not a path inside"),
        ("--tool a --until 2020-01-01", "has passed"),
        ("--tool a --until soon", "is not a date"),
    ] {
        home.run(&format!("rules add {flags}")).fails(2, cause);
    }
    assert_eq!(home.run("down").code, 3);

    for (table, cause) in [
        ("command = 'a'", "has no `decision`"),
        (
            "decision = 'allow'\ntool = 'a'",
            "not one of resume, cancel",
        ),
        ("decision = 'resume'", "exactly one of"),
        (
            "decision = 'resume'\ntool = 'a'\nagents = []",
            "1 to 100 names",
        ),
        (
            "decision = 'resume'\ntool = 'a'\nuntil = '8h'",
            "not a date or a time",
        ),
    ] {
        home.write("dogwatch.toml", format!("[[rules]]\n{table}"));
        home.run("up").fails(2, cause);
    }

    home.write("dogwatch.toml", "");
    home.set("API_TOKEN", "a-long-secret-value");
    let refused = home.run("rules add --command 'login a-long-secret-value'");
    refused.fails(1, "holds a secret");
}
