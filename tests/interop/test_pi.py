"""Pi: slash commands, notes, side calls and MCP servers."""

import json

import agents
from harness import HERE

TOUCH = {"call": ["bash", {"command": "touch a"}]}
CALL_USD = 0.00381


def configure(home, script):
    return [*agents.pi(home, home.script(script)), "-e", str(HERE / "pi_commands.js")]


def start(home, prompt, args):
    home.ok("run", "pi", prompt, "--detach", "--", *args)


def test_a_slash_command_ends_its_run_when_its_work_does(home):
    start(home, "/hello", configure(home, {"WORK": [TOUCH]}))
    run = home.ended_run()
    assert (run["ok"], run["summary"]) == (True, "Hello from the extension.")
    assert run["session"]

    home.ok("say", "pi", "/broken")
    run = home.ended_run(1)
    assert (run["ok"], run["summary"]) == (False, "The command broke.")

    home.ok("say", "pi", "/pick")
    home.ok("resume", home.open_pauses()[0]["id"], "--option", "blue")
    assert home.ended_run(2)["summary"] == "Picked blue."

    home.ok("say", "pi", "/delegate WORK")
    home.ok("resume", home.open_pauses()[0]["id"])
    assert home.ended_run(3)["spend"] == {"tokens": 2500, "usd": 2 * CALL_USD}
    assert (home.project / "a").exists()

    home.ok("say", "pi", "/rewind")
    assert home.ended_run(4)["spend"] == {"tokens": 1250, "usd": CALL_USD}


def test_the_note_of_a_resume_reaches_the_next_model_call(home):
    start(home, "WORK", configure(home, {"WORK": [TOUCH], "THEN": []}))
    [pause] = home.open_pauses()
    assert pause["message"] == f"wants to run, in {home.project}:"

    home.ok("resume", pause["id"], "--note", "THEN stop.")
    assert home.ended_run()["ok"]
    assert ["THEN stop." in str(request) for request in home.model_requests()] == [False, True]


def test_compaction_is_billed(home):
    args = configure(home, {"WORK": [TOUCH]})
    home.write(".pi/agent/settings.json", {"compaction": {"reserveTokens": 127_000, "keepRecentTokens": 1}})
    start(home, "WORK", args)
    home.ok("resume", home.open_pauses()[0]["id"])

    spend, calls = home.ended_run()["spend"], len(home.model_requests())
    assert calls > 2
    assert spend == {"tokens": 1250 * calls, "usd": round(CALL_USD * calls, 6)}


def test_a_model_with_no_price_and_a_dead_mcp_server_leave_a_trace(home):
    args = configure(home, {"WORK": [TOUCH]})
    models = json.loads((home.path / ".pi/agent/models.json").read_text())
    del models["providers"]["mock"]["models"][0]["cost"]
    home.write(".pi/agent/models.json", models)
    home.write(".pi/agent/mcp.json", {"mcpServers": {"docs": {"command": "no-such-program"}}})
    start(home, "WORK", args)

    home.wait(lambda _: [it for it in home.events() if it["type"] == "tool_server" and it["name"] == "docs"])
    home.ok("resume", home.open_pauses()[0]["id"])
    run = home.ended_run()
    assert (run["spend"], run["spend_unknown"]) == ({"tokens": 2500}, True)
