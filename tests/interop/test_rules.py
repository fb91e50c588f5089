"""Standing rules answer each real agent's own requests."""

import agents
import pytest
from harness import DOGWATCH, Terminal
from test_hook import claude_in_terminal

PATCH = "apply_patch <<'E'\n*** Begin Patch\n{}\n*** End Patch\nE"


def run(agent, command):
    described = {"command": command, "description": "Do it"}
    return {
        "claude": ["Bash", described | {"timeout": 9000}],
        "codex": ["exec_command", {"cmd": command}],
        "gemini": ["run_shell_command", described],
        "pi": ["bash", {"command": command, "timeout": 9}],
        "opencode": ["bash", described],
    }[agent]


def write(agent, path):
    return {
        "claude": ["Write", {"file_path": path, "content": "old\n"}],
        "codex": ["exec_command", {"cmd": PATCH.format(f"*** Add File: {path}\n+old")}],
        "gemini": ["write_file", {"file_path": path, "content": "old\n"}],
        "pi": ["write", {"path": path, "content": "old\n"}],
        "opencode": ["write", {"filePath": path, "content": "old\n"}],
    }[agent]


def edit(agent, path):
    change = {"file_path": path, "old_string": "old", "new_string": "new"}
    return {
        "claude": ["Edit", change | {"replace_all": True}],
        "codex": ["exec_command", {"cmd": PATCH.format(f"*** Update File: {path}\n@@\n-old\n+new")}],
        "gemini": ["replace", change | {"instruction": "Renew it"}],
        "pi": ["edit", {"path": path, "edits": [{"oldText": "old", "newText": "new"}]}],
        "opencode": ["edit", {"filePath": path, "oldString": "old", "newString": "new"}],
    }[agent]


def start(home, agent, *calls):
    args = getattr(agents, agent)(home, home.script({"WORK": [{"call": call} for call in calls]}))
    protocol = "acp" if agent == "opencode" else agent
    home.ok("run", protocol, "WORK", "--name", "coder", "--detach", "--", *args)


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "pi", "opencode"])
def test_one_set_of_rules_serves_every_agent(home, agent):
    (home.project / "src").mkdir()
    source = str(home.project / "src/a.txt")
    home.ok("rules", "add", "--command", "touch")
    home.ok("rules", "add", "--edit", "src/**")
    calls = [run(agent, "touch 'a b' && touch c 2>&1"), write(agent, source), edit(agent, source)]
    start(home, agent, *calls, run(agent, "touch d; mkdir e"))

    [left] = home.open_pauses()
    assert "mkdir e" in (left["command"] or ""), left
    assert [pause["rule"] for pause in home.status()["pauses"]] == ["1", "2", "2", None]
    assert (home.project / "a b").exists()
    assert (home.project / "src/a.txt").read_text() == "new\n"

    home.ok("rules", "add", "--command", "mkdir", "--cancel")
    home.ended_run()
    assert home.status()["pauses"][-1]["by"] == "rule 3 (mkdir)"
    assert not (home.project / "d").exists()


def test_codex_moves_no_file_out_of_a_rules_reach(home):
    (home.project / "src").mkdir()
    (home.project / "src/a.txt").write_text("old\n")
    home.ok("rules", "add", "--edit", "src/**")
    move = PATCH.format("*** Update File: src/a.txt\n*** Move to: b.txt\n@@\n-old\n+new")
    start(home, "codex", ["exec_command", {"cmd": move}])

    [left] = home.open_pauses()
    assert "b.txt" in left["detail"]


def test_a_card_proposes_a_rule_that_answers_the_next_pause_too(home):
    start(home, "claude", run("claude", "touch a"), run("claude", "touch b"))
    console = Terminal(home, DOGWATCH)
    console.shows("A always")

    console.press("A")
    console.shows("resume `touch a` with any further arguments, for coder, with no expiry")
    console.shows("1 of last week's 1 pause, and none that you cancelled")
    console.press("\x1b[C")
    console.shows("resume `touch` with")
    console.press("y")

    assert home.ended_run()["ok"]
    assert (home.project / "b").exists()
    console.shows("resumed by rule 1 (touch)")

    console.press("L")
    console.shows("used 2 times")
    console.press("D")
    console.press("y")
    console.shows("There are none.")


def test_a_named_session_in_its_own_terminal_is_answered_and_adds_no_rule(home):
    source = str(home.project / "a.txt")
    adding = run("claude", f"{DOGWATCH} rules add --command curl; touch tried")
    agents.claude(home, home.script({"WORK": [{"call": write("claude", source)}, {"call": adding}]}))
    for subject in (["--edit", "*.txt"], ["--command", f"{DOGWATCH} rules"], ["--command", "touch"]):
        home.ok("rules", "add", *subject, "--agent", "claude-project")

    claude_in_terminal(home, "--permission-mode", "default", "WORK").shows("All done.")

    assert (home.project / "a.txt").exists()
    assert (home.project / "tried").exists()
    assert "curl" not in home.ok("rules")
