"""The hook, in the real interactive Claude Code."""

import json

import agents
import pytest
from harness import Terminal, eventually


def claude_in_terminal(home, *arguments, without_event=None):
    settings = json.loads(home.ok("hook", "claude", "--print-settings"))
    settings["hooks"].pop(without_event, None)
    home.write(".claude/settings.json", settings)
    first_run = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
    }
    home.write(
        ".claude.json", first_run | {"projects": {str(home.project): {"hasTrustDialogAccepted": True}}}
    )
    return Terminal(home, "claude", *arguments)


def bash(command):
    return {"call": ["Bash", {"command": command}]}


def play(home, script):
    agents.claude(home, home.script(script))
    home.ok("up")


@pytest.fixture
def claude(home):
    agents.claude(home, home.mock())
    home.ok("up")
    terminal = claude_in_terminal(home, "--permission-mode", "default", "Create approved.txt")
    terminal.shows("Do you want to proceed?")
    return terminal


@pytest.mark.parametrize("answer", ["resume", "cancel"])
def test_the_console_answers(home, claude, answer):
    [pause] = home.open_pauses()
    assert (pause["agent"], pause["detail"]) == ("claude-project", "touch approved.txt")
    home.ok(answer, pause["id"])
    claude.shows("All done.")
    assert (home.project / "approved.txt").exists() == (answer == "resume")
    assert home.ended_run()["ok"]
    assert home.status()["pauses"][0]["state"] == "delivered"


@pytest.mark.parametrize("key", ["\r", "\x1b"], ids=["yes", "escape"])
def test_a_prompt_answered_in_the_terminal_is_withdrawn(home, claude, key):
    home.open_pauses()
    claude.press(key)
    eventually(lambda: claude.text() and home.status()["pauses"][0]["state"] == "withdrawn", claude.text)
    assert (home.project / "approved.txt").exists() == (key == "\r")


def test_a_command_allowed_in_the_terminal_cannot_be_cancelled_while_it_runs(home):
    play(home, {"TASK": [bash("touch started; until test -e finish; do sleep 0.1; done")]})
    claude = claude_in_terminal(home, "--permission-mode", "default", "TASK")
    claude.shows("Do you want to proceed?")
    [pause] = home.open_pauses()

    claude.press("\r")
    claude.keep_reading()
    eventually((home.project / "started").exists)
    home.wait(lambda status: status["pauses"][0]["state"] == "withdrawn")

    assert home.run("cancel", pause["id"]).returncode == 1
    home.write("project/finish", "")
    assert home.ended_run()["ok"]


def test_each_session_is_one_agent_wherever_its_shell_goes(home):
    home.write("project/src/file", "")
    play(home, {"FIRST": [bash("cd src"), bash("touch a")], "SECOND": [bash("touch b")]})

    claude_in_terminal(home, "--permission-mode", "default", "FIRST").keep_reading()
    home.open_pauses()
    claude_in_terminal(home, "--permission-mode", "default", "SECOND").keep_reading()
    first, second = home.open_pauses(2)

    assert (first["agent"], first["cwd"]) == ("claude-project", str(home.project / "src"))
    assert (second["agent"], second["cwd"]) == ("claude-project-2", str(home.project))
    assert len(home.status()["agents"]) == 2


def test_a_sub_agents_prompt_outlasts_the_main_agents_stop(home):
    """With the first release's settings, which lack one event."""
    delegate = {"call": ["Agent", {"description": "Help", "prompt": "HELP"}]}
    play(home, {"TASK": [delegate, bash("touch main")], "HELP": [bash("touch helped")]})
    arguments = "--permission-mode", "default", "TASK"
    claude_in_terminal(home, *arguments, without_event="SubagentStop").keep_reading()
    pauses = {pause["detail"]: pause["id"] for pause in home.open_pauses(2)}

    home.ok("resume", pauses["touch main"])
    eventually(lambda: any(event.get("text") == "All done." for event in home.events()))
    assert home.status()["runs"][0]["ended_at"] is None
    home.ok("resume", pauses["touch helped"])

    assert home.ended_run()["ok"]
    assert (home.project / "helped").exists()
