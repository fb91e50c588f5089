"""Each real agent's session: continued after a stop, a crash or a limit, interrupted, and taken over."""

import json
import os
import signal
import subprocess
import time

import agents
import pytest
from harness import DOGWATCH, Terminal, eventually

AGENTS = ["claude", "codex", "gemini", "pi"]
UNKNOWN = "11111111-2222-4333-8444-555555555555"
QUESTION = "Do you want me to open a PR?"
TOKENS_PER_CALL = 1250

SHELL_CALLS = {
    "claude": ["Bash", {"command": "touch approved.txt"}],
    "codex": ["exec_command", {"cmd": "touch approved.txt"}],
    "gemini": ["run_shell_command", {"command": "touch approved.txt"}],
    "pi": ["bash", {"command": "touch approved.txt"}],
}
NEW_SESSION = {"claude": "/clear", "codex": "/new", "gemini": "/clear", "pi": "/new"}
QUIT = {"claude": "/exit", "codex": "/quit", "gemini": "/quit", "pi": "/quit"}

each_agent = pytest.mark.parametrize("agent", AGENTS)


def prepare(home, agent, script):
    """Points the agent at the script, and returns its arguments."""
    words = {"FIRST": [{"text": QUESTION}], "SECOND": [{"text": "Opened."}], "BYHAND": [{"text": "By hand."}]}
    args = getattr(agents, agent)(home, home.script(words | script))
    subprocess.run(["git", "init", "-q", "-b", "topic", home.project], check=True)
    home.write(
        ".claude.json",
        {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(home.project): {"hasTrustDialogAccepted": True}},
        },
    )
    if agent == "codex":
        with (home.path / ".codex/config.toml").open("a") as config:
            config.write(f'[projects."{home.project}"]\ntrust_level = "trusted"\n')
    return [arg for arg in args if arg != "--no-session"]


def begin(home, agent, script=None, prompt="FIRST"):
    args = prepare(home, agent, script or {})
    home.ok("run", agent, prompt, "--name", "a", "--detach", "--", *args)
    return args


def configure(home, agent, script, settings):
    args = prepare(home, agent, script)
    table = f'protocol = "{agent}"\nargs = {json.dumps(args)}\ncwd = "{home.project}"\n{settings}'
    started = home.up(f'[notify]\ncommand = "cat >> {home.path}/notices"\n[agents.a]\n{table}')
    assert started.returncode == 0, started


def row(home):
    return home.status()["agents"][0]


def your_turn(home):
    return home.wait(lambda status: status["agents"][0]["your_turn"] and status["agents"][0])


def last_request(home):
    """The last request of a turn. A terminal also asks for a title, with no tools."""
    return json.dumps([body for body in home.model_requests() if body.get("tools")][-1])


def notices(home):
    path = home.path / "notices"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def crash(home):
    pid = home.status()["supervisor"]["pid"]
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: home.run("down").returncode == 3)


def rate_limit(agent):
    """Steps that outlast the agent's own retries, and lift two seconds after they have."""
    error = {
        "type": "rate_limit_error",
        "code": 429,
        "status": "RESOURCE_EXHAUSTED",
        "message": "Rate limit reached. Please try again in 2s.",
    }
    headers = {"retry-after": "1"}
    if agent == "codex":
        reset = int(time.time()) + 8
        error |= {"type": "usage_limit_reached", "code": None, "resets_at": reset}
        headers = {"x-codex-primary-used-percent": 100, "x-codex-primary-reset-at": reset}
    step = {"status": 429, "once": True, "body": {"error": error}, "headers": headers}
    return [step] * (1 if agent == "codex" else 2)


@each_agent
def test_say_continues_the_session_after_a_stop_and_after_down(home, agent):
    home.write(".config/dogwatch/dogwatch.toml", f'[notify]\ncommand = "cat >> {home.path}/notices"')
    begin(home, agent)
    first = your_turn(home)
    session = first["session"]
    assert (first["cwd"], first["branch"], first["task"]) == (str(home.project), "topic", "FIRST")
    assert (first["last_message"], first["verdict"]) == (QUESTION, "idle")
    assert first["model"]
    assert home.run("status", "--check").returncode == 0
    for command in (["status"], ["explain", "a"], ["runs"]):
        assert all(it in home.ok(*command) for it in (session, "topic", first["model"], "FIRST"))
    told = eventually(lambda: notices(home))
    assert [(it["type"], it["last_message"]) for it in told] == [("your_turn", QUESTION)]

    home.ok("stop", "a")
    assert session in home.ok("say", "a", "SECOND")
    home.ended_run(1)
    assert f"session {session}; `dogwatch say a`" in home.ok("down")
    assert row(home)["your_turn"]

    assert session in home.ok("say", "a", "THIRD")
    home.ended_run(2)
    assert all(it in last_request(home) for it in ("FIRST", QUESTION, "SECOND", "Opened.", "THIRD"))

    runs = home.status()["runs"]
    assert [(run["session"], run["outcome"]) for run in runs] == [(session, "succeeded")] * 3
    assert [run["spend"] for run in runs] == [runs[0]["spend"]] * 3
    assert runs[0]["spend"]["tokens"] == TOKENS_PER_CALL
    assert [it["text"] for it in home.events() if it["type"] == "message"][:2] == [QUESTION, "Opened."]


