"""Claude Code doing more than one tool call: sub-agents, late prompts, MCP servers and limits."""

import json
import subprocess
import sys
import time

import agents
import pytest
from harness import DOGWATCH, HERE, eventually

CALL_USD = 0.00504
OWN_COMMAND = (
    "claude -p --input-format stream-json --output-format stream-json --verbose"
    " --permission-prompt-tool stdio --permission-mode default"
).split()


def bash(command, **options):
    return {"call": ["Bash", {"command": command, **options}]}


def sub_agent(prompt):
    return {"call": ["Agent", {"description": "Help", "prompt": prompt, "subagent_type": "general-purpose"}]}


def refusal(status, kind, message, headers=None):
    body = {"type": "error", "error": {"type": kind, "message": message}}
    return {"status": status, "body": body, "headers": headers or {}}


def plan_headers(status, reset, **windows):
    fields = {"status": status, "reset": reset, "representative-claim": "five_hour"}
    for name, window in (("5h", "five_hour"), ("7d", "week")):
        fields |= {f"{name}-utilization": windows[window], f"{name}-reset": reset}
    return {f"anthropic-ratelimit-unified-{name}": value for name, value in fields.items()}


def start(home, script, *args):
    agents.claude(home, home.script(script))
    home.ok("run", "claude", "TASK", "--detach", "--", *args)


def start_on_a_plan(home, script):
    agents.claude(home, home.script(script))
    home.env["CLAUDE_CODE_OAUTH_TOKEN"] = home.env.pop("ANTHROPIC_API_KEY")
    home.ok("run", "claude", "TASK", "--detach")


def configure(home, script, settings=""):
    agents.claude(home, home.script(script))
    agent = f'protocol = "claude"\nprompt = "TASK"\ncwd = "{home.project}"\nrestart = "never"'
    up = home.up(f"[agents.claude]\n{agent}\n{settings}")
    assert up.returncode == 0, up


def events_of(home, kind):
    return [event for event in home.events() if event["type"] == kind]


def next_pause(home, part):
    def find(status):
        found = [
            pause for pause in status["pauses"] if pause["state"] == "open" and part in json.dumps(pause)
        ]
        return found and found[0]

    return home.wait(find)


def wait_for_first_result(home):
    """Only a result gives dollars that are no estimate."""
    eventually(lambda: [e for e in events_of(home, "spend") if e["unit"] == "usd" and not e.get("estimated")])


@pytest.mark.parametrize("tells_states", [True, False])
def test_a_run_lasts_until_its_background_sub_agent_is_done(home, tells_states):
    silent = ["env", "-u", "CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", *OWN_COMMAND]
    script = {"TASK": [sub_agent("HELP")], "HELP": [bash("touch helped.txt")]}
    configure(home, script, "" if tells_states else f"command = {json.dumps(silent)}")

    pause = next_pause(home, "touch helped.txt")
    wait_for_first_result(home)
    assert events_of(home, "result") == []
    home.ok("resume", pause["id"])

    run = home.ended_run()
    assert (run["ok"], run["ended_by"]) == (True, "exit")
    assert run["spend"]["usd"] == pytest.approx(CALL_USD * len(home.model_requests()))
    assert run["session"] == events_of(home, "agent_session")[0]["id"]
    assert (home.project / "helped.txt").exists()
    assert {step["tool"]: "thread" in step for step in events_of(home, "step")} == {
        "Agent": False,
        "Bash": True,
    }


def test_run_wait_waits_for_a_workflow(home):
    # The script is sent back to the model, and must not hold its agent's keyword.
    workflow = "export const meta = {name: 'w', description: 'Help'}\nawait agent('HE' + 'LP')"
    script = {"TASK": [{"call": ["Workflow", {"script": workflow}]}], "HELP": [bash("touch helped.txt")]}
    agents.claude(home, home.script(script))
    assert home.up("").returncode == 0
    waiting = home.start(DOGWATCH, "run", "claude", "TASK", "--wait", stdout=subprocess.PIPE)

    home.ok("resume", next_pause(home, "Workflow")["id"])
    pause = next_pause(home, "touch helped.txt")
    wait_for_first_result(home)
    assert waiting.poll() is None
    home.ok("resume", pause["id"])

    assert (waiting.stdout.read(), waiting.wait()) == ("All done.\n", 0)
    assert (home.project / "helped.txt").exists()


