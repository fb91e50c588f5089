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
