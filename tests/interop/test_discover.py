"""`discover`, beside each real agent in a terminal of its own."""

import json
import os
import signal
import subprocess

import pytest
from harness import DOGWATCH, Terminal, eventually
from test_hook import claude_in_terminal
from test_sessions import QUESTION, QUIT, SHELL_CALLS, TOKENS_PER_CALL, each_agent, prepare, type_line

OUTSIDE_SANDBOX = {"sandbox_permissions": "require_escalated", "justification": "It must write."}
WINDOWS = {
    "x-codex-primary-used-percent": "42.5",
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": "4102444800",
}


@pytest.fixture(autouse=True)
def no_daemon_is_left(home):
    yield
    for record in (home.path / ".codex/app-server-daemon").glob("*.pid"):
        pid = json.loads(record.read_text())["pid"]
        if os.path.exists(f"/proc/{pid}"):
            os.kill(pid, signal.SIGKILL)


def touch(name):
    return {"call": ["exec_command", {"cmd": f"touch {name}", **OUTSIDE_SANDBOX}]}


def codex_in_terminal(home, steps, **more):
    prepare(home, "codex", {"TASK": steps, "_headers": WINDOWS} | more)
    config = home.path / ".codex/config.toml"
    settings = 'sandbox_mode = "read-only"\napproval_policy = "on-request"\nthread_unload_delay_secs = 1\n'
    config.write_text(settings + config.read_text())
    return Terminal(home, "codex", "TASK")


def in_terminal(home, agent, args, prompt):
    prompt = ["--prompt-interactive", prompt] if agent == "gemini" else [prompt]
    return Terminal(home, agent, *args, *prompt)


def only_row(home, is_ready=lambda row: True):
    def found(status):
        return len(status["agents"]) == 1 and is_ready(status["agents"][0]) and status["agents"][0]

    return home.wait(found)


def tokens(row):
    return row["spend_today"].get("tokens", 0)


def steps(home):
    return [event for event in home.events() if event["type"] == "step"]


def pause_states(home):
    return [pause["state"] for pause in home.status()["pauses"]]


def quit_program(terminal, agent):
    terminal.press(QUIT[agent])
    terminal.press("\r")
    terminal.keep_reading()
    terminal.process.wait()


def test_codex_is_answered_from_here_and_leaves_when_it_ends(home):
    home.ok("discover")
    terminal = codex_in_terminal(home, [touch("a")])
    terminal.shows("Would you like to run")

    [pause] = home.open_pauses()
    row = only_row(home, tokens)
    assert (row["name"], row["task"], row["verdict"]) == ("codex-project", "TASK", "waiting")
    assert (row["discovered"], row["cwd"]) == (True, str(home.project))
    assert "touch a" in pause["command"]
    config = (home.path / ".codex/config.toml").read_text()

    home.ok("resume", pause["id"], "--note", "Mind the gap")
    row = only_row(home, lambda row: row["your_turn"] and tokens(row) == 2 * TOKENS_PER_CALL)

    assert (home.project / "a").exists()
    assert "Mind the gap" in json.dumps(home.model_requests())
    assert pause_states(home) == ["delivered"]
    assert [(step["input"], step["ok"]) for step in steps(home)] == [("touch a", True)]
    assert [(it["name"], it["used"]) for it in home.status()["budgets"]] == [("codex primary", 42.5)]
    assert (home.path / ".codex/config.toml").read_text() == config
    eventually(lambda: "Would you like to run" not in terminal.text(), terminal.text)

    quit_program(terminal, "codex")
    home.wait(lambda status: not status["agents"])


def test_an_answer_in_codexs_own_terminal_withdraws_ours(home):
    terminal = codex_in_terminal(home, [touch("a")])
    terminal.shows("Would you like to run")
    assert "codex-project" in home.ok("discover")
    home.open_pauses()

    terminal.press("y")

    eventually(lambda: pause_states(home) == ["withdrawn"])
    eventually((home.project / "a").exists)