def test_stopping_a_background_sub_agent_is_no_success(home):
    start(home, {"TASK": [sub_agent("HELP")], "HELP": [bash("touch helped.txt")]})
    home.open_pauses()
    wait_for_first_result(home)
    home.ok("stop", "claude")

    run = home.ended_run()
    assert (run["ok"], run["outcome"]) == (False, "stopped")
    assert run["spend"]["usd"] == pytest.approx(3 * CALL_USD)
    assert not (home.project / "helped.txt").exists()


def test_a_sub_agent_that_claudes_own_budget_stops_is_no_success(home):
    script = {"TASK": [sub_agent("HELP")], "HELP": [bash("touch helped.txt")] + [bash("ls")] * 8}
    start(home, script, "--max-budget-usd", "0.022")
    pause = next_pause(home, "touch helped.txt")
    wait_for_first_result(home)
    home.ok("resume", pause["id"])

    run = home.ended_run()
    assert not run["ok"]
    assert "--max-budget-usd" in run["summary"]

    # Claude Code takes a moment to stop, and may then cut a call short before its reply.
    calls = len(home.model_requests())
    assert calls >= 5
    assert run["spend"]["usd"] in (pytest.approx(calls * CALL_USD), pytest.approx((calls - 1) * CALL_USD))


def test_a_sub_agent_that_fails_is_a_failed_step(home):
    start(home, {"TASK": [sub_agent("HELP")], "HELP": [refusal(529, "overloaded_error", "Overloaded")]})
    home.ended_run()

    [failed] = [step for step in events_of(home, "step") if not step["ok"]]
    assert "529" in failed["output"]


def test_a_background_shell_does_not_hold_the_run(home):
    configure(home, {"TASK": [bash("sleep 900", run_in_background=True)]}, 'linger = "1s"')
    assert home.ended_run()["ok"]
    assert [event["frame"]["task_type"] for event in events_of(home, "system/task_started")] == ["local_bash"]


def test_a_sub_agents_shell_is_stopped_without_another_turn(home):
    script = {"TASK": [sub_agent("HELP")], "HELP": [bash("sleep 900", run_in_background=True)]}
    configure(home, script, 'linger = "2s"')

    assert home.ended_run()["ok"]
    kinds = [event["type"] for event in home.events()]
    assert "message" not in kinds[kinds.index("result") :]


def test_the_turn_after_a_background_shell_can_still_ask(home):
    shell = bash("touch begun; until test -e finish; do sleep 0.1; done", run_in_background=True)
    steps = [shell, {"once": True}, bash("touch late.txt")]
    configure(home, {"TASK": steps}, 'linger = "2m"')
    home.ok("resume", next_pause(home, "finish")["id"])
    wait_for_first_result(home)

    home.write("project/finish", "")
    home.ok("resume", next_pause(home, "touch late.txt")["id"])

    assert home.ended_run()["ok"]
    assert (home.project / "late.txt").exists()


def test_a_say_during_the_last_model_call_gets_its_turn(home):
    configure(home, {"TASK": [{"delay": 4}], "MORE": [bash("touch more.txt")]})
    eventually((home.path / "model.log").exists)
    home.ok("say", "claude", "MORE")

    home.ok("resume", next_pause(home, "touch more.txt")["id"])
    run = home.ended_run()
    assert (run["ok"], run["spend"]["usd"]) == (True, pytest.approx(3 * CALL_USD))
    assert (home.project / "more.txt").exists()


def test_a_long_reply_is_not_silence(home):
    configure(home, {"TASK": [{"drip": 8}]}, 'silent_after = "5s"')

    assert home.ended_run()["ok"]
    assert '"silent"' not in home.ok("events")


