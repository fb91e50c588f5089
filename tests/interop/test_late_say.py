"""A `say` that comes during a run's last model call, when no tool result is left for it to join."""

import json

import agents
import pytest
from harness import eventually


@pytest.mark.parametrize("agent", ["codex", "gemini", "pi"])
def test_it_is_answered_before_the_run_ends(home, agent):
    # The second reply outlasts `linger`.
    args = getattr(agents, agent)(home, home.script({"TASK": [{"delay": 4}], "MORE": [{"delay": 2}]}))
    settings = f'prompt = "TASK"\ncwd = "{home.project}"\nargs = {json.dumps(args)}\nlinger = "1s"'
    assert home.up(f'[agents.a]\nprotocol = "{agent}"\n{settings}').returncode == 0

    eventually((home.path / "model.log").exists)
    home.ok("say", "a", "MORE")

    run = home.ended_run()
    assert (run["ok"], run["ended_by"]) == (True, "exit")
    assert "MORE" in json.dumps(home.model_requests()[-1])
    kinds = [event["type"] for event in home.events() if event["type"] in ("message", "result")]
    # Codex gives up its first request for the second, so only the others reply twice.
    assert kinds == ["message"] * (1 if agent == "codex" else 2) + ["result"]