@each_agent
def test_a_crash_cuts_a_run_off_and_its_open_approval_is_not_given(home, agent):
    begin(home, agent, {"TOUCH": [{"call": SHELL_CALLS[agent]}]}, "TOUCH")
    [pause] = home.open_pauses()
    session = row(home)["session"]

    crash(home)
    home.ok("up")
    cut_off = row(home)
    assert (cut_off["verdict"], cut_off["causes"][0]["code"]) == ("blocked", "cut_off")
    assert home.run("status", "--check").returncode == 1
    assert home.run("resume", pause["id"]).returncode == 1

    home.ok("say", "a", "SECOND")
    assert your_turn(home)["session"] == session
    assert "TOUCH" in last_request(home)
    assert not (home.project / "approved.txt").exists()


@each_agent
def test_continue_after_restart_goes_on_by_itself(home, agent):
    script = {"TOUCH": [{"call": SHELL_CALLS[agent]}]}
    configure(home, agent, script, 'prompt = "TOUCH"\ncontinue_after = ["restart"]')
    home.open_pauses()
    session = row(home)["session"]

    crash(home)
    home.ok("up")

    assert home.ended_run(1)["session"] == session
    assert "restart cut you off" in last_request(home)
    assert not (home.project / "approved.txt").exists()
    assert [it["after"] for it in home.events() if it["type"] == "dogwatch.continued"] == ["restart"]
    assert not [it for it in notices(home) if it.get("verdict") == "blocked"]


@each_agent
def test_a_conversation_goes_on_when_its_limit_lifts(home, agent):
    home.write(".config/dogwatch/dogwatch.toml", f'[notify]\ncommand = "cat >> {home.path}/notices"')
    begin(home, agent, {"NIGHT": [*rate_limit(agent), {"text": "Finished."}]}, "NIGHT")

    assert your_turn(home)["last_message"] == "Finished."
    runs = home.status()["runs"]
    assert (runs[0]["outcome"], runs[-1]["outcome"]) == ("deferred", "succeeded")
    assert runs[0]["session"] == runs[-1]["session"]
    assert "limit" in [it["after"] for it in home.events() if it["type"] == "dogwatch.continued"]
    assert notices(home)[0]["verdict"] == "throttled"


@each_agent
def test_a_configured_agent_goes_on_in_a_new_process_when_its_limit_lifts(home, agent):
    script = {"NIGHT": [{"call": SHELL_CALLS[agent]}, *rate_limit(agent), {"text": "Finished."}]}
    configure(home, agent, script, 'prompt = "NIGHT"\nmax_runs = 1\ncontinue_after = ["limit"]')
    home.ok("resume", home.open_pauses()[0]["id"])

    home.wait(lambda status: status["agents"][0]["verdict"] == "done")
    runs = home.status()["runs"]
    assert [run["outcome"] for run in runs] == ["deferred", "succeeded"]
    assert runs[0]["session"] == runs[1]["session"]
    assert row(home)["last_message"] == "Finished."


def test_gemini_keeps_no_session_whose_only_prompt_was_refused_so_it_begins_again(home):
    script = {"NIGHT": [*rate_limit("gemini"), {"text": "Finished."}]}
    configure(home, "gemini", script, 'prompt = "NIGHT"\ncontinue_after = ["limit"]')

    assert home.ended_run(1)["summary"] == "Finished."


@each_agent
def test_interrupt_ends_the_turn_and_keeps_the_conversation(home, agent):
    begin(home, agent, {"TOUCH": [{"call": SHELL_CALLS[agent]}]}, "TOUCH")
    [pause] = home.open_pauses()

    home.ok("interrupt", "a")
    assert row(home)["your_turn"]
    assert home.run("resume", pause["id"]).returncode == 1
    home.ok("say", "a", "SECOND")
    home.ended_run(1)

    first, second = home.status()["runs"]
    assert (first["outcome"], second["outcome"]) == ("stopped", "succeeded")
    assert (first["pid"], first["session"]) == (second["pid"], second["session"])
    assert first["spend"]["tokens"] > 0
    assert not (home.project / "approved.txt").exists()
    assert "not in a turn" in home.run("interrupt", "a").stderr


