"""Claude Code, Codex, Gemini CLI and Pi, each against the mock model."""

import json
import shutil
from pathlib import Path

import agents
import pytest
from harness import HERE

each_agent = pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "pi"])
TURN = {"claude": {"usd": 0.01008}, "gemini": {"usd": 0.00355}, "pi": {"usd": 0.00762}}


def start(home, agent, *mock_options):
    args = getattr(agents, agent)(home, home.mock(*mock_options))
    home.ok("run", agent, "Create approved.txt", "--detach", "--", *args)


@each_agent
def test_resume_acts_and_say_starts_the_next_turn(home, agent):
    start(home, agent)
    [pause] = home.open_pauses()
    assert "touch approved.txt" in pause["detail"]
    assert not (home.project / "approved.txt").exists()
    home.ok("resume", pause["id"])
    run = home.ended_run()
    assert (run["ok"], run["spend"]) == (True, {"tokens": 2500} | TURN.get(agent, {}))
    assert (home.project / "approved.txt").exists()

    home.ok("say", agent, "Once more")
    [pause] = home.open_pauses()
    session = [option for option in pause["options"] if "session" in option]
    home.ok("resume", pause["id"], *(["--option", *session] if session else []))
    assert home.ended_run(1)["spend"] == run["spend"]
    if session:
        home.ok("say", agent, "And again")
        assert home.ended_run(2)["ok"]


@each_agent
def test_cancel_does_not_act_and_the_model_gets_the_note(home, agent):
    start(home, agent)
    home.ok("cancel", home.open_pauses()[0]["id"], "--note", "<operator>Use the other file.</operator>")
    assert home.ended_run()["ok"]
    assert not (home.project / "approved.txt").exists()
    assert "Use the other file." in (home.path / "model.log").read_text()


@each_agent
def test_stop_with_a_prompt_open_ends_cleanly(home, agent):
    start(home, agent)
    home.open_pauses()
    home.ok("stop", agent)
    run, status = home.ended_run(), home.status()
    assert (run["ended_by"], status["agents"][0]["causes"]) == ("operator", [])
    assert status["pauses"][0]["state"] in ("lost", "withdrawn")
    assert not Path(f"/proc/{run['pid']}").exists()
    assert not (home.project / "approved.txt").exists()


@each_agent
@pytest.mark.parametrize(("status", "cause"), [("401", "auth_failed"), ("429", "rate_limited")])
def test_a_model_error_is_named(home, agent, status, cause):
    start(home, agent, "--status", status)
    assert not home.ended_run()["ok"]
    assert home.status()["agents"][0]["causes"][0]["code"] == cause


def test_claude_runs_edited_input(home):
    start(home, "claude")
    home.ok("resume", home.open_pauses()[0]["id"], "--input", '{"command": "touch edited.txt"}')
    home.ended_run()
    assert [path.name for path in home.project.iterdir()] == ["edited.txt"]


def test_claude_gets_the_answer_to_its_question(home):
    options = [{"label": label, "description": label} for label in ("Red", "Blue")]
    question = {"question": "Which colour?", "header": "Colour", "multiSelect": False, "options": options}
    start(home, "claude", "--tool", "AskUserQuestion", "--args", json.dumps({"questions": [question]}))
    home.ok("resume", home.open_pauses()[0]["id"], "--option", "Blue")
    home.ended_run()
    [step] = [event for event in home.events() if event["type"] == "step"]
    assert '"Which colour?"="Blue"' in step["output"]


def test_claude_says_when_it_is_not_logged_in(home):
    agents.claude(home, home.mock())
    del home.env["ANTHROPIC_API_KEY"]
    assert home.run("run", "claude", "Hello", "--wait").returncode == 1
    home.wait(lambda status: "auth_failed" in json.dumps(status["agents"]))


def test_codex_exec_runs_one_way(home):
    agents.codex(home, home.mock())
    options = ["--skip-git-repo-check", "--sandbox", "workspace-write"]
    assert home.ok("run", "codex-exec", "Create approved.txt", "--wait", "--", *options) == "All done.\n"
    assert (home.project / "approved.txt").exists()


def overnight(home, command, per_day):
    shutil.copytree(HERE.parent.parent / "assets/examples/overnight-coder", home.project, dirs_exist_ok=True)
    config = home.project / "dogwatch.toml"
    config.write_text(
        config.read_text().replace('"Edit"', '"Bash"').replace("per_day = 20", f"per_day = {per_day}")
    )
    agents.claude(home, home.mock("--command", command))
    home.ok("up", "--config", str(config))


def test_the_overnight_example_loops_until_its_check_holds(home):
    overnight(home, r"sed -i '0,/\[ \]/s//[x]/' TODO.md", per_day=20)
    home.wait(lambda status: status["agents"][0]["verdict"] == "done")
    assert [run["ok"] for run in home.status()["runs"]] == [True, True]


def test_the_overnight_example_is_stopped_by_its_dollar_cap(home):
    overnight(home, "touch nothing-useful", per_day=0.024)
    home.wait(lambda status: status["agents"][0]["verdict"] == "throttled")
    status = home.status()
    assert [run["ended_by"] for run in status["runs"]] == ["exit", "exit", "budget"]
    assert (status["agents"][0]["causes"][0]["code"], status["budgets"][0]["used"]) == (
        "budget_spent",
        0.0252,
    )
