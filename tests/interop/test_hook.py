"""The hook, in the real interactive Claude Code."""

import agents
import pytest
from harness import Terminal, eventually


@pytest.fixture
def claude(home):
    agents.claude(home, home.mock())
    home.write(".claude/settings.json", home.ok("hook", "claude", "--print-settings"))
    first_run = {
        "hasCompletedOnboarding": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
    }
    home.write(
        ".claude.json", first_run | {"projects": {str(home.project): {"hasTrustDialogAccepted": True}}}
    )
    home.ok("up")
    terminal = Terminal(home, "claude", "--permission-mode", "default", "Create approved.txt")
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


@pytest.mark.parametrize("key", ["\r", "\x1b"], ids=["yes", "escape"])
def test_a_prompt_answered_in_the_terminal_is_withdrawn(home, claude, key):
    home.open_pauses()
    claude.press(key)
    eventually(lambda: claude.text() and home.status()["pauses"][0]["state"] == "withdrawn", claude.text)
    assert (home.project / "approved.txt").exists() == (key == "\r")
