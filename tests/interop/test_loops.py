"""The README's overnight loop, as it is printed, on the real Claude Code."""

import json
import re

import agents
from harness import HERE

# Stands in for cargo. Its one test passes once the library returns 42.
CARGO = """#!/bin/sh
grep -q 42 src/lib.rs || { echo "test answer ... FAILED"; exit 101; }
"""


def readme_config():
    [config] = re.findall(r"```toml\n(.*?)```", (HERE.parent.parent / "README.md").read_text(), re.S)
    return config


def make_app(home):
    home.write("app/PROMPT.md", "Mend the library.")
    home.write("app/keep.txt", "kept")
    home.write("bin/cargo", CARGO)
    (home.path / "bin/cargo").chmod(0o755)
    home.env["PATH"] = f"{home.path / 'bin'}:{home.env['PATH']}"

    home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
    assert home.start("git", "init", "-q", home.path / "app").wait() == 0
    return home.path / "app"


def call(tool, **arguments):
    return {"call": [tool, arguments]}


def test_the_readme_example_works_through_the_night_unattended(home):
    app = make_app(home)
    library = str(app / "src/lib.rs")
    options = [{"label": "Yes", "description": "Go on"}, {"label": "No", "description": "Stop"}]
    question = {"question": "Go on?", "header": "Next", "options": options, "multiSelect": False}
    first_run = [
        call("Write", file_path=library, content="41\n"),
        call("Write", file_path=str(home.path / "outside.txt"), content="stray\n"),
        call("Bash", command="rm keep.txt"),
        call("AskUserQuestion", questions=[question]),
    ]
    second_run = [
        call("Read", file_path=library),
        call("Edit", file_path=library, old_string="41", new_string="42"),
        call("Bash", command="cargo test"),
        call("Bash", command="git add -A && git commit -m 'Return 42'"),
    ]
    # The model takes the second course only if the failing test's output is in its prompt.
    agents.claude(home, home.script({"Mend the library": first_run, "answer ... FAILED": second_run}))

    home.write(".config/dogwatch/dogwatch.toml", readme_config())
    doctor = home.run("doctor")
    assert (doctor.returncode, doctor.stderr) == (0, "")

    home.ok("up")
    home.wait(lambda status: status["pauses"] or status["agents"][0]["verdict"] == "done")

    status = home.status()
    assert status["pauses"] == []
    assert [run["ok"] for run in status["runs"]] == [True, True]
    assert {metric["name"]: metric["today"] for metric in status["metrics"]}["commits"] == 1
    assert (app / "keep.txt").exists()
    assert not (home.path / "outside.txt").exists()
    assert "The work is done when `cargo test` passes" in json.dumps(home.model_requests()[-1])
    home.ok("status", "--check")
