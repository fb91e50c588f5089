"""A whole job from the console, with real agents: begun, approved, read, attached to, and forgotten."""

import subprocess

import pytest
from harness import DOGWATCH, Terminal, eventually
from test_sessions import QUIT, SHELL_CALLS, last_request, prepare, your_turn

ANSWER = "## Made\n\n- the **marker**, in `approved.txt`\n- 没有别的"


def open_console(home, agent):
    shell, arguments = SHELL_CALLS[agent]
    arguments = dict.fromkeys(arguments, "echo made > approved.txt")
    prepare(home, agent, {"TOUCH": [{"call": [shell, arguments]}, {"text": ANSWER}]})
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    commit = ["git", *identity, "commit", "-qm", "Begin", "--allow-empty"]
    subprocess.run(commit, cwd=home.project, check=True)

    console = Terminal(home, DOGWATCH)
    console.shows("No agents yet")
    return console


def start(console, agent, prompt):
    console.press("N")
    console.shows("New agent")
    console.press(f"{agent}\r\r{prompt}\r\r")


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_whole_job_needs_nothing_but_the_console(home, agent):
    console = open_console(home, agent)
    start(console, agent, "TOUCH the marker")

    console.shows("r resume")
    console.shows("you   TOUCH the marker")
    console.press("r")
    console.shows("• the marker, in approved.txt")
    console.shows("? your turn")

    console.press("d")
    console.shows("approved.txt (new file)")
    console.shows("1 + made")
    console.press("q")

    console.press("i")
    console.press("SECOND\r")
    console.shows("Opened.")
    assert "TOUCH the marker" in last_request(home)

    your_turn(home)
    console.press("a")
    eventually(lambda: "Agents" not in console.text() and "Opened." in console.text(), console.text)
    console.press(QUIT[agent])
    console.press("\r")
    console.shows(f"{agent} is back")

    for key in "xyFy":
        console.press(key)
        if key == "y":
            eventually(lambda: console.text() and all(run["ended_at"] for run in home.status()["runs"]))
    console.shows("No agents yet")


def test_the_form_names_its_mistakes_and_starts_nothing(home):
    console = open_console(home, "claude")

    start(console, "cluade", "FIRST")
    console.shows("`cluade` is none of claude, codex, gemini and pi")

    console.press("\x15Claude \r'~/nowhere'\r\r\r")
    console.shows(f"{home.path}/nowhere: No such file or directory")

    console.press("\x15~/project\r\rten\r")
    console.shows("`ten` is no number of dollars")
    assert home.status()["agents"] == []

    console.press("\x15$10\r")
    assert your_turn(home)["cwd"] == str(home.project)
    assert home.status()["budgets"][0]["limit"] == 10
    assert "shares its folder" not in console.text()

    start(console, "claude", "FIRST")
    console.shows("claude-2 shares its folder with claude")