@each_agent
def test_an_interrupt_as_it_starts_leaves_no_run_open(home, agent):
    begin(home, agent, {"SLOW": [{"delay": 30}]}, "SLOW")

    home.ok("interrupt", "a")

    assert home.ended_run()["outcome"] == "stopped"
    home.ok("say", "a", "SECOND")
    assert home.ended_run(1)["summary"] == "Opened."


@each_agent
def test_a_session_that_has_gone_is_refused_and_a_fresh_start_says_so(home, agent):
    args = begin(home, agent)
    session = your_turn(home)["session"]
    home.ok("down")
    for log in home.path.rglob(f"*{session[:8]}*.jsonl"):
        log.unlink()

    refused = home.run("say", "a", "SECOND")
    assert refused.returncode == 1
    assert f"could not go on with session {session}" in refused.stderr
    assert row(home)["causes"][0]["code"] == "session_unavailable"
    assert "SECOND" not in last_request(home)

    assert "afresh" in home.ok("start", "a")
    assert your_turn(home)["session"] != session

    for prompt in (["SECOND"], []):
        adopted = home.run("run", agent, *prompt, "--session", UNKNOWN, "--detach", "--", *args)
        assert (adopted.returncode, UNKNOWN in adopted.stderr) == (1, True), adopted
    assert [it["name"] for it in home.status()["agents"]] == ["a"]


@each_agent
def test_a_session_from_elsewhere_is_adopted_and_its_past_is_not_billed(new_home, agent):
    home = new_home()
    args = begin(home, agent)
    session = your_turn(home)["session"]
    spend = home.ended_run()["spend"]
    adopt = ["run", agent, "SECOND", "--session", session, "--name", "b", "--detach", "--", *args]

    assert "is open in another process" in home.run(*adopt).stderr
    home.ok("down")
    home.env["DOGWATCH_STATE_DIR"] = str(home.path / "other-state")
    home.ok(*adopt)

    run = home.ended_run()
    assert (run["session"], run["spend"]) == (session, spend)
    assert QUESTION in last_request(home)


@each_agent
def test_a_session_that_is_open_in_the_users_own_terminal_is_refused(home, agent):
    args = begin(home, agent)
    session = your_turn(home)["session"]
    home.ok("down")
    opening = {"codex": ["resume", "--no-daemon"], "pi": ["--session"]}.get(agent, ["--resume"])
    terminal = Terminal(home, agent, *args, *opening, session)
    terminal.shows(QUESTION)

    refused = home.run("say", "a", "SECOND")

    assert (refused.returncode, "is open in another process" in refused.stderr) == (1, True), refused
    assert len(home.status()["runs"]) == 1
    assert row(home)["your_turn"]
    os.killpg(terminal.process.pid, signal.SIGKILL)


def attach(home):
    terminal = Terminal(home, DOGWATCH, "attach", "a")
    terminal.shows(QUESTION)
    return terminal


def type_line(terminal, text):
    terminal.press(text)
    terminal.press("\r")


@each_agent
def test_attach_hands_the_session_over_and_takes_it_back(home, agent):
    begin(home, agent)
    session = your_turn(home)["session"]

    terminal = attach(home)
    assert row(home)["verdict"] == "held"
    for command in (["say", "a", "NO"], ["start", "a"], ["release", "a"], ["forget", "a"]):
        assert "open in a terminal" in home.run(*command).stderr
    type_line(terminal, "BYHAND")
    terminal.shows("By hand.")
    type_line(terminal, QUIT[agent])
    terminal.keep_reading()
    assert terminal.process.wait(60) == 0

    back = row(home)
    assert (back["session"], back["your_turn"], back["last_message"]) == (session, True, "By hand.")
    home.ok("say", "a", "SECOND")
    assert home.ended_run(1)["spend"] == home.ended_run(0)["spend"]
    assert all(it in last_request(home) for it in ("FIRST", "BYHAND", "SECOND"))


@each_agent
def test_a_new_session_that_is_begun_by_hand_is_the_one_that_comes_back(home, agent):
    begin(home, agent)
    session = your_turn(home)["session"]

    terminal = attach(home)
    type_line(terminal, NEW_SESSION[agent])
    if agent == "codex":
        terminal.shows("Use current Git worktree")
        terminal.press("\r")
    eventually(lambda: QUESTION not in terminal.text(), terminal.text)
    type_line(terminal, "BYHAND")
    terminal.shows("By hand.")
    type_line(terminal, QUIT[agent])
    terminal.keep_reading()
    terminal.process.wait(60)

    assert row(home)["session"] != session
    home.ok("say", "a", "SECOND")
    home.ended_run(1)
    assert "BYHAND" in last_request(home)
    assert QUESTION not in last_request(home)


