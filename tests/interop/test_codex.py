"""The real Codex: its sub-agents, prompts, sandbox, errors, flags and running totals."""

import json
import re
import subprocess
import sys
import time
from datetime import datetime

import agents
import pytest
from harness import HERE

QUESTION = {
    "id": "colour",
    "header": "Colour",
    "question": "Which colour?",
    "options": [{"label": label, "description": label} for label in ("Red", "Blue")],
}


def prepare(home, script, settings="", tables=""):
    """Returns the user's config.toml, which has these settings and tables too."""
    agents.codex(home, home.script(script))
    config = home.path / ".codex/config.toml"
    config.write_text(f"{settings}\n{config.read_text()}\n{tables}")
    subprocess.run(["git", "init", "-q", home.project], env=home.env, check=True)
    return config


def start(home, *args):
    home.ok("run", "codex", "GO", "--detach", "--", *args)


def events_of(home, kind):
    return [event for event in home.events() if event["type"] == kind]


def shell(command, **arguments):
    return {"call": ["exec_command", {"cmd": command, **arguments}]}


def ops_server(home):
    args = json.dumps([str(HERE / "mcp_server.py"), str(home.path / "record")])
    return f'[mcp_servers.ops]\ncommand = "{sys.executable}"\nargs = {args}\n'


def answer(home, *options):
    """Resumes the only open pause, and returns it."""
    [pause] = home.open_pauses()
    home.ok("resume", pause["id"], *options)
    return pause


def sandboxes_told_to_model(home):
    requests = [json.dumps(body) for body in home.model_requests()]
    return {re.findall(r"`sandbox_mode` is `([a-z-]+)`", request)[-1] for request in requests}


def test_a_run_lasts_as_long_as_its_sub_agent_and_books_both_threads(home):
    spawn = {"call": ["spawn_agent", {"message": "CHILD"}], "namespace": "multi_agent_v1"}
    prepare(home, {"GO": [spawn], "CHILD": [shell("touch child.txt")]}, 'sandbox_mode = "danger-full-access"')
    start(home)

    [pause] = home.open_pauses()
    home.wait(lambda _: any(it["text"] == "All done." for it in events_of(home, "message")))
    assert home.status()["runs"][0]["ended_by"] is None
    home.ok("resume", pause["id"], "--note", "Be brief.")

    run = home.ended_run()
    assert (run["ok"], run["spend"]["tokens"]) == (True, 5000)
    assert (home.project / "child.txt").exists()
    assert events_of(home, "pause")[0]["thread"] != run["session"]
    assert len(events_of(home, "result")) == 1
    assert "Be brief." in json.dumps(home.model_requests()[-1])
    assert sandboxes_told_to_model(home) == {"workspace-write"}


def test_the_turns_of_a_goal_are_one_run(home):
    create = {"call": ["create_goal", {"objective": "FINISH"}], "namespace": "goals"}
    end_turn = {"once": True}
    complete = {"call": ["update_goal", {"status": "complete"}], "namespace": "goals"}
    # Creating a goal gives two tool results, so the second step is never played.
    prepare(home, {"GO": [create, {}, end_turn, complete]})

    home.ok("run", "codex", "GO", "--wait")

    assert home.ended_run()["spend"]["tokens"] == 5000


def test_an_mcp_call_and_its_servers_question_are_pauses(home):
    plain, deploy = (
        {"call": [tool, {"to": "prod"}], "namespace": "mcp__ops"} for tool in ("plain", "deploy")
    )
    broken = '[mcp_servers.broken]\ncommand = "/nowhere"\n'
    prepare(home, {"GO": [plain, plain, deploy]}, tables=ops_server(home) + broken)
    start(home)

    pause = answer(home, "--option", "allow for this session")
    assert "mcp__ops__plain" in pause["message"]
    assert "prod" in pause["detail"]
    assert "mcp__ops__deploy" in answer(home)["message"]
    assert "Deploy to production?" in answer(home, "--input", '{"ok": false}')["message"]

    assert home.ended_run()["ok"]
    *plains, deployed = (home.path / "record").read_text().splitlines()
    assert plains == ["plain ran", "plain ran"]
    assert json.loads(deployed) == {"action": "accept", "content": {"ok": False}}
    states = {event["name"]: event["state"] for event in events_of(home, "tool_server")}
    assert states == {"ops": "up", "broken": "down"}


def test_questions_and_permissions_are_pauses(home):
    network = {"network": {"enabled": True}}
    steps = [
        {"call": ["request_user_input", {"questions": [QUESTION]}], "namespace": "message_user"},
        shell("true", sandbox_permissions="with_additional_permissions", additional_permissions=network),
        {"call": ["request_permissions", {"permissions": {"file_system": {"write": [str(home.path)]}}}]},
    ]
    prepare(home, {"GO": steps})
    features = ("default_mode_request_user_input", "exec_permission_approvals", "request_permissions_tool")
    start(home, "--full-auto", *(f"--enable={feature}" for feature in features))

    assert answer(home, "--option", "Blue")["message"] == "Which colour?"
    assert "additionalPermissions" in json.dumps(answer(home))
    assert str(home.path) in answer(home)["detail"]

    assert home.ended_run()["ok"]
    chosen, _, granted = (it["output"] for it in home.model_requests()[-1]["input"] if "output" in it)
    assert json.loads(chosen) == {"answers": {"colour": {"answers": ["Blue"]}}}
    assert str(home.path) in granted


def test_a_question_in_a_message_is_a_pause(home):
    questions = [{"title": "Which colour?", "options": ["Red", "Blue"]}]
    ask = {"call": ["request_user_input_async", {"questions": questions}], "once": True}
    config = prepare(home, {"GO": [ask]})
    config.write_text(config.read_text().replace('model = "mock-model"', ""))
    start(home)

    assert answer(home, "--option", "Blue")["options"] == ["Red", "Blue"]

    assert home.ended_run()["ok"]
    assert "Which colour?\\n\\nBlue" in json.dumps(home.model_requests()[-1])