@pytest.mark.parametrize("leaving", ["down", "off", "kill", "forget"])
def test_our_leaving_cancels_nothing_in_codex(home, leaving):
    terminal = codex_in_terminal(home, [touch("a")])
    terminal.shows("Would you like to run")
    home.ok("discover")
    home.open_pauses()

    if leaving == "kill":
        os.kill(home.status()["supervisor"]["pid"], signal.SIGKILL)
    else:
        home.ok(
            *{"down": ["down"], "off": ["discover", "--off"], "forget": ["forget", "codex-project"]}[leaving]
        )

    terminal.press("y")
    eventually((home.project / "a").exists)


def test_a_codex_prompt_is_shown_again_after_a_restart_and_billed_once(home):
    home.ok("discover")
    codex_in_terminal(home, [touch("a")]).keep_reading()
    home.open_pauses()
    only_row(home, tokens)

    home.ok("down")
    home.ok("up")

    [pause] = home.open_pauses()
    home.ok("cancel", pause["id"])
    row = only_row(home, lambda row: row["your_turn"] and tokens(row) > TOKENS_PER_CALL)
    assert tokens(row) == 2 * TOKENS_PER_CALL
    assert not (home.project / "a").exists()
    assert [step["ok"] for step in steps(home)] == [False]


def test_a_codex_edit_has_its_diff_and_a_sub_agent_asks_on_its_parents_row(home):
    patch = "*** Begin Patch\n*** Add File: b.txt\n+hello\n*** End Patch"
    edit = {"call": ["exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch}\nEOF\n"}]}
    spawn = {"call": ["spawn_agent", {"message": "CHILD"}], "namespace": "multi_agent_v1"}
    home.ok("discover")
    codex_in_terminal(home, [edit, spawn], CHILD=[touch("c")]).keep_reading()

    [pause] = home.open_pauses()
    assert "+hello" in pause["detail"]
    assert not pause["risky"]
    home.ok("resume", pause["id"])

    [pause] = home.open_pauses()
    assert (pause["agent"], "touch c" in pause["command"]) == ("codex-project", True)
    home.ok("resume", pause["id"])

    eventually((home.project / "c").exists)
    only_row(home, lambda row: tokens(row) >= 5 * TOKENS_PER_CALL)


def test_claude_waits_in_its_terminal_and_leaves_when_it_is_killed(home):
    prepare(home, "claude", {"TASK": [{"call": SHELL_CALLS["claude"]}]})
    home.ok("discover")
    terminal = Terminal(home, "claude", "--permission-mode", "default", "TASK")
    terminal.shows("Do you want to proceed?")

    row = only_row(home, lambda row: row["verdict"] == "waiting")
    [cause] = row["causes"]
    assert (row["name"], cause["code"]) == ("claude-project", "waits_in_terminal")
    assert "dogwatch hook claude --print-settings" in cause["remedy"]

    terminal.press("\r")
    row = only_row(home, lambda row: row["your_turn"] and row["last_message"])
    assert (row["task"], tokens(row)) == ("TASK", 2 * TOKENS_PER_CALL)

    terminal.process.kill()
    home.wait(lambda status: not status["agents"])


def test_claude_with_our_hook_is_one_row_that_can_be_answered(home):
    prepare(home, "claude", {"TASK": [{"call": SHELL_CALLS["claude"]}]})
    home.ok("discover")
    terminal = claude_in_terminal(home, "--permission-mode", "default", "TASK")
    terminal.shows("Do you want to proceed?")

    [pause] = home.open_pauses()
    row = only_row(home, lambda row: row["discovered"])
    assert (pause["agent"], row["causes"]) == (row["name"], [])
    home.ok("resume", pause["id"])

    first = only_row(home, lambda row: row["your_turn"] and tokens(row) == 2 * TOKENS_PER_CALL)
    assert len(steps(home)) == 1
    [run] = home.wait(lambda status: status["runs"][0]["outcome"] and status["runs"])
    assert (run["outcome"], run["spend"]["tokens"]) == ("succeeded", 2 * TOKENS_PER_CALL)

    for keys in ("/clear", "\r", "SECOND", "\r"):
        terminal.press(keys)
    terminal.shows("Opened.")
    second = only_row(home, lambda row: row["task"] == "SECOND" and tokens(row) == 3 * TOKENS_PER_CALL)
    assert second["name"] == first["name"]
    assert second["session"] != first["session"]

    quit_program(terminal, "claude")
    home.wait(lambda status: not status["agents"])


