"""What the console is given of real agents' work: the conversation, the plan and commands' output."""

import json
import os
import socket

import agents
import pytest
from harness import eventually

PROMPT = "Please tidy up.\n\n- Start with the notes."
ANSWER = "# Done\n\n- one\n- two"
LEAD = "I will run one command."
LINES = "".join(f"line {number}\n" for number in range(1, 201))

# It prints, and then waits until the test lets it fail.
WAITS = "sleep 0.5; echo first; until [ -e go ]; do sleep 0.1; done; echo last; exit 3"

PROGRAMS = ["claude", "codex", "gemini", "pi", "opencode"]


def shell(program, command):
    return {
        "claude": ["Bash", {"command": command}],
        "codex": ["exec_command", {"cmd": command, "yield_time_ms": 30_000}],
        "codex-exec": ["exec_command", {"cmd": command}],
        "gemini": ["run_shell_command", {"command": command}],
        "pi": ["bash", {"command": command}],
        "opencode": ["bash", {"command": command, "description": "Run it"}],
    }[program]


def edit(program, path):
    old, new = "line 120\n", "changed\nadded\n"
    patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-line 120\n+changed\n+added\n*** End Patch"
    return {
        "claude": ["Edit", {"file_path": path, "old_string": old, "new_string": new}],
        "codex": ["exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch}\nEOF\n"}],
        "gemini": ["replace", {"file_path": path, "old_string": old, "new_string": new, "instruction": "x"}],
        "pi": ["edit", {"path": path, "edits": [{"oldText": old, "newText": new}]}],
        "opencode": ["edit", {"filePath": path, "oldString": old, "newString": new}],
    }[program]


def start(home, program, steps, *more):
    url = home.script({"tidy": steps})
    args = getattr(agents, program.removesuffix("-exec"))(home, url)
    protocol = "acp" if program == "opencode" else program
    home.ok("run", protocol, PROMPT, "--name", "coder", "--detach", "--", *args, *more)


def calling(*calls):
    return [{"call": call} for call in calls]


def ask(home, request):
    """The supervisor's first reply."""
    # Not rglob, which fails if an agent's sandbox removes a folder meanwhile.
    [folder] = [it for it, _, files in os.walk(home.path) if it.endswith("/dogwatch") and "socket" in files]

    with socket.socket(socket.AF_UNIX) as link:
        link.connect(f"{folder}/socket")
        replies = link.makefile()
        speak = {"speak": json.loads(replies.readline())["hello"]["newest_link"]}
        link.sendall(f"{json.dumps(speak)}\n{json.dumps(request)}\n".encode())
        return json.loads(replies.readline())


def detail(home):
    """The selected agent's part of a view, with every entry of its feed opened."""
    nowhere = {"id": None, "index": 0}
    query = dict.fromkeys(("agent", "pause", "finding"), nowhere) | {
        "serial": 1,
        "reach": 20,
        "agent_filter": "",
        "finding_filter": "",
        "finding_order": "queue",
        "deep": False,
        "feed": {"entries": 100, "opened": list(range(100))},
    }
    return ask(home, {"follow_view": query})["view"]["detail"]


def feed(home):
    return detail(home)["activity"]


def progress(entry):
    kind = entry.get("kind")
    return kind["call"] if isinstance(kind, dict) else {}


def rows(home):
    """Each entry but the ends of runs, whose times vary."""
    shown = []
    for entry in feed(home):
        if call := progress(entry):
            shown.append((entry["label"], entry["text"], call["state"], call["remark"]))
        elif entry["label"] != "run":
            shown.append((entry["label"], entry["text"]))
    return shown


def calls(home):
    return [entry for entry in feed(home) if progress(entry)]


def shows(home, row):
    eventually(lambda: row in rows(home), lambda: rows(home))


def resume_until_the_end(home):
    def has_ended(status):
        for pause in status["pauses"]:
            if pause["state"] == "open":
                home.run("resume", pause["id"])
        return any(run["ended_by"] for run in status["runs"])

    home.wait(has_ended)


def output_in_tail(home, source):
    lines = ask(home, {"tail": {"agent": "coder", "run": None, "lines": 100, "after": None}})["tail"]["lines"]
    return [line["text"] for line in lines if line["source"] == source]


