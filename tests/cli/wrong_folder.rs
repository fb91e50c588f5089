//! An action that runs in the wrong folder, from its first failure until it is mended.

use crate::support::*;

const ERROR: &str = "FileNotFoundError: [Errno 2] No such file or directory: 'data/one.html'";

fn config(script: &str, cwd: &str) -> String {
    format!(
        r#"[agents.tutor]
           every = '1h'
           backoff = '1h'
           scanners.s.command = ['echo', '{{"id": "one; two", "action": "review"}}']
           actions.review = {{ command = ['python3', '{script}'], cwd = '{cwd}' }}"#
    )
}

fn causes(home: &Home) -> String {
    home.json("status")["agents"][0]["causes"].to_string()
}

#[test]
fn the_advice_leads_to_the_right_folder_and_never_back() {
    let home = Home::with(&config("review.py", "."));
    home.write(
        "review.py",
        "import pathlib\npathlib.Path('data/one.html').read_text()",
    );
    home.write("edu/data/one.html", "");

    let folder = home.folder().canonicalize().unwrap().display().to_string();
    let script = format!("{folder}/review.py");
    let reload = |config: String| {
        home.write("dogwatch.toml", config);
        home.ok("up");
    };

    home.ok("up");
    home.wait_until_it_contains("/agents/0/causes", &format!("Set its cwd to {folder}/edu."));
    for command in ["status", "explain tutor", "findings", "report"] {
        let shown = home.ok(command);

        assert!(
            shown.contains(&format!("stderr: {ERROR}; cwd: {folder}")),
            "{shown}"
        );
    }

    reload(config("review.py", "edu"));
    home.wait_until_it_contains(
        "/agents/0/causes",
        &format!("Give its full path, {script},"),
    );
    assert!(
        !causes(&home).to_lowercase().contains("set "),
        "{}",
        causes(&home)
    );

    reload(config(&script, "edu"));
    until("only the old run is left", || {
        !causes(&home).contains("missing_path")
    });
    let advice = causes(&home);
    assert!(
        advice.contains(&format!("before its cwd became {folder}/edu.")),
        "{advice}"
    );
    assert!(
        advice.contains("`dogwatch retry tutor 'one; two'`"),
        "{advice}"
    );

    home.ok("retry tutor 'one; two'");
    home.wait("/agents/0/causes", json!([]));
}

/// Returns the causes of an agent that fails with this stderr, beside a folder that has data/one.html.
fn causes_after(stderr: &str) -> String {
    let home = Home::with("agents.a.command = 'cat stderr >&2; exit 1'");
    home.write("stderr", stderr);
    home.write("edu/data/one.html", "");

    home.ok("up");
    home.wait_until_it_contains("/agents/0/causes", "run_failed");

    causes(&home)
}

#[test]
fn an_error_that_stands_above_its_frames_is_quoted_and_searched() {
    let error = "Error: ENOENT: no such file or directory, open 'data/one.html'";
    let frames = "    at Module.load (node:internal/loader:1:2)\n\tat A.b(A.java:3)\n".repeat(5);

    let causes = causes_after(&format!(
        "{error}\n{frames}  code: 'ENOENT',\n  path: 'data/one.html'\n}}\n\nNode.js v20.1.0\n"
    ));

    assert!(
        causes.contains(&format!("stderr: {error}; cwd:")),
        "{causes}"
    );
    assert!(causes.contains("/edu."), "{causes}");
}

#[test]
fn a_path_that_only_a_warning_missed_is_not_blamed() {
    let causes = causes_after("WARNING: data/one.html not found\nKeyError: 'title'\n");

    assert!(!causes.contains("missing_path"), "{causes}");
}

#[test]
fn a_command_under_exec_has_its_folder_named() {
    let home = Home::up("");

    home.write("edu/data/one.html", "");
    home.run("exec --agent job -- cat data/one.html");

    home.wait_until_it_contains("/agents/0/causes", "No such file or directory; cwd: /");
    assert!(causes(&home).contains("/edu."), "{}", causes(&home));
}

#[test]
fn a_loop_with_only_scanners_is_not_told_to_make_the_change_that_it_has_made() {
    let config = |cwd| {
        format!(
            "agents.a = {{ every = '6h', cwd = '{cwd}', scanners.s.command = 'cat data/found.json' }}"
        )
    };
    let home = Home::with(&config("."));
    home.write("edu/data/found.json", "[]");

    home.ok("up");
    home.wait_until_it_contains("/agents/0/causes", "Set its cwd to ");

    home.write("dogwatch.toml", config("edu"));
    home.ok("reload");
    home.wait_until_it_contains("/agents/0/causes", "`dogwatch tick a` tries it now.");
    assert!(!causes(&home).contains("missing_path"), "{}", causes(&home));

    home.ok("tick a");
    home.wait("/agents/0/causes", json!([]));
}

#[test]
fn a_before_or_an_after_in_the_wrong_folder_is_named_at_its_first_failure() {
    for check in ["before", "after"] {
        let home = Home::with(&format!(
            r#"[agents.tutor]
               every = '1h'
               backoff = '1h'
               scanners.s.command = ['echo', '{{"id": "one", "action": "review"}}']
               actions.review = {{ command = 'true', {check} = 'cat data/one.html' }}"#
        ));
        home.write("edu/data/one.html", "");

        home.ok("up");
        home.wait_until_it_contains("/agents/0/causes", "Set its cwd to ");

        let causes = causes(&home);
        assert!(causes.contains(&format!("`{check}` exited")), "{causes}");
    }
}

#[test]
fn an_until_that_missed_a_file_has_its_folder_named() {
    let home =
        Home::up("agents.a = { command = 'true', until = 'cat data/one.html', max_runs = 1 }");

    home.wait_until_it_contains("/agents/0/causes", "it exited with code 1 in /");
}

#[test]
fn a_database_that_cannot_be_opened_has_its_folder_named() {
    let causes = causes_after("sqlite3.OperationalError: unable to open database file\n");

    assert!(causes.contains("database file; cwd: /"), "{causes}");
}
