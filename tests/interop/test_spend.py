"""Dollars that rise during a turn, outlive any ending, and hold a budget."""

import json
import os
import signal

import agents
import pytest

# One reply of the mock: 1,000 fresh, 200 cached and 50 output tokens, at $3, $0.30 and $15 a million.
MODEL = "claude-sonnet-4-6"
REPLY_USD = 0.00381

READS = {"call": ["Bash", {"command": "ls"}]}
HANGS = {"delay": 600}


def up(home, protocol, args, settings="", per_day=10):
    config = f"""
[budgets.night]
per_day = {per_day}

[agents.coder]
protocol = "{protocol}"
prompt = "WORK"
cwd = "{home.project}"
args = {json.dumps(args)}
budgets = ["night"]
{settings}
"""
    ran = home.up(config)
    assert ran.returncode == 0, ran


def start_on_mock(home, agent, settings="", per_day=10):
    """An agent whose model asks for one command after another, each of which is allowed."""
    args = getattr(agents, agent)(home, home.mock("--repeat", "3"))
    up(home, agent, args, settings, per_day)


def allow_until_a_run_ends(home):
    def has_ended(status):
        for pause in status["pauses"]:
            if pause["state"] == "open":
                home.run("resume", pause["id"])
        return [run for run in status["runs"] if run["ended_by"]]

    return home.wait(has_ended)[0]


def start_claude(home, steps, settings="", per_day=10, model=MODEL):
    agents.claude(home, home.script({"WORK": steps}))
    up(home, "claude", ["--model", model], settings, per_day)


def run_after_replies(home, replies):
    def has_counted(status):
        return [run for run in status["runs"] if run["spend"].get("tokens") == 1250 * replies]

    return home.wait(has_counted)[0]


def test_dollars_rise_during_claudes_turn_and_a_stop_gets_its_own_figure(home):
    start_claude(home, [READS, READS, HANGS])
    run = run_after_replies(home, 2)
    assert (run["spend"]["usd"], run["spend_estimated"]) == (2 * REPLY_USD, True)
    for command in ("status", "runs", "budget", "report"):
        assert "~$0.0076" in home.ok(command), command

    home.ok("stop", "coder")
    run = home.ended_run()
    assert (run["spend"], run["spend_estimated"]) == ({"tokens": 2500, "usd": 2 * REPLY_USD}, False)
    assert home.status()["budgets"][0]["used"] == 2 * REPLY_USD


def test_claude_runs_that_time_out_use_up_their_budget(home):
    settings = 'timeout = "20s"\nrestart = "always"\nbackoff = "1s"'
    start_claude(home, [READS, READS, HANGS], settings, per_day=0.01)
    home.wait(lambda status: status["agents"][0]["verdict"] == "throttled")

    status = home.status()
    timed_out, cut_short = status["runs"]
    assert timed_out["summary"] == "timed out after 20s"
    assert (timed_out["spend"]["usd"], timed_out["spend_estimated"]) == (2 * REPLY_USD, False)
    assert cut_short["ended_by"] == "budget"
    assert 0.01 < status["budgets"][0]["used"] <= 3 * REPLY_USD


@pytest.mark.parametrize("victim", ["agent", "supervisor"])
def test_claudes_spend_outlives_a_kill(home, victim):
    start_claude(home, [READS, HANGS])
    run = run_after_replies(home, 1)

    os.kill(run["pid"] if victim == "agent" else home.status()["supervisor"]["pid"], signal.SIGKILL)
    if victim == "supervisor":
        home.wait(lambda status: not status["supervisor"])
        home.ok("up")

    run = home.ended_run()
    assert (run["spend"]["usd"], run["spend_estimated"]) == (REPLY_USD, True)
    assert home.status()["budgets"][0]["used"] >= REPLY_USD


def test_a_configured_price_beats_claudes_guess_at_a_model_that_it_does_not_know(home):
    start_claude(home, [READS], '[prices."novel"]\ninput = 100\noutput = 100', model="novel")
    run = home.ended_run()
    assert (run["spend"], run["spend_estimated"]) == ({"tokens": 2500, "usd": 0.25}, True)


@pytest.mark.parametrize("agent", ["codex", "pi"])
def test_a_run_is_stopped_at_its_limit_in_mid_turn(home, agent):
    prices = "[prices.mock-model]\ninput = 3\ncached = 0.3\noutput = 15"
    start_on_mock(home, agent, prices, per_day=0.005)
    run = allow_until_a_run_ends(home)
    assert (run["ended_by"], run["spend_estimated"]) == ("budget", agent == "codex")
    assert 2 * REPLY_USD <= run["spend"]["usd"] < 4 * REPLY_USD


def test_codex_with_no_price_is_not_free_and_its_budget_says_so(home):
    start_on_mock(home, "codex")
    run = allow_until_a_run_ends(home)
    assert run["spend_unknown"]
    assert "usd" not in run["spend"]

    status = home.status()
    assert status["agents"][0]["causes"][0]["code"] == "spend_unknown"
    assert status["budgets"][0]["used"] is None
    assert "cost unknown" in home.ok("runs")
    assert "cannot hold" in home.ok("budget")