def plan(home):
    findings = detail(home)["findings"]["rows"]
    return [(finding["action"], finding["title"], finding["state"]) for finding in findings]


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_command_is_one_entry_from_its_pause_to_its_end(home, program):
    start(home, program, [*calling(shell(program, WAITS)), {"text": ANSWER}])
    [pause] = home.open_pauses()
    assert rows(home) == [("you", PROMPT), ("says", LEAD), ("run", WAITS, "waiting", "")]
    [waiting] = calls(home)

    home.ok("resume", pause["id"])
    shows(home, ("run", WAITS, "running", ""))
    if program in ("codex", "pi", "opencode"):
        eventually(lambda: output_in_tail(home, "sleep 0.5") == ["first"], lambda: home.ok("tail", "coder"))

    (home.project / "go").touch()
    home.ended_run()

    # Gemini CLI does not say how a command ended.
    ending = ("succeeded", "") if program == "gemini" else ("failed", "exit 3")
    expected = [("you", PROMPT), ("says", LEAD), ("run", WAITS, *ending), ("says", ANSWER)]
    assert rows(home) == expected
    assert feed(home)[-1]["text"].startswith("#1 succeeded · ")

    [ended] = calls(home)
    assert ended["number"] == waiting["number"]
    assert dict(ended["parts"])["output"].split() == ["first", "last"]
    assert output_in_tail(home, "sleep 0.5") == ["first", "last"]
    assert "stderr" not in {event["type"] for event in home.events()}

    home.ok("down")
    home.up("")
    assert rows(home)[:4] == expected


@pytest.mark.parametrize("program", PROGRAMS)
def test_an_edit_has_its_diff_and_a_cancel_its_reason(home, program):
    notes = home.project / "notes.txt"
    notes.write_text(LINES)
    read = [["Read", {"file_path": str(notes)}]] if program == "claude" else []
    start(home, program, calling(*read, edit(program, str(notes)), shell(program, "touch a")))

    home.ok("resume", home.open_pauses()[0]["id"])
    shows(home, ("edit", "notes.txt", "succeeded", "+2 -1"))
    shows(home, ("run", "touch a", "waiting", ""))
    home.ok("cancel", home.open_pauses()[0]["id"], "--note", "Not now.")
    shows(home, ("run", "touch a", "cancelled", ""))

    [edited] = [entry for entry in calls(home) if entry["label"] == "edit"]
    [[name, diff]] = edited["parts"]
    assert name == "diff"
    assert diff.startswith("--- notes.txt\n+++ notes.txt\n@@ -11")
    assert " line 119\n-line 120\n+changed\n+added\n line 121\n" in diff

    [answer] = [row[1] for row in rows(home) if row[0] == "answer"]
    assert answer.endswith(": Not now.")
    assert "pause" not in [row[0] for row in rows(home)]
    assert output_in_tail(home, "touch a") == []


@pytest.mark.parametrize("program", PROGRAMS)
def test_an_interrupt_cancels_the_call_that_waits(home, program):
    start(home, program, calling(shell(program, "touch a")))
    home.open_pauses()
    home.ok("interrupt", "coder")
    home.ended_run()

    assert rows(home)[2] == ("run", "touch a", "cancelled", "")
    assert [row[0] for row in rows(home)[3:]] == ["operator"]
    assert output_in_tail(home, "touch a") == []


def test_claudes_edit_has_line_numbers_without_a_pause(home):
    notes = home.project / "notes.txt"
    notes.write_text(LINES)
    steps = calling(["Read", {"file_path": str(notes)}], edit("claude", str(notes)))
    start(home, "claude", steps, "--permission-mode", "acceptEdits")
    home.ended_run()

    read, edited = calls(home)
    assert (read["label"], read["text"]) == ("read", "notes.txt")
    assert "@@ -117,7 +117,8 @@\n line 117\n" in dict(edited["parts"])["diff"]


@pytest.mark.parametrize("program", PROGRAMS)
def test_prose_shows_before_its_end_and_is_logged_once(home, program):
    start(home, program, [{"text": ANSWER, "hold": str(home.path / "go")}])
    shows(home, ("says", ANSWER))
    number = feed(home)[-1]["number"]
    assert "message" not in {event["type"] for event in home.events()}

    (home.path / "go").touch()
    home.ended_run()

    assert rows(home) == [("you", PROMPT), ("says", ANSWER)]
    assert feed(home)[1]["number"] == number
    assert [event["text"] for event in home.events() if event["type"] == "message"] == [ANSWER]