@pytest.mark.parametrize("agent", ["gemini", "pi"])
def test_a_session_with_no_list_of_processes_is_last_written_and_can_be_continued(home, agent):
    args = prepare(home, agent, {})
    home.ok("discover")
    terminal = in_terminal(home, agent, args, "BYHAND")
    terminal.shows("By hand.")

    row = only_row(home, lambda row: row["last_message"])
    assert (row["name"], row["task"], row["verdict"]) == (f"{agent}-project", "BYHAND", "idle")
    assert row["doing"].startswith("last written")
    assert tokens(row) == TOKENS_PER_CALL
    assert f"dogwatch run {agent} --session {row['session']}" in home.run("say", row["name"], "x").stderr
    quit_program(terminal, agent)

    home.ok("run", agent, "SECOND", "--session", row["session"], "--name", "a", "--detach", "--", *args)

    ours = only_row(home, lambda row: row["name"] == "a" and row["your_turn"])
    assert (ours["discovered"], tokens(ours)) == (False, TOKENS_PER_CALL)


@each_agent
def test_the_sessions_of_our_own_loop_are_never_listed(home, agent):
    args = prepare(home, agent, {})
    table = f'protocol = "{agent}"\nargs = {json.dumps(args)}\ncwd = "{home.project}"\nprompt = "SECOND"'
    home.up(f'discover = true\n[agents.a]\n{table}\nrestart = "always"\nmax_runs = 3\nbackoff = "1s"')
    home.wait(lambda status: status["agents"][0]["verdict"] == "done")

    # A new look at every log must find none of them to be anyone else's.
    home.write(".config/dogwatch/dogwatch.toml", "")
    home.ok("down")
    home.ok("discover")

    assert [row["name"] for row in home.status()["agents"] if row["discovered"]] == []
    assert [event for event in home.events() if event["type"] == "dogwatch.discovered"] == []


@each_agent
def test_a_stopped_session_of_ours_is_listed_while_it_is_gone_on_with_by_hand(home, agent):
    args = prepare(home, agent, {})
    home.ok("discover")
    home.ok("run", agent, "FIRST", "--name", "a", "--detach", "--", *args)
    ours = only_row(home, lambda row: row["your_turn"])
    home.ok("stop", "a")
    only_row(home, lambda row: row["verdict"] == "done")

    def rows():
        return {row["name"]: row for row in home.status()["agents"]}

    opening = {"codex": ["resume", "--no-daemon"], "pi": ["--session"]}.get(agent, ["--resume"])
    terminal = Terminal(home, agent, *opening, ours["session"], *args)
    terminal.shows(QUESTION)
    type_line(terminal, "BYHAND")
    terminal.shows("By hand.")

    by_hand = f"{agent}-project"
    eventually(lambda: by_hand in rows() and tokens(rows()[by_hand]) == TOKENS_PER_CALL, rows)
    quit_program(terminal, agent)

    home.ok("say", "a", "SECOND")
    ended = only_row(home, lambda row: row["your_turn"] and tokens(row) > tokens(ours))
    assert ended["spend_today"] == pytest.approx(
        {unit: 2 * amount for unit, amount in ours["spend_today"].items()}
    )


def test_a_fork_is_billed_only_for_what_it_adds(home):
    prepare(home, "claude", {})
    printed = subprocess.run(
        ["claude", "-p", "FIRST", "--output-format", "json"],
        env=home.env,
        cwd=home.project,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    original = json.loads(printed.stdout)["session_id"]

    home.ok("discover")
    terminal = Terminal(home, "claude", "--resume", original, "--fork-session", "SECOND")
    terminal.shows("Opened.")

    row = only_row(home, lambda row: row["last_message"] == "Opened.")
    assert row["session"] != original
    assert tokens(row) == TOKENS_PER_CALL


def test_the_empty_console_offers_it_and_answers_codex_from_its_card(home):
    terminal = codex_in_terminal(home, [touch("a")])
    terminal.shows("Would you like to run")

    console = Terminal(home, DOGWATCH)
    console.shows("~/.codex")
    assert home.status()["agents"] == []
    console.press("O")
    console.shows("touch a")
    home.open_pauses()
    console.shows("r resume")
    console.press("r")

    eventually((home.project / "a").exists, console.text)