@each_agent
def test_attach_asks_in_mid_turn_and_the_hold_lasts_as_long_as_the_terminal_program(home, agent):
    begin(home, agent, {"TOUCH": [{"call": SHELL_CALLS[agent]}]}, "TOUCH")
    home.open_pauses()

    # The shell keeps the terminal open when `attach` is killed.
    terminal = Terminal(home, "sh", "-c", f"{DOGWATCH} attach a; sleep 600")
    terminal.shows("in mid-turn")
    type_line(terminal, "y")
    terminal.shows("TOUCH")
    terminal.keep_reading()
    shell = terminal.process.pid
    with open(f"/proc/{shell}/task/{shell}/children") as children:
        os.kill(int(children.read()), signal.SIGKILL)
    crash(home)

    assert "open in a terminal" in home.run("say", "a", "NO").stderr
    assert row(home)["verdict"] == "held"

    os.killpg(shell, signal.SIGKILL)
    your_turn(home)
    home.ok("say", "a", "SECOND")
    assert home.ended_run(1)["summary"] == "Opened."
    assert not (home.project / "approved.txt").exists()


@each_agent
def test_a_loop_keeps_one_session_if_it_is_told_to(home, agent):
    configure(home, agent, {}, 'prompt = "FIRST"\nsession = "same"\nmax_runs = 3')

    home.ended_run(2)
    runs = home.status()["runs"]
    assert len({run["session"] for run in runs}) == 1
    assert [run["spend"] for run in runs] == [runs[0]["spend"]] * 3
    assert last_request(home).count(QUESTION) == 2


def test_clear_leads_to_a_new_session_which_is_the_one_that_is_continued(home):
    begin(home, "claude")
    session = your_turn(home)["session"]
    home.ok("say", "a", "/clear")
    home.ended_run(1)
    home.ok("say", "a", "SECOND")
    home.ended_run(2)
    home.ok("down")

    assert session not in home.ok("say", "a", "THIRD")
    home.ended_run(3)
    assert "SECOND" in last_request(home)
    assert QUESTION not in last_request(home)


def test_the_environment_is_not_stored_and_what_is_missing_is_named(home):
    home.env["SHOP_TOKEN"] = "a-secret-of-the-shops"
    begin(home, "claude")
    your_turn(home)
    home.ok("down")
    url = home.env.pop("ANTHROPIC_BASE_URL")
    stored = b"".join(it.read_bytes() for it in (home.path / ".local/state").rglob("*") if it.is_file())
    assert url.encode() not in stored
    assert home.env.pop("SHOP_TOKEN").encode() not in stored

    refused = home.run("say", "a", "SECOND")
    assert (refused.returncode, "not set here: ANTHROPIC_BASE_URL\n" in refused.stderr) == (1, True)

    home.env["ANTHROPIC_BASE_URL"] = url
    assert "SHOP_TOKEN" in home.ok("say", "a", "SECOND")
    assert home.ended_run(1)["summary"] == "Opened."


def test_no_run_starts_inside_the_reserve(home):
    reset = int(time.time()) + 15
    fields = {"status": "allowed", "reset": reset, "5h-utilization": 0.85, "5h-reset": reset}
    headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in fields.items()}
    settings = 'prompt = "SECOND"\nmax_runs = 2\nreserve = { five_hour = 20 }'
    plan = 'env = { CLAUDE_CODE_OAUTH_TOKEN = "a-plans-token", ANTHROPIC_API_KEY = "" }'
    configure(home, "claude", {"_headers": headers}, f"{settings}\n{plan}")

    [notice] = eventually(lambda: [it for it in notices(home) if it["verdict"] == "throttled"])
    assert "reserve keeps 20%" in notice["text"]
    assert home.ended_run(1)["started_at"] >= time.strftime("%FT%T", time.gmtime(reset))