def test_a_sub_agents_calls_are_marked(home):
    task = {"description": "Look around", "prompt": "explore", "run_in_background": False}
    script = {"tidy": calling(["Agent", task]), "explore": calling(shell("claude", "touch a"))}
    args = agents.claude(home, home.script(script))
    home.ok("run", "claude", PROMPT, "--name", "coder", "--detach", "--", *args)
    resume_until_the_end(home)

    shown = [(entry["label"], entry["text"], "is_of_sub_agent" in entry) for entry in calls(home)]
    assert shown == [("agent", "Look around", False), ("run", "touch a", True)]


def listed(field, *statuses):
    titles = ["Reproduce it", "Mend it"]
    return [
        {field: title, "status": status}
        | ({"activeForm": title, "priority": "high"} if field == "content" else {})
        for title, status in zip(titles, statuses, strict=True)
    ]


def without(field, items):
    return [{name: value for name, value in item.items() if name != field} for item in items]


PLANS = {
    "claude's tasks": (
        "claude",
        {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
        [
            ["TaskCreate", {"subject": "Reproduce it", "description": "d"}],
            ["TaskCreate", {"subject": "Mend it", "description": "d"}],
            ["TaskUpdate", {"taskId": "1", "status": "completed"}],
            ["TaskUpdate", {"taskId": "2", "status": "in_progress"}],
        ],
        "started",
    ),
    "claude's todos": (
        "claude",
        {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1", "CLAUDE_CODE_ENABLE_TASKS": "0"},
        [["TodoWrite", {"todos": without("priority", listed("content", "completed", "in_progress"))}]],
        "1 of 2 done",
    ),
    "codex": (
        "codex",
        {},
        [
            ["update_plan", {"plan": listed("step", "in_progress", "pending")}],
            ["update_plan", {"plan": listed("step", "completed", "in_progress")}],
        ],
        "1 of 2 done",
    ),
    "opencode": (
        "opencode",
        {},
        [["todowrite", {"todos": without("activeForm", listed("content", "completed", "in_progress"))}]],
        "1 of 2 done",
    ),
}

WITH_PLAN_TOOL = ["-c", "tools.update_plan.enabled=true"]


@pytest.mark.parametrize("case", PLANS)
def test_a_plan_is_in_the_findings_and_outlives_a_restart(home, case):
    program, variables, steps, remark = PLANS[case]
    home.env |= variables
    start(home, program, calling(*steps), *(WITH_PLAN_TOOL if program == "codex" else []))
    resume_until_the_end(home)

    expected = [("plan", "Reproduce it", "done"), ("plan", "Mend it", "running")]
    assert plan(home) == expected
    assert ("plan", "Mend it", "succeeded", remark) in rows(home)
    assert "own plan" in home.run("dismiss", "coder", "plan-2").stderr

    home.ok("down")
    assert "Mend it" in home.ok("findings")
    home.up("")
    assert plan(home) == expected


def test_codex_exec_has_a_plan_and_a_tail(home):
    update = ["update_plan", {"plan": listed("step", "completed", "pending")}]
    steps = calling(update, shell("codex-exec", "echo hello"))
    start(home, "codex-exec", steps, "--skip-git-repo-check", "-s", "danger-full-access", *WITH_PLAN_TOOL)
    home.ended_run()

    assert plan(home) == [("plan", "Reproduce it", "done"), ("plan", "Mend it", "queued")]
    assert [(entry["label"], entry["text"]) for entry in calls(home)] == [
        ("plan", "Mend it"),
        ("run", "echo hello"),
    ]
    assert output_in_tail(home, "echo hello") == ["hello"]


def test_a_loop_shows_its_long_prompt_file_whole_only_once(home):
    prompt = "Please tidy up. " * 30 + "Thanks."
    (home.project / "PROMPT.md").write_text(prompt)
    agents.claude(home, home.script({}))
    home.up(
        f"""[agents.coder]
protocol = "claude"
cwd = "{home.project}"
prompt_file = "{home.project}/PROMPT.md"
every = "1h"
"""
    )
    home.run("tick", "coder")
    home.ended_run()
    home.ok("tick", "coder")
    shows(home, ("you", "PROMPT.md, as before"))

    first, second, *_ = [entry for entry in feed(home) if entry["label"] == "you"]
    assert first["text"] == prompt
    assert second["parts"] == [["text", prompt]]
