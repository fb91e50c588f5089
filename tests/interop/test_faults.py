"""What a provider's refusals come to, as the real agents tell of them."""

import json
import time

import agents
import pytest
from harness import free_port

BILLING = "You exceeded your current quota, please check your plan and billing details."


def loop(home, agent, url, settings=""):
    args = getattr(agents, agent)(home, url)
    started = home.up(
        f"""
        timezone = "UTC"
        [agents.night]
        protocol = "{agent}"
        args = {json.dumps(args)}
        cwd = "{home.project}"
        prompt = "WORK"
        max_runs = 1
        {settings}
        """
    )
    assert started.returncode == 0, started


def refusal(status, /, **error):
    return {"status": status, "body": {"error": error}}


def first_cause(home):
    return home.wait(lambda status: status["agents"][0]["causes"])[0]


@pytest.mark.parametrize("agent", ["codex", "pi"])
def test_an_empty_account_blocks(home, agent):
    empty = refusal(429, type="insufficient_quota", code="insufficient_quota", message=BILLING)
    loop(home, agent, home.script({"WORK": [empty]}))

    assert home.ended_run()["outcome"] == "blocked"
    cause = first_cause(home)
    assert cause["code"] == "out_of_credit"
    assert "Add credit" in cause["remedy"]
    assert home.run("status", "--check").returncode == 1


def test_a_full_disk_is_an_ordinary_failure(home):
    full = refusal(400, type="invalid_request_error", message="disk quota exceeded")
    loop(home, "claude", home.script({"WORK": [full]}))

    assert home.ended_run()["outcome"] == "failed"
    assert first_cause(home)["code"] == "run_failed"


def test_geminis_quota_for_a_minute_is_a_rate_limit(home):
    message = f"{BILLING}\n* Quota exceeded for metric: requests, limit: 10\nPlease retry in 1.5s."
    quota = refusal(429, code=429, status="RESOURCE_EXHAUSTED", message=message)
    loop(home, "gemini", home.script({"WORK": [quota]}))

    assert home.ended_run()["outcome"] == "deferred"
    verdicts = [event for event in home.events() if event["type"] == "dogwatch.verdict"]
    assert {cause["code"] for verdict in verdicts for cause in verdict["causes"]} == {"rate_limited"}


def test_a_loop_outlasts_an_overloaded_provider(home):
    overloaded = refusal(529, type="overloaded_error", message="Overloaded") | {"once": True}
    loop(home, "claude", home.script({"WORK": [overloaded] * 8}), 'backoff = "100ms"')

    status = home.wait(lambda status: status["agents"][0]["verdict"] == "done" and status)
    outcomes = [run["outcome"] for run in status["runs"]]
    assert outcomes.count("deferred") > 3
    assert "failed" not in outcomes + home.ok("runs").split()
    assert status["pauses"] == []


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_provider_that_stays_out_of_reach_gets_attention(home, agent):
    loop(home, agent, f"http://127.0.0.1:{free_port()}", 'spin_after = "2s"')

    home.wait(lambda status: status["agents"][0]["verdict"] == "failing")
    assert first_cause(home)["code"] == "provider_down"
    assert home.run("status", "--check").returncode == 1


def test_codex_waits_for_the_day_that_its_plan_resets(home):
    resets_at = (int(time.time()) // 86400 + 3) * 86400 + 16 * 3600 + 45 * 60
    limit = refusal(429, type="usage_limit_reached", plan_type="plus", resets_at=resets_at)
    home.env["TZ"] = "UTC"
    loop(home, "codex", home.script({"WORK": [limit]}))

    assert home.ended_run()["outcome"] == "deferred"
    cause = first_cause(home)
    assert cause["code"] == "rate_limited"
    assert time.strftime("until %a 16:45", time.gmtime(resets_at)) in cause["evidence"]


@pytest.mark.parametrize("command", ["claude -p", "codex exec --skip-git-repo-check"])
def test_an_empty_account_blocks_a_plain_agent_too(home, command):
    empty = refusal(429, type="insufficient_quota", code="insufficient_quota", message=BILLING)
    getattr(agents, command.split()[0])(home, home.script({"WORK": [empty]}))

    ran = home.run("run", "text", "WORK", "--wait", "--", *command.split())

    assert ran.returncode == 1
    assert "the run is blocked" in ran.stderr
    assert "billing details" in ran.stderr