def test_a_night_in_one_line_ends_at_its_goal_or_at_its_budget(home):
    prepare(home, "claude", {})
    home.write("project/PROMPT.md", "SECOND")
    night = ["run", "claude", "--prompt-file", "PROMPT.md"]

    home.ok(*night, "--until", "echo >> tries; [ $(wc -l < tries) = 3 ]", "--budget", "20", "--wait")
    assert (row(home)["verdict"], row(home)["task"]) == ("done", "PROMPT.md")
    assert len(home.status()["runs"]) == 3

    home.ok(*night, "--until", "false", "--budget", "0.012", "--detach")
    home.wait(lambda status: status["agents"][0]["verdict"] == "blocked")
    assert row(home)["causes"][0]["code"] == "budget_spent"
    [budget] = home.status()["budgets"]
    assert 0.012 <= budget["used"] < 0.012 + 0.006
    home.ok("down")
    assert "has spent its --budget" in home.run("say", "claude", "more").stderr


def test_a_name_is_kept_for_a_session_until_its_agent_is_stopped(home):
    prepare(home, "claude", {})
    run = ["run", "claude", "FIRST", "--detach"]
    assert home.ok(*run).strip() == "claude"
    session = your_turn(home)["session"]
    home.ok("stop", "claude")

    assert "is in use" in home.run(*run, "--name", "claude", "--session", UNKNOWN).stderr
    assert home.run(*run, "--session", UNKNOWN).returncode == 1
    assert [it["session"] for it in home.status()["agents"]] == [session]

    assert home.ok(*run).strip() == "claude"
    your_turn(home)
    home.ok("down")
    assert home.ok(*run).strip() == "claude-2"


def test_what_is_left_of_a_budget_can_be_spent_in_a_continued_session(home):
    calls = [{"call": ["Bash", {"command": "echo hello"}]}]
    prepare(home, "claude", {"WORK": [*calls * 3, {"text": "One."}], "MORE": [*calls, {"text": "Two."}]})
    home.ok("run", "claude", "WORK", "--name", "a", "--budget", "0.036", "--detach")
    first = home.ended_run()["spend"]["usd"]
    assert first > 0.036 / 2
    home.ok("stop", "a")

    home.ok("say", "a", "MORE")

    assert home.ended_run(1)["summary"] == "Two."
    assert home.status()["budgets"][0]["used"] == pytest.approx(first * 1.5)


def test_clear_can_be_said_to_a_session_whose_process_has_gone(home):
    begin(home, "claude")
    session = your_turn(home)["session"]
    home.ok("stop", "a")

    home.ok("say", "a", "/clear")

    assert your_turn(home)["session"] != session
    assert row(home)["causes"] == []


@each_agent
@pytest.mark.parametrize("command", [["interrupt", "a"], ["stop", "a"], ["down"]])
def test_a_turn_that_is_ended_during_a_model_call_stays_in_the_session(home, agent, command):
    begin(home, agent, {"TOUCH": [{"call": SHELL_CALLS[agent]}, {"delay": 60}]}, "TOUCH")
    home.ok("resume", home.open_pauses()[0]["id"])
    eventually(lambda: "approved.txt" in last_request(home))

    home.ok(*command)
    assert home.ended_run()["spend"]["tokens"] >= TOKENS_PER_CALL
    home.ok("say", "a", "SECOND")

    assert your_turn(home)["last_message"] == "Opened."
    assert all(it in last_request(home) for it in ("TOUCH", "approved.txt", "SECOND"))


@each_agent
def test_a_script_can_chain_runs_in_one_session(home, agent):
    args = prepare(home, agent, {})
    home.ok("run", agent, "FIRST", "--wait", "--", *args)
    session = row(home)["session"]

    for _ in range(2):
        assert home.ok("run", agent, "SECOND", "--session", session, "--wait", "--", *args) == "Opened.\n"

    assert QUESTION in last_request(home)


@pytest.mark.parametrize(("agent", "name"), [("gemini", "latest"), ("pi", "019a")])
def test_a_short_name_for_a_session_is_refused(home, agent, name):
    assert "whole id" in home.run("run", agent, "SECOND", "--session", name).stderr


def test_opencode_goes_on_and_an_adopted_sessions_past_is_not_billed(home):
    command = agents.opencode(home, home.script({"FIRST": [{"text": QUESTION}]}))
    home.ok("run", "acp", "FIRST", "--name", "a", "--detach", "--", *command)
    session = your_turn(home)["session"]
    home.ok("down")
    home.ok("say", "a", "SECOND")
    spend = home.ended_run(1)["spend"]
    assert spend == home.ended_run(0)["spend"]
    home.ok("down")

    home.env["DOGWATCH_STATE_DIR"] = str(home.path / "other-state")
    home.ok("run", "acp", "THIRD", "--session", session, "--name", "b", "--detach", "--", *command)
    assert home.ended_run()["spend"] == {"tokens": TOKENS_PER_CALL}
    home.ok("say", "b", "FOURTH")

    assert home.ended_run(1)["spend"] == spend
    assert QUESTION in last_request(home)