def test_a_card_names_the_folder_in_which_its_command_runs(home):
    (home.project / "prod").mkdir()
    main = [bash("cd prod"), bash("touch main.txt"), sub_agent("HELP")]
    start(home, {"TASK": main, "HELP": [bash("cd .."), bash("touch helper.txt")]})

    for name in ("main.txt", "helper.txt"):
        pause = next_pause(home, f"touch {name}")
        assert f"in {home.project}/prod:" in pause["message"]
        home.ok("resume", pause["id"])
        eventually((home.project / "prod" / name).exists)


def test_the_model_gets_the_note_on_a_resume(home):
    start(home, {"TASK": [bash("touch noted.txt")]})
    home.ok("resume", home.open_pauses()[0]["id"], "--note", "Leave the others alone.")

    assert home.ended_run()["ok"]
    assert "Leave the others alone." in json.dumps(home.model_requests()[1]["messages"])


def test_an_mcp_servers_question_is_a_pause_and_its_failure_is_told(home):
    record = home.path / "mcp.log"
    servers = {
        "ops": {"command": sys.executable, "args": [str(HERE / "mcp_server.py"), str(record)]},
        "broken": {"command": "/no/such/server"},
    }
    options = ["--mcp-config", json.dumps({"mcpServers": servers}), "--allowedTools", "mcp__ops"]
    start(home, {"TASK": [{"call": ["mcp__ops__deploy", {}]}] * 2}, *options)

    home.ok("resume", next_pause(home, "Deploy to production?")["id"])
    home.ok("cancel", next_pause(home, "Deploy to production?")["id"])
    assert home.ended_run()["ok"]

    answers = [json.loads(line) for line in record.read_text().splitlines()]
    assert answers == [{"action": "accept", "content": {"ok": True}}, {"action": "decline"}]
    told = {event["name"]: event for event in events_of(home, "tool_server")}
    assert (told["ops"]["state"], told["broken"]["state"]) == ("up", "down")
    assert "ENOENT" in told["broken"]["why"]


def test_a_plans_windows_are_budgets(home):
    headers = plan_headers("allowed", int(time.time()) + 3_000, five_hour=0.42, week=0.67)
    start_on_a_plan(home, {"_headers": headers})

    budgets = home.wait(lambda status: len(status["budgets"]) == 2 and status["budgets"])
    assert {(row["window"], row["used"], row["limit"], row["unit"]) for row in budgets} == {
        ("5h", 42, 100, "percent"),
        ("week", 67, 100, "percent"),
    }


def test_a_spent_window_says_when_it_lifts(home):
    reset = int(time.time()) + 3_000
    headers = plan_headers("rejected", reset, five_hour=1, week=0.5)
    start_on_a_plan(home, {"TASK": [refusal(429, "rate_limit_error", "No.", headers)]})
    home.ended_run()

    [result] = events_of(home, "result")
    assert result["fault"] == "rate_limit"
    assert result["resets_at"] == time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(reset))


def test_errors_are_told_apart_by_their_kind(home):
    script = {
        "TASK": [refusal(529, "overloaded_error", "Rate limit reached.")],
        "MORE": [refusal(400, "invalid_request_error", "Your credit balance is too low.")],
    }
    start(home, script)
    home.ended_run()
    home.ok("say", "claude", "MORE")
    home.ended_run(1)

    [retry] = events_of(home, "model_error")
    assert retry["fault"] == "provider_down"
    assert retry["retry_after"] > 0
    assert [result["fault"] for result in events_of(home, "result")] == ["provider_down", "out_of_credit"]


def test_a_prompt_that_a_hook_blocks_is_no_success(home):
    hook = {"hooks": [{"type": "command", "command": "echo Not today >&2; exit 2"}]}
    home.write(".claude/settings.json", {"hooks": {"UserPromptSubmit": [hook]}})
    start(home, {})

    run = home.ended_run()
    assert not run["ok"]
    assert "Not today" in run["summary"]
