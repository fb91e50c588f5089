"""What is said of a real agent that only asks, only looks alive, or shares out its work."""

import subprocess

import agents
from test_claude import bash, configure, events_of, sub_agent

QUESTION = "I found three tasks. Which one should I start with?"


def causes(status):
    return [cause["code"] for agent in status["agents"] for cause in agent["causes"]]


def begin_repository(home):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for args in (["init", "-q"], [*identity, "commit", "-q", "--allow-empty", "-m", "Begin"]):
        subprocess.run(["git", *args], cwd=home.project, env=home.env, check=True)


def test_a_run_that_only_asks_is_waiting(home):
    begin_repository(home)
    configure(home, {"TASK": [{"text": QUESTION}]})

    home.wait(lambda status: causes(status) == ["asked_question"])

    status = home.status()
    assert status["agents"][0]["verdict"] == "waiting"
    assert status["runs"][0]["outcome"] == "asked"
    assert home.run("status", "--check").returncode == 1


def test_a_run_that_works_and_then_asks_is_done(home):
    begin_repository(home)
    script = {"TASK": [bash("touch made.txt"), {"text": QUESTION}]}
    configure(home, script, 'args = ["--allowedTools", "Bash"]')

    home.ended_run()
    home.wait(lambda status: status["agents"][0]["verdict"] == "done")

    assert home.status()["runs"][0]["outcome"] == "succeeded"
    assert [event["verdict"] for event in events_of(home, "dogwatch.verdict")].count("waiting") == 0


def test_sub_agents_that_each_read_one_file_are_no_loop(home):
    (home.project / "SPEC.md").write_text("# Spec\n")
    read = {"call": ["Read", {"file_path": str(home.project / "SPEC.md")}]}
    script = {"TASK": [sub_agent(f"HELP {number}") for number in range(4)], "HELP": [read]}
    configure(home, script, "pause_after = { loop = true }")

    assert home.ended_run()["outcome"] == "succeeded"

    reads = [step for step in events_of(home, "step") if step["tool"] == "Read"]
    assert len({step["thread"] for step in reads}) == 4
    assert "step_loop" not in home.ok("events")


def test_stderr_does_not_hide_a_model_that_hangs(home):
    agents.claude(home, home.script({"TASK": [{"delay": 600}]}))
    chatty = "(while sleep 0.2; do date >&2; done) & exec claude -p --verbose"
    streams = "--input-format stream-json --output-format stream-json"
    agent = f'protocol = "claude"\nprompt = "TASK"\ncwd = "{home.project}"\nsilent_after = "3s"'
    assert home.up(f'[agents.claude]\n{agent}\ncommand = "{chatty} {streams}"').returncode == 0

    home.wait(lambda status: causes(status) == ["silent"])

    assert "only status or stderr" in home.ok("status")
