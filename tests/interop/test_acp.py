"""Gemini CLI and OpenCode over ACP: what they spend, and what their cards say."""

import os
import signal

import agents
from harness import eventually


def shell(command, **fields):
    return {"call": ["run_shell_command", {"command": command, **fields}]}


def bash(command, **fields):
    return {"call": ["bash", {"command": command, "description": "Do it", **fields}]}


def start(home, agent, script, **settings):
    args = getattr(agents, agent)(home, home.script(script), **settings)
    protocol = "acp" if agent == "opencode" else agent
    home.ok("run", protocol, "WORK", "--name", agent, "--detach", "--", *args)


def next_pause(home, last=None):
    def probe(status):
        return [it for it in status["pauses"] if it["state"] == "open" and it["id"] != (last or {}).get("id")]

    return home.wait(probe)[0]


def test_gemini_names_the_folder_and_the_reach_and_a_stopped_turn_is_not_free(home):
    (home.project / "prod").mkdir()
    start(home, "gemini", {"WORK": [shell("touch a", dir_path="prod"), shell("touch b"), shell("mkdir c")]})
    pause = next_pause(home)
    assert pause["message"] == f"wants to run, in {home.project}/prod:"
    assert pause["options"] == ["Allow (once)", "Allow for this session (these programs, with any arguments)"]

    home.ok("resume", pause["id"], "--option", "Allow for this session")
    assert next_pause(home, pause)["detail"] == "mkdir c"
    assert (home.project / "prod/a").exists()
    assert (home.project / "b").exists()

    home.ok("stop", "gemini")
    run = home.ended_run()
    assert run["spend"]["tokens"] == 3750
    assert run["spend"]["usd"] > 0
    assert run["spend_estimated"]
    assert run["session"]


def test_gemini_gets_the_note_of_a_resume_and_exact_tokens_replace_the_guess(home):
    start(home, "gemini", {"WORK": [shell("touch a")], "THEN": []})
    home.ok("resume", next_pause(home)["id"], "--option", "Allow", "--note", "THEN stop.")
    run = home.ended_run()
    assert (run["ok"], run["spend"]["tokens"]) == (True, 3750)
    assert "THEN stop." in str(home.model_requests()[-1])
    assert {event["model"] for event in home.events() if "tokens" in event} == {"gemini-2.5-pro"}


def test_a_gemini_turn_that_is_killed_keeps_its_estimate(home):
    start(home, "gemini", {"WORK": [shell("touch a")]})
    next_pause(home)
    os.killpg(home.status()["runs"][0]["pid"], signal.SIGKILL)
    run = home.ended_run()
    assert (run["ok"], run["spend"]["tokens"], run["spend_estimated"]) == (False, 1250, True)


def test_gemini_without_a_key_keeps_its_settings(home):
    args = agents.gemini(home, home.mock())
    del home.env["GEMINI_API_KEY"]
    settings = (home.path / ".gemini/settings.json").read_text()
    assert home.run("run", "gemini", "Hello", "--wait", "--", *args).returncode == 1
    home.wait(lambda status: "auth_failed" in str(status["agents"]))
    assert (home.path / ".gemini/settings.json").read_text() == settings


def test_opencode_books_each_turn_and_shows_each_call(home):
    notes = home.project / "notes.txt"
    notes.write_text("keep\nlose\n")
    write = {"call": ["write", {"filePath": str(notes), "content": "keep\nnew\n"}]}
    start(home, "opencode", {"WORK": [bash("touch a"), write], "MORE": [bash("touch b"), bash("mkdir c")]})

    command = next_pause(home)
    assert command["detail"] == "touch a"
    home.ok("resume", command["id"], "--option", "Always allow")
    edit = next_pause(home, command)
    assert "-lose\n+new" in edit["detail"]
    home.ok("resume", edit["id"])

    run = home.ended_run()
    assert (run["ok"], run["spend"]) == (True, {"usd": 0.01143, "tokens": 1250})
    assert not run["spend_estimated"]
    assert "spend_unknown" not in run
    assert notes.read_text() == "keep\nnew\n"
    assert [event.get("denied") for event in home.events() if event["type"] == "result"] == [None]

    home.ok("say", "opencode", "MORE")
    pause = next_pause(home, edit)
    assert pause["detail"] == "mkdir c"
    home.ok("cancel", pause["id"])
    assert home.ended_run(1)["spend"]["usd"] == 0.00762
    assert sorted(path.name for path in home.project.iterdir()) == ["a", "b", "notes.txt"]


def test_opencode_is_billed_for_a_turn_that_is_stopped(home):
    start(home, "opencode", {"WORK": [bash("touch a"), {"delay": 100}]}, permission={"bash": "allow"})
    eventually(
        lambda: (home.project / "a").exists() and '"role": "tool"' in (home.path / "model.log").read_text()
    )
    home.ok("stop", "opencode")
    assert home.ended_run()["spend"]["usd"] == 0.00381


def test_opencode_names_a_refused_key(home):
    home.ok("run", "acp", "Hello", "--detach", "--", *agents.opencode(home, home.mock("--status", "401")))
    assert not home.ended_run()["ok"]
    assert home.status()["agents"][0]["causes"][0]["code"] == "auth_failed"
