"""A real FastAPI server that streams a ReAct turn, and was written with no thought of dogwatch."""

import json
import subprocess
import sys

import pytest
from harness import DOGWATCH, HERE, Terminal, eventually, free_port, is_listening

SAY_FRAME = """say_frame = '{"type": "message", "content": "{text}"}'"""


@pytest.fixture(scope="module")
def server():
    port = free_port()
    serve = ["-B", "-m", "uvicorn", "react_server:app", "--app-dir", HERE, "--port", str(port)]
    with subprocess.Popen([sys.executable, *serve, "--log-level", "warning"], env={}) as process:
        eventually(lambda: is_listening(port))
        yield f"ws://127.0.0.1:{port}/ws"
        process.kill()


def start_turn(home, url, settings=SAY_FRAME):
    home.up(f'[agents.react]\nurl = "{url}"\n{settings}')
    eventually(lambda: any(event["type"] == "connected" for event in home.events()))
    assert home.status()["runs"] == []
    home.ok("say", "react", "fix the tests")


def cause_of(home, verdict):
    [agent] = home.wait(lambda status: [it for it in status["agents"] if it["verdict"] == verdict])
    return agent["causes"][0]


def test_a_pause_that_is_awaited_before_it_is_announced_is_a_stall(home, server):
    start_turn(home, f"{server}/dead", f'{SAY_FRAME}\nsilent_after = "2s"')
    assert "never announced" in cause_of(home, "stalled")["remedy"]


def test_an_error_is_a_failure(home, server):
    start_turn(home, f"{server}/err")
    assert "The model provider returned 500" in cause_of(home, "failing")["evidence"]


def test_identical_failures_are_a_loop(home, server):
    start_turn(home, f"{server}/loop")
    assert cause_of(home, "spinning")["code"] == "step_loop"


def test_a_say_that_it_does_not_understand_names_the_setting(home, server):
    start_turn(home, f"{server}/other", settings="")
    assert "say_frame" in cause_of(home, "failing")["evidence"]


@pytest.mark.parametrize("session", ["other", "chat"])
def test_a_turn_pauses_and_finishes_in_either_envelope(home, server, session):
    start_turn(home, f"{server}/{session}")
    [pause] = home.open_pauses()
    assert pause["other_fields"]["progress"] == {"step": 2, "total_steps": 10}

    console = Terminal(home, DOGWATCH)
    console.shows("progress: step 2 of 10")
    console.shows("(5m 12s)")

    home.ok("resume", pause["id"])
    assert home.ended_run()["outcome"] == "succeeded"
    console.shows("I will check the failing tests.")

    [agent] = home.status()["agents"]
    assert (agent["verdict"], agent["skipped"], agent["since_progress"]["steps"]) == ("idle", 0, 3)

    kinds = [event["type"] for event in home.events()]
    assert [kinds.count(kind) for kind in ("token", "tool_call", "tool_result", "step")] == [18, 3, 3, 0]

    home.write("log.jsonl", home.ok("events"))
    replayed = json.loads(home.ok("replay", home.path / "log.jsonl", "--json"))
    assert replayed["agents"][0]["since_progress"]["steps"] == 3


def test_watch_starts_one_turn_and_answers_through_its_flags(home, server):
    flags = {
        "--jq": 'if .event_type == "autonomy_paused" then .data.message = "step \\(.step)" else . end',
        "--say-frame": '{"type": "message", "content": "{text}"}',
        "--resume-frame": '{"type": "resume", "resume_token": "{resume_token}"}',
        "--say": "fix the tests",
    }
    home.ok("watch", f"{server}/other", "--detach", *(word for flag in flags.items() for word in flag))
    [pause] = home.open_pauses()
    assert pause["message"] == "step 2"

    home.ok("resume", pause["id"])
    assert home.ended_run()["outcome"] == "succeeded"

    home.ok("down")
    home.ok("up")
    eventually(lambda: [event["type"] for event in home.events()].count("connected") == 2)
    assert len(home.status()["runs"]) == 1
