"""Claude Code's permission prompts, which are the same over stdio and through the hook."""

import json
import re

import agents
import pytest
from test_hook import claude_in_terminal


@pytest.fixture(params=["stdio", "hook"])
def start(request, home):
    """Starts Claude Code on these tool calls."""

    def start(*calls, mode="default"):
        agents.claude(home, home.script({"TASK": [{"call": call} for call in calls]}))
        home.ok("up")
        if request.param == "stdio":
            home.ok("run", "claude", "TASK", "--detach", "--", "--permission-mode", mode)
        else:
            claude_in_terminal(home, "--permission-mode", mode, "TASK").keep_reading()

    return start


def write(path):
    return ["Write", {"file_path": str(path), "content": "new"}]


def bash(command):
    return ["Bash", {"command": command}]


def ask(*questions):
    options = [{"label": label, "description": label} for label in ("Red", "Green", "Blue")]
    return [
        "AskUserQuestion",
        {
            "questions": [
                {"header": "Colour", "options": options, "multiSelect": False} | q for q in questions
            ]
        },
    ]


def next_pause(home):
    return home.open_pauses()[0]


def model_was_told(home):
    return json.dumps(home.model_requests())


def write_plan(home, text):
    """Claude Code reads the plan from a file whose name it makes up, and tells only the model."""
    home.write(re.search(r'/[^ "\\]*/plans/[\w-]+\.md', model_was_told(home))[0], text)


def test_a_grant_on_an_edit_covers_edits_in_the_project_and_nothing_else(home, start):
    home.write("project/data/keep", "")
    outside = home.path / "outside.txt"
    start(write(home.project / "a"), write(home.project / "src/b"), bash("rm -rf data"), write(outside))

    first = next_pause(home)
    assert first["options"] == ["allow once", f"allow edits in {home.project} for this session"]
    home.ok("resume", first["id"], "--option", "allow for this session", "--note", "Keep it short")

    removal = next_pause(home)
    assert removal["detail"] == "rm -rf data"
    assert (home.project / "src/b").exists()
    assert "Keep it short" in model_was_told(home)
    home.ok("cancel", removal["id"])

    elsewhere = next_pause(home)
    assert str(outside) in elsewhere["message"]
    home.ok("cancel", elsewhere["id"])

    home.ended_run()
    assert [pause["state"] for pause in home.status()["pauses"]] == ["delivered"] * 3
    assert (home.project / "data/keep").exists()
    assert not (home.project / ".claude").exists()


def test_questions_take_several_answers_and_a_plan_starts_with_edits_only(home, start):
    home.write("project/data/keep", "")
    questions = ask({"question": "Which?", "multiSelect": True}, {"question": "And then?"})
    start(questions, ["ExitPlanMode", {}], write(home.project / "a"), bash("rm -rf data"), mode="plan")

    which = next_pause(home)
    write_plan(home, '# Plan\n\n1. Paint it "red".')
    home.ok("resume", which["id"], "--option", "Red", "--option", "Blue", "--note", "Mostly red")
    home.ok("resume", next_pause(home)["id"], "--note", "Varnish")

    plan = next_pause(home)
    for told in ("Red, Blue", "Mostly red", "Varnish"):
        assert told in model_was_told(home)
    assert plan["detail"] == '# Plan\n\n1. Paint it "red".'
    home.ok("resume", plan["id"], "--option", f"start, and allow edits in {home.project} for this session")

    assert next_pause(home)["detail"] == "rm -rf data"
    assert (home.project / "a").exists()


def test_a_plain_resume_of_a_plan_does_not_go_back_to_a_wider_mode(home, start):
    home.write("project/data/keep", "")
    calls = ["EnterPlanMode", {}], ask({"question": "Which?"}), ["ExitPlanMode", {}], bash("rm -rf data")
    start(*calls, mode="acceptEdits")

    which = next_pause(home)
    write_plan(home, "Tidy up.")
    home.ok("resume", which["id"], "--option", "Red")
    home.ok("resume", next_pause(home)["id"])

    assert next_pause(home)["detail"] == "rm -rf data"
