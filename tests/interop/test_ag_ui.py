"""The real LangGraph adapter. Its graph reports the value that it was resumed with."""

import subprocess
import sys

import pytest
from harness import HERE, eventually, free_port, is_listening


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    port, env = free_port(), {"HOME": str(tmp_path_factory.mktemp("home")), "LANGSMITH_TRACING": "false"}
    with subprocess.Popen([sys.executable, HERE / "agui_server.py", "--port", str(port)], env=env) as process:
        eventually(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}"
        process.kill()


def start(home, url, prompt="deploy"):
    home.ok("run", "ag-ui", prompt, "--url", url, "--name", "graph", "--detach")


@pytest.mark.parametrize("route", ["standard", "default", "both"])
@pytest.mark.parametrize(("answer", "approved"), [("resume", "true"), ("cancel", "false")])
def test_both_conventions_carry_the_answer(home, server, route, answer, approved):
    start(home, f"{server}/{route}")
    [pause] = home.open_pauses()
    assert home.run("resume", pause["id"], "--input", '"banana"').returncode == 1
    home.ok(answer, pause["id"])
    assert home.ended_run()["summary"] == f'Deploy? -> {{"approved": {approved}}}'


def test_an_answer_is_never_sent_twice(home, server):
    start(home, f"{server}/standard", "twice")
    home.ok("resume", home.open_pauses()[0]["id"])
    assert home.run("resume", "1").returncode == 1
    assert home.open_pauses()[0]["message"] == "Drop the old tables?"


def test_parallel_pauses_each_get_their_own_answer(home, server):
    start(home, f"{server}/parallel")
    for pause in home.open_pauses(2):
        home.ok("resume" if "east" in pause["message"] else "cancel", pause["id"])
    home.ended_run()
    said = {event["text"] for event in home.events() if event["type"] == "message"}
    assert said >= {'Deploy east? -> {"approved": true}', 'Deploy west? -> {"approved": false}'}


def test_expiry_is_ours_to_enforce(home, server):
    start(home, f"{server}/standard", "expired")
    assert not home.ended_run()["ok"]
    assert "expired" in home.run("resume", "1").stderr


def test_stop_with_a_pause_open_ends_cleanly(home, server):
    start(home, f"{server}/standard")
    home.open_pauses()
    home.ok("stop", "graph")
    run = home.ended_run()
    assert (run["ended_by"], run["summary"]) == ("operator", "stopped; the thread stays paused")


def test_errors_are_named(home, server):
    assert (
        "deploy target is unreachable"
        in home.run("run", "ag-ui", "fail", "--url", f"{server}/standard", "--wait").stderr
    )
    assert "404" in home.run("run", "ag-ui", "hello", "--url", f"{server}/nowhere", "--wait").stderr


def test_an_interrupt_shows_its_tool_call_and_the_thread_goes_on(home, server):
    start(home, f"{server}/tool")
    [pause] = home.open_pauses()
    assert (pause["tool"], pause["cwd"], pause["risky"]) == ("sql", None, True)
    assert "DROP TABLE users" in pause["detail"]
    home.ok("resume", pause["id"])
    assert home.ended_run()["summary"] == "human ai"

    home.ok("say", "graph", "again")
    home.ok("resume", home.open_pauses()[0]["id"])
    summaries = home.wait(lambda status: all(run["ended_by"] for run in status["runs"]) and status["runs"])
    assert "human ai tool ai human ai" in [run["summary"] for run in summaries]