def test_text_typed_into_a_command_is_a_step(home):
    typing = {"call": ["write_stdin", {"session_id": "$SESSION", "chars": "hello\n"}]}
    prepare(home, {"GO": [shell("cat", tty=True, yield_time_ms=250), typing]})

    home.ok("run", "codex", "GO", "--wait", "--", "--yolo")

    assert [step["input"] for step in events_of(home, "step") if step["tool"] == "stdin"] == ["hello\n"]


@pytest.mark.parametrize(
    ("settings", "args", "sandbox"),
    [
        ("", [], "workspace-write"),
        ('sandbox_mode = "read-only"', [], "read-only"),
        ('sandbox_mode = "workspace-write"\napproval_policy = "never"', [], "workspace-write"),
        ('sandbox_mode = "read-only"', ["--sandbox", "workspace-write"], "workspace-write"),
    ],
)
def test_the_stricter_sandbox_is_used_and_trust_never_changes(home, settings, args, sandbox):
    config = prepare(home, {"GO": [shell("touch made.txt")]}, settings)
    before = config.read_bytes()
    home.write("project/.codex/config.toml", ops_server(home))
    start(home, *args)

    home.ok("cancel", home.open_pauses()[0]["id"])

    assert home.ended_run()["ok"]
    assert sandboxes_told_to_model(home) == {sandbox}
    assert config.read_bytes() == before
    assert events_of(home, "tool_server") == []
    assert not (home.project / "made.txt").exists()


def test_a_trusted_repository_cannot_loosen_the_users_sandbox(home):
    trusted = f'[projects."{home.project}"]\ntrust_level = "trusted"\n'
    prepare(home, {}, 'sandbox_mode = "read-only"', trusted)
    home.write("project/.codex/config.toml", 'sandbox_mode = "danger-full-access"')

    home.ok("run", "codex", "GO", "--wait")

    assert sandboxes_told_to_model(home) == {"read-only"}


def test_a_read_only_run_that_never_asks_cannot_write(home):
    prepare(home, {"GO": [shell("touch made.txt")]})

    home.ok("run", "codex", "GO", "--wait", "--", "--sandbox", "read-only", "--ask-for-approval", "never")

    assert "Read-only file system" in json.dumps(home.model_requests()[-1])
    assert not (home.project / "made.txt").exists()


def test_the_usual_flags_work_or_are_refused_with_a_remedy(home):
    prepare(home, {"GO": [shell("touch made.txt")]})

    refused = home.run("run", "codex", "GO", "--wait", "--", "--profile", "work")
    assert refused.returncode == 2
    assert "-c key=value" in refused.stderr

    home.ok("run", "codex", "GO", "--wait", "--", "--model", "other-model", "-a", "never")
    assert (home.project / "made.txt").exists()
    assert {body["model"] for body in home.model_requests()} == {"other-model"}
    assert {spend["model"] for spend in events_of(home, "spend")} == {"other-model"}


def test_a_usage_limit_has_its_reset_and_an_empty_account_has_none(home):
    reset = int(time.time()) + 7200
    window = {"used-percent": 100, "window-minutes": 300, "reset-at": reset}
    limit = {
        "status": 429,
        "body": {"error": {"type": "usage_limit_reached", "resets_at": reset}},
        "headers": {f"x-codex-primary-{name}": value for name, value in window.items()},
    }
    empty = {"status": 429, "body": {"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}}
    prepare(home, {"LIMIT": [limit], "EMPTY": [empty]})

    for prompt in ("LIMIT", "EMPTY"):
        assert home.run("run", "codex", prompt, "--wait", "--name", prompt.lower()).returncode == 1

    limited, emptied = events_of(home, "result")
    assert limited["fault"] == "rate_limit"
    assert datetime.fromisoformat(limited["resets_at"]).timestamp() == reset
    assert emptied["fault"] == "out_of_credit"


def test_exec_counts_a_call_that_it_could_not_ask_about(home):
    prepare(home, {"GO": [{"call": ["plain", {}], "namespace": "mcp__ops"}]}, tables=ops_server(home))

    home.ok("run", "codex-exec", "GO", "--wait")

    assert events_of(home, "result")[0]["denied"] == ["plain"]


def test_exec_is_no_success_with_a_sub_agent_that_it_never_waited_for(home):
    spawn = {"call": ["spawn_agent", {"message": "CHILD"}], "namespace": "multi_agent_v1"}
    wait = {"call": ["wait_agent", {"targets": ["$AGENT"]}], "namespace": "multi_agent_v1"}
    prepare(home, {"LEAVE": [spawn], "STAY": [spawn, wait], "CHILD": [{"delay": 3}]})

    left = home.run("run", "codex-exec", "LEAVE", "--wait", "--name", "leaves")
    assert left.returncode == 1
    assert "did not wait for its sub-agents" in left.stderr

    home.ok("run", "codex-exec", "STAY", "--wait", "--name", "stays")


def test_exec_resume_books_each_runs_own_share(home):
    prepare(home, {})
    resume = ["run", "codex-exec", "GO", "--wait", "--", "--model", "other-model", "resume", "--last"]

    home.ok(*resume)
    home.ok(*resume)
    home.ok("down")
    home.ok(*resume)

    home.ended_run(2)
    runs = home.status()["runs"]
    assert [run["spend"]["tokens"] for run in runs] == [1250, 1250, 1250]
    assert len({run["session"] for run in runs}) == 1
    assert {spend["model"] for spend in events_of(home, "spend")} == {"other-model"}
